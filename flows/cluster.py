"""The Dask cluster of a build: the user's, or else one on this machine that dies with us."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field

from prefect_dask.client import PrefectDaskClient

from goldcall.runtime.cluster.local import LocalCluster, local_cluster
from goldcall.runtime.models.embedded import is_embedded
from goldcall.runtime.process_scope import ProcessScope
from goldcall.schemas.config import Config
from goldcall.schemas.errors import GoldcallError, InputError

CONNECT_SECONDS, CLOSE_SECONDS, JOIN_SECONDS, POLL_SECONDS = 20, 3, 120, 0.2
# Local workers import these while the driver crawls and maps.
PRELOAD = ("goldcall.flows.shard_task",)


@dataclass
class Cluster:
    client: PrefectDaskClient
    local: LocalCluster | None
    opened_at: float
    kept: dict[str, str] = field(default_factory=dict)
    """For each server that has been looked at, why it stays on the driver, if it does."""
    is_lost: bool = False

    async def workers(self) -> int:
        """How many there are, once all local ones have joined or else any one has."""
        deadline = time.monotonic() + JOIN_SECONDS
        while True:
            if self.client.status != "running":
                raise OSError("its scheduler has gone")
            joined = len(await self.client.nthreads())  # type: ignore[no-untyped-call]
            if joined >= (self.local.alive if self.local else 1) or time.monotonic() > deadline:
                return joined
            await asyncio.sleep(POLL_SECONDS)


def _refuse_what_cannot_spread(config: Config) -> None:
    if config.dask.workers and config.dask.address:
        raise InputError("dask: both workers and address are given. Keep one of them.")
    if config.batch:
        raise InputError("dask: a batch build only writes files. Leave out dask or batch.")
    if embedded := [
        model for model in config.model_names if is_embedded(config.setup(model).model)
    ]:
        raise InputError(
            f"dask: {embedded[0]} runs inside the build's own process. Leave out dask, or name a "
            "model behind an API for every role."
        )


@asynccontextmanager
async def open_cluster(config: Config, scope: ProcessScope) -> AsyncIterator[Cluster]:
    _refuse_what_cannot_spread(config)
    opened_at = time.monotonic()
    async with AsyncExitStack() as stack:
        # Dask logs tracebacks for the losses that we report in a line.
        logger = logging.getLogger("distributed")
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)
        local: LocalCluster | None = None
        address = config.dask.address
        if config.dask.workers:
            starting = local_cluster(config.dask.workers, scope, PRELOAD)
            local = await stack.enter_async_context(starting)
        try:
            client = PrefectDaskClient(  # type: ignore[no-untyped-call]
                local.address if local else address,
                security=local and local.security,
                timeout=CONNECT_SECONDS,
                asynchronous=True,
                set_as_default=False,
            )
            stack.push_async_callback(_close, client)
            # Dask would wait for ever on a port that takes the connection and says nothing.
            async with asyncio.timeout(CONNECT_SECONDS):
                await client
        except Exception as error:
            # What another service says is read as a frame, and can fail in any way.
            why = str(error)[:200] or "it timed out"
            if local:
                raise GoldcallError(f"The local Dask cluster does not answer: {why}") from None
            raise InputError(
                f"dask.address: no Dask scheduler answers at {address} ({why}). Start it, or "
                "mend the address."
            ) from None
        yield Cluster(client, local, opened_at)


async def _close(client: PrefectDaskClient) -> None:
    with suppress(OSError):
        await client.close(timeout=CLOSE_SECONDS)  # type: ignore[no-untyped-call]
