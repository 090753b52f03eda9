"""Translations, minimal pairs, earlier turns, and probing that stops early."""

import json
import re

import pytest
from doubles.batch import requests_in, serve, waiting
from doubles.depot import GOODS, QUESTIONS, Clerk, Depot, Steady, rows_of
from doubles.setups import ROLES

import goldcall
from goldcall.runtime.releases import open_release
from goldcall.schemas.items import Reject
from goldcall.schemas.reports import TrackState
from goldcall.stages.tracks.routing.translate import follow_sources

ONCE = {"rounds": 1, "repair_rounds": 1, "retries": 0}
VAGUE, VAGUE_ZH = "How much is the thing?", "那个东西多少钱？"


def good_in(text):
    return next(iter(re.findall("|".join(GOODS), text)), "")


class Bilingual(Steady):
    def translate(self, prompt):
        return f"{good_in(prompt)} 多少钱？" if good_in(prompt) else VAGUE_ZH

    def pair(self, prompt):
        return {"request": VAGUE, "kind": "missing_info"}

    def answer(self, model, request, functions):
        english = QUESTIONS["price"].format(good_in(request))
        return super().answer(model, english, functions)


@pytest.fixture
def till(build, tmp_path):
    depot = Depot(tmp_path)
    del depot.servers["scale"]
    settings = {"servers": depot.save(), "limits": ONCE, "languages": ["en", "ZH"], "items": 2}
    return lambda script, **overrides: build(script, **settings | overrides)


PAIRS = {"pair_share": 1, "kinds": {"single": 9, "missing_info": 1}}


def test_a_family_has_both_sides_of_its_pair_in_both_languages(till):
    rows = {row["request"]: row for row in rows_of(till(Bilingual(), **PAIRS).release).values()}
    call, called = rows.pop("How much is the Kettle?"), rows.pop("Kettle 多少钱？")
    ask, asked = rows.pop(VAGUE), rows.pop(VAGUE_ZH)
    assert rows == {}
    assert len({(r["family"], r["split"]) for r in (call, called, ask, asked)}) == 1
    assert (called["language"], called["translation_of"]) == ("zh", call["id"])
    assert called["gold"] == call["gold"] != ask["gold"] == []
    assert (ask["pair_of"], asked["pair_of"]) == (call["id"], called["id"])
    assert "round_trip" in called["checks"]
    assert {"refutation", "content"} <= set(asked["checks"])


def test_only_a_share_is_translated_and_a_rebuild_can_raise_it(till):
    few = till(Bilingual(), **PAIRS, translation_share=1e-9)
    assert [item.language for item in few.items] == ["en", "en"]
    assert [item.language for item in till(Bilingual(), **PAIRS).items].count("zh") == 2


def test_a_translation_that_loses_a_literal_goes_back_to_the_writer(till):
    class Eager(Bilingual):
        def translate(self, prompt):
            assert "Into: Bangla" in prompt
            told = "'Kettle' must stay as it is" in prompt
            return "Kettle-এর দাম কত?" if told else "কেটলির দাম কত?"

    _, translated = till(Eager(), languages=["en", "bn"]).items
    assert (translated.request, translated.repair_rounds) == ("Kettle-এর দাম কত?", 1)


def test_a_no_call_label_that_is_refuted_in_one_language_falls_in_all(till):
    class Refuted(Bilingual):
        def refute(self, request):
            return [("price_of", {"product": "Kettle"})] if request == VAGUE_ZH else "True."

    result = till(Refuted(), **PAIRS)
    assert [bool(item.gold) for item in result.items] == [True, True]
    assert {(r.request, r.reason) for r in result.rejects} == {
        (VAGUE, "answerable"),
        (VAGUE_ZH, "answerable"),
    }


def test_a_twin_that_rewrites_the_request_is_no_pair(till):
    class Wordy(Bilingual):
        def pair(self, prompt):
            request = "Tell me about a few reasons why so many labels in shops end in nines."
            return {"request": request, "kind": "no_tool"}

    (reject,) = till(Wordy(), **PAIRS, languages=["en"], items=1).rejects
    assert (reject.stage, reject.reason) == ("pair", "malformed")


def test_a_twin_or_a_translation_that_no_person_would_send_falls_alone(till):
    class Picky(Bilingual):
        def is_natural(self, prompt):
            return VAGUE not in prompt and "多少钱" not in prompt

    result = till(Picky(), **PAIRS)
    assert [item.request for item in result.items] == ["How much is the Kettle?"]
    assert {(r.request, r.reason) for r in result.rejects} == {
        (VAGUE, "unnatural"),
        ("Kettle 多少钱？", "unnatural"),
    }


