"""Files past the stated limits, and a child process that reads them under a cap on memory."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from doubles.readers import READERS

CAP_MIB = 512
LARGE, DEEP, UNPACKS = "larger than the limit", "nested deeper than 64 levels", "Split it"


def _levels(first, each):
    lines = (f"a{n}: &a{n} {each.format(', '.join([f'*a{n - 1}'] * 9))}" for n in range(1, 12))
    return "\n".join([f"a0: &a0 {first}", *lines])


def _texts(kind, name, every):
    nested = '{{"a": {}{}}}'.format
    if name.endswith(".csv"):
        yield "a long cell", f"id,decision,request\n{'x' * 2**20},a,b", "field limit"
        return
    yield "100,000 levels", nested("[" * 100_000, "]" * 100_000), DEEP
    if kind != "decisions":
        yield "65 levels", nested("[" * 65, "]" * 65), DEEP
    if name.endswith(".yaml"):
        yield "aliases", _levels("[x]", "[{}]"), DEEP
        yield "merge keys", _levels("{x: 1}", "{{<<: [{}]}}"), DEEP
        yield "a long alias", f"a: &a {'x' * 2**20}\nb: [{'*a, ' * 10_000}]", LARGE
        yield "an alias of itself", "a: &a [*a]", DEEP
    if kind == "config" and every:
        yield "2 million values", nested("[" + "0," * 2_000_000, "0]"), DEEP
    if kind == "servers" or (kind == "items" and every):
        yield "15 million values", nested("[" + "{}," * 15_000_000, "0]"), DEEP


def oversized(folder, *, every=False):
    """Each with its kind, what is wrong, its path, and words that the refusal must have."""

    def place(kind, what, name):
        (path := folder / kind / what / name).parent.mkdir(parents=True)
        return path

    for kind, (name, _, _) in READERS.items():
        with (path := place(kind, "2 GiB", name)).open("wb") as sparse:
            sparse.truncate(2 * 2**30)
        yield kind, "2 GiB", path, LARGE
        for what, text, words in _texts(kind, name, every):
            (path := place(kind, what, name)).write_text(text)
            yield kind, what, path, words
    repeated = pa.DictionaryArray.from_arrays([0] * 100_000, ["x" * 2**17])
    for kind in ("items", "tool lists", "requests") if every else ("items",):
        path = place(kind, "13 GB in Parquet", "table.parquet")
        pq.write_table(pa.table({"request": repeated}), path, store_schema=False)
        yield kind, "13 GB in Parquet", path, UNPACKS


def read_under_cap(cases):
    """What each reader said, and the CPU time that it took."""
    files = [f"{kind}={path}" for kind, _, path, _ in cases]
    done = subprocess.run(
        [sys.executable, "-m", "doubles.readers", str(CAP_MIB), *files],
        # Arrow's own allocator reserves a gigabyte at its first use.
        env=os.environ
        | {"PYTHONPATH": str(Path(__file__).parent.parent), "ARROW_DEFAULT_MEMORY_POOL": "system"},
        stdout=subprocess.PIPE,
        check=True,
        timeout=300,
    )
    return [json.loads(line) for line in done.stdout.splitlines()]
