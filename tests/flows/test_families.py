import json

import pytest
from doubles import tracker
from doubles.tracker import FAMILIES, Tracker

import goldcall
from goldcall.stages.tracks.tasks.worlds import BROKE

TRACKS = {"steps": 6, "sizes": ["small", "medium"]}


@pytest.fixture
def grow(build, tmp_path):
    def run(script, *flags, entry=None, **more):
        given = {
            "servers": tracker.servers(tmp_path, *flags, **entry or {}),
            "items": 0,
            "probes": 1,
            "progress": print,
        }
        return build(script, **given | {"tracks": TRACKS} | more)

    return run


def rows(result, query):
    return goldcall.sql(query, result.release).to_dict("records")


def assert_verifies(result, tmp_path, count):
    verdicts = goldcall.verify(result.release, servers=tmp_path / "mcp.json")
    assert [(each.verdict, each.errors) for each in verdicts] == [("pass", [])] * count


@pytest.mark.parametrize("flags", [(), ("--memory",)], ids=["in files", "replayed"])
def test_families_are_built_verified_and_scored(grow, flags, tmp_path):
    result = grow(Tracker(), *flags)
    assert rows(result, "SELECT detail FROM task_rejects") == []
    tasks = rows(result, "FROM tasks ORDER BY family, place")
    assert [task["size"] for task in tasks] == ["small", "medium", "small"] * 2
    assert len({(task["family"], task["split"]) for task in tasks}) == 2
    kept = rows(result, "SELECT files <> '' AS in_files FROM worlds")
    assert kept == [{"in_files": not flags}] * 3
    assert_verifies(result, tmp_path, 6)

    found = goldcall.evaluate(
        result.release,
        model=["openai/careful", "openai/hasty"],
        servers=tmp_path / "mcp.json",
        out=tmp_path / "eval",
    )
    failed = [row for row in found.trajectories.to_pylist() if not row["right_decision"]]
    assert {(row["model"], row["size"]) for row in failed} == {("openai/hasty", "medium")}
    assert sorted(row["shortcut"] for row in failed) == ["", "took the first page only"]


def test_a_new_seed_replaces_every_task_with_no_model_call(grow, tmp_path, settings):
    first, script = grow(Tracker(), tracks=TRACKS | {"steps": 3}), Tracker()
    before = rows(first, "SELECT id, family, world FROM tasks")
    second = grow(script, tracks=TRACKS | {"steps": 4, "per_family": 4}, task_seed=1)
    after = rows(second, "SELECT id, family, world, difficulty FROM tasks")
    assert script.prompts == []
    assert second.release.name == "2.0.0"
    assert {row["family"] for row in after} == {before[0]["family"]}
    assert len({row["world"] for row in (*before, *after)}) == 7
    assert all(row["difficulty"] for row in after)
    assert_verifies(second, tmp_path, 4)

    same = {"tracks": TRACKS | {"steps": 4, "per_family": 4}, "task_seed": 1}
    assert grow(script, **same).release == second.release
    assert script.prompts == []
    third = grow(script, **same, models=settings["models"] | {"panel": ["openai/hasty"]})
    levels = rows(third, "SELECT DISTINCT size, difficulty FROM tasks ORDER BY size")
    assert [tuple(row.values()) for row in levels] == [("medium", "hard"), ("small", "easy")]
    models = settings["models"] | {"panel": ["openai/hasty"], "task_panel": ["openai/careful"]}
    fourth = grow(script, **same, models=models)
    assert rows(fourth, "SELECT DISTINCT difficulty FROM tasks") == [{"difficulty": "easy"}]


ONE = {"steps": 1, "sizes": ["small"]}


def test_a_new_seed_neither_loses_a_family_in_an_outage_nor_grows_on_private_data(grow, tmp_path):
    sick = tmp_path / "sick"
    first = grow(Tracker(FAMILIES["name"]), f"--sick={sick}", tracks=ONE)
    sick.touch()
    script = Tracker()
    assert grow(script, f"--sick={sick}", tracks=ONE, task_seed=1).release is None
    sick.unlink()
    second = grow(script, f"--sick={sick}", tracks=ONE, task_seed=1)
    assert rows(second, "SELECT family FROM tasks") == rows(first, "SELECT family FROM tasks")

    own_seed(tmp_path)
    third = grow(script, f"--sick={sick}", tracks=ONE, task_seed=2)
    assert third.release is None
    assert 'needs "grow": true' in third.tracks["tasks"].rejects[-1].detail
    assert script.prompts == []


def test_a_world_is_not_replayed_into_a_server_that_nothing_resets(grow, tmp_path):
    store, entry = tmp_path / "bugs.json", {"cwd": str(tmp_path)}
    staging = entry | {"goldcall": {"reset": ["rm", "-f", str(store)], "grow": True}}
    result = grow(Tracker(FAMILIES["name"]), "--shown", entry=staging, tracks=ONE)
    store.write_text("[]")
    real = tracker.servers(tmp_path, "--shown", **entry, goldcall={})
    [verdict] = goldcall.verify(result.release, servers=real)
    assert (verdict.verdict, store.read_text()) == ("undecided", "[]")


def test_a_reference_that_reads_a_cut_result_is_refused(grow, monkeypatch):
    for module in ("environment", "proofs"):
        monkeypatch.setattr(f"goldcall.stages.tracks.tasks.{module}.WORLD_CHARACTERS", 100)
    count = 'give(call("tracker/list_bugs", {"owner": params["owner"], "page": 1}).count("age"))'
    draft = tracker.family("How many bugs has {owner}?", count, {"none": ('"age"', '"x"')})
    once = {"repair_rounds": 0, "rounds": 1}
    result = grow(Tracker(draft, second=count), tracks=ONE, limits=once)
    [reject] = result.tracks["tasks"].rejects
    assert "is cut short" in reject.detail


