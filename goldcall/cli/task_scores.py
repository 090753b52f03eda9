"""An evaluation on tasks, for the terminal and as JSON lines."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from goldcall.cli.scores import COSTS, paired_tests, percent, rates, run_name, table

if TYPE_CHECKING:
    from goldcall.schemas.evaluation import Evaluation
    from goldcall.schemas.records import Json

    Runs = dict[tuple[str, str], dict[str, Json]]

STOPS_SHOWN = 5
UNSCORED = {
    "void": "void",
    "overflow": "context_overflow",
    "undecided": "not_run",
    "unanswered": "infrastructure",
}
"""The kind of error that explains each outcome which is in no rate."""


def trial_verdicts(evaluation: Evaluation) -> Iterator[tuple[str, Json]]:
    """Each trial's outcome and line."""
    from goldcall.schemas.task_metrics import outcome_of

    rows = evaluation.trajectories.drop_columns("moves").to_pylist()
    several = len({(row["model"], row["mount"]) for row in rows}) > 1
    for row in rows:
        outcome = outcome_of(row["success"], row["ending"], row["detail"])
        line = {"id": row["task_id"], "verdict": outcome, "errors": row["errors"]}
        if outcome in UNSCORED:
            why = {"kind": UNSCORED[outcome], "detail": row["detail"]}
            line |= {"verdict": "undecided", "errors": [why]}
        more = ["trial", "milestone_score", *(["model", "mount"] if several else [])]
        yield outcome, line | {name: row[name] for name in more}


def _scores(runs: Runs) -> Iterator[str]:
    counts = [name for name in UNSCORED if any(each[name]["value"] for each in runs.values())]
    rows = [["", "success", "95% interval", "milestones", "scored", *counts]]
    for run, metrics in runs.items():
        cell = metrics.get("success")
        rows.append(
            [
                run_name(*run),
                percent(cell) + (" (incomplete)" if metrics["unanswered"]["value"] else ""),
                f"{100 * cell['low']:.1f} to {100 * cell['high']:.1f}" if cell else "-",
                percent(metrics.get("milestone_score")),
                f"{cell['n'] if cell else 0:,}",
                *(f"{metrics[name]['value']:,.0f}" for name in counts),
            ]
        )
    return table("Tasks", rows)


def _costs(runs: Runs) -> Iterator[str]:
    forms = {"steps": ("steps", "{:.1f}".format), **COSTS}
    del forms["seconds"]
    rows = [
        [
            run_name(*run),
            *(form(m[n]["value"]) if n in m else "unknown" for n, (_, form) in forms.items()),
        ]
        for run, m in runs.items()
        if "steps" in m
    ]
    return table("Per trial", [["", *(label for label, _ in forms.values())], *rows])


def task_lines(evaluation: Evaluation) -> Iterator[str]:
    from goldcall.schemas.task_metrics import ERROR_KINDS

    runs: Runs = defaultdict(dict)
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for cell in evaluation.task_metrics.to_pylist():
        run, dimension = (cell["model"], cell["mount"]), cell["dimension"]
        if dimension == "all":
            runs[run][cell["metric"]] = cell
        elif cell["metric"] in ("success", "stopped"):
            runs[run][name := f"{dimension} {cell['group']}"] = cell
            groups[dimension][name] = run_name(cell["group"], "")
    if not runs:
        return
    models = {run: metrics for run, metrics in runs.items() if not metrics["pass"]["baseline"]}
    names = dict.fromkeys(name for metrics in models.values() for name in metrics)

    def count(name: str) -> float:
        return sum(m[name]["value"] * m[name]["n"] for m in models.values() if name in m)

    yield from _scores(runs)
    if "pass^2" in names:
        yield from rates("All k trials pass", models, {n: n for n in names if "^" in n})
    yield from rates("Errors", models, {n: n for n in ("wrong_order", *ERROR_KINDS) if count(n)})
    stops = sorted(groups["stopped_at"], key=count, reverse=True)[:STOPS_SHOWN]
    yield from rates(
        "Failures that stopped at", models, {n: groups["stopped_at"][n] for n in stops}
    )
    for dimension in ("track", "level", "kind"):
        yield from rates(f"Success by {dimension}", models, groups[dimension])
    yield from _costs(models)
    yield from paired_tests(evaluation.task_comparisons.to_pylist(), "Paired tests on tasks")
