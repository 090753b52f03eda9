"""The release that ships with goldcall, and the one that format 1 shipped with."""

import json
from collections import Counter
from typing import get_args

import pytest
from doubles.setups import FIRST_REFERENCE
from doubles.tables import read_creation, read_tasks

import goldcall
from goldcall.runtime.concurrency import gather
from goldcall.runtime.locate import locate
from goldcall.runtime.releases import open_release
from goldcall.schemas.config import Limits
from goldcall.schemas.items import Kind
from goldcall.schemas.tasks import DialogueKind, StepsKind
from goldcall.stages.checks.cases import first_world
from goldcall.stages.checks.drift import changed_alternatives
from goldcall.stages.crawl import running
from goldcall.stages.rebuild.earlier import read_state
from goldcall.stages.selection import select
from goldcall.stages.tracks.creation.leaks import barred_names, leaked
from goldcall.stages.tracks.tasks.outcome import score
from goldcall.stages.tracks.tasks.recheck import recheck
from goldcall.stages.tracks.tasks.rows import trajectory_of

BOTH = pytest.mark.parametrize("folder", [locate("reference"), FIRST_REFERENCE], ids=["2", "1"])


def items_of(folder):
    state = read_state(open_release(folder).intact())
    return {item.id: item for item in state.tracks["routing"].items}


def test_it_has_every_kind_of_item_and_can_be_queried_by_name():
    found = goldcall.sql("SELECT kind, language, server FROM items", on="reference")
    languages = Counter(found["language"])
    assert languages.pop("en") >= 240 and languages.total() >= 60
    assert set(found["kind"]) == set(Kind)
    assert len(set(found["server"])) >= 8


def test_its_families_come_in_three_sizes_and_every_kind():
    tasks = [task for task in read_tasks(locate("reference")) if task.world]
    worlds = {(task.family, task.track, task.size) for task in tasks}
    sizes = Counter(each[:2] for each in worlds)
    whole = Counter(track for (_, track), count in sizes.items() if count == 3)
    assert whole.total() >= 24 and whole["dialogue"] >= 6
    assert {task.kind for task in tasks} == {*get_args(StepsKind), *get_args(DialogueKind)}
    assert len({step.server for task in tasks for step in task.steps}) >= 6


@BOTH
def test_its_gold_and_alternatives_score_full_marks(folder, tmp_path):
    items = items_of(folder)
    for name, answer in (("gold", 0), ("other", -1)):
        rows = (
            {"id": id_, "calls": [c.model_dump() for c in [item.calls, *item.alternatives][answer]]}
            | ({} if item.gold else {"text": "Which one do you mean?"})
            for id_, item in items.items()
        )
        (file := tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        results = goldcall.score(folder, file).results.to_pylist()
    assert {row["right_decision"] for row in results if not row["baseline"]} == {True}


async def test_an_upheld_alternative_holds_though_its_limit_makes_no_difference(catalogue):
    item, servers = items_of(FIRST_REFERENCE)["7f13fac8b107fdc7"], catalogue[0].servers
    assert item.alternatives[0][0].arguments["max_count"] == 1000
    for digests, faults in ((item.alternative_digests, 0), (["another"], 1)):
        assert len(await changed_alternatives(item.alternatives, digests, item, servers)) == faults


@BOTH
def test_its_saved_trials_score_as_recorded(folder):
    tasks = {task.id: task for task in read_tasks(folder)}
    rows = [row for row in open_release(folder).table("trajectories") if row["task_id"] in tasks]
    assert len(rows) >= 90
    for row in rows:
        task, trajectory = tasks[row["task_id"]], trajectory_of(row)
        assert score(task, trajectory).right_decision == row["success"], task.id
        assert score(task, trajectory.model_copy(update={"moves": []})).success is False


async def test_a_large_task_on_each_server_runs_as_recorded(with_node, with_faketime, with_sandbox):
    chosen = select(locate("reference"), ["steps"])
    (info,) = chosen.files
    large = (task for task in info.table.load(chosen) if task.size == "large")
    tasks = list({t.id: t for t in {n: t for t in large for n in t.servers}.values()}.values())
    entries = chosen.entries({name for task in tasks for name in task.servers}, None)
    assert len(entries) == 6
    async with running(entries, Limits(), first_world(tasks[0]), print) as servers:
        assert not any(await gather(recheck(task, chosen.tools, servers) for task in tasks))


async def test_a_task_of_format_1_on_each_server_runs_as_recorded(
    servers, with_node, with_faketime
):
    release = open_release(FIRST_REFERENCE)
    chosen = {name: task for task in read_tasks(release.folder) for name in task.servers}
    assert len(chosen) == 5
    faults = await gather(recheck(task, release.tools, servers) for task in chosen.values())
    assert faults == [None] * 5


def test_its_creation_items_are_many_and_name_no_tool():
    made = read_creation(locate("reference"))
    kinds = Counter(test.kind for item in made for test in item.tests)
    assert len(made) >= 8 and kinds.total() >= 400
    assert kinds["boundary"] + kinds["negative"] >= kinds.total() / 4
    assert not any(leaked(item.requirement, barred_names(item.interface)) for item in made)
