"""Messages between the driver and a running task, in order, through the scheduler's queues."""

import asyncio
import pickle
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from typing import Any

from distributed import Client, Queue


class Outbox:
    def __init__(self, sender: str) -> None:
        self._sender = sender
        self._waiting: asyncio.Queue[bytes] = asyncio.Queue()

    def send(self, message: object) -> None:
        self._waiting.put_nowait(pickle.dumps((self._sender, message)))

    async def flush(self) -> None:
        await self._waiting.join()

    async def pump(self, queue: Any) -> None:
        while True:
            batch = [await self._waiting.get()]
            batch += [self._waiting.get_nowait() for _ in range(self._waiting.qsize())]
            await queue.put(batch)
            for _ in batch:
                self._waiting.task_done()


@asynccontextmanager
async def _queue(client: Client, name: str) -> AsyncIterator[Any]:
    queue = await Queue(name, client)  # type: ignore[no-untyped-call]
    try:
        yield queue
    finally:
        # The scheduler counts one user for making a queue, and another for awaiting it.
        queue.close()
        queue.close()


@asynccontextmanager
async def open_outbox(client: Client, name: str, sender: str) -> AsyncIterator[Outbox]:
    """It fails in silence: a lost scheduler shows where messages are received."""
    async with _queue(client, name) as queue:
        outbox = Outbox(sender)
        pump = asyncio.create_task(outbox.pump(queue))
        try:
            yield outbox
        finally:
            pump.cancel()
            await asyncio.gather(pump, return_exceptions=True)


@asynccontextmanager
async def open_inbox(client: Client, name: str) -> AsyncIterator[AsyncIterator[tuple[str, object]]]:
    """Each message, after the name of its sender."""
    async with _queue(client, name) as queue:

        async def messages() -> AsyncIterator[tuple[str, object]]:
            while True:
                for message in await queue.get():
                    yield pickle.loads(message)

        yield messages()


async def first_of(*work: Awaitable[object]) -> None:
    """Ends, or fails, as the first of them does, and cancels the others."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    next(task for task in tasks if task in done).result()
