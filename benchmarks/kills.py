"""SIGKILL builds at seeded moments, and resume them: `kills.py [KILLS] [SEED]`. Linux only.

Each build must end with an unbroken build's tables, pay again only for calls that were in flight,
and leave no process or scratch folder. A cold start takes long, so most runs are forked from a
process that has done the imports, and a build is killed several times before it may finish. Only
the process is killed, not its group.
"""

import ctypes
import json
import multiprocessing
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
os.environ["PREFECT_API_URL"] = ""

from doubles.counter import QUESTIONS, Assistant, counter_settings
from doubles.endpoint import Endpoint

from goldcall.runtime.releases import open_release, parquet_rows

PRELOADED = [
    "__main__",
    "goldcall.cli",
    "goldcall.flows.build",
    "goldcall.runtime.models.hosted",
    "goldcall.stages.tracks.routing.gate",
    "prefect.settings",
    "openai.resources",
]
COLD, TIMED = "cold start, by time", "any, by time"
GOODS, CONCURRENCY, KILLS_A_BUILD, LATENCY_SECONDS = 3, 4, 4, 0.03
GRACE_SECONDS, RUN_SECONDS = 10, 180
SET_CHILD_SUBREAPER = 36


class Moment(NamedTuple):
    phase: str
    event: int
    """Which of the phase's events in this run, from 1."""
    delay: float


def phase_of(event: str, arguments: tuple[Any, ...], out: str) -> str | None:
    """For one of Python's audit events, which need no hook in the product."""
    if event == "subprocess.Popen":
        return "server start" if "counter_server" in str(arguments[1]) else "start-up"
    if event in ("open", "os.mkdir", "os.rename", "os.symlink", "sqlite3.connect"):
        path = str(arguments[1 if event == "os.symlink" else 0])
        if path.startswith(out):
            marks = {
                "last_build": "last_build",
                ".partial": "sealing",
                "latest": "after the rename",
            }
            found = (phase for mark, phase in marks.items() if mark in path)
            return next(found, None if "releases" in path else "start-up")
    return None


def watch(out: Path, reached: Callable[[str], None]) -> None:
    """Tell of each event of a build in this process, by its phase."""
    from goldcall.runtime.ledger import Ledger
    from goldcall.runtime.models.hosted import HostedModels
    from goldcall.runtime.servers.session import Session
    from goldcall.stages.qualify import exam

    started = asked = ended = False

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        nonlocal started, ended
        phase = phase_of(event, arguments, str(out))
        ended |= phase == "sealing"
        started |= phase == "server start"
        if phase == "server start":
            reached("executions" if asked else "crawl")
        elif phase and {"start-up": not started, "after the rename": ended}.get(phase, True):
            reached(phase)

    def asking(question: Any) -> str:
        nonlocal asked
        asked, opening = True, question.messages[0]["content"]
        if opening.startswith(("You are getting to know", "You map")):
            return "mapping"
        return "qualifying" if exam().context in str(question.messages) else "rounds"

    def before(owner: type, name: str, phase: Callable[..., str]) -> None:
        method = getattr(owner, name)

        def watched(self: object, *arguments: Any, **named: Any) -> Any:
            reached(phase(*arguments))
            return method(self, *arguments, **named)

        setattr(owner, name, watched)

    sys.addaudithook(audit)
    before(HostedModels, "send", asking)
    before(Session, "call", lambda *_: "executions" if asked else "crawl")
    before(Ledger, "finish_build", lambda: "before the ledger closes")


def victim(config: Path, out: Path, moment: Moment | None) -> None:
    """The `build` command, which kills itself at its moment."""
    from goldcall.cli import main

    folder, events = config.parent, Counter[str]()
    tempfile.tempdir = str(folder / "scratch")
    with (folder / "log").open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)

    def die() -> None:
        (folder / "killed_at").write_text(str(time.monotonic()))
        os.kill(os.getpid(), signal.SIGKILL)

    def reached(phase: str) -> None:
        events[phase] += 1
        if moment and (phase, events[phase]) == moment[:2]:
            (threading.Timer(moment.delay, die).start if moment.delay else die)()

    watch(out, reached)
    reached(TIMED)
    status = main(["build", "-c", str(config), "--out", str(out)])
    (folder / "events").write_text(json.dumps(events))
    os._exit(status)


