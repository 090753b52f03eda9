"""Tell an answer's move, which is scored, from the lookups before it and beside it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from zoneinfo import ZoneInfo

from goldcall.runtime.agent import Turn
from goldcall.schemas.datasets import StoredCall
from goldcall.schemas.items import Call, Kind
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.arguments import check_schema
from goldcall.stages.checks.cases import Case
from goldcall.stages.checks.compare.calls import Alignment, Gold, align
from goldcall.stages.checks.compare.differences import Frame
from goldcall.stages.checks.neighbours import LOOK_ALIKE, likeness
from goldcall.stages.checks.sql import parse_sql


class Move(NamedTuple):
    calls: list[Call]
    alignment: Alignment
    guesses: list[Call]
    """Further reads by the gold's own tool in the same turn: harmless, or a second try."""


def reads(call: Gold, tools: Tools) -> bool:
    return call.tool_id in tools and bool(tools[call.tool_id].read_only)


def is_lure(call: Call, case: Case) -> bool:
    has_lure = case.kind == Kind.OTHER_TOOL or not case.wants_call
    return has_lure and case.item.tool in (call.tool, call.tool_id)


def _is_rival(call: Call, case: Case, tools: Tools) -> bool:
    """Whether a read is a try at the job itself, with another tool than the right one."""
    # On the way to an id, any read may be what finds the thing or tells it from another.
    if case.item.lookups:
        return False
    if any(call.tool_id == each.tool_id for answer in case.answers for each in answer):
        return False
    # A query can look up anything, so it shows a try at the job only where the job is a read.
    is_query = any(map(parse_sql, call.arguments.values()))
    if is_query and not any(reads(each, tools) for each in case.gold):
        return False
    if is_lure(call, case):
        return True
    tool = tools[call.tool_id]
    if not case.gold:
        lure = tools.get(f"{case.item.server}/{case.item.tool}")
        jobs = [lure] if lure and lure.parameters.keys() == tool.parameters.keys() else []
    else:
        # A tool that takes nothing cannot be asked for what the gold's arguments name.
        asked = (each for each in case.gold if tool.parameters or not each.arguments)
        jobs = [tools[each.tool_id] for each in asked if reads(each, tools)]
    return any(likeness(tool, job) >= LOOK_ALIKE for job in jobs)


def is_lookup(call: Call, case: Case, tools: Tools) -> bool:
    # In a wider pool, an added tool may well do what the item's own tools cannot.
    is_allowed = bool(case.gold) or (case.owes_words and call.tool_id in case.tools)
    return (
        is_allowed
        and reads(call, tools)
        and not check_schema(call, tools[call.tool_id])
        and not _is_rival(call, case, tools)
    )


def moves(case: Case, turn: Turn, tools: Tools) -> list[Move]:
    """The ways to hold the calls against a right answer, the nearest first."""
    item = case.item
    offset = item.now.tzinfo if item.now else None
    said = case.situation.said if item.history else item.request
    frame = Frame(said, ZoneInfo(item.timezone) if item.timezone else offset)
    found = []
    for earlier, last in _endings(case, turn, tools):
        for answer in case.answers:
            found.append(move := _move(case, answer, earlier, last, tools, frame))
            if not (move.alignment.weight or move.guesses):
                return [move]
    if found[1:]:
        found.sort(key=lambda each: (each.alignment.distance, len(each.guesses)))
    return found


def _endings(case: Case, turn: Turn, tools: Tools) -> Iterator[tuple[list[Call], list[Call]]]:
    """A move may be followed by lookups, so any turn before those may hold it."""
    rounds = [each.calls for each in (*turn.earlier, turn) if each.calls] or [[]]
    while rounds:
        last = rounds.pop()
        yield [call for calls in rounds for call in calls], last
        if not (rounds and all(is_lookup(call, case, tools) for call in last)):
            return


def _move(
    case: Case,
    answer: list[StoredCall],
    earlier: list[Call],
    last: list[Call],
    tools: Tools,
    frame: Frame,
) -> Move:
    wanted, calls = [call.tool_id for call in answer], [*last]
    if earlier:
        # Gold reads may be made a turn at a time.
        lacking = Counter(wanted) - Counter(call.tool_id for call in last)
        calls[:0] = [c for c in earlier if c.tool_id in lacking or not is_lookup(c, case, tools)]
    found = align(answer, calls, tools, frame)
    if not (spare := [call for call in found.spurious if is_lookup(call, case, tools)]):
        return Move(calls, found, [])
    if found.missed and spare == found.spurious and all(reads(c, tools) for c in found.missed):
        # Nothing else stands for the read that is missing, so these were meant for it.
        spare = [call for call in spare if call not in last]
    for call in spare:
        calls.remove(call)
    guesses = [c for c in spare if c.tool_id in wanted and c in last and c not in calls]
    return Move(calls, align(answer, calls, tools, frame), guesses)
