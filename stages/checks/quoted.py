"""Which values of a call stand in the conversation, or in a lookup. The others need a source."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from goldcall.schemas.items import Call, Fault, GoldCall, Reason, Situation
from goldcall.schemas.records import to_json
from goldcall.schemas.servers import Tools
from goldcall.stages.checks import sql
from goldcall.stages.checks.arguments import ROOT, Leaf, is_number, is_setting, leaves
from goldcall.stages.checks.time import clock_times, parse_instant, zone_cities
from goldcall.stages.checks.words import find, numbers


class Value(NamedTuple):
    call: int
    leaf: Leaf
    value: Any
    """The leaf's own, or one literal of its SQL."""

    def __str__(self) -> str:
        return f"{self.leaf.name} = {to_json(self.value)}"


def _values(calls: list[Call], situation: Situation, tools: Tools) -> Iterator[Value]:
    for number, call in enumerate(calls):
        for leaf in leaves(call, tools[call.tool_id]):
            if tree := sql.parse_sql(leaf.value):
                yield from (Value(number, leaf, each) for each in dict.fromkeys(tree.literals))
            elif not is_setting(leaf, situation):
                yield Value(number, leaf, leaf.value)


def _is_in(text: str, value: Any) -> bool:
    if is_number(value):
        return any(number.value == value for number in numbers(text))
    if not isinstance(value, str):
        return False
    if any(f"{clock:%H:%M}" == value for clock, _ in clock_times(text)):
        return True
    path = ROOT.sub("", value).removeprefix("./").rstrip("/")
    spellings = (value.removesuffix("."), path, value.replace("_", " "), zone_cities().get(value))
    return any(find(each, text) for each in spellings if each)


def _unsaid(calls: list[Call], situation: Situation, tools: Tools) -> list[Value]:
    values = _values(calls, situation, tools)
    return [each for each in values if not _is_in(situation.said, each.value)]


def found_in(value: Value, lookups: list[GoldCall]) -> GoldCall | None:
    """The first read whose result holds the value. One that was sent it may only repeat a guess."""
    text = value.value if isinstance(value.value, str) else to_json(value.value)
    # A choice, a switch or a time stands in many a result by chance, so it needs another source.
    is_choice = isinstance(value.value, bool | None) or "enum" in value.leaf.schema
    if is_choice or (isinstance(value.value, str) and parse_instant(text)):
        return None

    def holds(where: str) -> bool:
        # An id may end an address or a path, as in /tickets/41.
        return any(find(text, each, exact_case=True) for each in (where, where.replace("/", " ")))

    givers = (each for each in lookups if holds(each.result))
    return next((each for each in givers if text not in map(str, each.arguments.values())), None)


def looked_up(calls: list[Call], situation: Situation, tools: Tools) -> list[Value]:
    values = _unsaid(calls, situation, tools) if situation.lookups else []
    return [each for each in values if found_in(each, situation.lookups)]


def unquoted(calls: list[Call], situation: Situation, tools: Tools) -> list[Value]:
    values = _unsaid(calls, situation, tools)
    return [each for each in values if not found_in(each, situation.lookups)]


def doubts(calls: list[Call], situation: Situation, tools: Tools) -> list[Fault]:
    """Where no model reads the request, these withhold a pass. They prove nothing wrong."""
    found = [f"{each} is not in the request" for each in unquoted(calls, situation, tools)]
    # A request may state what the default gives, and a name may hold a figure.
    defaults = [
        schema.get("default")
        for call in calls
        for name, schema in tools[call.tool_id].parameters.items()
        if isinstance(schema, dict) and name not in call.arguments
    ]
    sent = to_json([defaults, [call.arguments for call in calls]])
    used = {abs(number.value) for text in (sent, _spaced(sent)) for number in numbers(text)}
    said = situation.request
    for _, (start, end) in reversed(clock_times(said) if clock_times(sent) else []):
        said = said[:start] + said[end:]
    found += [
        f"{said[slice(*number.span)]!r} in the request reaches no argument"
        for number in numbers(said)
        if abs(number.value) not in {*used, 1}
    ]
    return [Fault(reason=Reason.NEEDS_REVIEW, detail=detail) for detail in found]


def _spaced(text: str) -> str:
    return "".join(each if each.isdigit() else " " for each in text)
