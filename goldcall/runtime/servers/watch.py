"""What a transport tells its session, beside MCP's own messages."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

MAX_MESSAGE_BYTES = 16 * 2**20
TOO_LARGE = f"it sent a message larger than the limit of {MAX_MESSAGE_BYTES // 2**20} MiB"


class Watch:
    def __init__(self) -> None:
        # The SDK swallows or rewords most errors of a transport, so they also come this way.
        self.fault: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.stderr_tail = b""
        self.http_status = 0
        """Of the latest message that was posted."""
        self._waits_for_person = 0
        self._person_done_at = 0.0

    def give_up(self, reason: str) -> None:
        if not self.fault.done():
            self.fault.set_result(reason)

    @contextmanager
    def waiting_for_person(self) -> Iterator[None]:
        self._waits_for_person += 1
        try:
            yield
        finally:
            self._waits_for_person -= 1
            self._person_done_at = time.monotonic()

    async def wait(self, seconds: float, *futures: asyncio.Future[Any]) -> None:
        """Until one is done, a fault, or the time is up. A sign-in starts the time anew."""
        left = seconds
        while left > 0:
            done, _ = await asyncio.wait(
                [self.fault, *futures], timeout=left, return_when=asyncio.FIRST_COMPLETED
            )
            if done:
                return
            since = 0 if self._waits_for_person else time.monotonic() - self._person_done_at
            left = seconds - since
