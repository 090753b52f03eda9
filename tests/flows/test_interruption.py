"""The real command, stopped in the middle. benchmarks/kills.py stops it at many moments."""

import json
import os
import signal
import subprocess
import threading
import time
from collections import Counter

import psutil
import pyarrow.parquet as pq
from doubles.depot import Steady
from doubles.setups import GOLDCALL, servers_file, unruly

STOP_AT_PROBE = 2


def survivors(processes):
    deadline = time.monotonic() + 10
    while True:
        alive = []
        for process in processes:
            try:
                alive += [process] if process.status() != psutil.STATUS_ZOMBIE else []
            except psutil.NoSuchProcess:
                continue
        if not alive or time.monotonic() > deadline:
            return alive
        time.sleep(0.1)


class Stalling(Steady):
    def __init__(self):
        super().__init__()
        self.probes, self.reached, self.release = 0, threading.Event(), threading.Event()

    def answer(self, model, request, functions):
        self.probes += model in ("small", "large")
        if self.probes == STOP_AT_PROBE:
            self.reached.set()
            self.release.wait(60)
        return super().answer(model, request, functions)


def stop_in_a_call(stop, config, endpoint):
    endpoint.answer = script = Stalling()
    command = subprocess.Popen(
        [*GOLDCALL, "build", "-c", config],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    assert script.reached.wait(180)
    children = psutil.Process(command.pid).children(recursive=True)
    assert children
    os.killpg(command.pid, stop)
    errors = command.communicate(timeout=60)[1]
    script.release.set()
    assert survivors(children) == []
    assert "Traceback" not in errors
    return command.returncode


def test_a_stopped_build_resumes_to_the_same_items_and_leaves_no_process(
    build, settings, endpoint, depot, tmp_path
):
    settings |= {"items": 3, "kinds": {"single": 2, "no_tool": 1}, "servers": str(depot.save())}
    settings["limits"] = {"concurrency": 1}
    unbroken = build(Steady(), out=tmp_path / "unbroken")
    calls_needed = Counter(json.dumps(request) for request in endpoint.requests)
    endpoint.requests.clear()

    config = tmp_path / "goldcall.yaml"
    config.write_text(json.dumps(settings))
    assert stop_in_a_call(signal.SIGKILL, config, endpoint) == -9
    assert stop_in_a_call(signal.SIGINT, config, endpoint) == 130
    assert stop_in_a_call(signal.SIGTERM, config, endpoint) == 130

    resumed = build(Steady())
    assert [item.id for item in resumed.items] == [item.id for item in unbroken.items]
    for split in (unbroken.release / "routing").iterdir():
        ours = pq.read_table(resumed.release / "routing" / split.name)
        assert ours.drop("gold").equals(pq.read_table(split).drop("gold"))
    paid_twice = Counter(json.dumps(request) for request in endpoint.requests) - calls_needed
    assert paid_twice.total() == 3  # The call that was in flight, each time.


def test_a_server_that_ignores_signals_dies_with_its_child_after_a_kill(tmp_path):
    pids = tmp_path / "pids"
    path = servers_file(tmp_path, stubborn=unruly("stubborn", pids))
    command = subprocess.Popen([*GOLDCALL, "crawl", "--servers", path, "--out", tmp_path])
    deadline = time.monotonic() + 60
    while not (pids.exists() and pids.read_text()) and time.monotonic() < deadline:
        time.sleep(0.1)
    processes = [psutil.Process(int(pid)) for pid in pids.read_text().split()]
    command.kill()
    command.wait()
    assert survivors(processes) == []
