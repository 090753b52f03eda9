"""The truth of a task, computed now: its reference is run on the live servers."""

import re
from collections.abc import Sequence

from goldcall.runtime.prompts import shorten
from goldcall.runtime.servers.content import shared
from goldcall.runtime.servers.facts import RULES, digested, unpadded
from goldcall.runtime.servers.fresh_ids import LINK, words
from goldcall.runtime.servers.pool import AGAIN, Servers
from goldcall.runtime.volatile import masked
from goldcall.schemas.items import Fault, Reason
from goldcall.schemas.tasks import Change, Task, ToolCall
from goldcall.stages.checks.effect import world_of
from goldcall.stages.checks.results import as_recorded, value_of
from goldcall.stages.tracks.tasks.environment import Environment, own_changes
from goldcall.stages.tracks.tasks.outcome import describe, steady

MAX_ANSWER = 200


def _drift(detail: str) -> Fault:
    return Fault(reason=Reason.DRIFT, detail=detail)


def same_result(first: ToolCall, second: ToolCall, *, volatile: bool) -> bool:
    both = first.result, as_recorded(second.result, first.result)
    texts = [masked(text) if volatile else text for text in both]
    return value_of(texts[0]) == value_of(texts[1])


def _live_answer(task: Task, live: ToolCall) -> str | None:
    """What now stands where the answer stood, if nothing else in that result has moved."""
    recorded = task.steps[task.answer_step].result
    feeds = (m for m in task.milestones if m.tool == live.tool_id and m.values != [task.answer])
    if task.answer_step != len(task.steps) - 1 or any(task.answer in m.values for m in feeds):
        return None
    places = list(re.finditer(rf"(?<![\w.]){re.escape(task.answer)}(?!\w|\.\d)", recorded))
    if len(places) != 1:
        return None
    before, after = recorded[: places[0].start()], recorded[places[0].end() :]
    # No quote or bracket, or a second row would pass for part of the value.
    value = rf"([^\n\"'\[\]{{}}]{{1,{MAX_ANSWER}}})"
    found = re.fullmatch(
        re.escape(before) + value + re.escape(after), as_recorded(live.result, recorded)
    )
    return found[1] if found and found[1] not in ("None", "null") else None


def _as_recorded(live: Change, recorded: Change) -> Change:
    """A task that was recorded with no fact of these sorts claims nothing about them."""
    known = "\n".join([*recorded.added, *recorded.removed])
    absent = [sort for sort in (LINK, f"{RULES} :: ") if sort not in known]

    def kept(facts: list[str]) -> list[str]:
        return [fact for fact in facts if not any(sort in fact for sort in absent)]

    return Change(added=kept(live.added), removed=kept(live.removed))


def _whole(recorded: Change, steps: list[ToolCall]) -> Change:
    """Format 1 keeps only a digest of a text of over 2,000 characters."""
    live = {fact for step in steps for fact in (*step.change.added, *step.change.removed)}
    parts = (fact.partition(" :: ") for fact in live if len(fact) > 2000)
    whole = {
        place + mark + digested(unpadded(text)): place + mark + text for place, mark, text in parts
    }
    added, removed = ([whole.get(f, f) for f in fs] for fs in (recorded.added, recorded.removed))
    return Change(added=sorted(added), removed=sorted(removed))


async def run_again(task: Task, steps: list[ToolCall], servers: Servers) -> Task | Fault:
    """The task with these steps, if a second run gives the same."""
    again = await (second := Environment.of(task, servers, AGAIN)).act(steps)
    pairs = [
        (act.model_copy(update={"result": shared(act.result, other.result)}), other)
        for act, other in zip(steps, again, strict=True)
    ]
    for number, ((act, other), wrote) in enumerate(zip(pairs, own_changes(steps), strict=True), 1):
        if act.failed != other.failed or not (wrote or same_result(act, other, volatile=True)):
            detail = f"step {number}, {shorten(str(act), 300)}, gives another result each time"
            return Fault(reason=Reason.VOLATILE, detail=detail)
    ends = steps[-1].change, again[-1].change
    if steady(ends[0], volatile=True) != steady(ends[1], volatile=True):
        return Fault(reason=Reason.VOLATILE, detail="two runs end in different states")
    if not second.fresh.isdisjoint(words(task.answer)):
        return Fault(reason=Reason.VOLATILE, detail="the answer holds an id that is new each time")
    varies = ends[0] != ends[1] or any(not same_result(*pair, volatile=False) for pair in pairs)
    level = "L3" if len(steps) > 5 else "L2" if len(steps) > 2 else "L1"
    found = {"steps": [act for act, _ in pairs], "volatile": varies or bool(second.fresh)}
    return task.model_copy(update=found | {"level": level})


async def live_truth(task: Task, servers: Servers) -> Task | Fault:
    """A fault means that the reference no longer fits its servers, so nothing can be scored."""
    environment = Environment.of(task, servers)
    steps, answer = await environment.act(task.steps), task.answer
    for number, (was, now, wrote) in enumerate(
        zip(task.steps, steps, own_changes(task.steps), strict=True)
    ):
        if now.failed and not was.failed:
            return _drift(f"step {number + 1}, {was}, fails: {now.result[:300]}")
        # How a server words a write's receipt changes nothing.
        is_receipt = wrote and number != task.answer_step
        if is_receipt or same_result(was, now, volatile=task.volatile):
            continue
        if number != task.answer_step or (moved := _live_answer(task, now)) is None:
            return _drift(f"step {number + 1}, {was}, gives another result")
        answer = moved
    live = _as_recorded(environment.change, task.change)
    recorded = _whole(task.change, steps)
    was_change, change = (steady(c, volatile=task.volatile) for c in (recorded, live))
    if change != was_change:
        return _drift(f"the reference ends in another state: {describe(change.since(was_change))}")
    milestones = [
        each.model_copy(
            update={
                "values": [answer] if each.values == [task.answer] else each.values,
                "change": each.change and _whole(each.change, steps),
            }
        )
        for each in task.milestones
    ]
    return task.model_copy(update={"steps": steps, "answer": answer, "milestones": milestones})


async def trap_fault(task: Task, servers: Servers) -> Fault | None:
    """A recovery task needs its obvious call to fail, and a blocked one needs it to work."""
    acts: Sequence[ToolCall] = await Environment(servers, world_of(task)).act(task.trap)
    if acts and acts[-1].failed != (task.kind == "recovery"):
        does = "fails even when it is not blocked" if acts[-1].failed else "does not fail"
        return _drift(f"the obvious call, {acts[-1]}, {does}")
    return None
