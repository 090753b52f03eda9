"""Every model call goes through here: the ledger, then its turn, the budget and retries."""

import json
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from difflib import get_close_matches
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from tenacity import wait_exponential, wait_random_exponential

from goldcall.runtime.collector import rarer_collections
from goldcall.runtime.ledger import Ledger
from goldcall.runtime.models.batch_files import BatchFolder
from goldcall.runtime.models.budget import Budget
from goldcall.runtime.models.embedded import EmbeddedModels, is_embedded
from goldcall.runtime.models.flaws import ASKINGS, NEARLY_ALL, SCORED
from goldcall.runtime.models.messages import (
    ANSWER_TOKENS,
    ModelRequest,
    Provider,
    Reply,
    Retired,
)
from goldcall.runtime.models.prompted import find_object
from goldcall.runtime.models.rate_limiter import RateLimiter
from goldcall.runtime.models.setups import credentials
from goldcall.runtime.process_scope import ProcessScope
from goldcall.runtime.retries import Retryable, RetryPolicy
from goldcall.runtime.secrets import Secrets
from goldcall.schemas.config import OUTPUT_CAPS, Config
from goldcall.schemas.errors import InfrastructureFailure, InputError, Parked, Waiting
from goldcall.schemas.records import digest

MAX_WAIT_SECONDS = 600
# From 1 s to 60 s. Half of it is random, so that calls that failed together come back apart.
BACKOFF = wait_exponential(0.5, max=30) + wait_random_exponential(0.5, max=30)
# Providers add instructions of their own to a prompt that has tools.
HIDDEN_PROMPT_TOKENS = 600
BYTES_PER_TOKEN = 4

Shape = TypeVar("Shape", bound=BaseModel)


@lru_cache(maxsize=256)
def _schema_text(shape: type[BaseModel]) -> str:
    return json.dumps(shape.model_json_schema())


