"""Find the periods in Chinese text, and read each with the words around it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date

from goldcall.stages.checks.chinese import relations
from goldcall.stages.checks.chinese.parts import (
    MOVED,
    NAME,
    PART,
    SAME_DAY,
    UNREAD,
    UNSURE_LEAD,
    narrowed,
)
from goldcall.stages.checks.chinese.phrases import DIGIT, WEEK, ChineseReader, weekday_of
from goldcall.stages.checks.days import AHEAD, BACK, DAY, Readings, single
from goldcall.stages.checks.periods import Period, read_periods
from goldcall.stages.checks.phrases import Reader
from goldcall.stages.checks.words import Span

_WEEK_START = re.compile(
    rf"{NAME}(?:为|是|作为|算作?|当作)(?:每|一)个?{WEEK}的?(?:开始|第一天|起点|起始日?)"
    rf"|(?:每|一|(?<![上下本这]))个?{WEEK}(?:都?是?[从以由自]|的?第一天[是为]|始于|开始于)"
    rf"{NAME}(?:开始|算起|起算|起|为起点)?"
)
_OF_TODAY = re.compile(
    r"(不|除了?)?(?:含|包[括含]|算上?|连同|(?<=[除了]))今[天日](?:在内)?"
    r"|今[天日](?:(不算|除外)|也算)"
)
_LOOKS_BACK = re.compile("[了过](?:哪些|什么|啥|多少|几)|(?:卖|提交|收到|发生)了")
_LOOKS_AHEAD = re.compile("提醒|预[订定约]|订(?!单)|安排|推迟|将会|预报")
_CLOCK_BETWEEN = re.compile(
    rf"[ 的]?(?:[上中下]午|[早晚]上|凌晨)? ?(?:{DIGIT}+[点:](?:[半整钟刻分:]|{DIGIT})*)?"
)
_UP_TO_NOW = re.compile("以来|至今|迄今|到[现目]")
_LISTED = re.compile(" ?(?:[、和与及跟或]|以及|还是|或者) ?")


class _Scanner:
    def __init__(self, request: str, today: date, context: str) -> None:
        self.text, said = relations.readable(request), relations.readable(f"{request}\n{context}")
        english = Reader.of(today, request, context)
        self.reader = reader = ChineseReader(today, english.week_starts, english.day_first)
        if rule := _WEEK_START.search(said):
            reader.week_starts = [weekday_of(rule[1] or rule[2])]
        self.text = _WEEK_START.sub(lambda rule: "□" * len(rule[0]), self.text)
        self.note = _OF_TODAY.search(self.text)
        if self.note:
            reader.with_today = not any(self.note.groups())
            self.text = _OF_TODAY.sub(lambda note: "□" * len(note[0]), self.text)
        self.rules = [(re.compile(pattern), resolve) for pattern, resolve in reader.rules()]
        self.found: list[Period] = []
        self.unread: list[Span] = []

    def gap(self, one: Period, start: int) -> str:
        """The words between two phrases, past the first one's time of day."""
        clock = _CLOCK_BETWEEN.match(self.text, one.span[1], max(start, one.span[1]))
        return self.text[clock.end() if clock else one.span[1] : start]

    def _look_around(self, span: Span) -> None:
        reader, text = self.reader, self.text
        sentence = (
            re.split("[。?!;\n]", text[: span[0]])[-1] + re.split("[。?!;\n]", text[span[0] :])[0]
        )
        lead = relations.preposition_around(text, span)
        ahead, back = bool(_LOOKS_AHEAD.search(sentence)), bool(_LOOKS_BACK.search(sentence))
        # 从周五开始 may as well be about the coming Friday.
        reader.is_since = lead == "since" and bool(
            _UP_TO_NOW.match(text, span[1]) or "自从" in sentence
        )
        reader.direction = BACK if reader.is_since else AHEAD * ahead + BACK * back
        reader.earlier, reader.closes_range = None, False
        if self.found and not (one := self.found[-1]).ambiguous:
            gap = self.gap(one, span[0])
            reader.closes_range = bool(relations.RANGE.fullmatch(gap))
            if reader.closes_range or _LISTED.fullmatch(gap) or relations.CORRECTION.fullmatch(gap):
                reader.earlier = one.readings[0]

    def scan(self) -> None:
        position = 0
        matches = sorted(self._matches(), key=lambda each: (each[0].start(), each[1]))
        for match, rank in matches:
            if match.start() < position:
                continue
            self._look_around(match.span())
            with suppress(ValueError, OverflowError, KeyError):
                position = self._keep(match.span(), self.rules[rank][1](*match.groups()))

    def _matches(self) -> Iterator[tuple[re.Match[str], int]]:
        for rank, (pattern, _) in enumerate(self.rules):
            yield from ((match, rank) for match in pattern.finditer(self.text))

    def _keep(self, span: Span, readings: Readings) -> int:
        text, (start, end) = self.text, span
        phrase, is_day = text[start:end], all(first == last for first, last in readings)
        if is_day and re.search("[日号]$", phrase) and (same := SAME_DAY.match(text, end)):
            readings = [days for days in readings if days[0].weekday() == weekday_of(same[1])]
            end = same.end()
        if (part := PART.match(text, end)) and (part["vague"] or not is_day):
            end = part.end()
            is_joined = self.reader.closes_range or relations.RANGE.match(text, end)
            lead = "through" if is_joined else relations.preposition_around(text, (start, end))
            readings = narrowed(part, readings, lead)
        moved, odd = MOVED.match(text, end), UNSURE_LEAD.search(text[:start][-8:])
        # 看下周三 is "look at Wednesday", or "look at next Wednesday".
        is_split = re.match(
            f"[看查列找算]下(?:下|月[初底末]|周末|{NAME})|[加线网晚早马]上",
            text[max(start - 1, 0) : end + 1],
        )
        if moved or odd or is_split or (self.unread and start - self.unread[-1][1] < 2):
            end = moved.end() if moved else end
            self.unread.append((start - len(odd[0]) if odd else start, end))
            return end
        rolling = bool(
            re.search(rf"(?:{DIGIT}|半) ?个?(?:天|{WEEK}|(?<=个)月|年[之以]?[前后])", phrase)
        )
        self.found.append(Period((start, end), tuple(dict.fromkeys(readings)), "", rolling))
        return end

    def placed(self, period: Period) -> Period:
        text, (start, end), today = self.text, period.span, self.reader.today
        word = period.preposition or relations.preposition_around(text, period.span)
        phrase, readings = text[start:end], period.readings
        is_running = bool(readings) and all(first < today <= last for first, last in readings)
        is_ahead = bool(readings) and period.first > today
        is_plain_before = (
            re.match("[之以]?前", text[end:]) and relations.inclusion_after(text, end) is None
        )
        if word == "before" and re.search("[底末]$", phrase):
            word = "by"
        elif is_plain_before and is_ahead:
            # Of a deadline, 周五前 often counts the Friday.
            readings = (*readings, *single(period.last + DAY))
        elif word in ("until", "by") and phrase.endswith("初"):
            readings = ()
        elif is_running and _UP_TO_NOW.match(text, end):
            word, readings = "in", tuple((first, today) for first, _ in readings)
        elif not word and readings and period.first < period.last <= today:
            word = "in" if re.match(" ?(?:的|里|内|期间)", text[end:]) else ""
        return replace(period, preposition=word, readings=readings)

    def joined(self, one: Period, other: Period) -> list[Period]:
        text, gap = self.text, self.gap(one, other.span[0])
        is_denied = text[: one.span[0]].endswith("不是") and re.fullmatch(",? ?而?是", gap)
        if is_denied or relations.CORRECTION.fullmatch(gap):
            lead = other.preposition or one.preposition
            lead = one.preposition if lead == "in" and one.preposition else lead
            return [replace(other, span=(one.span[0], other.span[1]), preposition=lead)]
        is_between = _LISTED.fullmatch(gap) and re.match(" ?之间", self.gap(other, len(text)))
        is_move = (
            re.search("[改调挪移换迟]", text[: one.span[0]][-3:])
            and "从" in text[: one.span[0]][-3:]
        )
        if is_move or not (is_between or relations.RANGE.fullmatch(gap)):
            return [one, other]
        if (
            one.readings
            and other.readings
            and max(end for _, end in other.readings) < min(one.readings)[0]
        ):
            one, other = replace(one, readings=()), replace(other, readings=())
        if text[: other.span[1]].endswith("初"):
            other = replace(other, readings=())
        opens = relations.inclusion_after(text, one.span[1]) is not False
        closes = (
            relations.inclusion_after(text, other.span[1]) is not False
            and other.preposition != "before"
        )
        return [
            replace(one, preposition="starting" if opens else "after"),
            replace(other, preposition="through" if closes else "before"),
        ]


def read_chinese_periods(
    request: str, today: date, context: str
) -> tuple[list[Period], list[Span]]:
    """The periods, those in figures or English too, and the words of time that code cannot read."""
    scanner = _Scanner(request, today, context)
    scanner.scan()
    taken = [*(period.span for period in scanner.found), *scanner.unread]
    others = read_periods(relations.without_han(scanner.text, taken), today, context)
    unread = scanner.unread
    periods: list[Period] = []
    for period in sorted([*scanner.found, *others], key=lambda each: each.span):
        if period in others and (moved := MOVED.match(scanner.text, period.span[1])):
            unread.append((period.span[0], moved.end()))
            continue
        period = scanner.placed(period)
        periods[-1:] = scanner.joined(periods[-1], period) if periods else [period]
    if (
        scanner.note
        and not scanner.reader.with_today
        and not any(p.rolling and p.first < p.last for p in periods if p.readings)
    ):
        return [], [*unread, *(period.span for period in periods), scanner.note.span()]
    for match in UNREAD.finditer(scanner.text):
        if not any(start < match.end() and match.start() < end for start, end in taken):
            unread.append(match.span())
    return periods, unread
