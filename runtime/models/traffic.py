"""Which model call goes next: slots that all models share, and each model's own limits."""

import asyncio
import heapq
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from itertools import count

from goldcall.runtime.models.messages import Reply, Retryable
from goldcall.schemas.config import Rate
from goldcall.schemas.errors import BudgetSpent

# Providers enforce a minute's limit over seconds too, so it is spread evenly.
BURST_SECONDS = 1


class _Allowance:
    """A call may overdraw it, so that one which is larger than the limit still gets its turn."""

    def __init__(self, per_minute: float | None) -> None:
        self._seconds_each = (60 + BURST_SECONDS) / per_minute if per_minute else 0
        self._paid_off_at = float("-inf")

    @property
    def open_at(self) -> float:
        return self._paid_off_at - BURST_SECONDS

    def take(self, amount: float, now: float) -> None:
        self._paid_off_at = max(self._paid_off_at, now) + amount * self._seconds_each


@dataclass(order=True)
class Ticket:
    """One call's place in the queue, which it keeps when it is retried."""

    number: int
    model: str = field(compare=False)
    prompt_tokens: int = field(compare=False)
    charged_tokens: int = field(default=0, compare=False)
    halvings: int = field(default=0, compare=False)


class _Lane:
    def __init__(self, rate: Rate, slots: int) -> None:
        self.requests = _Allowance(rate.requests_per_minute)
        self.tokens = _Allowance(rate.tokens_per_minute)
        self.width = float(slots)
        self.sending = self.resting = self.halvings = self.last_output_tokens = 0
        self.queue: list[tuple[Ticket, asyncio.Future[None]]] = []

    @property
    def open_at(self) -> float:
        return max(self.requests.open_at, self.tokens.open_at)

    def wants_slot(self) -> bool:
        while self.queue and self.queue[0][1].cancelled():
            heapq.heappop(self.queue)
        return bool(self.queue) and self.sending + self.resting < int(self.width)


class Traffic:
    """First come, first served. A call that waits on its own model holds no shared slot."""

    def __init__(self, slots: int, rates: dict[str, Rate]) -> None:
        self._slots, self._free, self._rates = slots, slots, rates
        self._lanes: dict[str, _Lane] = {}
        self._numbers = count()
        self._timer: asyncio.TimerHandle | None = None

    def ticket(self, model: str, prompt_tokens: int) -> Ticket:
        if model not in self._lanes:
            self._lanes[model] = _Lane(self._rates.get(model, Rate()), self._slots)
        return Ticket(next(self._numbers), model, prompt_tokens)

    @asynccontextmanager
    async def turn(self, ticket: Ticket) -> AsyncIterator[None]:
        """Send the call in here, and pass its reply to `answered`."""
        lane, loop = self._lanes[ticket.model], asyncio.get_running_loop()
        admitted = loop.create_future()
        heapq.heappush(lane.queue, (ticket, admitted))
        self._admit()
        try:
            await admitted
            yield
        except BudgetSpent:
            # It was never sent, and those behind it should learn the same at once.
            lane.requests.take(-1, loop.time())
            lane.tokens.take(-ticket.charged_tokens, loop.time())
            raise
        except Retryable as error:
            # Calls that were in flight together are refused together, and count once.
            if error.throttled and ticket.halvings == lane.halvings:
                lane.width = max(1, lane.width / 2)
                lane.halvings += 1
            raise
        finally:
            if not admitted.cancelled():
                lane.sending -= 1
                self._free += 1
            # Later, so that a call that failed is resting before another takes its place.
            loop.call_soon(self._admit)

    def answered(self, ticket: Ticket, reply: Reply) -> None:
        lane = self._lanes[ticket.model]
        lane.width = min(self._slots, lane.width + 1 / lane.width)
        lane.last_output_tokens = reply.output_tokens
        # Some servers report no usage, and then the estimate stands.
        if used := reply.input_tokens + reply.output_tokens:
            lane.tokens.take(used - ticket.charged_tokens, asyncio.get_running_loop().time())

    @contextmanager
    def resting(self, ticket: Ticket) -> Iterator[None]:
        """Before a retry. It counts against its model, so one that pushes back gets fewer calls."""
        lane = self._lanes[ticket.model]
        lane.resting += 1
        try:
            yield
        finally:
            lane.resting -= 1
            asyncio.get_running_loop().call_soon(self._admit)

    def _admit(self) -> None:
        loop = asyncio.get_running_loop()
        if self._timer:
            self._timer.cancel()
        while self._free and (
            lanes := [each for each in self._lanes.values() if each.wants_slot()]
        ):
            now = loop.time()
            if not (ready := [lane for lane in lanes if lane.open_at <= now]):
                self._timer = loop.call_at(min(lane.open_at for lane in lanes), self._admit)
                return
            lane = min(ready, key=lambda lane: lane.queue[0][0])
            ticket, admitted = heapq.heappop(lane.queue)
            ticket.halvings = lane.halvings
            ticket.charged_tokens = ticket.prompt_tokens + lane.last_output_tokens
            lane.requests.take(1, now)
            lane.tokens.take(ticket.charged_tokens, now)
            lane.sending += 1
            self._free -= 1
            admitted.set_result(None)
