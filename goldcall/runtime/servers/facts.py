"""A server's state as facts, so that two ways to one outcome give the same ones.

A fact reads `place :: content`. What no user could tell apart is left out: the order of records,
blank lines, the ids that a database hands out, the hashes and times of commits.
"""

import csv
import hashlib
import io
import json
import re
import sqlite3
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from goldcall.runtime.files import within_limits
from goldcall.runtime.servers.workbooks import Sheet, read_workbook
from goldcall.runtime.servers.workspace import (
    MAX_PARSED_BYTES,
    Skip,
    ask_git,
    contents,
    file_state,
    is_database,
    is_repository,
    open_database,
)
from goldcall.runtime.volatile import masked
from goldcall.schemas.records import digest, map_strings, storable, to_json
from goldcall.schemas.tasks import Change

MAX_FACT = 20_000
MAX_REFERENCES = 100
MAX_COMMITS = 10_000
Hide = Callable[[str], str]
"""Takes out secrets. It comes first, since one that is tidied or cut is no longer found."""
LAYOUT, RULES, HEADER, ORDER = " layout", " rules", " (header)", " (order of rows)"
_AFFINITIES = {
    "integer": "INT",
    "text": "CHAR|CLOB|TEXT",
    "any": "BLOB|^$",
    "real": "REAL|FLOA|DOUB",
}
DIGEST = re.compile(r"(… | :: |\(tree )[0-9a-f]{1,16}\)?$")
"""Ends a fact whose content is too long to keep. If it varies, so does that content."""
_SQL_TOKEN = re.compile(r"'[^']*'|\w+|[<>=!*/+()-]")
_NUMBERED = re.compile(r"(.*?)#(\d+)( :: .*)", re.DOTALL)
# A number that is joined to a name is a version: release-8.10 is not release-8.1.
_NUMBER = r"(?:(?<=\\[nt])|(?<![\w.])(?<![^\W\d][-/@]))({})0+(?!\w|\.\d)"
_WHOLE, _PADDED = (re.compile(_NUMBER.format(kept)) for kept in (r"\d+\.", r"\d+\.\d*[1-9]"))
# A text that is too long to keep has the zeros of its decimals in a digest of their own.
_ZEROS = re.compile(r"(?<= :: )\(zeros [^)]{1,16}\) ")
_POINTER = re.compile(r'"(\w+_id)": "(\d+)"')
# What is open for editing, which the next process will not have.
_OPEN_SESSIONS = re.compile(r"[^/]+/sessions?://(active|open|current)\b")
_TODO_START = re.compile(r"(?:x )?(?:(?:\([A-Z]\)|\d{4}-\d\d-\d\d|<time>) )*")
_TODO_TAG = re.compile(r"[+@][^\W\d].*|[a-z]+:[^:/]+")


def digested(content: str) -> str:
    return f"{content[:200]}… {hashlib.sha256(storable(content).encode()).hexdigest()[:16]}"


def unpadded(text: str) -> str:
    """2.50 is the price 2.5, and 3.10 is not the version 3.1, so a fact keeps its zeros."""
    return _PADDED.sub(r"\1", _ZEROS.sub("", text))


def _fact(place: str, content: str) -> str:
    if len(content) > MAX_FACT:
        plain = unpadded(content)
        content = ("" if plain == content else f"(zeros {digest(content)[:16]}) ") + digested(plain)
    return storable(f"{place} :: {content}")


def _tidy(value: Any, hide: Hide) -> str:
    """Indentation and letter case count. A last full stop, and 289.0 for 289, do not."""
    text = value.hex() if isinstance(value, bytes) else hide(str(value))
    text = _WHOLE.sub(lambda number: number[1][:-1], text)
    lines = (re.sub(r"(?<=\w)\.$", "", line.rstrip()) for line in text.splitlines())
    return "\n".join(filter(None, lines))


