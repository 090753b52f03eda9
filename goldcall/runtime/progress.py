"""While long work runs, say now and then how far it is, and how long the rest may take."""

import asyncio
import time
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from goldcall.runtime.concurrency import Log

FIRST_SECONDS, MOST_SECONDS = 10.0, 60.0
FEWEST_TIMED = 3
T = TypeVar("T")


class Meter:
    def __init__(self, name: str, total: int) -> None:
        self._name, self._total, self._done, self._start = name, total, 0, time.monotonic()

    async def count(self, work: Awaitable[T]) -> T:
        try:
            return await work
        finally:
            self._done += 1

    def __str__(self) -> str:
        line = f"{self._name}: {self._done:,} of {self._total:,} done"
        if self._done < FEWEST_TIMED:
            return line
        seconds = (time.monotonic() - self._start) * (self._total / self._done - 1)
        left = f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:,.0f} min"
        return f"{line}, about {left} left at this pace"


@contextmanager
def metered(name: str, total: int, log: Log) -> Iterator[Meter]:
    meter = Meter(name, total)

    async def tell() -> None:
        seconds = FIRST_SECONDS
        while True:
            await asyncio.sleep(seconds)
            log(str(meter))
            seconds = min(2 * seconds, MOST_SECONDS)

    telling = asyncio.create_task(tell())
    try:
        yield meter
    finally:
        telling.cancel()
