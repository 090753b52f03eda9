"""Models behind an API, through LiteLLM."""

import logging
import time
import warnings
from collections import defaultdict
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cache, partial
from math import inf
from typing import Any

import litellm
from litellm.types.utils import Choices, ModelResponse, Usage

from goldcall.runtime.models import costs
from goldcall.runtime.models.cache_marks import CacheMarks, needs_marks
from goldcall.runtime.models.messages import ModelRequest, Reply
from goldcall.runtime.models.reading import read_reply
from goldcall.runtime.models.refusals import SAMPLING, Refusal
from goldcall.runtime.models.requests import (
    Form,
    most_output_tokens,
    request_of,
    sent_of,
    takes_responses,
    unsent,
)
from goldcall.runtime.models.routes import OLLAMA, OWN_ADDRESSES, Route, live_route
from goldcall.runtime.replies.endings import MALFORMED
from goldcall.schemas.config import Config
from goldcall.schemas.errors import GoldcallError, Waiting
from goldcall.schemas.records import Json

litellm.suppress_debug_info = True
# It warns at each call of what we either handle or report ourselves.
litellm.verbose_logger.setLevel(litellm.verbose_logger.level or logging.ERROR)
# Pydantic warns about the types of LiteLLM, which our users can do nothing about.
warnings.filterwarnings("ignore", message=".*`ReadOnly` qualifier")

OLLAMA_REPLY_TOKENS, OLLAMA_BYTES_PER_TOKEN = 8192, 3


@cache
def _supported(model: str, provider: str) -> list[str]:
    return litellm.get_supported_openai_params(model, provider) or []


def unlogged() -> AbstractContextManager[None]:
    """LiteLLM writes up each call for its callbacks, even where there are none."""
    listeners = (
        *("callbacks", "success_callback", "failure_callback"),
        *("_async_success_callback", "_async_failure_callback"),
    )
    # Its switch is private, so we can do without it.
    switch = getattr(getattr(litellm, "_internal_context", None), "internal_sub_call", nullcontext)
    return nullcontext() if any(getattr(litellm, name, None) for name in listeners) else switch()


@dataclass
class Learnt:
    """What one model's refusals have shown, so that later calls need not be refused too."""

    form: Form = field(default_factory=Form)
    lacks: set[str] = field(default_factory=set)
    too_many_tools: float = inf
    too_long_for_cap: float = inf
    """The size of a prompt that leaves less of the context than the output cap."""
    ollama_context: int = 0

    def accepted(self, form: Form, model_request: ModelRequest) -> None:
        self.form = replace(form, without=(self.form.without | form.without) - {"max_tokens"})
        if "max_tokens" in form.without:
            self.too_long_for_cap = min(self.too_long_for_cap, model_request.size)


