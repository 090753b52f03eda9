"""Set a made server's result beside the real one's. Values must agree; their layout is free."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Any, Self

from goldcall.runtime.files import within_limits
from goldcall.runtime.models.embeddings import embed
from goldcall.runtime.prompts import shorten
from goldcall.runtime.servers.observers import name_words
from goldcall.schemas.records import Json, to_json
from goldcall.stages.checks.results import is_empty, parsed

DIGITS = 9
"""Two ways to work out one number agree to about so many."""
REMARKS = ("message", "note", "summary")
_NUMBER = r"(?:(?<![\w.])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[+-]?\d{1,3}(?!\w))?"
_TOKEN = re.compile(
    r"\d{4}-\d\d-\d\d|T(?=\d\d:)|\d\d?:\d\d(?::\d\d)?|\b(?=\d*[a-f])[0-9a-f]{7,}\b"
    rf"|({_NUMBER})|[^\W\d_][^\W_]*"
    # The sign of a line in a diff, and an operator that stands alone.
    r"|^[+-](?![+-])(?! \S)|(?<= )[-+*/=<>^](?= )",
)
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?", re.ASCII)
_NOTHING = frozenset(re.findall(r"\w+", "0 empty found items matches no none nothing results"))
_ABSENT: tuple[object, ...] = (None, "", [], {})
Path = tuple[str, ...]


def value_in(text: str) -> Any:
    """Records and lists, also where a server gives each record as a block of its own."""
    value = parsed(text)
    if isinstance(value, str) and value[:1] == "{":
        blocks = parsed("[" + re.sub(r"(?m)\}\n(?=\{)", "},", value) + "]")
        value = blocks if isinstance(blocks, list) else value
    return value if within_limits(value) else text


def _plain(key: str) -> str:
    return name_words(key) or key


def _leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict) and value:
        for key, each in value.items():
            yield from _leaves(each, (*path, _plain(key)))
    elif isinstance(value, list) and value:
        for each in value:
            yield from _leaves(each, path)
    else:
        yield path, value


def _said(leaf: Any) -> str:
    text = leaf if isinstance(leaf, str) else to_json(leaf)
    return text.lower() if text in ("True", "False") else text


def _token(match: re.Match[str]) -> str:
    if not match[1]:
        return _said(match[0])
    text = match[1].replace(",", "")
    digits = len(text) if text.lstrip("-").isdigit() else DIGITS
    context = Context(prec=digits)
    return f"{context.create_decimal(text).normalize(context) or Decimal(0):f}"


def _lines(value: Any) -> list[list[str]]:
    """Words as they are written, and numbers by their value."""
    text = "\n".join(_said(leaf) for _, leaf in _leaves(value) if leaf not in _ABSENT)
    return [list(map(_token, _TOKEN.finditer(line))) for line in text.split("\n")]


def _words(value: Any) -> set[str]:
    return {token.lower() for line in _lines(value) for token in line}


def _finds_nothing(text: str) -> bool:
    return is_empty(text) and bool(re.search(r"[\w\[{]|^\s*$", text))


@dataclass(frozen=True)
class Habits:
    """What one tool's results have in common. A single result shows nothing of that."""

    varies: bool
    frame: frozenset[str]
    """The words that are in all of them."""
    telling: frozenset[str]
    """The words that are in some, and so say something."""
    fixed: frozenset[str]
    """The keys that always have one value."""

    @classmethod
    def of(cls, results: Iterable[str]) -> Self:
        values = [value_in(text) for text in set(results) if not _finds_nothing(text)]
        words = list(map(_words, values))
        frame = set.intersection(*words) if values[1:] else set()
        seen: dict[str, set[str]] = {}
        for path, leaf in (each for value in values for each in _leaves(value)):
            for key in path:
                seen.setdefault(key, set()).add(to_json(leaf))
        fixed = (key for key, found in seen.items() if len(found) == 1 and values[1:])
        telling = set[str]().union(*words) - frame
        return cls(bool(values[1:]), frozenset(frame), frozenset(telling), frozenset(fixed))