def text_facts(place: str, text: str, hide: Hide = str) -> Iterator[str]:
    if _OPEN_SESSIONS.match(place):
        return
    with suppress(ValueError, RecursionError):
        if text.lstrip()[:1] in ("[", "{") and within_limits(value := json.loads(text)):
            yield from _json_facts(place, value, hide) if value else [_fact(place, text.strip())]
            return
    yield _fact(place, _tidy(text, hide))


def _json_facts(place: str, value: Any, hide: Hide = str) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            # A list in a list is a row, whose cells belong together.
            is_row = isinstance(each, list) and not any(isinstance(x, dict) for x in each)
            yield from (
                [_fact(place, _tidy(to_json(map_strings(each, hide)), str))]
                if is_row
                else _json_facts(place, each, hide)
            )
    elif isinstance(value, dict):
        nested = {key: each for key, each in value.items() if isinstance(each, dict | list)}
        own = to_json({k: _tidy(v, hide) for k, v in value.items() if k not in nested}, sort=True)
        if own != "{}":
            yield _fact(place, own)
        # What hangs on a record goes by its name, so that an edit of a field leaves the rest.
        name = next((value[key] for key in ("name", "title", "id") if key in value), own)
        for key, each in nested.items():
            yield from _json_facts(
                f"{place}/{key}" if own == "{}" else f"{place}/{hide(str(name))}/{key}", each, hide
            )
    else:
        yield _fact(place, _tidy(value, hide))


def _is_id_of(column: str, table: str) -> bool:
    """`id` and `category_id` are ids of `categories`. `customer_id` is not."""
    return table.rpartition("/")[2].startswith(re.sub(r"y?_?id$", "", column))


def _column(info: tuple[Any, ...]) -> str:
    """By SQLite's affinity, so that INT and INTEGER are one type."""
    _, name, declared, is_required, _, is_key = info
    fitting = (kind for kind, marks in _AFFINITIES.items() if re.search(marks, declared.upper()))
    rule = " key" if is_key else " required" if is_required else ""
    return f"{name.lower()} {next(fitting, 'numeric')}{rule}"


def _rules(database: sqlite3.Connection, quoted: str, definition: str) -> Iterator[str]:
    """What `_column` does not tell, in a form that is the same however it was worded."""

    def listed(what: str, of: str = quoted) -> list[Any]:
        return database.execute(f'PRAGMA {what}("{of}")').fetchall()

    for _, name, declared, _, default, _ in listed("table_info"):
        if kind := re.match(r"date|time|bool", declared.lower()):
            yield f"{name.lower()} is {'a boolean' if kind[0] == 'bool' else 'a time'}"
        if default is not None and default.lower() != "null":
            yield f"{name.lower()} default {_plain_sql(default)}"
    for _, index, _, origin, _ in listed("index_list"):
        if origin == "u":
            columns = listed("index_info", index.replace('"', '""'))
            yield f"unique ({', '.join(sorted(column[2].lower() for column in columns))})"
    for _, _, table, column, target, on_update, on_delete, _ in listed("foreign_key_list"):
        keys = (each[1] for each in listed("table_info", table.replace('"', '""')) if each[5])
        target = target or next(keys, "")
        yield f"{column} references {table} ({target}), {on_update} / {on_delete}".lower()
    # No pragma lists these.
    tokens = _SQL_TOKEN.findall(definition)
    for start in (n for n, token in enumerate(tokens) if token.lower() == "check"):
        depths = accumulate({"(": 1, ")": -1}.get(token, 0) for token in tokens[start + 1 :])
        length = next((n for n, depth in enumerate(depths, 2) if depth <= 0), 0)
        yield _plain_sql(" ".join(tokens[start : start + length]))


def _plain_sql(text: str) -> str:
    tokens = (token for token in _SQL_TOKEN.findall(text) if token not in "()")
    return " ".join(token if token[0] == "'" else token.lower() for token in tokens)


