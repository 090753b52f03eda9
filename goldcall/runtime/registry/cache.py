"""The entries that a registry has given so far, and the time up to which they are complete."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from goldcall.schemas.errors import InputError
from goldcall.schemas.records import digest, storable, to_json
from goldcall.schemas.registry import MAX_NAME_LENGTH, NAME_PATTERN, OFFICIAL, Entry, Listing

CACHE = "registry.sqlite"
FORMAT_VERSION = 1
MAX_ENTRY_BYTES = 256 * 2**10
_TABLES = f"""
BEGIN;
DROP TABLE IF EXISTS entries;
DROP TABLE IF EXISTS marks;
CREATE TABLE entries (url TEXT, name TEXT, version TEXT, body TEXT, PRIMARY KEY (url, name));
CREATE TABLE marks (url TEXT PRIMARY KEY, since TEXT);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
# A registry may ignore `version=latest`, and an older version must not replace the latest.
_KEEP = """
INSERT INTO entries VALUES (:url, :name, :version, :body)
ON CONFLICT DO UPDATE SET version = :version, body = :body WHERE :latest OR version = :version
"""


class Cache:
    def __init__(self, database: sqlite3.Connection, url: str) -> None:
        self._database, self._url = database, url

    @property
    def mark(self) -> str:
        row = self._database.execute("SELECT since FROM marks WHERE url = ?", [self._url])
        return str((row.fetchone() or [""])[0])

    def advance(self, mark: str) -> None:
        with self._database:
            self._database.execute("REPLACE INTO marks VALUES (?, ?)", [self._url, mark])

    def keep(self, entries: list[Any]) -> set[str]:
        """Store a page at once, so that an interruption loses none of it. Gives the names."""
        rows = [_row(entry) | {"url": self._url} for entry in entries]
        with self._database:
            self._database.executemany(_KEEP, rows)
        return {row["name"] for row in rows}

    def listing(self, incomplete: str) -> Listing:
        entries, malformed = [], {}
        query = "SELECT name, body FROM entries WHERE url = ? ORDER BY name"
        for name, body in self._database.execute(query, [self._url]):
            if body is None:
                malformed[name] = f"it is larger than {MAX_ENTRY_BYTES // 2**10} KiB"
                continue
            try:
                entries.append(Entry.model_validate_json(body))
            except ValidationError as error:
                first = error.errors()[0]
                place = ".".join(map(str, first["loc"])) or "entry"
                malformed[name] = f"{place[:200]}: {first['msg']}"
        return Listing(url=self._url, entries=entries, malformed=malformed, incomplete=incomplete)


def _at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _row(entry: Any) -> dict[str, Any]:
    """Kept as it came, so that a later goldcall may read what this one cannot."""
    body, name = storable(to_json(entry)), _at(entry, "server", "name")
    named = isinstance(name, str) and re.fullmatch(NAME_PATTERN, name)
    return {
        "name": name if named and len(name) <= MAX_NAME_LENGTH else f"unnamed-{digest(body)[:12]}",
        "version": digest(_at(entry, "server", "version")),
        "body": body if len(body.encode()) <= MAX_ENTRY_BYTES else None,
        "latest": _at(entry, "_meta", OFFICIAL, "isLatest") is not False,
    }


@contextmanager
def open_cache(folder: Path, url: str) -> Iterator[Cache]:
    path = folder / CACHE
    try:
        with closing(sqlite3.connect(path)) as database:
            # Another version's cache is only a copy, so it is listed again and not converted.
            if database.execute("PRAGMA user_version").fetchone()[0] != FORMAT_VERSION:
                database.executescript(_TABLES)
            yield Cache(database, url)
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: {error}. Delete it, and the registry is listed anew.") from None
