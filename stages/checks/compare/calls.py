"""Align an answer's calls with the gold's, in the way that is kindest to the answer."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from zoneinfo import ZoneInfo

from goldcall.schemas.datasets import StoredCall
from goldcall.schemas.items import Call
from goldcall.schemas.records import to_json
from goldcall.schemas.servers import Tool, Tools
from goldcall.stages.checks.arguments import schema_of
from goldcall.stages.checks.compare.differences import (
    Difference,
    Frame,
    Weight,
    best_pairs,
    severity,
)
from goldcall.stages.checks.compare.values import accepted_as_gold, compare, once
from goldcall.stages.checks.time import zone_cities

Gold = Call | StoredCall


class Alignment(NamedTuple):
    gold: Sequence[Gold]
    missed: list[Gold]
    spurious: list[Call]
    differences: list[Difference]

    @property
    def weight(self) -> int:
        """0 for the same answer."""
        return Weight.WRONG if self.missed or self.spurious else severity(self.differences)[0]

    @property
    def distance(self) -> tuple[int, int, int]:
        return self.weight, len(self.missed) + len(self.spurious), len(self.differences)


def _differences(gold: Gold, call: Call, tool: Tool | None, frame: Frame) -> list[Difference]:
    # As text too, because Python holds True equal to 1.
    if gold.arguments == call.arguments and repr(gold.arguments) == repr(call.arguments):
        return []
    schema = once(lambda: schema_of(tool)) if tool else dict
    zones = [v for v in gold.arguments.values() if isinstance(v, str) and v in zone_cities()]
    if len(zones) == 1:
        # A call that names a zone means its times in that zone.
        frame = frame._replace(zone=ZoneInfo(zones[0]))
    accepted = gold.accepted if isinstance(gold, StoredCall) else None
    if accepted is not None:
        found = compare(accepted_as_gold(accepted), call.arguments, schema, "", frame)
        if not found or gold.arguments != call.arguments:
            return found
    return compare(gold.arguments, call.arguments, schema, "", frame)


def align(gold: Sequence[Gold], calls: list[Call], tools: Tools, frame: Frame) -> Alignment:
    if not (gold and calls) and len(gold) + len(calls) < 2:
        return Alignment(gold, [*gold], [*calls], [])
    if len(calls) > 1:
        # The order of parallel calls must not even change which of two equal faults is named.
        calls = sorted(calls, key=lambda call: to_json([call.tool_id, call.arguments], sort=True))
    wanted: dict[str, list[Gold]] = defaultdict(list)
    made: dict[str, list[Call]] = defaultdict(list)
    # Where nothing describes the tools and one side names no server, names are all there is.
    everyone: list[Gold] = [*gold, *calls]
    by_id = bool(tools) or all(each.server for each in everyone)
    for each in gold:
        wanted[each.tool_id if by_id else each.tool].append(each)
    for call in calls:
        made[call.tool_id if by_id else call.tool].append(call)
    result = Alignment(gold, [], [], [])
    for key in sorted(wanted.keys() | made.keys()):
        ours, theirs = wanted[key], made[key]
        table = [[_differences(g, call, tools.get(key), frame) for call in theirs] for g in ours]
        pairs = dict(best_pairs(table)) if ours and theirs else {}
        result.missed.extend(each for row, each in enumerate(ours) if row not in pairs)
        result.spurious.extend(c for column, c in enumerate(theirs) if column not in pairs.values())
        for row, column in pairs.items():
            result.differences.extend(
                each._replace(detail=f"{ours[row].tool}: {each.detail}")
                for each in table[row][column]
            )
    return result
