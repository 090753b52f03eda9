"""One round on a Dask cluster. What the workers cannot do, or do not finish, the driver does."""

import asyncio
import time
import uuid
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack
from functools import partial

from distributed import KilledWorker
from distributed.client import FutureCancelledError

from goldcall.flows.cell import Line
from goldcall.flows.cluster import Cluster
from goldcall.flows.engine import as_task, per_server
from goldcall.flows.shard_entry import enter_shard
from goldcall.flows.shard_task import Ended, Finished, Shard, Started, Unfit, code_digest
from goldcall.runtime.cluster import slices
from goldcall.runtime.cluster.carried import pack, why_it_stays
from goldcall.runtime.cluster.channel import first_of, open_inbox, open_outbox
from goldcall.runtime.cluster.rows import Answered, Wanted, open_desk
from goldcall.runtime.concurrency import gather
from goldcall.runtime.models.messages import Reply
from goldcall.runtime.secrets import Secrets
from goldcall.runtime.servers.entries import secret_values
from goldcall.schemas.errors import GoldcallError, InputError
from goldcall.schemas.items import Outcome, Reason
from goldcall.schemas.scenarios import Cell
from goldcall.schemas.servers import CrawledServer

WATCH_SECONDS = 2


class TakenBack(Exception):
    """The rest of a shard is for the driver. The message says why."""


