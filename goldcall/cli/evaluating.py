"""`goldcall eval` and `goldcall score`."""

from __future__ import annotations

import argparse
import json
import sys
from typing import TYPE_CHECKING

import goldcall
from goldcall.cli import printing
from goldcall.cli.creation_scores import attempt_verdicts, creation_lines
from goldcall.cli.scores import show_evaluation
from goldcall.cli.shared import (
    DONE,
    FOUND_FAILURES,
    add_batch,
    add_config,
    config_of,
    silence_prefect,
)
from goldcall.cli.task_scores import task_lines, trial_verdicts

if TYPE_CHECKING:
    from goldcall.schemas.evaluation import Evaluation


def _add_shared(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--servers", metavar="FILE", help="an mcp.json, to run tasks and to settle answers"
    )
    parser.add_argument(
        "--judge",
        metavar="MODEL",
        action="append",
        default=[],
        help="settles what code cannot; give a second to see whether the ranking holds",
    )
    add_config(
        parser, "for its set-ups, limits, rates and prices (default: goldcall.yaml, if there)"
    )
    parser.add_argument(
        "--json", action="store_true", help="print one JSON line per item, trial or attempt"
    )


def _add_creation(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the creation track")
    group.add_argument(
        "--setting",
        action="append",
        default=[],
        help="oracle (default: the interface is given) or cascaded (it is predicted first); "
        "both, as in oracle,cascaded",
    )
    group.add_argument(
        "--method",
        action="append",
        default=[],
        help="direct (default) or agent (it runs and fixes its code); both, as in direct,agent",
    )
    group.add_argument(
        "--fixes",
        type=int,
        default=3,
        metavar="N",
        help="rounds of the code agent's run-and-fix loop (default: 3)",
    )
    group.add_argument(
        "--agent", metavar="MODEL", help="the fixed agent of L4 (default: the first model)"
    )
    group.add_argument(
        "--candidate",
        action="append",
        default=[],
        metavar="FILE",
        help="a ready server in place of a model: an mcp.json whose entries have the real "
        "servers' names, or one .py file; repeat to compare",
    )
    group.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="SERVER",
        help="make only this server; several, as in git,time",
    )


def _listed(values: list[str]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",")]


def add_eval_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", help="a release, `reference`, a Hub id, Parquet or JSONL")
    parser.add_argument(
        "--model", action="append", default=[], help="such as openai/gpt-6.1-sol; repeat to compare"
    )
    parser.add_argument(
        "--track",
        action="append",
        default=[],
        help="routing (default), steps, dialogue, creation or all; several, as in steps,dialogue",
    )
    parser.add_argument(
        "--trials", type=int, default=1, metavar="K", help="trials of each task, for pass^k"
    )
    parser.add_argument(
        "--user",
        metavar="MODEL",
        help="plays the user in dialogues (default: the first judge, else the first model)",
    )
    parser.add_argument(
        "--mount",
        action="append",
        metavar="MODE",
        help="oracle (default), standard, max, retrieval or a number of tools; "
        "several, as in 10,100,1000, give a curve",
    )
    parser.add_argument("--distractors", metavar="FILE", help="tool lists to widen the pool with")
    parser.add_argument(
        "--through-prompt", action="store_true", help="offer tools in the prompt, not natively"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="picks the pools")
    parser.add_argument("--out", metavar="DIR", help="default: eval in the config's out")
    add_batch(parser)
    _add_shared(parser)
    _add_creation(parser)


def add_score_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", help="a release, `reference`, a Hub id, Parquet or JSONL")
    parser.add_argument(
        "predictions", nargs="+", help="a JSONL file for each model, or the trajectories of tasks"
    )
    parser.add_argument("--rules", type=str.lower, choices=("default", "bfcl"), default="default")
    parser.add_argument("--out", metavar="DIR", help="also write the tables and the report there")
    _add_shared(parser)


def run_eval(arguments: argparse.Namespace) -> int:
    silence_prefect()
    evaluation = goldcall.evaluate(
        arguments.dataset,
        arguments.model,
        track=arguments.track,
        trials=arguments.trials,
        user=arguments.user,
        setting=_listed(arguments.setting) or ["oracle"],
        method=_listed(arguments.method) or ["direct"],
        fixes=arguments.fixes,
        agent=arguments.agent,
        candidate=arguments.candidate,
        only=_listed(arguments.only),
        mount=arguments.mount or "oracle",
        distractors=arguments.distractors,
        through_prompt=arguments.through_prompt,
        seed=arguments.seed,
        batch=bool(arguments.batch),
        servers=arguments.servers,
        judge=arguments.judge,
        out=arguments.out,
        config=config_of(arguments),
        progress=printing.Progress(),
    )
    return _show(evaluation, as_json=arguments.json)


def run_score(arguments: argparse.Namespace) -> int:
    evaluation = goldcall.score(
        arguments.dataset,
        arguments.predictions,
        rules=arguments.rules,
        servers=arguments.servers,
        judge=arguments.judge,
        out=arguments.out,
        config=config_of(arguments),
        progress=printing.Progress(),
    )
    return _show(evaluation, as_json=arguments.json)


def _show(evaluation: Evaluation, *, as_json: bool) -> int:
    import pyarrow.compute as pc

    columns = ["id", "outcome", "errors", "model", "mount", "baseline"]
    rows = evaluation.results.select(columns).filter(~pc.field("baseline"))
    several = len(rows["model"].unique()) > 1 or len(rows["mount"].unique()) > 1
    for row in (row for batch in rows.to_batches() for row in batch.to_pylist()) if as_json else ():
        verdict = row["outcome"] if row["outcome"] in ("pass", "fail") else "undecided"
        run = {"model": row["model"], "mount": row["mount"]} if several else {}
        print(json.dumps({"id": row["id"], "verdict": verdict, "errors": row["errors"], **run}))
    outcomes = set(rows["outcome"].unique().to_pylist())
    for outcome, line in (*trial_verdicts(evaluation), *attempt_verdicts(evaluation)):
        outcomes.add(outcome)
        if as_json:
            print(json.dumps(line))
    lines = [*task_lines(evaluation), *creation_lines(evaluation)]
    show_evaluation(evaluation, sys.stderr if as_json else None, lines)
    has_no_score = evaluation.trajectories["success"].null_count == len(evaluation.trajectories)
    is_empty = has_no_score and not (rows or evaluation.attempts) and outcomes != {"overflow"}
    return FOUND_FAILURES if evaluation.unanswered or is_empty else DONE
