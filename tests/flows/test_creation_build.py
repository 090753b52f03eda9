"""`build` on the creation track: a real server, and scripted models behind LiteLLM."""

import json
import re
from collections import Counter

import pytest
from doubles.desk import KEEPERS, read
from doubles.larder import (
    ANSWER,
    RENAMES,
    REQUIREMENT,
    SETTINGS,
    TASK,
    TESTS,
    LarderScript,
    count,
    item,  # noqa: F401
    larder,
    on_call,
    planned,
)
from doubles.tables import read_creation

import goldcall
from goldcall.schemas.errors import InputError
from goldcall.stages.tracks.creation.deriving import REWRITES

# ruff: noqa: F811


@pytest.fixture
def again(build, endpoint, tmp_path):
    def run(script=None, servers=None, **overrides):
        endpoint.requests.clear()
        servers = servers or larder(tmp_path)
        return build(script or LarderScript(), servers=servers, **SETTINGS | overrides)

    return run


def prompts(endpoint, opening):
    asked = (body["messages"] for body in endpoint.requests)
    return [user["content"] for system, user, *_ in asked if system["content"].startswith(opening)]


def rejects(result):
    return Counter((each.what, each.stage, each.reason) for each in result.creation_rejects)


def ending_in(item, call):
    return [test for test in item.tests if (test.steps[-1].tool, test.steps[-1].arguments) == call]


def test_an_item_has_every_kind_of_test_as_the_server_answered_it(item):
    kinds = Counter(test.kind for test in item.tests)
    # Three are the server's trials, and two negatives are made in code from those.
    assert kinds == {"ordinary": 7, "boundary": 3, "negative": 5, "sequence": 2}
    assert {test.kind for test in item.held_out} == set(kinds)
    assert {test.kind for test in item.tests if test.shown} >= {"ordinary", "negative", "sequence"}
    plain, sequence = ending_in(item, count("millet"))
    # Each starts from fresh state, though another has written.
    assert [json.loads(t.steps[-1].result)["grams"] for t in (plain, sequence)] == [9034, 9000]
    assert [step.writes for step in sequence.steps] == [True, False]
    assert all(test.steps[-1].refused == (test.kind == "negative") for test in item.tests)
    assert [(task.request, task.answer) for task in item.tasks] == [(TASK, ANSWER)]
    assert (item.requirement, item.seed) == (REQUIREMENT, ["stock.json"])
    assert {tool.name for tool in item.interface} == set(list(RENAMES)[:3])
    assert item.checks == ["repeats", "no_names", "fair"]


class Careless(LarderScript):
    tests = (
        *TESTS,
        ("ordinary", [("roll_dice", {})]),
        ("ordinary", [("sell_stock", {})]),
        ("sequence", [count("gravel"), count("rye")]),
        ("negative", [count("spelt")]),
    )

    def tasks(self):
        calls = planned([count("barley")])
        return [
            *super().tasks(),
            {"request": "How much barley is there?", "calls": calls, "answer": "5555"},
            {"request": "Is it 4127 grams of barley?", "calls": calls, "answer": "4127"},
        ]

    def requirement(self, prompt):
        if "false of rye" in prompt:
            return REQUIREMENT
        return "All is kept twice." if "barred words" in prompt else "It has a Count-Stock tool."

    def ruling(self, prompt):
        if "kept twice" in prompt:
            return {"false_statements": ["That is false of rye."]}
        number = re.search(r"Test (\d+): .*99999", prompt)[1]
        return {
            "unfair_tests": [{"number": int(number), "reason": "nothing says so"}],
            "faulty_tasks": [{"number": 1, "reason": "it has two answers"}],
        }


