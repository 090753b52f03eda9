import gc
import os
import signal
import socket

import pytest
from doubles.endpoint import Endpoint
from doubles.services import as_the_providers_own, point_at, serving
from doubles.setups import crawled

from goldcall.runtime.process_scope import process_scope
from goldcall.runtime.servers.clock import faketime_library
from goldcall.runtime.servers.sandbox import why_no_sandbox


@pytest.fixture(scope="session")
async def catalogue():
    """The real default servers."""
    async with crawled() as (ctx, found):
        yield ctx, found


@pytest.fixture(scope="session")
def servers(catalogue):
    return catalogue[0].servers


@pytest.fixture
def with_node(catalogue):
    if catalogue[1]["memory"].status == "skipped":
        pytest.skip("Node.js is not installed")


@pytest.fixture
def with_faketime():
    if not faketime_library():
        pytest.skip("libfaketime is not installed")


@pytest.fixture(scope="session")
async def prefect_url():
    """A real Prefect server, as a user may have."""
    from doubles.prefect_server import prefect_server

    with process_scope() as scope:
        async with prefect_server(scope) as url:
            yield url


@pytest.fixture(scope="session")
def endpoint_port():
    """One for all tests, since some share a ledger, whose keys hold the endpoint."""
    with socket.socket() as held:
        # Bound and not listening, it keeps other programs off the port between tests.
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def endpoint(monkeypatch, endpoint_port):
    server = Endpoint(endpoint_port)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-0123456789")
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def gateway(monkeypatch):
    """Every provider, at an address that the environment names."""
    with serving() as found:
        point_at(found, monkeypatch)
        yield found


@pytest.fixture
def services(gateway, monkeypatch):
    """Every provider, at what passes for its own address."""
    as_the_providers_own(gateway, monkeypatch)
    return gateway


def pytest_configure():
    # Each full collection walks all that our large dependencies have imported.
    gc.set_threshold(50_000)
    # A shell starts background jobs with Ctrl-C ignored, which our commands would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # A developer's own Prefect server must not receive test runs.
    os.environ["PREFECT_API_URL"] = ""
    os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "CRITICAL"


@pytest.fixture
def with_sandbox():
    if reason := why_no_sandbox():
        pytest.skip(reason)


@pytest.fixture
def without_sandbox(tmp_path_factory, monkeypatch):
    """A bwrap that fails as it does in a container that forbids it."""
    program = tmp_path_factory.mktemp("bin") / "bwrap"
    program.write_text("#!/bin/sh\necho 'No permissions to create new namespace' >&2\nexit 1\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    # Set, so that what --allow-unsandboxed leaves is taken back too.
    monkeypatch.setenv("GOLDCALL_ALLOW_UNSANDBOXED", "")
    why_no_sandbox.cache_clear()
    yield
    why_no_sandbox.cache_clear()
