"""A request that hedges, or leaves an amount or a thing open, has more than one right answer."""

import re
from collections.abc import Iterator

from goldcall.schemas.items import Fault
from goldcall.stages.checks.reading import USED, Reading, warning

_VALUE = rf"[\"'“‘`]?{USED}+[\"'”’`]?"
_NO_CHOICE = (
    r"not|no|more|less|fewer|later|earlier|after|before|above|below|over|under|higher|lower|newer"
    r"|older|greater"
)
_HEDGES = re.compile(
    rf"(?i){_VALUE},? \(?or (?!(?:{_NO_CHOICE})\b|(?:\w+ )?{_VALUE})[^\s{USED}]+"
    rf"|(?<![\w{USED}])(?!on\b|at\b)[\w/.-]+ or {_VALUE}"
    rf"|{_VALUE} ?(?:或者?|还是)(?![以更之]| ?{_VALUE})|[^\s{USED}\"'”’`] ?(?:或者?|还是) ?{_VALUE}"
    r"|\bor (?:was it|is it|maybe|perhaps|possibly|so|thereabouts|something)\b"
    r"|\b(?:not sure|can.t remember|don.t remember|forget) (?:which|whether|if)\b"
    r"|\b(?:whichever|one of (?:the|my|our|those|these|them))\b|也?可能是|好像是"
    r"|记不清|其中一|某[个一位]"
)
_ROUGH = re.compile(
    r"(?i)\b(?:(?<!in a )(?<!for a )few|several|a handful|a bunch|a while (?:back|ago)|lately"
    r"|recently|the other day|some ?time (?:ago|back|in|last))\b"
    r"|(?<!most )(?<!\0 )\brecent\b"
    r"|(?:最[近新后]的?|[前后头那好]|开头|末尾)几[个条行次天笔周]|前一?阵|前段时间|一些|若干|近期"
    rf"|最近(?![的那 ]*[{USED}\d一])"
)
_ABOUT = re.compile(r"(?i)(?:\b(?:around|about|roughly|approximately|circa) |大[概约]|约) ?$")
_OR_SO = re.compile(r"(?i)-?ish\b| ?.?(?:左右|前后|上下(?!文))")
_POINTS = re.compile(
    r"(?i)\b(?:the (?:usual|other|same|right|relevant) \w+|(?:of|in|on|from|to|for) that \w+)"
    r"|那[个份位家款张]|上次的|老样子"
)
_A_MATTER_OF_TASTE = re.compile(
    r"(?i)(?<!most )(?<!least )(?<!how )\b(?:best(?!-)|worst|important|good|big|large|small|cheap"
    r"|expensive|low|popular|loyal|old)\b|重要|最好的|比较[贵大少多]|(?<!最)便宜|快没"
)


def check_vagueness(reading: Reading) -> Iterator[Fault]:
    rest, start = reading.rest, reading.start
    for match in _HEDGES.finditer(rest, start):
        yield warning(f"{reading.quote(match.span())} leaves open which is meant")
    asks = [c for c in reading.clauses if c.is_read or c.actions or USED in c.text]
    for clause in asks or reading.clauses:
        for match in _ROUGH.finditer(rest, *clause.span):
            yield warning(f"{reading.quote(match.span())} names no certain amount or time")
    line = reading.grounds.timeline
    times = {each.span for each in line.periods} | {each.span for each in line.clocks}
    for begin, end in reading.grounds.values:
        is_amount = (begin, end) in times or reading.text[begin].isdigit()
        # "What about March?" is no estimate.
        before = re.sub(r"(?i)(what|how) about $", "", rest[:begin][-20:])
        if begin >= start and is_amount and (_ABOUT.search(before) or _OR_SO.match(rest, end)):
            yield warning(f"{reading.quote((begin, end))} is given only roughly")
    if not start and USED not in rest:
        for match in _POINTS.finditer(rest):
            yield warning(f"{reading.quote(match.span())} points at something that is not named")
    if reading.grounds.queries and not re.search(r"\d", reading.situation.request):
        for clause in asks:
            for match in _A_MATTER_OF_TASTE.finditer(rest, *clause.span):
                yield warning(f"{reading.quote(match.span())} is a matter of judgement")
