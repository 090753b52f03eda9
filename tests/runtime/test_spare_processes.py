"""A built-in server's process serves again only as a new one would."""

import asyncio

import pytest
from doubles.setups import call, crawled

from goldcall.runtime.servers import reuse
from goldcall.runtime.servers.catalogues import servers_of
from goldcall.runtime.servers.replay import facts_of
from goldcall.runtime.servers.slots import MOST_IN_A_ROW, Slots

GIT = {"repo_path": "/workspace/git"}
PERSON = {"name": "Zed", "entityType": "person", "observations": []}
# A write, and a read that would show it.
CALLS = {
    "git": [
        call("git/git_create_branch", **GIT, branch_name="zed"),
        call("git/git_branch", **GIT, branch_type="local"),
    ],
    "sqlite": [
        call("sqlite/create_table", query="CREATE TABLE zed (n)"),
        call("sqlite/list_tables"),
    ],
    "filesystem": [
        call("filesystem/write_file", path="/workspace/filesystem/zed", content="z"),
        call("filesystem/list_directory", path="/workspace/filesystem"),
    ],
    "memory": [call("memory/create_entities", entities=[PERSON]), call("memory/read_graph")],
    "vault": [call("vault/write_note", path="zed.md", content="z"), call("vault/list_directory")],
    "todo-txt": [call("todo-txt/add_todo", text="Call zed"), call("todo-txt/list_todos")],
    "regex": [
        call("regex/add_test_case", input_string="zed", expected_matches=["zed"], groups=[0]),
        call("regex/get_test_cases"),
    ],
}


def test_each_known_version_is_the_catalogue_s_and_is_tested():
    known = [server for server in servers_of(None, "wide") if reuse.reuse_of(server)]
    assert {server.options.package for server in known} == reuse._BY_PACKAGE.keys()
    assert {server.name for server in known} == CALLS.keys()
    assert not reuse.reuse_of(known[0].model_copy(update={"builtin": False}))


@pytest.mark.parametrize("name", CALLS)
async def test_nothing_of_a_write_reaches_the_next_execution(name, with_sandbox):
    async with crawled(catalogue=[name]) as (ctx, _):
        runner, (write, read), seen = ctx.servers.runners[name], CALLS[name], []
        for trial in (0, 0, 1):
            async with runner.fresh_state(ctx.world, trial) as session:
                first = await runner.call(session, read), await facts_of(runner, session)
                await runner.call(session, write)
                assert "zed" in (await runner.call(session, read)).text.lower()
                seen.append((session, first))
    (one, before), (same, after), (other, _) = seen
    assert one is same is not other
    assert before == after


async def test_a_call_that_stays_in_memory_ends_the_process():
    lasting = [
        call("sqlite/append_insight", insight="Sales are up"),
        call("sqlite/write_query", query="PrAgMa soft_heap_limit = 1"),
    ]
    async with crawled(catalogue=["sqlite"]) as (ctx, _):
        runner, sessions = ctx.servers.runners["sqlite"], []
        for each in (*lasting, CALLS["sqlite"][1]):
            async with runner.fresh_state(ctx.world) as session:
                await runner.call(session, each)
                sessions.append(session)
    assert len(set(sessions)) == 3


async def test_a_slot_stays_with_one_process_but_not_for_ever_and_outlives_a_cancelled_wait():
    slots, order = Slots(1), []

    async def execute(process):
        async with slots.taken(process):
            order.append(process)
            await asyncio.sleep(0)

    waiting = [asyncio.create_task(execute(each)) for each in "ab" * 300 + "c"]
    await asyncio.sleep(0)
    waiting.pop().cancel()
    await asyncio.gather(*waiting)
    await asyncio.wait_for(execute("d"), 1)
    rest = 300 - MOST_IN_A_ROW
    assert (
        "".join(order) == "a" * MOST_IN_A_ROW + "b" * MOST_IN_A_ROW + "a" * rest + "b" * rest + "d"
    )
