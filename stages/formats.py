"""Read a dataset: a release folder, or a Parquet or JSONL file of items."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from goldcall.runtime.files import parse_as, parse_json, read_text
from goldcall.schemas import tables
from goldcall.schemas.datasets import Dataset, StoredItem
from goldcall.schemas.errors import InputError
from goldcall.schemas.servers import Tool

MAX_DATASET_BYTES = 1024 * 2**20


def read_dataset(path: Path) -> Dataset:
    if not path.exists():
        raise InputError(f"{path}: not found. Give a release folder, or a Parquet or JSONL file.")
    if path.is_file():
        return Dataset(_items([path]))
    for folder in (path, path / "latest", path / "releases" / "latest"):
        if (folder / "manifest.json").is_file():
            return _read_release(folder)
    raise InputError(f"{path}: no manifest.json, so this is no release. Try OUT/releases/latest.")


def _read_release(folder: Path) -> Dataset:
    path = folder / "manifest.json"
    manifest = parse_json(read_text(path), path)
    if not isinstance(manifest, dict) or not isinstance(manifest.get("files"), dict):
        raise InputError(f"{path}: this is not a goldcall manifest. Give a release folder.")
    if manifest.get("format_version") != tables.FORMAT_VERSION:
        raise InputError(
            f"{path}: format {manifest.get('format_version')} is unknown. Upgrade goldcall."
        )
    tools = []
    for place, row in _parquet_rows(folder / "tools.parquet"):
        fields = {name: row.get(name) for name in ("server", "name", "description", "read_only")}
        schema = parse_json(str(row.get("input_schema")), folder / "tools.parquet")
        tools.append(parse_as(Tool, fields | {"input_schema": schema}, place))
    files = sorted((folder / "routing").glob("*.parquet")) or [folder / "routing" / "test.parquet"]
    return Dataset(_items(files), folder, manifest, {tool.id: tool for tool in tools})


def _items(files: list[Path]) -> list[StoredItem]:
    items: dict[str, StoredItem] = {}
    for file in files:
        is_parquet = file.suffix.lower() in (".parquet", ".pq")
        for place, row in _parquet_rows(file) if is_parquet else _json_rows(file):
            if isinstance(row, dict):
                row = {
                    key.strip().lower(): value for key, value in row.items() if value is not None
                }
                if isinstance(row.get("tools"), str):
                    row["tools"] = parse_json(row["tools"], file)
                if isinstance(row.get("tools"), list):
                    row["tools"] = list(map(_tool_fields, row["tools"]))
            item = parse_as(StoredItem, row, place)
            if items.setdefault(item.id, item) is not item:
                raise InputError(
                    f"{place}: the id {item.id!r} is used twice. Give each item its own."
                )
    if not items:
        raise InputError(f"{files[0]}: no items. Write one JSON object per line.")
    return list(items.values())


def _tool_fields(entry: Any) -> Any:
    """From MCP or OpenAI form."""
    if not isinstance(entry, dict):
        return entry
    tool = entry["function"] if isinstance(entry.get("function"), dict) else entry
    schema = tool.get("inputSchema") or tool.get("input_schema") or tool.get("parameters")
    return {
        "server": tool.get("server") or "",
        "name": tool.get("name"),
        "description": tool.get("description") or "",
        "input_schema": schema or {},
    }


def _parquet_rows(path: Path) -> list[tuple[str, Any]]:
    try:
        rows = pq.ParquetFile(path).read().to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path}: cannot be read as Parquet ({error}). Fetch it again.") from None
    return [(f"{path}, row {number}", row) for number, row in enumerate(rows, 1)]


def _json_rows(path: Path) -> list[tuple[str, Any]]:
    text = read_text(path, MAX_DATASET_BYTES)
    if text.lstrip().startswith("["):
        return [(f"{path}, item {n}", row) for n, row in enumerate(parse_json(text, path), 1)]
    return [
        (f"{path}, line {number}", parse_json(line, path, number))
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip()
    ]
