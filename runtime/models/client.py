"""Every model call goes through here: the ledger, then its turn, the budget and retries."""

import asyncio
import gc
import json
import random
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from goldcall.runtime.ledger import Ledger
from goldcall.runtime.lifeline import Lifeline
from goldcall.runtime.models.batch_files import BatchFolder
from goldcall.runtime.models.budget import Budget
from goldcall.runtime.models.embedded import EmbeddedModels, is_embedded
from goldcall.runtime.models.flaws import ASKINGS, billed_with
from goldcall.runtime.models.messages import Provider, Question, Reply, Retryable
from goldcall.runtime.models.prompted import find_object
from goldcall.runtime.models.traffic import Traffic
from goldcall.runtime.secrets import Secrets
from goldcall.schemas.config import Config, Price
from goldcall.schemas.errors import InfrastructureFailure, InputError, Parked, Waiting
from goldcall.schemas.records import digest, to_json

MAX_WAIT_SECONDS = 600
# Providers add instructions of their own to a prompt that has tools.
HIDDEN_PROMPT_TOKENS = 600
BATCH_SHARE = 0.5
BYTES_PER_TOKEN = 4
YOUNG_OBJECTS = 50_000

Shape = TypeVar("Shape", bound=BaseModel)


def cost_usd(price: Price, input_tokens: float, output_tokens: int) -> float:
    return (input_tokens * price.input + output_tokens * price.output) / 1e6


@lru_cache(maxsize=256)
def _schema_text(shape: type[BaseModel]) -> str:
    return json.dumps(shape.model_json_schema())


@contextmanager
def rarer_collections() -> Iterator[None]:
    """At Python's threshold, the objects of calls in flight are scanned again and again."""
    young, *older = gc.get_threshold()
    if not 0 < young < YOUNG_OBJECTS:
        yield
        return
    gc.set_threshold(YOUNG_OBJECTS, *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)


