"""Made code is untrusted. Each program here probes only what its test has set up."""

import json
import socket
from contextlib import suppress
from pathlib import Path

import pytest
from doubles.larder import (
    SOURCE,
    LarderScript,
    by_maker,
    evaluate,  # noqa: F401
    file_of,
    item,  # noqa: F401
    on_call,
)

import goldcall
from goldcall.runtime.consent import CONSENT_VARIABLE
from goldcall.runtime.servers.made import CAPS

# ruff: noqa: F811

PROBES = """
import importlib.util, json, os, resource, socket

def can(work, *arguments):
    try:
        work(*arguments)
    except (OSError, MemoryError):
        return False
    return True

def probed():
    return json.dumps({
        "reads": [can(open, path, "rb") for path in GIVEN["reads"]],
        "writes": [can(open, path, "a") for path in (*GIVEN["writes"], __file__)],
        "connects": can(socket.create_connection, ("127.0.0.1", GIVEN["port"]), 5),
        "workspace": can(open, "scratch", "w"),
        "variables": sorted(os.environ),
        "our_package": bool(importlib.util.find_spec("goldcall")),
        "hogs": can(bytes, 2**31),
        "cpu": resource.getrlimit(resource.RLIMIT_CPU)[1],
    })
"""
CHILD = """
import subprocess, sys
waiting = [sys.executable, "-S", "-c", "import time; time.sleep(60)", __file__]
quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
subprocess.Popen(waiting, start_new_session=True, **quiet)
"""


@pytest.fixture
def small(item):
    """One held-out test of each tool that reads."""
    tests = {test.steps[0].tool: test for test in item.held_out if test.kind == "ordinary"}
    return file_of(item, tests=[tests["count_stock"], tests["list_grains"]], tasks=[])


@pytest.fixture
def probe(small, evaluate, tmp_path, monkeypatch):
    monkeypatch.setenv("PLANTED_API_KEY", "planted-0123456789")
    reads = [small, *Path("out/releases/1.0.0/creation").glob("*.parquet"), "out/eval/planted"]
    Path("out/eval").mkdir()
    Path("out/eval/planted").touch()

    def run():
        with socket.create_server(("127.0.0.1", 0)) as listener:
            given = {
                "reads": [str(tmp_path / path) for path in reads],
                "writes": [str(tmp_path / path) for path in ("escaped", "larder/stock.json")],
                "port": listener.getsockname()[1],
            }
            program = f"GIVEN = {given!r}\n{PROBES}\n{on_call('return probed(), False')}"
            evaluation = evaluate(small, LarderScript(nosy=[program]))
        found = json.loads(evaluation.attempt_tests.to_pylist()[0]["steps"][0]["result"])
        assert not {"PLANTED_API_KEY", "OPENAI_API_KEY"} & set(found.pop("variables"))
        limits = [found.pop(name) for name in ("workspace", "our_package", "hogs", "cpu")]
        assert limits == [True, False, False, CAPS.cpu_seconds]
        return evaluation, found

    return run


def running_from(folder):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [words] if bytes(folder) in (words := path.read_bytes()) else []
    return found


@pytest.mark.usefixtures("with_sandbox")
def test_made_code_reaches_nothing_but_its_workspace(probe):
    evaluation, found = probe()
    assert not any([*found["reads"], found["connects"], found["writes"][-1]])
    # The sandbox has a /tmp of its own, in which a write may succeed and is lost.
    assert not Path("escaped").exists() and not found["writes"][1]
    assert by_maker(evaluation)["nosy"]["sandboxed"]


@pytest.mark.usefixtures("without_sandbox")
def test_with_no_sandbox_it_takes_consent_and_the_result_is_marked(probe, endpoint, monkeypatch):
    with pytest.raises(IndexError):
        probe()
    (attempt,) = goldcall.sql("FROM attempts", on="out/eval").itertuples()
    assert attempt.outcome == "unanswered" and "--allow-unsandboxed" in attempt.detail
    assert not endpoint.requests
    monkeypatch.setenv(CONSENT_VARIABLE, "1")
    evaluation, found = probe()
    # So the probes do work, and it is the sandbox that stops them.
    assert all([*found["reads"], *found["writes"], found["connects"]]) and Path("escaped").exists()
    for table in (evaluation.attempts, evaluation.attempt_tests, evaluation.creation_metrics):
        assert set(table["sandboxed"].to_pylist()) == {False}
    assert any("sandbox" in note for note in evaluation.notes)


@pytest.mark.usefixtures("with_sandbox")
def test_a_hang_a_crash_a_flood_and_a_hog_are_scores(small, evaluate, tmp_path):
    def in_one_tool(statement):
        return [CHILD + on_call(f"while name == 'count_stock': {statement}")]

    script = LarderScript(
        dies_at_start=[f"{CHILD}\nraise SystemExit(3)\n{SOURCE}"],
        hangs_at_start=[f"{CHILD}\nimport time\ntime.sleep(60)\n{SOURCE}"],
        dies=in_one_tool("os.abort()"),
        hangs=in_one_tool("__import__('time').sleep(60)"),
        floods=in_one_tool("sys.stdout.write('x' * 2**20)"),
        hogs=in_one_tool("bytes(2**31); break"),
    )
    rows = by_maker(evaluate(small, script, limits={"call_seconds": 3, "start_seconds": 5}))
    ends = {name: (row["outcome"], row["fell_at"], row["hard"]) for name, row in rows.items()}
    # The test of the other tool gets a new process, and passes.
    assert ends == {
        **dict.fromkeys(("dies_at_start", "hangs_at_start"), ("scored", "L1", 0)),
        **dict.fromkeys(("dies", "hangs", "floods", "hogs"), ("scored", "L3", 0.5)),
    }
    for name, cause in {"dies": "died in", "hangs": "hung for", "hogs": "MemoryError"}.items():
        assert cause in rows[name]["detail"]
    assert not running_from(tmp_path)
