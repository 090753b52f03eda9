"""The cities that timezones are named for, in the scripts of a request. The names are CLDR's."""

import re
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from babel import Locale
from babel.dates import get_timezone_location

from goldcall.stages.checks.scripts import HAN, MARKS, UNSPACED, has_han, spellings
from goldcall.stages.checks.words import Span, find

_LOCALES = {
    HAN: ("zh", "zh_Hant"),
    "\u3040-\u30ff": ("ja",),
    "\u0400-\u04ff": ("ru",),
    "\u0600-\u06ff": ("ar",),
    "\u0900-\u097f": ("hi",),
    "\u0980-\u09ff": ("bn",),
    "\u0b80-\u0bff": ("ta",),
    "\u0e00-\u0e7f": ("th",),
    "\uac00-\ud7af": ("ko",),
}
_ALSO_CALLED = {
    "Asia/Shanghai": "北京",
    "Asia/Tokyo": "টোকিয়ো டோக்யோ",
    "Europe/Oslo": "ওসলো ஒஸ்லோ ஆஸ்லோ",
    "America/New_York": "নিউইয়র্ক",
    "UTC": "协调世界时 世界协调时 世界标准时间",
}
_ORDINARY_WORDS = {"中心", "中央", "东方", "東方", "复活节", "復活節", "圣诞", "聖誕"}


@cache
def zone_cities() -> dict[str, str]:
    """Each IANA zone that is named for a place, with that place."""
    areas = ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
    return {
        zone: zone.rpartition("/")[2].replace("_", " ")
        for zone in sorted(available_timezones())
        if zone.partition("/")[0] in areas
    }


@cache
def _gazetteer(locales: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, list[str]]]:
    named = [(name, zone) for zone, names in _ALSO_CALLED.items() for name in names.split()]
    zones: dict[str, list[str]] = {}
    for locale in map(Locale.parse, locales):
        # Countries are listed so that 罗马尼亚 (Romania) is not taken for 罗马 (Rome).
        zones |= {name: [] for name in locale.territories.values() if has_han(name)}
        named += [
            (get_timezone_location(ZoneInfo(zone), locale, return_city=True), zone)
            for zone in zone_cities()
        ]
    for name, zone in named:
        if not name.isascii() and len(name) > 1 and name not in _ORDINARY_WORDS:
            # A Tamil case ending takes the place of the last sign.
            for form in spellings(name.removesuffix("\u0bcd")):
                zones.setdefault(form, []).append(zone)
    names = "|".join(map(re.escape, sorted(zones, key=len, reverse=True)))
    return re.compile(rf"(?:(?=[{UNSPACED}])|(?<![\w{MARKS}]))(?:{names})"), zones


def locales_of(text: str) -> tuple[str, ...]:
    used = (names for script, names in _LOCALES.items() if re.search(f"[{script}]", text))
    return tuple(name for names in used for name in names)


@lru_cache(maxsize=1024)
def named_places(text: str) -> tuple[tuple[Span, list[str]], ...]:
    """Each city that is not in Latin letters, with the zones that are named for it."""
    if not (locales := locales_of(text)):
        return ()
    pattern, zones = _gazetteer(locales)
    return tuple((m.span(), zones[m[0]]) for m in pattern.finditer(text) if zones[m[0]])


def find_zone(zone: str, text: str) -> list[Span]:
    """Where the text names the zone or its city, in any script."""
    city, wanted = zone_cities().get(zone, "UTC"), zone if zone in zone_cities() else "UTC"
    translated = [span for span, zones in named_places(text) if wanted in zones]
    return [*find(zone, text), *find(city, text), *translated]


def find_city(city: str, text: str) -> list[Span]:
    """Where the text has an English city's name in another script."""
    return [
        span
        for span, zones in named_places(text)
        if city in map(zone_cities().get, zones) and text[slice(*span)] != "北京"
    ]
