"""Find times of day, their zones, and spans of hours in a request."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import time, timedelta, timezone, tzinfo
from functools import cache
from itertools import pairwise
from zoneinfo import ZoneInfo

from goldcall.stages.checks.periods import CORRECTION, lowered, preposition_before
from goldcall.stages.checks.phrases import TO, count_of
from goldcall.stages.checks.places import zone_cities
from goldcall.stages.checks.words import NUMBER_WORD, Span

_CLOCK = re.compile(
    r"(?:(?<![\w:])|(?<=\dt))(?<!t\d\d:\d\d[+-])(?<!t\d\d:\d\d:\d\d[+-])(?<!(?:utc|gmt)[+-])"
    r"(?:(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])\.?m\b"
    r"|(?P<hours>\d\d?):(?P<minutes>\d\d)(?::\d\d)?|(?:12 )?(?P<word>noon|midday|midnight)\b"
    rf"|(?P<bare>(?<=\bat )\d\d?(?![\w:%]|[.,/-]\d)"
    rf"|\d\d?(?= o'clock|(?:{TO}| and )[\d:]{{1,5}} ?[ap]\.?m\b))"
    r"(?: o'clock)?)"
)
_PART_OF_DAY = re.compile(r"\b(?:(morning)|afternoon|evening|tonight|night)\b")
_EVENING = re.compile(r"\b(?:dinner|supper|drinks|party|concert|movie|table for)\b")
_ZONE = re.compile(
    r"(?:,? \(?(?:UTC|GMT)|(?:(?<=T\d\d:\d\d)|(?<=T\d\d:\d\d:\d\d))(?=[+-]\d))"
    r"(?P<offset>[+-]\d\d?(?::\d\d)?)?\)?|Z\b"
    r"|,? \(?(?:(?P<id>[A-Z][a-z]+/[\w/]+)|(?P<short>[A-Z]{1,3}T)\b"
    r"|(?:in )?(?P<place>(?:[A-Z][a-z]+ ){1,3}|[a-z]+ )[Tt]ime\b"
    r"|in (?P<city>[A-Z][a-z]+(?: [A-Z][a-z]+)?))\)?"
)
_REGIONS = {"eastern": "New_York", "pacific": "Los_Angeles", "central": "Chicago"}
_REGIONS |= {"et": "New_York", "pt": "Los_Angeles", "ct": "Chicago"}
_AMOUNT = rf"(?:\d{{1,4}}(?:\.\d{{1,2}})?|half an|an?|{NUMBER_WORD})"
_PIECE = re.compile(
    rf"({_AMOUNT})( and a half)?[ -](h|m)(?:ours?|rs?|inutes?|ins?)\b( and a half)?"
)
_LENGTH = re.compile(
    r"(?<![\w.-])(?:(?P<lead>in|last|past|next) )?"
    rf"(?P<length>{_PIECE.pattern}(?: (?:and )?{_PIECE.pattern})?|(?<=t )hour\b)"
    r"(?: (?P<trail>ago|from now))?"
)


@dataclass(frozen=True)
class Zone:
    span: Span
    rules: tzinfo | None
    """None for a name that code does not know: "Mumbai time", "CST"."""


@dataclass(frozen=True)
class Clock:
    span: Span
    readings: tuple[time, ...]
    preposition: str
    zone: Zone | None
    is_bare: bool
    """The 9 of "at 9" is a time only beside a day."""
    opened: time | None = None
    """The start of the range that this time closes."""
    days_on: tuple[int, ...] | None = None
    """How many days after its date it may fall, where its own words tell: 晚上12点."""


@dataclass(frozen=True)
class Length:
    span: Span
    length: timedelta
    word: str
    """As in "in 2 hours", "2 hours ago" and "last 2 hours". Empty in "for 2 hours"."""


@cache
def _zones_by_name() -> dict[str, str]:
    names = {name.lower(): zone for zone, city in zone_cities().items() for name in (zone, city)}
    return names | {name: f"America/{city}" for name, city in _REGIONS.items()}


def zone_at(request: str, position: int) -> Zone | None:
    if not (match := _ZONE.match(request, position)):
        return None
    name = (match["id"] or match["short"] or match["place"] or match["city"] or "").strip().lower()
    if known := _zones_by_name().get(name):
        # In "What is 3pm in Tokyo?", Tokyo may be where the answer is wanted.
        if " in " in match[0] and re.search(r"(?i)\b(what|convert)", request[:position][-60:]):
            return Zone(match.span(), None)
        return Zone(match.span(), ZoneInfo(known))
    if name:
        is_zone = not match["city"] and not (match["place"] or "").islower()
        return Zone(match.span(), None) if is_zone else None
    hours, _, minutes = (match["offset"] or "+0").partition(":")
    offset = timedelta(hours=int(hours), minutes=int(hours[0] + (minutes or "0")))
    return Zone(match.span(), timezone(offset) if abs(offset).days == 0 else None)


def stray_zone(request: str) -> Zone | None:
    """A zone that the request names somewhere. Code cannot tell what it applies to."""
    for match in re.finditer(r"(?<= )(?:[A-Z][a-z]+ ){1,2}time\b|\b(?:UTC|GMT)\b", request):
        zone = zone_at(request, match.start() - 1)
        if zone and zone.rules:
            return Zone(zone.span, None)
    return None


def _readings(match: re.Match[str], text: str) -> tuple[time, ...]:
    if match["word"]:
        return (time(0 if match["word"] == "midnight" else 12),)
    written = match["hour"] or match["hours"] or match["bare"]
    hour, minute = int(written), int(match["minute"] or match["minutes"] or 0)
    if match["half"]:
        return (time(hour % 12 + 12 * (match["half"] == "p"), minute),)
    if not 1 <= hour <= 11 or written[0] == "0":
        return (time(hour, minute),)
    if part := _PART_OF_DAY.search(text, max(0, match.start() - 16), match.end() + 20):
        is_early = part[1] or ("night" in part[0] and hour < 5)
        return (time(hour if is_early else hour + 12, minute),)
    # "At 9" is the morning; "at 5" may well be the afternoon.
    may_be_late = hour < 8 or bool(_EVENING.search(text, max(0, match.start() - 80), match.end()))
    return (time(hour, minute), *[time(hour + 12, minute)] * may_be_late)


def read_clocks(request: str) -> list[Clock]:
    text = lowered(request)
    found: list[Clock] = []
    for match in _CLOCK.finditer(text):
        # The last full stop of "p.m." stands between the time and its zone.
        zone = zone_at(
            request, match.end() + text.startswith("m.", match.end() - 1) * ("." in match[0])
        )
        with suppress(ValueError):
            lead = preposition_before(text, match.start())
            span, readings = match.span(), _readings(match, text)
            is_bare = bool(match["bare"])
            if found and CORRECTION.fullmatch(text, found[-1].span[1], span[0]):
                slip = found.pop()
                span, lead = (slip.span[0], span[1]), lead or slip.preposition
            found.append(Clock(span, readings, lead, zone, is_bare))
    for place, following in pairwise(range(len(found))):
        one, other = found[place], found[following]
        gap = text[one.zone.span[1] if one.zone else one.span[1] : other.span[0]]
        is_range = re.fullmatch(TO, gap) and other.preposition + gap != " to "
        if is_range or (gap, one.preposition) == (" and ", "between"):
            start, end = one.readings, other.readings
            if text[other.span[1] - 1] == "m" and re.fullmatch(
                r"[1-9][\d:]*", text[slice(*one.span)]
            ):
                # The 2 of "2 to 4pm" is the last such hour before the end.
                halves = [start[0].replace(hour=start[0].hour % 12 + half) for half in (0, 12)]
                start = (max((each for each in halves if each < end[0]), default=halves[1]),)
            if len(start) == 1:
                end = tuple(each for each in end if each > start[0])[:1] or end
            zone = one.zone or other.zone
            found[place] = Clock(one.span, start, "starting", zone, is_bare=False)
            found[following] = replace(
                other, readings=end, preposition="through", zone=other.zone or zone, opened=start[0]
            )
    return found


def clock_times(text: str) -> list[tuple[time, Span]]:
    return [(clock.readings[0], clock.span) for clock in read_clocks(text) if not clock.is_bare]


def read_lengths(request: str) -> list[Length]:
    found = []
    for match in _LENGTH.finditer(lowered(request)):
        minutes = 60.0 * (match["length"] == "hour")
        for amount, half, unit, late_half in _PIECE.findall(match["length"]):
            number = float(amount) if amount[0].isdigit() else count_of(amount)
            number += 0.5 * (bool(half or late_half) - (amount == "half an"))
            minutes += number * (60 if unit == "h" else 1)
        word = match["trail"] or match["lead"] or ""
        found.append(Length(match.span(), timedelta(minutes=minutes), word))
    return found
