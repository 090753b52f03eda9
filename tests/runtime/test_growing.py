import asyncio
import sys

from doubles.setups import HERE, call, crawled, servers_file

from goldcall.runtime.servers.catalogues import WIDE
from goldcall.runtime.servers.growing import grow


async def test_a_world_is_kept_as_files_though_a_read_shows_their_times(tmp_path):
    async def fill(caller):
        for name in "ab":
            await caller(call("notes/add_note", name=name))
            await asyncio.sleep(0.05)

    entry = {"command": sys.executable, "args": ["-S", str(HERE / "notes_server.py")]}
    entry |= {"cwd": "${workspace}", "goldcall": {"workspace": "seed"}}
    async with crawled(servers_file(tmp_path, notes=entry)) as (ctx, _):
        growth = (await grow(ctx.servers.runners["notes"], ctx.world, fill)).growth
    assert growth.files
    assert not growth.calls


async def test_a_world_is_kept_as_files_though_loading_them_repeats_its_tags(with_sandbox):
    async def fill(caller):
        await caller(call("todo-txt/add_todo", text="Pay Holloway", projects=["work"]))

    async with crawled(WIDE / "todo-txt" / "mcp.json") as (ctx, _):
        assert (await grow(ctx.servers.runners["todo-txt"], ctx.world, fill)).growth.files
