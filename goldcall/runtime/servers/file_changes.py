"""The facts of what a trial has touched, before and after. The rest would only cancel out."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from goldcall.runtime.servers.copies import WorkspaceCopy, copy_over, touched_between
from goldcall.runtime.servers.facts import Hide, file_facts, repository_facts
from goldcall.runtime.servers.workspace import (
    DATABASE_SIDE_FILES,
    Marks,
    contents,
    database_of,
    is_database,
    is_repository,
    open_database,
    refuse_odd_side_files,
)

_TABLES = "SELECT name, rootpage, sql FROM sqlite_master WHERE type = 'table' AND rootpage"


def _unit_of(name: str, *folders: Path) -> str:
    """A repository is read as a whole, and a database with its side files."""
    parts = name.split("/")
    if ".git" in parts:
        return "/".join(parts[: parts.index(".git") + 1])
    main = next(filter(None, (database_of(folder / name) for folder in folders)), None)
    return Path(name).with_name(main.name).as_posix() if main else name


def _same_tables(before: Path, after: Path) -> frozenset[str]:
    """Those with the same definition, and every page as it was."""
    if not all(is_database(path) and not path.is_symlink() for path in (before, after)):
        return frozenset()
    with suppress(sqlite3.Error), open_database(before) as old, open_database(after) as new:
        same = {row[0] for row in {*old.execute(_TABLES)} & {*new.execute(_TABLES)}}
        (size,) = old.execute("PRAGMA page_size").fetchone()
        was, now = old.serialize(), new.serialize()
        for table, page in old.execute("SELECT name, pageno FROM dbstat"):
            place = slice((page - 1) * size, page * size)
            if was[place] != now[place]:
                same.discard(table)
        return frozenset(same)
    return frozenset()


class FileChanges:
    def __init__(self, server: str, copy: WorkspaceCopy, kept: Path, hide: Hide) -> None:
        """`kept` is a folder for files as they were at the start."""
        self._server, self._copy, self._kept, self._hide = server, copy, kept, hide
        self._start: Marks | None = None
        self._copied: set[str] = set()
        self._before: dict[tuple[str, frozenset[str]], list[str]] = {}
        self._read: dict[str, tuple[object, list[str], list[str]]] = {}

    def start(self, marks: Marks | None) -> None:
        """What is still as in the seed need not be kept, since the seed has it."""
        shutil.rmtree(self._kept, ignore_errors=True)
        workspace, self._start = self._copy.path, marks
        if marks is None:
            self._copied = {path.relative_to(workspace).as_posix() for path in workspace.rglob("*")}
        else:
            self._copied = touched_between(self._copy.fresh, marks)
        copy_over(self._copied, workspace, self._kept)

    def facts(
        self,
        marks: Marks | None,
        is_own: Callable[[str], bool],
        traces: Collection[str],
        *,
        confined: bool,
    ) -> tuple[Counter[str], Counter[str]]:
        """At the start and now. Files that are its own, and `traces`, are none. Raises OSError."""
        workspace, start = self._copy.path, self._start or {}
        if marks is None or self._start is None:
            touched = {*start, *self._copied, *(name for name, _ in contents(workspace))}
        else:
            touched = touched_between(start, marks)
            refuse_odd_side_files(workspace, touched)
        before, after = Counter[str](), Counter[str]()
        for unit in {_unit_of(name, workspace, self._copy.seed) for name in touched}:
            if not is_own(unit):
                was, now = self._of_unit(unit, marks, confined=confined)
                before.update(was)
                after.update([] if unit in traces else now)
        return before, after

    def _of_unit(
        self, unit: str, marks: Marks | None, *, confined: bool
    ) -> tuple[list[str], list[str]]:
        start, names = self._start or {}, [unit, *(unit + side for side in DATABASE_SIDE_FILES)]
        if Path(unit).name == ".git":
            names += [name for name in {*start, *(marks or ())} if name.startswith(f"{unit}/")]
        version = {name: marks.get(name) for name in names} if marks else None
        if version and unit in self._read and self._read[unit][0] == version:
            return self._read[unit][1:]
        copy_over({*names} & start.keys() - self._copied, self._copy.seed, self._kept)
        self._copied.update(names)
        old, new = self._kept / unit, self._copy.path / unit
        was_there, is_there = _is_in(self._kept, unit), _is_in(self._copy.path, unit)
        same = _same_tables(old, new) if was_there and is_there else frozenset()

        def read(path: Path) -> list[str]:
            place = f"{self._server}/{unit}"
            if is_repository(path):
                return list(repository_facts(place, path, self._hide, confined=confined))
            return file_facts(place, path, self._hide, same)

        if (unit, same) not in self._before:
            self._before[unit, same] = read(old) if was_there else []
        self._read[unit] = version, self._before[unit, same], read(new) if is_there else []
        return self._read[unit][1:]


def _is_in(folder: Path, name: str) -> bool:
    """Not behind a link that has taken the place of one of its folders."""
    path = folder / name
    is_linked = any((folder / parent).is_symlink() for parent in Path(name).parents)
    return not is_linked and (path.is_symlink() or path.exists())
