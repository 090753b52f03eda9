"""The Chinese words around a day or a time that say since, until, between, or "no, I mean"."""

import re

from goldcall.stages.checks.chinese.phrases import DIGIT, TO
from goldcall.stages.checks.periods import lowered
from goldcall.stages.checks.scripts import HAN, plain
from goldcall.stages.checks.words import Span

_SIMPLIFIED = str.maketrans(
    "週個點號後來從過這時間鐘禮兩現開為內於與們對當",
    "周个点号后来从过这时间钟礼两现开为内于与们对当",
)
_COUNTS = r"(?:含|包[括含]|算上?)"
_THAT_DAY = rf"(?:当[天日]|[这那该]一?[天日]|{DIGIT}+[日号])?(?:在内)?"
_INCLUSION = (
    rf"(?:[ ,]?\((不)?{_COUNTS}{_THAT_DAY}\)|,(不)?{_COUNTS}(?:当[天日]|[这那该]一?[天日]))"
)
_AFTER = re.compile(
    rf"(?:当天|那天|这天)?{_INCLUSION}? ?(?:"
    r"(?P<since>以来|起(?![草来])|开始|往后|(?:一直)?(?:至今|迄今|到现在|到目前|到今(?![天年日早晚])))"
    r"|(?P<on_or_after>[及或](?:其|[之以])后)|(?P<on_or_before>[及或](?:其|[之以])前)"
    rf"|(?P<after>[之以过]后|后(?![端台续面缀]| ?{DIGIT}))"
    rf"|(?P<before>[之以]前|前(?![端台往面缀]| ?{DIGIT}))"
    r"|(?P<until>为止|截止))?"
)
_BEFORE = re.compile(
    r"(?:(?P<until>截至到?|截止[到至]?|直到|直至)|(?P<by>最晚|最迟|不[晚迟]于)"
    r"|(?P<on_or_after>不早于)"
    r"|(?P<before>早于)|(?P<after>晚于)|(?P<since>自从|(?<![来各])自)|(?P<from>从))在? ?$"
)
RANGE = re.compile(rf"(?:{_INCLUSION})? ?(?:起|开始)?,?{TO}")
CORRECTION = re.compile(
    r"(?:以来|起|开始|[之以]?[前后])?(?:的[^,。]{0,6})?"
    r"(?:[ ,。.…—!-]{0,4}[哦啊呃噢]?(?:不对|不是?(?=[ ,…—!-])|[说记搞写]?错了"
    r"|等等|等一下|抱歉|不好意思|我是说|改成|应该是))"
    r"{1,3}[ ,:…—!-]{0,4}(?:我是说|应该|还)?是?[从自在]? ?"
)


def readable(request: str) -> str:
    """In one spelling, with every position kept."""
    return lowered(plain(request)).translate(_SIMPLIFIED)


def without_han(text: str, spans: list[Span]) -> str:
    """What is left for the English reader, to which a Han character would be part of a word."""
    for start, end in spans:
        text = text[:start] + "□" * (end - start) + text[end:]
    return re.sub(f"[{HAN}]", "□", text)


def inclusion_after(text: str, end: int) -> bool | None:
    """Whether a note in brackets, 含 or 不含当天, counts the day itself."""
    note = re.compile(rf"(?:[之以]?[前后来]|起|为止)?(?:的[^,。(]{{0,8}})?{_INCLUSION}").match(
        text, end
    )
    return not any(note.groups()) if note else None


def preposition_around(text: str, span: Span) -> str:
    """The English preposition that says the same."""
    found = [_AFTER.match(text, span[1]), _BEFORE.search(text[: span[0]][-8:])]
    named = (name for each in found if each for name, word in each.groupdict().items() if word)
    word = next(named, "").replace("_", " ")
    counts = inclusion_after(text, span[1])
    if counts is None:
        return word
    if counts:
        return {"after": "on or after", "before": "on or before"}.get(word, word)
    return {"since": "after", "from": "after", "until": "before", "by": "before"}.get(word, word)
