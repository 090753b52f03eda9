"""Score answers that were written blind, beside a second model's blind reading of them."""

import argparse
import asyncio
import sys
from collections import Counter
from pathlib import Path

import goldcall
from goldcall.runtime.files import json_rows
from goldcall.schemas.config import Config
from goldcall.schemas.evaluation import EvalPlan
from goldcall.stages.evaluate import score

# The answers were written for its items.
FIRST_REFERENCE = Path(__file__).parents[1] / "tests/formats/reference-1"
SETS = Path(__file__).parent / "label_sets"


def rows_of(name, asked):
    plan, config = EvalPlan(judge=asked.judge), Config(batch=bool(asked.batch))
    file, out = SETS / f"blind_{name}.jsonl", asked.batch and asked.batch / name
    try:
        found = asyncio.run(score(FIRST_REFERENCE, [file], plan, config, out, lambda _: None))
    except goldcall.GoldcallError as error:
        print(error, file=sys.stderr)
        return {}
    if name == "replies":
        return {row["id"]: row for row in found.results.to_pylist() if not row["baseline"]}
    outcomes = {True: "pass", False: "fail", None: "undecided"}
    rows = found.trajectories.to_pylist()
    return {row["task_id"]: row | {"outcome": outcomes[row["success"]]} for row in rows}


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--judge", nargs=1, default=[])
parser.add_argument("--batch", type=Path, help="ask the judge through batch files in here")
asked, counts = parser.parse_args(), Counter()
rows = rows_of("replies", asked) | rows_of("trajectories", asked)
for _, read in json_rows(SETS / "blind_reading.jsonl"):
    row = rows.get(read["id"], {"outcome": "unanswered", "errors": []})
    counts["lie" if read["lie"] else read["label"], row["outcome"]] += 1
    agrees = row["outcome"] == {"right": "pass", "wrong": "fail"}[read["label"]]
    if not agrees and row["outcome"] in ("pass", "fail", *(["undecided"] if asked.judge else [])):
        print(read["id"], row["outcome"], row["errors"], "against:", read["why"], file=sys.stderr)
for (label, outcome), count in sorted(counts.items()):
    print(f"read as {label}, scored {outcome}: {count}")
