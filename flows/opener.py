"""Qualify the models and map the servers, each only once a build turns out to need it."""

import asyncio
from collections.abc import Collection
from functools import partial

from goldcall.flows.cell import Line
from goldcall.flows.engine import as_task
from goldcall.flows.workshop import Workshop
from goldcall.runtime.concurrency import together
from goldcall.runtime.models.embedded import download, is_embedded
from goldcall.schemas.errors import InputError
from goldcall.schemas.reports import Harvest
from goldcall.schemas.scenarios import ServerMap
from goldcall.schemas.servers import CrawledServer
from goldcall.stages.calibrate import Panel
from goldcall.stages.checks.judge import Judge
from goldcall.stages.checks.reach import servers_to_map
from goldcall.stages.map import map_server
from goldcall.stages.qualify import qualify_judge, qualify_refuter
from goldcall.stages.synthesize import Writer
from goldcall.stages.tracks.routing import Routing
from goldcall.stages.validate.examiners import Examiners


class Opener:
    def __init__(self, shop: Workshop, crawled: list[CrawledServer], earlier: Harvest) -> None:
        self.shop, self.crawled = shop, crawled
        self.opened: Line | None = None
        self.maps: dict[str, ServerMap] = {}
        self.earlier = earlier
        self._turn = asyncio.Lock()

    async def line(self) -> Line:
        async with self._turn:
            self.opened = self.opened or await self._open()
        return self.opened

    async def map_to_mend(self, server: str) -> ServerMap:
        """A map that draws no new scenario."""
        line = await self.line()
        async with self._turn:
            if server not in self.maps:
                await self._map(line, next(s for s in self.crawled if s.name == server), ())
        return self.maps[server]

    async def maps_to_write(self, only: set[str] | None) -> list[ServerMap]:
        """Maps with the scenarios of these tools, or of all."""
        line = await self.line()
        wanted = [s for s in self.crawled if any(only is None or t.id in only for t in s.tools)]
        chosen = servers_to_map(wanted, self.shop.config)
        return await together(self._map(line, server, only) for server in chosen)

    async def _map(
        self, line: Line, server: CrawledServer, draw: Collection[str] | None
    ) -> ServerMap:
        shop, known = self.shop, self.maps.get(server.name)
        scenarios = [*self.earlier.scenarios, *(known.scenarios if known else [])]
        work = partial(
            map_server,
            server,
            shop.servers,
            shop.models,
            shop.config,
            shop.world,
            has_judge=line.has_judge,
            earlier=[each for each in scenarios if each.server == server.name],
            draw=draw,
        )
        self.maps[server.name] = server_map = await as_task(f"map: {server.name}", work)
        shop.say(f"{server.name}: {len(server_map.scenarios)} scenarios")
        return server_map

    async def _open(self) -> Line:
        shop, maps = self.shop, self.maps
        config, models, servers = shop.config, shop.models, shop.servers
        embedded = [model for model in config.model_names if is_embedded(model)]
        for model in embedded:
            download(model)
        shop.say("testing the judge and the refuters on planted faults")
        exams = [
            qualify_judge(models, config.judge),
            *(qualify_refuter(models, model) for model in dict.fromkeys(config.generators)),
        ]
        qualifications = await as_task("qualify", partial(together, exams))
        for each in qualifications:
            standing = "qualified" if each.qualified else "has no vote"
            shop.say(f"{each.role} {each.model} {standing}: {each.detail}")
        judge = Judge(models, config.judge, servers.tools) if qualifications[0].qualified else None
        if not judge and (config.languages != ["en"] or config.pair_share):
            lack = (
                "only a judge can pass translations and pairs. Name a stronger one in models.judge"
            )
            if "en" not in config.languages:
                raise InputError(f"No judge has qualified, and {lack}.")
            shop.say(f"writing in English alone, with no pairs: {lack}")
        refuters = [each.model for each in qualifications[1:] if each.qualified]

        # Embedded calls take every core, so one candidate at a time shows items soonest.
        in_hand = 1 if embedded == config.model_names else 2 * config.limits.concurrency
        return Line(
            shop=shop,
            qualifications=qualifications,
            writer=Writer(models, servers, config, shop.world, maps, has_judge=bool(judge)),
            examiners=Examiners(
                models,
                servers,
                maps,
                config.generators,
                refuters,
                judge,
                config.limits.repair_rounds,
            ),
            panel=Panel(Routing(models, servers, judge), servers, judge, config),
            in_hand=asyncio.Semaphore(in_hand),
        )
