"""Reading and putting back only what was touched must equal doing so for everything."""

import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress

import pytest
from doubles.setups import call, crawled, nosy, servers_file

from goldcall.runtime.servers import facts, workspace
from goldcall.runtime.servers.copies import WorkspaceCopy
from goldcall.runtime.servers.entries import CATALOGUE_NOW
from goldcall.runtime.servers.facts import change_of, workspace_facts
from goldcall.runtime.servers.file_changes import FileChanges
from goldcall.runtime.servers.recipes import git_env
from goldcall.runtime.servers.runner import MANY_FILES
from goldcall.runtime.servers.workspace import marks_of
from goldcall.schemas.servers import World

WORLD = World(now=CATALOGUE_NOW, timezone="UTC")
STATEMENTS = (
    "INSERT INTO {} (note) VALUES ('new')",
    "UPDATE {} SET note = note || 'x' WHERE id = 150",
    "DELETE FROM {} WHERE id % 7 = 0",
    "ALTER TABLE {} ADD COLUMN extra DEFAULT 5",
    "DROP TABLE {}",
    "VACUUM",
    "PRAGMA journal_mode = WAL",
)


def git(folder, *words):
    who = ("-c", "user.name=dev", "-c", "user.email=dev@example.org")
    subprocess.run(["git", "-C", folder, *who, *words], env=git_env(), capture_output=True)


@pytest.fixture(scope="module")
def seed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seed")
    for number in range(9):
        (place := folder / f"box{number % 3}").mkdir(exist_ok=True)
        (place / f"note{number}").write_text(f"text {number}")
    (folder / "link").symlink_to("box0/note0")
    git(folder, "init", "--template=")
    git(folder, "add", "box0")
    git(folder, "commit", "-m", "first")
    with closing(sqlite3.connect(folder / "shop.db")) as database, database:
        for table in ("sales", "visits"):
            database.execute(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, note)")
            # The last is longer than a page.
            notes = [*([f"row {n} " * 9] for n in range(149)), ["long " * 3000]]
            database.executemany(f"INSERT INTO {table} (note) VALUES (?)", notes)
    return folder


def disturb(folder, dice, database):
    note = folder / f"box{(n := dice.randrange(9)) % 3}" / f"note{n}"
    box, word = note.parent, str(dice.randrange(10**6))

    def keep_the_times():
        was = note.stat()
        while note.stat().st_ctime_ns == was.st_ctime_ns:
            note.write_text(word)
        os.utime(note, ns=(was.st_atime_ns, was.st_mtime_ns))

    def link_for_a_folder():
        box.rename(folder / word)
        box.symlink_to(word)

    def run_sql():
        database.execute(dice.choice(STATEMENTS).format(dice.choice(["sales", "visits"])))

    moves = [
        *(keep_the_times, link_for_a_folder, note.unlink, run_sql, run_sql, run_sql),
        lambda: note.write_text(word),
        lambda: note.chmod(0o600),
        lambda: note.replace(folder / "box1" / "note1"),
        lambda: (box / word / "deep").mkdir(parents=True),
        lambda: shutil.rmtree(box),
        lambda: git(folder, "commit", "--allow-empty", "-am", word),
    ]
    with suppress(OSError, sqlite3.OperationalError):
        dice.choice(moves)()


def whole(folder):
    def entry(path):
        found = path.lstat()
        content = path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()
        return found.st_mode, found.st_mtime, content

    return {path.relative_to(folder): entry(path) for path in (folder, *folder.rglob("*"))}


@pytest.mark.parametrize(
    "most_read", [workspace.MAX_STAMPED_BYTES, 10], ids=["marked", "too large"]
)
def test_a_change_and_a_renewed_copy_are_those_of_the_whole(seed, tmp_path, monkeypatch, most_read):
    monkeypatch.setattr(workspace, "MAX_STAMPED_BYTES", most_read)
    (copy := WorkspaceCopy(tmp_path / "copy")).renew(seed, WORLD)
    fresh, dice, changed = whole(copy.path), random.Random(most_read), 0
    for _ in range(20):
        with closing(sqlite3.connect(copy.path / "shop.db", isolation_level=None)) as database:
            database.execute("PRAGMA synchronous = OFF")
            # As a server may write when it starts.
            for _ in range(dice.randrange(2)):
                disturb(copy.path, dice, database)
            files = FileChanges("s", copy, tmp_path / "start", str)
            files.start(marks_of(copy.path, WORLD))
            start = workspace_facts("s", copy.path, confined=False)
            for _ in range(4):
                disturb(copy.path, dice, database)
                found = files.facts(marks_of(copy.path, WORLD), lambda _: False, (), confined=False)
                expected = change_of(start, workspace_facts("s", copy.path, confined=False))
                assert change_of(*found) == expected
                changed += bool(expected)
        copy.renew(seed, WORLD)
        assert whole(copy.path) == fresh
    assert changed > 50


def test_a_note_that_is_named_like_a_side_file_counts(seed, tmp_path):
    (copy := WorkspaceCopy(tmp_path / "copy")).renew(seed, WORLD)
    (files := FileChanges("s", copy, tmp_path / "start", str)).start(marks_of(copy.path, WORLD))
    before = workspace.state_of(copy.path)
    (copy.path / "food-journal").write_text("Soup")
    found = files.facts(marks_of(copy.path, WORLD), lambda _: False, (), confined=False)
    assert change_of(*found).added == ["s/food-journal :: Soup"]
    assert workspace.state_of(copy.path) != before


def test_a_copy_that_a_process_stands_in_is_in_use(seed, tmp_path):
    (copy := WorkspaceCopy(tmp_path / "copy")).renew(seed, WORLD)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=copy.path / "box0"):
        assert copy.is_in_use()
    assert not copy.is_in_use()


def test_an_untouched_table_is_not_read(seed, tmp_path, monkeypatch):
    (copy := WorkspaceCopy(tmp_path / "copy")).renew(seed, WORLD)
    (files := FileChanges("s", copy, tmp_path / "start", str)).start(marks_of(copy.path, WORLD))
    with closing(sqlite3.connect(copy.path / "shop.db")) as database, database:
        database.execute(STATEMENTS[0].format("sales"))
    monkeypatch.setattr(facts, "ask_git", None)
    _, now = files.facts(marks_of(copy.path, WORLD), lambda _: False, (), confined=False)
    assert {fact.partition("#")[0] for fact in now if "#" in fact} == {"s/shop.db/sales"}


async def test_a_large_copy_is_used_again_with_nothing_left_in_it(tmp_path):
    path = servers_file(tmp_path, a=nosy(workspace="seed"))
    for number in range(MANY_FILES):
        (tmp_path / "seed" / str(number)).write_text("seed")
    async with crawled(path) as (ctx, _):
        runner, untouched = ctx.servers.runners["a"], set()
        for _ in range(5):
            async with runner.fresh_state(ctx.world) as session:
                untouched.add((session.launch.workspace / "7").stat().st_ctime_ns)
                calls = [call("a/read", path="0"), call("a/read", path="new")]
                calls += [call("a/write", path="0"), call("a/write", path="new")]
                said = [(await runner.call(session, each)).text for each in calls]
                assert said[:2] == ["seed", "FileNotFoundError"]
                assert (session.launch.workspace / "0").read_text() != "seed"
    assert len(untouched) <= 3
