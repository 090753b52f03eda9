"""Values that a speaker takes back, in mid-sentence or in a later turn."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from goldcall.schemas.items import Situation
from goldcall.stages.checks.mentions import Mention, mentions
from goldcall.stages.checks.words import QUOTED, Span, find

_PLAINLY = (
    r"\b(?:no,? wait|wait,? no|i meant?|scratch that|or rather|correction|(?<![a-z] )make that)\b"
    r"|不对(?![应比齐])|[说写搞记弄打]错了|[哦啊噢呃]，?不|我是说|我的意思是"
)
_PERHAPS = (
    r"\b(?:(?:sorry|oops|no)(?=[,:!.]| [—–-])|actually|make (?:it|that)|on second thoughts?"
    r"|my mistake|my bad)\b|等等|应该是|抱歉|不好意思|算了|不(?=，)"
)
# The weaker words count only where they open a clause: "is Ada actually in Oslo" corrects nothing.
_SLIP = rf"{_PLAINLY}|(?<!\w)(?<!\w )(?:{_PERHAPS})"
_MARKER = re.compile(rf"(?i)(?:{_SLIP})(?:[\s,:.!，：。！—–-]*(?:{_PLAINLY}|{_PERHAPS}))*")
_SMALL_WORDS = (
    r"(?:\W|\b(?:the|it.s|it is|it was|from|to|in|on|at|for|of|since|until|last|first|just|use)\b"
    r"|[是要看从到在用改成为前的]|还是|最[近后]|应该)*"
)
_REJECTED = re.compile(
    r"(?i)(?:\b(?:not|instead of|rather than)(?: (?:in|on|from|to|for|the|at))*|而?不是) ?$"
)
_BUT = re.compile(rf"(?i)(?:,? but|[^，,。]{{0,3}}[，,]? ?而?是){_SMALL_WORDS}")
_WORD_BEFORE = re.compile(r"(?i)(?:\b(from|to|into|since|until|before|after)|([从到成])) ?$")


@dataclass(frozen=True)
class Correction:
    old: Mention
    new: Mention
    cut: Span
    """What goes, once the new value stands where the old one did."""
    is_marked: bool = False
    """By words such as "sorry" or "no wait", and not only by "not this but that"."""
    is_sure: bool = False
    """A gold with the old value and without the new one is wrong."""
    is_slip: bool = False
    """Taken back in the same breath, so that no call can have a use for it."""


def _markers(situation: Situation) -> list[re.Match[str]]:
    text = QUOTED.sub(lambda match: "\0" * len(match[0]), situation.said)
    start = 0
    spoken: list[re.Match[str]] = []
    for role, turn in [*((t.role, t.content) for t in situation.history), ("user", text)]:
        if role == "user":
            spoken += _MARKER.finditer(text, start, start + len(turn))
        start += len(turn) + 1
    return [marker for marker in spoken if re.search(r"\w", text[: marker.start()])]


def has_correction(situation: Situation) -> bool:
    start = len(situation.said) - len(situation.request)
    return any(each.start() >= start for each in _markers(situation))


def _lead(mention: Mention, text: str) -> str:
    word = _WORD_BEFORE.search(text[: mention.span[0]][-12:])
    return (word[1] or word[2]).lower() if word else ""


def _alike(one: Mention, other: Mention) -> bool:
    return one.sort == other.sort and one.text.lower() != other.text.lower()


def _slips(situation: Situation, stated: list[Mention]) -> Iterator[Correction]:
    text = situation.said
    for marker in _markers(situation):
        new = next((each for each in stated if each.span[0] >= marker.end()), None)
        if not new or not re.fullmatch(_SMALL_WORDS, text[marker.end() : new.span[0]], re.I):
            continue
        before = [each for each in stated if each.span[1] <= marker.start()]
        olds = [each for each in before if _alike(each, new)]
        if lead := _lead(new, text):
            olds = [each for each in olds if _lead(each, text) == lead] or olds
        if not olds:
            continue
        gap = text[olds[-1].span[1] : marker.start()]
        is_beside = "\n" not in gap and not re.search(r"\w", gap)
        # With several values of its sort before it, words alone cannot tell which one goes.
        if is_beside or len({each.text for each in olds}) == 1:
            old = olds[-1] if is_beside else olds[0]
            between = text[old.span[1] : marker.start()]
            is_plain = bool(re.search(_PLAINLY, marker[0], re.IGNORECASE))
            is_sure = is_plain or (is_beside and not re.search("[.?!。？！]", between))
            cut = (marker.start(), new.span[1])
            yield Correction(old, new, cut, True, is_sure, is_plain and "\n" not in between)


def _contrasts(text: str, stated: list[Mention]) -> Iterator[Correction]:
    for place, old in enumerate(stated):
        if not (cue := _REJECTED.search(text, max(0, old.span[0] - 30), old.span[0])):
            continue
        after, before = stated[place + 1 : place + 2], stated[place - 1 : place]
        if after and _alike(old, after[0]) and _BUT.fullmatch(text, old.span[1], after[0].span[0]):
            yield Correction(old, after[0], (cue.start(), after[0].span[0]), is_sure=True)
        elif before and _alike(old, before[0]):
            gap = text[before[0].span[1] : cue.start()]
            is_bare_not = cue[0].lower().startswith("not")
            if re.fullmatch(r"(?: \w+)?[,(—–-] ?| [(—–-] ?" if is_bare_not else r".{0,12}", gap):
                yield Correction(old, before[0], (cue.start(), old.span[1]))


def corrections(situation: Situation) -> list[Correction]:
    text = situation.said
    if not re.search(rf"(?i){_SLIP}|\bnot\b|instead of|rather than|不是", text):
        return []
    stated = mentions(situation)
    found: list[Correction] = []
    for each in (*_contrasts(text, stated), *_slips(situation, stated)):
        taken = [span for other in found for span in (other.old.span, other.cut)]
        if not any(a < d and c < b for a, b in (each.old.span, each.cut) for c, d in taken):
            found.append(each)
    return found


def corrected(situation: Situation, made: list[Correction]) -> Situation:
    """The conversation as if the speaker had said the right thing at once."""
    pieces = list(situation.said)
    earlier = "\n".join(turn.content for turn in situation.history)

    def put(span: Span, new: str) -> None:
        pieces[slice(*span)] = [new, *[""] * (span[1] - span[0] - 1)]

    for each in made:
        # An assistant may have repeated the old value.
        echoes = find(each.old.text, earlier) if each.old.span[0] < len(earlier) else []
        for span in (each.old.span, *echoes) if each.is_marked else ():
            put(span, each.new.text)
        put(each.cut, "")
    start, turns = 0, []
    for turn in situation.history:
        content = "".join(pieces[start : start + len(turn.content)])
        turns.append(turn.model_copy(update={"content": content}))
        start += len(turn.content) + 1
    return situation.model_copy(update={"history": turns, "request": "".join(pieces[start:])})
