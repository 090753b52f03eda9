"""What is asked of a model, and what comes back."""

from typing import Literal, Protocol

from pydantic import Field

from goldcall.schemas.config import Price
from goldcall.schemas.records import Json, Record

Role = Literal["writer", "generator", "judge", "panel", "eval", "user", "maker"]


class Question(Record):
    role: Role
    model: str
    messages: list[Json]
    tools: list[Json] = []
    shape: Json | None = None
    """The JSON Schema of the reply, for roles that call no tools."""
    temperature: float = 0.7
    trial: str = ""
    """Tells apart repeated askings of one prompt, each of which gets its own answer."""
    long: bool = False
    expects_call: bool = False
    """The embedded model is then held to a call: left free, it mostly repeats the request."""
    # Left out while False, so that answers in older ledgers keep their keys.
    through_prompt: bool = Field(default=False, exclude_if=lambda forced: not forced)
    has_gold_call: bool = Field(default=False, exclude=True)
    """Of a panel's probe. Without one, to decline may be the right answer."""


class RawCall(Record):
    name: str
    arguments: str


class Flaw(Record):
    what: str
    may_be_own: bool
    """Whether it is the model's own answer if it comes every time."""


class Reply(Record):
    text: str
    calls: list[RawCall] = []
    mode: Literal["native", "prompt"]
    served_by: str
    input_tokens: int
    output_tokens: int
    usd: float | None = None
    seconds: float | None = None
    cache_surcharge: float = Field(default=0, exclude=True)
    """What cache marks added to the bill, in input tokens. Below zero where they saved."""
    flaw: Flaw | None = Field(default=None, exclude=True)


class Retryable(Exception):
    def __init__(
        self, message: str, retry_after: float | None = None, *, throttled: bool = False
    ) -> None:
        super().__init__(message)
        self.retry_after, self.throttled = retry_after, throttled


class Provider(Protocol):
    def check(self, model: str) -> None:
        """Raise InputError if the model cannot be used, without calling it."""

    def price(self, model: str) -> Price | None: ...

    def max_output_tokens(self, question: Question) -> int: ...

    async def send(self, question: Question) -> Reply: ...

    async def close(self) -> None: ...
