import json
import os
import random
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing
from itertools import count

import pytest

from goldcall.runtime.secrets import Secrets
from goldcall.runtime.servers.facts import change_of, workspace_facts

SEED = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, credit REAL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers);
INSERT INTO customers VALUES (1, 'Ada', 10), (2, 'Bo', 20);
"""
CY, DI = (f"INSERT INTO customers (name) VALUES ('{name}');" for name in ("Cy", "Di"))
ORDER = "INSERT INTO orders (customer_id) VALUES ({});".format
CREDIT = "UPDATE customers SET credit = {} WHERE id = {};".format
BEST = "CREATE TABLE best (customer_id INTEGER PRIMARY KEY); INSERT INTO best VALUES ({});".format
TABLE = "CREATE TABLE t ({});".format
VIEW = "CREATE VIEW rich AS SELECT name FROM customers WHERE credit > {};".format


def facts(folder):
    return workspace_facts("server", folder, confined=False)


@pytest.fixture
def after(tmp_path):
    """The change that some SQL makes, or that writing a file does."""
    numbers = count()

    def change(text, name=""):
        (folder := tmp_path / str(next(numbers))).mkdir()
        with closing(sqlite3.connect(folder / "shop.db")) as database:
            database.executescript(f"PRAGMA synchronous = OFF; {SEED}")
            seed = facts(folder)
            (folder / name).write_text(text) if name else database.executescript(text)
        return change_of(seed, facts(folder))

    return change


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (CY + DI, DI + CY),
        (CY, "INSERT INTO customers VALUES (3, 'Cy', NULL);"),
        (CREDIT(11, 1), CREDIT("credit * 1.1", 1)),
        (CREDIT(11, 1), "REPLACE INTO customers VALUES (1, 'Ada', 11); VACUUM;"),
        ("CREATE TABLE t (a TEXT, b TEXT);", "create table T (A text, B text);"),
        (CY + DI + ORDER(3), DI + CY + ORDER(4)),
        (TABLE("a INT UNIQUE CHECK(a>0)"), TABLE('a INTEGER, UNIQUE (a), check ("A" > 0)')),
        (
            TABLE("a INT REFERENCES customers"),
            TABLE("a INT, FOREIGN KEY (a) REFERENCES customers (id)"),
        ),
        (TABLE("a BOOL DEFAULT NULL"), TABLE("a BOOLEAN")),
    ],
)
def test_other_sql_to_one_outcome_gives_the_same_change(after, one, other):
    assert after(one) == after(other)
    assert after(one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (CY, CY + CY),
        (CY, CY.replace("Cy", "cy")),
        (CY, "INSERT INTO customers VALUES (40, 'Cy', NULL);"),
        (CREDIT(11, 1), CREDIT(11, 2)),
        (CREDIT(11, 1), CREDIT(11.01, 1)),
        (CREDIT(0, 1), CREDIT("NULL", 1)),
        ("DELETE FROM orders;", "DROP TABLE orders;"),
        ("CREATE TABLE t (a);", "CREATE TABLE t (a, b);"),
        (CY + DI + ORDER(3), DI + CY + ORDER(3)),
        (BEST(1), BEST(2)),
        (VIEW(5), VIEW(15)),
        *(
            (TABLE("a NUMERIC"), TABLE(f"a {other}"))
            for other in ("DATE", "NUMERIC UNIQUE", "NUMERIC REFERENCES customers")
        ),
        (TABLE("a DATE"), TABLE("a BOOLEAN")),
        (TABLE("a DEFAULT 'new'"), TABLE("a DEFAULT 'open'")),
        (TABLE("a CHECK (a > abs(0))"), TABLE("a CHECK (a > abs(1))")),
    ],
)
def test_each_real_difference_in_a_database_shows(after, one, other):
    assert after(one) != after(other)


@pytest.mark.parametrize(
    ("name", "one", "other", "same"),
    [
        ("a.md", "Rice\nDal 2.00", "Rice.  \r\n\r\nDal 2\n", True),
        ("a.md", "Python 3.10", "Python 3.1", False),
        ("a.json", '{"a": 1, "b": [2, 3]}', '{\n "b": [3, 2],\n "a": 1.0\n}', True),
        ("a.jsonl", '{"a": 1}\n{"a": 2}', '{"a":2}\n{"a":1}\n', True),
        ("a.md", "Rice\nDal", "Dal\nRice", False),
        ("a.md", "Rice\nDal", "Rice Dal", False),
        ("a.md", "Rice", "Rice\nRice", False),
        ("a.md", "Rice", "  Rice", False),
        ("a.md", "100", "10", False),
        ("a.md", "v1.10", "v1.1", False),
        ("a.md", "release-8.10", "release-8.1", False),
        ("a.md", "hotfix/8.0", "hotfix/8", False),
        ("a.md", "From -2.0 to 1.00-3.00", "From -2 to 1-3", True),
        ("a.md", "x" * 30_000 + "a", "x" * 30_000 + "b", False),
        ("a.json", '{"a": [1], "b": [2]}', '{"a": [2], "b": [1]}', False),
        ("a.json", '[["Ada", 1], ["Bo", 2]]', '[["Ada", 2], ["Bo", 1]]', False),
    ],
    ids=lambda each: str(each)[:20],
)
def test_files_differ_only_where_a_user_could_tell(after, name, one, other, same):
    assert (after(one, name) == after(other, name)) is same


def test_records_may_come_in_any_order_and_no_note_may_change_its_owner(after):
    chance = random.Random(7)

    def saved(records):
        return after("\n".join(map(json.dumps, records)), "memory.jsonl")

    for _ in range(15):
        records = [
            {"name": f"n{n}", "notes": chance.sample("abcdef", chance.randint(1, 3))}
            for n in range(4)
        ]
        first = saved(records)
        chance.shuffle(records)
        assert saved(records) == first
        records[0]["notes"].append(records[1]["notes"].pop())
        assert saved(records) != first


def test_a_repository_is_known_by_its_content_and_not_its_hashes(tmp_path):
    numbers = count()

    def made(*commands):
        (folder := tmp_path / str(number := next(numbers))).mkdir()
        git = f"git -c user.name=dev{number} -c user.email=dev@example.org"
        script = " && ".join(f"{git} {each}" for each in ("init -qb main", *commands))
        subprocess.run(f"echo a > a && echo b > b && {script}", shell=True, cwd=folder, check=True)
        return facts(folder)

    commit = "commit -qm Start"
    base = made("add a b", commit)
    assert made("add b", "add a", f"{commit}.") == base
    others = [
        made("add a b"),
        made("add a", commit, "add b"),
        made("add a b", "commit -qm Begin"),
        made("add a b", commit, "branch next"),
        made("add a b", commit, "checkout -qb next"),
    ]
    assert len({str(sorted(each.items())) for each in (base, *others)}) == 6

    many = ["add a", commit, *(f"branch b{n}" for n in range(101)), "add b", "commit -qm Next"]
    large, early, late = (made(*many, *last) for last in ([], ["branch z b0"], ["branch z"]))
    assert early != late
    assert large - late == Counter()
    assert {fact.partition(" :: ")[0] for fact in late - large} == {"server/.git/refs/heads/z"}


@pytest.mark.parametrize(
    ("columns", "same"),
    [
        ("Shop INT NOT NULL, note VARCHAR(20)", True),
        ("shop TEXT NOT NULL, note TEXT", False),
        ("shop INTEGER, note TEXT", False),
        ("shop INTEGER PRIMARY KEY, note TEXT", False),
        ("note TEXT, shop INTEGER NOT NULL", False),
    ],
)
def test_the_order_types_and_rules_of_a_new_table_count(tmp_path, columns, same):
    found = []
    for name, given in (("a", "shop INTEGER NOT NULL, note TEXT"), ("b", columns)):
        (folder := tmp_path / name).mkdir()
        with closing(sqlite3.connect(folder / "x.db")) as database:
            database.execute(f"CREATE TABLE visits ({given})")
        found.append(workspace_facts("s", folder, confined=False))
    assert (found[0] == found[1]) == same


@pytest.mark.parametrize(
    "secret", ["line one\n\nline two.\n", 'pass"word-1234', "k" * 12 + "9" * 10]
)
def test_a_secret_is_hidden_before_it_is_tidied_escaped_or_cut(tmp_path, secret):
    (tmp_path / "long.txt").write_text("x" * 180 + secret + "y" * 30_000)
    (tmp_path / "a.json").write_text(json.dumps({"name": secret, "rows": [[secret]]}))
    facts = " ".join(workspace_facts("s", tmp_path, Secrets([secret]).hide, confined=False))
    assert facts.count("[secret]") == 4
    assert not any(part in facts for part in ("line one", "word-1234", "kkkk"))


def test_a_pipe_beside_a_database_is_refused_and_not_waited_on(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.execute("CREATE TABLE t (n)")
    os.mkfifo(tmp_path / "a.db-journal")
    with pytest.raises(OSError, match="side file"):
        workspace_facts("s", tmp_path, confined=False)
