"""Kills, failing calls, a full disk and planted keys, on every track: `faults.py [RUNS] [JOB...]`.

After each fault the same command runs again, and must end as an unbroken one does. What a faulty
run itself gives must be part of that. It needs Linux and bubblewrap, for a small disk of its own.
"""

import base64
import ctypes
import io
import multiprocessing
import os
import random
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import duckdb
import psutil
import pyarrow.parquet as pq
from doubles.endpoint import Endpoint
from doubles.faults import fail
from faulty.jobs import jobs

INSIDE, DISK_BYTES, SET_CHILD_SUBREAPER, GRACE_SECONDS = "--inside", 64 * 2**20, 36, 10
KEYS = {"OPENAI_API_KEY": "sk-" + "Kq7" * 12, "SHOP_TOKEN": "Zt4" * 12}
PRELOADED = ["__main__", "goldcall.flows.build", "goldcall.runtime.models.hosted", "mcp"]
PRELOADED += ["goldcall.stages.tracks.routing.gate", "openai.resources", "prefect.settings"]


def command(words, folder):
    from goldcall.cli import main

    os.chdir(folder)
    tempfile.tempdir = str(folder.parent / "scratch")
    with (folder / "log").open("a") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    sys.exit(main(words))


def texts_in(folder):
    for path in filter(Path.is_file, folder.rglob("*")):
        yield path, path.read_bytes().decode(errors="replace")
        for row in pq.read_table(path).to_pylist() if path.suffix == ".parquet" else []:
            yield path, str(row)
            if path.name == "worlds.parquet" and row["files"]:
                with zipfile.ZipFile(io.BytesIO(base64.b64decode(row["files"]))) as world:
                    yield path, str([world.read(name) for name in world.namelist()])


class Suite:
    def __init__(self, root, job, endpoint):
        self.root, self.job, self.endpoint = root, job, endpoint
        self.folder, self.out = root / job.folder, root / "disk/out"
        self.counts, self.faults, self.dice = Counter(), [], random.Random(job.name)
        self.ours = set(psutil.Process().children(recursive=True))
        endpoint.answer = job.model
        endpoint.requests.clear()

    def run(self, seconds=None):
        """It is killed after `seconds`."""
        words = [*shlex.split(self.job.command), "--out", str(self.out)]
        context = multiprocessing.get_context("forkserver")
        (process := context.Process(target=command, args=(words, self.folder))).start()
        process.join(seconds)
        process.kill()
        process.join()
        deadline = time.monotonic() + GRACE_SECONDS
        while (left := self.left_behind()) and time.monotonic() < deadline:
            time.sleep(0.05)
        self.faults += [f"it left {each}" for each in left]
        texts = [*texts_in(self.out), ("its output", (self.folder / "log").read_text())]
        for place, text in [*texts, ("a prompt", str(self.endpoint.requests))]:
            self.faults += [f"{name} is in {place}" for name, key in KEYS.items() if key in text]
            self.counts["masked keys"] += text.count("[secret]")
        self.faults += ["a traceback"] if "Traceback (most" in texts[-1][1] else []
        return process.exitcode

    def left_behind(self):
        left = list((self.root / "scratch").glob("goldcall-*"))
        for process in set(psutil.Process().children(recursive=True)) - self.ours:
            with suppress(psutil.NoSuchProcess):
                left += [process.cmdline()] if process.status() != psutil.STATUS_ZOMBIE else []
        return left

    def afresh(self):
        shutil.rmtree(self.out, ignore_errors=True)

    def mend(self, fault, expected):
        with suppress(duckdb.IOException):  # It wrote none.
            wrong = [row for row in self.job.rows(self.out) if row not in expected]
            self.faults += [f"{fault} gave {row}" for row in wrong]
        status = self.run()
        if status or (rows := self.job.rows(self.out)) != expected:
            self.faults.append(f"after {fault}: {f'status {status}' if status else rows}")

    def measure(self, runs):
        self.afresh()
        start = time.monotonic()
        if self.run():
            return self.faults.append((self.folder / "log").read_text()[-2000:])
        seconds, expected = time.monotonic() - start, self.job.rows(self.out)
        size = sum(path.lstat().st_size for path in self.out.rglob("*"))
        assert expected and self.counts["masked keys"]
        if self.job.command == "build":
            shutil.copytree(self.out, self.folder / "unbroken", symlinks=True)
        for number in range(runs):
            self.afresh()
            for _ in range(3):
                killed = self.run(self.dice.uniform(0.1, 0.6) * seconds) == -signal.SIGKILL
                self.counts["kills"] += killed
            self.mend("kills", expected)
            self.afresh()
            self.in_bad_weather()
            self.mend("failing calls", expected)
            self.afresh()
            self.on_a_full_disk((number + self.dice.random()) * size / runs)
            self.mend("a full disk", expected)

    def in_bad_weather(self):
        def fault_of(body):
            if self.dice.random() < 0.2:
                self.counts["failed model calls"] += 1
                return self.dice.choice(["429", "500", "cut body"])

        (weather := self.root / "weather").touch()
        fail(self.endpoint, fault_of)
        self.run()
        fail(self.endpoint, lambda body: None)
        self.counts["failed tool calls"] += len(weather.read_text().splitlines())
        weather.unlink()

    def on_a_full_disk(self, free):
        filler = self.out.with_name("filler")
        filler.write_bytes(bytes(shutil.disk_usage(filler.parent).free - int(free)))
        self.counts["stops for the disk"] += bool(self.run())
        filler.unlink()


def measure(root, runs=2, *names):
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    endpoint, is_sound = Endpoint(), True
    os.environ |= KEYS | {"OPENAI_BASE_URL": endpoint.url, "PREFECT_API_URL": ""}
    (root / "scratch").mkdir()
    # A cold start takes long, so runs are forked from a process that has done the imports.
    multiprocessing.set_forkserver_preload(PRELOADED)
    (first := multiprocessing.get_context("forkserver").Process(target=int)).start()
    first.join()
    for job in jobs(root, root / "weather"):
        if not names or job.folder in names:
            (suite := Suite(root, job, endpoint)).measure(int(runs))
            counts = ", ".join(f"{count} {what}" for what, count in suite.counts.items())
            faults = dict.fromkeys(suite.faults) or ["sound"]
            print(f"{job.name}: {counts}", *faults, sep="\n  ", flush=True)
            is_sound &= not suite.faults
    return int(not is_sound)


if __name__ == "__main__":
    if sys.argv[1:2] == [INSIDE]:
        sys.exit(measure(Path(sys.argv[2]), *sys.argv[3:]))
    with tempfile.TemporaryDirectory() as scratch:
        small = ["--size", str(DISK_BYTES), "--tmpfs", f"{scratch}/disk"]
        inside = [sys.executable, __file__, INSIDE, scratch, *sys.argv[1:]]
        sys.exit(subprocess.run(["bwrap", "--dev-bind", "/", "/", *small, *inside]).returncode)
