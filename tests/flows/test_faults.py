"""Builds in which models and servers fail. benchmarks/bad_weather.py runs more seeds."""

import pytest
from doubles.counter import TRAP, Assistant, counter_settings
from doubles.faults import LIMITS, MODEL_FAULTS, SERVER_FAULTS, Weather, fail, labels, wrongs

GOODS, SEED = 3, 0


@pytest.fixture
def run(build, tmp_path):
    settings = counter_settings(tmp_path, ["price", "order"], GOODS) | {"limits": LIMITS}
    return lambda **more: build(Assistant(GOODS), **settings | more)


def test_faults_lose_and_mislabel_nothing_and_a_later_run_mends_the_rest(run, endpoint, tmp_path):
    unbroken = run(out=tmp_path / "unbroken", limits={"rounds": 1})
    assert {item.difficulty for item in unbroken.items} == {"easy", "medium", "hard"}
    assert (TRAP, "answerable") in {(r.request, r.reason) for r in unbroken.rejects}

    with Weather(endpoint, tmp_path, SEED, doomed=["order/Teapot"]) as weather:
        shaken = run()
    assert weather.dealt.keys() >= {*MODEL_FAULTS, *SERVER_FAULTS}
    assert wrongs(shaken, unbroken) == []
    assert len(shaken.items) < len(unbroken.items)

    mended = run()
    assert wrongs(mended, unbroken) == []
    assert labels(mended) == labels(unbroken)


def test_an_outage_of_empty_replies_costs_no_vote_and_passes_no_negative(run, endpoint):
    only_negatives = {"kinds": {"no_tool": 1}, "items": 2}
    fail(endpoint, lambda body: "empty" if body["model"] == "judge" else None)
    assert run(**only_negatives).stop == "waiting"

    def fault_of(body):
        silenced = body["model"] == ("first" if body["messages"][1]["content"] == TRAP else "small")
        return "empty" if silenced else None

    fail(endpoint, fault_of)
    result = run(**only_negatives)
    assert result.items == []
    assert [reject.reason for reject in result.rejects] == ["infrastructure"] * 2
