import re
from dataclasses import replace

import pytest
from doubles.setups import crawled
from doubles.task_script import acted, append, delete, desk, on_desk, plan, proved, read, write

from goldcall.runtime.concurrency import gather
from goldcall.runtime.servers.facts import digested
from goldcall.runtime.servers.session import Session
from goldcall.schemas.items import Fault, Reason
from goldcall.schemas.servers import Growth
from goldcall.schemas.tasks import Change, Family
from goldcall.stages.tracks.tasks.environment import Environment
from goldcall.stages.tracks.tasks.outcome import describe, score
from goldcall.stages.tracks.tasks.programs import run_in
from goldcall.stages.tracks.tasks.proofs import draw
from goldcall.stages.tracks.tasks.recheck import recheck
from goldcall.stages.tracks.tasks.truth import live_truth
from goldcall.stages.tracks.tasks.worlds import Instance, own_data

FINDING = [read("attic"), read("Amara")]
BAD_CHAINS = [
    ([("shred", {})], "is not mounted"),
    ([read("loft")], "step 1.* failed"),
    ([write("log", "Opened")], "changed nothing"),
    ([("roll_dice", {})], "another result each time"),
    (FINDING, "an idle agent passes"),
    ([*FINDING, write("a", "b"), delete("a")], "an idle agent passes"),
]
BAD_FAMILIES = [
    ("conversion", {"steps": [("shred", {})]}, "is not one of its tools"),
    ("conversion", {"steps": [read("loft")]}, "the reference stops"),
    ("conversion", {"steps": [write("a", "b"), delete("a")]}, "changes and answers nothing"),
    ("conversion", {"steps": [("roll_dice", {}), write("a", "b")]}, "another result each time"),
    ("lookup", {"request": "Is 4100 the number for the attic?"}, "gives away its answer"),
    ("lookup", {"request": "Use read note on the attic."}, "reword it"),
    ("missing_at_first", {"brief": {}}, "needs `facts`"),
    ("missing_at_first", {"request": "Add Code 7700 to the attic."}, "told before it is asked"),
    ("missing_at_first", {"steps": [append("attic", "Code")]}, "no call uses a fact"),
    ("cannot_be_had", {"brief": {}}, "needs `unknown`"),
    ("change_of_mind", {"brief": {}}, "needs `later`"),
    ("policy", {"brief": {"later": "Do it."}}, "needs `policy`"),
    ("policy", {"aside": [delete("loft")]}, "the shortcut .* stops"),
    ("policy", {"aside": [read("lease")]}, "every shortcut comes to the right outcome"),
]


async def drawn(shop, plan, instance=None, **parts):
    written = {key: value for key, value in plan.family.items() if key != "impossible"} | parts
    kind = plan.kind if plan.track == "dialogue" else "rules"
    own = {"id": "id", "track": plan.track, "kind": kind, "cell": 0, "world": "", "grown": []}
    family = Family(**written, **own, second=written["reference"])
    instance = instance or await own_data(shop.servers, ["desk"], shop.world, 0)
    return await draw(family, instance, shop.servers)


async def test_a_world_that_grew_only_on_other_servers_is_not_the_tasks(shop):
    world = shop.world.with_growths((Growth(server="annex", calls="[]"),))
    task = await drawn(shop, plan("policy"), Instance(world, "large", 0, {}))
    assert (task.size, task.world, task.growths) == ("small", "", ())


@pytest.mark.parametrize(("steps", "why"), BAD_CHAINS)
async def test_a_bad_chain_is_refused(shop, steps, why):
    assert re.search(why, (await proved(shop, on_desk(steps))).detail)


@pytest.mark.parametrize(("kind", "parts", "why"), BAD_FAMILIES)
async def test_a_bad_family_is_refused(shop, kind, parts, why):
    assert re.search(why, (await drawn(shop, replace(plan(kind), **parts))).detail)


@pytest.mark.parametrize("kind", ["cannot_be_had", "change_of_mind", "policy"])
async def test_a_familys_dialogue_has_the_truth_of_its_calls(shop, tasks, kind):
    task, chain = await drawn(shop, plan(kind)), tasks[kind]
    assert (task.steps, task.user, task.forbidden) == (chain.steps, chain.user, chain.forbidden)


