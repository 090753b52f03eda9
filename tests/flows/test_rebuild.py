"""Rebuilds of one first release, after each kind of drift."""

import json

import pytest
from doubles.depot import NO_CALL, Clerk, rows_of, tool
from doubles.endpoint import Refusal
from doubles.setups import ROLES

import goldcall
from goldcall.cli import main
from goldcall.runtime.releases import open_release


def ids(changes):
    return {change.id for change in changes}


def on(server, rows):
    return {id_ for id_, row in rows.items() if row["server"] == server}


def test_an_unchanged_rebuild_needs_no_model_and_no_ledger(first, rebuild, endpoint, tmp_path):
    (tmp_path / "out" / "ledger.sqlite").unlink()
    result = rebuild()
    assert any(call["volatile"] for row in first.values() for call in row["gold"])
    assert endpoint.requests == []
    assert (result.release.name, result.changed, result.held) == ("1.0.0", False, [])
    assert sorted(path.name for path in result.release.parent.iterdir()) == ["1.0.0", "latest"]


def test_a_renamed_parameter_costs_calls_only_for_the_items_that_mount_it(
    build, depot, endpoint, capsys
):
    def rebuild():
        endpoint.requests.clear()
        kinds = {"single": 4, "no_tool": 1, "missing_info": 1}
        return build(clerk, servers=depot.save(), items=6, kinds=kinds, limits={"mounted_tools": 1})

    clerk = Clerk()
    first = rows_of(rebuild().release)
    depot.price["parameter"] = "article"
    result = rebuild()
    rows, affected = rows_of(result.release), on("till", first)
    assert result.release.name == "2.0.0"
    assert {i: (r["family"], r["split"]) for i, r in rows.items()} == {
        i: (r["family"], r["split"]) for i, r in first.items()
    }
    assert all(rows[id_] == first[id_] for id_ in on("scale", first))
    assert {name for i in result.items for c in i.gold for name in c.arguments} == {
        "article",
        "product",
    }
    asked = [json.dumps(body["messages"]) for body in endpoint.requests]
    about_no_item = [a for a in asked if not any(first[id_]["request"] in a for id_ in affected)]
    assert ["getting to know" in each for each in about_no_item] == [True]
    assert "weight_of" not in json.dumps(endpoint.requests)

    assert main(["diff", str(result.release.with_name("1.0.0")), str(result.release)]) == 0
    shown = capsys.readouterr().out
    assert "till/price_of  parameter product is now article" in shown
    assert 'price_of(product="Kettle") -> price_of(article="Kettle")' in shown
    assert {id_ for id_ in first if id_ in shown} == affected == ids(result.diff.repaired)
    assert {v.verdict for v in goldcall.verify(result.release, depot.save())} == {"pass"}

    assert (rebuild().changed, endpoint.requests) == (False, [])


def test_a_renamed_tool_keeps_its_items(first, rebuild, depot):
    depot.servers["till"]["tools"] = {"price_lookup": depot.price}
    result = rebuild()
    assert [(c.id, c.detail) for c in result.diff.tools] == [
        ("till/price_of", "renamed to price_lookup")
    ]
    assert (result.diff.retired, result.diff.added) == ([], [])
    assert {item.tool for item in result.items} == {"price_lookup", "weight_of"}


def test_a_new_result_is_judged_again_and_scores_stay_comparable(first, rebuild, depot, endpoint):
    depot.price["values"]["Kettle"] = "price 99"
    result = rebuild()
    (repaired,) = result.diff.repaired
    assert (result.release.name, repaired.detail) == ("1.0.1", "result changed")
    assert rows_of(result.release)[repaired.id]["gold"][0]["result"] == "price 99"
    assert [body["model"] for body in endpoint.requests] == ["judge"]


def test_what_no_longer_holds_is_retired_with_its_reason_and_replaced(first, rebuild, depot):
    del depot.price["values"]["Kettle"]
    depot.price["optional"] = True
    result = rebuild(kinds={"single": 1})
    reasons = {change.request: change.detail for change in result.diff.retired}
    assert reasons.keys() == {"How much is the Kettle?", NO_CALL["leaves out"]}
    assert "not found" in reasons["How much is the Kettle?"]
    assert "product is no longer required" in reasons[NO_CALL["leaves out"]]
    assert (result.release.name, len(result.diff.added), len(result.items)) == ("2.0.0", 2, 6)


def test_a_no_call_item_that_a_changed_tool_answers_is_retired(first, rebuild, depot):
    class Refuting(Clerk):
        def refute(self, request):
            return [("price_of", {"product": "Kettle"})] if "nines" in request else "True."

    depot.price["description"] = "The price, and why it is so."
    (retired,) = rebuild(Refuting, limits={"rounds": 1}).diff.retired
    assert retired.request == NO_CALL["general knowledge answers"]
    assert retired.detail.startswith("answerable: till/price_of: description changed")