def test_what_does_not_hold_is_dropped_with_a_reason_or_rewritten(again, endpoint, tmp_path):
    result = again(Careless(), larder(tmp_path, "--dice"))
    (made,) = read_creation(result.release)
    assert rejects(result) == {
        ("test", "record", "volatile"): 1,
        ("test", "record", "not_runnable"): 1,
        ("test", "record", "tool_error"): 1,
        ("test", "judge", "ambiguous"): 1,
        ("task", "record", "ungrounded"): 1,
        ("task", "record", "no_effect"): 1,
        ("task", "judge", "content"): 1,
    }
    calls = {each.reason: each.calls for each in result.creation_rejects}
    assert "roll_dice" in calls["volatile"] and "99999" in calls["ambiguous"]
    kept = str([test.steps for test in made.tests])
    assert ("roll_dice" in kept, "99999" in kept, made.tasks) == (False, False, [])
    assert [test.kind for test in ending_in(made, count("spelt"))] == ["boundary"]
    _, leaking, false = prompts(endpoint, "You write the requirement")
    assert "barred words: count_stock." in leaking and "false of rye" in false
    assert made.requirement == REQUIREMENT


class Lax(LarderScript):
    def item_ruling(self, prompt):
        return {}


def test_with_no_judge_an_item_has_no_tasks_and_does_not_claim_to_be_fair(again, endpoint):
    (made,) = again(Lax()).creation
    assert (made.tasks, made.checks) == ([], ["repeats", "no_names"])
    (exam,) = prompts(endpoint, "You check a benchmark item in which")
    assert REQUIREMENT not in exam


class Leaking(LarderScript):
    def unit_tests(self, prompt):
        return [{"kind": "ordinary", "about": "", "calls": planned([read(n)])} for n in KEEPERS]

    def requirement(self, prompt):
        return f"Offer readNote, try {next(self._drawn)}."


def test_a_count_draws_another_server_and_a_rebuild_pays_for_nothing(item, again, endpoint):
    result = again(Leaking(), tracks={"creation": 2})
    assert (result.creation, result.unfilled) == ([item], {"creation": 1})
    (desk,) = (each for each in result.creation_rejects if each.what == "item")
    assert (desk.server, desk.reason) == ("desk", "names_tool")
    assert desk.detail == "the requirement names read_note"
    assert len(prompts(endpoint, "You write the requirement")) == 1 + REWRITES
    second = again(Leaking(), tracks={"creation": 2})
    assert (second.changed, second.creation, endpoint.requests) == (False, [item], [])
    assert rejects(second) == rejects(result)


def test_a_wrong_name_stops_the_build_before_any_model_is_called(again, endpoint):
    with pytest.raises(InputError, match=r"tracks.creation names 'lardr'.*'larder'"):
        again(tracks={"creation": ["lardr"]})
    assert not endpoint.requests


def verdict(item):
    return next(each for each in goldcall.verify("out", "mcp.json") if each.id == item.id)


def test_drift_fails_verify_and_a_rebuild_records_the_item_anew(item, again, tmp_path):
    assert verdict(item).verdict == "pass"
    servers = larder(tmp_path, oats=31)
    (error,) = verdict(item).errors
    assert error.kind == "drift" and "oats" in error.detail
    result = again(servers=servers)
    (anew,) = result.creation
    assert (anew.id, anew.split, result.release.name) == (item.id, item.split, "2.0.0")
    assert json.loads(ending_in(anew, count("oats"))[0].steps[0].result)["grams"] == 31


def test_the_item_of_a_server_that_is_down_is_held(item, again, endpoint, tmp_path):
    result = again(servers=larder(tmp_path, script=tmp_path / "absent.py"))
    assert (result.creation, endpoint.requests) == ([item], [])
    # The routing item mounts that server too.
    assert sorted(result.held) == sorted([item.id, result.items[0].id])


def test_one_crash_of_the_real_server_costs_no_test(item, again, tmp_path):
    mark, script = tmp_path / "crashed", tmp_path / "crashing.py"
    once = f"'żyto' in str(arguments) and not __import__('os').path.exists({str(mark)!r})"
    script.write_text(on_call(f"if {once}: open({str(mark)!r}, 'w'); sys.exit(1)"))
    result = again(servers=larder(tmp_path, script=script), out=tmp_path / "other")
    (made,) = read_creation(result.release)
    assert mark.exists()
    assert [test.id for test in made.tests] == [test.id for test in item.tests]
