"""A round on a Dask cluster. What the workers cannot do, or do not finish, the driver does."""

import asyncio
import math
import pickle
import time
import uuid
from collections import deque
from copy import copy
from dataclasses import replace

from distributed import KilledWorker
from distributed.client import FutureCancelledError
from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect_dask.client import PrefectDaskClient

from goldcall.flows.recording import prefect_url
from goldcall.flows.shard import code_digest, run_shard
from goldcall.flows.worker import Shard, Worked
from goldcall.runtime.cluster import slices
from goldcall.runtime.cluster.carried import Carried, Described, pack, why_it_stays
from goldcall.runtime.cluster.local import LocalCluster
from goldcall.runtime.concurrency import gather
from goldcall.runtime.secrets import Secrets
from goldcall.runtime.servers.entries import secret_values
from goldcall.schemas.errors import GoldcallError
from goldcall.schemas.items import PARKED, Reason
from goldcall.schemas.servers import CrawledServer
from goldcall.stages.context import BuildContext
from goldcall.stages.loop import process_candidate
from goldcall.stages.tracks.track import AnyJob, AnyTrack

MOST_JOBS = 16
JOIN_SECONDS, POLL_SECONDS = 120, 0.2


class Cluster:
    def __init__(
        self, ctx: BuildContext, client: PrefectDaskClient, local: LocalCluster | None
    ) -> None:
        self._ctx, self._client, self._local = ctx, client, local
        self._opened_at, self._is_lost = time.monotonic(), False
        self._reports = bool(prefect_url())
        self._secrets = Secrets(key for each in ctx.entries for key in secret_values(each))
        self._packing = asyncio.Lock()
        self._kept: dict[str, str] = {}
        """For each server that has been looked at, why it stays on the driver, if it does."""

    async def spread(self, name: str, track: AnyTrack, jobs: list[AnyJob]) -> None:
        ctx = self._ctx
        todo = deque(job for job in jobs if not job.fault and self._may_leave(job))
        if not (todo and (workers := await self._workers())):
            return
        lanes = min(workers, len(todo), ctx.config.limits.concurrency)
        size = min(MOST_JOBS, math.ceil(len(todo) / lanes))
        ctx.log(f"{name}: shards of up to {size} on {lanes} workers")

        async def lane(calls: int) -> None:
            while todo and not self._is_lost:
                share = min(size / len(todo), 1)
                shard = [todo.popleft() for _ in range(min(size, len(todo)))]
                usd = (left := slices.usd_left(ctx.config, ctx.models)) and left * share
                todo.extend(
                    filter(self._may_leave, await self._run(name, track, shard, calls, usd))
                )

        await gather(map(lane, slices.calls_in_flight(ctx.config.limits.concurrency, lanes)))

    def _may_leave(self, job: AnyJob) -> bool:
        ctx = self._ctx
        for server in ctx.crawled:
            if server.name in (*job.servers, *job.mounts) and server.name not in self._kept:
                self._keep(server.name, why_it_stays(server, ctx.servers))
        return bool(job.servers) and all(self._kept.get(name) == "" for name in job.servers)

    def _keep(self, server: str, why: str) -> None:
        self._kept[server] = why
        if why:
            self._ctx.log(f"{server} stays on the driver: {self._secrets.hide(why)}")

    async def _workers(self) -> int:
        """How many there are, once all local ones have joined or else any one has."""
        deadline, joined = time.monotonic() + JOIN_SECONDS, 0
        while not self._is_lost and self._client.status == "running":
            try:
                joined = len(await self._client.nthreads())  # type: ignore[no-untyped-call]
            except OSError:
                break
            if joined >= (self._local.alive if self._local else 1) or time.monotonic() > deadline:
                break
            await asyncio.sleep(POLL_SECONDS)
        if not (joined or self._is_lost):
            self._is_lost = True
            self._ctx.log("the Dask cluster has no worker left; the driver goes on alone")
        return joined

    async def _run(
        self, name: str, track: AnyTrack, jobs: list[AnyJob], calls: int, usd: float | None
    ) -> list[AnyJob]:
        """Gives the jobs that another shard can take further."""
        ctx, key = self._ctx, f"goldcall-{uuid.uuid4().hex}"
        # A shard that never comes back may have spent all of its slice.
        ctx.models.budget.spent_usd += usd or 0
        shard = await self._packed(track, jobs, calls, usd)
        ctx.ledger.hold(key, usd or 0)
        if (done := await self._submit(name, key, shard)) is None:
            return []
        rows = [(*r[:3], self._secrets.hide(r[3]), self._secrets.hide(r[4])) for r in done.rows]
        # A worker masks only the keys that it has itself.
        is_sound = ctx.ledger.add(rows) and rows == done.rows
        ctx.ledger.release(key)
        ctx.models.budget.spent_usd += done.spent_usd - (usd or 0)
        ctx.models.credit(done.served)
        if done.error:
            raise type(done.error)(self._secrets.hide(f"On a Dask worker: {done.error}"))
        if done.unfit:
            self._keep(*done.unfit)
            return jobs
        unfinished = []
        for job, worked in zip(jobs, done.jobs, strict=True):
            reason = worked.fault and worked.fault.reason
            if is_sound and reason not in PARKED.values():
                vars(job).update(vars(worked))
            elif reason is Reason.BUDGET and any(row[1] == "model" for row in rows):
                unfinished.append(job)
        return unfinished

    async def _packed(
        self, track: AnyTrack, jobs: list[AnyJob], calls: int, usd: float | None
    ) -> Shard:
        """A key does not say whose row it is. So the jobs are replayed, to see which they use."""
        ctx, names = self._ctx, {name for job in jobs for name in (*job.servers, *job.mounts)}
        async with self._packing:
            ctx.ledger.used, ctx.models.budget.calls_left = (used := set[str]()), 0
            try:
                copies = (
                    replace(j, draft=copy(j.draft), probes=[], parts=[], variants=[]) for j in jobs
                )
                await gather(process_candidate(track, job) for job in copies)
            finally:
                ctx.ledger.used, ctx.models.budget.calls_left = None, math.inf
        servers = [server for server in ctx.crawled if server.name in names]
        minutes = ctx.config.limits.minutes
        minutes = minutes and minutes - (time.monotonic() - self._opened_at) / 60
        return Shard(
            info=track.info,
            jobs=jobs,
            rows=ctx.ledger.rows(used),
            servers=await asyncio.to_thread(lambda: list(map(self._sent, servers))),
            maps={name: ctx.maps[name] for name in names & ctx.maps.keys()},
            qualifications=ctx.qualifications,
            world=ctx.world,
            config=slices.sliced(ctx.config, calls, usd, minutes),
            build=ctx.ledger.build,
        )

    def _sent(self, server: CrawledServer) -> Carried | Described:
        servers = self._ctx.servers
        stays = self._kept[server.name]
        return Described.of(server.name, servers) if stays else pack(server, servers)

    async def _submit(self, name: str, key: str, shard: Shard) -> Worked | None:
        as_task = task(name=f"{name}: shard", cache_policy=NO_CACHE, persist_result=False)
        work = as_task(run_shard) if self._reports else run_shard
        future = self._client.submit(work, key, code_digest(), pickle.dumps(shard), key=key)  # type: ignore[no-untyped-call]
        try:
            while not future.done() and await self._workers():
                await asyncio.sleep(POLL_SECONDS)
            if future.done() and (result := await future):
                worked: Worked = pickle.loads(result)
                return worked
        except (KilledWorker, FutureCancelledError, OSError):
            pass
        except GoldcallError:
            raise
        except Exception as error:
            raise GoldcallError(
                self._secrets.hide(f"A Dask worker failed: {error!r}. ")
                + "The scheduler and each worker need this version of goldcall."
            ) from None
        finally:
            future.release()
        self._ctx.log(f"a worker was lost; the driver takes back {len(shard.jobs)} candidates")
        return None
