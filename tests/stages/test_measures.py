"""The figures on shortcuts, hardening and the mix, and the new columns wherever items are shown."""

import csv
import json
import random
import sys

import pyarrow.parquet as pq
import pytest
from doubles.browser import chromium, visit  # noqa: F401
from doubles.releases import (
    FAMILY,
    HISTORY,
    ITEMS,
    item,
    make_release,
    price,
    probe,
    reject,
    state_of,
)
from huggingface_hub import DatasetCard

import goldcall
from goldcall.runtime.releases import open_release
from goldcall.schemas.reports import TrackState
from goldcall.stages.assemble.card import write_card
from goldcall.stages.diff import diff
from goldcall.stages.report import write_report
from goldcall.stages.review.evidence import exhibits
from goldcall.stages.review.sheet import write_sheet
from goldcall.stages.tracks.routing.hardness import hardening
from goldcall.stages.tracks.routing.mix import has_time
from goldcall.stages.tracks.routing.shortcut import shortcut

NOTES = "Answered in groups.\n## Load it\n<b>_all_</b>"
PROBES = [
    probe("pot", "small", error="missed_call"),
    probe("pot", "large", error="undecided"),
    probe("pot", "large", purpose="screening", error="missed_call"),
    probe("easier", "large", price("teapot"), purpose="screening"),
]


def families(cues, language="en", wordings=1):
    """Each family has words of its own, and a third of them need no call."""
    draw, made = random.Random(language), []
    for number in range(45):
        calls, id_ = [price("mug")] * (number % 3 > 0), f"{language}{number}"
        for wording in range(wordings):
            filler = " ".join(f"w{draw.randrange(30)}" for _ in range(5))
            text = f"{cues[len(calls)]} own{id_} {filler}"
            made.append(item(f"{id_}-{wording}", text, *calls, family=id_, language=language))
    return made


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    easier = reject("easier", "A teapot?", "harden", "replaced", "hardened into pot")
    return make_release(
        tmp_path_factory.mktemp("out"),
        items=[*FAMILY, *families(("why", "fetch"))],
        probes=PROBES,
        rejects=[easier.model_copy(update={"trail": []})],
        splits={},
        settings={"notes": NOTES},
    )


def test_a_cue_is_found_in_the_language_that_has_it():
    found = shortcut([*families(("so", "so")), *families(("为何", "查询"), "zh")], seed=0)
    english, chinese = found["languages"].values()
    assert english["low"] < 0.5 < english["high"] < chinese["balanced_accuracy"]
    assert chinese["balanced_accuracy"] > 0.9
    assert found["words"]["call"][0] in "查询" and found["words"]["no_call"][0] in "为何"


def test_a_familys_own_words_are_no_shortcut_and_order_is_irrelevant():
    items = families(("so", "so"), wordings=4)
    found = shortcut(items, seed=-1)
    assert found["overall"]["balanced_accuracy"] < 0.62
    assert found == shortcut(items[::-1], seed=-1)


