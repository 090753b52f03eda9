"""The values that a conversation states, each with its sort, whether or not a call uses them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from goldcall.schemas.items import Situation
from goldcall.stages.checks import cues
from goldcall.stages.checks.amounts import amounts
from goldcall.stages.checks.places import named_places
from goldcall.stages.checks.scripts import LITERAL
from goldcall.stages.checks.senses import clauses
from goldcall.stages.checks.timeline import Timeline
from goldcall.stages.checks.words import QUOTED, Span

_PIECES = rf"{LITERAL}+(?:[./_@#-]{LITERAL}+)*"
IDENTIFIER = rf"{_PIECES}[./_@]{_PIECES}|[A-Za-z]+-?\d{LITERAL}*"
_CAPITALISED = rf"[A-Z](?:(?![\d_]){LITERAL})+"
NAME = rf"(?!I\b){_CAPITALISED}(?: {_CAPITALISED})*"
_OPENERS = r"It|Th(?:at|is|ere|e)|Here|S?[Hh]e|My|Our|An?d?|Let|Is|Are|Do(?:es)?|(?:Some|Every)\w*"
SENTENCE_START = re.compile(r"(^|[.!?:;\n—–-])[\s\"'“‘(]*$")


@dataclass(frozen=True)
class Mention:
    sort: str
    span: Span
    text: str


def as_one_turn(situation: Situation) -> Situation:
    return situation.model_copy(update={"request": situation.said, "history": []})


def _names(text: str) -> Iterator[Span]:
    for match in re.finditer(rf"(?<!{LITERAL}){NAME}", text):
        start, end = match.span()
        if cues.is_english(text) and SENTENCE_START.search(text[:start]):
            # A capital shows nothing here, unless the word goes on to do or be something.
            first, _, more = match[0].partition(" ")
            is_subject = re.match(r"(?:'s|’s| [a-z]+s)\b", text[start + len(first) :])
            is_verb = any(clause.is_read or clause.actions for clause in clauses(first))
            is_word = is_verb or re.fullmatch(_OPENERS, first)
            if is_word or not is_subject:
                start += len(first) + 1
                if not more:
                    continue
        yield start, end


def mentions(situation: Situation) -> list[Mention]:
    """In the order of `situation.said`. Where two overlap, the sort that is listed first wins."""
    text, line = situation.said, Timeline(as_one_turn(situation))
    paths = re.finditer(rf"/?(?:{IDENTIFIER})", text)
    sorts = {
        "quotation": [match.span() for match in QUOTED.finditer(text)],
        "clock": [clock.span for clock in line.clocks],
        "period": [period.span for period in line.periods],
        "identifier": [m.span() for m in paths if not re.fullmatch(r"[\d.]+|\w\.\w", m[0])],
        "number": [number.span for number in amounts(text)],
        "name": [*(span for span, _ in named_places(text)), *_names(text)],
    }
    found: list[Mention] = []
    for sort, spans in sorts.items():
        for start, end in spans:
            if not any(start < each.span[1] and each.span[0] < end for each in found):
                found.append(Mention(sort, (start, end), text[start:end]))
    return sorted(found, key=lambda each: each.span)
