"""Offer tools to a model under names that providers accept, and map its calls back."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache

from goldcall.runtime.files import within_limits
from goldcall.runtime.json_schema import inlined
from goldcall.runtime.models.messages import RawCall
from goldcall.schemas.items import Call, Fault, Reason
from goldcall.schemas.records import Json, digest
from goldcall.schemas.servers import Tool

MAX_NAME = 64
ACCEPTED_NAME = re.compile(rf"[A-Za-z_][A-Za-z0-9_-]{{0,{MAX_NAME - 1}}}")
_STRICT = json.JSONEncoder(ensure_ascii=False, allow_nan=False)
_QUALIFIED = re.compile(r"mcp__(.+?)__(.+)|([^/]*)/(.+)")


class Mount:
    def __init__(
        self, tools: Iterable[Tool], *, lenient: bool = False, gold: Iterable[Tool] = ()
    ) -> None:
        """`lenient` is for answers made elsewhere, where the tools went by other names.

        With no tools it takes any name, and tries first those that the `gold` calls.
        """
        self._lenient = lenient
        tools = list(tools)
        self._open = lenient and not tools
        if self._open:
            tools = list({tool.id: tool for tool in gold}.values())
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
                    "parameters": _parameters(tool),
                },
            }
            for name, tool in self._tools.items()
        ]

    def name_of(self, tool_id: str) -> str:
        """The name under which a tool is offered. Raises KeyError if it is not mounted."""
        return self._names[tool_id]

    def knows(self, name: str) -> bool:
        # What counts as a call must not depend on the gold.
        return not self._open and bool(self._fitting(name))

    def schema_of(self, name: str) -> Json:
        return next(map(_parameters, self._fitting(name)), {})

    def resolve(self, raw: RawCall) -> Call | Fault:
        fitting = self._fitting(raw.name)
        if len(fitting) == 1:
            server, name = fitting[0].server, fitting[0].name
        elif fitting and not self._open:
            ids = " or ".join(tool.id for tool in fitting)
            return Fault(reason=Reason.UNKNOWN_TOOL, detail=f"{raw.name!r} could be {ids}")
        elif not raw.name:
            detail = f"a call that names no tool: {raw.arguments[:200]}"
            return Fault(reason=Reason.MALFORMED, detail=detail)
        elif self._open:
            server, name = _split(raw.name)
        elif parse_arguments(raw.arguments) is None:
            detail = f"the call to {raw.name} cannot be read: {raw.arguments[:200]}"
            return Fault(reason=Reason.MALFORMED, detail=detail)
        else:
            return Fault(reason=Reason.UNKNOWN_TOOL, detail=f"there is no tool {raw.name!r}")
        arguments = parse_arguments(raw.arguments)
        if arguments is None:
            detail = f"the arguments of {raw.name} are not a JSON object: {raw.arguments[:200]}"
            return Fault(reason=Reason.MALFORMED, detail=detail)
        return Call(server=server, tool=name, arguments=arguments)

    def _fitting(self, name: str) -> list[Tool]:
        if tool := self._tools.get(name):
            return [tool]
        if not self._lenient:
            return []
        if found := self._aliases.get(name):
            return found
        # A plain item does not say which server has its tools, so any may be named.
        return [tool for tool in self._aliases.get(_split(name)[1], []) if not tool.server]

    @cached_property
    def _names(self) -> dict[str, str]:
        return {tool.id: name for name, tool in self._tools.items()}

    @cached_property
    def _aliases(self) -> dict[str, list[Tool]]:
        """A tool's own name wins over another's qualified name, and that over a respelling."""
        own: dict[str, list[Tool]] = {}
        qualified: dict[str, list[Tool]] = {}
        respelt: dict[str, list[Tool]] = {}
        for tool in self._tools.values():
            own.setdefault(tool.name, []).append(tool)
            joined = f"{tool.server}__{tool.name}"
            names = (tool.id, joined, f"mcp__{joined}")
            for name in names:
                qualified.setdefault(name, []).append(tool)
            for name in (tool.name, *names):
                if "." in name:
                    respelt.setdefault(name.replace(".", "_"), []).append(tool)
        return respelt | qualified | own


def _parameters(tool: Tool) -> Json:
    parameters: Json = json.loads(_inlined_text(tool.schema_text))
    return parameters


@lru_cache(maxsize=8192)
def _inlined_text(schema: str) -> str:
    """As text, so that each caller gets a copy of its own."""
    return json.dumps(inlined(json.loads(schema)))


def _split(name: str) -> tuple[str, str]:
    found = _QUALIFIED.fullmatch(name)
    return (found[1] or found[3], found[2] or found[4]) if found else ("", name)


def parse_arguments(text: str) -> Json | None:
    try:
        arguments = json.loads(text.strip() or "{}")
        # NaN and half a surrogate pair pass Python's parser, but no server's.
        _STRICT.encode(arguments).encode()
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) and within_limits(arguments) else None
