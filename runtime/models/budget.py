"""A spend cap that holds with calls in flight, and a time limit."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from goldcall.schemas.errors import BudgetSpent


class Budget:
    def __init__(self, cap_usd: float | None, spent_usd: float, minutes: float | None) -> None:
        self.spent_usd = spent_usd
        self._cap_usd = cap_usd
        self._deadline = None if minutes is None else time.monotonic() + minutes * 60
        self._reserved: list[float] = []
        self._settled = asyncio.Event()

    @asynccontextmanager
    async def reserve(self, most_usd: float) -> AsyncIterator[None]:
        """Hold the most that a call can cost. Add its real cost to `spent_usd` before leaving."""
        if self._deadline is not None and time.monotonic() > self._deadline:
            raise BudgetSpent("the time limit (limits.minutes) was reached")
        while self._cap_usd is not None and most_usd > 0:
            left = self._cap_usd - self.spent_usd
            if most_usd > left:
                raise BudgetSpent(
                    f"a call could pass the spend cap (limits.spend_usd) of ${self._cap_usd:g}"
                )
            if most_usd + sum(self._reserved) <= left:
                break
            self._settled.clear()
            await self._settled.wait()
        self._reserved.append(most_usd)
        try:
            yield
        finally:
            self._reserved.remove(most_usd)
            self._settled.set()
