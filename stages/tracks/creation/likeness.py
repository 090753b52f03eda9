"""Set a made server's result beside the real one's. Values must agree; their layout is free."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from goldcall.runtime.files import within_limits
from goldcall.runtime.models.embeddings import embed
from goldcall.runtime.prompts import shorten
from goldcall.runtime.servers.observers import name_words
from goldcall.schemas.records import Json, to_json
from goldcall.stages.checks.arguments import is_number
from goldcall.stages.checks.results import is_empty, parsed

DIGITS = 9
"""Two ways to work out one number agree to about so many."""
_NUMBER = r"(?:(?<![\w.])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
_TOKEN = re.compile(rf"({_NUMBER})(?![^\W_])|[^\W_]+")
Path = tuple[str, ...]


def value_in(text: str) -> Any:
    """Records and lists, also where a server gives each record as a block of its own."""
    value = parsed(text)
    if isinstance(value, str) and value[:1] == "{":
        blocks = parsed("[" + re.sub(r"(?m)\}\n(?=\{)", "},", value) + "]")
        value = blocks if isinstance(blocks, list) else value
    return value if within_limits(value) else text


def _figure(number: float | str) -> str:
    text = str(number).replace(",", "")
    if re.fullmatch(r"-?\d+(\.0*)?", text):
        whole = text.partition(".")[0]
        return "-" * bool(whole[0] == "-" and whole.strip("-0")) + (whole.lstrip("-0") or "0")
    rounded = float(f"{float(text):.{DIGITS}g}")
    return str(int(rounded)) if math.isfinite(rounded) and rounded.is_integer() else str(rounded)


def _leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict) and value:
        for key, each in value.items():
            yield from _leaves(each, (*path, name_words(key) or key))
    elif isinstance(value, list) and value:
        for each in value:
            yield from _leaves(each, path)
    else:
        yield path, value


def _said(leaf: Any) -> str:
    return leaf if isinstance(leaf, str) else _figure(leaf) if is_number(leaf) else to_json(leaf)


def tokens(value: Any, *, keys: bool = False) -> set[str]:
    """Words in lower case, and numbers by their value."""
    texts = [
        text
        for path, leaf in _leaves(value)
        for text in (*(path if keys else ()), *([] if leaf in (None, [], {}) else [_said(leaf)]))
    ]
    found = (match for text in texts for match in _TOKEN.finditer(text))
    return {_figure(match[1]) if match[1] else match[0].lower() for match in found}


def frame_of(results: Iterable[str]) -> set[str] | None:
    """The words that all of a tool's results share. None where it has shown only one."""
    distinct = [tokens(value_in(text)) for text in set(results) if not is_empty(text)]
    return set.intersection(*distinct) if len(distinct) > 1 else None


