"""Ground a number: it is stated, or it converts from what is, or a judge must work it out."""

import re

from goldcall.schemas.items import Situation
from goldcall.stages.checks import cues
from goldcall.stages.checks.amounts import amounts, in_unit_of, needs_arithmetic
from goldcall.stages.checks.grounds import Grounds
from goldcall.stages.checks.words import NUMBER_WORD, find, numbers

_ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_MEANS_ONE = rf"(?i)\b(last|latest|first|newest|oldest|recent|top|single|an?)\b|{cues.MEANS_ONE}"
JUST_ONE = re.compile(
    r"(?i)\b(last|latest|newest|most recent|first) (?!(?:time|day|week|month|year|quarter|few)\b)"
    rf"(?!(?:{NUMBER_WORD}|\w+ed|of|and)\b)[a-z]*[a-rt-z]\b|{cues.JUST_ONE}"
)
_UNIT_FACTORS = (7, 12, 24, 60, 100, 1000, 1024, 3600, 60_000, 86_400, 10**6)


def ground_number(
    grounds: Grounds,
    situation: Situation,
    name: str,
    value: float,
    *,
    in_code: bool = False,
    parameter: str = "",
) -> None:
    """`parameter` is its name and description, which may give a unit."""
    text, request = situation.said, situation.request
    converted = {span: amount for amount, span in in_unit_of(parameter, text)}
    # The 3 of "March 3", once used as a date, cannot also be a count.
    free = [
        number
        for number in amounts(text)
        if not any(a <= number.span[0] < b and (a, b) != number.span for a, b in grounds.used)
    ]
    if grounds.use([n.span for n in free if round(converted.get(n.span, n.value), 9) == value]):
        return
    if in_code and value in (0, 1):
        return
    if value == 1 and grounds.use([match.span() for match in JUST_ONE.finditer(text)]):
        return
    is_bare = not any(number.span[0] >= len(text) - len(request) for number in free)
    if value == 1 and is_bare and re.search(_MEANS_ONE, request):
        return
    is_place = value in range(2, 11) and bool(find(_ORDINALS[int(value) - 2], text))
    scaled = [
        number.span
        for number in free
        for factor in _UNIT_FACTORS
        if abs(value) in (number.value, number.value * factor, number.value / factor)
    ]
    is_worked_out = needs_arithmetic(text) or bool(converted)
    inferable = (
        is_place
        or is_worked_out
        or grounds.use(scaled)
        or (is_bare and cues.may_spell_a_number(text, value))
        or value in (0, 1)
    )
    from_context = any(number.value == value for number in numbers(situation.context))
    grounds.fault(name, value, warning=in_code or inferable or from_context)
