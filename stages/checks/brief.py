"""With no judge, nobody can say what a new word means. So a request may use none.

It must ask for its goal, state its facts, and keep to the words of its brief and everyday ones.
"""

import re
from functools import cache

from goldcall.runtime.files import read_yaml
from goldcall.runtime.folders import DATA
from goldcall.schemas.items import Brief, Fault, Kind, Reason
from goldcall.stages.checks.arguments import is_prose
from goldcall.stages.checks.time import clock_times
from goldcall.stages.checks.words import (
    NUMBER_WORDS,
    QUOTED,
    find,
    has_phrase,
    numbers,
    stem,
    stems,
    words,
)

_GREETING = r"(?:(?:hey|hi|hello|ok|okay|so|quick question)(?: there)?\W+)?"
_COMMAND = (
    r"(?:please|kindly|(?:can|could|would|will) you|let['’]s"
    r"|i(?: need| want| would like|['’]d like)"
    r"|i(?: was|['’]m| am) wondering if you)\b"
)
_QUESTION = (
    r"(?:what|which|who|where|when|why|how|is|are|do|does|has|have|(?:can|could|may) i"
    r"|i['’]m curious|if it|when it)\b"
)
# Asking how to do a thing, or whether it was done, is not asking to have it done.
_ABOUT_DOING = re.compile(
    r"(?i)\bhow (to|do i|can i|would i|should i|do you|do we|can we|you|i can)\b"
    r"|\b(should|shall) (i|we)\b"
    r"|\b(did|have) you\b"
)
_TELLING = re.compile(
    r"(?i)\b(tell|show|know|check|see|explain|find|look|list|what|which|whether)\b"
)

_FACT = "§"
# With these, everyday words can spell out the very fact that was to be left open.
_SUPPLYING = re.compile(r"(?i)\b(called|named|now|current\w*|present|here|this|as)\b|\w[-_./]\w|:")
_OPPOSITES = {"from": ("to", "into"), "to": ("from",), "file": ("to", "into")}


@cache
def _word_lists() -> dict[str, set[str]]:
    return {name: set(stems(text)) for name, text in read_yaml(DATA / "words.yaml").items()}


def _fault(detail: str) -> Fault:
    return Fault(reason=Reason.OFF_BRIEF, detail=detail)


def _places(request: str, value: str) -> list[int]:
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return [number.span[0] for number in numbers(request) if number.value == float(value)]
    if re.fullmatch(r"\d\d:\d\d", value):
        return [span[0] for moment, span in clock_times(request) if f"{moment:%H:%M}" == value]
    return [start for start, _ in find(value, request)]


def _check_roles(request: str, brief: Brief) -> Fault | None:
    """A weak writer swaps a source and a target, and a weak generator may swap them back."""
    position = -1
    for label, value in (fact for facts in brief.facts if len(facts) > 1 for fact in facts):
        later = [place for place in _places(request, value) if place > position]
        if not later:
            return _fault("it must give its details in the order of the brief")
        position = later[0]
        before = [word for word in words(request[:position]) if word != "the"][-1:]
        if before and before[0] in _OPPOSITES.get(label, ()):
            return _fault(f"it must say {label} {value!r}")
    return None


def check_brief(request: str, brief: Brief, kind: Kind, *, is_action: bool) -> Fault | None:
    """`is_action`: the request must have something done, and not only looked up."""
    values = [value for facts in brief.facts for _, value in facts]
    if missing := [value for value in values if not _places(request, value)]:
        return _fault(f"it must say {missing[0]!r}")
    if fault := _check_roles(request, brief):
        return fault
    for text in (value for value in values if is_prose(value)):
        # Unquoted, a text has no end that a reader could be sure of.
        if not any(find(text, quote[0]) for quote in QUOTED.finditer(request)):
            return _fault(f"it must put {text!r} in quotes")
    frame = request
    for value in sorted(values, key=len, reverse=True):
        for start, end in reversed(find(value, frame)):
            frame = f"{frame[:start]}{_FACT}{frame[end:]}"
    if any(re.search("[A-Za-z]", quote[0]) for quote in QUOTED.finditer(frame)):
        return _fault("it quotes words that are not among its details")
    return (
        _check_form(frame, brief, kind, is_action=is_action)
        or _check_cues(frame, brief)
        or _check_vocabulary(frame, brief, kind)
    )


def _check_form(frame: str, brief: Brief, kind: Kind, *, is_action: bool) -> Fault | None:
    sentences = [part for part in re.split(r"(?<=[.?!])\s+|\n", frame.strip()) if words(part)]
    asking = [s for s in sentences if not re.fullmatch(r"(?i)(thanks?( you)?|hey|hi|hello)\W*", s)]
    if not asking or len(asking) > len(brief.goals):
        return _fault("it must be one sentence")
    if kind is Kind.MISSING_INFO and (supplying := _SUPPLYING.search(frame)):
        return _fault(f"{supplying[0]!r} may supply the missing fact")
    if is_action and re.search(
        rf"(?i)\b(if|whether) (?!you\b)|\b(is|are|was|has) (\w+ )?{_FACT}", frame
    ):
        return _fault("it must ask to have this done, not whether it is")
    if kind is not Kind.NO_TOOL and _ABOUT_DOING.search(frame):
        return _fault("it must ask to have this done, not how or whether it is done")
    verbs = {
        stem(word)
        for cue in [*brief.cues, *brief.goals]
        for option in cue.split("|")
        for word in words(option)[:1]
    }
    opening = re.sub(rf"(?i)^{_GREETING}", "", asking[0])
    first = next(iter(words(opening)), "")
    commands = re.match(rf"(?i){_COMMAND}", opening) or (
        stem(first) in verbs and not first.endswith(("ed", "ing", "s"))
    )
    if is_action:
        if not commands or (_TELLING.search(frame) and not _TELLING.search(" ".join(brief.goals))):
            return _fault("it must ask to have this done")
    elif not (commands or _TELLING.match(first) or re.match(rf"(?i){_QUESTION}", opening)):
        return _fault("it must be a question or a request")
    return None


def _check_cues(frame: str, brief: Brief) -> Fault | None:
    for cue in brief.cues:
        if not any(has_phrase(frame, option) for option in cue.split("|")):
            return _fault(f"it must say {cue.split('|')[0]!r}")
    if not brief.cues:
        for goal in brief.goals:
            own = set(stems(goal)) - _word_lists()["everyday"]
            if len(own & set(stems(frame))) * 2 < len(own):
                return _fault(f"it must ask to {goal}")
    return None


def _check_vocabulary(frame: str, brief: Brief, kind: Kind) -> Fault | None:
    lists = _word_lists()
    labels = [label for facts in brief.facts for label, _ in facts]
    allowed = lists["everyday"] | set(
        stems(" ".join([*brief.goals, *brief.cues, *labels, brief.vocabulary]))
    )
    if kind is not Kind.NO_TOOL:
        allowed |= lists["about_own_data"]
    if len(brief.goals) > 1:
        allowed |= lists["joining"]
    stated = " ".join([*brief.goals, *(value for facts in brief.facts for _, value in facts)])
    known = {number.value for number in numbers(stated)}
    for _, (start, end) in reversed(clock_times(frame) if clock_times(stated) else []):
        frame = frame[:start] + frame[end:]
    for word in words(frame):
        value = int(word) if word.isdecimal() and len(word) < 20 else NUMBER_WORDS.get(word)
        if stem(word) not in allowed and value not in known:
            return _fault(f"it must not say {word!r}")
    return None
