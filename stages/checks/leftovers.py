"""Grounding, the other way: each constraint in the request reaches an argument.

What is plainly a dropped constraint fails. What may be mere colour is a doubt for the judge.
"""

import re
from collections.abc import Iterator

from goldcall.runtime.json_schema import child
from goldcall.runtime.servers.observers import name_words
from goldcall.schemas.items import Call, Fault, Reason
from goldcall.stages.checks import cues, dates, sql
from goldcall.stages.checks.amounts import amounts, needs_arithmetic
from goldcall.stages.checks.arguments import Leaf, is_number, leaves, schema_of
from goldcall.stages.checks.counts import JUST_ONE
from goldcall.stages.checks.grounding import is_formula
from goldcall.stages.checks.mentions import IDENTIFIER, NAME, SENTENCE_START
from goldcall.stages.checks.reading import USED, Reading, blanked
from goldcall.stages.checks.scripts import LITERAL
from goldcall.stages.checks.time import zone_cities
from goldcall.stages.checks.words import QUOTED, Span, find, stem, stems

_MEMBER = rf"[{cues.OPENING}#]?(?:{USED}+|{IDENTIFIER}|{NAME}|\d+)[{cues.CLOSING}]?"
_LIST = re.compile(
    rf"(?<!{LITERAL}|{USED}){_MEMBER}(?:(?:, |，){_MEMBER})*"
    rf"(?:,? (?:and|&) {_MEMBER}|(?:{cues.LIST_JOINT}{_MEMBER})+)"
)
_COLUMNS = re.compile(r"(?i) (?:columns|fields)\b|个?(?:列|字段)")
_BOTH = re.compile(r"(?i)\bthe two(?: of them)?(?= ?[.,?!]|$)|(?:首尾|头尾|起止)这?两|两[头端者]")
_DURATION = re.compile(r"(?i)[ -]?(sec|min|hour|day|week|month|year|st\b|nd\b|rd\b|th\b)")
_TEMPORAL_WORDS = {"date", "time", "timestamp", "day", "since", "until", "after", "before"}


_GIVES_A_REASON = re.compile(
    r"(?i)\W*(?:(?:and|but|as|since|because|before|while) )?(?:i|we|my|our|he|she"
    r"|they|it.s|there)\b"
    r"(?!.{0,8}\b(?:need|want|like|wonder|looking)\b)|\W*(?:because|因为|由于"
    r"|[我他她]们?(?!想|需?要[看查知]))"
)
_PAUSE = re.compile(
    r"[.?!;:,](?=\s|$)|[。？！；，()（）\n—–]|(?=\b(?:so|because|(?:as|since|before) (?:I|we))\b)"
)
_SENTENCE = re.compile(r"(?s).+?(?:[.?!](?=\s)|[。？！\n]|\Z)")
_NAMED_THING = re.compile(
    r"\b(?:the|my|our) ([a-z][\w-]+) (?:folder|directory|branch|table)\b"
    r"|\b(?:called|named) ([a-z][\w-]+)"
)
_NO_NAME = {"same", "current", "new", "whole", "entire", "working", "root", "top", "top-level"}


