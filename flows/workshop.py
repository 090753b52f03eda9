"""What a flow opens and hands to the stages."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from goldcall.runtime.concurrency import together
from goldcall.runtime.ledger import Ledger, open_ledger
from goldcall.runtime.lifeline import Lifeline, lifeline
from goldcall.runtime.models.client import Models, open_models
from goldcall.runtime.releases import latest_release
from goldcall.runtime.servers.catalogues import servers_of
from goldcall.runtime.servers.entries import CATALOGUE_NOW
from goldcall.runtime.servers.pool import Servers, open_servers
from goldcall.schemas.config import Config
from goldcall.schemas.servers import CrawledServer, Server, World
from goldcall.stages.crawl import crawl_server, with_trials

if TYPE_CHECKING:
    from goldcall.flows.cluster import Cluster

Say = Callable[[str], None]


@dataclass(frozen=True)
class Workshop:
    config: Config
    entries: list[Server]
    world: World
    lifeline: Lifeline
    ledger: Ledger
    models: Models
    servers: Servers
    say: Say
    cluster: "Cluster | None" = None


@asynccontextmanager
async def open_workshop(
    config: Config, say: Say, *, keep_ledger: bool, may_spread: bool = False
) -> AsyncIterator[Workshop]:
    """Bad servers files, models and keys stop here, before anything slow has started."""
    entries = servers_of(config.servers, config.catalogue)
    with lifeline() as life, open_ledger(config.out if keep_ledger else None) as ledger:
        async with (
            _cluster(config, life) if may_spread else nullcontext() as cluster,
            open_models(
                config, ledger, life, batch=config.out if keep_ledger else None, say=say
            ) as models,
            open_servers(entries, config.limits, ledger, life) as servers,
        ):
            world = _world(config, ledger)
            yield Workshop(config, entries, world, life, ledger, models, servers, say, cluster)


def _cluster(config: Config, life: Lifeline) -> AbstractAsyncContextManager["Cluster | None"]:
    if not (config.dask.workers or config.dask.address):
        return nullcontext()
    # Dask takes seconds to import.
    from goldcall.flows.cluster import open_cluster

    return open_cluster(config, life)


def _world(config: Config, ledger: Ledger) -> World:
    now = config.now or (None if config.servers else CATALOGUE_NOW)
    if now is None:
        started = datetime.now(UTC).isoformat(timespec="minutes")
        # A release can outlive its ledger.
        latest = latest_release(config.out)
        if latest and not any(server["builtin"] for server in latest.manifest["servers"]):
            started = latest.manifest["config"]["now"]
        now = datetime.fromisoformat(ledger.remember("now", started))
    zone = ZoneInfo(config.timezone)
    local = now.astimezone(zone) if now.tzinfo else now.replace(tzinfo=zone)
    # A fixed offset survives the ledger and Parquet unchanged.
    return World(now=datetime.fromisoformat(local.isoformat()), timezone=config.timezone)


async def crawl_all(
    servers: Servers, world: World, say: Say, *, trials: bool = False
) -> list[CrawledServer]:
    async def crawl(name: str) -> CrawledServer:
        server = await crawl_server(name, servers, world)
        server = await with_trials(server, servers, world) if trials else server
        if server.status != "ok":
            servers.down[name] = server.failure
        found = f"{len(server.tools)} tools" if server.status == "ok" else server.status
        say(f"{name}: {found}" + (f"; {server.detail}" if server.detail else ""))
        return server

    return await together(map(crawl, servers.runners))