@pytest.mark.parametrize("how", ["down", "dies", "answers"])
def test_a_server_that_is_down_retires_nothing(how, first, rebuild, depot, endpoint):
    depot.servers["scale"][how] = "Error: 503 Service Unavailable"
    # The till's items mount the scale too, and call it only in a repair.
    held = set(first) if how == "down" else on("scale", first)
    result = rebuild()
    assert (result.changed, set(result.held), endpoint.requests) == (False, held, [])
    release = open_release(rebuild(notes="New.").release)
    assert (release.version, rows_of(release.folder).keys()) == ("1.0.1", first.keys())
    assert set(release.manifest["not_run_again"]) == held


def test_a_server_that_is_no_longer_listed_takes_its_items_along(first, rebuild, depot):
    del depot.servers["scale"]
    result = rebuild(items=4)
    assert ids(result.diff.retired) == on("scale", first)
    assert result.diff.retired[0].detail == "drift: its server is no longer in the config"


def test_only_a_new_tool_is_written_for(first, rebuild, depot, endpoint):
    depot.servers["till"]["tools"]["shelf_of"] = tool("shelf")
    result = rebuild()
    rows = rows_of(result.release)
    assert result.release.name == "2.0.0"
    assert all(rows[id_] == row for id_, row in first.items() if row["gold"])
    assert [rows[id_]["tool"] for id_ in ids(result.diff.added)] == ["shelf_of"] * 2
    assert sum("You map" in body["messages"][0]["content"] for body in endpoint.requests) == 1
    cost = goldcall.sql(
        "SELECT version, sum(calls) AS n FROM cost GROUP BY 1 ORDER BY 1", result.release
    )
    assert list(cost["version"]) == ["1.0.0", "2.0.0"]
    assert cost["n"][1] == len(endpoint.requests)


def test_a_new_tool_whose_turn_met_an_outage_gets_another(first, rebuild, depot):
    class Throttled(Clerk):
        def answer(self, model, request, functions):
            return Refusal(429) if "Where" in request else super().answer(model, request, functions)

    depot.servers["till"]["tools"]["shelf_of"] = tool("shelf")
    assert rebuild(Throttled, limits={"retries": 0, "rounds": 1}).diff.added == []
    assert len(rebuild().diff.added) == 2


def test_more_items_are_a_minor_version_and_another_seed_a_major(first, rebuild):
    more = rebuild(items=7, kinds={"single": 1})
    assert (more.release.name, len(more.diff.added)) == ("1.1.0", 1)
    assert len(rebuild(items=1, seed=1).items) == 1
    assert (more.release.parent / "latest").resolve().name == "2.0.0"


def test_a_fresh_start_waits_for_a_server_that_is_down(first, rebuild, depot):
    depot.servers["scale"]["down"] = True
    assert rebuild(seed=1).release is None


def test_a_timestamp_does_not_hide_a_result_of_another_sort(first, rebuild, depot):
    class Strict(Clerk):
        def judge(self, prompt):
            return "colour" not in prompt

    weights = depot.servers["scale"]["tools"]["weight_of"]
    weights["values"] |= {"Kettle": "colour is red"}
    assert [change.request for change in rebuild(Strict).diff.retired] == [
        "How heavy is the Kettle?"
    ]


def test_an_alternative_that_no_longer_answers_is_dropped(build, depot):
    class Strict(Clerk):
        def judge(self, prompt):
            return "Acme" not in prompt

        def map(self, tool):
            return super().map(tool) | ({"triggers": []} if tool == "price_too" else {})

    del depot.servers["scale"]
    twin = depot.servers["till"]["tools"]["price_too"] = tool("price")
    result = build(Strict(), servers=depot.save(), kinds={"single": 1, "multiple": 1})
    assert [calls[0].tool for calls in result.items[0].alternatives] == ["price_too"]
    twin["values"] = {name: f"Acme sells the {name}" for name in twin["values"]}
    (verdict,) = goldcall.verify(result.release, depot.save())
    assert (verdict.verdict, verdict.errors[0].kind) == ("fail", "drift")
    again = build(Strict(), servers=depot.save(), kinds={"single": 1, "multiple": 1})
    assert (again.release.name, again.items[0].alternatives) == ("2.0.0", [])


def test_a_new_panel_moves_difficulty_and_nothing_else(first, rebuild, endpoint):
    class Silent(Clerk):
        def answer(self, model, request, functions):
            return "Which do you mean?"

    result = rebuild(Silent, models=ROLES | {"panel": ["openai/other"]})
    assert result.release.name == "1.0.1"
    assert ids(result.diff.moved) == {id_ for id_, row in first.items() if row["gold"]}
    assert result.diff.moved[0].detail == "easy (100% pass) -> hard (0% pass)"
    assert open_release(result.release).manifest["models"]["panel"] == ["other-2026"]
    asked = [r["model"] for r in endpoint.requests if r["model"] != "other"]
    # The judge reads only whether the descriptions lead to a gold that nobody found.
    assert asked == ["judge"] * len(result.diff.moved)


