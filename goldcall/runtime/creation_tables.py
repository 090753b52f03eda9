"""The items of the `creation` track as the rows of a table, and back."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from goldcall.runtime.files import parse_as, parse_json
from goldcall.runtime.releases import creation_files, open_release, parquet_rows
from goldcall.runtime.task_tables import record_of, record_row
from goldcall.schemas.creation import CreationItem
from goldcall.schemas.errors import InputError
from goldcall.schemas.records import Json
from goldcall.schemas.servers import Tool


def creation_row(item: CreationItem) -> Json:
    # Schemas go apart: one may have a property named `arguments`, which is no call's.
    interface = [
        record_row(tool.model_copy(update={"input_schema": {}}))
        | {"input_schema": tool.schema_text}
        for tool in item.interface
    ]
    row = record_row(item.model_copy(update={"interface": []}))
    return row | {"interface": interface, "now": item.now.isoformat()}


def creation_item_of(row: Json, place: str = "a row") -> CreationItem:
    def tool_of(stored: Json) -> Tool:
        schema = parse_json(str(stored.get("input_schema")), Path(place))
        return parse_as(Tool, stored | {"input_schema": schema}, place)

    item = record_of(CreationItem, row | {"interface": []}, place)
    interface = [tool_of(tool or {}) for tool in row.get("interface") or []]
    return item.model_copy(update={"interface": interface})


def holds_creation(file: Path) -> bool:
    """Whether this is a Parquet file of the track. One that cannot be read is not."""
    try:
        return {"requirement", "interface", "tests"} <= set(pq.read_schema(file).names)
    except (pa.ArrowException, OSError):
        return False


def read_creation(path: Path) -> list[CreationItem]:
    """The items of a release folder, or of one split's file."""
    if not path.is_dir():
        files = [path] if holds_creation(path) else []
    else:
        files = creation_files(path) or creation_files(open_release(path).folder)
    items = []
    for file in files:
        for number, row in enumerate(parquet_rows(file), 1):
            item = creation_item_of(row, place := f"{file}, row {number}")
            if not (item.interface and item.tests):
                raise InputError(f"{place}: the item has no tools or no tests. Fetch it again.")
            if not all(each.steps for each in item.tests) or not all(t.steps for t in item.tasks):
                raise InputError(f"{place}: a test or a task has no steps. Fetch it again.")
            items.append(item)
    return items
