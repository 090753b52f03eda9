"""What builds cost: model calls, a rebuild that changes nothing, and the default build."""

import json
import re
import sqlite3
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from scripted.builds import stores

from speed_rows.checkouts import Row, cpu_seconds

COUNTED_ITEMS, REBUILT_ITEMS, BYTES_PER_TOKEN = 100, 3000, 4
PER_FAMILY = (3, 15)
NOW = "2026-03-18T10:30:00Z"
# What a rebuild costs does not depend on how dear the first build was.
CHEAP = {"probes": 1, "difficulty": {"easy": 1}, "kinds": {"single": 1}}
CHEAP["limits"] = {"concurrency": 64, "rounds": 40}


@contextmanager
def project(checkout, items, **settings):
    servers = stores(items, checkout.root / "benchmarks/scripted/server.py")
    config = {"servers": "mcp.json", "model": "openai/medium", "items": items, "now": NOW}
    with tempfile.TemporaryDirectory() as scratch, checkout.endpoint() as env:
        folder = Path(scratch)
        (folder / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
        (folder / "goldcall.yaml").write_text(json.dumps(config | settings))
        yield folder, env


def paid(out):
    """The calls, and their tokens by length. The judge's exams, a fixed cost, are among them."""
    with closing(sqlite3.connect(out / "ledger.sqlite")) as ledger:
        rows = ledger.execute("SELECT question, answer FROM calls WHERE kind = 'model'").fetchall()
    parts = [json.loads(question) | json.loads(answer) for question, answer in rows]
    sent = [[each[k] for k in ("messages", "tools", "shape", "text", "calls")] for each in parts]
    return len(rows), len(json.dumps(sent)) / BYTES_PER_TOKEN


def counts_of(out):
    return json.loads((out / "releases/latest/manifest.json").read_text())["counts"]


def call_rows(before, now):
    def per_item(checkout):
        with project(checkout, COUNTED_ITEMS) as (folder, env):
            cpu_seconds(checkout.goldcall("build"), folder, env)
            return [each / counts_of(folder / "out")["items"] for each in paid(folder / "out")]

    for what, was, ours in zip(("Calls", "Tokens"), per_item(before), per_item(now), strict=True):
        yield Row(f"{what} for a routing item, with one model", ours, was, at_most=2 / 3)

    def per_task(checkout, script, **tracks):
        with tempfile.TemporaryDirectory() as folder:
            builder, env = (
                Path(__file__).with_name("task_build.py"),
                {"PYTHONPATH": str(checkout.root / "tests")},
            )
            command = [checkout.python, "-P", builder, script, json.dumps(tracks)]
            cpu_seconds(command, folder, env)
            return [
                each / counts_of(Path(folder, "out"))["tasks"] for each in paid(Path(folder, "out"))
            ]

    chains = per_task(before, "chains", steps=2 * PER_FAMILY[1])
    for count in PER_FAMILY:
        families = per_task(now, "families", steps=2 * count, per_family=count)
        for what, was, ours in zip(("Calls", "Tokens"), chains, families, strict=True):
            yield Row(f"{what} for a task, with {count} to a family", ours, was, at_most=1 / 5)


def rebuild_rows(before, now):
    def unchanged(checkout):
        with project(checkout, REBUILT_ITEMS, **CHEAP) as (folder, env):
            cpu_seconds(checkout.goldcall("build"), folder, env)
            seconds = cpu_seconds(checkout.goldcall("build"), folder, env)
            assert counts_of(folder / "out")["items"] == REBUILT_ITEMS
            assert (folder / "out/releases/latest").resolve().name == "1.0.0"
            return seconds

    was, ours = unchanged(before), unchanged(now)
    yield Row(f"An unchanged rebuild of {REBUILT_ITEMS:,} items, CPU s", ours, was, at_most=1 / 3)


def default_rows(before, now):
    def first_and_all(checkout):
        with tempfile.TemporaryDirectory() as folder:
            lines = list(checkout.timed_lines("build", folder))
            items = counts_of(Path(folder, "out"))["items"]
        print(*(f"{at:5.0f} {line}" for at, line in lines), sep="", file=sys.stderr)
        first = next(at for at, line in lines if re.match(r"\[.*?\] 1/\d+ ", line))
        return first, lines[-1][0], items

    (_, was, old_items), (first, ours, items) = first_and_all(before), first_and_all(now)
    yield Row("The default build's first item, s", first, 60, "the limit", at_most=1)
    yield Row(f"All its {items} items ({old_items} before), s", ours, was, at_most=2 / 3)
