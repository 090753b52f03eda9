"""Compare text: a literal is matched, code is run, and prose is quoted or judged."""

import re
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Literal

from goldcall.runtime.servers.observers import name_words
from goldcall.stages.checks import sql
from goldcall.stages.checks.arguments import is_prose
from goldcall.stages.checks.compare.differences import Frame, Weight
from goldcall.stages.checks.time import zone_cities
from goldcall.stages.checks.words import QUOTED, stems, words

_CODE_NAMES = {"expression", "expr", "formula", "equation", "function", "code", "command", "cmd"}
_CODE_NAMES |= {"pattern", "patterns", "glob", "regex", "filter", "condition", "script"}
_SEARCH_NAMES = {"query", "q", "search", "keyword", "keywords", "topic", "term", "question"}
_TITLE_NAMES = {"title", "subject", "summary", "description", "message", "text", "note", "label"}
_REMARK_NAMES = {"body", "comment", "content", "details", "notes", "reason"}
_PATH_NAMES = {"path", "paths", "file", "files", "filename", "folder", "directory"}
_IN_NAMES = {"of", "de", "and", "the", "with", "in", "a", "la", "von"}
_FIGURE = re.compile(r"(?:(?<!\w)[-−])?\d+(?:\.\d+)?")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_UTC = {"UTC", "Etc/UTC", "GMT", "Etc/GMT"}


def bare_prose(text: str) -> str:
    """A request cannot show whether a quoted sentence keeps its full stop."""
    if text.endswith(("。", "।")):
        return text[:-1]
    has_stop = text.endswith(".") and text[-2:-1] not in (" ", ".", "/")
    return text[:-1] if has_stop and is_prose(text) and not sql.parse_sql(text) else text


def compare_texts(name: str, gold: str, given: str, frame: Frame) -> Weight | Literal[0]:
    if statement := sql.parse_sql(gold):
        return statement.compare(given)
    if gold in zone_cities() or gold in _UTC:
        return Weight.OPEN if _is_alias(gold, given) else Weight.WRONG
    if _FIGURE.sub("", gold) == _FIGURE.sub("", given) and _figures(gold) != _figures(given):
        return Weight.WRONG
    named = set(name_words(name).split())
    # A product's or a country's code is a literal.
    if named & _CODE_NAMES and not (gold.isalnum() and given.isalnum()):
        return Weight.OPEN
    if bare_prose(gold) == bare_prose(given):
        return 0
    is_shared = bool(set(stems(gold)) & set(stems(given)))
    # A file's name may read like a sentence, but other words name another file.
    is_path = name_words(name).rpartition(" ")[2] in _PATH_NAMES
    if not is_path and (_is_sentence(gold) or (named & _TITLE_NAMES and is_shared)):
        is_free = not _is_quoted(gold, frame) or words(gold) == words(given)
        return Weight.FREE if is_free else Weight.WRONG
    if named & _SEARCH_NAMES and is_shared:
        return Weight.FREE
    return Weight.OPEN if _spells_the_same(_folded(gold), _folded(given)) else Weight.WRONG


def is_remark(name: str, value: object, frame: Frame) -> bool:
    """Prose that nobody dictated, such as a description beside a title. It may be left out."""
    is_named = (_TITLE_NAMES | _REMARK_NAMES) & set(name_words(name).split())
    if not (is_named and isinstance(value, str) and _is_sentence(value)):
        return False
    return not _is_quoted(value, frame) and not sql.parse_sql(value)


def _is_quoted(text: str, frame: Frame) -> bool:
    quoted = {bare_prose(match[0][1:-1]) for match in QUOTED.finditer(frame.request)}
    return bare_prose(text.strip()) in quoted


def _is_sentence(text: str) -> bool:
    is_name = not any(word[0].islower() for word in text.split() if word not in _IN_NAMES)
    is_cased = text.lower() != text
    return (is_prose(text) and not (is_name and is_cased)) or len(_UNSPACED.findall(text)) > 5


def _figures(text: str) -> list[float]:
    return sorted(float(each.replace("−", "-")) for each in _FIGURE.findall(text))


def _folded(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


@cache
def _zones() -> set[str]:
    return set((files("tzdata") / "zones").read_text("utf-8").split())


def _zone_data(zone: str) -> bytes:
    return (files("tzdata") / "zoneinfo" / zone).read_bytes()


@cache
def _places() -> set[str]:
    table = (files("tzdata") / "zoneinfo" / "zone.tab").read_text("utf-8")
    return {line.split("\t")[2] for line in table.splitlines() if not line.startswith("#")}


def _is_alias(gold: str, given: str) -> bool:
    """Kolkata was Calcutta. Oslo keeps Berlin's time, but is another place."""
    if gold.lower() == given.lower() or {gold, given} <= _UTC:
        return True
    if not {gold, given} <= _zones() or {gold, given} <= _places():
        return False
    return _zone_data(gold) == _zone_data(given)


def _spells_the_same(gold: str, given: str) -> bool:
    """Whether two literals may be one: by case, punctuation, a longer form, or initials."""
    figures = _figures(gold), _figures(given)
    if figures[0] != figures[1] and all(figures):
        plain = [re.sub(r"(?<=\d)[\s,()]|(?<=[\d)])-|[+(]", "", text) for text in (gold, given)]
        return plain[0] == plain[1]
    short, long = sorted((words(gold), words(given)), key=lambda found: len("".join(found)))
    if "".join(short) == "".join(long) or stems(gold) == stems(given):
        return True
    if "/" in gold + given and ", " not in gold + given:
        # The same path from another folder. "." can stand only for a folder.
        first, second = sorted(
            (text.rstrip("/").removeprefix("./") for text in (gold, given)), key=len
        )
        return second.endswith(f"/{first.lstrip('/')}") or (first == "." and "." not in second)
    if not short or not re.search(r"[\s,]", gold + given):
        return bool(_UNSPACED.search(gold)) and (gold in given or given in gold)
    if short in (long[: len(short)], long[-len(short) :]):
        return True
    if len(short) == len(long):
        return all(map(_abbreviates, short, long))
    initials = "".join(word[0] for word in long)
    return len(short) == 1 and len(short[0]) < 5 and short[0].startswith(initials[:2])


def _abbreviates(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    letters = iter(long)
    return short == long or (
        len(short) < 5 and short[0] == long[0] and all(c in letters for c in short)
    )
