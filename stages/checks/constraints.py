"""Grounding, the other way: each constraint in the request reaches an argument.

What is plainly a dropped constraint fails. What may be mere colour is a doubt for the judge.
"""

import re
from collections.abc import Iterator

from goldcall.runtime.json_schema import child
from goldcall.runtime.servers.observers import name_words
from goldcall.schemas.items import Call, Fault, Reason, Situation
from goldcall.schemas.servers import Tools
from goldcall.stages.checks import cues, dates, sql
from goldcall.stages.checks.arguments import Leaf, is_number, leaves, schema_of
from goldcall.stages.checks.grounding import Grounds, ground, is_formula
from goldcall.stages.checks.scripts import LITERAL
from goldcall.stages.checks.time import zone_cities
from goldcall.stages.checks.words import QUOTED, Span, find, numbers, stem, stems

USED = "\0"
_PIECES = rf"{LITERAL}+(?:[./_@#-]{LITERAL}+)*"
_IDENTIFIER = rf"{_PIECES}[./_@]{_PIECES}|[A-Za-z]+-?\d{LITERAL}*"
_CAPITALISED = rf"[A-Z](?:(?![\d_]){LITERAL})+"
_NAME = rf"(?!I\b){_CAPITALISED}(?: {_CAPITALISED})*"
_MEMBER = rf"[{cues.OPENING}#]?(?:{USED}+|{_IDENTIFIER}|{_NAME}|\d+)[{cues.CLOSING}]?"
_LIST = re.compile(
    rf"(?<!{LITERAL}|{USED}){_MEMBER}(?:(?:, |，){_MEMBER})*"
    rf"(?:,? (?:and|&) {_MEMBER}|(?:{cues.LIST_JOINT}{_MEMBER})+)"
)
_SENTENCE_START = re.compile(r"(^|[.!?:;\n—–-])[\s\"'“‘(]*$")
_DURATION = re.compile(r"(?i)[ -]?(sec|min|hour|day|week|month|year|st\b|nd\b|rd\b|th\b)")
_JUST_ONE = rf"(?i)\b(last|latest|newest|most recent) [a-z]*[a-rt-z]\b|{cues.JUST_ONE}"
_TEMPORAL_WORDS = {"date", "time", "timestamp", "day", "since", "until", "after", "before"}


def check_grounding(calls: list[Call], situation: Situation, tools: Tools) -> list[Fault]:
    grounds = ground(calls, situation, tools)
    return [*grounds.faults, *_Leftovers(calls, situation, tools, grounds).faults()]


