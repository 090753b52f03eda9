"""Numbers that are written as words in Chinese, Bengali and Tamil."""

import re
from collections.abc import Iterator

from goldcall.stages.checks.scripts import MARKS, any_of, spellings

_DIGITS = dict(zip("零一二三四五六七八九", range(10), strict=True)) | {
    "〇": 0,
    "两": 2,
    "兩": 2,
    "俩": 2,
}
_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8}
NUMERAL = f"[{''.join([*_DIGITS, *_POWERS])}]"
_MEASURE = (
    "[个個条條次行笔筆份项項位名张張件款种種本篇页頁层层封台家只块元人天日周週年秒岁倍袋包杯箱号段组列字克米]"
    "|小[时時]|分[钟鐘]|星期|公[斤里]|美元|欧元|英[里镑]"
)
_CHINESE = re.compile(
    rf"(?<![\d.])(?P<figure>\d+(?:\.\d+)?) ?(?P<power>[百千]?[万萬亿]|千(?![克米瓦]))"
    rf"|(?<!星期)(?<!礼拜)(?<![周週几数\d])(?P<whole>(?:(?!千[克米瓦]){NUMERAL})+)"
    rf"(?:点(?P<decimals>[零一二三四五六七八九]+)(?![十刻分]))?"
)
_LEADS_A_NUMBER = re.compile("(?:[第前为成到是于过足满加减乘除以]|百分之)$")
_SPELLED = {
    2: "দুই দু இரண்டு",
    3: "তিন மூன்று",
    4: "চার நான்கு",
    5: "পাঁচ ஐந்து",
    6: "ছয় ஆறு",
    7: "সাত ஏழு",
    8: "আট எட்டு",
    9: "নয়টি নয়টা ஒன்பது",
    10: "দশ பத்து",
    12: "বারো பன்னிரண்டு",
    15: "পনেরো பதினைந்து",
    20: "বিশ কুড়ি இருபது",
}
_VALUES = {form: n for n, each in _SPELLED.items() for w in each.split() for form in spellings(w)}
_IN_WORD = rf"[\w{MARKS}]"
_TENS_BEFORE = r"(?<!த்து )(?<!ற்று )(?<!শো )"
_HUNDREDS_AFTER = r"(?! (?:শ[োত]|হাজার|লাখ|நூறு|ஆயிர|லட்ச))"
_INDIC = re.compile(
    rf"(?<!{_IN_WORD}){_TENS_BEFORE}({any_of(' '.join(_VALUES))})(?:টি|টা|টো|জন)?"
    rf"(?!{_IN_WORD}){_HUNDREDS_AFTER}"
)


def chinese_value(text: str) -> int:
    """Raises ValueError for what is no one number, such as 三四 ("three or four")."""
    if text.isdecimal():
        return int(text)
    if not set(text) & set(_POWERS):
        if len(text) == 2 and text[0] not in "零〇":
            raise ValueError("a rough number")
        return int("".join(str(_DIGITS[each]) for each in text))
    if re.search("[一二两三四五六七八九]{2}|^[百千万萬亿]|十十", text):
        raise ValueError("a rough number")
    total = section = digit = 0
    for each in text:
        if each in _DIGITS:
            digit = _DIGITS[each]
        elif _POWERS[each] < 10**4:
            section, digit = section + (digit or 1) * _POWERS[each], 0
        else:
            total, section, digit = total + (section + digit) * _POWERS[each], 0, 0
    # 一百二 is 120, and 一百零二 is 102.
    return total + section + digit * (_POWERS.get(text[-2:-1], 10) // 10)


def spelled_numbers(text: str) -> Iterator[tuple[float, tuple[int, int]]]:
    """A lone 一 is an article, or part of a word: 一个, 一下, 看一看."""
    for match in _CHINESE.finditer(text):
        if match["figure"]:
            yield (
                round(float(match["figure"]) * chinese_value(f"一{match['power']}"), 6),
                match.span(),
            )
            continue
        whole, after = match["whole"], text[match.end() :]
        is_led = _LEADS_A_NUMBER.search(text[: match.start()][-3:])
        stands_alone = is_led and not re.match(r"(?![的时就吧了以和加减乘除])[^\W\d]", after)
        is_long = len(whole) > 1 and set(whole) & set(_POWERS)
        is_counting = whole not in "一零" and (
            re.match(f" ?(?:{_MEASURE})", after) or whole == "俩"
        )
        if not (is_counting or is_long or stands_alone):
            continue
        try:
            decimals = "".join(str(_DIGITS[each]) for each in match["decimals"] or "零")
            yield float(f"{chinese_value(whole[:16])}.{decimals}"), match.span()
        except ValueError:
            continue
    for match in _INDIC.finditer(text):
        yield _VALUES[match[1]], match.span()
