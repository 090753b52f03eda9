"""Find names and street addresses, which have no form of their own and so need a cue."""

import calendar
import re
from collections.abc import Iterator

from goldcall.stages.requests.details import Detail

_LETTERS = "A-Za-zÀ-ÖØ-öø-ɏ"
_NOT_NAMES = (
    "The|This|That|Please|Thanks|Team|Support|Service|Services|Sir|Madam|All|Customer|Client|User"
    "|Account|Order|Orders|Name|Number|Id|Inc|Ltd|Corp|Sales|Success|Can|Could|What|When|Where|How"
    "|Why|Who|Which|And|Also|Mr|Mrs|Ms|Dr|Prof|New|Today|Tomorrow|" + "|".join(calendar.day_name)
)
_CAPITALISED = (
    rf"(?<![{_LETTERS}])(?!(?:{_NOT_NAMES})(?![{_LETTERS}]))(?:[OD]['’]|Ma?c)?[A-ZÀ-ÖØ-ÞŁŠŽČ]"
    rf"[a-zß-öø-ɏ]{{1,20}}(?:-[{_LETTERS}]{{2,20}})?(?![{_LETTERS}0-9_]|\.[a-z])"
)
_NEXT = rf" (?:[A-Z]\.? |(?:van|von|de|der|da|bin|al) ){{0,2}}{_CAPITALISED}"
_NAME, _FULL_NAME = rf"({_CAPITALISED}(?:{_NEXT}){{0,2}})", rf"({_CAPITALISED}(?:{_NEXT}){{1,2}})"
_CUED = [
    re.compile(pattern, re.ASCII | re.MULTILINE)
    for pattern in (
        rf"\b(?:Mr|Mrs|Ms|Miss|Mx|Dr|Prof)\.? {_NAME}",
        rf"(?:\b(?i:(?:my|his|her|their|first|last|full) name(?: is|'s|:)|on behalf of|dear|attn:?"
        r"|customer|client|patient|employee|colleague|coworker|recipient|passenger|cardholder"
        r"|(?:my|our) (?:boss|manager|wife|husband|partner|son|daughter|mother|father|friend))"
        rf"(?: named| called|[:,])? |我叫 ?){_NAME}",
        rf"\b(?i:regards|sincerely|cheers|thanks|thank you|best),\s{{1,3}}{_NAME}\.?$",
        r"\b(?i:i am|i['’]m|this is|name:|e-?mail|call|text|contact|tell|ask|remind|invite|cc"
        rf"|(?:assign(?:ed)?|forward)(?: it| this)? to|meeting with|signed by) {_FULL_NAME}",
        rf"(?<=[a-z:,] ){_FULL_NAME}(?: [<(]| at |, )[\w.+-]{{1,64}}@",
    )
]
_WORD = re.compile(_CAPITALISED)
_PAIR = re.compile(rf"(?=({_CAPITALISED}{_NEXT}))")
_MAILBOX = re.compile(r"\b([A-Za-z]{2,20})[._]([A-Za-z]{2,20})\d{0,4}@", re.ASCII)

_SURNAMES = (
    "(?:欧阳|司马|诸葛|上官|[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董"
    "袁潘蒋蔡杜叶苏魏吕丁沈姚卢姜崔钟谭陆汪范廖贾夏韦邹孟熊秦邱江尹薛闫雷侯龙史陶黎贺顾毛郝龚邵钱"
    "严武戴莫孔汤高金余方程石])"
)
# Ordinary words that start with a surname.
_NO_WORD = (
    "(?!马上|周[一二三四五六日末报期]|何时|[金余]额|方[面式案法便]|程[序度]|高[级管峰]|许[可多]"
    "|谢谢|曾经|严重|范围|钱包|黄金|顾[客问])"
)
_GIVEN = (
    "(?:(?![的在是和与跟及给要想说了吗呢吧请把发打于从到电手邮地订账住今昨下上先女这那有已没不还也"
    "我你他她])[一-鿿])"
)
_CHINESE = rf"({_NO_WORD}{_SURNAMES}{_GIVEN}{{1,2}})"
_CUED_CHINESE = [
    re.compile(pattern)
    for pattern in (
        rf"(?:我叫|我的名字[是叫]|姓名[是为：:])\s?([一-鿿]{_GIVEN}{{1,2}})",
        rf"(?:我是|姓名|收件人|收货人|联系人|负责人|客户|患者|同事|员工|用户|发给|寄给|转给)[是为：:]?\s?{_CHINESE}",
        rf"({_NO_WORD}{_SURNAMES}{_GIVEN}{{0,2}}?)(?:先生|女士|小姐|老师|医生|经理)",
        rf"{_CHINESE}的(?:电话|手机|邮箱|身份证|住址)",
    )
]
_HAN_START = re.compile(r"(?=([一-鿿]{2,4}))")

