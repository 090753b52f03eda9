"""What `eval` and `score` leave in their folder."""

from dataclasses import replace
from pathlib import Path

from goldcall.runtime.result_folders import TRIALS, ResultFolder
from goldcall.schemas.attempt_tables import ATTEMPT_TABLES
from goldcall.schemas.evaluation import Evaluation
from goldcall.schemas.records import digest
from goldcall.schemas.tables import EVALUATION_TABLES

TASK_TABLES = ("trajectories", "task_metrics", "task_comparisons")


def open_results(
    out: Path, run: object, *, routing: bool, tasks: bool, creation: bool = False
) -> ResultFolder:
    tables, pages = list[str](), list[str]()
    if routing:
        tables, pages = [*EVALUATION_TABLES], ["report.html"]
    if tasks:
        tables, pages = [*tables, *TASK_TABLES], [*pages, "tasks.html", TRIALS]
    if creation:
        tables, pages = [*tables, *ATTEMPT_TABLES], [*pages, "creation.html"]
    names = [*(f"{table}.parquet" for table in tables), *pages]
    return ResultFolder.open(out, names, digest(repr(run))[:8])


def settled(evaluation: Evaluation, results: ResultFolder | None) -> Evaluation:
    notes = list(evaluation.notes)
    if count := evaluation.unanswered:
        notes.append(f"Incomplete: {count:,} have no answer, and the scores leave them out.")
    if results and count and results.draft != results.out:
        notes.append(f"These results are in {results.draft}; {results.out} keeps the earlier ones.")
    elif results and not count:
        if earlier := results.finish():
            notes.append(f"The results that were in {results.out} are now in {earlier}.")
        evaluation = replace(evaluation, folder=results.out)
    return replace(evaluation, notes=notes)
