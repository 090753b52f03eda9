"""Build the `creation` track: keep each released item that still holds, and derive the others."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial

from goldcall.flows.engine import as_task
from goldcall.flows.opener import Opener
from goldcall.flows.workshop import crawl_all
from goldcall.runtime.concurrency import gather
from goldcall.runtime.files import suggestion
from goldcall.runtime.models.batch_files import one_family
from goldcall.runtime.servers.catalogues import WIDE, servers_of
from goldcall.runtime.servers.holdings import holdings_of, seed_preview
from goldcall.runtime.servers.pool import Servers, open_servers
from goldcall.runtime.servers.runner import Runner
from goldcall.runtime.servers.session import map_strings
from goldcall.schemas.config import Config
from goldcall.schemas.creation import (
    CREATION,
    CreationHarvest,
    CreationItem,
    CreationReject,
    Exchange,
)
from goldcall.schemas.errors import BudgetSpent, InfrastructureFailure, InputError, Parked, Waiting
from goldcall.schemas.items import Item, Reason
from goldcall.schemas.records import digest, fraction, to_json
from goldcall.schemas.servers import CrawledServer, Server
from goldcall.stages.crawl.trials import planned_trials
from goldcall.stages.tracks.creation.deriving import Derivation
from goldcall.stages.tracks.creation.recheck import recheck
from goldcall.stages.tracks.creation.running import Script
from goldcall.stages.tracks.creation.writing import Asker

GOLD_CALLS_OF_A_TOOL = 2


def item_id(server: str) -> str:
    return digest(CREATION, server)[:16]


def lent_servers(config: Config, entries: list[Server], released: list[str]) -> list[Server]:
    """Those of the wide catalogue that only this track uses."""
    named = config.tracks.creation if isinstance(config.tracks.creation, list) else []
    own = {entry.name for entry in entries}
    if not (lacking := {*named, *released} - own):
        return []
    wide = [] if config.servers else servers_of(None, "wide", lacking)
    known = sorted(own | (set() if config.servers else {each.name for each in WIDE.iterdir()}))
    for name in (name for name in named if name not in known):
        raise InputError(
            f"tracks.creation names {name!r}, which is no server. {suggestion(name, known)}"
        )
    return wide


async def build_creation(
    opener: Opener, items: list[Item], *, tries_again: bool
) -> CreationHarvest:
    ctx, earlier = opener.ctx, opener.earlier.creation
    lent = lent_servers(ctx.config, ctx.entries, [item.server for item in earlier.items])
    homes = {server.name: (server, ctx.servers) for server in opener.crawled}
    async with AsyncExitStack() as stack:
        if lent:
            # A pool of their own, so that no routing item is ever offered their tools.
            pool = await stack.enter_async_context(
                open_servers(lent, ctx.config.limits, ctx.ledger, ctx.scope)
            )
            homes |= {s.name: (s, pool) for s in await crawl_all(pool, ctx.world, ctx.log)}
        work = _Work(opener, items, homes)
        released = {item.server: item for item in earlier.items}
        refused = {r.server for r in earlier.rejects if r.what == "item" and not r.is_parked}
        done = set() if tries_again else refused
        parts = [CreationHarvest(rejects=[r for r in earlier.rejects if r.server in done])]
        done |= {name for name in homes if item_id(name) in ctx.config.exclude}
        # One that an outage cut short keeps its place.
        names = [*released, *(r.server for r in earlier.rejects if r.is_parked)]
        while names := names or work.next_names(parts, done):
            done |= set(names)
            parts += await gather(
                as_task(f"creation: {name}", partial(work.on, name, released.get(name)))
                for name in names
            )
            names = []
    return CreationHarvest(
        items=sorted((item for part in parts for item in part.items), key=lambda i: i.server),
        rejects=sorted((r for part in parts for r in part.rejects), key=lambda r: r.server),
        held=sorted(id_ for part in parts for id_ in part.held),
    )


@dataclass(frozen=True)
class _Work:
    opener: Opener
    items: list[Item]
    homes: dict[str, tuple[CrawledServer, Servers]]

    def next_names(self, parts: list[CreationHarvest], done: set[str]) -> list[str]:
        config = self.opener.ctx.config
        if isinstance(wanted := config.tracks.creation, list):
            return [name for name in dict.fromkeys(wanted) if name not in done]
        # A server that waits keeps its place, so that no other is paid for in its stead.
        taken = sum(bool(p.items) or any(r.is_parked for r in p.rejects) for p in parts)
        usable = (n for n, (s, _) in self.homes.items() if any(t.repeatable for t in s.tools))
        drawn = sorted(set(usable) - done, key=lambda name: fraction(config.seed, name))
        return drawn[: max(wanted - taken, 0)]

    async def on(self, name: str, released: CreationItem | None) -> CreationHarvest:
        ctx = self.opener.ctx

        def rejected(stage: str, reason: Reason, detail: str) -> list[CreationReject]:
            return [
                CreationReject(server=name, what="item", stage=stage, reason=reason, detail=detail)
            ]

        if name not in self.homes:
            return CreationHarvest(rejects=rejected("rebuild", Reason.DRIFT, "its server is gone"))
        crawled, servers = self.homes[name]
        if released:
            own = [r for r in self.opener.earlier.creation.rejects if r.server == name]
            try:
                if not crawled.tools:
                    raise InfrastructureFailure
                fault = await recheck(released, servers)
            except InfrastructureFailure:
                return CreationHarvest(items=[released], rejects=own, held=[released.id])
            if not fault:
                return CreationHarvest(items=[released], rejects=own)
            ctx.log(f"the creation item of {name} has drifted: {fault.detail}")
        try:
            if not crawled.tools:
                raise InfrastructureFailure(crawled.detail)
            with one_family(f"{CREATION} {name}"):
                made = await self._derive(crawled, servers)
        except Parked as parked:
            reasons = {Waiting: Reason.WAITING, BudgetSpent: Reason.BUDGET}
            reason = reasons.get(type(parked), Reason.INFRASTRUCTURE)
            rejects = rejected("derive", reason, str(parked))
            if released and reason is not Reason.WAITING:
                ctx.log(f"the creation item of {name} is retired until a build can derive it")
            return CreationHarvest(rejects=rejects)
        for item in made.items:
            ctx.log(f"creation, {name}: {len(item.tests)} tests and {len(item.tasks)} tasks")
        for reject in (reject for reject in made.rejects if reject.what == "item"):
            ctx.log(f"creation, {name}: no item, since {reject.detail}")
        return made

    async def _derive(self, crawled: CrawledServer, servers: Servers) -> CreationHarvest:
        ctx, runner = self.opener.ctx, servers.runners[crawled.name]
        server, has_judge = runner.server, (await self.opener.line()).has_judge
        blank = CreationItem(
            id=item_id(server.name),
            server=server.name,
            domain=crawled.domain,
            builtin=server.builtin,
            requirement="",
            context=server.context,
            now=ctx.world.now,
            timezone=ctx.world.timezone,
            frozen=crawled.clock == "frozen",
            interface=crawled.tools,
            seed=runner.seed_files(),
            tests=[],
            tasks=[],
        )
        files = await asyncio.to_thread(seed_preview, server, ctx.scope.scratch)
        given = [*server.entry.args, *server.entry.env.values()]
        derivation = Derivation(
            blank,
            servers,
            Asker(ctx.models, await holdings_of(runner, ctx.world), files),
            ctx.config.writer,
            ctx.config.judge if has_judge else None,
            [
                server.root + text.partition("${workspace}")[2].partition("?")[0]
                for text in given
                if "${workspace}" in text
            ],
        )
        item = await derivation.run(self._examples(runner))
        return CreationHarvest(items=[item] if item else [], rejects=derivation.rejects)

    def _examples(self, runner: Runner) -> list[Script]:
        """The server's trial calls, and gold calls that this build has proved."""
        server = runner.server

        def filled(text: str) -> str:
            return text.replace("${workspace}", server.root)

        examples = [
            [
                Exchange(tool=tool, arguments=map_strings(arguments, filled))
                for tool, arguments in (*trial.after, (name, trial.arguments))
            ]
            for name, trial in planned_trials(runner).items()
            if not trial.skip
        ]
        gold = {str(c): c for item in self.items for c in item.calls if c.server == server.name}
        for tool in runner.tools:
            own = [call for _, call in sorted(gold.items()) if call.tool == tool.name]
            examples += [
                [Exchange(tool=call.tool, arguments=call.arguments)]
                for call in own[:GOLD_CALLS_OF_A_TOOL]
                if tool.repeatable
            ]
        # A trial may use a value from an earlier result, which a recorded test cannot.
        return [steps for steps in examples if "${" not in to_json(steps)]
