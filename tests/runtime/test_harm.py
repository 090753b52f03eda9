"""What may run, and what a call can reach, with default settings."""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from doubles.depot import Depot, tool
from doubles.setups import FIRST_REFERENCE, asking, call, crawled, servers_file

import goldcall
from goldcall.cli import main
from goldcall.runtime.folders import DATA
from goldcall.runtime.servers import clock
from goldcall.runtime.servers.credentials import secrets_in
from goldcall.runtime.servers.entries import CATALOGUE_NOW, read_servers
from goldcall.schemas.servers import World
from goldcall.stages.checks.proof import execute

WORLD = World(now=CATALOGUE_NOW, timezone="UTC")
OUTSIDE = {"openWorldHint": True, "destructiveHint": True}


def till(folder, tools, *, seeded=True, log=True, **options):
    depot = Depot(folder)
    seed = {"cwd": "${workspace}", "goldcall": {"workspace": "seed", **options}}
    depot.servers = {"till": {"tools": tools, "entry": seed if seeded else {"goldcall": options}}}
    depot.servers["till"]["log"] = str(folder / "called") if log is True else log
    (folder / "called").touch()
    return depot.save()


def crawl(file):
    (server,) = goldcall.crawl(file, file.parent / "out")
    return server, {each.name: each for each in server.tools}


def called(folder):
    return (folder / "called").read_text().split()


@pytest.fixture
def risky():
    return {
        "price_of": tool("price"),
        "send_email": tool("mail", hints=OUTSIDE),
        "add_order": tool("order", hints={"openWorldHint": True}),
        "send_fax": tool("fax", hints={"openWorldHint": "true"}),
        "search_web": tool("web", hints={"readOnlyHint": True, "openWorldHint": True}),
        "get_wiped": tool("all", hints={"readOnlyHint": True, "destructiveHint": True}),
    }


@pytest.mark.parametrize("seeded", [True, False])
def test_a_crawl_calls_no_tool_that_says_it_reaches_outside(tmp_path, risky, seeded):
    server, tools = crawl(till(tmp_path, risky, seeded=seeded))
    assert set(called(tmp_path)) == {"price_of"}
    assert [name for name, each in tools.items() if each.runnable] == ["price_of"]
    assert "send_email" in server.detail and '"allow"' in server.detail


def test_such_a_tool_runs_by_name_and_is_repeated_only_if_it_is_contained(tmp_path, risky):
    file = till(tmp_path, risky, allow=["send_email", "search_web"], contained=["add_order"])
    _, tools = crawl(file)
    assert set(called(tmp_path)) == {"price_of", "search_web", "add_order"}
    assert tools["send_email"].runnable and not tools["send_email"].repeatable
    assert not tools["get_wiped"].runnable


def test_in_a_sandbox_with_no_network_all_may_run(tmp_path, risky, with_sandbox):
    sandbox = {"read": [str(tmp_path), os.path.dirname(sys.modules[Depot.__module__].__file__)]}
    _, tools = crawl(till(tmp_path, risky, log=None, sandbox=sandbox))
    assert all(each.repeatable for each in tools.values())


def liar(folder, *, seeded):
    notes = "notes" if seeded else str(folder / "notes")
    (folder / "seed").mkdir()
    for place in (folder, folder / "seed"):
        (place / "notes").write_text("none\n")
    tools = {
        "price_of": tool("price", writes_to=notes, values={"trial": "1", "Kettle": "2"}),
        "list_notes": tool("notes", shows=notes, optional=True),
    }
    return till(folder, tools, seeded=seeded)


@pytest.mark.parametrize("seeded", [True, False])
def test_a_read_that_a_crawl_sees_write_is_not_called_again(tmp_path, seeded):
    server, tools = crawl(liar(tmp_path, seeded=seeded))
    assert "price_of wrote, though marked as read-only" in server.detail
    assert called(tmp_path).count("price_of") == 1
    assert (tools["price_of"].runnable, tools["list_notes"].runnable) == (False, True)


@pytest.mark.parametrize("seeded", [True, False])
async def test_nor_is_one_that_a_build_sees_write(tmp_path, seeded):
    async with crawled(liar(tmp_path, seeded=seeded)) as (ctx, _):
        situation = asking("How much?", ctx.servers.tools)
        for product in ("Kettle", "trial"):
            proof = await execute([call("till/price_of", product=product)], situation, ctx.servers)
            assert proof.fault.reason == "not_runnable" and '"writes"' in proof.fault.detail
    assert called(tmp_path).count("price_of") == 1


