"""The text that servers' seeds hold. Hidden and credential files are left out."""

import json
import re
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from goldcall.runtime.servers.credentials import is_private
from goldcall.runtime.servers.facts import MAX_COMMITS
from goldcall.runtime.servers.workspace import (
    MAX_PARSED_BYTES,
    ask_git,
    contents,
    is_database,
    is_repository,
    make_seed,
    open_database,
)
from goldcall.schemas.servers import Server


def seed_records(servers: Iterable[Server]) -> Iterator[str]:
    """A line, a row or an object each, so that a name is never put together from two people's."""
    for server in servers:
        with tempfile.TemporaryDirectory() as folder:
            make_seed(server, seed := Path(folder, "seed"))
            for name, path in contents(seed):
                if is_repository(path) and not is_private(name.removesuffix(".git")):
                    log = ("log", "--all", f"-{MAX_COMMITS}", "--format=%an%n%ae%n%D%n%B")
                    yield from ask_git(path, *log, confined=False).splitlines()
                elif not is_private(name) and not path.is_symlink():
                    yield name
                    # What cannot be read is taken to hold nothing, which only masks more.
                    with suppress(sqlite3.Error, zipfile.BadZipFile, UnicodeError):
                        yield from _records(path) if path.is_file() else ()


def _records(path: Path) -> Iterator[str]:
    if is_database(path):
        with open_database(path) as database:
            tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            for table in [name.replace('"', '""') for (name,) in tables]:
                yield from map(_row, database.execute(f'SELECT * FROM "{table}"'))
    elif path.suffix in (".docx", ".xlsx", ".pptx"):
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                is_content = member.filename.endswith(".xml") and "docProps" not in member.filename
                if is_content and member.file_size <= MAX_PARSED_BYTES:
                    for paragraph in re.split(r"</(?:\w:p|si|c)>", archive.read(member).decode()):
                        yield re.sub(r"<[^<>]*>", "", paragraph)
    elif path.stat().st_size <= MAX_PARSED_BYTES:
        text = path.read_text("utf-8-sig")
        yield from text.splitlines()
        for document in {".json": [text], ".jsonl": text.split("\n")}.get(path.suffix, []):
            yield from _objects(document)


def _objects(document: str) -> list[str]:
    """So that a first name and a surname under two keys stand side by side."""
    rows: list[str] = []
    with suppress(ValueError, RecursionError):
        json.loads(document, object_hook=lambda each: rows.append(_row(each.values())))
    return rows


def _row(cells: Iterable[Any]) -> str:
    return " ".join(str(cell) for cell in cells if isinstance(cell, str | int | list))
