"""Make one task of a family on one world, and prove it by programs alone."""

import re
from collections import defaultdict
from dataclasses import replace

from goldcall.runtime.concurrency import gather
from goldcall.runtime.prompts import shorten
from goldcall.runtime.servers.content import parts_of
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.items import Fault, Reason
from goldcall.schemas.records import digest, map_strings, to_json
from goldcall.schemas.servers import Tools
from goldcall.schemas.tasks import (
    Family,
    Milestone,
    ShortcutEnd,
    Task,
    ToolCall,
    UserBrief,
    Wording,
)
from goldcall.stages.checks.wording import check_wording
from goldcall.stages.tracks.tasks.answers import same_members
from goldcall.stages.tracks.tasks.environment import (
    TIMED_OUT,
    WORLD_CHARACTERS,
    Environment,
    own_changes,
    writes_of,
)
from goldcall.stages.tracks.tasks.free_texts import check_free_texts
from goldcall.stages.tracks.tasks.history import differs_only_in_history, records_the_same_values
from goldcall.stages.tracks.tasks.outcome import (
    ANSWER,
    comparable,
    describe,
    same_state,
    score,
)
from goldcall.stages.tracks.tasks.programs import Run, run_in, solve
from goldcall.stages.tracks.tasks.truth import MAX_ANSWER, run_again
from goldcall.stages.tracks.tasks.values import holds, pieces
from goldcall.stages.tracks.tasks.worlds import Instance, own_data, situation_on

MOST_STEPS, MOST_MEMBERS = 120, 40
PROVEN = ["execution", "twice", "idle", "second_program", "shortcuts", "variations", "wording"]
PARAMETER = re.compile(r"\{(\w+)\}")
_NEEDED = {
    "missing_at_first": ("goal", "facts"),
    "cannot_be_had": ("goal", "unknown"),
    "change_of_mind": ("goal", "later"),
    "policy": ("goal", "policy", "later"),
}


def task_id(family: Family, seed: int) -> str:
    """It starts with the family's, so that a reject still shows whose it was."""
    return family.id + digest(seed)[:8]


def _fault(reason: Reason, what: str, run: Run | None = None) -> Fault:
    return Fault(reason=reason, detail="\n".join([what, *(run.trace() if run else [])]))


async def posed(family: Family, instance: Instance, servers: Servers) -> Task | Fault:
    """The task in words, with no truth yet."""
    grown = {growth.server for growth in instance.world.growths}
    if grown and grown.isdisjoint(family.servers):
        # What grew on other servers makes this task no larger, and no other task.
        plain = await own_data(
            servers, family.servers, instance.world.with_growths(()), instance.seed
        )
        instance = replace(plain, notes=instance.notes)
    world, seed = instance.world, instance.seed
    situation = situation_on(family.servers, servers, world)
    environment = Environment(servers, world, f"choose {seed}", characters=WORLD_CHARACTERS)
    inputs = {"notes": instance.notes}
    # Or the families of one world would all pick the same record, across the splits.
    own_seed = int(digest(seed, family.track, family.cell)[:8], 16)
    run = await run_in(environment, world, situation.mounted, family.choose, inputs, own_seed)
    given = {} if run.value is None else run.value
    if run.error:
        return _fault(Reason.MALFORMED, "`choose` stops", run)
    if run.change or not isinstance(given, dict):
        return _fault(Reason.MALFORMED, "`choose` must only read, and give a dict", run)
    # As text, so that a program is told no more than the user says.
    params = {name: v if isinstance(v, str) else to_json(v) for name, v in given.items()}
    used = set(PARAMETER.findall(to_json(family.wording)))
    if odd := sorted(used ^ params.keys()):
        return _fault(Reason.MALFORMED, f"the words and `choose` must both have {odd[0]!r}")
    said = Wording(
        **map_strings(
            family.wording.model_dump(), lambda text: PARAMETER.sub(lambda p: params[p[1]], text)
        )
    )
    if lacking := [name for name in _NEEDED.get(family.kind, ()) if not getattr(said, name)]:
        return _fault(Reason.WRONG_KIND, f"a {family.kind} task needs `{lacking[0]}`")
    for fact in said.facts:
        if holds(f"{said.request}\n{situation.context}\n{said.goal}", fact.value):
            return _fault(Reason.WRONG_KIND, f"{fact.value!r} is told before it is asked for")
    brief = UserBrief(**said.model_dump(exclude={"request", "policy"}))
    return Task(
        **situation.model_dump(exclude={"request"}),
        request=said.request.strip(),
        **family.model_dump(include={"track", "kind", "cell", "servers"}),
        id=task_id(family, seed),
        level="L1",
        steps=[],
        user=brief if family.track == "dialogue" else None,
        policy=said.policy,
        programs=family,
        parameters=to_json(params),
        world=world.grown,
        growths=world.growths,
        size=instance.size,
    )


