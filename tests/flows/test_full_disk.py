"""A full disk or a damaged ledger gives a message, spoils no release, and labels nothing."""

import errno
import json
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from doubles.batch import waiting
from doubles.depot import Depot, Steady
from doubles.setups import HERE, ROLES, servers_file

from goldcall.cli import main
from goldcall.runtime import ledger
from goldcall.runtime.releases import open_release
from goldcall.schemas.errors import InputError
from goldcall.schemas.items import WrittenRequest

SETTINGS = {
    "models": ROLES,
    "now": "2026-03-18T10:30:00Z",
    "items": 1,
    "kinds": {"single": 1},
    "difficulty": {"easy": 1},
    "servers": "mcp.json",
}
BUILD = ("build", "--items", "2")
EVAL = ("eval", "out/releases/1.0.0", "--model", "openai/small", "--out", "scores")
FIRST, LEDGER = Path("out/releases/1.0.0"), Path("out/ledger.sqlite")
SAVE_TWICE = """
import asyncio, pathlib, goldcall
from doubles.setups import call, crawled

async def save():
    (size := pathlib.Path("size")).write_text("1")
    async with crawled(pathlib.Path("mcp.json")) as (shop, _):
        for megabytes in ("30", "1"):
            size.write_text(megabytes)
            try:
                print((await shop.servers.run([call("filler/save")], shop.world)).results[0].text)
            except goldcall.GoldcallError as error:
                print(error)

asyncio.run(save())
"""


@pytest.fixture
def run(tmp_path, monkeypatch, endpoint, capsys):
    monkeypatch.chdir(tmp_path)
    depot = Depot(tmp_path)
    depot.servers["scale"]["tools"]["weight_of"]["stamp"] = False
    depot.save()
    Path("goldcall.yaml").write_text(json.dumps(SETTINGS))
    endpoint.answer = Steady()

    def command(*arguments):
        return main(list(arguments)), capsys.readouterr().err

    return command


@pytest.fixture(scope="module")
def made():
    return {}


@pytest.fixture
def unbroken(made, run, endpoint, tmp_path_factory):
    """The first release is in place. These are the tables of the second, where nothing fails."""
    if not made:
        assert run("build")[0] == 0
        first = shutil.copytree("out", tmp_path_factory.mktemp("first") / "out", symlinks=True)
        assert run(*BUILD)[0] == 0
        made.update(first=first, tables=tables())
        assert len(made["tables"][0]) == 2
        shutil.rmtree("out")
    shutil.copytree(made["first"], "out", symlinks=True)
    endpoint.requests.clear()
    return made["tables"]


def tables():
    release = open_release(Path("out"))
    return release.items, release.table("rejects")


def assert_only_the_first_release_stands():
    assert open_release(Path("out")).intact().folder == FIRST.resolve()
    assert sorted(path.name for path in FIRST.parent.glob("[!.]*")) == ["1.0.0", "latest"]


def fill_at(monkeypatch, pattern):
    """A write to a path like this leaves the start of a file, as on a real disk."""

    def failing(write):
        def guarded(*arguments, **options):
            path = next(each for each in arguments if isinstance(each, Path))
            if re.search(pattern, str(path)):
                with path.open("wb") as file:
                    file.write(b"PAR1")
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return write(*arguments, **options)

        return guarded

    writers = {pq: ("write_table", "ParquetWriter"), Path: ("write_text", "write_bytes")}
    for owner, names in writers.items():
        for name in names:
            monkeypatch.setattr(owner, name, failing(getattr(owner, name)))


def assert_told(outcome):
    status, said = outcome
    assert status == 1 and "MiB free. Make room, and run the same command again." in said, said


def test_a_build_stops_at_each_place_that_is_full_and_then_goes_on(
    unbroken, run, endpoint, monkeypatch
):
    class Cramped(ledger.Ledger):
        def __init__(self, database, path):
            super().__init__(database, path)
            # SQLite takes this for the size that the file has now.
            database.execute("PRAGMA max_page_count = 1")

    with monkeypatch.context() as patch:
        patch.setattr(ledger, "Ledger", Cramped)
        assert_told(run(*BUILD))
    assert_only_the_first_release_stands()

    asked = []
    for place in (r"last_build.*/rejects", r"partial/routing/", r"partial/manifest\.json"):
        with monkeypatch.context() as patch:
            fill_at(patch, place)
            assert_told(run(*BUILD))
        assert_only_the_first_release_stands()
        for table in Path("out/last_build").rglob("*.parquet"):
            pq.read_metadata(table)
        asked.append(len(endpoint.requests))
    assert run(*BUILD)[0] == 0
    assert tables() == unbroken and set(asked) == {len(endpoint.requests)}


