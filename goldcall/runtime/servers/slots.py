"""Bounds the executions under way, in an order that spares servers their restarts."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager

MOST_IN_A_ROW = 200


class Slots:
    """A slot goes to the next that needs the same process, which may else be ended for room."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._waiting: dict[Hashable, deque[asyncio.Future[int]]] = {}

    @asynccontextmanager
    async def taken(self, process: Hashable = None) -> AsyncIterator[None]:
        in_a_row = 0
        if self._free:
            self._free -= 1
        else:
            turn = asyncio.get_running_loop().create_future()
            self._waiting.setdefault(process, deque()).append(turn)
            try:
                in_a_row = await turn
            except asyncio.CancelledError:
                if turn.done() and not turn.cancelled():
                    self._pass_on(process, 0)
                raise
        try:
            yield
        finally:
            self._pass_on(process, in_a_row + 1)

    def _pass_on(self, process: Hashable, in_a_row: int) -> None:
        if in_a_row >= MOST_IN_A_ROW and process in self._waiting:
            self._waiting[process] = self._waiting.pop(process)
            process = next(iter(self._waiting))
            in_a_row = 0
        while self._waiting:
            if process not in self._waiting:
                process, in_a_row = next(iter(self._waiting)), 0
            turn = (queue := self._waiting[process]).popleft()
            if not queue:
                del self._waiting[process]
            if not turn.done():
                return turn.set_result(in_a_row)
        self._free += 1
