"""What runs on a Dask worker: the cells of some servers, on a line of its own."""

import asyncio
import sqlite3
import threading
import uuid
from collections.abc import AsyncIterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from distributed import Client, Worker, get_worker

from goldcall.flows.cell import Line
from goldcall.flows.workshop import BuildContext, crawl_all
from goldcall.runtime.cluster.carried import Carried
from goldcall.runtime.cluster.channel import Outbox, first_of, open_inbox, open_outbox
from goldcall.runtime.cluster.rows import Recorded, WorkerLedger
from goldcall.runtime.concurrency import gather
from goldcall.runtime.files import sha256_of
from goldcall.runtime.folders import DATA
from goldcall.runtime.models.client import open_models
from goldcall.runtime.process_scope import process_scope
from goldcall.runtime.servers.pool import open_servers
from goldcall.schemas.config import Config
from goldcall.schemas.items import Outcome
from goldcall.schemas.records import digest
from goldcall.schemas.reports import Qualification
from goldcall.schemas.scenarios import Cell, ServerMap
from goldcall.schemas.servers import CrawledServer, World

POLL_SECONDS = 0.1
# LiteLLM's clients belong to the process, and a shard closes them when it ends.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Shard:
    cells: dict[int, Cell]
    """By their places in the round."""
    servers: list[Carried]
    maps: dict[str, ServerMap]
    qualifications: list[Qualification]
    world: World
    config: Config
    """With the shard's slice of each limit."""
    build: int


class Started(NamedTuple):
    code: str


class Unfit(NamedTuple):
    server: str
    why: str


class Finished(NamedTuple):
    place: int
    outcomes: list[Outcome]
    served: dict[str, list[str]]


class Ended(NamedTuple):
    pass


@cache
def code_digest() -> str:
    """Other code or prompts would give other labels, and a version number need not show them."""
    layers = [DATA.parent / layer for layer in ("flows", "stages", "runtime", "schemas")]
    files = [path for layer in layers for path in sorted(layer.rglob("*.py"))]
    files += sorted(path for path in (DATA / "prompts").rglob("*") if path.is_file())
    return digest([sha256_of(path) for path in files])


def run_shard(channel: str) -> None:
    """It asks the driver for its shard, so that a second run gets only what the first left."""
    worker = get_worker()
    key = worker.get_current_task()
    with _ONE_AT_A_TIME:
        asyncio.run(first_of(_attempt(channel, worker), _until_unwanted(worker, key)))


async def _until_unwanted(worker: Worker, key: object) -> None:
    """Dask cannot stop a thread. It only marks the task of a driver that has gone."""
    while (task := worker.state.tasks.get(key)) and task.state != "cancelled":  # type: ignore[call-overload]
        await asyncio.sleep(POLL_SECONDS)


async def _attempt(channel: str, worker: Worker) -> None:
    attempt = f"{channel}-{uuid.uuid4().hex}"
    reach = {"security": worker.security, "asynchronous": True, "set_as_default": False}
    async with (
        Client(worker.scheduler.address, **reach) as client,  # type: ignore[no-untyped-call]
        open_inbox(client, attempt) as inbox,
        open_outbox(client, channel, attempt) as outbox,
    ):
        outbox.send(Started(code_digest()))
        _, shard = await anext(inbox)
        assert isinstance(shard, Shard)
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
            ledger = WorkerLedger(database, outbox, shard.build)
            await first_of(_listen(inbox, ledger), _work_and_end(shard, ledger, outbox))


async def _listen(inbox: AsyncIterator[tuple[str, object]], ledger: WorkerLedger) -> None:
    async for _, message in inbox:
        if not isinstance(message, Recorded):
            return
        ledger.receive(message)


async def _work_and_end(shard: Shard, ledger: WorkerLedger, outbox: Outbox) -> None:
    try:
        await _work(shard, ledger, outbox)
    except Exception:
        # What was paid for must reach the driver before the error does.
        await outbox.flush()
        raise
    outbox.send(Ended())
    await asyncio.Event().wait()


async def _work(shard: Shard, ledger: WorkerLedger, outbox: Outbox) -> None:
    config, fit = shard.config, {}
    for each in shard.servers:
        if why := _lack(each):
            outbox.send(Unfit(each.server.name, why))
        else:
            fit[each.server.name] = each
    with process_scope() as scope:
        entries = [each.unpack(scope.scratch) for each in fit.values()]
        async with (
            open_models(config, ledger, scope) as models,
            open_servers(entries, config.limits, ledger, scope) as servers,
        ):
            ledger.spending = lambda: models.budget.spent_usd
            # The driver announces each outcome, since it alone knows the count.
            ctx = BuildContext(
                config, entries, shard.world, scope, ledger, models, servers, _unsaid
            )
            for found in await crawl_all(servers, shard.world, _unsaid):
                if why := _difference(found, fit[found.name].crawled):
                    outbox.send(Unfit(fit.pop(found.name).server.name, why))
                else:
                    fit[found.name].adopt(servers)
            line = Line.of(ctx, shard.qualifications, shard.maps)

            async def work(place: int, cell: Cell) -> None:
                outbox.send(Finished(place, await line.work(cell), models.served))

            cells = shard.cells.items()
            await gather(work(place, cell) for place, cell in cells if cell.scenario.server in fit)


def _unsaid(message: str) -> None:
    return None


def _lack(carried: Carried) -> str:
    if carried.unlike:
        return f"${{{carried.unlike[0]}}} is not set on a worker as it is here"
    return ""


def _difference(here: CrawledServer, on_driver: CrawledServer) -> str:
    """A gold answer must come from the server that the release describes."""
    if here.status != "ok":
        return f"it does not start on a worker ({here.detail})"
    for fact in ("version", "tools", "clock", "sandboxed", "isolation"):
        if getattr(here, fact) != getattr(on_driver, fact):
            return f"on a worker it differs in its {fact}"
    return ""
