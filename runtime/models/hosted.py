"""Models behind an API, through LiteLLM."""

import os
import re
import time
import warnings
from contextlib import AbstractContextManager, nullcontext
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import litellm
from litellm.types.utils import Choices, ModelResponse

from goldcall.runtime.models import prompted
from goldcall.runtime.models.cache_marks import CacheMarks, needs_marks
from goldcall.runtime.models.flaws import SCORED, flaw_of
from goldcall.runtime.models.messages import Question, Reply, Retryable
from goldcall.runtime.models.tool_forms import Offer
from goldcall.runtime.replies.endings import MALFORMED, why_silent
from goldcall.runtime.replies.json_calls import broken_call, raw_call
from goldcall.runtime.replies.providers import is_count
from goldcall.runtime.replies.text import read_calls
from goldcall.schemas.config import Price
from goldcall.schemas.errors import ContextOverflow, InfrastructureFailure, InputError, Waiting
from goldcall.schemas.records import Json, storable, to_json

litellm.suppress_debug_info = True
# Pydantic warns about the types of LiteLLM, which our users can do nothing about.
warnings.filterwarnings("ignore", message=".*`ReadOnly` qualifier")

# Room for a model that reasons before it answers.
OUTPUT_TOKENS, LONG_OUTPUT_TOKENS = 4096, 16384
_UNSUPPORTED = re.compile(r"(?i)support|not (allowed|enabled|available)|requires|unknown|unrecogni")
# A server that is merely down says "unknown" and "not available" too.
_PLAINLY_UNSUPPORTED = re.compile(r"(?i)(not |n't |un)support|requires")
_RATE_LIMIT = re.compile(r"(?i)rate.?limit|per (min|hour|day)|\b[TR]P[MD]\b")
_FEATURE = re.compile(r"(?i)tool|function|response_format|json.schema")
_OVERFLOW = re.compile(
    r"(?i)context.(length|window|size)|prompt is too long|too many (input )?tokens"
    r"|input is too long|exceeds the maximum number of tokens"
)
_TOO_MANY_TOOLS = re.compile(r"(?i)too (long|many)|at most|maximum|limit|exceed|more than")
# The lowest limit among the large providers. Past it, any refusal may be about the count.
USUAL_TOOL_LIMIT = 128
_CACHE_COSTS = {
    "cache_creation_tokens": "cache_creation_input_token_cost",
    "cached_tokens": "cache_read_input_token_cost",
}
_UNKNOWN_MODEL = re.compile(r"(?i)(invalid|unknown) model|model.{0,80}(not found|not exist)")


def _keyless_endpoint(model: str) -> bool:
    """An OpenAI-compatible server of the user's own often needs no key."""
    custom = os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
    return model.startswith("openai/") and bool(custom) and not os.environ.get("OPENAI_API_KEY")


@cache
def _supported(model: str) -> list[str]:
    return litellm.get_supported_openai_params(model) or []


def unlogged() -> AbstractContextManager[None]:
    """LiteLLM writes up each call for its callbacks, even where there are none."""
    listeners = (
        *("callbacks", "success_callback", "failure_callback"),
        *("_async_success_callback", "_async_failure_callback"),
    )
    # Its switch is private, so we can do without it.
    switch = getattr(getattr(litellm, "_internal_context", None), "internal_sub_call", nullcontext)
    return nullcontext() if any(getattr(litellm, name, None) for name in listeners) else switch()


