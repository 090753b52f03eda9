"""The one matcher: are two lists of calls the same answer? Code, then execution, then a judge."""

import re
from contextlib import suppress
from itertools import permutations
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

from goldcall.runtime.json_schema import child
from goldcall.runtime.servers.observers import is_write, name_words
from goldcall.runtime.servers.pool import Servers
from goldcall.runtime.volatile import masked
from goldcall.schemas.errors import Barred, InfrastructureFailure, ProtocolError
from goldcall.schemas.items import Call, Fault, Reason, Situation
from goldcall.schemas.records import map_strings, to_json
from goldcall.schemas.servers import Tools, World
from goldcall.stages.checks import sql
from goldcall.stages.checks.arguments import (
    check_schema,
    is_number,
    leaves,
    normalised,
    remarks,
    schema_of,
)
from goldcall.stages.checks.compare.calls import Alignment, align
from goldcall.stages.checks.compare.differences import Frame, Weight
from goldcall.stages.checks.compare.texts import bare_prose
from goldcall.stages.checks.compare.values import LIMIT
from goldcall.stages.checks.drift import is_outage
from goldcall.stages.checks.effect import free_values, second_world, shapes_state, world_of
from goldcall.stages.checks.judge import Judge
from goldcall.stages.checks.proof import Proof, check_statically, prove
from goldcall.stages.checks.results import error_in, value_of, values_of

_ENDING = re.compile(r"(/|\.[a-z]+)$")


class Ruling(NamedTuple):
    same: bool | None
    """None where nobody who was asked can tell."""
    by: Literal["code", "execution", "judge"]


def answer_key(calls: list[Call], tools: Tools) -> str:
    """Equal for calls that differ only in defaults, number types and order."""

    def key(call: Call) -> str:
        schema = schema_of(tools[call.tool_id]) if call.tool_id in tools else {}
        arguments = map_strings(normalised(call.arguments, schema), bare_prose)
        return to_json([call.tool_id, arguments], sort=True)

    return to_json(sorted(map(key, calls)))


async def equivalent(
    gold: list[Call],
    other: list[Call],
    situation: Situation,
    servers: Servers,
    judge: Judge | None = None,
) -> bool:
    frame = Frame(situation.said, ZoneInfo(situation.timezone))
    alignment = align(gold, other, servers.tools, frame)
    return bool((await settle(alignment, other, situation, servers, judge)).same)


async def settle(
    alignment: Alignment,
    calls: list[Call],
    situation: Situation,
    servers: Servers | None,
    judge: Judge | None,
) -> Ruling:
    """A judge hears only what code left open, so it can never pass what code found wrong."""
    if not alignment.weight:
        return Ruling(True, "code")
    gold = [call.bare() for call in alignment.gold]
    same = await _run_both(gold, calls, alignment, situation, servers) if servers else None
    if same is not None:
        return Ruling(same, "execution")
    if alignment.weight == Weight.WRONG:
        return Ruling(False, "code")
    if judge is None:
        return Ruling(None, "code")
    fault = await judge.check_match(situation, gold, calls)
    return Ruling(None if fault and fault.is_warning else fault is None, "judge")


