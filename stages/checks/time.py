"""The item's frozen clock, and what the dates and times in its request come to."""

import re
from datetime import date, datetime, time

from goldcall.schemas.items import Situation
from goldcall.stages.checks.clocks import clock_times
from goldcall.stages.checks.days import DAY
from goldcall.stages.checks.periods import Period, periods
from goldcall.stages.checks.places import zone_cities
from goldcall.stages.checks.timeline import Timeline, show

__all__ = [
    "DAY",
    "Period",
    "clock_times",
    "parse_instant",
    "parse_stamp",
    "periods",
    "resolved_dates",
    "zone_cities",
]


def parse_stamp(value: str) -> date | datetime | None:
    if not re.match(r"\d{4}-\d\d-\d\d", value):
        return None
    try:
        return datetime.fromisoformat(value) if len(value) > 10 else date.fromisoformat(value)
    except ValueError:
        return None


def parse_instant(value: str) -> tuple[date, time | None] | None:
    stamp = parse_stamp(value)
    if isinstance(stamp, datetime):
        return stamp.date(), stamp.time()
    return (stamp, None) if stamp else None


def resolved_dates(situation: Situation) -> list[str]:
    """Help for generators: what each phrase of time comes to, if it has one reading."""
    line = Timeline(situation)
    found = [(each.span, show(each.readings[0])) for each in line.periods if not each.ambiguous]
    instants: dict[tuple[int, int], list[str]] = {}
    for moment in line.moments:
        if len(moment.readings) == 1 and (not moment.zone or moment.zone.rules):
            zone = moment.zone.rules if moment.zone else line.now.tzinfo
            instants.setdefault(moment.span, []).append(show(moment.readings[0], zone))
    found += [(span, " to ".join(ends)) for span, ends in instants.items()]
    phrases = [(situation.request[slice(*span)], meaning) for span, meaning in sorted(found)]
    return [
        f"{phrase} = {meaning}" for phrase, meaning in phrases if not phrase.startswith(meaning)
    ]
