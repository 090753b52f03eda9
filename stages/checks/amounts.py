"""Amounts that take a little arithmetic: "half a dozen", "two and a half kilos", "两打"."""

import re
from collections.abc import Iterator

from goldcall.stages.checks.words import NUMBER_WORD, QUOTED, Number, Span, numbers

_FIXED = {
    r"half an? dozen|an? half[ -]dozen|半打": 6,
    r"(?:a|one) dozen and a half|一打半": 18,
    r"a baker.s dozen": 13,
    **{f"{digit}打(?![开印电算听])": 12 * n for n, digit in enumerate("一两三四五", 1)},
    r"(?:a|one) (?:pair|brace) of": 2,
    r"half an?(?= (?:kilo|hour|minute|day|lit|met|pound|mile))": 0.5,
    r"半(?=个?(?:小时|公斤|斤|天|分钟))": 0.5,
    r"a quarter of an?(?= (?:kilo|hour|lit|pound|mile))": 0.25,
    r"three[ -]quarters of an?(?= (?:kilo|hour|lit|pound|mile))": 0.75,
    r"一个半": 1.5,
}
# Each unit in the smallest of its kind.
_UNITS: list[dict[str, float]] = [
    {"grams?|g|克": 1, "kilo(?:gram)?s?|kg|公斤|千克": 1000, "斤": 500, "tonnes?|吨": 10**6},
    {"millilit(?:re|er)s?|ml|毫升": 1, "lit(?:re|er)s?|升": 1000},
    {
        "centimet(?:re|er)s?|cm|厘米": 1,
        "met(?:re|er)s?|米": 100,
        "kilomet(?:re|er)s?|km|公里": 10**5,
    },
    {
        "milliseconds?|ms|毫秒": 0.001,
        "seconds?|secs?|秒": 1,
        "minutes?|mins?|分钟": 60,
        "hours?|小时": 3600,
        "days?|天": 86_400,
        "weeks?|周|星期": 604_800,
        "fortnights?": 1_209_600,
    },
]
_SPOKEN_CLOCK = re.compile(
    rf"{QUOTED.pattern}|\b(?P<minutes>(?:a )?quarter|half(?= past)"
    r"|(?:five|ten|twenty(?:-five)?)(?: minutes|(?= past))) (?:(?P<to>to)|past) "
    rf"(?P<hour>{NUMBER_WORD}|[0-9][0-9]?)\b(?![:.][0-9])"
    r"|\b(?P<fortnight>a fortnight|(?<=[lp]ast )fortnight)\b",
    re.IGNORECASE,
)
RELATIVE = re.compile(
    r"(?i)\b(?:twice|double|triple|halve|half (?:as|of|that)|times (?:as|that)|as many again"
    r"|(?:\d+|one|two|three|four|five|ten) (?:\w+ )?(?:more|fewer|less|extra|higher"
    r"|lower)\b(?! than \d))"
    r"|翻[一了]?[倍番]|[两二三四五十\d]倍|一半|减半"
    r"|[多少][看要显示列给 ]{0,2}[一两三四五\d]+ ?[个条行次笔]"
)
"""An amount that is worked out from another."""
_CONVERTED = re.compile(
    r"(?i)\b(?:half|quarters?|thirds?|dozens?|score|gross|couple|pairs?|fortnights?|decades?|plus"
    r"|minus|percent|per cent|grand|million|kilo\w*|kg|grams?|pounds?|lbs?|ounces?|oz"
    r"|miles?|feet|foot|inch(?:es)?|lit(?:re|er)s?|gallons?|cents?|[kmg]i?b|fahrenheit|celsius"
    r"|hours?|weeks?|fingers?)\b|\d ?(?:%|k\b|kg\b|°)|[半斤吨磅折]"
    r"|[一两二三四五\d]打|百分之|公里|小时|加上|减去"
)


def amounts(text: str) -> list[Number]:
    """The numbers of the text, with a phrase in place of the numbers inside it."""
    phrases = [
        Number(value, match.span())
        for pattern, value in _FIXED.items()
        for match in re.finditer(rf"(?i)(?<![a-z])(?:{pattern})|(?=[^\0-~])(?:{pattern})", text)
    ]
    plain = numbers(text)
    for number in plain:
        start, end = number.span
        if more := re.match(r"(?i)( dozen| ?打(?![开印电算听]))|( and a half|个半)", text[end:]):
            value = number.value * 12 if more[1] else number.value + 0.5
            phrases.append(Number(value, (start, end + more.end())))
        elif re.match("(?:公斤|斤|小时|天|米|升)半", text[end:]):
            phrases.append(Number(number.value + 0.5, number.span))
    kept: list[Number] = []
    for number in (*phrases, *plain):
        if not any(
            number.span[0] < each.span[1] and each.span[0] < number.span[1] for each in kept
        ):
            kept.append(number)
    return sorted(kept, key=lambda number: number.span)


def with_plain_times(text: str) -> str:
    """ "A quarter to six" becomes "5:45", and "a fortnight" two weeks, outside quotations."""

    def plain(match: re.Match[str]) -> str:
        if not match["hour"]:
            return "two weeks" if match["fortnight"] else match[0]
        hour, spoken = numbers(match["hour"])[0].value, match["minutes"].lower()
        minutes = (
            15 if "quarter" in spoken else 30 if "half" in spoken else numbers(spoken)[0].value
        )
        hour, minutes = divmod(int(hour * 60 + (-minutes if match["to"] else minutes)), 60)
        # The hour before twelve noon is in the morning, so its "pm" would mislead.
        is_unclear = (hour == 11 and match["to"]) or not 0 <= hour <= 12
        return match[0] if is_unclear else f"{hour or 12}:{minutes:02}"

    return _SPOKEN_CLOCK.sub(plain, text)


def needs_arithmetic(text: str) -> bool:
    """Whether a right value may differ from every number in the text."""
    return bool(_CONVERTED.search(text) or RELATIVE.search(text))


def in_unit_of(parameter: str, text: str) -> Iterator[tuple[float, Span]]:
    """The text's amounts in the one unit that a parameter's name or description gives."""
    for units in _UNITS:
        named = [
            size
            for unit, size in units.items()
            if re.search(rf"(?i)(?<![a-z公千毫厘])(?:{unit})(?![a-z])", parameter)
        ]
        for number in amounts(text) if len(named) == 1 else []:
            for unit, size in units.items():
                if re.match(rf"(?i)[ 个-]?(?:{unit})(?![a-z])", text[number.span[1] :]):
                    yield number.value * size / named[0], number.span
