"""What a trial costs beside its calls. The servers are the built-in ones, taken as a user's, so
that each trial starts a process."""

import asyncio
import resource
import sqlite3
import tempfile
import time
from contextlib import aclosing, asynccontextmanager, closing
from pathlib import Path

from goldcall.runtime.folders import DATA
from goldcall.runtime.servers.catalogues import servers_of
from goldcall.runtime.servers.entries import CATALOGUE_NOW
from goldcall.runtime.servers.replay import replay
from goldcall.schemas.config import Limits
from goldcall.schemas.items import Call
from goldcall.schemas.servers import World
from goldcall.stages.checks.effect import world_of
from goldcall.stages.crawl import running
from goldcall.stages.selection import select
from goldcall.stages.tracks.tasks.environment import Environment
from speed_rows.checkouts import Row

WORLD, TRIALS = World(now=CATALOGUE_NOW, timezone="UTC"), 10
ROWS, FILES, CALLS, TURNS = 200_000, 5000, 100, 60


def cpu():
    """A child counts once it has ended."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


@asynccontextmanager
async def own(name, seed=None):
    (server,) = servers_of(None, "wide", {name})
    given = {"workspace": str(seed), "recipe": None, "map": None} if seed else {}
    entry = server.entry.model_copy(update={"goldcall": server.options.model_copy(update=given)})
    server = server.model_copy(update={"entry": entry, "builtin": False})
    async with running([server], Limits(), WORLD, lambda _: None) as servers:
        yield servers


def database_seed(folder, rows):
    with closing(sqlite3.connect(folder / "roastery.db")) as database, database:
        database.execute("CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT)")
        database.execute("CREATE TABLE visits (id INTEGER PRIMARY KEY, page TEXT, seconds REAL)")
        visits = ((f"/shop/item/{n * 7919 % 10007}", n % 97 / 4) for n in range(rows))
        database.executemany("INSERT INTO visits (page, seconds) VALUES (?, ?)", visits)


def files_seed(folder, files):
    for number in range(files):
        (place := folder / f"month-{number // 100}").mkdir(exist_ok=True)
        (place / f"note-{number}.md").write_text(f"# Note {number}\n\nSome words.\n")


def sql_calls(number):
    write = f"INSERT INTO notes (text) VALUES ('note {number}')"
    return [
        Call(server="sqlite", tool="read_query", arguments={"query": "SELECT count(*) FROM notes"}),
        Call(server="sqlite", tool="write_query", arguments={"query": write}),
    ]


def file_calls(number):
    path = "/workspace/filesystem/month-0/note-0.md"
    given = {"path": path, "content": f"Version {number}"}
    return [
        Call(server="filesystem", tool="read_text_file", arguments={"path": path}),
        Call(server="filesystem", tool="write_file", arguments=given),
    ]


async def trial(servers, turns, name):
    async with aclosing(Environment(servers, WORLD, name).keep_running()) as environment:
        for calls in turns:
            assert not any(act.failed for act in await environment.act(calls))
        assert environment.change


async def each_of(run, clock=cpu):
    """The mean of some trials, after a first that pays for what is done once."""
    await run(0)
    start = clock()
    for number in range(1, TRIALS + 1):
        await run(number)
    return (clock() - start) / TRIALS


async def two_calls(name, fill, size, calls):
    with tempfile.TemporaryDirectory() as seed:
        fill(Path(seed), size)
        async with own(name, seed) as servers:
            return await each_of(lambda n: trial(servers, ([c] for c in calls(n)), str(n)))


async def long_trial():
    calls = [call for number in range(CALLS // 2) for call in sql_calls(number)]
    turns = [calls[n * CALLS // TURNS : (n + 1) * CALLS // TURNS] for n in range(TURNS)]
    with tempfile.TemporaryDirectory() as seed:
        database_seed(Path(seed), 20)
        async with own("sqlite", seed) as servers:

            async def bare(_):
                async with servers.runners["sqlite"].session(WORLD) as session:
                    for call in calls:
                        await session.call(call.tool, call.arguments)

            return await each_of(lambda n: trial(servers, turns, str(n))), await each_of(bare)


async def worlds():
    """On the worst of the reference's grown servers: the start of a trial, up to its first read."""
    chosen, found = select(DATA / "reference", ["steps"]), {}
    tasks = [task for info in chosen.files for task in info.table.load(chosen)]
    for task in tasks:
        for growth in task.growths:
            if (first := task.steps[0]).server == growth.server:
                found.setdefault(growth.server, {}).setdefault(task.size, (first, world_of(task)))

    async def ready(servers, read, world):
        # On the clock, since a sandbox hides the time of its processes.
        runner = servers.runners[read.server]
        return await each_of(lambda _: replay(runner, [], [read.bare()], world), time.monotonic)

    seconds = []
    for name, sizes in found.items():
        if {"large", "small"} <= sizes.keys():
            async with own(name) as servers:
                seconds.append([await ready(servers, *sizes[size]) for size in ("large", "small")])
    return max(seconds, key=lambda pair: pair[0] / pair[1])


async def measure():
    found = []
    for what, name, fill, size, calls in (
        (f"a table of {ROWS:,} rows", "sqlite", database_seed, ROWS, sql_calls),
        (f"{FILES:,} files", "filesystem", files_seed, FILES, file_calls),
    ):
        large, small = [await two_calls(name, fill, each, calls) for each in (size, 20)]
        found.append(Row(f"A two-call trial beside {what}, CPU s", large, small, "beside 20", 1.3))
    name = f"A trial of {CALLS} calls in {TURNS} turns, CPU s"
    found.append(Row(name, *await long_trial(), "the calls on one server", 2))
    name = "A large world up to its first read, on the worst server, s"
    return [*found, Row(name, *await worlds(), "a small one", 2)]


def rows(before, now):
    return asyncio.run(measure())