@dataclass(frozen=True)
class Comparison:
    arguments: Json
    real_frame: set[str] | None
    made_frame: set[str] | None

    def difference(self, real: str, made: str) -> str:
        """Empty where the made result says what the real one does."""
        wanted, given = value_in(real), value_in(made)
        if to_json(wanted) == to_json(given):
            return ""
        if is_empty(real):
            return "" if is_empty(made) else "it should find nothing"
        if isinstance(wanted, str) and "\n" not in wanted and self._is_bare(wanted):
            shown = given.values() if isinstance(given, dict) else [given]
            is_there = any(_same(wanted, each) for each in shown)
            return "" if is_there else f"it should give {shorten(wanted, 200)!r}"
        if isinstance(wanted, list) and isinstance(given, dict | str):
            given = _list_in(given, wanted) or given
        if type(wanted) is type(given) and not isinstance(wanted, str):
            return self._between(wanted, given, "the result")
        return self._in_words(wanted, given)

    def _is_bare(self, text: str) -> bool:
        """A value with no words of the tool's own around it, so that each character counts."""
        if self.real_frame is None:
            return " " not in text
        return not self.real_frame or (" " not in text and tokens(text) <= tokens(self.arguments))

    def _in_words(self, wanted: Any, given: Any) -> str:
        if missing := tokens(wanted) - (self.real_frame or set()) - tokens(given, keys=True):
            return f"it lacks {_some(missing)}"
        known = tokens(wanted, keys=True) | tokens(self.arguments)
        # A tool that says one thing where the real one says several has no words of its own.
        own = self.real_frame if self.made_frame is None else self.made_frame
        if own is not None and (extra := tokens(given) - own - known):
            return f"it should not hold {_some(extra)}"
        return ""

    def _between(self, wanted: Any, given: Any, place: str) -> str:
        if isinstance(wanted, dict) and isinstance(given, dict):
            return self._between_records(wanted, given, place)
        if isinstance(wanted, list) and isinstance(given, list):
            return self._between_lists(wanted, given, place)
        if _same(wanted, given) or (wanted in (None, [], {}, "") and given in (None, [], {}, "")):
            return ""
        return f"{place} should be {shorten(to_json(wanted), 200)}"

    def _between_records(self, wanted: Json, given: Json, place: str) -> str:
        def plain(key: str) -> str:
            return name_words(key) or key

        names = {plain(key): key for key in given} | {key: key for key in given}
        pairs = {key: names.get(key, names.get(plain(key))) for key in wanted}
        spare = {key: value for key, value in given.items() if key not in pairs.values()}
        idle = (self.real_frame or set()) | tokens(self.arguments)
        for key, value in wanted.items():
            if (name := pairs[key]) is not None:
                # A sentence for people may be worded in any way that keeps its values.
                is_remark = key in ("message", "note", "summary") and isinstance(value, str)
                if is_remark and tokens(value) - idle <= tokens(given, keys=True):
                    continue
                if fault := self._between(value, given[name], repr(key)):
                    return fault
            elif renamed := [k for k, v in spare.items() if not self._between(value, v, "")]:
                del spare[renamed[0]]
            elif not self._may_go(value, spare):
                return f"{place} lacks {key!r}: {shorten(to_json(value), 200)}"
        return ""

    def _may_go(self, value: Any, spare: Json) -> bool:
        """It never varies, only repeats an argument, or stands elsewhere in the record."""
        sent = [leaf for _, leaf in _leaves(self.arguments)]
        elsewhere = [leaf for _, leaf in _leaves(spare)]
        return all(
            leaf in (None, [], {}, "")
            or any(_same(leaf, each) for each in (*sent, *elsewhere))
            or bool(tokens(leaf) and tokens(leaf) <= (self.real_frame or set()))
            for _, leaf in _leaves(value)
        )

    def _between_lists(self, wanted: list[Any], given: list[Any], place: str) -> str:
        if len(wanted) != len(given):
            return f"{place} should have {len(wanted)} entries, and has {len(given)}"
        left = list(given)
        for each in wanted:
            # Records may come in any order. Plain values may not.
            rivals = range(len(left) if isinstance(each, dict) else 1)
            at = next((n for n in rivals if not self._between(each, left[n], place)), None)
            if at is None:
                return self._between(each, left[0], f"an entry of {place}")
            del left[at]
        return ""


def _list_in(given: Json | str, wanted: list[Any]) -> list[Any]:
    """SDKs give a list as a block for each entry, or wrap it in a record."""
    if isinstance(given, str):
        return [] if any(isinstance(e, dict | list) for e in wanted) else list(given.split("\n"))
    lists = [each for each in given.values() if isinstance(each, list)]
    is_entry = len(wanted) == 1 and isinstance(wanted[0], dict) and wanted[0].keys() & given.keys()
    return lists[0] if len(lists) == 1 and not is_entry else [given]


def _same(first: Any, second: Any) -> bool:
    texts = [_said(first), _said(second)]
    if all(re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?", text) for text in texts):
        if all(text.lstrip("-").isdigit() for text in texts):
            return texts[0] == texts[1]
        return math.isclose(*map(float, texts), rel_tol=10.0 ** (1 - DIGITS))
    return texts[0] == texts[1]


def _some(found: set[str]) -> str:
    return ", ".join(shorten(each, 40) for each in sorted(found)[:8])


def softly(real: str, made: str) -> float:
    """Tool-Genesis's score: half the F1 of key paths, half the cosine of the texts."""
    wanted, given = value_in(real), value_in(made)
    if to_json(wanted) == to_json(given):
        return 1.0
    first, second = ({path for path, _ in _leaves(value)} for value in (wanted, given))
    vectors = embed([each if isinstance(each, str) else to_json(each) for each in (wanted, given)])
    cosine = min(max(float(vectors[0] @ vectors[1]), 0.0), 1.0)
    return len(first & second) / (len(first) + len(second)) + cosine / 2
