"""A server that is started ahead on its own fresh copy, for the next write in the same world."""

from __future__ import annotations

import asyncio
from contextlib import AbstractAsyncContextManager, AbstractContextManager, AsyncExitStack, suppress
from typing import TYPE_CHECKING

from goldcall.runtime.servers.workspace import Marks, marks_of
from goldcall.schemas.errors import InfrastructureFailure
from goldcall.schemas.servers import World

if TYPE_CHECKING:
    from goldcall.runtime.servers.session import Session


class WarmProcess:
    def __init__(
        self,
        world: World,
        place: AbstractContextManager[None],
        start: AbstractAsyncContextManager[Session],
    ) -> None:
        self.world = world
        self._stack = AsyncExitStack()
        self._stack.enter_context(place)
        self._starting = asyncio.create_task(self._start(start))

    async def _start(
        self, start: AbstractAsyncContextManager[Session]
    ) -> tuple[Session, Marks | None]:
        session = await self._stack.enter_async_context(start)
        return session, await self._stamp(session)

    async def _stamp(self, session: Session) -> Marks | None:
        return await asyncio.to_thread(marks_of, session.launch.workspace, self.world)

    async def as_new(self) -> Session | None:
        """None if it did not start, or died or wrote while it waited. That is nobody's failure."""
        with suppress(InfrastructureFailure, OSError):
            session, stamp = await self._starting
            await session.list_tools()
            if stamp is not None and stamp == await self._stamp(session):
                return session
        return None

    async def aclose(self) -> None:
        self._starting.cancel()
        async with self._stack:
            await asyncio.gather(self._starting, return_exceptions=True)