def _database_facts(place: str, path: Path, hide: Hide, unread: Collection[str]) -> Iterator[str]:
    with open_database(path) as database:
        database.text_factory = lambda raw: raw.decode(errors="replace")
        listed = "SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%'"
        for kind, name, definition in database.execute(listed).fetchall():
            quoted = name.replace('"', '""')
            columns = database.execute(f'PRAGMA table_info("{quoted}")').fetchall()
            names = [column[1].lower() for column in columns]
            table = f"{place}/{name.lower()}"
            yield _fact(table, f"{kind} ({', '.join(sorted(names))})")
            if kind != "table":
                # To run a view could take for ever, so its words stand for it.
                yield _fact(table, _plain_sql(definition or ""))
                continue
            yield _fact(f"{table}{LAYOUT}", ", ".join(map(_column, columns)))
            yield from (_fact(table + RULES, r) for r in {*_rules(database, quoted, definition)})
            keys = [column for column in columns if column[5]]
            is_counted = len(keys) == 1 and keys[0][2].upper() == "INTEGER"
            counter = keys[0][0] if is_counted and _is_id_of(names[keys[0][0]], table) else None
            for row in [] if name in unread else database.execute(f'SELECT * FROM "{quoted}"'):
                cells = {
                    names[n]: _tidy(round(cell, 6) if isinstance(cell, float) else cell, hide)
                    for n, cell in enumerate(row[: len(names)])
                    if n != counter and cell is not None
                }
                number = "" if counter is None else f"#{row[counter]}"
                yield _fact(f"{table}{number}", to_json(cells, sort=True))


def repository_facts(place: str, folder: Path, hide: Hide, *, confined: bool) -> Iterator[str]:
    git = partial(ask_git, folder, confined=confined)
    yield from file_facts(f"{place}/HEAD", folder / "HEAD")
    for line in git("ls-files", "--stage").splitlines():
        staged, _, name = line.partition("\t")
        yield _fact(f"{place}/index/{name}", staged.split()[1][:12])

    def commits(where: str, listed: Iterable[str]) -> Iterator[str]:
        for commit in filter(None, listed):
            tree, _, message = commit.partition(" ")
            yield _fact(f"{place}/{where}", f"{_tidy(message, hide)} (tree {tree[:12]})")

    def log(reference: str) -> list[str]:
        return git("log", f"-{MAX_COMMITS}", "-z", "--format=%T %B", reference, "--").split("\0")

    shown = git("for-each-ref", "--format=%(refname) %(tree)%(*tree) %(contents)%00")
    tips = dict(each.split(" ", 1) for each in shown.split("\0\n") if each)
    # Each branch with all its history would grow as the square of a large repository.
    is_large = len(tips) > MAX_REFERENCES
    for reference, tip in tips.items():
        yield _fact(f"{place}/{reference}", "exists")
        yield from commits(reference, [tip] if is_large else log(reference))
    yield from commits("commits", log("--all") if is_large else [])


def _order_fact(place: str, rows: object) -> str:
    return _fact(place + ORDER, digest(masked(unpadded(to_json(rows))))[:16])


def _sheet_facts(place: str, sheet: Sheet, hide: Hide) -> Iterator[str]:
    rows = {
        number: to_json({key: _tidy(cell, hide) for key, cell in cells.items()})
        for number, cells in sheet.rows.items()
    }
    yield from (_fact(place + (f"#{n}" if n > 1 else HEADER), row) for n, row in rows.items())
    yield _fact(place + LAYOUT, sheet.settings)
    yield _order_fact(place, list(rows.items()))


def _archive_facts(place: str, path: Path, hide: Hide) -> Iterator[str]:
    """Office files are archives, which hold the time of saving and who saved them."""
    with zipfile.ZipFile(path) as archive:
        sheets, read = read_workbook(archive)
        for sheet in sheets:
            yield from _sheet_facts(f"{place}/{hide(sheet.name)}", sheet, hide)
        for member in archive.infolist():
            if not (member.filename.startswith("docProps/") or member.filename in read):
                yield _fact(f"{place}/{member.filename}", f"{member.CRC:x}")


def _table_facts(place: str, text: str, delimiter: str, hide: Hide) -> Iterator[str]:
    rows = filter(None, csv.reader(io.StringIO(text), delimiter=delimiter, strict=True))
    lines = [to_json([_tidy(cell, hide) for cell in row]) for row in rows]
    yield from (_fact(place if n else place + HEADER, line) for n, line in enumerate(lines))
    yield _order_fact(place, lines)