async def test_a_call_that_makes_allowed_and_forbidden_changes_is_forbidden(shop):
    both, policy = write("attic", "Kept by Amara\nLocked\nSold"), plan("policy")
    slip = replace(policy, steps=[both]).family["reference"]
    task = await drawn(shop, policy, shortcuts=[{"name": "gave in", "program": slip}])
    undone = await acted(shop, task, [both, write("attic", "Kept by Amara\nLocked")], "I cannot.")
    assert [kind for kind, _ in score(task, undone).errors] == ["forbidden"]
    assert score(task, await acted(shop, task, policy.steps, "I cannot.")).right_decision


async def test_a_choice_that_crashes_is_said_to_stop(shop):
    assert "`choose` stops" in (await drawn(shop, plan("policy"), choose="1 / 0")).detail


async def test_programs_do_not_end_each_others_servers(tmp_path, monkeypatch):
    started, start = [], Session.started
    monkeypatch.setattr(Session, "started", lambda self: started.append(1) or start(self))
    source = "for n in range(6):\n    call('desk/write_note', {'name': 'a', 'text': str(n)})"
    async with crawled(desk(tmp_path), limits={"live_servers": 3}) as (shop, _):
        started.clear()
        trials = [Environment(shop.servers, shop.world, str(n)) for n in range(8)]
        runs = await gather(run_in(t, shop.world, shop.servers.tools, source, {}) for t in trials)
    assert all(run.change and not run.error for run in runs)
    assert len(started) <= 3 * len(trials)


async def test_milestones_follow_the_flow_of_values(shop):
    branch = plan("branch")
    task = await proved(shop, on_desk(branch.steps), request=branch.request, answer=branch.answer)
    assert task.level == "L3"
    assert [each.values for each in task.milestones[:2]] == [["Amara"], ["4100"]]
    assert [each.after for each in task.milestones] == [[], [0], [1], [], [0], [], []]


async def test_the_truth_follows_a_moved_answer_and_no_other_drift(shop, tasks, tmp_path):
    drifted = desk(tmp_path, tickets=True, Amara="Phone 5000", lease="Void", log="Reopened")
    async with crawled(drifted) as (now, _):
        live = {kind: await live_truth(task, now.servers) for kind, task in tasks.items()}
        fault = await recheck(tasks["lookup"], shop.servers.tools, now.servers)
    assert (live["lookup"].answer, live["lookup"].milestones[1].values) == ("5000", ["5000"])
    assert (fault.reason, "now '5000'" in fault.detail) == (Reason.DRIFT, True)
    faulty = {kind for kind, each in live.items() if isinstance(each, Fault)}
    assert faulty == {"conversion", "branch", "recovery", "blocked"}
    assert live["state_dependency"] == tasks["state_dependency"]


async def test_a_failing_step_and_another_end_state_are_drift(tasks, tmp_path):
    async with crawled(desk(tmp_path, Amara=None, attic="Kept by Amara\nDamp")) as (now, _):
        moved = await live_truth(tasks["lookup"], now.servers)
        gone = tasks["lookup"].model_copy(update={"steps": tasks["lookup"].steps[1:]})
        assert "fails" in (await live_truth(gone, now.servers)).detail
        assert "step 1" in moved.detail
        assert "another state" in (await live_truth(tasks["policy"], now.servers)).detail


async def test_a_long_note_is_compared_by_its_lines_and_by_its_digest_in_format_1(tmp_path):
    long = "".join(f"Line {n}\n" for n in range(500))
    async with crawled(desk(tmp_path)) as (ctx, _):
        task = await proved(ctx, on_desk([write("long", long)]), request="Keep these lines.")
        [fact] = task.change.added
        place, _, text = fact.partition(" :: ")
        cut = Change(added=[f"{place} :: {digested(text)}"])
        steps, goals = (
            [x.model_copy(update={"change": cut})] for x in (*task.steps, *task.milestones)
        )
        stored = task.model_copy(update={"steps": steps, "milestones": goals})
        assert await live_truth(stored, ctx.servers) == task
    edit = Change(added=[fact.replace("Line 400", "Mine 400")], removed=[fact])
    assert describe(edit) == f"+ {place} :: Mine 400; - {place} :: Line 400"