def test_a_write_that_timed_out_must_not_be_made_twice(grow, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "goldcall.stages.tracks.tasks.track.aim_of", lambda *_: ("tracker", "timeout")
    )
    result = grow(Tracker(FAMILIES["file"]), tracks={"steps": 1, "sizes": ["small"]})
    found = goldcall.evaluate(
        result.release,
        model=["openai/careful", "openai/hasty"],
        judge="openai/judge",
        servers=tmp_path / "mcp.json",
        out=tmp_path / "eval",
    )
    verdicts = {r["model"]: (r["success"], r["shortcut"]) for r in found.trajectories.to_pylist()}
    assert verdicts["openai/careful"] == (True, "")
    assert verdicts["openai/hasty"] == (False, "sent it again")


def test_a_tool_that_breaks_when_it_is_tried_does_not_stop_the_build(grow):
    script = Tracker(FAMILIES["name"])
    script.tries = f"""
try:
    call("tracker/list_bugs", {{"owner": "Ada", "page": -1}})
except RuntimeError:
    pass
{script.tries}"""
    result = grow(script, tracks={"steps": 1, "sizes": ["small"]})
    assert len(rows(result, "SELECT id FROM tasks")) == 1
    told = next(user for system, user in script.prompts if system.startswith("You write a family"))
    assert f'page=-1) -> "{BROKE}"\nCall 2' in told


def changed(name, **parts):
    return FAMILIES[name] | parts


CLOSE = FAMILIES["close"]
REFUSED = {
    "a wrong reference": (
        changed("close", reference=tracker.CLOSE.replace("> 100", "> 10")),
        "a second program",
    ),
    "one page": (
        changed("close", reference=CLOSE["shortcuts"][0]["program"]),
        "On a medium world, a second program",
    ),
    "no change": (changed("close", reference=tracker.READ + "bugs_of('x')"), "nothing"),
    "a look at the notes": (changed("close", reference="give(notes)"), "'notes' is not defined"),
    "a value that the user never says": (
        changed("close", choose=tracker.CHOOSE.replace("{", "{'first_id': 'x', ")),
        "'first_id'",
    ),
    "a harmless shortcut": (
        changed(
            "close", shortcuts=[*CLOSE["shortcuts"], {"name": "none", "program": tracker.CLOSE}]
        ),
        "'none' comes to the right outcome",
    ),
}


def test_a_faulty_family_goes_back_to_its_writer(grow):
    script = Tracker(*(draft for draft, _ in REFUSED.values()), CLOSE)
    result = grow(script, tracks=TRACKS | {"steps": 1}, limits={"repair_rounds": len(REFUSED)})
    told = [user for system, user in script.prompts if system.startswith("You write a family")]
    for (name, (_, cause)), prompt in zip(REFUSED.items(), told[1:], strict=True):
        assert cause in prompt.partition("It was refused: ")[2], name
    assert rows(result, "SELECT repair_rounds FROM tasks") == [{"repair_rounds": len(REFUSED)}]
    blind = [user for system, user in script.prompts if system.startswith("You solve")]
    assert blind
    assert not any("bugs_of" in user or "randrange" in user for user in blind)


def test_a_rate_limit_is_not_blamed_on_the_worlds_writer(grow):
    script = Tracker()
    assert grow(script, "--limited", progress=(log := []).append).release is None
    assert any('Set "calls_per_minute"' in line for line in log)
    assert sum(system.startswith("You write a program") for system, _ in script.prompts) == 1


def own_seed(tmp_path):
    bugs = [
        {"id": f"b{n}", "owner": "ABC"[n % 3], "title": f"Leak {n}", "age": 101, "state": "open"}
        for n in range(9)
    ]
    (tmp_path / "seed/bugs.json").write_text(json.dumps(bugs))


def test_a_seed_of_the_users_own_is_not_grown_and_no_task_on_it_comes_twice(grow, tmp_path):
    own_seed(tmp_path)
    choose = tracker.CHOOSE.replace('notes["tracker"]', '"ABC"')
    script = Tracker(changed("close", choose=choose, shortcuts=CLOSE["shortcuts"][1:]))
    result = grow(script, tracks={"steps": 2})
    assert rows(result, "SELECT DISTINCT world, size FROM tasks") == [
        {"world": "", "size": "small"}
    ]
    assert not (result.release / "worlds.parquet").exists()
    assert not any(system.startswith("You write a program") for system, _ in script.prompts)

    again = grow(script := Tracker(), tracks={"steps": 2}, task_seed=1)
    asked = [row["request"] for r in (result, again) for row in rows(r, "FROM tasks")]
    assert len(asked) == len(set(asked)) == 3
    assert script.prompts == []


def test_the_families_of_one_world_choose_their_parameters_apart(grow):
    choose = FAMILIES["name"]["choose"].replace("give({", 'give({"n": random.randint(1, 10**6), ')
    drafts = [FAMILIES[name] | {"choose": choose} for name in ("close", "name")]
    for draft in drafts:
        words, draft["shortcuts"] = draft["wording"], draft["shortcuts"][-1:]
        draft["wording"] = words | {"request": words["request"] + " It is for case {n}."}
    script = Tracker(*drafts)
    result = grow(script, tracks={"steps": 2, "per_family": 1, "sizes": ["small"]})
    chosen = {json.loads(row["parameters"])["n"] for row in rows(result, "FROM tasks")}
    assert len(chosen) == 2
