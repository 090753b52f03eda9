"""A release with tasks on the desk server, and what each command makes of it."""

import json
import shutil

import pytest
from datasets import load_dataset
from doubles import task_script
from doubles.batch import serve, waiting
from doubles.setups import FIRST_REFERENCE, ROLES
from doubles.tables import read_tasks, task_rows
from doubles.task_script import TaskScript, desk

import goldcall
from goldcall.cli import printing
from goldcall.runtime.releases import Release, open_release
from goldcall.runtime.tables import write_table
from goldcall.schemas.config import Config
from goldcall.schemas.errors import ReleaseBlocked
from goldcall.schemas.task_tables import TASKS
from goldcall.stages.diff import diff
from goldcall.stages.publish.scan import scan
from goldcall.stages.rebuild.earlier import changed_keys
from goldcall.stages.report import write_report
from goldcall.stages.tracks.routing.track import NOT_OURS

SETTINGS = task_script.SETTINGS | {"kinds": {"multiple": 1}}
KINDS = {"rules", "whole_set", "missing_at_first"}


@pytest.fixture(scope="session")
def made():
    return {}


@pytest.fixture
def again(build, endpoint, tmp_path):
    def run(notes=None, model=TaskScript, **overrides):
        endpoint.requests.clear()
        return build(model(), servers=desk(tmp_path, **notes or {}), **SETTINGS | overrides)

    return run


@pytest.fixture
def release(made, again, tmp_path, tmp_path_factory):
    """1.0.0 has only the item. This is the next version, with all its tasks in the test split."""
    if not made:
        out = tmp_path_factory.mktemp("tasks") / "out"
        again(out=out, tracks={})
        made.update(out=out, result=again(out=out, validation_share=0))
    shutil.copytree(made["out"] / "releases", tmp_path / "out" / "releases", symlinks=True)
    return open_release(tmp_path / "out").intact()


def by_kind(release):
    return {task.kind: task for task in read_tasks(release.folder)}


def altered(release, folder, change):
    """A copy in which `change` has been applied to the row of the task that asks a question."""
    shutil.copytree(release.folder, folder)
    rows = [row for row in task_rows(release) if row["track"] == "steps"]
    rows = [row | change(row) if row["kind"] == "rules" else row for row in rows]
    write_table(folder / "steps" / "test.parquet", rows, TASKS)
    return Release(folder, release.manifest)


def test_tasks_are_added_as_a_minor_version(release, made, capsys, tmp_path):
    result, first = made["result"], open_release(release.folder.with_name("1.0.0"))
    assert (release.version, release.items, set(by_kind(release))) == ("1.1.0", first.items, KINDS)
    assert read_tasks(release.folder) == result.tasks
    assert {change.id for change in result.diff.added} == {task.id for task in result.tasks}
    assert set(release.manifest["files"]) - set(first.manifest["files"]) == {
        f"{name}.parquet"
        for name in ("steps/test", "dialogue/test", "trajectories", "task_rejects")
    }
    counts = release.manifest["counts"]
    assert (counts["tasks"], counts["tracks"]["steps"]["levels"]) == (3, {"L1": 1, "L2": 1})
    printing.show_build(result)
    assert "steps task: rules, small" in capsys.readouterr().out

    for name in ("steps", "dialogue", "trajectories"):
        (rows,) = load_dataset(str(release.folder), name, cache_dir=tmp_path / "cache").values()
        own = [row for row in task_rows(release) if row["track"] == name]
        assert rows.to_list() == (own or release.table(name))

    found = goldcall.sql(
        """SELECT position, move, arguments ->> 'name' AS name, result
        FROM task_calls JOIN tasks ON id = task_id
        WHERE tasks.kind = 'rules' AND model = 'openai/large' AND "user" IS NULL ORDER BY 1""",
        on=release.folder,
    )
    assert found.to_numpy().tolist() == [
        [1, 1, "attic", "Kept by Amara"],
        [2, 2, "Amara", "Phone 4100"],
    ]


