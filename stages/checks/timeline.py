"""All that a request says about time, as moments counted from the item's frozen clock."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from goldcall.schemas.items import Situation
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


def local_now(situation: Situation) -> datetime:
    return situation.now.astimezone(ZoneInfo(situation.timezone))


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
        self.periods = read_periods(self.request, self.now.date(), situation.context)
        self.unread: list[Span] = []
        """Words that are about time, and that code cannot read."""
        self.moments: list[Moment] = []
        self.loose: list[Clock] = []
        """Times of day that stand beside no day."""
        self.clocks: list[Clock] = []
        self._attach(read_clocks(self.request))
        lengths = read_lengths(self.request)
        self.durations = [each for each in lengths if not each.word]
        self.moments += [moment for each in lengths if each.word for moment in self._elapsed(each)]

    def _beside(self, clock: Clock) -> Period | None:
        start, end = clock.span[0], max(clock.span[1], clock.zone.span[1] if clock.zone else 0)
        for period in self.periods:
            left, right = period.span
            gap = (right, start) if right <= start else (end, left)
            is_day = all(first == last for first, last in period.readings)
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
        zone = clock.zone or zone_at(self.request, period.span[1]) or self._stray
        rules = (zone and zone.rules) or self.now.tzinfo
        phrase, word = self._text[slice(*period.span)], self._text[slice(*clock.span)]
        at_night = "night" in phrase or self._text.startswith(" night", period.span[1])
        found = []
        for reading in clock.readings:
            is_late = at_night and reading.hour < 5
            if is_late or (clock.opened is not None and reading <= clock.opened):
                steps = [DAY]
            else:
                is_open = "midnight" in word and clock.preposition != "starting"
                steps = [timedelta(), *[DAY] * (is_open and reading == MIDNIGHT)]
            if re.fullmatch(NEAR, phrase):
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
            yield Moment((phrase.span,), (then,), preposition_before(self._text, phrase.span[0]))
