"""What the small words of Chinese, Bengali and Tamil tell about the values beside them."""

import re
from collections.abc import Iterator

from goldcall.stages.checks.numerals import NUMERAL
from goldcall.stages.checks.places import named_places
from goldcall.stages.checks.scripts import HAN, LITERAL, any_of, has_han, is_unread, plain
from goldcall.stages.checks.words import Span

OPENING, CLOSING = "\"'“‘`「『《", "\"'”’`」』》"
_AND = r"(?:、|以及|还有|[和与與及跟]|(?<= )(?:ও|এবং|আর|மற்றும்)(?= ))"
LIST_JOINT = rf"(?: ?(?:文件夹?|分支|目录|表)?[,，]? ?{_AND} ?)"
_ONE = "[个個条條次行笔筆份项項位名天周年]"
MEANS_ONE = rf"最[新近后後早]|上次|一{_ONE}|第一|首[个条行]|সর্বশেষ|শেষ|একট[িা]|கடைசி|ஒரு"
JUST_ONE = r"(?:最[新近后後]的?那?|上|第)一[个個条條次行笔筆]|最[新近后後]的?那[个個条條次笔筆]"
_MEASURE_OF_TIME = re.compile(
    r" ?(?:个?(?:小[时時]|钟头|星期|礼拜|月|季度)|分[钟鐘]|[秒天日周週年号點点]"
    r"|দিন|সপ্তাহ|মাস|বছর|ঘ[ণন]্টা|মিনিট|நாட்|நாள|வார|மாத|ஆண்ட|மணி|நிமிட)"
)
_CLOCK = (
    rf" ?(?:时间|時間)?的? ?(?:[今明昨][天晚早])?(?:[上下中]午|[早晚]上|凌晨)? ?"
    rf"(?:\d+:\d\d|(?:\d+|{NUMERAL}+) ?[点點])"
)
_ASKS_THE_TIME = r" ?(?:那边|那里|当地)?的?(?:时间|時間)?(?:会?是)?的?(?:几点|幾點|什么时[间候])"
_ENDS_AT = re.compile(
    rf"(?:(?<![找看收提得遇想用查搜])[到至]|[移搬挪放][进入]|[名换算转改][为為成叫]) ?[{OPENING}]?$"
)
_STARTS_AT = re.compile(rf"[从從] ?[{OPENING}]?$")
_FROM_AFTER = re.compile(
    rf"[{CLOSING}]?(?: (?:সম{any_of('য়')} )?থেকে|[^ ]{{0,4}} ?[^ ]{{0,4}}ிருந்து)"
)
# The choices that tools commonly offer, which a translated request does not keep in English.
_CHOICES = {
    "local": "本地|লোকাল|স্থানীয|உள்ளூர்",
    "remote": "远程|远端|遠端|রিমোট|தொலைநிலை",
    "all": "所有|全部|সব |সমস্ত|அனைத்து|எல்லா",
    "size": "大小|体积|আকার|அளவ",
    "name": "名称|名字|文件名|নাম|பெயர",
}


def translates(value: str, text: str) -> bool:
    return value in _CHOICES and bool(re.search(_CHOICES[value], text))


def points_away(text: str, span: Span, *, is_source: bool) -> bool:
    """Whether the words around a source make it a target, or the other way round."""
    before, after = text[: span[0]][-12:], plain(text[span[1] :][:80])
    has_clock = bool(re.match(_CLOCK, after))
    if is_source:
        return not has_clock and bool(_ENDS_AT.search(before) or re.match(_ASKS_THE_TIME, after))
    goes_on = bool(_STARTS_AT.search(before) and re.match("[^,。;?]*[到至成]", after))
    return goes_on or has_clock or bool(_FROM_AFTER.match(after) and "পার্থক্য" not in text)


def is_no_count(text: str, span: Span) -> bool:
    """A length of time, or a place in an order."""
    is_place = text[: span[0]].rstrip().endswith("第")
    return is_place or bool(_MEASURE_OF_TIME.match(text, span[1]))


def may_spell_a_number(text: str, value: float) -> bool:
    """Whether the value may be there in words that code does not read."""
    is_part = value in (0.5, 6, 12, 30) and "半" in text
    return (
        is_part
        or is_unread(text)
        or bool(re.search("[几幾]十|[十好]几|[两三][三四五][个条次行]", text))
    )


def is_cut_short(value: str, text: str, end: int) -> bool:
    """With no spaces, only a quotation mark or a stop shows where a long value ends."""
    is_long = len(re.findall(f"[{HAN}]", value)) > 3
    return is_long and bool(re.match(f"[{HAN}]{{2}}", text[end - 1 :]))


def is_english(text: str) -> bool:
    """Elsewhere, a capital at the start of a sentence is a name's own."""
    if not (has_han(text) or is_unread(text)):
        return True
    # One foreign name does not make an English request foreign.
    english = re.findall(r"(?<= )[a-z]+(?= )", text)
    return text[0].isascii() and len(english) >= len(
        re.findall(r"[^\0-\u2fff]|[\u0370-\u1fff]", text)
    )


def unused_places(rest: str) -> Iterator[tuple[Span, bool]]:
    """Each city, and whether it surely is one: with endings, a short name may start any word."""
    for (start, end), _ in named_places(rest):
        yield (start, end), has_han(rest[start:end]) or end - start > 4


def loose_ends(rest: str, used: str) -> Iterator[Span]:
    """What may be a further value: a word that is listed with a used one, or a file's name."""
    word = rf"{LITERAL}+|(?![它其我你他她这那当目现所])[{HAN}]{{2}}"
    patterns = (
        rf"{used}[{CLOSING}]?{LIST_JOINT}[{OPENING}]?({word})",
        rf"(?<!{LITERAL})({LITERAL}+)[{CLOSING}]?{LIST_JOINT}[{OPENING}]?{used}",
        rf"([{HAN}]{{2}})、[{OPENING}]?{used}",
        rf"([{HAN}]{{1,4}}\.[a-z]{{2,4}})",
    )
    for pattern in patterns:
        yield from (match.span(1) for match in re.finditer(pattern, rest))