def test_an_unchanged_rebuild_needs_no_model(release, again, endpoint):
    result = again(validation_share=1)
    assert (result.release.name, result.changed, endpoint.requests) == ("1.1.0", False, [])
    assert result.tasks == read_tasks(release.folder)


def test_a_new_panel_probes_the_tasks_again_and_no_other_model_is_asked(release, again, endpoint):
    result = again(models=ROLES | {"panel": ["openai/small"]})
    trials = open_release(result.release).table("trajectories")
    assert {row["model"] for row in trials if row["purpose"] == "panel"} == {"openai/small"}
    assert len(trials) == len(result.tasks) == 3
    assert not result.diff.retired and result.diff.bump == "patch"


def test_a_task_can_be_accepted_or_rejected_and_not_fixed(release, again, tmp_path):
    tasks, shown = by_kind(release), []

    def decide(task, *answers):
        said = iter(answers)
        given = {"out": tmp_path / "out", "reviewer": "m", "by": "model", "ids": task.id}
        goldcall.review(**given, ask=lambda text: shown.append(text) or next(said))

    decide(tasks["rules"], "fix", "read_note()", "accept")
    decide(tasks["whole_set"], "reject", "unfair")
    assert tasks["rules"].request in shown[0] and "Only a routing item can be fixed" in shown[2]
    result = again(tracks={})
    reviews = {task.kind: task.review for task in result.tasks}
    assert reviews == {"rules": "accepted_by_model", "missing_at_first": "none"}
    assert [c.detail for c in result.diff.retired] == ["rejected: m (model) rejected it: unfair"]


def test_tasks_alone_make_a_release(again, tmp_path):
    result = again(items=0)
    assert (result.items, len(result.tasks), result.stop) == ([], 3, "quota")
    assert "config_name: steps" in (result.release / "README.md").read_text()
    assert {v.verdict for v in goldcall.verify(result.release, desk(tmp_path))} == {"pass"}
    assert not again(items=0).changed


def test_drift_fails_verify_and_a_rebuild_draws_the_tasks_anew(release, again, endpoint, tmp_path):
    tasks, drift = by_kind(release), {"Amara": "Phone 5000"}
    assert [v.verdict for v in goldcall.verify(release.folder, desk(tmp_path))] == ["pass"] * 4
    verdicts = goldcall.verify(release.folder, desk(tmp_path, **drift))
    assert {v.id for v in verdicts if v.is_alarm} == {tasks["rules"].id, tasks["whole_set"].id}

    excluded, counts = tasks["missing_at_first"], task_script.tracks(steps=2)
    result = again(drift, tracks=counts, exclude=[excluded.id], validation_share=1)
    fresh = {task.kind: task for task in result.tasks}["rules"]
    assert (fresh.family, fresh.answer, fresh.split) == (tasks["rules"].family, "5000", "test")
    assert (result.release.name, endpoint.requests) == ("2.0.0", [])
    assert {c.id: c.detail.split(":")[0] for c in result.diff.retired} == {
        tasks["rules"].id: "drift",
        tasks["whole_set"].id: "drift",
        excluded.id: "excluded",
    }
    after = open_release(result.release)
    left = [after.table("task_rejects"), after.table("trajectories")]
    assert "door code" not in json.dumps(left) + (result.release / "report.html").read_text()


def test_a_server_that_is_down_decides_nothing_and_is_an_alarm(release, tmp_path):
    servers = desk(tmp_path)
    servers.write_text(servers.read_text().replace("desk_server.py", "absent.py"))
    verdicts = goldcall.verify(release.folder / "steps" / "test.parquet", servers)
    assert [(v.verdict, v.is_alarm) for v in verdicts] == [("undecided", True)] * 2