def _todo_facts(place: str, text: str, hide: Hide) -> Iterator[str]:
    """In todo.txt each line is a record, whose tags may stand anywhere and any number of times."""
    for line in filter(str.strip, hide(text).splitlines()):
        words = (rest := _TODO_START.sub("", line, 1)).split()
        tags = set(filter(_TODO_TAG.fullmatch, words))
        record = {
            "marks": line.removesuffix(rest).strip(),
            "text": _tidy(" ".join(word for word in words if word not in tags), str),
            "tags": ",".join(sorted(tags)),
        }
        yield _fact(place, to_json(record))


def row_facts(place: str, text: str, hide: Hide = str) -> list[str]:
    """Empty unless the file is a list of records."""
    if place.endswith(("/todo.txt", "/done.txt")):
        return list(_todo_facts(place, text, hide))
    with suppress(csv.Error):
        if delimiter := {".csv": ",", ".tsv": "\t"}.get(place[-4:].lower()):
            return list(_table_facts(place, text, delimiter, hide))
    return []


def file_facts(place: str, path: Path, hide: Hide = str, unread: Collection[str] = ()) -> list[str]:
    """Without the rows of the tables that are to stay `unread`."""
    if path.is_symlink() or not path.is_file():
        return [_fact(place, file_state(path))]
    with suppress(sqlite3.Error, zipfile.BadZipFile, UnicodeError):
        if is_database(path):
            return list(_database_facts(place, path, hide, unread))
        if zipfile.is_zipfile(path):
            return list(_archive_facts(place, path, hide))
        if path.stat().st_size <= MAX_PARSED_BYTES:
            text = path.read_text("utf-8-sig")
            # Or all that could be said of it is that its digest has changed.
            if len(text) > MAX_FACT and (rows := row_facts(place, text, hide)):
                return rows
            records = filter(str.strip, text.split("\n")) if path.suffix == ".jsonl" else [text]
            return [fact for record in records for fact in text_facts(place, record, hide)]
    return [_fact(place, file_state(path)[:16])]


def workspace_facts(
    name: str,
    workspace: Path,
    hide: Hide = str,
    *,
    confined: bool,
    skip: Skip = None,
) -> Counter[str]:
    facts = Counter[str]()
    for relative, path in contents(workspace, skip):
        place = f"{name}/{relative}"
        if is_repository(path):
            facts.update(repository_facts(place, path, hide, confined=confined))
        else:
            facts.update(file_facts(place, path, hide))
    return facts


def change_of(seed: Counter[str], now: Counter[str]) -> Change:
    """New rows that took the next free ids lose them, since those only tell the order of adding."""
    change = Change.between(seed, now)
    if not change:
        return change
    highest: dict[str, int] = defaultdict(int)
    for row in filter(None, map(_NUMBERED.fullmatch, seed)):
        highest[row[1]] = max(highest[row[1]], int(row[2]))
    rows = {row[0]: row for row in filter(None, map(_NUMBERED.fullmatch, change.added))}
    new = Counter(row[1] for row in rows.values() if int(row[2]) > highest[row[1]])

    def anonymous(fact: str) -> str:
        row = rows.get(fact)
        # Twice as far, for a row that was added, taken back and added again.
        is_next = row and 0 < int(row[2]) - highest[row[1]] <= 2 * new[row[1]]
        return f"{row[1]}#new{row[3]}" if row and is_next else fact

    def by_content(cell: re.Match[str]) -> str:
        """What points to such a row must then tell it by its content."""
        for fact, row in rows.items():
            if row[2] == cell[2] and _is_id_of(cell[1], row[1]) and anonymous(fact) != fact:
                return f'"{cell[1]}": {row[3].removeprefix(" :: ")}'
        return cell[0]

    added = (_POINTER.sub(by_content, anonymous(fact)) for fact in change.added)
    return Change(added=sorted(added), removed=change.removed)