class HostedModels:
    def __init__(self, timeout_seconds: float) -> None:
        self._timeout = timeout_seconds
        self._prompt_only: set[tuple[str, bool]] = set()
        self._refused_tools: dict[str, int] = {}
        self._marks = CacheMarks()

    def check(self, model: str) -> None:
        try:
            litellm.get_llm_provider(model)
        except Exception:
            raise InputError(
                f"Unknown model {model!r}. Name it as PROVIDER/MODEL, such as openai/gpt-5, "
                "anthropic/claude-sonnet-4-5 or ollama_chat/qwen3."
            ) from None
        needs = litellm.validate_environment(model)
        keys = [name for name in needs["missing_keys"] if name.endswith("KEY")]
        if keys and not needs["keys_in_environment"] and not _keyless_endpoint(model):
            raise InputError(f"{model} needs a key. Set {' or '.join(keys)} and run again.")

    @staticmethod
    def _facts(model: str) -> Json:
        # The bundled table only: get_model_info would call some providers.
        costs = litellm.model_cost
        return dict(costs.get(model) or costs.get(model.partition("/")[2]) or {})

    def price(self, model: str) -> Price | None:
        facts = self._facts(model)
        if "input_cost_per_token" not in facts:
            return None
        return Price(
            input=facts["input_cost_per_token"] * 1e6,
            output=facts.get("output_cost_per_token", 0) * 1e6,
        )

    def max_output_tokens(self, question: Question) -> int:
        wanted = LONG_OUTPUT_TOKENS if question.long else OUTPUT_TOKENS
        # A model that we know nothing of may have a small context.
        return min(wanted, self._facts(question.model).get("max_output_tokens") or OUTPUT_TOKENS)

    async def send(self, question: Question) -> Reply:
        feature = (question.model, bool(question.tools))
        wanted = "tools" if question.tools else "response_format"
        count = len(question.tools)
        too_many = count >= self._refused_tools.get(question.model, count + 1)
        native = self._offers(question.model, wanted) and feature not in self._prompt_only
        native = native and not (too_many or question.through_prompt)
        start = time.monotonic()
        try:
            response = await self._complete(question, native)
        except Waiting:
            raise
        except Exception as error:
            status, message = getattr(error, "status_code", 500), str(error)[:500]
            if count and MALFORMED in message:
                # LiteLLM gives this fault of the model's as a server error.
                ending = Choices(finish_reason=MALFORMED)
                return self._read(question, ModelResponse(choices=[ending]), native)
            if status == 413 and _RATE_LIMIT.search(message):
                raise Retryable(message, _retry_after(error), throttled=True) from None
            if status == 413 or (status in (400, 422) and _OVERFLOW.search(message)):
                raise ContextOverflow(f"{question.model} cannot read it: {message}") from None
            about_tools = _FEATURE.search(message)
            counted = count > USUAL_TOOL_LIMIT or (about_tools and _TOO_MANY_TOOLS.search(message))
            if native and count and counted and status in (400, 422):
                self._refused_tools[question.model] = count
                return await self.send(question)
            wording = _PLAINLY_UNSUPPORTED if status == 500 else _UNSUPPORTED
            lacking = about_tools and wording.search(message)
            if native and lacking and status in (400, 404, 422, 500, 501):
                self._prompt_only.add(feature)
                return await self.send(question)
            raise _classified(question.model, status, message, error) from None
        seconds = time.monotonic() - start
        surcharge = self._cache_surcharge(question.model, response)
        return self._read(question, response, native).model_copy(
            update={"seconds": seconds, "cache_surcharge": surcharge}
        )

    def _takes_marks(self, model: str) -> bool:
        return needs_marks(model) and "cache_creation_input_token_cost" in self._facts(model)

    def _cache_surcharge(self, model: str, response: Any) -> float:
        if not self._takes_marks(model):
            return 0
        facts = self._facts(model)
        details = getattr(getattr(response, "usage", None), "prompt_tokens_details", None)
        return sum(
            tokens * (facts[cost] / facts["input_cost_per_token"] - 1)
            for name, cost in _CACHE_COSTS.items()
            if is_count(tokens := getattr(details, name, 0))
            and cost in facts
            and facts.get("input_cost_per_token")
        )

    def _read(self, question: Question, response: Any, native: bool) -> Reply:
        return _reply(question, response, native, self.max_output_tokens(question))

    def _offers(self, model: str, feature: str) -> bool:
        # `drop_params` would drop, in silence, what LiteLLM knows that the model lacks.
        return feature in _supported(model)

    async def _complete(self, question: Question, native: bool) -> Any:
        request = self._request(question, native)
        if self._takes_marks(question.model):
            request = self._marks.added(request, time.monotonic())
        with unlogged():
            return await litellm.acompletion(**request)

    def _request(self, question: Question, native: bool) -> Json:
        request: Json = {
            "model": question.model,
            "messages": question.messages,
            "temperature": question.temperature,
            "max_tokens": self.max_output_tokens(question),
            "timeout": self._timeout,
            # LiteLLM's own retries differ by provider, and some ignore Retry-After.
            "max_retries": 0,
            "drop_params": True,
        }
        if _keyless_endpoint(question.model):
            request["api_key"] = "none"
        if question.tools and native:
            offer = Offer(question.tools, question.model)
            request |= {"tools": offer.tools, "messages": offer.history(question.messages)}
        elif question.tools:
            listing = "\n".join(to_json(tool["function"]) for tool in question.tools)
            request["messages"] = prompted.with_tools(question.messages, listing)
        elif question.shape and native:
            schema = {"name": question.shape["title"], "schema": question.shape, "strict": True}
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif question.shape:
            request["messages"] = prompted.with_shape(question.messages, question.shape)
        return request

    async def close(self) -> None:
        await litellm.close_litellm_async_clients()  # type: ignore[no-untyped-call]
        # It keeps closed clients by the id of their loop, and would hand them to the next build.
        litellm.in_memory_llm_clients_cache.flush_cache()  # type: ignore[no-untyped-call]


