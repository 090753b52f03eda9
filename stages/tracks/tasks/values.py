"""Follow values from a request and from results into calls."""

import re
from collections.abc import Iterator

from goldcall.schemas.items import Call, Situation
from goldcall.schemas.servers import VIRTUAL_ROOT, Tool
from goldcall.stages.checks import sql
from goldcall.stages.checks.arguments import is_setting, leaves
from goldcall.stages.checks.words import numbers

_FIGURE = re.compile(r"-?\d+(\.\d+)?")
_DRESSED_FIGURE = re.compile(r"[$€£]?(-?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?)%?")
_PIECE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?:\d\d|\w+(?:[.-]\w+)*")


def holds(text: str, value: str) -> bool:
    """Whether the value stands in the text: a number by its value, words in any letter case."""
    # Results escape their line breaks, and part their cells with bare commas.
    text = text.replace("\\n", "\n")
    if _FIGURE.fullmatch(value):
        cells = f"{text} {text.replace(',', ' ')}"
        return any(number.value == float(value) for number in numbers(cells))
    body = r"\s+".join(map(re.escape, value.split()))
    is_stamp = re.fullmatch(r"[\d:-]+", value)
    before, after = (r"(?<![\d+])", r"(?!\d)") if is_stamp else (r"(?<!\w)", r"(?!\w)")
    if re.fullmatch(r"[0-9a-f]{7,40}", value):
        after = ""  # A hash is known by its start.
    return bool(body and re.search(f"{before}{body}{after}", text, re.IGNORECASE))


def pieces(call: Call, tool: Tool, situation: Situation) -> list[str]:
    """The words and numbers that an agent must know to make this call."""

    def of(value: object) -> Iterator[str]:
        if tree := sql.parse_sql(value):
            for literal in tree.literals:
                yield from of(literal)
            yield from tree.identifiers
        elif isinstance(value, str):
            yield from _PIECE.findall(re.sub(rf"{VIRTUAL_ROOT}/[\w-]+", " ", value))
        elif not isinstance(value, bool) and isinstance(value, int | float):
            yield f"{value:.10g}"

    free = (
        x for x in leaves(call, tool) if not is_setting(x, situation) and "enum" not in x.schema
    )
    return list(dict.fromkeys(piece for leaf in free for piece in of(leaf.value)))


def undressed(value: str) -> str:
    """A figure without its currency, its per cent sign and the commas of its thousands."""
    return figure[1].replace(",", "") if (figure := _DRESSED_FIGURE.fullmatch(value)) else value
