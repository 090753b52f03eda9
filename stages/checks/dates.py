"""Whether a date argument is the right end of a period that the request names."""

from datetime import date, datetime, time
from typing import Literal

from goldcall.stages.checks.time import DAY, Period

Side = Literal["start", "end", "either", "point"]
MIDNIGHT, LAST_MINUTE = time(0, 0), time(23, 59)
_STARTS = {"start", "from", "since", "after", "begin", "min", "earliest"}
_ENDS = {"end", "to", "until", "before", "max", "latest"}
OPEN_AT_END = ("since", "after", "from", "starting", "between", "on or after")
OPEN_AT_START = ("before", "until", "till", "through", "to", "by", "and", "on or before")


def side_of(name_words: set[str]) -> Side:
    return "start" if name_words & _STARTS else "end" if name_words & _ENDS else "point"


def fits(
    period: Period, side: Side, day: date, clock: time | None, stated: list[time], now: datetime
) -> bool:
    """`stated` are the times of day in the request."""
    minute = clock and clock.replace(second=0, microsecond=0)
    at_this_hour = period.rolling and minute == now.time().replace(second=0, microsecond=0)
    if minute is not None and (minute in stated or at_this_hour):
        if side == "start":
            return day == period.first and period.preposition not in OPEN_AT_START
        if side == "end":
            return day == period.last and period.preposition not in ("since", "after")
        return day in (period.first, period.last)
    opens, closes = minute in (None, MIDNIGHT), minute in (None, LAST_MINUTE)
    at_first = (opens and day == period.first) or (closes and day == period.first - DAY)
    at_last = (closes and day == period.last) or (opens and day == period.last + DAY)
    if side == "either":
        return at_first or at_last
    if side == "point":
        return opens and day == period.first == period.last
    if side == "start":
        if period.preposition == "after":
            return at_last
        return period.preposition not in OPEN_AT_START and opens and day == period.first
    if period.preposition == "before":
        return at_first
    # "Commits from last month" is a closed range.
    return (period.preposition == "from" or period.preposition not in OPEN_AT_END) and at_last
