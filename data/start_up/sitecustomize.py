"""Loaded by Python servers before their own code."""

import atexit
import gc
import os
import select
import time
from typing import Any


def _sleep(seconds: float) -> None:
    select.select([], [], [], seconds)


def _confine_sqlite(root: str) -> None:
    """ATTACH and VACUUM INTO would create a file at any path that a model names."""
    import sqlite3

    def authorize(action: int, name: str | None, *_: object) -> int:
        # A plain VACUUM attaches "". A name that is worked out from an expression comes as None.
        if action == sqlite3.SQLITE_ATTACH and name not in ("", ":memory:"):
            is_path = name is not None and not name.startswith("file:")
            is_inside = is_path and os.path.realpath(str(name)).startswith(root + os.sep)
            return sqlite3.SQLITE_OK if is_inside else sqlite3.SQLITE_DENY
        is_folder = action == sqlite3.SQLITE_PRAGMA and str(name).lower().endswith("_directory")
        return sqlite3.SQLITE_DENY if is_folder else sqlite3.SQLITE_OK

    def connect(*arguments: Any, **options: Any) -> sqlite3.Connection:
        connection: sqlite3.Connection = sqlite3.dbapi2.connect(*arguments, **options)
        connection.set_authorizer(authorize)
        return connection

    setattr(sqlite3, "connect", connect)  # noqa: B010


if "FAKETIME" in os.environ:
    # libfaketime 0.9.10 breaks the absolute sleep that `time.sleep` uses since Python 3.11.
    setattr(time, "sleep", _sleep)  # noqa: B010
if "GOLDCALL_SHORT_LIVED" in os.environ:
    # Collections at its start and end are a third of the life of a server that makes a few calls.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
if workspace := os.environ.get("GOLDCALL_SQLITE_ROOT"):
    _confine_sqlite(os.path.realpath(workspace))
