"""Tasks and trajectories as the rows of tables, and back."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from goldcall.runtime.files import parse_as, parse_json
from goldcall.runtime.releases import open_release, parquet_rows, task_files
from goldcall.schemas import tables
from goldcall.schemas.errors import InputError
from goldcall.schemas.records import Json, Record, storable, to_json
from goldcall.schemas.tasks import Score, Task, TaskReject, Trajectory

R = TypeVar("R", bound=Record)


def _with_arguments(value: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, list):
        return [_with_arguments(each, convert) for each in value]
    if isinstance(value, dict):
        return {
            name: convert(each) if name == "arguments" else _with_arguments(each, convert)
            for name, each in value.items()
        }
    return value


def _as_text(arguments: Json) -> str:
    text = to_json(arguments)
    # Half a surrogate pair survives only as an escape.
    return text if storable(text) == text else json.dumps(arguments)


def record_row(record: Record) -> Json:
    return dict(_with_arguments(record.model_dump(), _as_text))


def record_of(kind: type[R], row: Json, place: str = "a row") -> R:
    """Columns that the record does not have are worked out from those that it has."""
    fields = {name: row[name] for name in kind.model_fields if row.get(name) is not None}
    return parse_as(
        kind, _with_arguments(fields, lambda text: parse_json(str(text), Path(place))), place
    )


def task_row(task: Task, messages: list[Json]) -> Json:
    """`messages` is what the agent is first sent."""
    return record_row(task) | {"family": task.id, "messages": messages, "now": task.now.isoformat()}


def trajectory_row(
    trajectory: Trajectory, score: Score | None, task: Task | TaskReject | None
) -> Json:
    """A trial that was not scored, or whose task was reworded, leaves those columns empty."""
    row = dict.fromkeys(tables.TRAJECTORIES.names) | record_row(trajectory)
    if task:
        row |= task.model_dump(include={"track", "kind", "level"})
    if score:
        errors = [{"kind": kind, "detail": storable(detail)} for kind, detail in score.errors]
        row |= record_row(score) | {"errors": errors}
    return row | {"steps": len(trajectory.acts)}


def trajectory_of(row: Json, place: str = "a trajectory") -> Trajectory:
    return record_of(Trajectory, row, place)


def score_of(row: Json, place: str = "a trajectory") -> Score | None:
    if row.get("success") is None:
        return None
    errors = [(error["kind"], error["detail"]) for error in row.get("errors") or []]
    return record_of(Score, row | {"errors": errors}, place)


def holds_tasks(file: Path) -> bool:
    """Whether this is a Parquet file of tasks. One that cannot be read is not."""
    try:
        return {"track", "steps", "milestones"} <= set(pq.read_schema(file).names)
    except (pa.ArrowException, OSError):
        return False


def read_tasks(path: Path) -> list[Task]:
    """The tasks of a release folder, or of one split's file. Routing items are not tasks."""
    if not path.is_dir():
        files = [path] if holds_tasks(path) else []
    else:
        files = task_files(path) or task_files(open_release(path).folder)
    tasks = []
    for file in files:
        for number, row in enumerate(parquet_rows(file), 1):
            task = record_of(Task, row, f"{file}, row {number}")
            if not task.steps:
                raise InputError(f"{file}, row {number}: the task has no steps. Fetch it again.")
            tasks.append(task)
    return tasks
