"""Each thing that a request asks for needs a call, and each restriction needs an argument."""

import re
from collections.abc import Iterator

from goldcall.runtime.servers.observers import is_write
from goldcall.schemas.items import Fault
from goldcall.stages.checks import sql
from goldcall.stages.checks.choice import actions_of
from goldcall.stages.checks.reading import USED, Reading, warning
from goldcall.stages.checks.senses import name_topics, tool_topics, topics

_FURTHER = re.compile(
    r"(?i)\b(?:also|as well|another thing|additionally|besides that|while you.re|after that"
    r"|separately|and then|plus)\b|另外|顺便|还有|此外|然后|[，,]再|也[给帮看列查]"
)
_AND = re.compile(r"(?i)\band\b|[和与及、]")
_RESTRICTS = re.compile(
    r"(?i)\b(?:only (?:the ones|those|if|from|by|\w+ (?:\w+ )?(?:that|which|with|by))|except"
    r"|excluding|exclude|skip(?:ping)?|leav(?:e|ing) out|ignor(?:e|ing)|other than|apart from"
    r"|sort(?:ed)?|ordered by|preview|dry.run|without (?:saving|changing|applying))\b"
    r"|只[要看].{0,8}的(?=[。，]|$)|除了|不[要含]包[括含]|不包[括含]|排除|跳过|排序|预览"
)


def check_coverage(reading: Reading) -> Iterator[Fault]:
    yield from _asks(reading)
    yield from _shared(reading)
    has_switch = any(
        isinstance(each.leaf.value, bool) or "enum" in each.leaf.schema
        for each in reading.grounds.sources
    )
    is_sorted = any(map(sql.is_ordered, reading.grounds.queries))
    for clause in [] if has_switch or is_sorted else reading.clauses:
        if (cue := _RESTRICTS.search(clause.text)) and USED not in clause.text[cue.start() :]:
            yield warning(f"no argument stands for {reading.quote(clause.span)}")


def _shared(reading: Reading) -> Iterator[Fault]:
    """What is said of each thing must be in each call that could take it."""
    sources = [each for each in reading.grounds.sources if each.spans]
    for source in sources:
        name = source.leaf.place[0]
        clause = next((c for c in reading.clauses if c.span[1] > source.spans[0][0]), None)
        if clause and re.search(r"(?i)\b(each|both)\b|各|都|分别", clause.text):
            for index, call in enumerate(reading.calls):
                is_given = any(s.call == index and s.leaf.place[0] == name for s in sources)
                optional = reading.tools[call.tool_id].parameters.keys() - {
                    *reading.tools[call.tool_id].required
                }
                if name in optional and not is_given:
                    yield warning(f"{name} is said of each, and {call.tool} lacks it")


def _asks(reading: Reading) -> Iterator[Fault]:
    calls = reading.calls
    called = [reading.tools[call.tool_id] for call in calls]
    asks = [clause for clause in reading.clauses if clause.is_read or clause.actions]
    lists = [len(v) for call in calls for v in call.arguments.values() if isinstance(v, list)]
    answers = len(calls) + sum(lists) - len(lists)
    between = reading.rest[asks[0].span[0] : asks[-1].span[1]] if asks else ""
    is_joined = len(asks) > answers and _FURTHER.search(between)
    if is_joined or sum(clause.is_question for clause in asks) > answers:
        yield warning("the request asks for more things than there are calls")
    only_writes = all(
        actions_of(call, tool) or is_write(tool) for call, tool in zip(calls, called, strict=True)
    )
    served = frozenset().union(*map(tool_topics, called))
    served |= topics(" ".join(n for t in reading.grounds.queries for n in sql.identifiers(t)))
    offered = frozenset().union(*map(name_topics, reading.mounted))
    asked = topics(reading.rest[reading.start :])
    for tool in (each for each in reading.mounted if each not in called):
        # A request that spells out the whole name of a further tool, in other words or not.
        name = name_topics(tool)
        is_kin = any(len(name & name_topics(each)) == len(name) - 1 > 0 for each in called)
        if (
            is_kin
            and name <= asked
            and name - served
            and not is_write(tool)
            and _AND.search(reading.rest)
        ):
            yield warning(f"the request may ask for {tool.name} too")
    for clause in asks if len(asks) > 1 else []:
        is_read = clause.is_read and not clause.actions
        about = topics(clause.text)
        is_apart = USED not in clause.text and about & offered and not about & served
        if (is_read and only_writes and "preview" not in about) or is_apart:
            yield warning(f"no call answers {reading.quote(clause.span)}")
