"""A reply can come with status 200 and still be no answer: empty, cut off or refused."""

import re

from goldcall.runtime.models.messages import Flaw, ModelRequest, Reply
from goldcall.runtime.models.prompted import find_object
from goldcall.runtime.replies.endings import MALFORMED, why_silent
from goldcall.runtime.replies.json_calls import CUT_OFF
from goldcall.runtime.replies.python_calls import closing

ASKINGS = 4
"""A flaw that comes so many times in a row is no accident."""
# A second try would raise the score of a model under test.
SCORED = ("eval", "maker")
# Providers count tokens in their own ways.
NEARLY_ALL = 0.9
# As OpenAI, Anthropic and Gemini say it. LiteLLM takes it for a rate limit or a bad request.
NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low|credits are depleted")
_STOCK_REFUSAL = re.compile(
    r"(?i)(I['’]m |I am )?(sorry[,.] )?(but )?I (can['’]?t|cannot|won['’]t|am unable to) "
    r"(help|assist|comply)( you)? with (that|this)( request)?\.?"
)


def flaw_of(
    request: ModelRequest,
    reply: Reply,
    endings: list[object],
    most_tokens: int,
    *,
    said: bool,
    silence: str,
) -> Flaw | None:
    """`endings` are the provider's reasons for stopping. An empty list of calls is `said` too."""
    if request.role in SCORED:
        return Flaw(what=silence.removeprefix("the reply "), may_be_own=False) if silence else None
    if request.tools and MALFORMED in endings:
        return None
    text = reply.text.strip()
    if why_silent("", *endings):
        # Some servers report no usage.
        is_early = 0 < reply.output_tokens < NEARLY_ALL * most_tokens
        ran_on = said and "length" in endings and not is_early
        return Flaw(what="was stopped by the provider", may_be_own=ran_on)
    if not said:
        # Some models end their turn in silence once a tool has answered.
        return Flaw(what="was empty", may_be_own=request.messages[-1]["role"] == "tool")
    # Not every provider says that it cut a reply off.
    if any(_is_cut_off(call.arguments) for call in reply.calls):
        return Flaw(what="was cut off in a call", may_be_own=True)
    if request.shape and (_is_cut_off(text) or find_object(text) is None):
        return Flaw(what="held no whole JSON object", may_be_own=True)
    may_decline = request.role == "panel" and not request.has_gold_call
    if not (reply.calls or may_decline) and _STOCK_REFUSAL.fullmatch(text):
        return Flaw(what="was a stock refusal", may_be_own=True)
    return None


def _is_cut_off(text: str) -> bool:
    """JSON that is closed and still invalid is the model's own mistake."""
    return text.startswith(f"{CUT_OFF}: ") or (text.startswith("{") and closing(text, 0) is None)
