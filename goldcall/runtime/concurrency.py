"""Run awaitables together, with results in the order given and not of finishing."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar, cast

from goldcall.schemas.errors import Parked

T = TypeVar("T")


async def gather(work: Iterable[Awaitable[T]]) -> list[T]:
    """A parked call lets the others finish, since they are paid for. Other errors end all."""

    async def held(awaitable: Awaitable[T]) -> T | Parked:
        try:
            return await awaitable
        except Parked as parked:
            return parked

    tasks = [asyncio.create_task(held(awaitable)) for awaitable in work]
    try:
        results = await asyncio.gather(*tasks)
    except BaseException:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        raise
    for result in results:
        if isinstance(result, Parked):
            raise result
    return cast(list[T], results)
