"""BFCL's categories, and its files of one JSON object per line."""

import re
from collections.abc import Iterable

from goldcall.schemas.records import Json, to_json

ANSWERS = "possible_answer"
KINDS = {
    "simple_python": "single",
    "simple": "single",
    "multiple": "multiple",
    "parallel": "parallel",
    "parallel_multiple": "parallel_multiple",
    "irrelevance": "no_tool",
    "live_simple": "single",
    "live_multiple": "multiple",
    "live_parallel": "parallel",
    "live_parallel_multiple": "parallel_multiple",
    "live_irrelevance": "no_tool",
    "live_relevance": "relevance",
}
"""Each category that can be read, with its kind. `simple` is the name before version 4."""
ID = re.compile(r"(?P<category>\w+)_(?P<number>\d{1,9})(-\d+-\d+)?")


def json_lines(rows: Iterable[Json]) -> bytes:
    # Half a surrogate pair becomes the JSON escape that it came from.
    return "".join(to_json(row) + "\n" for row in rows).encode(errors="backslashreplace")
