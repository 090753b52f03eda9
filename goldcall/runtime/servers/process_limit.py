"""Bounds the servers that are alive at once. One that is idle gives way to one that is needed."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    contextmanager,
)
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from goldcall.runtime.servers.warm_process import WarmProcess
from goldcall.schemas.servers import World

if TYPE_CHECKING:
    from goldcall.runtime.servers.session import Session

_SPARE = "spare"
Start = Callable[[World], AbstractAsyncContextManager["Session"]]


@dataclass(frozen=True)
class Reader:
    """A running server that has only read so far, or that waits for a trial or its next call."""

    session: Session
    files: str
    stamp: str | None
    stack: AsyncExitStack
    progress: Any = None

    async def end(self) -> None:
        """For good: a trial's server would otherwise come back as a spare."""
        self.session.doubts += 1
        await self.stack.aclose()


class ProcessLimit:
    def __init__(self, limit: int) -> None:
        self._limit, self._alive = limit, 0
        self._idle: dict[tuple[str, Hashable], Reader] = {}
        self._warm: dict[str, WarmProcess] = {}
        # A server whose warm process went unused gets no other, so at most one start is wasted.
        self._never_warm: set[str] = set()
        self._queue, self._changed = asyncio.Lock(), asyncio.Event()

    @asynccontextmanager
    async def places(self, count: int = 1) -> AsyncIterator[None]:
        """Taken all at once, so that no two wait for what the other holds."""
        with ExitStack() as taken:
            async with self._queue:
                while self._alive and self._alive + count > self._limit:
                    if self._warm:
                        await self._drop_warm(next(iter(self._warm)))
                    elif self._idle:
                        await self._idle.pop(next(iter(self._idle))).end()
                    else:
                        self._changed.clear()
                        await self._changed.wait()
                taken.enter_context(self._taken(count))
            yield

    @contextmanager
    def _taken(self, count: int) -> Iterator[None]:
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

    def keep_spare(self, server: str, sort: Hashable, reader: Reader) -> None:
        self.keep(server, (_SPARE, sort, id(reader)), reader)

    def take_spare(self, server: str, sort: Hashable) -> Reader | None:
        keys = (key for name, key in reversed(self._idle) if name == server)
        spares = (key for key in keys if isinstance(key, tuple) and key[:2] == (_SPARE, sort))
        return self.take(server, next(spares, None))

    def start_warm(self, server: str, world: World, start: Start) -> None:
        """Only in a place that nobody wants. A warm process for another world stays."""
        is_free = self._alive < self._limit and not self._queue.locked()
        if is_free and server not in self._warm and server not in self._never_warm:
            self._warm[server] = WarmProcess(world, self._taken(1), start(world))

    async def take_warm(self, server: str, world: World, stack: AsyncExitStack) -> Session | None:
        """It ends with `stack`."""
        if server not in self._warm or self._warm[server].world != world:
            return None
        async with AsyncExitStack() as trying:
            warm = self._warm.pop(server)
            trying.push_async_callback(warm.aclose)
            if session := await warm.as_new():
                stack.push_async_exit(trying.pop_all())
            else:
                self._never_warm.add(server)
        return session

    async def _drop_warm(self, server: str) -> None:
        self._never_warm.add(server)
        if warm := self._warm.pop(server, None):
            await warm.aclose()

    async def dismiss(self, server: str) -> None:
        readers = [self._idle.pop(key) for key in list(self._idle) if key[0] == server]
        await asyncio.gather(self._drop_warm(server), *(each.end() for each in readers))
