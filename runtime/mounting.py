"""Offer tools to a model under names that providers accept, and map its calls back."""

import json
import re
from collections import Counter
from collections.abc import Iterable

from goldcall.runtime.files import within_limits
from goldcall.runtime.json_schema import inlined
from goldcall.runtime.models.messages import RawCall
from goldcall.schemas.items import Call, Fault, Reason
from goldcall.schemas.records import Json, digest, to_json
from goldcall.schemas.servers import Tool

MAX_NAME = 64
ACCEPTED_NAME = re.compile(rf"[A-Za-z_][A-Za-z0-9_-]{{0,{MAX_NAME - 1}}}")


class Mount:
    def __init__(self, tools: Iterable[Tool]) -> None:
        tools = list(tools)
        uses = Counter(tool.name for tool in tools)
        kept = {name for name, n in uses.items() if n == 1 and ACCEPTED_NAME.fullmatch(name)}
        self._tools: dict[str, Tool] = {}
        for tool in tools:
            name = tool.name
            if name not in kept:
                name = f"{tool.server}_{name}" if uses[name] > 1 else name
                name = re.sub(r"^(?![A-Za-z_])|[^A-Za-z0-9_-]", "_", name)
                if len(name) > MAX_NAME or name in kept or name in self._tools:
                    name = f"{name[: MAX_NAME - 9]}_{digest(tool.id)[:8]}"
            self._tools[name] = tool

    @property
    def functions(self) -> list[Json]:
        return [
            {
                "type": "function",
                "function": {
                    "name": name,
                    "description": tool.description,
                    "parameters": inlined(tool.input_schema),
                },
            }
            for name, tool in self._tools.items()
        ]

    def resolve(self, raw: RawCall) -> Call | Fault:
        tool = self._tools.get(raw.name)
        if tool is None:
            return Fault(reason=Reason.UNKNOWN_TOOL, detail=f"there is no tool {raw.name!r}")
        arguments = parse_arguments(raw.arguments)
        if arguments is None:
            detail = f"the arguments of {raw.name} are not a JSON object: {raw.arguments[:200]}"
            return Fault(reason=Reason.MALFORMED, detail=detail)
        return Call(server=tool.server, tool=tool.name, arguments=arguments)


def parse_arguments(text: str) -> Json | None:
    try:
        arguments = json.loads(text.strip() or "{}")
        # NaN and half a surrogate pair pass Python's parser, but no server's.
        json.dumps(arguments, allow_nan=False)
        to_json(arguments).encode()
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) and within_limits(arguments) else None
