"""The driver's ledger, as a worker sees it.

A key does not say which server a row belongs to, and two servers can share a question. So a task
takes each row by its key when it needs it, and gives back each new one as soon as it has it.
"""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from itertools import count
from typing import NamedTuple, cast

from pydantic import BaseModel

from goldcall.runtime.cluster.channel import Outbox
from goldcall.runtime.ledger import Answer, Ledger
from goldcall.schemas.errors import Parked
from goldcall.schemas.records import Json


class Wanted(NamedTuple):
    number: int
    kind: str
    question: Json
    shape: type[BaseModel]


class Recorded(NamedTuple):
    number: int
    answer: BaseModel | None
    """With None, the worker is to make the call, and nobody else will meanwhile."""


class Answered(NamedTuple):
    number: int
    answer: BaseModel | None
    """None for a call that is parked."""
    spent_usd: float
    """By this worker so far. A call that gave no answer may have cost money too."""


class WorkerLedger(Ledger):
    """In memory, in front of the driver's."""

    def __init__(self, database: sqlite3.Connection, outbox: Outbox, build: int) -> None:
        super().__init__(database)
        self.build, self._outbox, self._numbers = build, outbox, count()
        self.spending: Callable[[], float] = float
        self._wanted: dict[int, asyncio.Future[BaseModel | None]] = {}

    def receive(self, message: Recorded) -> None:
        if not (wanted := self._wanted.pop(message.number)).cancelled():
            wanted.set_result(message.answer)

    async def once(
        self, kind: str, question: Json, shape: type[Answer], ask: Callable[[], Awaitable[Answer]]
    ) -> Answer:
        through_driver = partial(self._through_driver, kind, question, shape, ask)
        return await super().once(kind, question, shape, through_driver)

    async def _through_driver(
        self, kind: str, question: Json, shape: type[Answer], ask: Callable[[], Awaitable[Answer]]
    ) -> Answer:
        number, answer = next(self._numbers), None
        self._wanted[number] = wanted = asyncio.get_running_loop().create_future()
        self._outbox.send(Wanted(number, kind, question, shape))
        try:
            if (recorded := await wanted) is not None:
                return cast(Answer, recorded)
            answer = await ask()
            return answer
        finally:
            if answer is not None or wanted.cancelled() or wanted.result() is None:
                self._outbox.send(Answered(number, answer, self.spending()))


class RowDesk:
    """Serves one worker from the driver's ledger."""

    def __init__(self, ledger: Ledger, outbox: Outbox, fail: Callable[[Exception], None]) -> None:
        self._ledger, self._outbox, self._fail = ledger, outbox, fail
        self._awaited: dict[int, asyncio.Future[BaseModel | None]] = {}
        self._serving: dict[int, asyncio.Task[None]] = {}

    def receive(self, message: Wanted | Answered) -> None:
        if isinstance(message, Wanted):
            self._awaited[message.number] = asyncio.get_running_loop().create_future()
            self._serving[message.number] = asyncio.create_task(self._serve(message))
        elif awaited := self._awaited.get(message.number):
            awaited.set_result(message.answer)

    async def _serve(self, wanted: Wanted) -> None:
        awaited = self._awaited[wanted.number]

        async def ask() -> BaseModel:
            self._outbox.send(Recorded(wanted.number, None))
            if (answer := await awaited) is None:
                raise Parked
            return answer

        try:
            with suppress(Parked):
                answer = await self._ledger.once(wanted.kind, wanted.question, wanted.shape, ask)
                if not awaited.done():
                    self._outbox.send(Recorded(wanted.number, answer))
        except Exception as error:
            self._fail(error)
        finally:
            del self._awaited[wanted.number], self._serving[wanted.number]

    async def close(self) -> None:
        """What was answered is written. The other questions are free for another to ask."""
        for number, task in self._serving.items():
            if not self._awaited[number].done():
                task.cancel()
        await asyncio.gather(*self._serving.values(), return_exceptions=True)


@asynccontextmanager
async def open_desk(
    ledger: Ledger, outbox: Outbox, fail: Callable[[Exception], None]
) -> AsyncIterator[RowDesk]:
    desk = RowDesk(ledger, outbox, fail)
    try:
        yield desk
    finally:
        await desk.close()
