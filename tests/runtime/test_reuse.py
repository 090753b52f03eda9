"""Servers that are kept for reads, and those that are started ahead for writes."""

import asyncio
import os
import random
import sqlite3
import subprocess
from contextlib import asynccontextmanager, closing
from datetime import timedelta

import psutil
import pytest
from doubles.setups import call, nosy, servers_file

from goldcall.runtime.concurrency import gather
from goldcall.runtime.ledger import open_ledger
from goldcall.runtime.process_scope import process_scope
from goldcall.runtime.servers import session, workspace
from goldcall.runtime.servers.copies import WorkspaceCopy
from goldcall.runtime.servers.entries import CATALOGUE_NOW, read_servers
from goldcall.runtime.servers.pool import Servers, open_servers
from goldcall.schemas.config import Limits
from goldcall.schemas.errors import Barred
from goldcall.schemas.servers import World
from goldcall.stages.crawl import crawl_server

WORLD = World(now=CATALOGUE_NOW, timezone="UTC")
LATER = World(now=CATALOGUE_NOW + timedelta(hours=1), timezone="UTC")


@pytest.fixture
def started(monkeypatch):
    """Each session that was made, in order."""
    sessions = []

    class Counted(session.Session):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            sessions.append(self)

    monkeypatch.setattr(session, "Session", Counted)
    return sessions


@pytest.fixture
def opened(tmp_path, started):
    """The tool `pid` has no hint, so it counts as a write. Nothing may outlive the pool."""

    @asynccontextmanager
    async def pool(live_servers=12, **entries):
        path = servers_file(tmp_path, **entries or {"a": nosy(workspace="seed")})
        limits, tasks = Limits(live_servers=live_servers), asyncio.all_tasks()
        with process_scope() as scope, open_ledger(None) as ledger:
            children = set(psutil.Process().children())
            async with open_servers(read_servers(path), limits, ledger, scope) as servers:
                for name in servers.runners:
                    await crawl_server(name, servers, WORLD)
                started.clear()
                yield servers
            assert set(psutil.Process().children()) <= children
            assert asyncio.all_tasks() <= tasks
            assert {each.name for each in scope.scratch.iterdir()} <= {"seeds"}

    return pool


async def said(servers, tool, trial=0, world=WORLD, **arguments):
    return (await servers.run([call(tool, **arguments)], world, trial)).results[0].text


async def waiting(servers):
    """The process of the spare of server `a`, once it waits."""
    session, _ = await servers.processes._warm["a"]._starting
    return psutil.Process(int((await session.call("pid", {}))[0]))


async def test_a_write_finds_a_server_started_on_a_copy_of_its_own(opened, started):
    async with opened() as servers:
        await said(servers, "a/write", path="note")
        spare = await waiting(servers)
        run = await servers.run([call("a/pid"), call("a/read", path="note")], WORLD)
        assert [each.text for each in run.results] == [str(spare.pid), "FileNotFoundError"]
        pids = await gather(said(servers, "a/pid", trial) for trial in range(5))
        assert len({str(spare.pid), *pids}) == 6
    assert len(started) <= 7 + 1


async def test_a_spare_waits_for_its_own_world(opened):
    async with opened() as servers:
        await said(servers, "a/pid")
        spare = await waiting(servers)
        for other in (LATER, WORLD.model_copy(update={"thinned": True})):
            assert await said(servers, "a/pid", world=other) != str(spare.pid)
        assert await said(servers, "a/pid", 1) == str(spare.pid)


@pytest.mark.parametrize("mishap", ["dies", "writes"])
async def test_a_spare_that_is_not_as_new_is_passed_over(opened, started, mishap):
    async with opened() as servers:
        await said(servers, "a/pid")
        spare = await waiting(servers)
        if mishap == "dies":
            spare.kill()
        else:
            await started[-1].call("write", {"path": "autosave"})
        # Not through the pool, whose second try would hide a failure.
        run = await servers.runners["a"].run([call("a/pid")], WORLD, 0, read_only=False)
        assert run.results[0].text != str(spare.pid)
        await asyncio.sleep(0.05)
        assert len(started) == 3


