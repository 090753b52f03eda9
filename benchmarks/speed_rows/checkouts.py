"""This checkout and the earlier one, each with its own Python, and a row of the table."""

import os
import resource
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from goldcall.runtime.folders import cache_folder

ROOT, COMMIT = Path(__file__).parents[2], "75cf74e"


@dataclass(frozen=True)
class Row:
    measure: str
    ours: float
    theirs: float
    whose: str = COMMIT
    at_most: float | None = None
    at_least: float | None = None

    def __str__(self):
        ratio, target = self.ours / self.theirs, ""
        if self.at_most:
            target = f"at most {self.at_most:.2f}: {'met' if ratio <= self.at_most else 'missed'}"
        if self.at_least:
            target = (
                f"at least {self.at_least:.2f}: {'met' if ratio >= self.at_least else 'missed'}"
            )
        ours, theirs = (f"{n:,.0f}" if n >= 100 else f"{n:.3g}" for n in (self.ours, self.theirs))
        return f"| {self.measure} | {ours} | {theirs}, {self.whose} | {ratio:.2f} | {target} |"


def cpu_seconds(command, folder, env=None, *, may_end_in=None):
    """Children included."""
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    env = os.environ | (env or {})
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode and not (may_end_in and may_end_in in done.stdout):
        sys.exit(f"{command}: {done.stdout[-1000:]}{done.stderr[-2000:]}")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


@dataclass(frozen=True)
class Checkout:
    root: Path
    python: str

    def goldcall(self, words):
        return [self.python, "-m", "goldcall", *words.split()]

    def timed_lines(self, words, folder, env=None):
        """Each line of progress, with its seconds since the start."""
        start, env = time.monotonic(), os.environ | (env or {})
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(self.goldcall(words), cwd=folder, env=env, **pipes) as child:
            try:
                yield from ((time.monotonic() - start, line) for line in child.stderr)
            except GeneratorExit:
                child.terminate()
                raise
        if child.returncode:
            sys.exit(f"{words} exits {child.returncode} in {self.root}")

    @contextmanager
    def endpoint(self):
        """Its own scripted model, since the prompts differ. Gives the variables that lead there."""
        path = os.pathsep.join(str(self.root / each) for each in ("benchmarks", "tests"))
        env = os.environ | {"PYTHONPATH": path, "PYTHONHASHSEED": "0"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [self.python, "-P", "-m", "scripted.endpoint"]
        with subprocess.Popen(command, env=env, **pipes) as child:
            url = child.stdout.readline().strip()
            yield {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "scripted-model"}


@cache
def before_and_now():
    folder = Path(os.environ.get("BEFORE") or cache_folder("peers") / f"goldcall-{COMMIT}")
    if not (python := folder / ".venv/bin/python").exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        cpu_seconds([sys.executable, "bootstrap.py", "python", "-c", "import goldcall"], folder)
    return Checkout(folder, str(python)), Checkout(ROOT, sys.executable)