class HostedModels:
    _is_batch = False

    def __init__(self, config: Config) -> None:
        self._config, self._marks = config, CacheMarks()
        self._route = cache(partial(live_route, config=config))
        self._learnt: dict[str, Learnt] = defaultdict(Learnt)

    def check(self, model: str) -> None:
        self._route(model).check()

    def fingerprint(self, model: str) -> str:
        return self._route(model).fingerprint

    def usd(self, model: str, input_tokens: int, output_tokens: int) -> float | None:
        return self._usd(model, costs.usage(input_tokens, output_tokens))

    def most_usd(self, model: str, input_tokens: int, output_tokens: int) -> float | None:
        return self._usd(model, costs.most_usage(self._route(model), input_tokens, output_tokens))

    def _usd(self, model: str, used: Usage) -> float | None:
        price = self._config.price(model)
        return costs.cost_usd(self._route(model), used, price, batch=self._is_batch)

    def max_output_tokens(self, model_request: ModelRequest) -> int:
        return most_output_tokens(self._route(model_request.model), model_request)

    async def send(self, model_request: ModelRequest) -> Reply:
        route = self._route(model_request.model)
        tried = [self._first_form(route, model_request)]
        while True:
            form, start = tried[-1], time.monotonic()
            request = request_of(route, model_request, form)
            try:
                response = await self._complete(route, model_request, form, request)
                break
            except (Waiting, GoldcallError):
                raise
            except Exception as error:
                refusal = Refusal(error)
            if model_request.tools and MALFORMED in refusal.message:
                # LiteLLM gives this fault of the model's as a server error.
                response = ModelResponse(choices=[Choices(finish_reason=MALFORMED)])
                break
            if (form := self._next_form(route, model_request, form, request, refusal)) in tried:
                raise refusal.failure(model_request.model)
            tried.append(form)
        seconds = None if self._is_batch else time.monotonic() - start
        if len(tried) > 1:
            self._learnt[route.name].accepted(form, model_request)
        most = model_request.max_tokens or self.max_output_tokens(model_request)
        reply = read_reply(model_request, response, route.setup.model, most, native=form.native)
        used = getattr(response, "usage", None)
        if not used or (used.prompt_tokens, used.completion_tokens) != reply.tokens:
            used = costs.usage(*reply.tokens)
        sent = sent_of(route, request, form, self._speaks(route))
        record = {"sent": sent, "unsent": unsent(route, model_request, sent), "seconds": seconds}
        return reply.model_copy(update=record | {"usd": self._usd(route.name, used)})

    def _speaks(self, route: Route) -> str:
        return route.provider

    def _first_form(self, route: Route, model_request: ModelRequest) -> Form:
        learnt, feature = self._learnt[route.name], _feature(model_request)
        # `drop_params` would drop, in silence, what LiteLLM knows that the model lacks.
        offered = feature in _supported(route.model, route.provider)
        form = replace(learnt.form, native=offered and self._may_be_native(model_request))
        # A cap that was lowered to save money must be sent.
        is_full = model_request.max_tokens in (None, self.max_output_tokens(model_request))
        most = learnt.too_long_for_cap
        is_too_long = most < inf and model_request.size >= most
        return form.less("max_tokens") if is_full and is_too_long else form

    def _may_be_native(self, model_request: ModelRequest) -> bool:
        learnt = self._learnt[model_request.model]
        is_refused = _feature(model_request) in learnt.lacks
        return not (is_refused or model_request.through_prompt) and (
            len(model_request.tools) < learnt.too_many_tools
        )

    def _next_form(
        self, route: Route, model_request: ModelRequest, form: Form, request: Json, refusal: Refusal
    ) -> Form:
        """The same form, where no other would help."""
        learnt, responses = self._learnt[route.name], takes_responses(route, request, form)
        if refusal.is_no_credit:
            return form
        if refusal.may_be_about_cap:
            # With no cap, a server gives what room there is, which is less than the cap was.
            is_moot = refusal.is_overflow and self._speaks(route) in (*OLLAMA, "anthropic")
            return form if is_moot else form.less("max_tokens")
        if refusal.is_overflow:
            return form
        if refusal.lacks("max_tokens") and refusal.names("max_completion_tokens"):
            return replace(form, cap_name="max_completion_tokens")
        if refused := [name for name in SAMPLING if name in request and refusal.names(name)]:
            # Some models take either of two, and the user's own is the one to keep.
            return form.less(min(refused, key=route.setup.params.__contains__))
        if refusal.lacks("reasoning_content"):
            return form.less("reasoning_content")
        if refusal.wants_responses and form.responses is None and not responses:
            return replace(form, responses=True)
        if refusal.status in (404, 405) and route.endpoint and responses:
            # A server of the user's own may have only the older route.
            return replace(form, responses=False)
        if form.native and refusal.is_about_count(len(model_request.tools)):
            learnt.too_many_tools = min(learnt.too_many_tools, len(model_request.tools))
        elif form.native and refusal.lacks_feature:
            learnt.lacks.add(_feature(model_request))
        else:
            return form
        return replace(form, native=False)

    async def _complete(
        self, route: Route, model_request: ModelRequest, form: Form, request: Json
    ) -> Any:
        route.refuse_retired()
        request = {"timeout": self._config.limits.model_seconds} | request
        request |= {
            "model": route.called_as,
            # LiteLLM's own retries differ by provider, and some ignore Retry-After.
            "max_retries": 0,
            "drop_params": True,
        }
        if route.key:
            request["api_key"] = route.key
        if route.setup.api_base or route.provider in OLLAMA:
            request["api_base"] = route.endpoint or OWN_ADDRESSES.get(route.provider)
        if form.responses:
            request["model"] = f"{route.provider}/responses/{route.model}"
        elif form.responses is False:
            request["_skip_responses_api_bridge"] = True
        if route.provider in OLLAMA:
            request = self._uncut(request, model_request)
        if needs_marks(route.setup.model) and "cache_creation_input_token_cost" in route.facts:
            request = self._marks.added(request, time.monotonic())
        with unlogged():
            return await litellm.acompletion(**request)

    def _uncut(self, request: Json, model_request: ModelRequest) -> Json:
        """Left alone, Ollama keeps 4,096 tokens of a prompt and says nothing."""
        learnt = self._learnt[model_request.model]
        needed = model_request.size // OLLAMA_BYTES_PER_TOKEN + OLLAMA_REPLY_TOKENS
        # It loads the model again for each new size, so the size only grows, and by doubling.
        learnt.ollama_context = max(learnt.ollama_context, 1 << needed.bit_length())
        body = request.get("extra_body", {}) | {"truncate": False, "shift": False}
        return {"num_ctx": learnt.ollama_context} | request | {"extra_body": body}

    async def close(self) -> None:
        await litellm.close_litellm_async_clients()  # type: ignore[no-untyped-call]
        # It keeps closed clients by the id of their loop, and would hand them to the next build.
        litellm.in_memory_llm_clients_cache.flush_cache()  # type: ignore[no-untyped-call]


def _feature(model_request: ModelRequest) -> str:
    return "tools" if model_request.tools else "response_format"
