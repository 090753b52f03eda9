"""Success is not enough: a write must change state, and a read must heed its arguments."""

import re
from datetime import timedelta
from typing import Any, Literal

from goldcall.runtime.conversation import local_now
from goldcall.runtime.servers.observers import is_write
from goldcall.runtime.servers.pool import Servers
from goldcall.runtime.volatile import masked
from goldcall.schemas.errors import ProtocolError
from goldcall.schemas.items import Call, Fault, Reason, Situation
from goldcall.schemas.servers import Result, World
from goldcall.schemas.tasks import Task
from goldcall.stages.checks import sql
from goldcall.stages.checks.arguments import (
    Leaf,
    is_number,
    is_setting,
    leaves,
    replaced,
    schema_of,
)
from goldcall.stages.checks.results import is_empty, is_nought, value_of
from goldcall.stages.checks.time import parse_instant

NONSENSE = "zqxjvkw"
MAX_MUTATED = 8


def world_of(situation: Situation) -> World:
    grown = {}
    if isinstance(situation, Task):
        grown = {"grown": situation.world, "growths": situation.growths}
    return World(now=situation.now, timezone=situation.timezone).model_copy(update=grown)


def second_world(situation: Situation, *, thinned: bool) -> World:
    """The same day at a far hour, so that "yesterday" still means the same."""
    now = local_now(situation)
    moved = now + timedelta(hours=(23 if now.hour < 12 else 0) - now.hour)
    return World(now=moved, timezone=situation.timezone, thinned=thinned)


def free_values(call: Call, situation: Situation, servers: Servers) -> list[Leaf]:
    chosen = leaves(call, servers.tools[call.tool_id])
    return [leaf for leaf in chosen if not is_setting(leaf, situation)]


def _mutations(leaf: Leaf) -> list[Any]:
    if isinstance(leaf.value, bool):
        return [not leaf.value]
    if is_number(leaf.value):
        return [leaf.value - 1, leaf.value + 1, leaf.value * 2, leaf.value // 2]
    if "enum" in leaf.schema:
        return [choice for choice in leaf.schema["enum"] if choice != leaf.value][:3]
    if tree := sql.parse_sql(leaf.value):
        return [tree.with_nonsense(NONSENSE)]
    if year := re.match(r"(?:19|20)\d\d(?=-\d\d-\d\d)", leaf.value):
        # A server may take nonsense for "now", which is as good an end as the right one.
        return [NONSENSE, *(f"{int(year[0]) + step}{leaf.value[4:]}" for step in (-4, 4))]
    return [NONSENSE]


async def shapes_state(call: Call, leaf: Leaf, situation: Situation, servers: Servers) -> bool:
    """Whether a write leaves another state with another value in this place."""
    world = world_of(situation)
    state = (await servers.run([call], world)).state
    if (await servers.run([call], world, trial=1)).state != state:
        return False  # It differs from run to run, whatever the value.
    for mutation in _mutations(leaf):
        mutant = call.with_arguments(replaced(call.arguments, leaf.place, mutation))
        try:
            if (await servers.run([mutant], world)).state != state:
                return True
        except ProtocolError:
            return True  # It throws on nonsense, and did not on the real value.
    return False


def _fault(call: Call, what: str, reason: Reason = Reason.NO_EFFECT) -> Fault:
    return Fault(reason=reason, detail=f"{call} {what}")


def warn_of_noughts(calls: list[Call], results: list[Result]) -> list[Fault]:
    """A count of nothing is what most wrong queries give too, so it proves little."""
    return [
        _fault(call, "counts nothing", Reason.NEEDS_REVIEW)
        for call, result in zip(calls, results, strict=True)
        if not result.changed and is_nought(result.text)
    ]


async def _is_preview(call: Call, situation: Situation, servers: Servers) -> bool:
    """A dry run changes nothing, and does once its switch is off."""
    declared = schema_of(servers.tools[call.tool_id]).get("properties", {})
    on_by_default = (
        Leaf((name,), call.arguments.get(name, True), each)
        for name, each in declared.items()
        if isinstance(each, dict) and each.get("default") is True
    )
    for leaf in (*free_values(call, situation, servers), *on_by_default):
        if leaf.value is True and leaf.name_words & {"dry", "dryrun", "preview", "simulate"}:
            given = {leaf.place[0]: True} | call.arguments
            real = call.with_arguments(replaced(given, leaf.place, False))
            return (await servers.run([real], world_of(situation))).results[0].changed
    return False


async def check_effect(
    call: Call, result: Result, situation: Situation, servers: Servers, *, volatile: bool
) -> Fault | None:
    tool = servers.tools[call.tool_id]
    if result.changed:
        return None
    if is_write(tool) and tool.repeatable and await _is_preview(call, situation, servers):
        return None
    if is_write(tool) or not tool.repeatable:
        return _fault(call, "changed nothing that can be observed")
    if is_empty(result.text):
        return _fault(call, f"found nothing: {result.text[:100]!r}")

    def seen(text: str, echo: Any = None) -> str:
        # A server that only repeats its argument has not heeded it.
        bare = text.replace(echo, "") if isinstance(echo, str) else text
        return value_of(masked(bare) if volatile else bare, rows=bool(sql.parse_sql(echo)))

    async def heeds(leaf: Leaf) -> Literal["yes", "echo", "no"]:
        found: Literal["yes", "echo", "no"] = "yes"
        for mutation in _mutations(leaf):
            mutant = call.with_arguments(replaced(call.arguments, leaf.place, mutation))
            try:
                other = (await servers.run([mutant], world_of(situation))).results[0]
            except ProtocolError:
                return "yes"  # It throws on nonsense, and did not on the real value.
            if other.is_error or seen(other.text, mutation) != seen(result.text, leaf.value):
                return "yes"
            found = "no" if seen(other.text) == seen(result.text) else "echo"
        return found

    values = free_values(call, situation, servers)
    heeded = [(leaf, await heeds(leaf)) for leaf in values[:MAX_MUTATED]]
    # To place an argument in its result may be a tool's job, if it heeds another.
    may_echo = any(how == "yes" for _, how in heeded)
    doubt = None
    for leaf, how in heeded:
        if how == "echo" and may_echo:
            doubt = _fault(call, f"only repeats its {leaf.name}", Reason.NEEDS_REVIEW)
        elif how != "yes":
            return _fault(call, f"gives the same result with {leaf.name} = {_mutations(leaf)[0]!r}")
    if result.frozen and any(parse_instant(str(leaf.value)) for leaf in values):
        # git, for one, fills a bare date's time of day from the clock.
        later = await servers.run([call], second_world(situation, thinned=False))
        if masked(later.results[0].text) != masked(result.text):
            what = "gives another result at another hour of the day; give its dates a time"
            return _fault(call, what, Reason.VOLATILE)
    return doubt