def recorded_calls(out: Path) -> int:
    """From a copy, so that the next run finds the ledger as the kill left it."""
    with tempfile.TemporaryDirectory() as copy:
        for file in out.glob("ledger.sqlite*"):
            shutil.copy(file, copy)
        with closing(sqlite3.connect(Path(copy) / "ledger.sqlite")) as ledger:
            if not ledger.execute("SELECT 1 FROM sqlite_master WHERE name = 'calls'").fetchone():
                return 0
            answered = "SELECT count(*) FROM calls WHERE kind = 'model' AND answer IS NOT NULL"
            return int(ledger.execute(answered).fetchone()[0])


def tables_of(out: Path) -> dict[str, object]:
    release = open_release(out / "releases" / "latest").intact()
    files = sorted(release.folder.rglob("*.parquet"))
    return {
        "releases": sorted(path.name for path in (out / "releases").iterdir()),
        "last_build": [parquet_rows(f) for f in sorted(out.glob("last_build/routing/*"))],
        **{str(file.relative_to(release.folder)): parquet_rows(file) for file in files},
    }


@dataclass
class Ground:
    """Runs builds, and keeps count of what each kill left."""

    folder: Path
    endpoint: Endpoint
    replied_at: list[float] = field(default_factory=list)
    ours: set[psutil.Process] = field(default_factory=set)
    kills: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)

    def run(self, out: Path, moment: Moment | None = None) -> bool:
        """Whether it was killed."""
        config = self.folder / "goldcall.yaml"
        if moment and moment.phase == COLD:
            command = subprocess.Popen(
                [sys.executable, "-m", "goldcall", "build", "-c", config, "--out", out],
                env=os.environ | {"TMPDIR": str(self.folder / "scratch")},
                stderr=subprocess.DEVNULL,
            )
            time.sleep(moment.delay)
            (self.folder / "killed_at").write_text(str(time.monotonic()))
            command.kill()
            status: int | None = command.wait()
        else:
            process = multiprocessing.get_context("forkserver").Process(
                target=victim, args=(config, out, moment)
            )
            process.start()
            process.join(RUN_SECONDS)
            status = process.exitcode
            process.kill()
        if status not in (0, -signal.SIGKILL):
            sys.exit(
                f"{moment}: the build ended with {status}\n{(self.folder / 'log').read_text()}"
            )
        return bool(status)

    def left_behind(self) -> list[str]:
        """Orphans become our children, so none can hide."""
        deadline = time.monotonic() + GRACE_SECONDS
        while True:
            alive = []
            for process in set(psutil.Process().children(recursive=True)) - self.ours:
                with suppress(psutil.NoSuchProcess):
                    if process.status() != psutil.STATUS_ZOMBIE:
                        alive.append(" ".join(process.cmdline()))
            left = [*alive, *map(str, (self.folder / "scratch").glob("goldcall-*"))]
            if not left or time.monotonic() > deadline:
                return left
            time.sleep(0.05)

    def settle(self, what: object) -> None:
        self.faults += [f"{what} left {each}" for each in self.left_behind()]
        for scratch in (self.folder / "scratch").glob("goldcall-*"):
            shutil.rmtree(scratch)
        while self.endpoint.in_flight:
            time.sleep(LATENCY_SECONDS)

    def calls(self) -> Counter[str]:
        return Counter(json.dumps(body, sort_keys=True) for body in self.endpoint.requests)

    def torment(self, out: Path, moments: list[Moment]) -> int:
        """Kill a build at each moment that it reaches. Gives the calls whose answers were lost."""
        self.endpoint.requests.clear()
        lost = 0
        for moment in moments:
            killed = self.run(out, moment)
            self.settle(moment)
            if not killed:
                return lost
            killed_at = float((self.folder / "killed_at").read_text())
            newly = len(self.endpoint.requests) - recorded_calls(out) - lost
            lost += newly
            self.kills[moment.phase] += 1
            self.counts["unanswered"] += sum(at > killed_at for at in self.replied_at)
            self.counts["most lost"] = max(self.counts["most lost"], newly)
            if newly > CONCURRENCY:
                self.faults.append(f"{moment} lost {newly} answers, more than can be in flight")
            print(f"{out.name}: {moment}, {newly} in flight", flush=True)
        self.run(out)
        self.settle("a whole run")
        return lost