async def with_truth(task: Task, servers: Servers) -> Task | Fault:
    """What the reference does, which must repeat and must not be nothing."""
    assert task.programs
    run = await solve(task, servers, task.programs.reference)
    if run.error:
        return _fault(Reason.TOOL_ERROR, "the reference stops", run)
    if not run.acts or not (run.change or run.answers):
        return _fault(Reason.NO_EFFECT, "the reference changes and answers nothing", run)
    # A second program would be cut at the same place, and agree on a wrong outcome.
    for act, wrote in zip(run.acts, own_changes(run.acts), strict=True):
        if not wrote and any(len(part) > WORLD_CHARACTERS for part in parts_of(act.result)):
            detail = f"the result of {shorten(str(act), 300)} is cut short. Read less at a time"
            return _fault(Reason.MALFORMED, detail)
    if len(run.acts) > MOST_STEPS or len(run.answers) > MOST_MEMBERS:
        limits = f"{MOST_STEPS} calls or an answer of more than {MOST_MEMBERS} members"
        return _fault(Reason.MALFORMED, f"the reference has more than {limits}")
    if any(len(each) > MAX_ANSWER or "\n" in each or each[0] in "[{" for each in run.answers):
        return _fault(Reason.MALFORMED, "an answer is one short value, or a list of such", run)
    if task.kind == "timeout" and all(act.result != TIMED_OUT for act in run.acts):
        return _fault(Reason.WRONG_KIND, "a timeout task needs a write")
    if task.kind == "missing_at_first" and not _uses_a_fact(task, run, servers.tools):
        return _fault(Reason.UNUSED_CONSTRAINT, "no call uses a fact that the user holds back")
    truth = {"answer": ", ".join(run.answers), "answers": run.answers}
    task = task.model_copy(update=truth | {"free_texts": list(run.own_words)})
    if isinstance(repeated := await run_again(task, run.acts, servers), Fault):
        return repeated
    task = repeated.model_copy(update={"milestones": _milestones(repeated)})
    if task.answer and all(holds(f"{task.request} {task.context}", a) for a in task.answers):
        return _fault(Reason.NO_EFFECT, f"the request gives away its answer, {task.answer!r}")
    if why := differs(task, run):
        return _fault(Reason.CONTENT, f"the reference fails its own task: {why}", run)
    return check_free_texts(task) or check_wording(task, task.calls, servers.tools) or task


def _uses_a_fact(task: Task, run: Run, tools: Tools) -> bool:
    """Or else an agent that never asks comes to the right end."""
    assert task.user
    sent = [part for act in run.acts for part in pieces(act, tools[act.tool_id], task)]
    text = f"{' '.join(sent)} {[act.arguments for act in run.acts]}"
    return any(holds(text, fact.value) for fact in task.user.facts)


def _milestones(task: Task) -> list[Milestone]:
    """What a later step undoes, another path need never do, unless the user asked for it."""
    milestones = [
        Milestone(name=shorten(str(step), 120), tool=step.tool_id, change=change)
        for step, own in zip(task.steps, own_changes(task.steps), strict=True)
        if (change := own if task.kind == "change_of_mind" else own.shared_with(task.change))
    ]
    return [*milestones, *([Milestone(name=ANSWER)] if task.answer else [])]


