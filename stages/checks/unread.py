"""Find the words of time in a script whose grammar code does not know. The words are CLDR's."""

import re
from functools import cache

from babel import Locale

from goldcall.stages.checks.places import locales_of
from goldcall.stages.checks.scripts import MARKS, UNSPACED, any_of, is_unread, plain
from goldcall.stages.checks.words import QUOTED, Span, numbers

# Babel leaves out CLDR's names for the days around today.
_ALSO = (
    "আজ গতকাল আগামীকাল কাল পরশু সপ্তাহ মাস বছর ত্রৈমাসিক প্রান্তিক "
    "দিনে সকাল দুপুর বিকেল বিকাল সন্ধ্যা "
    "இன்று இன்றை நேற்ற நாளை வார மாத ஆண்டு ஆண்டி வருட "
    "காலாண்ட நாட்கள காலை மதியம மாலை இரவு"
)
_FIGURES = re.compile(
    r"(?<![A-Za-z\d./_-])(?:\d{1,4}[/.-]\d\d?[/.-]\d{1,4}|\d\d?:\d\d)(?![\d/]|\.\w)"
)
_NEARBY = 8


def is_in_unread_script(request: str) -> bool:
    """One foreign name does not make an English request foreign."""
    said = QUOTED.sub(" ", request).split()
    english = sum(bool(re.fullmatch("[A-Za-z']+[,.?!]?", word)) for word in said)
    foreign = sum(
        len(word) if re.search(f"[{UNSPACED}]", word) else 2 for word in said if is_unread(word)
    )
    return foreign >= max(english, 1)


@cache
def _words_of_time(locales: tuple[str, ...]) -> re.Pattern[str]:
    names = [
        name.removesuffix("\u0bcd")
        for locale in map(Locale.parse, locales)
        for table in (locale.months, locale.days)
        for name in table["format"]["wide"].values()
    ]
    # A name as short as মে (May) starts too many other words.
    short = " ".join(name for name in names if len(name) < 3) or "\0"
    long = " ".join(
        name for name in (*names, *_ALSO.split()) if len(name) >= 3 or name in _ALSO.split()
    )
    letter = rf"[^\W\d]|[{MARKS}]"
    return re.compile(rf"(?<!{letter})(?:{any_of(long)}(?:{letter})*|{any_of(short)}(?!{letter}))")


def unread_times(request: str) -> list[Span]:
    text = plain(request)
    words = [match.span() for match in _words_of_time(locales_of(request)).finditer(text)]
    figures = [match.span() for match in _FIGURES.finditer(text)]
    beside = [
        number.span
        for number in numbers(request)
        if any(
            start - _NEARBY <= number.span[1] and number.span[0] <= end + _NEARBY
            for start, end in words
        )
    ]
    return sorted({*words, *figures, *beside})