def _reply(question: Question, response: Any, native: bool, most_tokens: int) -> Reply:
    if not response.choices:
        raise Retryable("the reply had no choices")
    choice = response.choices[0]
    text = choice.message.content or ""
    calls = [
        raw_call(call.function.name, call.function.arguments or "")
        for call in choice.message.tool_calls or []
    ]
    ending = (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason")
    extras = getattr(choice.message, "provider_specific_fields", None) or {}
    refused = extras.get("refusal") or getattr(choice.message, "refusal", None)
    endings: list[object] = [choice.finish_reason, ending, "refusal" if refused else None]
    if question.tools and ending == MALFORMED:
        calls.append(broken_call("", text, "malformed"))
    # Through the prompt, a model sees the tools as they are.
    offer = Offer(question.tools if native else [], question.model)
    said = bool(calls or text.strip())
    if not calls:
        # A server that fails to parse a native call leaves it in the text.
        functions = [tool["function"] for tool in offer.tools or question.tools]
        schemas = {each["name"]: each.get("parameters", {}) for each in functions}
        words, written = read_calls(text, schemas.__contains__, lambda name: schemas.get(name, {}))
        if not (words.strip() or written) and (
            why := why_silent(text, choice.finish_reason, ending)
        ):
            if question.role in SCORED:
                raise InfrastructureFailure(f"{question.model}: {why}")
            text, words, endings, said = "", "", ["incomplete"], False
        if question.tools:
            text, calls = words, written
    usage = getattr(response, "usage", None)
    given, made = (getattr(usage, name, 0) for name in ("prompt_tokens", "completion_tokens"))
    reply = Reply(
        text=storable(text),
        calls=[offer.restored(call) for call in calls],
        mode="native" if native else "prompt",
        served_by=response.model or question.model,
        input_tokens=given if is_count(given) else 0,
        output_tokens=made if is_count(made) else 0,
    )
    flaw = flaw_of(question, reply, endings, most_tokens, said=said)
    return reply.model_copy(update={"flaw": flaw}) if flaw else reply


def _classified(model: str, status: int, message: str, error: Exception) -> Exception:
    if status in (401, 403):
        return InputError(f"{model} refused the key. Check the key and its rights.\n{message}")
    if status == 404 or (status == 400 and _UNKNOWN_MODEL.search(message)):
        return InputError(f"The provider has no model {model}. Check its name.\n{message}")
    if status in (408, 409, 429) or status >= 500:
        return Retryable(message, _retry_after(error), throttled=status == 429)
    return InfrastructureFailure(f"{model} refused a call: {message}")


def _retry_after(error: Exception) -> float | None:
    headers = getattr(error, "litellm_response_headers", None) or getattr(
        getattr(error, "response", None), "headers", {}
    )
    value = {str(name).lower(): text for name, text in headers.items()}.get("retry-after", "")
    try:
        return float(value)
    except ValueError:
        try:
            return parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return None