@dataclass(frozen=True)
class Comparison:
    arguments: Json
    real: Habits
    made: Habits

    def difference(self, real: str, made: str) -> str:
        """Empty where the made result says what the real one does."""
        wanted, given = value_in(real), value_in(made)
        if to_json(wanted) == to_json(given):
            return ""
        if _finds_nothing(real):
            said = _words(given) - _words(self.arguments) - _words(wanted) - self._idle
            is_none = _finds_nothing(made) or (said <= _NOTHING and bool(said or given != made))
            return "" if is_none else "it should find nothing"
        if isinstance(wanted, str) and "\n" not in wanted and self._is_bare(wanted):
            if isinstance(given, dict):
                own = [value for key, value in given.items() if key not in self.arguments]
                given = own[0] if len(own) == 1 else given
            return "" if _same(wanted, given) else f"it should give {shorten(wanted, 200)!r}"
        if isinstance(wanted, list) and isinstance(given, dict | str):
            given = _list_in(given, wanted) or given
        if type(wanted) is type(given) and not isinstance(wanted, str):
            return self._between(wanted, given, "the result")
        return self._in_words(wanted, given)

    @property
    def _idle(self) -> frozenset[str]:
        """Either tool's own wording. What tells the real one's results apart is never that."""
        return self.real.frame | (self.made.frame - self.real.telling)

    def _is_bare(self, text: str) -> bool:
        """A value with no words of the tool's own around it, so that each character counts."""
        if not self.real.varies:
            return " " not in text
        return not self.real.frame or (" " not in text and _words(text) <= _words(self.arguments))

    def _in_words(self, wanted: Any, given: Any) -> str:
        def telling(value: Any, idle: Iterable[str]) -> list[list[str]]:
            skipped = set(idle)
            lines = ([t for t in line if t.lower() not in skipped] for line in _lines(value))
            return [line for line in lines if line]

        labels = {word for path, _ in _leaves(wanted) for key in path for word in key.split()}
        echoes = (_words(self.arguments) | labels) - _words(wanted)
        first, second = telling(wanted, self._idle), telling(given, self._idle | echoes)
        real, made = ([token for line in lines for token in line] for lines in (first, second))
        if real == made or sorted(first) == sorted(second):
            return ""
        if missing := set(real) - set(made):
            return f"it lacks {_some(missing)}"
        if extra := set(made) - set(real):
            return f"it should not hold {_some(extra)}"
        return "its values stand in another order, or not as often"

    def _between(self, wanted: Any, given: Any, place: str) -> str:
        if isinstance(wanted, dict) and isinstance(given, dict):
            return self._between_records(wanted, given, place)
        if isinstance(wanted, list) and isinstance(given, list):
            return self._between_lists(wanted, given, place)
        if _same(wanted, given) or (wanted in _ABSENT and given in _ABSENT):
            return ""
        return f"{place} should be {shorten(to_json(wanted), 200)}"

    def _between_records(self, wanted: Json, given: Json, place: str) -> str:
        names = {_plain(key): key for key in given} | {key: key for key in given}
        pairs = {key: names.get(key, names.get(_plain(key))) for key in wanted}
        spare = [value for key, value in given.items() if key not in pairs.values()]
        for key, value in wanted.items():
            if (name := pairs[key]) is not None:
                fault = self._between(value, given[name], repr(key))
                # A sentence for people may be worded in any way that keeps its values.
                is_remark = key in REMARKS and isinstance(value, str)
                if fault and not (is_remark and not self._in_words(value, given[name])):
                    return fault
            elif found := [n for n, each in enumerate(spare) if not self._between(value, each, "")]:
                # Renamed keys keep their order, or two values could change places unseen.
                spare = spare[found[0] + 1 :]
            elif value not in _ABSENT and _plain(key) not in self.real.fixed:
                return f"{place} lacks {key!r}: {shorten(to_json(value), 200)}"
        return ""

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
    are_whole = all(text.lstrip("-").isdigit() for text in texts)
    if all(map(_PLAIN_NUMBER.fullmatch, texts)) and not are_whole:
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