async def _run_both(
    gold: list[Call],
    other: list[Call],
    alignment: Alignment,
    situation: Situation,
    servers: Servers,
) -> bool | None:
    tools = servers.tools
    can_run = all(c.tool_id in tools and tools[c.tool_id].repeatable for c in (*gold, *other))
    if len(gold) != len(other) or not can_run:
        return None
    if (capped := await _without_idle_limits(gold, other, situation, servers)) != other:
        if answer_key(capped, tools) == answer_key(gold, tools):
            return True
        other = capped
    # "All branches" and "local branches" agree only while there is no remote.
    static = check_statically(other, situation, tools)
    accepted = check_statically(gold, situation, tools).warnings if static.warnings else []
    may_be_luck = (
        static.fault is not None
        or _numbers_clash(gold, other, tools)
        or (
            any(warning not in accepted for warning in static.warnings)
            and not await _write_alike(gold, other, situation, servers)
        )
    )
    if may_be_luck and alignment.weight == Weight.WRONG:
        return None
    # A proof includes that a mutated argument changes the result.
    ours = await prove(gold, situation, servers, grounded=False)
    try:
        theirs = await prove(other, situation, servers, grounded=False)
    except ProtocolError:
        return None  # The gold ran, so the server is up, and the rest is for code or a judge.
    for fault in (ours.fault, theirs.fault):
        if fault and is_outage(fault):
            raise InfrastructureFailure(fault.detail)
    if ours.fault or theirs.fault:
        return None if ours.fault else False
    if await _same_outcome(ours, theirs, situation, servers):
        return None if may_be_luck else True
    plain = [_without_remarks(call, gold) for call in other]
    if plain != other and ours.run and ours.run.state:
        rest = await _run_both(gold, plain, alignment, situation, servers)
        return False if rest is False else None
    is_free = any(each.weight is Weight.FREE for each in alignment.differences)
    # A further column, say, changes the result and not what it tells.
    tells_more = tells_the_same(ours, theirs) and _values(ours) != _values(theirs)
    return None if is_free or tells_more or any((*ours.volatile, *theirs.volatile)) else False


async def _write_alike(
    gold: list[Call], other: list[Call], situation: Situation, servers: Servers
) -> bool:
    """It is no luck if two writes say the same, and each value that differs shapes the state.

    A server may add ".md" to a name. Whom it notifies may leave no trace, and so proves nothing.
    """
    tools, world = servers.tools, world_of(situation)
    if _statements(gold) or not all(is_write(tools[call.tool_id]) for call in (*gold, *other)):
        return False
    known = [(c.tool_id, x.place, x.value) for c in gold for x in leaves(c, tools[c.tool_id])]
    # A result may echo a path as it was given, with or without its ending.
    values = {x.value for c in (*gold, *other) for x in leaves(c, tools[c.tool_id])}
    shorter = {v: _ENDING.sub("", v) for v in values if isinstance(v, str)}

    def said(text: str) -> str:
        for long, short in sorted(shorter.items(), reverse=True):
            text = text.replace(long, short) if short in values else text
        return masked(text)

    with suppress(ProtocolError, Barred):
        runs = [await servers.run(calls, world) for calls in (gold, other)]
        ours, theirs = (sorted(said(each.text) for each in run.results) for run in runs)
        return ours == theirs and all(
            [
                await shapes_state(call, leaf, situation, servers)
                for call in other
                for leaf in leaves(call, tools[call.tool_id])
                if (call.tool_id, leaf.place, leaf.value) not in known
            ]
        )
    return False


def _without_remarks(call: Call, gold: list[Call]) -> Call:
    added = remarks(call, gold)
    return call.with_arguments({k: v for k, v in call.arguments.items() if k not in added})


async def _without_idle_limits(
    gold: list[Call], other: list[Call], situation: Situation, servers: Servers
) -> list[Call]:
    """The calls, with the gold's limit wherever a read lifts it and that changes nothing."""

    async def capped(call: Call) -> Call:
        tool = servers.tools[call.tool_id]
        twins = [each.arguments for each in gold if each.tool_id == call.tool_id]
        names = [name for name in tool.parameters if LIMIT.fullmatch(name_words(name))]
        if len(twins) != 1 or len(names) != 1 or check_schema(call, tool):
            return call
        name, default = names[0], child(schema_of(tool), names[0]).get("default")
        ours: Any = twins[0].get(name, default)
        theirs: Any = call.arguments.get(name, default)
        if ours == theirs or (is_number(ours) and is_number(theirs) and theirs < ours):
            return call
        rest = {key: value for key, value in call.arguments.items() if key != name}
        lowered = call.with_arguments(rest | ({name: ours} if name in twins[0] else {}))
        for world in (world_of(situation), second_world(situation, thinned=True)):
            first, second = [(await servers.run([c], world)).results[0] for c in (lowered, call)]
            if first.changed or first.text != second.text or error_in(second, call):
                return call
        return lowered

    with suppress(ProtocolError):
        return [await capped(call) for call in other]
    return other


