"""Bounds the servers that are alive at once. One that is idle gives way to one that is needed."""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from goldcall.runtime.servers.session import Session


@dataclass(frozen=True)
class Reader:
    """A running server that has only read so far."""

    session: Session
    files: str
    stack: AsyncExitStack


class Room:
    def __init__(self, limit: int) -> None:
        self._limit, self._alive = limit, 0
        self._idle: dict[tuple[str, Hashable], Reader] = {}
        self._queue, self._changed = asyncio.Lock(), asyncio.Event()

    @asynccontextmanager
    async def places(self, count: int = 1) -> AsyncIterator[None]:
        """Taken all at once, so that no two wait for what the other holds."""
        async with self._queue:
            while self._alive and self._alive + count > self._limit:
                if self._idle:
                    await self._idle.pop(next(iter(self._idle))).stack.aclose()
                else:
                    self._changed.clear()
                    await self._changed.wait()
            self._alive += count
        try:
            yield
        finally:
            self._alive -= count
            self._changed.set()

    def keep(self, server: str, key: Hashable, reader: Reader) -> None:
        self._idle[server, key] = reader
        self._changed.set()

    def take(self, server: str, key: Hashable) -> Reader | None:
        return self._idle.pop((server, key), None)

    async def dismiss(self, server: str) -> None:
        readers = [self._idle.pop(key) for key in list(self._idle) if key[0] == server]
        await asyncio.gather(*(reader.stack.aclose() for reader in readers))
