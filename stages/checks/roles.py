"""Each value must be in the parameter that the words around it point to."""

import re
from collections.abc import Iterator
from itertools import combinations, permutations

from goldcall.runtime.servers.observers import name_words
from goldcall.schemas.items import Fault
from goldcall.stages.checks.arguments import is_number, is_prose
from goldcall.stages.checks.grounds import Source
from goldcall.stages.checks.reading import USED, Reading, warning
from goldcall.stages.checks.senses import topics
from goldcall.stages.checks.words import Span

_ORIGINS = {"source", "src", "from", "origin", "old", "base", "parent", "sender"}
_PLACES = {"path", "file", "dir", "directory", "folder", "url", "branch"}
_THE = r"(?: (?:the|a|my|our))?(?: (?:new|existing))?(?: (?:file|folder|branch|tag|name|text))?"
_OPENS = r" ?[\"'“‘`「]?$"
_AS_ORIGIN = re.compile(
    rf"(?i)(?:\b(?:from|off(?: of)?|out of|based on|on top of|starting at|instead of|replace|by)"
    rf"{_THE}|[从由被]|基于){_OPENS}"
)
AS_GOAL = re.compile(
    rf"(?i)(?:\b(?:to|into|as|called|named|call it|name it){_THE}|[到至成为叫]){_OPENS}"
)
_ENDS = {
    "first": r"\b(?:first|top|opening|beginning|start|head)\b|前|开头|头|第一",
    "last": r"\b(?:last|final|bottom|end|ending|tail)\b|最后|末尾|结尾|倒数",
}
_PAUSE = re.compile(r"(?i)[,.?!:;，。？！：；]|\b(?:when|if|what|is|for|to|into)\b|是|相当于|对应")


def check_roles(reading: Reading) -> Iterator[Fault]:
    sources = [each for each in reading.grounds.sources if each.spans]
    for one, other in permutations(sources, 2):
        are_texts = isinstance(one.leaf.value, str) and isinstance(other.leaf.value, str)
        if (
            are_texts
            and one.owner == other.owner
            and (_is_swapped(one, other, reading) or _has_label_of(one, other, reading))
        ):
            yield warning(f"{one.leaf.name} and {other.leaf.name} may be the wrong way round")
    for source in reading.grounds.sources:
        leaf = source.leaf
        is_text = is_prose(leaf.value) and "." not in leaf.value[-6:]
        is_pattern = "*" in str(leaf.value) and "glob" not in str(leaf.schema).lower()
        if leaf.name_words - {"name"} in ({place} for place in _PLACES) and (is_text or is_pattern):
            yield warning(f"{leaf.name} = {leaf.value!r} does not read like the name of one")
        if is_number(leaf.value):
            yield from _wrong_end(source, reading)
    yield from _crossed(sources, reading)


def _leads(pattern: re.Pattern[str], source: Source, reading: Reading) -> bool:
    return any(pattern.search(reading.text[:start][-40:]) for start, _ in source.spans)


def _has_label_of(one: Source, other: Source, reading: Reading) -> bool:
    """In 'a "mentors" link', the word beside the value says which parameter it is for."""

    def labels(source: Source) -> frozenset[str]:
        beside = [
            re.findall(pattern, part)
            for start, end in source.spans
            for pattern, part in (
                (r"(?:[a-z]+ |[^\W\da-z]{1,4} ?)[\"'“「]$", reading.rest[:start]),
                (r"^[\"'”」] [a-z]+", reading.rest[end:]),
            )
        ]
        return topics(" ".join(word for words in beside for word in words))

    theirs = topics(name_words(other.leaf.name)) - topics(name_words(one.leaf.name))
    return bool(theirs & labels(one)) and not theirs & labels(other)


def _is_swapped(origin: Source, goal: Source, reading: Reading) -> bool:
    def sort(source: Source) -> set[str]:
        return source.leaf.name_words - _ORIGINS - {"target", "destination", "to", "new", "name"}

    is_pair = sort(origin) == sort(goal) and not goal.leaf.name_words & _ORIGINS
    if not (is_pair and origin.leaf.name_words & _ORIGINS):
        return False
    clocks = [clock.span for clock in reading.grounds.timeline.clocks]
    votes = sum(
        sign * (_leads(_AS_ORIGIN, each, reading) - _leads(AS_GOAL, each, reading))
        for sign, each in ((1, origin), (-1, goal))
    )
    if votes:
        return votes < 0
    if clocks and origin.leaf.name_words & {"timezone", "zone", "tz"}:
        # A time belongs to the place that it is said with.
        return _apart(origin.spans, clocks, reading) > _apart(goal.spans, clocks, reading)
    # In "Tomas is new. Ingrid manages him", the one who is named first comes second.
    pairs = [(ours, theirs) for ours in origin.spans for theirs in goal.spans]
    nearest = min(pairs[::-1], key=lambda pair: abs(pair[0][0] - pair[1][0]))
    later = max(nearest)
    is_recalled = bool(re.match(r"[^.?!,]*\b(him|her)\b", reading.rest[later[1] :]))
    return "base" not in origin.leaf.name_words and (later == nearest[0]) != is_recalled


def _apart(ours: list[Span], theirs: list[Span], reading: Reading) -> tuple[int, int]:
    gaps = [reading.rest[min(a[1], b[1]) : max(a[0], b[0])] for a in ours for b in theirs]
    return min((len(_PAUSE.findall(gap)), len(gap)) for gap in gaps)


def _wrong_end(source: Source, reading: Reading) -> Iterator[Fault]:
    """A parameter for the first so many, where the request counts from the end."""

    def ends(text: str) -> set[str]:
        return {end for end, words in _ENDS.items() if re.search(words, text, re.IGNORECASE)}

    leaf = source.leaf
    meant = ends(f"{' '.join(leaf.name_words)} {leaf.schema.get('description', '')}")
    near = [ends(reading.text[a:b]) or ends(reading.text[:a][-12:]) for a, b in source.spans]
    said = set().union(*near) or ends(reading.rest)
    if len(meant) == 1 and said and not meant & said:
        yield warning(f"{leaf.name} counts from the other end than the request does")


def _crossed(sources: list[Source], reading: Reading) -> Iterator[Fault]:
    """Of two calls or entries, the one that is named first has all its values named first."""
    owners: dict[object, dict[str, Source]] = {}
    for source in sources:
        owners.setdefault(source.owner, {})[source.leaf.name] = source
    for ours, theirs in combinations(owners.values(), 2):
        if not ours.keys() & theirs.keys():
            continue
        own = [s for s in ours.values() if all(s.spans != t.spans for t in theirs.values())]
        other = [t for t in theirs.values() if all(s.spans != t.spans for s in ours.values())]
        places = sorted(
            (source.spans[-1], side)
            for side, group in enumerate((own, other))
            for source in group
            if len(source.spans) == 1
        )
        sides = "".join(str(side) for _, side in places)
        # "A and B, 2 and 3 lines respectively" takes turns, and keeps its order.
        takes_turns = re.fullmatch("(01)+|(10)+", sides) and re.search(
            rf"(?i)respectively|分别|{USED} and {USED}", reading.rest
        )
        if not (re.fullmatch("0*1*|1*0*", sides) or takes_turns):
            yield warning("two calls or entries may have each other's values")