@pytest.mark.parametrize("is_described", [True, False])
def test_an_item_that_no_model_finds_stays_only_if_its_tool_is_described(till, is_described):
    class Lost(Bilingual):
        def answer(self, model, request, functions):
            is_panel = f"openai/{model}" in ROLES["panel"]
            return "No tool does that." if is_panel else super().answer(model, request, functions)

        def is_natural(self, prompt):
            return is_described or "Calls: " not in prompt

    result = till(Lost(), languages=["en"], items=1, kinds={"single": 1})
    assert [item.difficulty for item in result.items] == ["hard"] * is_described
    assert [each.reason for each in result.rejects] == ["ambiguous"] * (not is_described)


def test_a_rebuild_adds_a_language_once_and_drops_a_translation_with_its_source(till, endpoint):
    (first,) = till(Bilingual(), languages=["en"], items=1).items
    kept, added = till(Bilingual()).items
    assert (kept.id, added.translation_of) == (first.id, first.id)
    endpoint.requests.clear()
    assert (till(Bilingual()).changed, endpoint.requests) == (False, [])
    result = till(Bilingual(), exclude=[first.id])
    assert added.request not in {each.request for each in (*result.items, *result.rejects)}


def test_a_reviewer_who_rejects_a_translation_takes_its_source_out_too(till):
    source, translation = till(Bilingual()).items
    decided = {"id": translation.id, "stage": "review", "reason": "rejected", "detail": "wrong"}
    reject = Reject(**translation.model_dump(include=set(Reject.model_fields)) | decided)
    follow_sources(after := TrackState([source], [reject]))
    assert (after.items, after.rejects[-1].reason) == ([], "disputed")


def test_without_a_judge_no_other_language_is_written(till):
    class Agreeable(Bilingual):
        def judge_exam(self, case):
            return {"reason": "fine", "correct": True}

    with pytest.raises(goldcall.InputError, match="only a judge can pass translations"):
        till(Agreeable(), languages=["zh"])
    with pytest.raises(goldcall.InputError, match="'chinese' is not a language code"):
        till(Agreeable(), languages=["chinese"])


def test_a_fact_from_an_earlier_turn_is_grounded_shown_and_verified(till, endpoint, tmp_path):
    earlier = {"user": "I am thinking of buying the Kettle.", "assistant": "A fine choice."}

    class Chatty(Steady):
        def __call__(self, body):
            system, *turns = (message["content"] for message in body["messages"])
            if system.startswith("You rewrite"):
                return {"earlier": [earlier], "request": "What would it set me back?"}
            if turns[0] == earlier["user"]:
                is_panel = system.startswith("Make all")
                return "Which one?" if is_panel else [("price_of", {"product": "Kettle"})]
            return super().__call__(body)

    result = till(Chatty(), languages=["en"], items=1, difficulty={"hard": 1})
    (row,) = rows_of(result.release).values()
    assert [turn["content"] for turn in row["messages"][1:]] == [*earlier.values(), row["request"]]
    assert (row["difficulty"], row["tactics"]) == ("hard", ["earlier_turn"])
    judged = [r["messages"][1]["content"] for r in endpoint.requests if r["model"] == "judge"]
    assert any(earlier["user"] in prompt for prompt in judged)
    (verdict,) = goldcall.verify(result.release, servers=tmp_path / "mcp.json")
    assert verdict.verdict == "pass"


def test_probing_stops_once_the_label_is_settled(till, tmp_path):
    class Split(Clerk):
        def answer(self, model, request, functions):
            return "No." if model == "small" else super().answer(model, request, functions)

    for script, label, probes in ((Split(), "medium", 2), (Clerk(), "easy", 10)):
        result = till(script, languages=["en"], items=1, probes=5, out=tmp_path / label)
        assert result.items[0].difficulty == label
        assert len(open_release(result.release).table("probes")) == probes


def test_no_batch_file_holds_two_prompts_of_a_family(till, tmp_path):
    out, sizes = tmp_path / "out", []
    settings = {"batch": True, "families_apart": True, "models": {}, "model": ROLES["judge"]}
    while not (result := till(None, **settings)).release:
        files = requests_in(out).values()
        sizes.append([sum("Kettle" in json.dumps(row) for row in rows) for rows in files])
        serve(out, waiting(out), Bilingual())
    assert len(result.items) == 2
    assert max(map(max, sizes)) == 1 < max(map(sum, sizes))
