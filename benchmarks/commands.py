"""The CPU time of short commands, beside an earlier commit's: `commands.py [COMMIT]`.

Both work on version 1 of the reference, and on a scripted model on loopback. Each figure is the
least of three runs, children included.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from doubles.endpoint import Endpoint  # noqa: E402

RELEASE, RUNS = ROOT / "tests/formats/reference-1", 3
COMMANDS = {
    "eval of one item": "eval one.jsonl --model openai/scripted --out made",
    "score": "score release gold.jsonl",
    "diff": "diff release release",
    "export": "export release --to bfcl --out made",
    "review": "review --export made.csv",
}


def installed(commit, folder):
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    setup = [sys.executable, "bootstrap.py", "python", "-c", "import goldcall"]
    subprocess.run(setup, cwd=folder, check=True, capture_output=True)
    return folder / ".venv/bin/python"


def write_inputs(folder):
    shutil.copytree(RELEASE, folder / "out/releases/1.2.0")
    for link in ("out/releases/latest", "release"):
        (folder / link).symlink_to(folder / "out/releases/1.2.0")
    with (folder / "gold.jsonl").open("w") as file:
        for row in pq.read_table(RELEASE / "routing").to_pylist():
            calls = [
                {"tool": c["tool"], "arguments": json.loads(c["arguments"])} for c in row["gold"]
            ]
            print(json.dumps({"id": row["id"], "calls": calls}), file=file)
    tools = [{"name": "ping", "inputSchema": {"type": "object"}}]
    item = {"id": "1", "request": "Say hello.", "gold": [], "tools": tools}
    (folder / "one.jsonl").write_text(json.dumps(item))


def cpu_seconds(command, folder):
    def once():
        shutil.rmtree(folder / "made", ignore_errors=True)
        (folder / "made.csv").unlink(missing_ok=True)
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{command}: {done.stderr}")
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start

    return min(once() for _ in range(RUNS))


def first_line(python, folder):
    """In seconds on the clock."""
    command = [python, "-m", "goldcall", "build", "--model", "openai/scripted", "--out", "made"]
    start = time.monotonic()
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE) as build:
        build.stderr.readline()
        seconds = time.monotonic() - start
        build.terminate()
    return seconds


def main(commit="75cf74e"):
    os.environ |= {"OPENAI_BASE_URL": Endpoint().url, "OPENAI_API_KEY": "sk-test-0123456789"}
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    with tempfile.TemporaryDirectory() as clone, tempfile.TemporaryDirectory() as scratch:
        pythons = installed(commit, Path(clone)), sys.executable
        write_inputs(folder := Path(scratch))
        print(f"| Seconds | {commit} | Now | Ratio |\n|---|---|---|---|")
        for name, words in COMMANDS.items():
            was, now = (cpu_seconds([p, "-m", "goldcall", *words.split()], folder) for p in pythons)
            print(f"| {name} | {was:.1f} | {now:.1f} | {now / was:.2f} |", flush=True)
        was, now = (first_line(python, folder) for python in pythons)
        print(f"| a build's first line, on the clock | {was:.1f} | {now:.1f} | {now / was:.2f} |")
        alone = cpu_seconds([sys.executable, "-c", "import litellm"], folder)
        print(f"\n`import litellm` alone takes {alone:.1f}.")


if __name__ == "__main__":
    main(*sys.argv[1:2])