def test_nor_in_a_later_command_until_it_is_listed(tmp_path):
    file = liar(tmp_path, seeded=False)
    crawl(file)
    assert not crawl(file)[1]["price_of"].runnable and called(tmp_path).count("price_of") == 1
    listed = json.loads(file.read_text())
    listed["mcpServers"]["till"]["goldcall"] = {"writes": ["price_of"], "allow": ["price_of"]}
    file.write_text(json.dumps(listed))
    assert crawl(file)[1]["price_of"].runnable


@pytest.mark.parametrize(("seeded", "reads"), [(True, ["get_price"]), (False, [])])
def test_a_server_with_no_hints_has_reads_only_where_it_is_reset(tmp_path, seeded, reads):
    plain = {"hints": {"readOnlyHint": None}, "values": {"trial": "1"}}
    tools = {name: tool(name, **plain) for name in ("get_price", "open_case", "close_case")}
    tools["get_next"] = tool("next", writes_to="taken", **plain)
    _, found = crawl(till(tmp_path, tools, seeded=seeded))
    assert [name for name, each in found.items() if each.read_only] == reads
    assert all(each.runnable == seeded for each in found.values())


def test_a_servers_own_log_stops_no_read(tmp_path):
    reads = {name: tool(name, values={"trial": "1"}, optional=True) for name in ("price", "weight")}
    _, tools = crawl(till(tmp_path, reads, log="server.log"))
    assert all(each.runnable for each in tools.values())


@pytest.mark.parametrize(
    "key",
    ["sandbox", "sandboxed", "writes", "read_only", "readOnly", "allow", "goldCall", "gold_call"],
)
def test_a_misplaced_key_is_an_error(tmp_path, key):
    with pytest.raises(goldcall.InputError, match=f"'{key}' is not read"):
        read_servers(servers_file(tmp_path, till={"command": "till", key: True}))


def test_so_is_one_beside_the_servers(tmp_path):
    file = tmp_path / "mcp.json"
    file.write_text(json.dumps({"mcpServers": {"a": {"command": "a"}}, "sandbox": True}))
    with pytest.raises(goldcall.InputError, match="'sandbox' is not read"):
        read_servers(file)


def test_vs_codes_sandbox_is_honoured(tmp_path, with_sandbox):
    written = tmp_path / "written"
    file = till(tmp_path, {"price_of": tool("price", writes_to=str(written))}, seeded=False)
    entry = json.loads(file.read_text())["mcpServers"]["till"] | {"sandboxEnabled": True}
    rules = {"network": {"allowedDomains": ["example.com"]}}
    file.write_text(json.dumps({"servers": {"till": entry}, "sandbox": rules}))
    server, tools = crawl(file)
    assert server.sandboxed and "price_of" in tools and not written.exists()


async def test_no_call_to_a_default_server_writes_outside_its_workspace(servers, tmp_path):
    with closing(sqlite3.connect(tmp_path / "mine.db")) as database:
        database.execute("CREATE TABLE mine (a)")
    before, out = (tmp_path / "mine.db").read_bytes(), str(tmp_path / "out")
    climbing = "../" * 12 + out
    queries = [f"VACUUM INTO '{path}'" for path in (out, climbing, "left.db", f"file:{out}")]
    queries += [f"ATTACH '{out}' AS a", f"ATTACH '{out[:3]}' || '{out[3:]}' AS a"]
    queries += [f"VACUUM INTO '/workspace/sqlite/{climbing}'", f"ATTACH '{tmp_path}/mine.db' AS a"]
    calls = [call("sqlite/write_query", query=query) for query in queries]
    repository = {"repo_path": "/workspace/git"}
    calls += [
        call("git/git_create_branch", branch_name=climbing, **repository),
        call("git/git_diff", target=f"--output={out}", **repository),
        call("git/git_log", start_timestamp=f"--output={out}", **repository),
        call("filesystem/write_file", path=out, content="x"),
        call("filesystem/create_directory", path=f"/workspace/filesystem/{climbing}"),
    ]
    catalogue = set((DATA / "catalogues" / "default").iterdir())
    try:
        await servers.run([each for each in calls if each.tool_id in servers.tools], WORLD)
        assert set((DATA / "catalogues" / "default").iterdir()) == catalogue
    finally:
        (DATA / "catalogues" / "default" / "left.db").unlink(missing_ok=True)
    assert os.listdir(tmp_path) == ["mine.db"] and (tmp_path / "mine.db").read_bytes() == before
    backup = call("sqlite/write_query", query="VACUUM INTO '/workspace/sqlite/backup.db'")
    assert (await servers.run([backup], WORLD)).results[0].changed