def test_a_changed_set_up_behind_one_name_is_a_new_panel(first, rebuild, endpoint):
    class Obedient(Clerk):
        def __call__(self, body):
            is_told = body["messages"][0]["content"].startswith("Only ask.\nIt is ")
            return "Which do you mean?" if is_told else super().__call__(body)

    def with_panel(**setup):
        setups = {"prod": {"model": "openai/small", **setup}, "unused": {"model": "openai/x"}}
        return rebuild(Obedient, models=ROLES | {"panel": ["prod"]}, setups=setups)

    assert with_panel().diff.moved == []
    assert not with_panel(params={"api_key": "another-key-0123"}).changed
    assert endpoint.requests == []
    result = with_panel(system="Only ask.", params={"api_key": "another-key-0123"})
    assert ids(result.diff.moved) == {id_ for id_, row in first.items() if row["gold"]}
    release = open_release(result.release)
    assert {probe["model"] for probe in release.table("probes")} == {"prod"}
    ((name, outline),) = release.manifest["config"]["setups"].items()
    assert (name, outline["model"], outline["system"]) == ("prod", "openai/small", "Only ask.")
    files = (path for path in result.release.parent.parent.rglob("*") if path.is_file())
    assert not any(b"another-key" in path.read_bytes() for path in files)


def test_a_repair_that_cannot_finish_releases_nothing_and_retires_nothing(first, rebuild, depot):
    class Throttled(Clerk):
        def answer(self, model, request, functions):
            return Refusal(429)

    depot.price["parameter"] = "article"
    stopped = rebuild(Throttled, limits={"retries": 0})
    assert (stopped.release, stopped.stop) == (None, "waiting")
    assert len(goldcall.sql("FROM items", depot.folder / "out")) == len(first)
    # What the stopped run saw of the server is not trusted.
    del depot.price["values"]["Kettle"]
    assert [change.request for change in rebuild().diff.retired] == ["How much is the Kettle?"]


def test_an_excluded_item_leaves_none_of_its_text(first, rebuild, depot):
    class Repeating(Clerk):
        def next_good(self, text):
            return "Kettle"

    id_ = next(id_ for id_, row in first.items() if row["request"] == "How much is the Kettle?")
    # Once mended, the same request would come back under another id.
    depot.price["parameter"] = "article"
    settings = {"exclude": [id_], "limits": {"rounds": 2}, "kinds": {"single": 1}}
    result = rebuild(Repeating, **settings)
    release = open_release(result.release)
    assert result.diff.retired[0].detail.startswith("excluded")
    assert first[id_]["request"] not in str([release.items, release.table("rejects")])
    assert not rebuild(Repeating, **settings).changed


def test_a_release_that_was_edited_is_not_built_on(first, rebuild, tmp_path):
    (tmp_path / "out" / "releases" / "1.0.0" / "routing" / "test.parquet").write_text("edited")
    with pytest.raises(goldcall.InputError, match=r"routing/test\.parquet changed after"):
        rebuild()


class Unqualified(Clerk):
    def __call__(self, body):
        if "Kettle" in str(body["messages"][-1]) and "response_format" in body:
            return {"request": "How much is the Kettle?"}
        if "euros" in str(body["messages"][-1]) and "response_format" in body:
            return {"request": "How much is a mug in euros?"}
        return super().__call__(body)

    def judge_exam(self, case):
        return {"reason": "fine", "correct": True}


def test_with_no_judge_a_changed_tool_is_trusted_only_while_its_result_is_the_same(
    build, depot, tmp_path
):
    def rebuilt():
        path = depot.save()
        entries = json.loads(path.read_text())
        entries["mcpServers"]["till"]["goldcall"] = {"map": "map.yaml"}
        path.write_text(json.dumps(entries))
        return build(Unqualified(), servers=path, limits={"rounds": 1}, items=2, kinds=kinds)

    kinds = {"single": 1, "beyond_capability": 1}
    del depot.servers["scale"]
    trigger = {"goal": "know how much it is", "facts": ["product"], "rows": [["Kettle"]]}
    mapped = {"boundary": "Prices.", "trigger": [trigger | {"arguments": {"product": "$1"}}]}
    mapped["beyond_capability"] = [{"goal": "know how much a mug is in euros", "cues": ["euros"]}]
    (tmp_path / "map.yaml").write_text(
        json.dumps({"format_version": 1, "tools": {"price_of": mapped}})
    )
    item, no_call = rebuilt().items
    assert "brief" in item.checks

    depot.price["parameter"] = "article"
    mended, still = rebuilt().items
    assert (mended.id, mended.gold[0].arguments) == (item.id, {"article": "Kettle"})
    assert still.id == no_call.id

    depot.price["description"] = "The price, in any currency."
    depot.price["values"]["Kettle"] = "price 2"
    result = rebuilt()
    assert result.release is None
    assert {r.id: r.reason for r in result.rejects} == dict.fromkeys(
        (item.id, still.id), "needs_review"
    )
