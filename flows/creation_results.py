"""What `eval` leaves of the `creation` track: its tables and its page."""

from dataclasses import replace
from pathlib import Path

from goldcall.schemas.attempt_tables import ATTEMPT_TABLES
from goldcall.schemas.creation import Attempt, CreationItem
from goldcall.schemas.evaluation import Evaluation
from goldcall.schemas.tables import EVALUATION_TABLES
from goldcall.stages.metrics import write_tables
from goldcall.stages.tracks.creation.metrics import measure_attempts, tabulate
from goldcall.stages.tracks.creation.page import write_creation_report


def conclude(
    attempts: list[Attempt],
    items: list[CreationItem],
    notes: list[str],
    out: Path,
    title: str,
    earlier: Evaluation | None,
) -> Evaluation:
    """`earlier` is the same run's evaluation on other tracks."""
    rows, tests = tabulate(attempts, items)
    metrics, caveats = measure_attempts(rows)
    figures = {"attempts": rows, "attempt_tests": tests, "creation_metrics": metrics}
    none = {name: schema.empty_table() for name, schema in EVALUATION_TABLES.items()}
    own = Evaluation(**none, **figures, notes=[*notes, *caveats], folder=out)
    write_tables(own, out, ATTEMPT_TABLES)
    write_creation_report(own, items, out, title)
    if not earlier:
        return own
    return replace(earlier, **figures, notes=list(dict.fromkeys([*earlier.notes, *own.notes])))