def test_only_what_can_alter_a_verdict_is_major(release, tmp_path):
    def with_step(**parts):
        return lambda row: {"steps": [row["steps"][0] | parts, *row["steps"][1:]]}

    cases = [
        (lambda row: {}, None),
        (with_step(result="Kept by Amara."), "patch"),
        (lambda row: {"alternatives": [[]]}, "patch"),
        (lambda row: {"pass_rate": 0.5}, "patch"),
        (with_step(change={"added": ["desk/log :: Hello"], "removed": []}), "major"),
        (lambda row: {"milestones": row["milestones"][1:]}, "major"),
        (lambda row: {"blocked": ["desk/list_notes"]}, "major"),
        (lambda row: {"policy": "Be brief."}, "major"),
    ]
    for number, (change, bump) in enumerate(cases):
        assert diff(release, altered(release, tmp_path / str(number), change)).bump == bump, number


def test_a_tasks_text_stays_text_in_the_report_and_is_scanned(release, tmp_path):
    text = "<img src=x> /home/maria/notes"
    copy = altered(release, tmp_path / "copy", lambda row: {"request": text, "answer": text})
    page = write_report(copy.folder, copy.manifest).read_text()
    assert (page.count(r"\u003cimg src=x\u003e"), "<img" in page) == (2, False)
    assert all(each in page for each in ("Kept by Amara", "It is 7700.", "give the answer"))
    with pytest.raises(ReleaseBlocked, match=f"task {by_kind(release)['rules'].id} in steps/"):
        scan({"steps/test.parquet": copy.folder / "steps" / "test.parquet"})


def test_sft_holds_whole_conversations_and_bfcl_says_that_it_does_not(release, tmp_path):
    with pytest.raises(goldcall.GoldcallError, match="Left out 1 of 1 tasks: they are in the test"):
        goldcall.export(release.folder / "dialogue" / "test.parquet", "sft", tmp_path / "sft")
    done = goldcall.export(release.folder, "sft", tmp_path / "sft", include_test=True)
    assert (done.count, "It holds 3 test tasks" in " ".join(done.notes)) == (4, True)
    rows = load_dataset(str(tmp_path / "sft"), split="train", cache_dir=tmp_path / "cache")
    task = by_kind(release)["missing_at_first"]
    (row,) = (row for row in rows if row["id"] == task.id)
    call = {"name": "append_line", "arguments": {"name": "attic", "line": "Code 7700"}}
    assert row["messages"][1:] == [
        {"role": "user", "content": task.request},
        {"role": "assistant", "content": "What is the door code?"},
        {"role": "user", "content": "It is 7700."},
        {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"type": "function", "function": call}],
        },
        {"role": "tool", "name": "append_line", "content": "Saved attic"},
        {"role": "assistant", "content": "Done."},
    ]
    notes = goldcall.export(release.folder, "bfcl", tmp_path / "bfcl").notes
    assert any(note.startswith("Left out 3 of 3 tasks") for note in notes)


def test_in_batches_tasks_do_not_wait_for_the_items(again, tmp_path):
    again(batch=True)
    serve(tmp_path / "out", waiting(tmp_path / "out"), TaskScript())
    result = again(batch=True)
    assert (result.release, result.stop, result.items) == (None, "waiting", [])
    asked = [row["body"]["messages"][0]["content"] for row in waiting(tmp_path / "out")]
    assert any(each.startswith("You try out tools") for each in asked)


def test_settings_that_only_tasks_use_cost_the_items_nothing():
    before = open_release(FIRST_REFERENCE).manifest["config"]
    before["models"].pop("user", None)
    before["limits"].pop("steps", None)
    assert not changed_keys(before, Config(**before))
    for key, part in (("models", {"user": "openai/user"}), ("limits", {"steps": 9})):
        config = Config(**before | {key: before[key] | part})
        assert set() < changed_keys(before, config) <= set(NOT_OURS)


def test_the_estimate_counts_tasks(tmp_path, endpoint):
    def calls(**tracks):
        found = goldcall.estimate(servers=desk(tmp_path), **SETTINGS | {"tracks": tracks})
        return {(account.role, account.model): account.calls for account in found.accounts}

    without, with_tasks = calls(), calls(steps=4, dialogue=2)
    assert set(with_tasks) - set(without) == {("user", "openai/writer")}
    # Only the last generator writes the second programs.
    same = {role for role, count in without.items() if with_tasks[role] <= count}
    assert same == {("generator", ROLES["generators"][0])}
