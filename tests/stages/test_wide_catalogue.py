import re

from doubles.setups import crawled

from goldcall.runtime.files import parse_as, read_yaml
from goldcall.runtime.servers.catalogues import WIDE, servers_of
from goldcall.runtime.servers.install import lock_files
from goldcall.schemas.config import Config
from goldcall.schemas.servers import CrawledServer, Tool
from goldcall.schemas.trials import TrialsFile
from goldcall.stages.crawl import with_trials
from goldcall.stages.map.reach import servers_to_map, tools_to_map


def test_each_server_is_pinned_confined_and_described():
    servers, default = servers_of(None, "wide"), servers_of(None, "default")
    assert len({server.name for server in servers}) == len(servers) >= 30
    assert len({server.options.domain for server in servers}) >= 12
    for server in servers:
        options, trials = server.options, server.folder / server.options.trials
        assert server in default or (options.sandbox and not options.sandbox.network), server.name
        assert server.builtin and options.licence and options.domain, server.name
        assert parse_as(TrialsFile, read_yaml(trials), trials).tools
        locks = "".join(file.read_text() for file in lock_files(server))
        version = options.package.rpartition("@")[2]
        assert re.search(rf'(==|": "){re.escape(version)}\b', locks), server.name
        assert '"resolved"' not in locks and "--index" not in locks, server.name


async def test_one_of_them_is_installed_and_called_in_the_sandbox(with_sandbox):
    """`goldcall crawl --catalogue wide` takes them all, in more time than the tests have."""
    async with crawled(WIDE / "cooking-units" / "mcp.json") as (ctx, found):
        server = await with_trials(found["cooking-units"], ctx.servers, ctx.world)
    assert server.sandboxed and server.tools_called == len(server.tools) > 0


def test_a_small_build_maps_a_small_part_of_a_large_pool():
    tool = Tool(server="", name="t", input_schema={})
    pool = [
        CrawledServer(name=f"s{n}", status="ok", transport="stdio", tools=[tool]) for n in range(50)
    ]
    assert len(servers_to_map(pool, Config(items=16))) == 16
    assert len(servers_to_map(pool, Config(items=500))) == 50
    assert (tools_to_map(50, Config(items=16)), tools_to_map(5, Config(items=16))) == (5, 16)