def _blanked(text: str, spans: list[Span]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = USED * (end - start)
    return "".join(characters)


class _Leftovers:
    def __init__(
        self, calls: list[Call], situation: Situation, tools: Tools, grounds: Grounds
    ) -> None:
        self._calls, self._situation, self._grounds = calls, situation, grounds
        self._rest = _blanked(situation.request, grounds.used)
        called = [tools[call.tool_id] for call in calls]
        self._values: list[Leaf] = [
            leaf for call, tool in zip(calls, called, strict=True) for leaf in leaves(call, tool)
        ]
        self._has_code = any(is_formula(leaf) or sql.parse_sql(leaf.value) for leaf in self._values)
        self._parameters = [
            (set(name_words(name).split()), child(schema_of(tool), name))
            for tool in called
            for name in tool.parameters
        ]
        about = [situation.context, *(f"{t.server} {t.name} {t.description}" for t in called)]
        self._known = set(stems(" ".join(about)))

    def _fault(self, span: Span, *, certain: bool, why: str = "reaches no argument") -> Fault:
        text = self._situation.request[slice(*span)]
        self._rest = _blanked(self._rest, [span])
        reason = Reason.UNUSED_CONSTRAINT if certain else Reason.NEEDS_REVIEW
        return Fault(reason=reason, detail=f"{text!r} in the request {why}")

    def faults(self) -> Iterator[Fault]:
        lists = [match.span() for match in _LIST.finditer(self._rest) if USED in match[0]]
        yield from self._quotes()
        yield from self._times()

        def listed(span: Span) -> bool:
            return any(start <= span[0] < end for start, end in lists)

        for match in re.finditer(rf"{USED}\W? and ([a-z]+)[^\w{USED}]*$", self._rest):
            if match[1] not in ("thanks", "back"):
                yield self._fault(match.span(1), certain=False)
        for match in re.finditer(_IDENTIFIER, self._rest):
            is_word = re.fullmatch(r"[\d.]+|\w\.\w", match[0])
            if not is_word and not find(match[0], self._situation.context):
                yield self._fault(match.span(), certain=listed(match.span()))
        takes_numbers = self._has_code or any(
            schema.get("type") in ("integer", "number") for _, schema in self._parameters
        )
        for number in numbers(self._rest):
            if not self._is_tally(number.value, number.span):
                is_count = takes_numbers and not _DURATION.match(self._rest, number.span[1])
                is_count = is_count and not cues.is_no_count(self._rest, number.span)
                yield self._fault(number.span, certain=is_count or listed(number.span))
        takes_zones = any(leaf.value in zone_cities() for leaf in self._values) or any(
            words & {"timezone", "zone"} for words, _ in self._parameters
        )
        for city in sorted(set(zone_cities().values())) if takes_zones else []:
            for span in find(city, self._rest) if city.lower() in self._rest.lower() else []:
                # Some zones are named like ordinary words: Wake, Center, Christmas.
                yield self._fault(span, certain=self._rest[span[0]].isupper() and span[0] > 0)
        for span, is_sure in cues.unused_places(self._rest):
            yield self._fault(span, certain=is_sure and takes_zones)
        if (
            takes_numbers
            and not self._has_code
            and not any(is_number(v.value) for v in self._values)
        ):
            for match in re.finditer(_JUST_ONE, self._rest):
                yield self._fault(match.span(), certain=False)
        for match in re.finditer(rf"(?<!{LITERAL}){_NAME}", self._rest):
            opens = cues.is_english(self._rest) and _SENTENCE_START.search(
                self._rest[: match.start()]
            )
            if listed(match.span()) and not opens:
                yield self._fault(match.span(), certain=True)
            elif not opens and not {stem(word) for word in match[0].split()} <= self._known:
                yield self._fault(match.span(), certain=False)
        for span in cues.loose_ends(self._rest, USED):
            yield self._fault(span, certain=False)

    def _is_tally(self, value: float, span: Span) -> bool:
        """ "These two files" and "the blue one" constrain nothing."""
        if self._rest[span[0]].isdigit():
            return False
        lengths = [len(v) for c in self._calls for v in c.arguments.values() if isinstance(v, list)]
        return value in (1, len(self._calls), *lengths)

    def _quotes(self) -> Iterator[Fault]:
        for match in QUOTED.finditer(self._rest):
            if re.search(r"[^\W_]", match[0]) and not find(match[0][1:-1], self._situation.context):
                # Half a quotation is a value that was cut short.
                yield self._fault(match.span(), certain=USED in match[0])

    def _times(self) -> Iterator[Fault]:
        temporal = [
            words
            for words, schema in self._parameters
            if words & _TEMPORAL_WORDS or schema.get("format") in ("date", "date-time")
        ]
        sided = {dates.side_of(words) for words in temporal}
        takes_range = self._has_code or {"start", "end"} <= sided
        line, takes_dates = self._grounds.timeline, bool(temporal or self._has_code)
        today = line.now.date()
        for period in line.periods:
            sides = self._grounds.sides.get(period)
            is_closed = period.preposition not in (*dates.OPEN_AT_END, *dates.OPEN_AT_START)
            has_begun = any(first <= today for first, _ in period.readings)
            if USED not in self._rest[slice(*period.span)]:
                is_filter = period.preposition not in ("", "for", "by", "to", "of", "and")
                yield self._fault(period.span, certain=is_filter and has_begun and takes_dates)
            elif takes_range and has_begun and (is_closed or period.preposition == "from"):
                is_timed = any(moment.period == period for moment in line.moments)
                is_over = period.last < today and is_closed
                if not is_timed and (sides == {"end"} or (sides == {"start"} and is_over)):
                    yield self._fault(
                        period.span, certain=True, why="is a range; one end is missing"
                    )
        for span in (*(clock.span for clock in line.clocks), *line.unread):
            if USED not in self._rest[slice(*span)]:
                yield self._fault(span, certain=False)
