"""Draw seeded faults of each kind, and keep those that running shows to be wrong."""

import random
import re
from collections.abc import Callable
from dataclasses import replace

from faults import wrong_calls as calls
from faults import wrong_requests as requests
from faults.samples import Sample
from goldcall.runtime.concurrency import gather
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.servers import Result, Tools
from goldcall.stages.checks.arguments import check_schema
from goldcall.stages.checks.effect import world_of

Operator = Callable[[Sample, Tools], calls.Faults]
OPERATORS: dict[str, list[Operator]] = {
    "wrong entity": [calls.another_entity, calls.entity_mentioned_in_passing],
    "wrong date or range": [
        calls.day_off_by_one,
        calls.another_week_month_or_year,
        calls.another_hour,
        calls.count_off_by_one,
        calls.edge_of_range,
    ],
    "swapped arguments": [
        calls.values_exchanged,
        calls.literals_exchanged,
        calls.value_in_sibling_parameter,
    ],
    "dropped constraint": [
        calls.argument_dropped,
        calls.list_cut_short,
        calls.condition_dropped,
        calls.condition_inverted,
        requests.condition_added,
    ],
    "missing parallel call": [calls.call_dropped],
    "wrong look-alike tool": [calls.look_alike],
    "empty result": [
        requests.absent_entity,
        requests.combination_with_no_match,
        requests.range_with_no_match,
    ],
    "ambiguous request": [
        requests.vague_reference,
        requests.two_candidates,
        requests.vague_amount,
        requests.vague_time,
    ],
    "answerable no-call item": [
        requests.called_no_tool,
        requests.called_beyond_capability,
        requests.called_missing_info,
    ],
}
# How the catalogue's servers say that they found nothing. The checks have their own reading.
_NOTHING = re.compile(r'^\[\]$|^\[\{[^,]*: (0|None)\}\]$|"entities": \[\]|^No matches|history:\s*$')


def candidates(kind: str, sound: list[Sample], tools: Tools, seed: int) -> list[Sample]:
    """Operators take turns, and each uses every item once before it uses one again."""
    chance = random.Random(f"{seed} {kind}")
    made = {op.__name__: [list(op(each, tools)) for each in sound] for op in OPERATORS[kind]}
    if kind == "missing parallel call":
        made["second_request"] = [
            [joined for other in sound for joined in requests.second_request(each, other)]
            for each in sound
        ]
    queues = []
    for name, by_item in made.items():
        for faults in (*by_item, by_item):
            chance.shuffle(faults)
        queues.append([replace(each, fault=kind, operator=name) for each in _in_turn(by_item)])
    distinct = {(each.kind, each.request, str(each.calls)): each for each in _in_turn(queues)}
    return [
        each
        for each in distinct.values()
        if not any(check_schema(call, tools[call.tool_id]) for call in each.calls)
    ]


def _in_turn(queues: list[list[Sample]]) -> list[Sample]:
    longest = max(map(len, queues), default=0)
    return [queue[place] for place in range(longest) for queue in queues if place < len(queue)]


async def _results(sample: Sample, servers: Servers) -> list[Result]:
    return (await servers.run(sample.calls, world_of(sample.situation))).results


async def _is_wrong(fault: Sample, original: Sample, servers: Servers) -> bool:
    if not fault.calls or fault.calls == original.calls:
        return fault.fault != "empty result" and fault != replace(original, fault=fault.fault)
    reads = all(servers.tools[call.tool_id].read_only for call in fault.calls)
    # A write with other values is another write. SQL that does not even run would be too easy.
    must_run = fault.fault in ("empty result", "wrong look-alike tool") or fault.server == "sqlite"
    if not (reads or must_run):
        return True
    results = await _results(fault, servers)
    failed = any(each.is_error or re.match(r"(?i)(database )?error", each.text) for each in results)
    if fault.fault == "empty result":
        is_void = any(_NOTHING.search(each.text) for each in results)
        return not failed and (is_void if reads else not any(each.changed for each in results))
    if failed:
        return fault.fault == "swapped arguments"
    if not reads and fault.fault != "wrong look-alike tool":
        original_run = await servers.run(original.calls, world_of(original.situation))
        return original_run != await servers.run(fault.calls, world_of(fault.situation))
    before = await _results(original, servers)
    return sorted(each.text for each in results) != sorted(each.text for each in before)


async def plant(sound: list[Sample], servers: Servers, total: int, seed: int) -> list[Sample]:
    """An even share of each kind. What a kind cannot fill goes to the others."""
    originals = {each.id: each for each in sound}
    waiting = {kind: candidates(kind, sound, servers.tools, seed) for kind in OPERATORS}
    planted: dict[str, list[Sample]] = {kind: [] for kind in OPERATORS}

    async def add_one(kind: str) -> None:
        while waiting[kind]:
            fault = waiting[kind].pop(0)
            if await _is_wrong(fault, originals[fault.id], servers):
                planted[kind].append(fault)
                return

    while sum(map(len, planted.values())) < total and any(waiting.values()):
        await gather(map(add_one, OPERATORS))
    return [fault for faults in planted.values() for fault in faults]