def _values(proof: Proof) -> list[str]:
    return sorted(value_of(text, rows=True, ordered=False) for text in proof.shown)


def _numbers_clash(gold: list[Call], other: list[Call], tools: Tools) -> bool:
    """A limit of 3 and one of 10 give the same three rows only by luck."""

    def chosen(calls: list[Call]) -> list[tuple[str, Any]]:
        values = [leaf for call in calls for leaf in leaves(call, tools[call.tool_id])]
        return sorted((leaf.name, leaf.value) for leaf in values if is_number(leaf.value))

    same_tools = sorted(c.tool_id for c in gold) == sorted(c.tool_id for c in other)
    return same_tools and chosen(gold) != chosen(other)


def _statements(calls: list[Call]) -> list[Any]:
    trees = [sql.parse_sql(value) for call in calls for value in call.arguments.values()]
    return [tree for tree in trees if tree is not None]


async def _same_outcome(ours: Proof, theirs: Proof, situation: Situation, servers: Servers) -> bool:
    if not (ours.run and theirs.run):
        return False
    other_tools = {c.tool_id for c in ours.calls} != {c.tool_id for c in theirs.calls}
    if other_tools and not all(free_values(call, situation, servers) for call in theirs.calls):
        # With no argument to vary, two tools that agree may do so by chance.
        return False
    statements = _statements(ours.calls)
    ordered = not statements or any(each.is_ordered for each in statements)
    volatile = any((*ours.volatile, *theirs.volatile))

    world, names = world_of(situation), {call.server for call in (*ours.calls, *theirs.calls)}
    # Files differ with the ids and times in them, and with how a table's definition is worded.
    by_facts = (
        ours.run.state != theirs.run.state
        and len(names) == 1
        and (
            (bool(statements) and all(each.is_definition for each in statements))
            or (await servers.run(ours.calls, world, trial=1)).state != ours.run.state
        )
    )

    async def outcome(calls: list[Call], world: World) -> tuple[str, list[str]]:
        run = await servers.run(calls, world)
        state = run.state
        if by_facts:
            change = (await servers.play([], calls, world, "", lambda *_: None)).changes[-1]
            state = masked(to_json(change), to_json(calls)) if change else state
        # A write is known by what it leaves; its result only echoes the arguments.
        reads = [masked(r.text) if volatile else r.text for r in run.results if not r.changed]
        return state, sorted(value_of(t, rows=bool(statements), ordered=ordered) for t in reads)

    for each in (world, second_world(situation, thinned=True)):
        if await outcome(ours.calls, each) != await outcome(theirs.calls, each):
            return False
    return True


def _facts(value: Any) -> set[str]:
    if isinstance(value, dict | list):
        members = value.values() if isinstance(value, dict) else value
        return {fact for member in members for fact in _facts(member)}
    return set(re.findall(r"\w+", str(value).lower()))


def tells_the_same(ours: Proof, theirs: Proof) -> bool:
    """Whether two reads agree, in that one result holds all that the other says."""
    runs = [proof.run for proof in (ours, theirs) if proof.run and not proof.run.state]
    if len(runs) != 2:
        return False
    first, second = (_facts([values_of(result.text) for result in run.results]) for run in runs)
    return first <= second or second <= first


def check_each_is_needed(proof: Proof) -> Fault | None:
    """One call answers "the last 2 commits and the last 3", so a gold of two would be wrong."""
    results = zip(proof.calls, proof.run.results if proof.run else [], strict=False)
    reads = [(call, _facts(values_of(each.text))) for call, each in results if not each.changed]
    for (call, facts), (other, more) in permutations(reads, 2):
        if facts <= more:
            return Fault(reason=Reason.AMBIGUOUS, detail=f"{other} tells all that {call} does")
    return None