class Models:
    def __init__(
        self,
        config: Config,
        ledger: Ledger,
        provider_of: Callable[[str], Provider],
        names: list[str],
    ) -> None:
        self._config, self._ledger, self._provider_of = config, ledger, provider_of
        setups = config.setups.values()
        self._secrets = Secrets(key for each in setups for key in credentials(each))
        rates = {name: rate for name, rate in config.rates.items() if not self.in_batches(name)}
        self._limiter = RateLimiter(config.limits.concurrency, rates)
        self._retries = RetryPolicy(config.limits.retries + 1, BACKOFF, MAX_WAIT_SECONDS)
        self.budget = Budget(config.limits.spend_usd, ledger.spent_usd(), config.limits.minutes)
        self.fingerprint = cache(lambda model: provider_of(model).fingerprint(model))
        self._served: dict[str, set[str]] = defaultdict(set)
        self._unsent: dict[str, set[str]] = defaultdict(set)
        self._cut_off: dict[str, list[float | None]] = defaultdict(list)
        self._waiting: set[str] = set()
        self._stopped: dict[str, InputError] = {}
        for model in names:
            self._check(model)
        for model in names:
            # No older ledger knew a set-up.
            ledger.assume_endpoint(model, "" if model in config.setups else self.fingerprint(model))

    def _check(self, model: str) -> None:
        try:
            self._provider_of(model).check(model)
        except Retired:
            # Its recorded answers are still good. A new call to it is refused.
            if not self._ledger.has_asked(model):
                raise
        if self._config.limits.spend_usd is not None and self.usd(model, 1, 1) is None:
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

    @property
    def notes(self) -> list[str]:
        """What a reader of the results must know of how the models were called."""
        notes = [
            f"{model} does not take {' or '.join(sorted(names))}, so it ran with its own default."
            for model, names in sorted(self._unsent.items())
        ]
        for model, paid in sorted(self._cut_off.items()):
            cost = "" if None in paid else f", at a cost of ${sum(filter(None, paid)):.4f}"
            notes.append(
                f"{model}: replies that were cut off and thrown away in this run: {len(paid):,}"
                f"{cost}. `params: {{max_tokens: N}}` in a set-up sets the output cap."
            )
        return notes

    def usd(self, model: str, input_tokens: int, output_tokens: int) -> float | None:
        """What one call costs. None where the price is unknown."""
        return self._provider_of(model).usd(model, input_tokens, output_tokens)

    def system(self, model: str) -> str | None:
        """What the model is told in place of our instructions, when it is under test."""
        return self._config.setup(model).system

    def in_batches(self, model: str) -> bool:
        return self._config.batch and not is_embedded(self._config.setup(model).model)

    async def ask(self, request: ModelRequest) -> Reply:
        request = request.model_copy(update={"setup": self.fingerprint(request.model)})
        reply = await self._ledger.once(
            "model", request.model_dump(), Reply, lambda: self._until_whole(request)
        )
        how = [reply.served_by, *(f"without {name}" for name in reply.unsent)]
        if reply.mode == "prompt":
            how.append("through the prompt")
        self._served[request.role].add(", ".join(how))
        for name in reply.unsent:
            self._unsent[request.model].add(name)
        return reply

    async def fill(self, request: ModelRequest, shape: type[Shape]) -> Shape | None:
        """The reply as a record, or None where the model gave junk."""
        schema = json.loads(_schema_text(shape))
        reply = await self.ask(request.model_copy(update={"shape": schema}))
        try:
            filled = shape.model_validate(find_object(reply.text))
            filled.model_dump_json()  # Fails on half a surrogate pair.
        except (ValidationError, ValueError):
            return None
        return filled

    async def _until_whole(self, request: ModelRequest) -> Reply:
        """A flawed reply is the model's own only if it comes every time."""
        batched, flaws = self.in_batches(request.model), []
        while True:
            self.budget.count_call()
            reply = await self._with_retries(request)
            flaws.append(flaw := reply.flaw)
            hit_lowered_cap = self._hit_lowered_cap(request, reply)
            is_last = flaws.count(flaw) == ASKINGS or request.role in SCORED
            # In a batch each further try costs a batch round.
            if not hit_lowered_cap and (not flaw or (flaw.may_be_own and (batched or is_last))):
                return reply
            await self._throw_away(request, reply)
            if hit_lowered_cap and request.asking:
                raise self.budget.exceeded()
            if flaw and is_last and not hit_lowered_cap:
                times = f", {ASKINGS} times" if request.role not in SCORED else ""
                raise InfrastructureFailure(f"{request.model}: its reply {flaw.what}{times}")
            request = request.model_copy(update={"asking": request.asking + 1})

    def _output_caps(self, request: ModelRequest) -> list[int]:
        """The output caps that a call may have, best first.

        Few calls need the full cap. So where money is short a first try gets less, which keeps
        calls running side by side.
        """
        model, limits, setup = request.model, self._config.limits, self._config.setup(request.model)
        caps = [self._provider_of(model).max_output_tokens(request)]
        if limits.spend_usd is None or setup.max_tokens or "thinking" in setup.params:
            return caps
        if self.in_batches(model):
            return caps if request.asking else [min(caps[0], request.answer_tokens)]
        while caps[-1] > ANSWER_TOKENS:
            caps.append(max(ANSWER_TOKENS, caps[-1] // 2))
        share = (limits.spend_usd - self.budget.spent_usd) / limits.concurrency
        while caps[1:] and not request.asking and (self.usd(model, 0, caps[0]) or 0) > share:
            del caps[0]
        return caps

    def _hit_lowered_cap(self, request: ModelRequest, reply: Reply) -> bool:
        """Whether it was cut off only because we lowered its output cap."""
        if not reply.cut_off:
            return False
        most = self._provider_of(request.model).max_output_tokens(request)
        if self.in_batches(request.model):
            # The run that wrote its request may have had another spend cap.
            return not request.asking and reply.output_tokens < NEARLY_ALL * most
        return any(reply.sent.get(name, most) < most for name in OUTPUT_CAPS)

    async def _throw_away(self, request: ModelRequest, reply: Reply) -> None:
        """Under a key that nobody asks for, so that only the cap and the cost table see it."""
        is_new = False

        async def paid() -> Reply:
            nonlocal is_new
            is_new = True
            return reply

        # A batch result is read again by each run, and was paid for once.
        which = request.asking if self.in_batches(request.model) else uuid.uuid4().hex
        apart = request.model_dump() | {"trial": f"thrown away/{request.trial}/{which}"}
        await self._ledger.once("model", apart, Reply, paid)
        if not is_new:
            self.budget.spent_usd -= reply.usd or 0
        elif reply.cut_off:
            self._cut_off[request.model].append(reply.usd)

    async def _with_retries(self, request: ModelRequest) -> Reply:
        size, limited = request.size, self._config.entry_for(request.model, self._config.rates)
        queued = self._limiter.queued(limited, size // BYTES_PER_TOKEN)

        async def send() -> Reply:
            async with self._limiter.turn(queued):
                if request.model in self._stopped:
                    raise self._stopped[request.model]
                reply = await self._paid(request, size)
                self._limiter.answered(queued, reply)
                return reply

        try:
            return await self._retries.run_async(send, partial(self._limiter.rest, queued))
        except Retryable as error:
            message = f"{request.model} failed {error.tries} times: {error}"
            raise InfrastructureFailure(self._secrets.hide(message)) from None
        except (InputError, InfrastructureFailure) as error:
            if isinstance(error, InputError):
                # A bad key or an empty account would refuse the calls in the queue too.
                self._stopped[request.model] = error
            raise type(error)(self._secrets.hide(str(error))) from None

    async def _paid(self, request: ModelRequest, size: int) -> Reply:
        provider = self._provider_of(request.model)
        key = digest(request) if self.in_batches(request.model) else ""
        most = partial(provider.most_usd, request.model, size + HIDDEN_PROMPT_TOKENS)

        def to_hold(cap: int) -> float:
            return 0 if key in self._waiting else most(cap) or 0

        async with self.budget.reserve(self._output_caps(request), to_hold) as cap:
            try:
                reply = await provider.send(request.model_copy(update={"max_tokens": cap}))
            except Waiting:
                # It is as good as spent, since the user is about to send it.
                self.budget.spent_usd += to_hold(cap)
                self._waiting.add(key)
                raise
            self.budget.spent_usd += reply.usd or 0
            return reply


@asynccontextmanager
async def open_models(
    config: Config,
    ledger: Ledger,
    scope: ProcessScope,
    names: list[str] | None = None,
    *,
    batch: Path | None = None,
    log: Callable[[str], None] = print,
) -> AsyncIterator[Models]:
    """For these models, or else those in the config's roles. Batch files go under `batch`."""
    names = config.model_names if names is None else names
    limited = {config.entry_for(name, config.rates) for name in names}
    for unused in sorted(config.rates.keys() - limited):
        if close := get_close_matches(unused, sorted(limited - config.rates.keys()), n=1):
            meant = close[0]
            log(f"{meant} has no rate limit: `rates` names {unused}, which this run does not use.")
    providers: dict[bool, Provider] = {True: EmbeddedModels(config, scope)}
    files, written = None, []

    def runs_here(model: str) -> bool:
        return is_embedded(config.setup(model).model)

    # LiteLLM takes seconds to import.
    if config.batch:
        from goldcall.runtime.models.batch import BatchModels

        files = BatchFolder((batch or scope.scratch) / "batch", config)
        providers[False] = batched = BatchModels(config, files)
        parked = map(ModelRequest.model_validate_json, ledger.parked("model"))
        written = [request for request in parked if batched.has_written(request)]
    elif not all(map(runs_here, names)):
        from goldcall.runtime.models.hosted import HostedModels

        providers[False] = HostedModels(config)
    try:
        models = Models(config, ledger, lambda model: providers[runs_here(model)], names)
        # What has been sent is paid for, so it meets the cap before anything new does.
        for request in written:
            if request.model in names and request.setup == models.fingerprint(request.model):
                with suppress(Parked):
                    await models.ask(request)
        with rarer_collections():
            yield models
    finally:
        if files and (instructions := files.save()):
            log(instructions)
        for provider in providers.values():
            await provider.close()
