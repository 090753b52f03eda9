"""One running MCP server, seen through the virtual root."""

import asyncio
import json
import logging
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError

from goldcall.runtime.prompts import shorten
from goldcall.runtime.servers.launch import Launch
from goldcall.runtime.servers.transports import open_transport
from goldcall.schemas.errors import InfrastructureFailure
from goldcall.schemas.records import Json, digest, storable, to_json

MAX_RESULT_CHARACTERS = 200_000
MAX_TOOLS = 10_000
MAX_RESOURCES = 10
STDERR_TAIL_BYTES = 800

# The SDK logs a traceback for each line of junk; we report such a server ourselves.
logging.getLogger("mcp").addHandler(logging.NullHandler())
logging.getLogger("mcp").propagate = False

# The SDK raises these as if the server had answered them; an HTTP 429 or 5xx is the first.
_FROM_TRANSPORT = re.compile(
    r"Server returned an error response|Session terminated|Not Found$|Unexpected content type"
    r"|Failed to parse (SSE|JSON)"
)

T = TypeVar("T")


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: map_strings(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [map_strings(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


class Session:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.printed_junk = False
        self._ready: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._stop = asyncio.Event()
        self._error: BaseException | None = None
        # The SDK's connection must be opened and closed by one task.
        self._owner = asyncio.create_task(self._hold())

    @property
    def _client(self) -> Client:
        return self._ready.result()

    @property
    def version(self) -> str:
        info = self._client.server_info
        return info.version if info else ""

    async def started(self) -> None:
        seconds = self.launch.limits.start_seconds
        either: list[asyncio.Future[Any]] = [self._ready, self._owner]
        await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        if not self._ready.done():
            raise self._failure(
                f"did not start ({_describe(self._error)})"
                if self._owner.done()
                else f"did not answer within {seconds:g} s of starting (limits.start_seconds)"
            )

    async def close(self) -> None:
        self._stop.set()
        if not self._ready.done():
            self._owner.cancel()
        await asyncio.wait([self._owner])

    async def _hold(self) -> None:
        async def on_message(message: object) -> None:
            self.printed_junk |= isinstance(message, Exception)

        try:
            async with (
                open_transport(self.launch) as transport,
                Client(
                    transport, cache=None, validate_tool_results=False, message_handler=on_message
                ) as client,
            ):
                self._ready.set_result(client)
                await self._stop.wait()
        except Exception as error:
            self._error = error

    def _failure(self, what: str) -> InfrastructureFailure:
        message = f"server {self.launch.server.name!r} {what}"
        if self.printed_junk:
            message += "; it printed text that is not MCP on stdout"
        with suppress(OSError), (self.launch.folder / "stderr").open("rb") as errors:
            # Read more than is shown, so that no secret is cut in two before it is hidden.
            errors.seek(max(0, errors.seek(0, 2) - 10 * STDERR_TAIL_BYTES))
            if tail := self._outward(errors.read().decode(errors="replace")).strip():
                message += f". Its stderr ends:\n{tail[-STDERR_TAIL_BYTES:]}"
        return InfrastructureFailure(self._outward(message))

    def _outward(self, text: str) -> str:
        virtual = text.replace(self.launch.variables["workspace"], self.launch.server.root)
        return storable(self.launch.secrets.hide(virtual))

    def _inward(self, text: str) -> str:
        if not self.launch.server.has_workspace:
            return text
        root, real = re.escape(self.launch.server.root), self.launch.variables["workspace"]
        return re.sub(rf"(?<![\w.]){root}(?![\w-])", lambda _: real, text)

    async def _request(self, what: str, request: Awaitable[T]) -> T:
        """Lets through only an MCPError that the server itself answered with."""
        seconds = self.launch.limits.call_seconds
        try:
            return await asyncio.wait_for(request, seconds)
        except (TimeoutError, RequestTimeoutError):
            raise self._failure(f"hung for {seconds:g} s in {what} (limits.call_seconds)") from None
        except ConnectionClosedError:
            raise self._failure(f"died in {what}") from None
        except MCPError as error:
            if self.launch.server.entry.url and _FROM_TRANSPORT.match(str(error)):
                raise self._failure(f"failed in {what} ({error})") from None
            raise
        except Exception as error:
            raise self._failure(f"failed in {what} ({_describe(error)})") from None

    async def list_tools(self) -> list[Json]:
        tools: list[Json] = []
        cursors: list[str | None] = [None]
        while True:
            try:
                page = await self._request(
                    "tools/list", self._client.list_tools(cursor=cursors[-1])
                )
            except MCPError as error:
                raise self._failure(f"would not list its tools ({error})") from None
            tools += [tool.model_dump(mode="json", exclude_none=True) for tool in page.tools]
            if not page.next_cursor:
                return [map_strings(tool, self._outward) for tool in tools]
            if page.next_cursor in cursors or max(len(tools), len(cursors)) > MAX_TOOLS:
                raise self._failure(f"lists tools without end, or more than {MAX_TOOLS:,}")
            cursors.append(page.next_cursor)

    async def call(self, tool: str, arguments: Json) -> tuple[str, bool]:
        """The result as text, and whether the server marked it as an error."""
        try:
            result = await self._request(
                tool, self._client.call_tool(tool, map_strings(arguments, self._inward))
            )
        except MCPError as error:
            return self._outward(str(error)), True
        text = "\n".join(_as_text(block.model_dump(mode="json")) for block in result.content)
        if not text.strip() and result.structured_content is not None:
            text = to_json(result.structured_content)
        return shorten(self._outward(text), MAX_RESULT_CHARACTERS), result.is_error

    async def read_resources(self) -> dict[str, str]:
        found: dict[str, str] = {}
        if self._client.server_capabilities.resources is None:
            return found
        with suppress(MCPError):
            listed = await self._request("resources/list", self._client.list_resources())
            for resource in listed.resources[:MAX_RESOURCES]:
                uri = str(resource.uri)
                read = await self._request(uri, self._client.read_resource(uri))
                found[uri] = self._outward(json.dumps(read.model_dump(mode="json")["contents"]))
        return found


def _as_text(block: Json) -> str:
    inner = block.get("resource") or block
    if isinstance(inner.get("text"), str):
        return str(inner["text"])
    payload = inner.get("data") or inner.get("blob")
    identity = digest(payload) if payload else inner.get("uri")
    return f"[{block['type']} {inner.get('mime_type') or ''} {identity}]"


def _describe(error: BaseException | None) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__