class Round:
    def __init__(
        self, cells: list[Cell], line: Line, crawled: list[CrawledServer], cluster: Cluster
    ) -> None:
        self._cells = dict(enumerate(sorted(cells, key=_server_of)))
        self._line, self._shop, self._cluster = line, line.ctx, cluster
        self._crawled = {server.name: server for server in crawled}
        self._secrets = Secrets(key for each in line.ctx.entries for key in secret_values(each))
        self._done: dict[int, list[Outcome]] = {}
        self._lanes: asyncio.Queue[int] = asyncio.Queue()

    async def work(self, name: str) -> list[list[Outcome]]:
        """The outcomes of each cell, in the order that `per_server` gives."""
        if not self._cluster.is_lost:
            await self._spread(name)
        # After the shards, so that the driver has every limit to itself, and all money left.
        rest = {place: cell for place, cell in self._cells.items() if place not in self._done}
        outcomes = await per_server(name, list(rest.values()), _server_of, self._line.work)
        self._done.update(zip(rest, outcomes, strict=True))
        return [self._done[place] for place in self._cells]

    async def _spread(self, name: str) -> None:
        config, kept = self._shop.config, self._cluster.kept
        sizes = Counter(map(_server_of, self._cells.values()))
        for server in sorted(sizes.keys() - kept.keys()):
            self._keep(server, why_it_stays(self._crawled[server], self._shop.servers))
        free = {server: size for server, size in sizes.items() if not kept[server]}
        if not free or not (workers := await self._workers()):
            return
        lanes = min(workers, len(free), config.limits.concurrency)
        for calls in slices.calls_in_flight(config.limits.concurrency, lanes):
            self._lanes.put_nowait(calls)
        shards, left = slices.divide(free, lanes), slices.usd_left(config, self._shop.models)
        self._shop.log(f"{name}: {len(shards)} shards on {lanes} workers")

        async def in_turn(number: int, servers: list[str]) -> None:
            usd = left and left * sum(free[server] for server in servers) / sum(free.values())
            calls = await self._lanes.get()
            if not self._cluster.is_lost:
                await as_task(f"{name}: shard {number}", partial(self._run, servers, calls, usd))
            self._lanes.put_nowait(calls)

        await gather(in_turn(number, servers) for number, servers in enumerate(shards, 1))

    def _keep(self, server: str, why: str) -> None:
        self._cluster.kept[server] = why
        if why:
            self._shop.log(f"{server} stays on the driver: {why}")

    async def _workers(self) -> int:
        try:
            workers = await self._cluster.workers()
        except OSError:
            workers = 0
        if not (workers or self._cluster.is_lost):
            self._cluster.is_lost = True
            self._shop.log("the Dask cluster has no worker left; the driver goes on alone")
        return workers

    async def _run(self, servers: list[str], calls: int, usd: float | None) -> None:
        channel = f"goldcall-{uuid.uuid4().hex}"
        failed: asyncio.Future[None] = asyncio.get_running_loop().create_future()

        def fail(error: Exception) -> None:
            if not failed.done():
                failed.set_exception(error)

        async def watch() -> None:
            while await self._workers():
                await asyncio.sleep(WATCH_SECONDS)

        try:
            async with open_inbox(self._cluster.client, channel) as inbox:
                following = self._follow(inbox, servers, calls, usd, fail)
                await first_of(failed, following, self._submit(channel), watch())
        except (TakenBack, OSError) as why:
            if await self._workers():
                self._shop.log(f"the driver takes back {', '.join(servers)}: {why}")

    async def _submit(self, channel: str) -> None:
        # A Prefect task would carry Prefect's settings and key, and need its API on the worker.
        future = self._cluster.client.submit(enter_shard, channel, key=channel)  # type: ignore[no-untyped-call]
        try:
            await future
        except KilledWorker:
            raise TakenBack("one worker after another died on them") from None
        except FutureCancelledError:
            raise TakenBack("the scheduler dropped their task") from None
        except OSError as error:
            raise TakenBack(self._secrets.hide(f"a worker failed: {error}")) from None
        except GoldcallError as error:
            raise type(error)(self._secrets.hide(f"On a Dask worker: {error}")) from None
        except Exception as error:
            raise GoldcallError(
                self._secrets.hide(f"A Dask worker failed: {error!r}. ")
                + "The scheduler and each worker need this version of goldcall."
            ) from None
        finally:
            future.release()

    async def _follow(
        self,
        inbox: AsyncIterator[tuple[str, object]],
        servers: list[str],
        calls: int,
        usd: float | None,
        fail: Callable[[Exception], None],
    ) -> None:
        ctx, client, current = self._shop, self._cluster.client, None
        async with AsyncExitStack() as attempt:
            async for sender, message in inbox:
                if isinstance(message, Started):
                    self._require_our_code(message.code)
                    if current:
                        ctx.log(f"a worker was lost; another goes on with {', '.join(servers)}")
                    await attempt.aclose()
                    current, spent = sender, 0.0
                    outbox = await attempt.enter_async_context(open_outbox(client, sender, ""))
                    desk = await attempt.enter_async_context(open_desk(ctx.ledger, outbox, fail))
                    outbox.send(await self._shard(servers, calls, usd))
                elif sender != current:
                    # A worker that was given up for lost gets leave for no further call.
                    continue
                elif isinstance(message, Wanted):
                    desk.receive(message)
                elif isinstance(message, Answered):
                    cost, spent = message.spent_usd - spent, message.spent_usd
                    ctx.models.budget.spent_usd += cost
                    usd = usd and max(0, usd - cost)
                    self._require_no_key(message)
                    desk.receive(message)
                elif isinstance(message, Finished):
                    self._finish(message)
                elif isinstance(message, Unfit):
                    self._keep(message.server, self._secrets.hide(message.why))
                else:
                    outbox.send(Ended())
                    return await outbox.flush()

    def _require_our_code(self, code: str) -> None:
        if not self._cluster.local and code != code_digest():
            raise InputError("A Dask worker has another goldcall than this one. Install the same.")

    async def _shard(self, servers: list[str], calls: int, usd: float | None) -> Shard:
        ctx, line = self._shop, self._line
        servers = [server for server in servers if not self._cluster.kept[server]]
        carried = await asyncio.to_thread(
            lambda: [pack(self._crawled[server], ctx.servers) for server in servers]
        )
        minutes, wanted = ctx.config.limits.minutes, set(servers)
        minutes = minutes and minutes - (time.monotonic() - self._cluster.opened_at) / 60
        return Shard(
            cells={
                place: cell
                for place, cell in self._cells.items()
                if _server_of(cell) in wanted and place not in self._done
            },
            servers=carried,
            maps={server: line.validators.maps[server] for server in servers},
            qualifications=line.qualifications,
            world=ctx.world,
            config=slices.sliced(ctx.config, calls, usd, minutes),
            build=ctx.ledger.build,
        )

    def _require_no_key(self, message: Answered) -> None:
        # A worker masks only the keys that it has itself.
        text = message.answer.model_dump_json() if message.answer else ""
        if not isinstance(message.answer, Reply) and any(k in text for k in self._secrets.values):
            raise TakenBack("a result holds a key that the worker does not know to mask")

    def _finish(self, message: Finished) -> None:
        self._shop.models.credit(message.served)
        # Its shard's slice ran out, and the build's money may not have.
        if any(r.reason is Reason.BUDGET for each in message.outcomes for r in each.rejects):
            return
        self._done[message.place] = message.outcomes
        for outcome in message.outcomes:
            self._line.announce(outcome)


def _server_of(cell: Cell) -> str:
    return cell.scenario.server
