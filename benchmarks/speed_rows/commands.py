"""Commands on version 1 of the reference, and on BFCL's questions."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq

from speed_rows.checkouts import ROOT, Row, cpu_seconds

RELEASE, RUNS, PREDICTIONS = ROOT / "tests/formats/reference-1", 3, 100_000
EVAL = "eval one.jsonl --model openai/scripted --out made"
COMMANDS = {
    "score": "score release gold.jsonl",
    "diff": "diff release release",
    "export": "export release --to bfcl --out made",
    "review": "review --export made.csv",
}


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


def least(command, folder, env=None):
    def once():
        shutil.rmtree(folder / "made", ignore_errors=True)
        (folder / "made.csv").unlink(missing_ok=True)
        return cpu_seconds(command, folder, env)

    return min(once() for _ in range(RUNS))


def short_rows(before, now):
    with tempfile.TemporaryDirectory() as scratch, now.endpoint() as env:
        write_inputs(folder := Path(scratch))
        # Its price table is read from disk here too.
        alone = least([now.python, "-c", "import goldcall.runtime, litellm"], folder)
        ours = least(now.goldcall(EVAL), folder, env)
        yield Row("`eval` of one item, CPU s", ours, alone, "`import litellm`", at_most=1.5)
        for name, words in COMMANDS.items():
            was, ours = (least(each.goldcall(words), folder) for each in (before, now))
            yield Row(f"`{name}` of 297 items, CPU s", ours, was, at_most=1 / 3)
        lines = now.timed_lines("build --model openai/scripted --out made", folder, env)
        seconds, _ = next(lines)
        lines.close()
        yield Row("A build's first line, s", seconds, 1, "the limit", at_most=1)


def score_rows(before, now):
    with tempfile.TemporaryDirectory() as folder:
        script = ROOT / "benchmarks/bfcl_command.py"
        cpu_seconds([sys.executable, script, f"--items={PREDICTIONS}", "--prepare=."], folder)
        words = "score items.jsonl model.jsonl"
        was = cpu_seconds(before.goldcall(f"{words} --rules bfcl"), folder)
        ours = cpu_seconds(now.goldcall(words), folder)
    whose = "75cf74e with `--rules bfcl`"
    yield Row(f"`score` of {PREDICTIONS:,} predictions, CPU s", ours, was, whose, at_most=1)


def verify_rows(before, now):
    # That commit takes a file's real date of birth for drift, on two items.
    was = cpu_seconds(before.goldcall(f"verify {RELEASE}"), RELEASE, may_end_in="392 pass")
    ours = cpu_seconds(now.goldcall(f"verify {RELEASE}"), RELEASE)
    yield Row("`verify` of reference 1.2.0, CPU s", ours, was, at_most=1 / 3)
