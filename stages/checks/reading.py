"""A request with the places that a gold's values came from, for the checks of its sense."""

from dataclasses import dataclass
from functools import cached_property

from goldcall.schemas.items import Call, Fault, Reason, Situation
from goldcall.schemas.servers import Tool, Tools
from goldcall.stages.checks.grounds import Grounds
from goldcall.stages.checks.senses import Clause, clauses
from goldcall.stages.checks.words import QUOTED, Span

USED = "\0"


def blanked(text: str, spans: list[Span], filler: str = USED) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = filler * (end - start)
    return "".join(characters)


def warning(detail: str) -> Fault:
    return Fault(reason=Reason.NEEDS_REVIEW, detail=detail)


@dataclass(frozen=True)
class Reading:
    calls: list[Call]
    situation: Situation
    """Its `said` is the text that all spans refer to, with any corrections made."""
    tools: Tools
    grounds: Grounds

    @property
    def text(self) -> str:
        return self.situation.said

    @property
    def start(self) -> int:
        """Where the request begins, after the earlier turns."""
        return len(self.text) - len(self.situation.request)

    @property
    def mounted(self) -> list[Tool]:
        return [self.tools[id_] for id_ in self.situation.mounted if id_ in self.tools]

    @cached_property
    def rest(self) -> str:
        """The text with USED in place of each value, so that a value's words are not read."""
        text = blanked(self.text, self.grounds.values)
        quotes = [match.span() for match in QUOTED.finditer(text) if USED not in match[0]]
        return blanked(text, quotes, " ")

    @cached_property
    def clauses(self) -> list[Clause]:
        return clauses(self.rest, self.start)

    def quote(self, span: Span) -> str:
        return repr(self.text[slice(*span)].strip()[:100])
