"""Find times of day, their zones, and spans of hours in Chinese text."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, time, timedelta
from zoneinfo import ZoneInfo

from goldcall.stages.checks.chinese import relations
from goldcall.stages.checks.chinese.phrases import DIGIT, SMALL
from goldcall.stages.checks.clocks import Clock, Length, Zone, read_clocks, read_lengths, zone_at
from goldcall.stages.checks.numerals import chinese_value
from goldcall.stages.checks.places import named_places
from goldcall.stages.checks.scripts import HAN, plain
from goldcall.stages.checks.words import Span

PART_OF_DAY = "凌晨|清晨|早[上晨]|[上中正下]午|傍晚|晚[上间]|夜[里间晚]|[半深午]夜"
_MINUTE = r"(?:\d\d?|零?[一二三四五六七八九]|[二三四五]?十[一二三四五六七八九]?)"
_WITHOUT_HALF = r"(?!\d| ?[ap]\.?m\b)"
_CLOCK = re.compile(
    rf"(?:(?P<part>{PART_OF_DAY})的? ?)?(?:差(?P<short>{_MINUTE}分|一刻)钟?)?"
    rf"(?:(?<![\d第.:])(?<!\dt)(?<!(?:utc|gmt)[+-])(?<!t\d\d:\d\d[+-])(?<!:\d\d:\d\d[+-])"
    rf"(?P<hours>\d\d?):(?P<minutes>\d\d)(?::\d\d)?{_WITHOUT_HALF}"
    rf"|(?<![\d第.十])(?P<hour>{SMALL}|[两零]) ?(?P<mark>点|时(?![间区候]))"
    rf"(?P<rest>[半整钟]|[一三]刻|差(?:{_MINUTE}分|一刻)| ?{_MINUTE} ?分钟?"
    rf"|(?=\d\d|零|.?十){_MINUTE}(?![个条次]))?)"
    r"|(?P<word>中午|正午|午夜)"
)
_EVENING = re.compile("晚[饭餐宴会]|聚[餐会]|电影|音乐会|喝酒")
_NO_PLACES = re.compile("当地|本地|开始|结束|提交|会议|开会|截止|我的|这边|[的把将个下改]$")
_AMOUNT = rf"(?:\d{{1,4}}(?:\.\d\d?)?|{DIGIT}{{1,5}})"
_LENGTH = re.compile(
    rf"(?:(?P<lead>过去|最近|近|未来|接下来)的? ?)?(?<!{DIGIT}|[点.差])(?={DIGIT}|半)"
    rf"(?:(?P<hours>{_AMOUNT})? ?个?(?P<half>半)?个?(?:小时|钟头)(?P<late_half>半)?)?"
    rf"(?:(?P<minutes>{_AMOUNT}) ?分钟|(?P<quarters>[一三])刻钟)?(?<=[时头钟半])"
    r"(?:[之以]?(?P<trail>[前后]))?"
)
GLUE = re.compile(rf"(?:当天|那天)?[ ,的]*(?:[从在]|[{HAN}]{{2,6}}时间)? ?")
"""Between a day and its time."""


def _zone_of(request: str, span: Span) -> Zone | None:
    for (start, end), zones in named_places(request):
        if start <= span[1] == end or start == span[0] < end:
            return Zone((start, end), UTC if zones == ["UTC"] else ZoneInfo(zones[0]))
    return None


def zone_before(request: str, position: int) -> Zone | None:
    """As in 东京时间9点, 东京的9点 and UTC 9点."""
    lead = relations.readable(request)[:position]
    if utc := re.search(r"(?<![a-z])(?:utc|gmt)(?:[+-][\d:]+)?(?= ?(?:时间)?的? ?$)", lead):
        zone = zone_at(f" {plain(request)[utc.start() : utc.end()].upper()}", 0)
        return Zone(utc.span(), zone.rules if zone else None)
    tail = re.search("(?:那边|当地)? ?(时间)?的? ?$", lead)
    assert tail
    if zone := _zone_of(request, (tail.start(), tail.start())):
        return zone if zone.span[1] == tail.start() else None
    name = re.search(f"[{HAN}]{{2}}$|[a-z][a-z/_]+$", lead[: tail.start()])
    if name and name[0].isascii() and (tail[1] or "/" in name[0]):
        known = zone_at(f" {request[slice(*name.span())]} time", 0)
        return Zone(name.span(), known.rules if known else None)
    return Zone(name.span(), None) if name and tail[1] and not _NO_PLACES.search(name[0]) else None


def zone_after(request: str, position: int) -> Zone | None:
    note = re.compile(r" ?\([^()]{2,20}(?=\))").match(relations.readable(request), position)
    return zone_before(request, note.end()) if note else zone_at(plain(request), position)


def stray_zone(request: str) -> Zone | None:
    """A zone that the request names somewhere. Code cannot tell what it applies to."""
    for match in re.finditer("时间|时区|utc|gmt", relations.readable(request)):
        zone = zone_before(request, match.start() if match[0] == "时区" else match.end())
        if zone and (zone.rules or match[0] == "时区"):
            return Zone(zone.span, None)
    return None


def _minutes(words: str) -> int:
    number = words.strip("差分钟整 ")
    size = {"": 0, "半": 30, "一刻": 15, "三刻": 45}.get(number)
    return (chinese_value(number) if size is None else size) * (-1 if "差" in words else 1)


def _hours(hour: int, part: str, *, is_padded: bool, may_be_late: bool) -> list[int]:
    """Counted from the day's first midnight, so the 1 of 今晚1点 is 25."""
    if hour > 12:
        return [hour]
    if re.search("[半深午]夜$", part) and (hour < 6 or hour == 12):
        return [24 + hour % 12] if re.match("[今昨明前]", part) else [hour % 12, 24 + hour % 12]
    if re.search("[晚夜]", part):
        is_late = (hour < 5 or hour == 12) or "凌晨" in part
        return [24 + hour % 12 if is_late else hour + 12]
    if "凌晨" in part and hour == 12:
        return [0, 24]
    if "下午" in part or (re.search("[中正]午", part) and hour < 4):
        return [hour % 12 + 12]
    if part or is_padded or hour in (0, 12):
        return [hour]
    return [hour, *[hour + 12] * (hour < 8 or may_be_late)]