class Models:
    def __init__(
        self,
        config: Config,
        ledger: Ledger,
        provider_of: Callable[[str], Provider],
        names: list[str],
    ) -> None:
        self._config, self._ledger, self._provider_of = config, ledger, provider_of
        self._secrets = Secrets()
        rates = {name: rate for name, rate in config.rates.items() if not self.in_batches(name)}
        self._traffic = Traffic(config.limits.concurrency, rates)
        self.budget = Budget(config.limits.spend_usd, ledger.spent_usd(), config.limits.minutes)
        self._served: dict[str, set[str]] = defaultdict(set)
        self._waiting: set[str] = set()
        for model in names:
            provider_of(model).check(model)
            if config.limits.spend_usd is not None and self.price(model) is None:
                raise InputError(
                    f"The spend cap cannot be kept, since the price of {model} is unknown. Add to "
                    f"the config, in USD per million tokens:\nprices:\n  {model}: "
                    "{input: 1.0, output: 4.0}"
                )

    @property
    def served(self) -> dict[str, list[str]]:
        """The models that really answered in each role, as their providers name them."""
        return {role: sorted(names) for role, names in sorted(self._served.items())}

    def credit(self, served: Mapping[str, list[str]]) -> None:
        """Add the models that answered in another process."""
        for role, names in served.items():
            self._served[role].update(names)

    def price(self, model: str) -> Price | None:
        price = self._config.prices.get(model) or self._provider_of(model).price(model)
        if price and self.in_batches(model):
            return Price(input=price.input * BATCH_SHARE, output=price.output * BATCH_SHARE)
        return price

    def in_batches(self, model: str) -> bool:
        return self._config.batch and not is_embedded(model)

    async def ask(self, question: Question) -> Reply:
        reply = await self._ledger.once(
            "model", question.model_dump(), Reply, lambda: self._until_whole(question)
        )
        through_prompt = ", through the prompt" if reply.mode == "prompt" else ""
        self._served[question.role].add(reply.served_by + through_prompt)
        return reply

    async def fill(self, question: Question, shape: type[Shape]) -> Shape | None:
        """The reply as a record, or None where the model gave junk."""
        schema = json.loads(_schema_text(shape))
        reply = await self.ask(question.model_copy(update={"shape": schema}))
        try:
            filled = shape.model_validate(find_object(reply.text))
            filled.model_dump_json()  # Fails on half a surrogate pair.
        except (ValidationError, ValueError):
            return None
        return filled

    async def _until_whole(self, question: Question) -> Reply:
        """A flawed reply is the model's own only if it comes every time."""
        # A batch has made its own further tries, each of which is a trip.
        batched = self.in_batches(question.model)
        dropped: list[Reply] = []
        try:
            while flaw := (reply := await self._with_retries(question)).flaw:
                alike = 1 + sum(each.flaw == flaw for each in dropped)
                if flaw.may_be_own and (batched or alike == ASKINGS):
                    break
                dropped.append(reply)
                if batched or alike == ASKINGS:
                    raise InfrastructureFailure(
                        f"{question.model}: its reply {flaw.what}, {ASKINGS} times"
                    )
        except Parked:
            if dropped and not batched:
                await self._record_waste(question, dropped)
            raise
        return billed_with(reply, dropped) if dropped else reply

    async def _record_waste(self, question: Question, dropped: list[Reply]) -> None:
        """Under a key that nobody asks for, so that only the cap and the cost table see it."""

        async def paid() -> Reply:
            return billed_with(dropped[0], dropped[1:])

        apart = question.model_dump() | {"trial": f"thrown away/{uuid.uuid4().hex}"}
        await self._ledger.once("model", apart, Reply, paid)

    async def _with_retries(self, question: Question) -> Reply:
        retries, size = self._config.limits.retries, len(to_json(question).encode(errors="replace"))
        ticket = self._traffic.ticket(question.model, size // BYTES_PER_TOKEN)
        for attempt in range(retries + 1):
            try:
                async with self._traffic.turn(ticket):
                    reply = await self._paid(question, size)
                    self._traffic.answered(ticket, reply)
                    return reply
            except (InputError, InfrastructureFailure) as error:
                raise type(error)(self._secrets.hide(str(error))) from None
            except Retryable as error:
                failure, wait = self._secrets.hide(str(error)), error.retry_after
            if wait is None:
                wait = min(2**attempt, 60) * random.uniform(0.5, 1)
            if attempt == retries or not wait <= MAX_WAIT_SECONDS:
                break
            with self._traffic.resting(ticket):
                await asyncio.sleep(wait)
        raise InfrastructureFailure(f"{question.model} failed {attempt + 1} times: {failure}")

    async def _paid(self, question: Question, size: int) -> Reply:
        provider, price = self._provider_of(question.model), self.price(question.model)
        most = 0.0
        if price:
            # No token is shorter than a byte.
            tokens = size + HIDDEN_PROMPT_TOKENS
            most = cost_usd(price, tokens, provider.max_output_tokens(question))
        key = digest(question) if self.in_batches(question.model) else ""
        async with self.budget.reserve(0 if key in self._waiting else most):
            try:
                reply = await provider.send(question)
            except Waiting:
                # It is as good as spent, since the user is about to send it.
                self.budget.spent_usd += 0 if key in self._waiting else most
                self._waiting.add(key)
                raise
            if price is None:
                return reply
            billed = max(0, reply.input_tokens + reply.cache_surcharge)
            usd = cost_usd(price, billed, reply.output_tokens)
            self.budget.spent_usd += usd
            return reply.model_copy(update={"usd": usd})


@asynccontextmanager
async def open_models(
    config: Config,
    ledger: Ledger,
    lifeline: Lifeline,
    names: list[str] | None = None,
    *,
    batch: Path | None = None,
    say: Callable[[str], None] = print,
) -> AsyncIterator[Models]:
    """For these models, or else those in the config's roles. Batch files go under `batch`."""
    names = config.model_names if names is None else names
    for unused in sorted(config.rates.keys() - set(names)):
        for meant in get_close_matches(unused, sorted(set(names) - config.rates.keys()), n=1):
            say(f"{meant} has no rate limit: `rates` names {unused}, which this run does not use.")
    providers: dict[bool, Provider] = {True: EmbeddedModels(lifeline)}
    files, written = None, []
    # LiteLLM takes seconds to import.
    if config.batch:
        from goldcall.runtime.models.batch import BatchModels

        files = BatchFolder((batch or lifeline.scratch) / "batch", config)
        providers[False] = batched = BatchModels(files)
        written = list(
            filter(batched.has_written, map(Question.model_validate_json, ledger.parked("model")))
        )
    elif not all(map(is_embedded, names)):
        from goldcall.runtime.models.hosted import HostedModels

        providers[False] = HostedModels(config.limits.model_seconds)
    try:
        models = Models(config, ledger, lambda model: providers[is_embedded(model)], names)
        # What has been sent is paid for, so it meets the cap before anything new does.
        for question in (each for each in written if each.model in names):
            with suppress(Parked):
                await models.ask(question)
        with rarer_collections():
            yield models
    finally:
        if files and (instructions := files.save()):
            say(instructions)
        for provider in providers.values():
            await provider.close()