def test_too_few_items_give_no_figure_and_need_no_classifier(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert list(shortcut(families(("why", "fetch"))[:27], seed=0)) == ["too_few"]


def test_hardening_is_counted_from_the_first_wording_and_the_first_fresh_probe():
    def wording(id_, steps, successor):
        made = reject(id_, id_, "harden", "replaced", f"hardened into {successor}")
        return made.model_copy(update={"trail": made.trail[:steps]})

    aimed = item("aimed", "A mug?", price("mug"), target_difficulty="medium")
    probes = [
        *PROBES,
        probe("pot", "small").model_copy(update={"trial": 1}),
        probe("between", "large", purpose="screening", error="missed_call"),
        probe("aimed", "large", purpose="screening", error="missed_call"),
    ]
    rejects = [wording("between", 1, "pot"), wording("easier", 0, "pot")]
    assert hardening(
        TrackState(items=[*FAMILY, *ITEMS, aimed], probes=probes, rejects=rejects)
    ) == {
        "aimed": 4,
        "reached": 1,
        "screened": 2,
        "screened_reached_at_first": 1,
        "screened_reached": 1,
        "hardened": 1,
        "models": {
            "large": {"probed": 1, "failed": 0, "undecided": 1},
            "small": {"probed": 1, "failed": 1, "undecided": 0},
        },
    }


@pytest.mark.parametrize(
    ("text", "value", "timed"),
    [
        ("What sold on 2026-03-02?", "mug", True),
        ("Is it open at 9 pm?", "mug", True),
        ("That one.", "2026-03-02T10:00", True),
        ("That one.", "09:30", True),
        ("Are 12 mugs left?", "10.0.0.1:80 v1.2", False),
    ],
)
def test_time_is_seen_in_the_request_or_the_gold(text, value, timed):
    assert has_time(item("a", text, price(value))) is timed


def test_the_card_gives_the_figures_and_the_notes_as_text(release):
    card = DatasetCard((release / "README.md").read_text("utf-8"))
    assert card.data.language == ["en", "zh"]
    figure = open_release(release).manifest["shortcut"]["overall"]["balanced_accuracy"]
    for text in (
        r"Answered in groups. ## Load it \<b\>\_all\_\</b\>",
        "relative to this panel: large; small.",
        "| those screened, at the first screening | 0 of 1 (0%) |",
        "| small | 1 of 1 (100%) | 0 |",
        "| tactic | earlier_turn 1 |",
        f"| all | {figure:.1%} (",
        "| zh | too few items |",
        "no person reviewed them",
    ):
        assert text in card.text


async def test_the_report_shows_turns_and_leads_to_kin(release, visit):  # noqa: F811
    page = await visit(release / "report.html")
    assert "fetch" in await page.inner_text("#shortcuts")
    await page.click("#mix a:text('earlier_turn')")
    assert HISTORY[0].content in await page.inner_text(".turns")
    await page.click(".kin a:text('多少钱')")
    await page.wait_for_selector(".kin :text('Translated from')")


@pytest.mark.parametrize("to", ["bfcl", "inspect", "sft"])
def test_exports_carry_earlier_turns(to, release, tmp_path):
    out = tmp_path / ("train.jsonl" if to == "sft" else to)
    goldcall.export(release, to, out, **({"include_test": True} if to == "sft" else {}))
    lines = (line for file in tmp_path.rglob("*.json*") for line in file.read_text().splitlines())
    row = next(json.loads(line) for line in lines if FAMILY[0].request in line)
    messages = row["question"][0] if to == "bfcl" else row["messages"]
    assert [each["content"] for each in messages[1:4]] == FAMILY[0].said.splitlines()


def test_a_reviewer_sees_earlier_turns(tmp_path):
    shown = state_of(items=FAMILY[:1])
    write_sheet(tmp_path / "sheet.csv", exhibits(shown))
    with (tmp_path / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        turns = next(csv.DictReader(file))["history"].splitlines()
    assert turns == [f"{turn.role}: {turn.content}" for turn in HISTORY]


def test_no_item_points_at_one_that_is_gone(tmp_path):
    rows = open_release(make_release(tmp_path, items=FAMILY[1:])).items
    assert [(row["translation_of"], row["pair_of"]) for row in rows] == [("", "")] * 2


def test_a_release_without_the_newer_columns_still_opens(tmp_path):
    new, old = (open_release(make_release(tmp_path / name)) for name in ("new", "old"))
    for file in old.files(["routing"]):
        table = pq.read_table(file)
        pq.write_table(table.drop(["history", "tactics", "translation_of", "pair_of"]), file)
    for key in ("panel", "hardening", "shortcut"):
        del old.manifest[key]
    assert diff(old, new).bump is None
    assert "Shortcuts" not in write_card(old)
    assert 'id="shortcuts"' not in write_report(old.folder, old.manifest).read_text("utf-8")
    said = goldcall.sql("SELECT said(history, request) AS text FROM items", on=old.folder)
    assert set(said.text) == {each.request for each in ITEMS}


def test_the_card_tests_the_panel_in_pairs_on_what_both_decided(tmp_path):
    items = families(("why", "fetch"))[:9]
    errors = {"large": [""] * 9, "small": ["", *["missed_call"] * 8]}
    probes = [
        probe(each.id, model, error=error)
        for model, own in errors.items()
        for each, error in zip(items, own, strict=True)
    ]
    probes[8] = probes[8].model_copy(update={"passed": None, "error": "undecided"})
    release = make_release(tmp_path, items=items, probes=probes, splits={})
    line = next(x for x in (release / "README.md").read_text().splitlines() if " against " in x)
    assert line.startswith("| large against small | 7 | 0 | 88% (")
    assert line.endswith(f"| {2 / 2**7:.3f} |")
