"""Writing systems: which have spaces, which code can read, and their digits."""

import re
import unicodedata
from functools import cache, lru_cache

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
_UNREAD = re.compile(
    rf"[^\W\d_\0-\u036f\u1e00-\u1eff\u2100-\u214f\uff00-\uff5e{HAN}]{{2}}|[{MARKS[112:]}]"
)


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
    return bool(re.search(f"[{HAN}]", text))


def is_unread(text: str) -> bool:
    """Whether it has words in a script other than Latin and Han, where code knows few or none."""
    return not text.isascii() and bool(_UNREAD.search(text))


def spellings(word: str) -> set[str]:
    """Keyboards write a Bengali or Hindi letter with a dot as one character or as two."""
    composed = apart = unicodedata.normalize("NFC", word)
    for letter in "\u09dc\u09dd\u09df\u095b\u095c\u095d\u095e":
        composed = composed.replace(unicodedata.normalize("NFD", letter), letter)
    return {apart, composed}


def any_of(words: str) -> str:
    """A pattern for words that are parted by spaces, the longest first."""
    forms = {form for word in words.split() for form in spellings(word)}
    return f"(?:{'|'.join(sorted(forms, key=lambda form: (-len(form), form)))})"