def draw(dice: random.Random, phase: str, events: dict[str, int], seconds: float) -> Moment:
    if phase in (COLD, TIMED):
        return Moment(phase, 1, round(dice.uniform(0.1, 5 if phase == COLD else seconds), 3))
    # At the end all is quick, and a long delay would miss it.
    is_late = list(events).index(phase) >= list(events).index("last_build")
    longest = 0.002 if is_late else 3 * LATENCY_SECONDS
    delay = round(dice.uniform(0, longest), 4) if dice.random() < 0.7 else 0
    return Moment(phase, dice.randint(1, events[phase]), delay)


def measure(folder: Path, wanted: int, dice: random.Random) -> int:
    endpoint, assistant = Endpoint(), Assistant(GOODS)
    ground = Ground(folder, endpoint)

    def answer(body: dict[str, Any]) -> object:
        time.sleep(LATENCY_SECONDS)
        ground.replied_at.append(time.monotonic())
        return assistant(body)

    endpoint.answer = answer
    os.environ |= {"OPENAI_BASE_URL": endpoint.url, "OPENAI_API_KEY": "sk-test-0123456789"}
    limits = {"limits": {"concurrency": CONCURRENCY, "rounds": 2}}
    settings = counter_settings(folder, list(QUESTIONS), GOODS) | limits
    (folder / "goldcall.yaml").write_text(json.dumps(settings))
    (folder / "scratch").mkdir()
    multiprocessing.set_forkserver_preload(PRELOADED)
    (first := multiprocessing.get_context("forkserver").Process(target=int)).start()
    first.join()
    ground.ours = set(psutil.Process().children(recursive=True))

    start = time.monotonic()
    ground.run(folder / "unbroken")
    seconds, needed, unbroken = (
        time.monotonic() - start,
        ground.calls(),
        tables_of(folder / "unbroken"),
    )
    events = json.loads((folder / "events").read_text())
    print(f"unbroken: {needed.total()} calls in {seconds:.1f} s; events: {events}", flush=True)
    order, builds, same, paid_again = [COLD, *events], 0, 0, 0
    while (left := wanted - ground.kills.total()) > 0:
        rarest = sorted(order, key=lambda phase: (ground.kills[phase], dice.random()))
        phases = sorted(rarest[: min(left, KILLS_A_BUILD)], key=order.index)
        moments, out = [draw(dice, p, events, seconds) for p in phases], folder / f"build {builds}"
        lost = ground.torment(out, moments)
        ours, again = tables_of(out), ground.calls() - needed
        differing = [name for name in unbroken if ours.get(name) != unbroken[name]]
        ground.faults += [f"{out.name} has another {name}" for name in differing]
        if again.total() != lost:
            ground.faults.append(
                f"{out.name} paid again for {again.total()} calls, and lost {lost}"
            )
        builds, same, paid_again = builds + 1, same + (not differing), paid_again + again.total()
    counts = ground.counts
    print(*(f"{phase}: {ground.kills[phase]}" for phase in order), sep=", ")
    print(f"{ground.kills.total()} kills")
    print(f"{same} of {builds} builds have the unbroken build's tables")
    print(
        f"{paid_again} calls paid again, of which the endpoint still held {counts['unanswered']}; "
        f"at most {counts['most lost']} for one kill, against {CONCURRENCY} in flight"
    )
    print(*ground.faults or ["no process or scratch folder was left"], sep="\n")
    return int(bool(ground.faults))


def main(kills: int = 50, seed: int = 0) -> int:
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with tempfile.TemporaryDirectory() as folder:
        return measure(Path(folder), kills, random.Random(seed))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
