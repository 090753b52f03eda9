"""Resolve the dates and times in a request from the item's frozen clock."""

import calendar
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil.relativedelta import relativedelta

from goldcall.schemas.items import Situation
from goldcall.stages.checks.words import NUMBER_WORD, NUMBER_WORDS, Span

DAY = timedelta(days=1)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTH = (
    r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY_NUMBER = r"(\d\d?)(?:st|nd|rd|th)?(?!:\d)"
_YEAR = r"(?:,? (?:of )?((?:19|20)\d\d))?"
_COUNT = rf"(\d{{1,4}}|an?|{NUMBER_WORD})"
_UNIT = r"(day|week|month|quarter|year)s?"
_PREPOSITION = re.compile(
    r"(?i)\b(on or after|on or before|since|after|from|starting|before|until|till|through|to|by"
    r"|between|and|in|during|on|for|over|of) (?:the )?(?:(?:start|beginning|end) of )?$"
)
_CLOCK = re.compile(
    r"(?i)(?<![\w:])(?:(\d\d?)(?:[:.](\d\d))? ?([ap])\.?m\b"
    r"|(\d\d?):(\d\d)(?::\d\d)?|(noon|midnight)\b)"
)
_PAST_TENSE = re.compile(r"(?i)\b(was|were|did|had|happened|last)\b")

Days = tuple[date, date]


@dataclass(frozen=True)
class Period:
    """A phrase, and the first and last day that it covers."""

    span: Span
    first: date
    last: date
    preposition: str
    ambiguous: bool
    rolling: bool
    """Counted from this moment, as in "two weeks ago", and not from a midnight."""


def local_now(situation: Situation) -> datetime:
    return situation.now.astimezone(ZoneInfo(situation.timezone))


def _shift(day: date, unit: str, count: int) -> date:
    months = {"month": 1, "quarter": 3, "year": 12}.get(unit, 0)
    days = {"day": 1, "week": 7}.get(unit, 0)
    return day + relativedelta(months=months * count, days=days * count)


def _whole(unit: str, day: date) -> Days:
    first = {
        "day": day,
        "week": day - DAY * day.weekday(),
        "month": day.replace(day=1),
        "quarter": date(day.year, day.month - (day.month - 1) % 3, 1),
        "year": date(day.year, 1, 1),
    }[unit]
    return first, _shift(first, unit, 1) - DAY


def _count(text: str) -> int:
    return int(text) if text.isdigit() else NUMBER_WORDS.get(text, 1)


def _rules(today: date) -> list[tuple[str, Callable[..., Days]]]:
    """Earlier rules win where two overlap."""

    def named_day(month: str, day: str, year: str | None) -> Days:
        return _whole("day", date(int(year or today.year), _MONTHS.index(month[:3]) + 1, int(day)))

    def named_month(month: str, year: str | None = None) -> Days:
        return _whole("month", named_day(month, "1", year)[0])

    def rolling(direction: str, count: str, unit: str) -> Days:
        other = _shift(today, unit, _count(count or "1") * (1 if direction == "next" else -1))
        return min(today, other), max(today, other)

    def weekday(direction: str | None, name: str) -> Days:
        ahead = (_WEEKDAYS.index(name) - today.weekday()) % 7
        return _whole("day", today + DAY * (ahead - 7 if direction == "last" else ahead))

    def moved(unit: str, count: int) -> Days:
        return _whole("day", _shift(today, unit, count))

    def quarter(number: str, year: str | None) -> Days:
        return _whole("quarter", date(int(year or today.year), int(number) * 3, 1))

    steps = {"last": -1, "previous": -1, "this": 0, "next": 1}
    near = {"day before yesterday": -2, "day after tomorrow": 2, "yesterday": -1, "tomorrow": 1}
    return [
        (r"(\d{4}-\d\d-\d\d)(?:t[\d:]+)?", lambda iso: _whole("day", date.fromisoformat(iso))),
        (rf"{_MONTH}\.? (?:the )?{_DAY_NUMBER}{_YEAR}", named_day),
        (rf"{_DAY_NUMBER} (?:of )?{_MONTH}{_YEAR}", lambda d, m, y: named_day(m, d, y)),
        (rf"{_MONTH},? (?:of )?((?:19|20)\d\d)", named_month),
        (rf"q([1-4]){_YEAR}", quarter),
        (rf"{_COUNT} {_UNIT} ago", lambda n, unit: moved(unit, -_count(n))),
        (rf"in {_COUNT} {_UNIT}", lambda n, unit: moved(unit, _count(n))),
        (rf"(last|past|next) {_COUNT} {_UNIT}", rolling),
        (rf"(past) (){_UNIT}", rolling),
        (
            r"(last|previous|this|next) (week|month|quarter|year)",
            lambda step, unit: _whole(unit, _shift(today, unit, steps[step])),
        ),
        (rf"({'|'.join(near)}|today)", lambda word: moved("day", near.get(word, 0))),
        (rf"(?:(last|next|this) )?({'|'.join(_WEEKDAYS)})", weekday),
        (rf"(?<!^)(?!(?<!in )(?<!since )(?<!of )(?<!for )may\b){_MONTH}", named_month),
        (
            r"(?:(?<=\bin )|(?<=since )|(?<=during )|(?<=before ))((?:19|20)\d\d)",
            lambda year: _whole("year", date(int(year), 1, 1)),
        ),
    ]


def periods(text: str, today: date) -> list[Period]:
    found: list[Period] = []
    for pattern, resolve in _rules(today):
        for match in re.finditer(rf"(?<![\w/.-]){pattern}\b(?![/.-]\w)", text, re.IGNORECASE):
            start, end = match.span()
            if any(start < other.span[1] and other.span[0] < end for other in found):
                continue
            with suppress(ValueError, OverflowError):
                first, last = resolve(*(group and group.lower() for group in match.groups()))
                before = _PREPOSITION.search(text[max(0, start - 40) : start])
                # "Friday" and "next Friday" each have two fair readings.
                ambiguous = bool(re.fullmatch(rf"(?i)(next )?({'|'.join(_WEEKDAYS)})", match[0]))
                preposition = before[1].lower() if before else ""
                if (
                    first > today
                    and not re.search(r"\d{4}", match[0])
                    and re.search(_MONTH, match[0], re.IGNORECASE)
                ):
                    looks_back = preposition == "since" or _PAST_TENSE.search(text)
                    if looks_back:
                        first, last = (
                            _shift(first, "year", -1),
                            _shift(last + DAY, "year", -1) - DAY,
                        )
                rolling = bool(re.search(rf"(?i)\b{_COUNT} {_UNIT}|^past ", match[0]))
                found.append(Period(match.span(), first, last, preposition, ambiguous, rolling))
    return sorted(found, key=lambda period: period.span)


def clock_times(text: str) -> list[tuple[time, Span]]:
    found = []
    for match in _CLOCK.finditer(text):
        if match[6]:
            hour, minute = (12 if match[6].lower() == "noon" else 0), 0
        elif match[3]:
            hour = int(match[1]) % 12 + (12 if match[3].lower() == "p" else 0)
            minute = int(match[2] or 0)
        else:
            hour, minute = int(match[4]), int(match[5])
            if hour < 12 and re.match(
                r"(?i) (in the (afternoon|evening)|tonight)", text[match.end() :]
            ):
                hour += 12
        with suppress(ValueError):
            found.append((time(hour, minute), match.span()))
    return found


def parse_instant(value: str, zone: tzinfo | None = None) -> tuple[date, time | None] | None:
    if not re.match(r"\d{4}-\d\d-\d\d", value):
        return None
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return None
    if zone and moment.tzinfo and date.min.year < moment.year < date.max.year:
        moment = moment.astimezone(zone)
    return moment.date(), moment.time() if len(value) > 10 else None


def resolved_dates(situation: Situation) -> list[str]:
    """Help for generators: what each phrase of time in the request comes to."""
    return [
        f"{situation.request[slice(*period.span)]} = {period.first}"
        + (f" to {period.last}" if period.last != period.first else "")
        for period in periods(situation.request, local_now(situation).date())
        if not period.ambiguous and situation.request[slice(*period.span)] != str(period.first)
    ]


def describe_now(situation: Situation) -> str:
    now = local_now(situation)
    return f"{calendar.day_name[now.weekday()]} {now:%Y-%m-%d %H:%M} ({situation.timezone})"


@cache
def zone_cities() -> dict[str, str]:
    """Each IANA zone that is named for a place, with that place."""
    areas = ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
    return {
        zone: zone.rpartition("/")[2].replace("_", " ")
        for zone in sorted(available_timezones())
        if zone.partition("/")[0] in areas
    }
