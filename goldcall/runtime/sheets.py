"""CSV that is safe to open in a spreadsheet, and the strict JSON that its nested cells hold."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain

# Spreadsheets skip blank and invisible characters first, and some take the full-width signs too.
_FORMULA = re.compile(r"[\s\x00-\x1f\u200b-\u200f\ufeff]*[=+\-@\t\r＝＋－＠]")
# An import may also split on semicolons or tabs, and so start a cell in the middle of ours.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^\s|\s$|^$')
# JSON allows these unescaped, but terminals obey them and some readers end a line there.
_UNESCAPED = re.compile(r"[\x7f-\x9f\u2028\u2029]")


def is_number(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return value.is_finite() if isinstance(value, Decimal) else type(value) is int


def json_text(value: object) -> str:
    """One line of valid JSON. NaN and infinity, which JSON lacks, become null."""
    if isinstance(value, dict):
        members = (f"{json_text(str(key))}: {json_text(each)}" for key, each in value.items())
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(json_text, value)) + "]"
    if is_number(value):
        return str(value)
    if value is None or isinstance(value, float | Decimal):
        return "null"
    text = json.dumps(value, ensure_ascii=False, default=str)
    return _UNESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def cell_text(value: object) -> str:
    return json_text(value) if isinstance(value, dict | list | tuple | bool) else str(value)


def _cell(value: object) -> str:
    if value is None:
        return ""
    text = cell_text(value)
    if not is_number(value) and _FORMULA.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def csv_lines(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The header and each row, with its line end. Text that could run as a formula gets a `'`."""
    for row in chain([columns], rows):
        # Readers skip a blank line, which a lone NULL would make.
        yield (",".join(map(_cell, row)) or '""') + "\n"