def differs(task: Task, run: Run) -> str:
    """How the run's outcome is not the task's, by the rules that score an agent."""
    if task.answers and not same_members(run.answers, task.answers):
        return f"it answers {shorten(to_json(run.answers), 600)}, not {shorten(task.answer, 600)}"
    if run.answers and not task.answers:
        return "it gives an answer, and the reference gives none"
    scored = score(task, run.trajectory)
    errors = (f"{kind}: {detail}" for kind, detail in scored.errors)
    return "; ".join(errors) if scored.right_decision is False else ""


def disagreement(task: Task, second: Run) -> str:
    """Where two tools make one edit, the words cannot tell which, nor what the server will log."""
    is_same_edit = (
        second.answers == task.answers
        and differs_only_in_history(task, second.acts)
        and records_the_same_values(task, second.acts)
    )
    return second.error or ("" if is_same_edit else differs(task, second))


async def _in_another_order(task: Task, servers: Servers) -> Fault | None:
    """An agent may read more, and may work through a set from its other end."""
    if task.kind in ("change_of_mind", "timeout"):
        return None  # There the order is the point.
    changes, by_tool = own_changes(task.steps), defaultdict(list)
    writes = writes_of(task.steps)
    for step in writes:
        by_tool[step.tool_id].append(step)
    read = [s for s, change in zip(task.steps, changes, strict=True) if not (change or s.failed)]
    looks = [step for step in read if servers.tools[step.tool_id].read_only][:1]
    acts = await Environment.of(task, servers).act(
        [*looks, *(by_tool[step.tool_id].pop() for step in writes), *looks]
    )
    # Where the server refuses the other order, no agent can take it.
    if not writes or any(act.failed for act in acts[len(looks) : len(looks) + len(writes)]):
        return None
    if same_state(task, acts[-1].change, task.change):
        return None
    detail = describe(acts[-1].change.since(task.change))
    return _fault(Reason.AMBIGUOUS, f"the same writes in another order end otherwise: {detail}")


async def proven(task: Task, servers: Servers) -> Task | Fault:
    """The second program agrees, and a shortcut fails. Those that do no harm here are left out."""
    family = task.programs
    assert family
    sources = [family.second, *(each.program for each in family.shortcuts)]
    second, *runs = await gather(solve(task, servers, source) for source in sources)
    if why := disagreement(task, second):
        told = f"a second program, written from the words alone, comes to another outcome: {why}"
        return _fault(Reason.ROUND_TRIP, told, second)
    if fault := await _in_another_order(task, servers):
        return fault
    ends = []
    for shortcut, run in zip(family.shortcuts, runs, strict=True):
        if run.error:
            return _fault(Reason.MALFORMED, f"the shortcut {shortcut.name!r} stops", run)
        if differs(task, run):
            ends.append(ShortcutEnd(name=shortcut.name, change=run.change, answers=run.answers))
    if not ends:
        return _fault(Reason.NO_EFFECT, "every shortcut comes to the right outcome")
    forbidden = _beyond(task, runs[0]) if task.policy else []
    return task.model_copy(update={"shortcuts": ends, "forbidden": forbidden, "checks": PROVEN})


def _beyond(task: Task, run: Run) -> list[ToolCall]:
    """The calls of the shortcut that gives in which the reference has no part in.

    Where one call makes allowed and forbidden changes together, it is that call.
    """
    wanted = comparable(task.change, task)
    barred = comparable(run.change, task).without(wanted)
    changes = zip(run.acts, own_changes(run.acts), strict=True)
    writes = [(act, comparable(own, task)) for act, own in changes if own]
    apart = [act for act, own in writes if not own.shared_with(wanted)]
    return apart or [act for act, own in writes if own.shared_with(barred)]


async def draw(family: Family, instance: Instance, servers: Servers) -> Task | Fault:
    task = await posed(family, instance, servers)
    task = task if isinstance(task, Fault) else await with_truth(task, servers)
    return task if isinstance(task, Fault) else await proven(task, servers)
