"""What the words around a value say that it is. Repeats are bounded, so the time is linear."""

import re
from typing import NamedTuple

from babel import Locale

from goldcall.runtime.files import read_yaml
from goldcall.runtime.folders import DATA

LANGUAGES = ("en", "de", "es", "fr", "it", "pt", "nl", "sv", "pl", "tr", "id", "ru")
LETTER = "A-Za-zÀ-ÖØ-öø-ɏЀ-ӿḀ-ỿ"
"""Not Chinese, which puts no space between a word and a value."""
# A word may be a part of a name, as in DB_PASSWORD and newPwd.
_START = rf"(?:(?<![{LETTER}])|(?-i:(?<=[a-z])(?=[A-Z][a-z]))|(?=[一-鿿]))"
_END = rf"(?:(?![{LETTER}])|(?<=[一-鿿]))"
LISTS: dict[str, str] = read_yaml(DATA / "masking.yaml")
_WORDS = {
    name: f"{_START}(?:{'|'.join(text.split())}){_END}".replace("_?", "_")
    .replace("_", "[ _-]?")
    .replace(r"\w*", f"[{LETTER}]{{0,20}}")
    .replace(r"\w+", f"[{LETTER}]{{1,20}}")
    .replace(r"\S*", r"\S{0,20}")
    for name, text in LISTS.items()
}


def pattern(text: str) -> re.Pattern[str]:
    """`<titles>` stands for any word of that list."""
    return re.compile(
        re.sub(r"(?<!\?P)<([\w ]+)>", lambda name: f"(?:{_WORDS[name[1]]})", text), re.I
    )


_KINDS = (
    *("user name", "birth date", "postcode", "pin", "password", "token", "US id", "number"),
    *("card", "phone", "public"),
)
_CUE = pattern("|".join(f"(<{kind}>)" for kind in _KINDS))
_FILLING = pattern(r"(?:<fillers>|<numbering>|[ \t\n_.:#=>'’\"“-]|[编号码是为改设成：])*+")
_SENTENCE_END = re.compile(r"\S{4}[.?]\s|[^\W\d]{4}!\s|[。？！]")
REACH = 70

_LOCALES = [Locale(code) for code in LANGUAGES[:7]]
MONTHS, DAYS = (
    {
        name.lower().rstrip(".")
        for names in calendars
        for width in ("wide", "abbreviated")
        for name in names["format"][width].values()
    }
    for calendars in ([each.months for each in _LOCALES], [each.days for each in _LOCALES])
)
_MONTH = rf"(?:{'|'.join(sorted(MONTHS))}|sept)(?![{LETTER}])(?:\.(?= \d))?"
_DAY = r"(?:[0-3]?\d(?:st|nd|rd|th|er|\.|º)?|(?:twenty[ -]|thirty[ -])?<ordinals>)"
_YEAR = (
    r"(?:,?[ -]?(?:del? |of )?(?:(?:19|20)\d\d|['’]?\d\d(?![:\d]| ?[ap]m)"
    r"|nineteen[ -][a-z]{3,9}(?:[ -]<digits>)?))?"
)
DATE = pattern(
    rf"(?<![{LETTER}\d])(?<!\d[-./])(?:(?:19|20)\d\d([-./])[01]?\d\1[0-3]?\d"
    r"|[0-3]?\d([-./])[0-3]?\d\2(?:19|20)\d\d|[0-3]?\d([./])[01]?\d\3\d\d|[01]?\d/[0-3]?\d/\d\d"
    rf"|{_DAY}[ -]?(?:of |de )?{_MONTH}{_YEAR}|{_MONTH} (?:the )?{_DAY}\b{_YEAR}"
    rf"|{_MONTH} (?:19|20)\d\d"
    r"|(?:\d{2,4}年)?\d\d?月\d\d?[日号]?)(?![-./]?\d)"
)
_PLAIN = pattern(
    # Times, amounts and versions.
    r"(?:(?<!\w)|(?<=\d)t)\d\d?:\d\d(?::\d\d)?(?: ?[+-]\d\d:?\d\d)?|\b\d\d?(?:\.\d\d)? ?[ap]m\b"
    r"|[$€£¥₹] ?\d[\d,.]{0,20}|(?<![\d,.])\d[\d,.]{0,20} ?(?:[$€£%元块]|<currencies>)"
    r"|(?<![\w.,-])(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,12}\.\d{1,20}|v?\d\d?\.\d\d?\.\d\d?)(?![\w-]|\.\d)"
    # Paths, branches, links and file names.
    r"|(?<![\w./\\:~@-])(?:https?://[!-~]{1,400}|(?:[~.]{0,2}/|[a-z]:\\)[a-z_.][\w./\\-]{0,400}"
    r"|(?!c/)[a-z_.][\w.-]{0,80}/[\w./-]{1,400}"
    r"|[\w.-]{1,80}\.(?:[a-z][a-z\d]{1,2}|json|ya?ml|toml|html|jpeg|(?:doc|xls|ppt)x)(?![\w@]))"
)


class Cue(NamedTuple):
    kind: str = ""
    gap: str = ""
    """What stands between it and the value."""

    @property
    def is_adjacent(self) -> bool:
        return bool(self.kind and _FILLING.fullmatch(self.gap))


def cue_before(text: str, start: int) -> Cue:
    """The nearest in the sentence. In "password for order ...", that is "order"."""
    cue = Cue()
    for match in _CUE.finditer(text, max(0, start - REACH), start):
        # In "password key" and "card ending", the second word adds nothing.
        if not (cue.is_adjacent and _FILLING.fullmatch(match[0])):
            cue = Cue(_KINDS[(match.lastindex or 1) - 1], text[match.end() : start])
    return Cue() if _SENTENCE_END.search(cue.gap) else cue


def follows(words: re.Pattern[str], text: str, start: int) -> bool:
    """For a pattern that ends in `$`."""
    return bool(words.search(text, max(0, start - REACH), start))


def without_plain_values(text: str) -> str:
    """Of the same length, so that places hold."""
    for values in (DATE, _PLAIN):
        text = values.sub(lambda match: "\1" * len(match[0]), text)
    return text
