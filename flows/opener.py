"""Qualify the models and map the servers, each only once a build turns out to need it."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Collection
from functools import cached_property, partial

from goldcall.flows.cell import Line
from goldcall.flows.engine import as_task
from goldcall.flows.workshop import BuildContext
from goldcall.runtime.concurrency import gather
from goldcall.runtime.models.embedded import download, is_embedded
from goldcall.schemas.errors import InputError, Parked
from goldcall.schemas.reports import Harvest
from goldcall.schemas.scenarios import Scenario, ServerMap
from goldcall.schemas.servers import CrawledServer
from goldcall.stages.map import map_server
from goldcall.stages.map.reach import servers_to_map, tools_to_map
from goldcall.stages.qualify import qualify_judge, qualify_refuter


class Opener:
    def __init__(self, ctx: BuildContext, crawled: list[CrawledServer], earlier: Harvest) -> None:
        self.ctx, self.crawled = ctx, crawled
        self.opened: Line | None = None
        self.maps: dict[str, ServerMap] = {}
        self.earlier = earlier
        self._turn = asyncio.Lock()
        self._parked: Parked | None = None

    async def line(self) -> Line:
        async with self._turn:
            # Each server waits for the exams, which must not fail once for each.
            if self._parked:
                raise self._parked
            try:
                self.opened = self.opened or await self._open()
            except Parked as parked:
                self._parked = parked
                raise
        return self.opened

    async def map_to_mend(self, server: str) -> ServerMap:
        """A map that draws no new scenario."""
        await self.line()
        async with self._turn:
            if server not in self.maps:
                await self._map(next(s for s in self.crawled if s.name == server), ())
        return self.maps[server]

    async def maps_to_write(self, only: set[str] | None) -> list[ServerMap]:
        """Maps with the scenarios of these tools, or of all."""
        config = self.ctx.config
        # Maps are drawn during the exams. But an embedded model is downloaded first, in batch mode
        # the exams are a trip of their own, and without English a judge that fails ends the build.
        embedded = any(map(is_embedded, config.model_names))
        if embedded or config.batch or "en" not in config.languages:
            await self.line()
        wanted = [s for s in self.crawled if any(only is None or t.id in only for t in s.tools)]
        chosen = servers_to_map(wanted, config)
        work: list[Awaitable[object]] = [self.line(), *(self._map(each, only) for each in chosen)]
        await gather(work)
        # A release lists scenarios in the order of the maps, which must not be that of finishing.
        in_order = {server.name: self.maps.pop(server.name) for server in chosen}
        self.maps.update(in_order)
        return list(in_order.values())

    @cached_property
    def _earlier_scenarios(self) -> dict[str, list[Scenario]]:
        by_server = defaultdict(list)
        for scenario in self.earlier.scenarios:
            by_server[scenario.server].append(scenario)
        return by_server

    @cached_property
    def _most_tools(self) -> int:
        servers = {tool.server for tool in self.ctx.servers.tools.values()}
        return tools_to_map(len(servers), self.ctx.config)

    async def _map(self, server: CrawledServer, draw: Collection[str] | None) -> None:
        ctx, known = self.ctx, self.maps.get(server.name)
        # Only the use of a map file depends on the judge, so other servers need not wait for it.
        has_file = bool(ctx.servers.runners[server.name].server.options.map)
        work = partial(
            map_server,
            server,
            ctx.servers,
            ctx.models,
            ctx.config,
            ctx.world,
            has_judge=has_file and (self.opened or await self.line()).has_judge,
            most_tools=self._most_tools,
            earlier=[*self._earlier_scenarios[server.name], *(known.scenarios if known else [])],
            draw=draw,
        )
        self.maps[server.name] = server_map = await as_task(f"map: {server.name}", work)
        ctx.log(f"{server.name}: {len(server_map.scenarios)} scenarios")

    async def _open(self) -> Line:
        ctx = self.ctx
        config, models = ctx.config, ctx.models
        for model in filter(is_embedded, config.model_names):
            download(model)
        ctx.log("testing the judge and the refuters on planted faults")
        exams = [
            qualify_judge(models, config.judge),
            *(qualify_refuter(models, model) for model in dict.fromkeys(config.generators)),
        ]
        qualifications = await as_task("qualify", partial(gather, exams))
        for each in qualifications:
            standing = "qualified" if each.qualified else "has no vote"
            ctx.log(f"{each.role} {each.model} {standing}: {each.detail}")
        line = Line.of(ctx, qualifications, self.maps)
        if not line.has_judge and (config.languages != ["en"] or config.pair_share):
            lack = (
                "only a judge can pass translations and pairs. Name a stronger one in models.judge"
            )
            if "en" not in config.languages:
                raise InputError(f"No judge has qualified, and {lack}.")
            ctx.log(f"writing in English alone, with no pairs: {lack}")
        return line
