"""Find words, values and numbers in a request."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

Span = tuple[int, int]

HAN = "\u3007\u3400-\u9fff\uf900-\ufaff"
UNSPACED = f"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff{HAN}"
# These write their case endings straight after a foreign name, as unspaced scripts do any word.
_SUFFIXING = "\u0900-\u0dff\uac00-\ud7af"
LITERAL = rf"[^\W{UNSPACED}{_SUFFIXING}]"
"""Like `\\w`, for a path, a name or an id: it ends where such a script begins."""
MARKS = "".join(
    chr(code) for code in range(0x300, 0x2000) if unicodedata.category(chr(code))[0] == "M"
)
"""Vowel signs and accents, which `\\w` leaves out."""
# Scripts that put no spaces between words have no boundaries to respect.
_LETTER = "[0-9A-Za-z_À-ɏ]"
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = (
    {word: value for value, word in enumerate(_SMALL.split())}
    | {word: 20 + 10 * place for place, word in enumerate(_TENS.split())}
    | {
        f"{tens}-{unit}": 20 + 10 * place + value
        for place, tens in enumerate(_TENS.split())
        for value, unit in enumerate(_SMALL.split()[1:10], 1)
    }
    | {"dozen": 12, "hundred": 100, "thousand": 1000}
)
NUMBER_WORD = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
_NUMBER = re.compile(
    rf"(?<!{_LETTER})(?<!{_LETTER}[./:-])([-−]?(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?)(?!\d)"
    rf"(?![./:-]\d)(?![a-z]*\d)|\b({NUMBER_WORD})\b(?:[ ](hundred|thousand)\b)?",
    re.IGNORECASE,
)
_RANGE = re.compile(rf"(?<!{LITERAL}|[./:-])(\d{{1,3}})[-–](\d{{1,4}})(?!{LITERAL}|[/:-]|\.\d)")
QUOTED = re.compile(
    r"\"([^\"]+)\"|“([^”]+)”|`([^`]+)`|「([^」]+)」|『([^』]+)』|《([^》]+)》|＂([^＂]+)＂"
    rf"|(?<!{LITERAL})['‘](.+?)['’](?!{LITERAL})"
)
_NOT = re.compile(r"(?i)n['’]t\b")
_CLITIC = re.compile(r"(?i)['’](s|d|m|ve|re|ll)\b|[\u200c\u200d]")
_TOKEN = re.compile(rf"([{UNSPACED}]+)|(?:[^\W_{UNSPACED}][{MARKS}]*)+")


@dataclass(frozen=True)
class Number:
    value: float
    span: Span


@cache
def _plain_forms() -> dict[int, str]:
    digits = {
        c: str(unicodedata.decimal(chr(c))) for c in range(0x660, 0x2000) if chr(c).isdecimal()
    }
    return digits | {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)} | {0x3000: " "}


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """With ASCII for native digits and full-width forms, and every position kept."""
    return text if text.isascii() else text.translate(_plain_forms())


def has_han(text: str) -> bool:
    return not text.isascii() and bool(re.search(f"[{HAN}]", text))


def numbers(text: str) -> list[Number]:
    # A full-width comma parts two numbers, and never the thousands of one.
    text = plain(text.replace("，", " "))
    found = []
    for match in _NUMBER.finditer(_RANGE.sub(r"\1 \2", text)):
        if match[1]:
            value = float(match[1].replace(",", "").replace("−", "-"))
        else:
            value = NUMBER_WORDS[match[2].lower()] * NUMBER_WORDS.get(
                (match[3] or "one").lower(), 1
            )
        found.append(Number(value, match.span()))
    return found


def find(value: str, text: str, *, exact_case: bool = False) -> list[Span]:
    """Where the value stands whole: `plan.md` is not in `notes/plan.md`, nor `1.2` in `1.2.1`."""
    if not value.strip():
        return []
    if not exact_case:
        value, text = plain(value), plain(text)
    flags = re.NOFLAG if exact_case else re.IGNORECASE
    before = rf"(?<!{_LETTER})(?<!{_LETTER}[./-])" if re.match(_LETTER, value.strip()) else ""
    after = "" if re.match(f"[{UNSPACED}]", value.strip()[-1]) else f"(?!{_LETTER})"
    # The edges are patterns of their own: compiled anew with each value, they take milliseconds.
    starts, ends = re.compile(before, flags), re.compile(rf"{after}(?![./-]{_LETTER})", flags)
    body = re.compile(r"\s+".join(map(re.escape, value.split())), flags)
    spans: list[Span] = []
    start = 0
    while found := body.search(text, start):
        start = found.start() + 1
        if starts.match(text, found.start()) and ends.match(text, found.end()):
            spans.append(found.span())
            start = found.end()
    return spans


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    import snowballstemmer  # It loads thirty languages.

    return str(snowballstemmer.stemmer("english").stemWord(word.lower()))


def words(text: str) -> list[str]:
    """A script with no spaces gives each pair of neighbouring characters."""
    spelled = _NOT.sub(" not", unicodedata.normalize("NFC", plain(text)))
    bare = _CLITIC.sub("", spelled).lower()
    found: list[str] = []
    for match in _TOKEN.finditer(bare):
        run = match[1]
        found += [run[at : at + 2] for at in range(len(run) - 1 or 1)] if run else [match[0]]
    return found


def stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


def has_phrase(text: str, phrase: str) -> bool:
    """Whether the words stand in a row, in any inflection."""
    wanted = " ".join(stems(phrase))
    return bool(wanted) and f" {wanted} " in f" {' '.join(stems(text))} "


def overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 0.0
