"""All that a request says about time, as moments counted from the item's frozen clock."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from goldcall.runtime.conversation import local_now
from goldcall.schemas.items import Situation
from goldcall.stages.checks.chinese import clocks as chinese
from goldcall.stages.checks.chinese import relations
from goldcall.stages.checks.chinese.periods import read_chinese_periods
from goldcall.stages.checks.chinese.phrases import NEAR as CHINESE_NEAR
from goldcall.stages.checks.clocks import (
    Clock,
    Length,
    Zone,
    read_clocks,
    read_lengths,
    stray_zone,
    zone_at,
)
from goldcall.stages.checks.dates import MIDNIGHT, OPEN_AT_END, OPEN_AT_START
from goldcall.stages.checks.days import DAY, Days
from goldcall.stages.checks.periods import Period, lowered, preposition_before, read_periods
from goldcall.stages.checks.phrases import NEAR
from goldcall.stages.checks.scripts import has_han
from goldcall.stages.checks.unread import is_in_unread_script, unread_times
from goldcall.stages.checks.words import Span

_GLUE = re.compile(
    r"\.?,?(?: (?:in the )?(?:morning|afternoon|evening|night))?,?"
    r"(?: (?:at|on|from|between|after|before|until|by|starting at|starting))?(?: the)? ?"
)
_DIRECTED = (*OPEN_AT_END, *OPEN_AT_START)


@dataclass(frozen=True)
class Moment:
    """A phrase that comes to one instant, such as "tomorrow at 9" or "90 minutes ago"."""

    spans: tuple[Span, ...]
    readings: tuple[datetime, ...]
    preposition: str
    period: Period | None = None
    zone: Zone | None = None

    @property
    def span(self) -> Span:
        spans = (*self.spans, *([self.zone.span] if self.zone else []))
        return min(spans)[0], max(end for _, end in spans)


def show(reading: Days | datetime, zone: tzinfo | None = UTC) -> str:
    if isinstance(reading, datetime):
        return reading.astimezone(zone).replace(microsecond=0).isoformat()
    return " to ".join(dict.fromkeys(map(str, reading)))


def _instants(day: date, clock: time, zone: tzinfo | None) -> list[datetime]:
    """Two, where a change of the clocks skips or repeats that time."""
    return [datetime.combine(day, clock.replace(fold=f), zone).astimezone(UTC) for f in (0, 1)]


class Timeline:
    def __init__(self, situation: Situation) -> None:
        self.request, self.now = situation.request, local_now(situation)
        self._text, self._stray = lowered(self.request), stray_zone(self.request)
        self.is_unread = is_in_unread_script(self.request)
        """A word that code does not know may turn any date around, so none is read."""
        self._has_han = has_han(self.request)
        self.periods: list[Period] = []
        self.unread: list[Span] = []
        """Words that are about time, and that code cannot read."""
        self.moments: list[Moment] = []
        self.loose: list[Clock] = []
        """Times of day that stand beside no day."""
        self.clocks: list[Clock] = []
        lengths: list[Length] = []
        if self.is_unread:
            self.unread = unread_times(self.request)
        elif self._has_han:
            self._read_chinese(situation.context)
            lengths = chinese.read_chinese_lengths(self.request)
        else:
            self.periods = read_periods(self.request, self.now.date(), situation.context)
            self._attach(read_clocks(self.request))
            lengths = read_lengths(self.request)
        self.durations = [each for each in lengths if not each.word]
        self.moments += [moment for each in lengths if each.word for moment in self._elapsed(each)]

    def _read_chinese(self, context: str) -> None:
        self._text = relations.readable(self.request)
        self._stray = self._stray or chinese.stray_zone(self.request)
        self.periods, self.unread = read_chinese_periods(self.request, self.now.date(), context)
        self._attach(chinese.read_chinese_clocks(self.request))
        # 昨天下午 is neither all of yesterday nor one instant.
        timed = {moment.period for moment in self.moments}
        for period in (each for each in self.periods if each not in timed):
            if part := re.compile(f"的?(?:{chinese.PART_OF_DAY})").match(
                self._text, period.span[1]
            ):
                self.unread.append(part.span())

    def zone_beside(self, period: Period) -> Zone | None:
        if not self._has_han:
            return zone_at(self.request, period.span[1])
        before = chinese.zone_before(self.request, period.span[0])
        return before or chinese.zone_after(self.request, period.span[1])

    def _beside(self, clock: Clock) -> Period | None:
        start, end = clock.span[0], max(clock.span[1], clock.zone.span[1] if clock.zone else 0)
        for period in self.periods:
            left, right = period.span
            gap = (right, start) if right <= start else (end, left)
            is_day = all(first == last for first, last in period.readings)
            if (
                is_day
                and self._has_han
                and right <= start
                and chinese.GLUE.fullmatch(self._text, *gap)
            ):
                return period
            if is_day and (
                left <= start < right or (gap[0] <= gap[1] and _GLUE.fullmatch(self._text, *gap))
            ):
                return period
        return None

    def _attach(self, clocks: list[Clock]) -> None:
        days = [self._beside(clock) for clock in clocks]
        for place, clock in enumerate(clocks):
            if clock.opened is not None:
                days[place - 1] = days[place - 1] or days[place]
                days[place] = days[place] or days[place - 1]
                if days[place] != days[place - 1]:
                    clocks[place] = replace(clock, opened=None)
        for clock, period in zip(clocks, days, strict=True):
            if period:
                with suppress(OverflowError):
                    self.moments.append(self.moment(period, clock))
            elif clock.is_bare:
                continue
            else:
                self.loose.append(clock)
            self.clocks.append(clock)

    def moment(self, period: Period, clock: Clock) -> Moment:
        zone = clock.zone or self.zone_beside(period) or self._stray
        rules = (zone and zone.rules) or self.now.tzinfo
        phrase, word = self._text[slice(*period.span)], self._text[slice(*clock.span)]
        at_night = "night" in phrase or self._text.startswith(" night", period.span[1])
        found = []
        for reading in clock.readings:
            is_late = at_night and reading.hour < 5
            if is_late or (clock.opened is not None and reading <= clock.opened):
                steps = [DAY]
            elif clock.days_on:
                steps = [DAY * step for step in clock.days_on]
            else:
                is_open = "midnight" in word and clock.preposition != "starting"
                steps = [timedelta(), *[DAY] * (is_open and reading == MIDNIGHT)]
            if re.fullmatch(NEAR, phrase) or phrase in CHINESE_NEAR:
                # It may be tomorrow in Tokyo already.
                there = self.now.astimezone(rules).date() - self.now.date()
                steps += [step + there for step in steps]
            for days in period.readings:
                day = days[clock.preposition in OPEN_AT_START]
                found += [each for step in steps for each in _instants(day + step, reading, rules)]
        preposition = clock.preposition if clock.preposition in _DIRECTED else period.preposition
        spans = (period.span, clock.span)
        return Moment(spans, tuple(dict.fromkeys(found)), preposition, period, zone)

    def _elapsed(self, phrase: Length) -> Iterator[Moment]:
        # In UTC, since the hours of a zone are not all as long as they look.
        now = self.now.astimezone(UTC)
        then = now + phrase.length * (-1 if phrase.word in ("ago", "last", "past") else 1)
        if phrase.word in ("last", "past", "next"):
            yield Moment((phrase.span,), (min(now, then),), "starting")
            yield Moment((phrase.span,), (max(now, then),), "through")
        else:
            lead = preposition_before(self._text, phrase.span[0])
            lead = lead or relations.preposition_around(self._text, phrase.span)
            yield Moment((phrase.span,), (then,), lead)
