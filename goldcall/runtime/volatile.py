"""Mask the parts of a result that differ from run to run: times, fresh ids and hashes."""

import re
from datetime import UTC, datetime, timedelta
from functools import partial

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?(?:Z|UTC|GMT)?(?:[+-]\d\d:?\d\d)?)"
_TIME = (
    rf"\b\d{{4}}-\d\d-\d\d(?:[T ]{_CLOCK})?|\b\w{{3}} {_MONTH} +\d\d? \d{{4}} {_CLOCK}"
    r"|\b\d\d:\d\d:\d\d(?:\.\d+)?|\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b"
)
_DURATION = r"\b\d+(?:\.\d+)? ?ms\b"
CLOCK_READING = f"{_TIME}|{_DURATION}"
_DATED = re.compile(
    rf"\b(\d{{4}}-\d\d-\d\d)(?:(?=([T ]\d\d:\d\d):00(?![.,]0*[1-9]))?[T ]{_CLOCK})?"
)
# Released digests were made with these masks. Fresh ids are learnt, and need no shape here.
_PATTERNS = {
    "<id>": r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{24,64}\b"
    r"|\[secret [0-9a-f]{6}\]",
    "<time>": _TIME + r"|\b1\d{9}(?:\d{3})?(?:\.\d+)?\b",
    "<duration>": _DURATION,
}


def masked(text: str, chosen: str = "") -> str:
    """What stands in `chosen` stays."""

    def unless_chosen(mask: str, found: re.Match[str]) -> str:
        return found[0] if found[0] in chosen else mask

    for mask, pattern in _PATTERNS.items():
        text = re.sub(pattern, partial(unless_chosen, mask), text)
    return text


def masked_but_dates(text: str, chosen: str = "") -> str:
    """A server may have computed a date, or a time on the minute, from what it was sent."""

    def kept(found: re.Match[str]) -> str:
        is_set = found[2] and not shows_real_date(found[1], None)
        return found[1].replace("-", "/") + (found[2].replace(":", "h") if is_set else "")

    return masked(
        _DATED.sub(lambda each: each[0] if each[0] in chosen else kept(each), text), chosen
    )


def shows_real_date(text: str, frozen_at: datetime | None) -> bool:
    """libfaketime leaves some clocks running, such as a file's time of creation."""
    today = datetime.now(UTC)
    if frozen_at and abs(today - frozen_at) < timedelta(days=3):
        return False
    # Somewhere on Earth it is already tomorrow, or still yesterday.
    days = [today + timedelta(days=shift) for shift in (-1, 0, 1)]
    return any(f"{day:{form}}" in text for day in days for form in ("%Y-%m-%d", "%b %d %Y"))