def _clock(request: str, text: str, match: re.Match[str]) -> Clock | None:
    (start, end), before = match.span(), text[: match.start()]
    of_day = re.search("[今昨明前][晚早夜](?= ?$)", before)
    part = (of_day[0] if of_day else "") + (match["part"] or match["word"] or "")
    written = match["hours"] or match["hour"] or "12"
    zone = zone_before(request, start) or zone_after(request, end)
    is_plain = not (part or match["rest"] or match["short"] or match["hours"])
    # 快一点 is "a bit faster", and 为5时 is "when it is 5".
    if (
        is_plain
        and (written == "一" or match["mark"] == "时")
        and not re.search("[日号] ?$|时间$", before)
    ):
        return None
    if match["hours"] and not re.search(
        rf"[{HAN}][ \d:/(,-]*\0|\0[ \d:),-]*[{HAN}]", f"{before}\0{text[end:]}"
    ):
        return None
    minutes = (
        int(match["minutes"] or 0) + _minutes(match["rest"] or "") - _minutes(match["short"] or "")
    )
    hours = _hours(
        chinese_value(written),
        part,
        is_padded=written[0] == "0",
        may_be_late=bool(_EVENING.search(text)),
    )
    if chinese_value(written) > 24 or minutes > 59:
        return None
    totals = [60 * hour + minutes for hour in hours]
    readings = tuple(dict.fromkeys(time(*divmod(total % 1440, 60)) for total in totals))
    is_bare = is_plain and not (zone or written.isdecimal())
    is_noted = bool(zone and zone.span[0] >= end)
    closing = text.find(")", end) + 1 if is_noted and "(" in text[end : end + 2] else 0
    last = max(end, closing, zone.span[1] if zone else 0)
    lead = relations.preposition_around(text, (start, last))
    steps = tuple(dict.fromkeys(total // 1440 for total in totals))
    return Clock(match.span(), readings, lead, zone, is_bare, days_on=steps)


def _joined(text: str, one: Clock, other: Clock) -> list[Clock]:
    gap = text[one.span[1] : other.span[0]]
    is_between = gap.strip() in ("和", "与") and text.startswith("之间", other.span[1])
    is_slip = relations.CORRECTION.fullmatch(gap)
    if not (is_slip or is_between or relations.RANGE.fullmatch(gap)):
        return [one, other]
    ends, start = other.readings, one.readings[0]
    if (
        re.match(rf"(?!0){DIGIT}", text[other.span[0]])
        and len(one.readings) == 1
        and ends[0].hour <= 12
    ):
        # The 4 of 下午2点到4点 is the next such hour, and a correction keeps the half of the day.
        halves = [ends[0].replace(hour=ends[0].hour % 12 + half) for half in (0, 12)]
        following = next((each for each in halves if each > start), halves[0])
        ends = (halves[start.hour >= 12] if is_slip else following,)
    zone = one.zone or other.zone
    other = replace(other, readings=ends, zone=other.zone or zone, is_bare=False)
    if is_slip:
        span, lead = (one.span[0], other.span[1]), other.preposition or one.preposition
        return [replace(other, span=span, preposition=lead)]
    return [
        replace(one, preposition="starting", zone=zone, is_bare=False),
        replace(other, preposition="through", opened=start),
    ]


def read_chinese_clocks(request: str) -> list[Clock]:
    """With those that are written in English."""
    text, found = relations.readable(request), list[Clock]()
    for match in _CLOCK.finditer(text):
        with suppress(ValueError):
            if clock := _clock(request, text, match):
                found[-1:] = _joined(text, found[-1], clock) if found else [clock]
    for clock in read_clocks(relations.without_han(plain(request), [each.span for each in found])):
        lead = clock.preposition or relations.preposition_around(text, clock.span)
        zone = clock.zone or zone_before(request, clock.span[0])
        found.append(replace(clock, preposition=lead, zone=zone))
    return sorted(found, key=lambda clock: clock.span)


def read_chinese_lengths(request: str) -> list[Length]:
    """With those that are written in English."""

    def amount(written: str | None) -> float:
        return float(written) if written and written.isascii() else chinese_value(written or "0")

    found = read_lengths(request)
    for match in _LENGTH.finditer(relations.readable(request)):
        with suppress(ValueError, KeyError):
            hours = amount(match["hours"]) + 0.5 * bool(match["half"] or match["late_half"])
            minutes = amount(match["minutes"]) + 15 * amount(match["quarters"])
            lead = match["lead"] and ("next" if "来" in match["lead"] else "last")
            word = lead or {"前": "ago", "后": "in"}.get(match["trail"], "")
            if hours or minutes:
                found.append(Length(match.span(), timedelta(hours=hours, minutes=minutes), word))
    return found
