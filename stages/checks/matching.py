"""The one matcher: are two lists of calls the same answer?"""

import re
from itertools import permutations
from typing import Any

from goldcall.runtime.servers.pool import Servers
from goldcall.runtime.servers.session import map_strings
from goldcall.runtime.volatile import masked
from goldcall.schemas.items import Call, Fault, Reason, Situation
from goldcall.schemas.records import to_json
from goldcall.schemas.servers import Run, Tools
from goldcall.stages.checks import sql
from goldcall.stages.checks.arguments import is_number, is_prose, leaves, normalised, schema_of
from goldcall.stages.checks.effect import free_values, second_world
from goldcall.stages.checks.judge import Judge
from goldcall.stages.checks.proof import Proof, prove, prove_on_paper
from goldcall.stages.checks.results import parsed, value_of


def _bare_prose(text: str) -> str:
    """A request cannot show whether a quoted sentence keeps its full stop."""
    return text.rstrip().removesuffix(".") if is_prose(text) and not sql.parse_sql(text) else text


def answer_key(calls: list[Call], tools: Tools) -> str:
    """Equal for calls that differ only in defaults, number types and order."""

    def key(call: Call) -> str:
        schema = schema_of(tools[call.tool_id]) if call.tool_id in tools else {}
        arguments = map_strings(normalised(call.arguments, schema), _bare_prose)
        return to_json([call.tool_id, arguments], sort=True)

    return to_json(sorted(map(key, calls)))


async def equivalent(
    gold: list[Call],
    other: list[Call],
    situation: Situation,
    servers: Servers,
    judge: Judge | None = None,
) -> bool:
    if answer_key(gold, servers.tools) == answer_key(other, servers.tools):
        return True
    known = all(call.tool_id in servers.tools for call in other)
    if len(gold) != len(other) or not known or _numbers_clash(gold, other, servers.tools):
        return False
    if not all(servers.tools[call.tool_id].repeatable for call in (*gold, *other)):
        return False
    # A proof includes that a mutated argument changes the result.
    theirs = await prove(other, situation, servers)
    if theirs.fault:
        return False
    ours = await prove(gold, situation, servers, grounded=False)
    # "All branches" and "local branches" agree only while there is no remote.
    accepted = prove_on_paper(gold, situation, servers.tools).doubts
    new_doubts = [doubt for doubt in theirs.doubts if doubt not in accepted]
    if new_doubts and (judge is None or await judge.check_answer(situation, theirs)):
        return False
    if await _same_outcome(ours, theirs, situation, servers):
        return True
    if judge and _differ_only_in_free_prose(gold, other, situation, servers.tools):
        return await judge.check_answer(situation, theirs) is None
    return False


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
    ordered = not statements or any(map(sql.is_ordered, statements))
    volatile = any((*ours.volatile, *theirs.volatile))

    def outcome(run: Run) -> tuple[str, list[str]]:
        # A write is known by what it leaves; its result only echoes the arguments.
        reads = [masked(r.text) if volatile else r.text for r in run.results if not r.changed]
        return run.state, sorted(value_of(t, rows=bool(statements), ordered=ordered) for t in reads)

    if outcome(ours.run) != outcome(theirs.run):
        return False
    world = second_world(situation, thinned=True)
    return outcome(await servers.run(ours.calls, world)) == outcome(
        await servers.run(theirs.calls, world)
    )


def _differ_only_in_free_prose(
    gold: list[Call], other: list[Call], situation: Situation, tools: Tools
) -> bool:
    def values(calls: list[Call]) -> dict[tuple[Any, ...], Any]:
        ordered = sorted(calls, key=lambda call: answer_key([call], tools))
        return {
            (number, call.tool_id, *leaf.place): leaf.value
            for number, call in enumerate(ordered)
            for leaf in leaves(call, tools[call.tool_id])
        }

    def is_free(value: Any) -> bool:
        return (
            is_prose(value)
            and not sql.parse_sql(value)
            and _bare_prose(value) not in situation.request
        )

    ours, theirs = values(gold), values(other)
    return ours.keys() == theirs.keys() and all(
        value == theirs[place] or is_free(value) for place, value in ours.items()
    )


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
    first, second = (_facts([parsed(result.text) for result in run.results]) for run in runs)
    return first <= second or second <= first


def check_each_is_needed(proof: Proof) -> Fault | None:
    """One call answers "the last 2 commits and the last 3", so a gold of two would be wrong."""
    results = zip(proof.calls, proof.run.results if proof.run else [], strict=False)
    reads = [(call, _facts(parsed(result.text))) for call, result in results if not result.changed]
    for (call, facts), (other, more) in permutations(reads, 2):
        if facts <= more:
            return Fault(reason=Reason.AMBIGUOUS, detail=f"{other} tells all that {call} does")
    return None