async def test_a_spare_gives_way_before_a_reader_and_only_once(opened, started):
    reader = nosy(read_only=["pid"])
    async with opened(2, a=nosy(workspace="seed"), b=reader, c=reader) as servers:
        first = await said(servers, "b/pid")
        await said(servers, "a/pid")
        spare = await waiting(servers)
        await said(servers, "c/pid")
        assert not spare.is_running()
        assert psutil.pid_exists(int(first))
        await said(servers, "a/pid", 1)
        await asyncio.sleep(0.05)
        assert len(started) == 5


@pytest.mark.parametrize("pause", [0, 0.001, 0.01])
async def test_a_spare_that_is_still_starting_ends_with_the_pool(opened, started, pause):
    async with opened() as servers:
        await said(servers, "a/pid")
        await asyncio.sleep(pause)
    assert len(started) <= 2


@pytest.mark.parametrize(
    ("options", "under_test"),
    [
        ({"workspace": "seed", "read_only": ["pid"]}, False),
        ({"workspace": "seed", "reset": ["true"]}, False),
        ({"allow": ["pid"]}, False),
        ({"workspace": "seed"}, True),
    ],
)
async def test_some_servers_get_no_spare(opened, started, monkeypatch, options, under_test):
    monkeypatch.setattr(Servers, "is_under_test", under_test)
    async with opened(a=nosy(**options)) as servers:
        await said(servers, "a/pid")
        async with servers.runners["a"].fresh_state(WORLD):
            await asyncio.sleep(0.05)
        assert len(started) == 2


async def test_a_reader_is_kept_until_a_read_writes(opened, monkeypatch):
    async with opened(a=nosy(workspace="seed", read_only=["pid", "read", "write"])) as servers:
        await said(servers, "a/pid")
        with monkeypatch.context() as patch:
            patch.setattr(workspace, "state_of", None)
            assert await said(servers, "a/read", path="other") == "FileNotFoundError"
        with pytest.raises(Barred):
            await said(servers, "a/write", path="note")
        assert await said(servers, "a/read", path="note") == "FileNotFoundError"


def test_no_change_of_state_keeps_the_stamp(tmp_path):
    seed, copy, chance = tmp_path / "seed", tmp_path / "copy", random.Random(0)
    (seed / "notes").mkdir(parents=True)
    for number in range(8):
        (seed / "notes" / str(number)).write_text("0000")
    subprocess.run(["git", "init", "-q", seed], check=True)
    with closing(sqlite3.connect(seed / "shop.db")) as database:
        database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE sales (id)")
    WorkspaceCopy(copy).renew(seed, WORLD)

    def rewrite_and_keep_the_times(file, word):
        was = file.stat()
        while file.stat().st_ctime_ns == was.st_ctime_ns:
            file.write_text(word)
        os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))

    with closing(sqlite3.connect(copy / "shop.db", isolation_level=None)) as database:
        changes = [
            rewrite_and_keep_the_times,
            lambda file, word: file.write_text(word),
            lambda file, word: file.rename(file.with_name(word)),
            lambda _, word: (copy / word).mkdir(),
            lambda file, word: (copy / word).symlink_to(file.name),
            lambda _, word: (copy / ".git" / "HEAD").write_text(f"ref: refs/heads/{word}\n"),
            lambda _, word: database.execute("INSERT INTO sales VALUES (?)", [word]),
        ]
        for number in range(1000, 1100):
            before = workspace.stamp_of(copy, WORLD)
            assert before == workspace.stamp_of(copy, WORLD)
            chance.choice(changes)(chance.choice(sorted((copy / "notes").iterdir())), str(number))
            assert workspace.stamp_of(copy, WORLD) not in (before, None)
