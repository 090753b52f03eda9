"""DuckDB over the tables of a release, a build, a crawl or an evaluation."""

import glob
from pathlib import Path

import duckdb
import pyarrow as pa

from goldcall.runtime.folders import DATA
from goldcall.runtime.releases import LAST_BUILD, TRACK, creation_files, task_files
from goldcall.schemas import tables
from goldcall.schemas.attempt_tables import ATTEMPT_TABLES
from goldcall.schemas.errors import InputError
from goldcall.schemas.items import Kind
from goldcall.schemas.tables import EVALUATION_TABLES
from goldcall.schemas.task_metrics import TASK_METRICS

_RELEASE_VIEWS = ("items", "calls", *tables.SIDE_TABLES, "funnel", "coverage", "confusion")
_SIDES = tables.SIDE_TABLES | tables.TASK_SIDE_TABLES | tables.CREATION_SIDE_TABLES
_TASK_SCORES = {"task_metrics": TASK_METRICS, "task_comparisons": tables.COMPARISONS}
_SCORES = EVALUATION_TABLES | _TASK_SCORES | ATTEMPT_TABLES
_TASK_VIEWS = ("tasks", *tables.TASK_SIDE_TABLES, "task_calls")
_CREATION_VIEWS = ("creation", "unit_tests", "creation_tasks", *tables.CREATION_SIDE_TABLES)
VIEWS = (*_RELEASE_VIEWS, *_TASK_VIEWS, *_CREATION_VIEWS, *_SCORES)
_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    # Otherwise a mistyped view name could read a Python variable of the caller's.
    "python_enable_replacements": False,
}


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _sql_type(kind: pa.DataType) -> str:
    if pa.types.is_list(kind):
        return f"{_sql_type(kind.value_type)}[]"
    if pa.types.is_struct(kind):
        return "STRUCT(" + ", ".join(f'"{f.name}" {_sql_type(f.type)}' for f in kind) + ")"
    return str(kind)


def _files(folder: Path) -> dict[str, list[Path]]:
    sides = {name: list(folder.glob(f"{name}.parquet")) for name in _SIDES}
    return {
        "items": sorted((folder / TRACK).glob("*.parquet")),
        "tasks": task_files(folder),
        "creation": creation_files(folder),
        **sides,
    }


def tables_folder(folder: Path) -> Path:
    """Where the tables are. A build's come before those that a crawl left beside them."""
    for each in (folder / LAST_BUILD, folder / "releases" / "latest", folder / "latest", folder):
        if any(_files(each).values()):
            # `latest` may move on while this release is being read.
            return each.resolve()
    if any((folder / f"{name}.parquet").is_file() for name in _SCORES):
        return folder.resolve()
    problem = "holds no goldcall tables" if folder.is_dir() else "no such folder"
    raise InputError(
        f"{folder}: {problem}. Give a release, or the --out of a build, a crawl or an evaluation."
    )


def _select(connection: duckdb.DuckDBPyConnection, file: Path, *, is_split: bool) -> str:
    path = _quoted(glob.escape(str(file)))
    source = f"FROM read_parquet({path}, hive_partitioning = false)"
    try:
        columns = connection.sql(source).columns
    except duckdb.Error as error:
        raise InputError(f"{file}: cannot be read as Parquet ({error}). Fetch it again.") from None
    if is_split and "split" not in columns:
        return f"SELECT *, {_quoted(file.stem)} AS split {source}"
    return source


def connect(folder: Path) -> duckdb.DuckDBPyConnection:
    """An in-memory database with `VIEWS`. A table that the folder lacks is an empty view."""
    scores = {name: list(folder.glob(f"{name}.parquet")) for name in _SCORES}
    files = _files(tables_folder(folder)) | scores
    # Those of an evaluation come before those of a build in the same folder.
    files["trajectories"] = list(folder.glob("trajectories.parquet")) or files["trajectories"]
    tracks = {"items": tables.ITEMS, "tasks": tables.TASKS, "creation": tables.CREATION_ITEMS}
    schemas = tracks | _SIDES | _SCORES
    connection = duckdb.connect(config=_SETTINGS)
    try:
        for name, schema in schemas.items():
            nulls = ", ".join(f'NULL::{_sql_type(f.type)} AS "{f.name}"' for f in schema)
            parts = [f"SELECT {nulls} WHERE false"]
            parts += [_select(connection, file, is_split=name == "items") for file in files[name]]
            connection.execute(f"CREATE VIEW {name} AS {' UNION ALL BY NAME '.join(parts)}")
        connection.execute(f"CREATE TYPE item_kind AS ENUM ({', '.join(map(_quoted, Kind))})")
        connection.execute((DATA / "views.sql").read_text("utf-8"))
    except duckdb.Error as error:
        raise InputError(f"{folder}: these are not goldcall's tables ({error}).") from None
    return connection
