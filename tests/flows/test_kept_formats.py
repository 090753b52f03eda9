"""What users stored with an earlier version must open whole in this one."""

import json
import sqlite3
import tarfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from doubles import tracker
from doubles.helpdesk import helpdesk
from doubles.larder import LarderScript, larder

import goldcall
from goldcall.runtime.decisions import read_decisions
from goldcall.runtime.ledger import open_ledger
from goldcall.runtime.models.messages import ModelRequest, Reply
from goldcall.runtime.releases import open_release
from goldcall.runtime.servers.replay import Played
from goldcall.schemas.servers import Run
from goldcall.stages.rebuild.earlier import read_state

FORMATS = Path(__file__).parent.parent / "formats"
ARCHIVES = sorted(FORMATS.glob("*.tar.xz"))
ANSWERS = {"model": Reply, "execution": Run, "play": Played}


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def out(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path / "out", filter="data")
    return tmp_path / "out"


FIRST, WORLDS = (FORMATS / f"{name}.tar.xz" for name in ("format-1", "format-1-worlds"))


def test_the_released_formats_are_kept():
    assert {FIRST, WORLDS} <= {*ARCHIVES}


@pytest.mark.parametrize("out", [WORLDS], indirect=True)
@pytest.mark.parametrize(("part", "write"), [("worlds", tracker.servers), ("lookups", helpdesk)])
def test_worlds_and_lookups_open_verify_and_are_carried_over(
    out, part, write, build, endpoint, tmp_path
):
    before, servers = open_release(out / part).intact(), write(tmp_path)
    routing, tasks, _ = (state := read_state(before)).tracks.values()
    assert [bool(task.growths) for task in tasks.items] == ([True] * 2 if part == "worlds" else [])
    assert [bool(item.lookups) for item in routing.items] == (
        [True] * 3 if part == "lookups" else []
    )
    assert sorted(state.reviews, key=str) == sorted(read_decisions(out / part), key=str) != []
    assert {each.verdict for each in goldcall.verify(out / part, servers)} == {"pass"}
    known = before.manifest["config"]
    settings = {key: known[key] for key in ("items", "kinds", "difficulty", "probes", "tracks")}
    result = build(LarderScript(), servers=servers, out=out / part, **settings)
    assert (endpoint.requests, result.release.name) == ([], before.version)


def test_the_release_opens_with_every_track_and_its_review(out):
    state = read_state(open_release(out).intact())
    routing, tasks, creation = state.tracks.values()
    assert Counter(task.track for task in tasks.items) == {"steps": 2, "dialogue": 1}
    assert [item.server for item in creation.items] == ["larder"]
    assert routing.probes and state.scenarios and tasks.probes
    assert sorted(state.reviews, key=str) == sorted(read_decisions(out), key=str) != []
    (row,) = goldcall.sql("SELECT request, review FROM items", on=out).itertuples(index=False)
    assert tuple(row) == ("What does the page called lease say?", "accepted_by_model")
    assert goldcall.diff(out / "releases" / "1.0.0", out).bump == "minor"


async def test_each_answer_in_the_ledger_is_found_under_its_question(out):
    for ledger in out.rglob("ledger.sqlite"):
        kinds = await answers_found(ledger.parent)
        assert kinds >= ANSWERS.keys() or ledger.parent != out


async def answers_found(out):
    async def pay_again():
        pytest.fail("a recorded call was made again")

    with closing(sqlite3.connect(out / "ledger.sqlite")) as database:
        rows = database.execute("SELECT kind, question, answer FROM calls").fetchall()
    with open_ledger(out) as ledger:
        for kind, text, answer in (row for row in rows if row[0] in ANSWERS):
            question = json.loads(text)
            if kind == "model":
                question = ModelRequest.model_validate(question).model_dump()
            found = await ledger.once(kind, question, ANSWERS[kind], pay_again)
            assert json.loads(answer).items() <= found.model_dump(mode="json").items()
    return {kind for kind, _, _ in rows}


def test_a_build_goes_on_from_it_with_no_model_call(out, build, endpoint, tmp_path):
    before = open_release(out)
    known = before.manifest["config"]
    settings = {key: known[key] for key in ("items", "kinds", "difficulty", "probes", "tracks")}
    result = build(LarderScript(), servers=larder(tmp_path), **settings)
    assert (endpoint.requests, result.release.name) == ([], before.version)


@pytest.mark.parametrize("out", [FIRST], indirect=True)
def test_its_single_chains_verify_and_one_that_drifts_is_retired(out, build, tmp_path):
    servers, known = larder(tmp_path), open_release(out).manifest["config"]
    assert {each.verdict for each in goldcall.verify(out, servers)} == {"pass"}
    (tmp_path / "seed" / "Amara").write_text("Phone 5000")
    settings = {key: known[key] for key in ("items", "kinds", "difficulty", "probes")}
    tracks = {"creation": known["tracks"]["creation"]}
    result = build(LarderScript(), servers=servers, tracks=tracks, **settings)
    assert [task.kind for task in result.tasks] == ["missing_at_first"]
    assert [each.detail.split(":")[0] for each in result.diff.retired] == ["drift"] * 2
