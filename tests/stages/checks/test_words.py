import random
import re

from goldcall.stages.checks.scripts import UNSPACED, plain
from goldcall.stages.checks.words import find

LETTER = "[0-9A-Za-z_À-ɏ]"


def by_one_pattern(value, text, exact_case):
    value, text = (value, text) if exact_case else (plain(value), plain(text))
    body = r"\s+".join(map(re.escape, value.split()))
    before = rf"(?<!{LETTER})(?<!{LETTER}[./-])" if re.match(LETTER, value.strip()) else ""
    after = "" if re.match(f"[{UNSPACED}]", value.strip()[-1]) else f"(?!{LETTER})"
    pattern = rf"{before}{body}{after}(?![./-]{LETTER})"
    return [m.span() for m in re.finditer(pattern, text, 0 if exact_case else re.IGNORECASE)]


def test_a_value_is_found_where_one_pattern_with_its_edges_finds_it():
    dice, letters, hits = random.Random(0), "aaAkK\u212aé1１  \n./-文(", 0
    for _ in range(150):
        value = "".join(dice.choices(letters, k=dice.randint(1, 3))).strip() or "a"
        for _ in range(20):
            text = "".join(dice.choices([*letters, *[value] * 4], k=12))
            for exact_case in (True, False):
                spans = find(value, text, exact_case=exact_case)
                assert spans == by_one_pattern(value, text, exact_case), (value, text)
                hits += bool(spans)
    assert hits > 1000
