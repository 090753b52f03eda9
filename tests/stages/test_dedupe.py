from pathlib import Path

import pytest
import yaml
from doubles.releases import HISTORY, item, price

from goldcall.schemas.errors import InputError
from goldcall.stages.tracks.routing import dedupe
from goldcall.stages.tracks.routing.dedupe import deduplicate, join_families
from goldcall.stages.tracks.routing.mix import mix

PAIRS = yaml.safe_load(Path(__file__).with_name("paraphrases.yaml").read_text("utf-8"))
KETTLE = item("kettle", "How much does a kettle cost?", price("kettle"))
AGAIN = item("again", "What's the price of a kettle?", price("kettle"))


def ids(records):
    return [each.id for each in records]


@pytest.fixture
def no_embedder(monkeypatch):
    monkeypatch.setattr(dedupe, "embed", None)


@pytest.mark.parametrize(("language", "column"), [("en", 0), ("zh", 2)])
def test_most_paraphrases_go_and_most_other_requests_stay(language, column):
    def dropped(row):
        first, second = (item(text, text, language=language) for text in row[column : column + 2])
        return len(deduplicate([first], [second])[1])

    assert sum(map(dropped, PAIRS["same"])) >= 16
    assert sum(map(dropped, PAIRS["different"])) <= 3


@pytest.mark.parametrize(
    ("first", "second"), [("mug", "mugs"), ("-5", "5"), ("A.md", "a.md"), ("水壶", "水杯")]
)
def test_one_value_that_changes_the_answer_keeps_both(first, second, no_embedder):
    new = [
        item(each, f"Could you please tell me the price of {each} today?", price(each), family="f")
        for each in (first, second)
    ]
    new[1].gold[0] = new[1].gold[0].model_copy(update={"digest": "other"})
    assert deduplicate([], new) == (new, [])


def test_one_text_cannot_have_two_answers_but_may_follow_two_histories(no_embedder):
    clash = item("clash", KETTLE.request, price("mug"))
    later = item("later", KETTLE.request, price("teapot"), history=HISTORY)
    fresh, rejects = deduplicate([KETTLE], [clash, later])
    assert (ids(fresh), ids(rejects)) == (["later"], ["clash"])


def variant_of(source, ending=""):
    id_, calls = source.id, source.calls
    twin, chinese = f"{id_}-twin", {"language": "zh"}
    return [
        item(
            f"{twin}-zh", f"它多少钱{ending}", **chinese, translation_of=twin, pair_of=f"{id_}-zh"
        ),
        item(twin, f"How much does it cost{ending}", kind="missing_info", pair_of=id_),
        item(f"{id_}-zh", f"水壶多少钱{ending}", *calls, **chinese, translation_of=id_),
    ]


def test_twins_and_translations_stay_however_alike(no_embedder):
    mug = item("mug", "How much does a mug cost?", price("mug"))
    new = [*variant_of(KETTLE), KETTLE, mug, *variant_of(mug, ", please")]
    assert deduplicate([], new) == (new, [])


def test_kin_go_with_their_source_in_any_order():
    fresh, rejects = deduplicate([KETTLE], [*variant_of(AGAIN), AGAIN])
    assert (fresh, [each.reason for each in rejects]) == ([], ["duplicate"] * 4)
    fresh, rejects = deduplicate([], variant_of(AGAIN))
    assert (fresh, len(rejects)) == ([], 3)


def test_a_copy_brings_no_second_translation(no_embedder):
    first = variant_of(KETTLE)[-1]
    second = first.model_copy(update={"id": "other", "request": "水壶卖什么价？"})
    assert deduplicate([], [KETTLE, first, KETTLE, second])[0] == [KETTLE, first]


def test_no_call_items_meet_only_their_own_kind_and_server(no_embedder):
    new = [
        item("a", "Delete that file for me."),
        item("b", "Please delete that file for me.", kind="missing_info"),
        item("c", "Delete that file for me, please.", server="other"),
    ]
    assert deduplicate([], new) == (new, [])


def test_without_an_embedder_the_item_and_the_log_say_so(monkeypatch, caplog):
    def refuse(*_, **__):
        raise InputError("Could not download it")

    monkeypatch.setattr(dedupe, "embed", refuse)
    near = item("near", "How much does a kettle cost, please?", price("kettle"))
    fresh, rejects = deduplicate([KETTLE], [AGAIN, near])
    assert (ids(fresh), ids(rejects), mix(fresh)["not_embedded"]) == (["again"], ["near"], 1)
    assert "Could not download it" in caplog.text


def test_a_language_that_no_embedder_knows_is_compared_by_words(no_embedder):
    texts = ["কেটলির দাম কত?", "একটা কেটলি কিনতে কী খরচ পড়বে?", "আচ্ছা, কেটলির দাম কত?"]
    new = [item(str(n), text, price("kettle"), language="bn") for n, text in enumerate(texts)]
    fresh, _ = deduplicate([], new)
    assert (ids(fresh), mix(fresh)["not_embedded"]) == (["0", "1"], 1)


def test_a_twin_joins_the_family_that_its_pair_joins():
    twin = item("twin", "How much is it?", family="again", pair_of="again")
    assert {each.family for each in join_families([KETTLE], [AGAIN, twin], {})} == {"kettle"}
