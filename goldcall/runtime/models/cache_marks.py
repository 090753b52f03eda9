"""Claude caches a prompt only up to a mark, and charges more for writing than for not caching."""

from collections import OrderedDict

from goldcall.schemas.records import Json, to_json

ROUTES = ("anthropic", "azure_ai", "bedrock", "openrouter", "vertex_ai")
LIFE_SECONDS = 300
# Most prefixes are sent once or twice, and marking those would only add to the bill.
UNMARKED_USES = 2


def needs_marks(model: str) -> bool:
    route = model.partition("/")[0] if "/" in model else "anthropic"
    return route in ROUTES and "claude" in model.lower()


def _marked(part: Json) -> Json:
    return part | {"cache_control": {"type": "ephemeral"}}


class CacheMarks:
    def __init__(self) -> None:
        self._uses: OrderedDict[int, tuple[int, float]] = OrderedDict()

    def added(self, request: Json, now: float) -> Json:
        """With a mark after the tools and after the system prompt, where they keep coming back."""
        tools, messages = request.get("tools"), list(request["messages"])
        prefix = to_json([request["model"], tools, request.get("response_format")])
        if tools and self._recurs(prefix, now):
            request = request | {"tools": [*tools[:-1], _marked(tools[-1])]}
        if messages[0]["role"] == "system" and self._recurs(prefix + to_json(messages[0]), now):
            messages[0] = _marked(messages[0])
        if messages[-1]["role"] == "tool":
            # An agent's next turn repeats all of this one.
            messages[-1] = _marked(messages[-1])
        return request | {"messages": messages}

    def _recurs(self, prefix: str, now: float) -> bool:
        while self._uses and next(iter(self._uses.values()))[1] < now - LIFE_SECONDS:
            self._uses.popitem(last=False)
        uses, _ = self._uses.pop(hash(prefix), (0, now))
        self._uses[hash(prefix)] = (uses + 1, now)
        return uses >= UNMARKED_USES
