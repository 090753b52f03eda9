"""A build's maps. Each is drawn only once the build turns out to need it."""

from collections.abc import Awaitable, Collection
from functools import partial

from goldcall.runtime.concurrency import gather
from goldcall.runtime.models.embedded import embedded_among
from goldcall.schemas.scenarios import ServerMap
from goldcall.schemas.servers import CrawledServer
from goldcall.stages.context import BuildContext
from goldcall.stages.map import map_server
from goldcall.stages.map.reach import servers_to_map, tools_in_reach


async def map_to_repair(ctx: BuildContext, name: str) -> None:
    """A map that draws no new scenario."""
    await ctx.qualify()
    async with ctx.turn:
        if name not in ctx.maps:
            await _map(ctx, next(server for server in ctx.crawled if server.name == name), ())


async def maps_to_write(ctx: BuildContext, only: set[str] | None) -> list[ServerMap]:
    """Maps with the scenarios of these tools, or of all."""
    config = ctx.config
    # Maps are drawn while the judge is tested. But an embedded model is downloaded first, in batch
    # mode the tests are a round of their own, and without English a failed judge ends the build.
    if embedded_among(config.model_names, config) or config.batch or "en" not in config.languages:
        await ctx.qualify()
    wanted = [s for s in ctx.crawled if any(only is None or t.id in only for t in s.tools)]
    chosen = servers_to_map(wanted, config, ctx.weights)
    draw = tools_in_reach(chosen, config, only)
    work: list[Awaitable[object]] = [ctx.qualify(), *(_map(ctx, each, draw) for each in chosen)]
    await gather(work)
    # A release lists scenarios in the order of the maps, which must not be that of finishing.
    in_order = {server.name: ctx.maps.pop(server.name) for server in chosen}
    ctx.maps.update(in_order)
    return list(in_order.values())


async def _map(ctx: BuildContext, server: CrawledServer, draw: Collection[str]) -> None:
    earlier = [each for each in ctx.earlier.scenarios if each.server == server.name]
    earlier += ctx.maps[server.name].scenarios if server.name in ctx.maps else []
    # Only the use of a map file depends on the judge, so other servers need not wait for it.
    has_file = bool(ctx.servers.runners[server.name].server.options.map)
    work = partial(
        map_server,
        server,
        ctx.servers,
        ctx.models,
        ctx.config,
        ctx.world,
        has_judge=has_file and bool(await ctx.qualify()),
        earlier=earlier,
        draw=draw,
    )
    ctx.maps[server.name] = server_map = await ctx.step(f"map: {server.name}", work)
    if draw:
        ctx.log(f"{server.name}: {len(server_map.scenarios)} scenarios")