class Leftovers:
    def __init__(self, reading: Reading) -> None:
        calls, situation, tools = reading.calls, reading.situation, reading.tools
        self._reading, grounds = reading, reading.grounds
        self._calls, self._situation, self._grounds = calls, situation, grounds
        self._rest = blanked(reading.text, grounds.used)
        # What an earlier turn mentions need not reach an argument.
        self._rest = blanked(self._rest, [(0, reading.start)], "\n")
        self._is_worked_out = needs_arithmetic(situation.request) and bool(grounds.faults)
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
        text = self._reading.text[slice(*span)]
        certain = certain and not self._is_aside(span)
        self._rest = blanked(self._rest, [span])
        reason = Reason.UNUSED_CONSTRAINT if certain else Reason.NEEDS_REVIEW
        return Fault(reason=reason, detail=f"{text!r} in the request {why}")

    def _is_aside(self, span: Span) -> bool:
        """As in "I have a call in 10 minutes, so...", with no value of the gold beside it."""
        rest = self._reading.rest
        start = max((m.end() for m in _PAUSE.finditer(rest, 0, span[0])), default=0)
        pause = _PAUSE.search(rest, span[1])
        end = pause.start() if pause else len(rest)
        is_all = not re.search(r"\w", rest[self._reading.start : start] + rest[end:])
        is_reason = _GIVES_A_REASON.match(rest, start) or re.match(r"\W*(so\b|所以)", rest[end:])
        if is_reason and not is_all and USED not in rest[start:end]:
            return True
        # So is a whole sentence that asks for nothing.
        sentence = next(m for m in _SENTENCE.finditer(rest) if m.end() > span[0])
        asks = [c.span[0] for c in self._reading.clauses if c.is_read or c.actions]
        is_asking = any(sentence.start() <= at < sentence.end() for at in asks)
        return bool(asks) and not is_asking and USED not in sentence[0]

    def faults(self) -> Iterator[Fault]:
        lists = [match.span() for match in _LIST.finditer(self._rest) if USED in match[0]]
        yield from self._quotes()
        yield from self._times()

        def listed(span: Span) -> bool:
            return any(start <= span[0] < end for start, end in lists)

        for match in re.finditer(rf"{USED}\W? and ([a-z]+)[^\w{USED}]*$", self._rest):
            if match[1] not in ("thanks", "back"):
                yield self._fault(match.span(1), certain=False)
        for match in re.finditer(IDENTIFIER, self._rest):
            is_word = re.fullmatch(r"[\d.]+|\w\.\w", match[0])
            if not is_word and not find(match[0], self._situation.context):
                yield self._fault(match.span(), certain=listed(match.span()))
        takes_numbers = self._has_code or any(
            schema.get("type") in ("integer", "number") for _, schema in self._parameters
        )
        for number in amounts(self._rest):
            if not self._is_tally(number.value, number.span):
                is_count = takes_numbers and not _DURATION.match(self._rest, number.span[1])
                is_count = is_count and not cues.is_no_count(self._rest, number.span)
                is_sure = (is_count or listed(number.span)) and not self._is_worked_out
                yield self._fault(number.span, certain=is_sure)
        takes_zones = any(leaf.value in zone_cities() for leaf in self._values) or any(
            words & {"timezone", "zone"} for words, _ in self._parameters
        )
        for city in sorted(set(zone_cities().values())) if takes_zones else []:
            for span in find(city, self._rest) if city.lower() in self._rest.lower() else []:
                # Some zones are named like ordinary words: Wake, Center, Christmas.
                yield self._fault(span, certain=self._rest[span[0]].isupper() and span[0] > 0)
        for span, is_sure in cues.unused_places(self._rest):
            yield self._fault(span, certain=is_sure and takes_zones)
        if not self._has_code and any(map(self._could_count, self._calls)):
            for match in JUST_ONE.finditer(self._rest):
                yield self._fault(match.span(), certain=False)
        for match in re.finditer(rf"(?<!{LITERAL}){NAME}", self._rest):
            opens = cues.is_english(self._rest) and SENTENCE_START.search(
                self._rest[: match.start()]
            )
            if listed(match.span()) and not opens:
                yield self._fault(match.span(), certain=True)
            elif not opens and not {stem(word) for word in match[0].split()} <= self._known:
                yield self._fault(match.span(), certain=False)
        for match in _NAMED_THING.finditer(self._rest):
            word = match[1] or match[2]
            if word not in _NO_NAME and stem(word) not in self._known:
                yield self._fault(match.span(1 if match[1] else 2), certain=False)
        for span in cues.loose_ends(self._rest, USED):
            # In "还有多少", 还有 joins nothing.
            if not re.match("多少|[几哪]|什么", self._rest[span[0] :]):
                yield self._fault(span, certain=False)

    def _could_count(self, call: Call) -> bool:
        schema = schema_of(self._reading.tools[call.tool_id])
        types = [child(schema, name).get("type") for name in schema.get("properties") or {}]
        is_counted = any(map(is_number, call.arguments.values()))
        return not is_counted and any(each in ("integer", "number") for each in types)

    def _is_tally(self, value: float, span: Span) -> bool:
        """ "These two files" and "the blue one" constrain nothing."""
        if self._rest[span[0]].isdigit():
            return False
        lengths = [len(v) for c in self._calls for v in c.arguments.values() if isinstance(v, list)]
        trees = filter(None, (sql.parse_sql(leaf.value) for leaf in self._values))
        if _COLUMNS.match(self._rest, span[1]):
            lengths += map(sql.column_count, trees)
        is_both = any(a <= span[0] < b for a, b in (m.span() for m in _BOTH.finditer(self._rest)))
        return is_both or value in (1, len(self._calls), *lengths)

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
        start = self._reading.start
        has_hour = not any(words & {"date", "day"} for words in temporal) and any(
            re.fullmatch(r"\d\d?:\d\d(:00)?", str(leaf.value)) for leaf in self._values
        )
        for period in (each for each in line.periods if each.span[0] >= start):
            sides = self._grounds.sides.get(period)
            is_closed = period.preposition not in (*dates.OPEN_AT_END, *dates.OPEN_AT_START)
            has_begun = any(first <= today for first, _ in period.readings)
            if has_hour and period.readings == ((today, today),) and not sides:
                # A time of day with no date is today's.
                self._rest = blanked(self._rest, [period.span])
            elif USED not in self._rest[slice(*period.span)]:
                is_filter = period.preposition not in ("", "for", "by", "to", "of", "and")
                yield self._fault(period.span, certain=is_filter and has_begun and takes_dates)
            elif takes_range and has_begun and (is_closed or period.preposition == "from"):
                is_timed = any(moment.period == period for moment in line.moments)
                is_over = period.last < today and is_closed
                if not is_timed and (sides == {"end"} or (sides == {"start"} and is_over)):
                    yield self._fault(
                        period.span, certain=not start, why="is a range; one end is missing"
                    )
        for span in (*(clock.span for clock in line.clocks), *line.unread):
            if span[0] >= start and USED not in self._rest[slice(*span)]:
                yield self._fault(span, certain=False)
