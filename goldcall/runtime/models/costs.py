"""What a call costs, by LiteLLM's calculator: cache writes and long prompts have their prices."""

import litellm
from litellm.cost.batch.calculator import batch_cost_calculator
from litellm.exceptions import ModelNotMappedError
from litellm.llms.openai.data_residency import infer_openai_data_residency
from litellm.types.utils import PromptTokensDetailsWrapper, Usage

from goldcall.runtime.models.routes import Route
from goldcall.runtime.replies.providers import is_count
from goldcall.schemas.config import Price

BATCH_SHARE = 0.5
_WRITE, _READ = "cache_creation_input_token_cost", "cache_read_input_token_cost"


def usage(input_tokens: int, output_tokens: int, *, cache_writes: int = 0) -> Usage:
    return Usage(
        prompt_tokens=input_tokens,
        completion_tokens=output_tokens,
        total_tokens=input_tokens + output_tokens,
        prompt_tokens_details=PromptTokensDetailsWrapper(cache_creation_tokens=cache_writes),
    )


def most_usage(route: Route, input_tokens: int, output_tokens: int) -> Usage:
    """Some providers write a prompt to their cache unasked."""
    is_dearer = route.facts.get(_WRITE, 0) > route.facts.get("input_cost_per_token", 0)
    return usage(input_tokens, output_tokens, cache_writes=input_tokens if is_dearer else 0)


def cost_usd(route: Route, used: Usage, price: Price | None, *, batch: bool) -> float | None:
    """`price` is the user's. None where neither they nor LiteLLM know one."""
    if price:
        return _at_price(route, used, price) * (BATCH_SHARE if batch else 1)
    if route.is_free:
        return 0
    if not route.listed_as or not route.facts.keys() & {"input_cost_per_token", "tiered_pricing"}:
        return None
    region = infer_openai_data_residency(route.provider, route.endpoint)
    provider = route.provider if route.is_providers_own else None
    tier = route.setup.params.get("service_tier")
    try:
        if batch:
            parts = batch_cost_calculator(used, route.listed_as, provider, data_residency=region)
        else:
            parts = litellm.cost_per_token(
                route.listed_as,
                used.prompt_tokens,
                used.completion_tokens,
                custom_llm_provider=provider,
                usage_object=used,
                service_tier=tier,
                data_residency=region,
            )
    except (litellm.BadRequestError, ModelNotMappedError):
        return None
    return float(sum(parts))


def _at_price(route: Route, used: Usage, price: Price) -> float:
    """The cache's prices keep their proportion to the price of input."""
    tokens, listed = float(used.prompt_tokens), route.facts.get("input_cost_per_token")
    for name, cost in (("cache_creation_tokens", _WRITE), ("cached_tokens", _READ)):
        if listed and is_count(cached := getattr(used.prompt_tokens_details, name, 0)):
            tokens += cached * (route.facts.get(cost, listed) / listed - 1)
    return price.usd(max(0, tokens), used.completion_tokens)