def test_half_a_batch_file_is_never_offered(unbroken, run, monkeypatch):
    with monkeypatch.context() as patch:
        fill_at(patch, "batch/requests")
        assert_told(run(*BUILD, "--batch"))
    assert waiting(Path("out")) == []
    assert "Send out/batch/requests" in run(*BUILD, "--batch")[1]
    assert waiting(Path("out")) and not list(Path("out/batch").rglob("*.partial"))
    assert_only_the_first_release_stands()


def test_an_eval_gives_no_score_until_its_tables_fit(unbroken, run, endpoint, monkeypatch):
    with monkeypatch.context() as patch:
        fill_at(patch, r"scores/\.metrics")
        assert_told(run(*EVAL))
    assert not list(Path("scores").glob("*results*"))
    assert run(*EVAL)[0] == 0 and len(endpoint.requests) == 1
    results = pq.read_table("scores/results.parquet").to_pylist()
    assert [row["outcome"] for row in results if not row["baseline"]] == ["pass"]


def test_a_tool_that_finds_the_scratch_disk_full_has_not_answered(tmp_path, with_sandbox):
    """On a real file system, which is small and is seen by this one command."""
    arguments = [str(HERE / "filling_server.py"), str(tmp_path / "size")]
    entry = {"command": sys.executable, "args": arguments, "cwd": "${workspace}"}
    servers_file(tmp_path, filler=entry | {"goldcall": {"workspace": "seed"}})
    small = tmp_path / "small"
    small.mkdir()
    bwrap = ["bwrap", "--dev-bind", "/", "/", "--size", str(24 * 2**20), "--tmpfs", str(small)]
    done = subprocess.run(
        [*bwrap, sys.executable, "-c", SAVE_TWICE],
        env=os.environ | {"TMPDIR": str(small), "PYTHONPATH": str(HERE.parent)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    *_, stopped, later = done.stdout.splitlines()
    assert f"{small} (TMPDIR) has 0 MiB free" in stopped
    assert later == "Saved."


def garbage(content, dice):
    return dice.randbytes(len(content))


def truncated(content, dice):
    return content[: dice.randrange(len(content) // 4, len(content) // 2)]


def a_later_page(content, dice):
    start = dice.randrange(8, len(content) // 4096) * 4096
    return content[:start] + dice.randbytes(4096) + content[start + 4096 :]


@pytest.mark.parametrize("damage", [garbage, truncated, a_later_page])
def test_a_damaged_ledger_is_named_before_anything_is_paid_for(damage, unbroken, run, endpoint):
    LEDGER.write_bytes(damaged := damage(LEDGER.read_bytes(), random.Random(9)))
    status, said = run(*BUILD)
    assert status == 2 and f"{LEDGER} is damaged" in said and "Move it away" in said
    assert LEDGER.read_bytes() == damaged and endpoint.requests == []
    assert_only_the_first_release_stands()


@pytest.mark.parametrize("answer", ['{"request": "cut o', '{"request": []}'])
async def test_an_answer_that_does_not_parse_is_named_with_its_cure(answer, tmp_path):
    asked = []

    async def ask(question):
        asked.append(question)
        return WrittenRequest(request=question)

    async def replay():
        with ledger.open_ledger(tmp_path) as opened:
            opened.spent_usd()
            for question in "ab":
                await opened.once("model", {"q": question}, WrittenRequest, partial(ask, question))

    await replay()
    with closing(sqlite3.connect(tmp_path / LEDGER.name, isolation_level=None)) as database:
        database.execute("UPDATE calls SET answer = ? WHERE rowid = 2", (answer,))
        with pytest.raises(InputError, match="holds an answer that cannot be read") as refusal:
            await replay()
        database.execute(re.search('"(DELETE .*)"', str(refusal.value))[1])
    await replay()
    assert asked == ["a", "b", "b"]


def test_a_second_build_leaves_the_folder_to_the_first(unbroken, run, endpoint):
    with ledger.open_ledger(Path("out")):
        status, said = run(*BUILD)
    assert status == 2 and "in use by another build" in said and endpoint.requests == []
    assert_only_the_first_release_stands()


def test_a_fault_in_another_database_is_not_laid_on_the_ledger(tmp_path):
    (tmp_path / "seed.db").write_text("not a database" * 100)
    with (
        pytest.raises(sqlite3.DatabaseError),
        ledger.open_ledger(tmp_path),
        closing(sqlite3.connect(tmp_path / "seed.db")) as database,
    ):
        database.execute("SELECT * FROM sqlite_master")