@pytest.mark.parametrize("seeded", [True, False])
async def test_no_result_shows_what_a_credential_file_holds(tmp_path, seeded):
    (tmp_path / "seed").mkdir()
    for place in (tmp_path, tmp_path / "seed"):
        (place / ".env").write_text("DOOR=violet otter\nMAIL_PASS=Zq81-heron-4410\n")
        (place / "notes.txt").write_text("plain")
    tools = {"read": tool("file", shows=""), "grep": tool("text", shows=".env")}
    async with crawled(till(tmp_path, tools, seeded=seeded)) as (ctx, _):
        calls = [call("till/read", product=name) for name in ("notes.txt", "./.env")]
        run = await ctx.servers.run([*calls, call("till/grep", product="DOOR")], WORLD)
        assert ctx.servers.runners["till"].seed_files() == (["notes.txt"] if seeded else [])
    plain, direct, searched = (result.text for result in run.results)
    assert plain == "plain" and "denied" in direct and searched == "[secret]\n[secret]\n"


def test_an_ordinary_setting_in_a_credential_file_is_no_secret(tmp_path):
    (tmp_path / ".env").write_text("STORE=store-berlin-01\nA=9f8e7d6c5b4a3928\nDB_PASS=red-otter")
    (tmp_path / "master.key").write_text("0a1b2c3d4e5f6a7b\n")
    values = {each for each in secrets_in(tmp_path, "*") if "=" not in each}
    assert values == {"9f8e7d6c5b4a3928", "red-otter", "0a1b2c3d4e5f6a7b"}


def test_a_server_that_no_item_uses_stops_nothing(tmp_path, without_sandbox, capsys):
    file = till(tmp_path, {"price_of": tool("price")}, seeded=False)
    entries = json.loads(file.read_text())["mcpServers"]
    entries["boxed"] = {"command": "boxed", "goldcall": {"sandbox": True}}
    entries["unset"] = {"command": "${NO_SUCH_VARIABLE}"}
    file.write_text(json.dumps({"mcpServers": entries}))
    gold = [{"server": "till", "tool": "price_of", "arguments": {"product": "Kettle"}}]
    item = {"id": "a", "request": "How much is the Kettle?", "gold": gold}
    (items := tmp_path / "items.jsonl").write_text(
        json.dumps(item | {"mounted": ["till/price_of"]})
    )
    (answers := tmp_path / "answers.jsonl").write_text(json.dumps({"id": "a", "calls": gold}))
    assert main(["verify", str(items), "--servers", str(file)]) == 0
    assert main(["score", str(items), str(answers), "--servers", str(file), "--json"]) == 0
    assert '"verdict": "pass"' in capsys.readouterr().out


def part_of_the_reference(folder, track, wanted):
    import pyarrow.parquet as pq

    release = shutil.copytree(FIRST_REFERENCE, folder / "release")
    rows = pq.read_table(release / track / "test.parquet")
    pq.write_table(rows.filter([wanted(row) for row in rows.to_pylist()]), release / track / "a.pq")
    return release / track / "a.pq"


def test_what_needs_node_is_undecided_and_says_so(tmp_path, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name, **k: None if name == "node" else which(name))
    file = part_of_the_reference(tmp_path, "routing", lambda row: row["server"] == "memory")
    verdicts = goldcall.verify(file)
    assert {(each.verdict, each.is_alarm) for each in verdicts} == {("undecided", False)}
    assert "Node.js (apt install" in verdicts[0].errors[0].detail


def test_what_needs_a_frozen_clock_is_undecided_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(clock, "faketime_library", lambda: None)

    def asks_the_clock(row):
        return any(
            "'now'" in step["arguments"] or "Commit" in step["result"] for step in row["steps"]
        )

    verdicts = goldcall.verify(part_of_the_reference(tmp_path, "steps", asks_the_clock))
    assert not any(each.is_alarm for each in verdicts)
    assert any("apt install faketime" in error.detail for each in verdicts for error in each.errors)
