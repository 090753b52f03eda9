"""What a flow opens and hands to the stages."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from goldcall.runtime.concurrency import gather
from goldcall.runtime.ledger import Ledger, open_ledger
from goldcall.runtime.models.client import Models, open_models
from goldcall.runtime.process_scope import ProcessScope, process_scope
from goldcall.runtime.releases import latest_release
from goldcall.runtime.servers.catalogues import servers_of
from goldcall.runtime.servers.entries import CATALOGUE_NOW
from goldcall.runtime.servers.pool import Servers, open_servers
from goldcall.schemas.config import Config
from goldcall.schemas.servers import CrawledServer, Server, World
from goldcall.stages.crawl import crawl_server, with_trials

if TYPE_CHECKING:
    from goldcall.flows.cluster import Cluster

Log = Callable[[str], None]


@dataclass(frozen=True)
class BuildContext:
    config: Config
    entries: list[Server]
    world: World
    scope: ProcessScope
    ledger: Ledger
    models: Models
    servers: Servers
    log: Log
    cluster: "Cluster | None" = None


@asynccontextmanager
async def open_build(
    config: Config, log: Log, *, keep_ledger: bool, may_spread: bool = False
) -> AsyncIterator[BuildContext]:
    """Bad servers files, models and keys stop here, before anything slow has started."""
    entries = servers_of(config.servers, config.catalogue)
    with process_scope() as scope, open_ledger(config.out if keep_ledger else None) as ledger:
        async with (
            _cluster(config, scope) if may_spread else nullcontext() as cluster,
            open_models(
                config, ledger, scope, batch=config.out if keep_ledger else None, log=log
            ) as models,
            open_servers(entries, config.limits, ledger, scope) as servers,
        ):
            world = _world(config, ledger)
            yield BuildContext(config, entries, world, scope, ledger, models, servers, log, cluster)


def _cluster(config: Config, scope: ProcessScope) -> AbstractAsyncContextManager["Cluster | None"]:
    if not (config.dask.workers or config.dask.address):
        return nullcontext()
    # Dask takes seconds to import.
    from goldcall.flows.cluster import open_cluster

    return open_cluster(config, scope)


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
    servers: Servers, world: World, log: Log, *, trials: bool = False
) -> list[CrawledServer]:
    async def crawl(name: str) -> CrawledServer:
        server = await crawl_server(name, servers, world)
        server = await with_trials(server, servers, world) if trials else server
        if server.status != "ok":
            servers.down[name] = server.failure
        found = f"{len(server.tools)} tools" if server.status == "ok" else server.status
        log(f"{name}: {found}" + (f"; {server.detail}" if server.detail else ""))
        return server

    return await gather(map(crawl, servers.runners))