_STREET = re.compile(
    r"(?<![\w:./-])\d{1,5}[A-Za-z]? (?:(?:[A-Z][A-Za-z'.]{0,20}|\d{1,3}(?:st|nd|rd|th)) ){1,4}"
    r"(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Way|Place|Pl"
    r"|Terrace|Parkway|Pkwy|Square|Close|Crescent|Highway)\b(?<!Google Drive)(?: [NS][EW]\b)?"
    r"(?:\.?,? (?i:apt|apartment|suite|unit|flat|#)\.? ?#?\d{1,5}[A-Za-z]?\b)?"
    r"|(?:(?<=\bat )|(?<=\bto )|(?<=\bis ))\d{1,5} (?:[a-z]{3,20} ){1,2}(?:street|avenue|road)\b",
    re.ASCII,
)
_CHINESE_STREET = re.compile(
    r"(?:(?![省市区县镇在到是为址往至寄送的从去住给])[一-鿿]){1,6}(?:路|街|大道|巷|胡同|弄) ?"
    r"[\d一二三四五六七八九十百]{1,5} ?[号弄](?!线)"
    r"(?:院?[\dA-Z]{1,5}(?:号楼|号|栋|幢|座|单元|层|楼|室)){0,4}"
)


def cued_names(text: str) -> Iterator[re.Match[str]]:
    for pattern in _CUED if text.isascii() else (*_CUED, *_CUED_CHINESE):
        yield from pattern.finditer(text)


def full_names(text: str) -> set[str]:
    """Those sure enough to be masked in other requests too, where they have no cue."""
    names = {match[1] for match in cued_names(text)}
    names |= {f"{match[1]} {match[2]}".title() for match in _MAILBOX.finditer(text)}
    pairs = {pair[1] for name in names for pair in _PAIR.finditer(name)}
    return pairs | {name for name in names if _HAN_START.match(name)}


def name_words(text: str) -> set[str]:
    """Within one conversation, a first name alone is the same person."""
    names = (match[1] for match in cued_names(text))
    return {word for name in names for word in _WORD.findall(name)} - set(calendar.month_name)


def find_people(text: str, known: set[str], words: frozenset[str]) -> Iterator[Detail]:
    for what, pattern in (("address", _STREET), ("Chinese address", _CHINESE_STREET)):
        yield from (Detail(what, *m.span(), m[0].casefold()) for m in pattern.finditer(text))
    spans = [match.span(1) for match in cued_names(text)]
    spans += [match.span(1) for match in _PAIR.finditer(text) if match[1] in known]
    for match in _HAN_START.finditer(text):
        sizes = (size for size in (4, 3, 2) if size <= len(match[1]) and match[1][:size] in known)
        spans += [(match.start(), match.start() + size) for size in sizes]
    spans += [match.span() for match in _WORD.finditer(text) if match[0] in words]
    for start, end in spans:
        parts = list(_WORD.finditer(text[start:end]))
        if not parts:
            what = "Chinese name" if end - start > 1 else "Chinese surname"
            yield Detail(what, start, end, text[start:end])
        is_titled = bool(re.search(r"\b(Mrs?|Ms|Dr|Prof)\.? $", text[max(0, start - 6) : start]))
        for number, part in enumerate(parts):
            what = "surname" if number or (is_titled and len(parts) == 1) else "first name"
            yield Detail(what, start + part.start(), start + part.end(), part[0])
