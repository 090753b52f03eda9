"""A real Prefect server on loopback, which dies with its scope."""

import asyncio
import os
import socket
import subprocess
import sys
from collections.abc import Awaitable
from contextlib import asynccontextmanager

import httpx
from prefect.events.worker import EventsWorker

START_SECONDS = 180


@asynccontextmanager
async def prefect_server(scope):
    settings = {
        "PREFECT_HOME": str(scope.scratch / "prefect"),
        "PREFECT_UI_ENABLED": "0",
        "PREFECT__SERVER_EPHEMERAL": "1",
        "PREFECT__SERVER_FINAL": "1",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "0",
    }
    log = scope.scratch / "prefect.log"
    with socket.create_server(("127.0.0.1", 0)) as listener, log.open("wb") as output:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
        application = ("--factory", "prefect.server.api.server:create_app")
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", "uvicorn", *application, "--fd", str(listener.fileno())],
            pass_fds=[listener.fileno()],
            env={**os.environ, **settings, **scope.env},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        async with httpx.AsyncClient(trust_env=False, timeout=START_SECONDS) as http:
            (await http.get(f"{url}/health")).raise_for_status()
        yield url
        # Events that are still queued at exit would be retried against a server that is gone.
        if isinstance(drained := EventsWorker.drain_all(timeout=10), Awaitable):
            await asyncio.shield(drained)
    finally:
        server.kill()
        server.wait()
