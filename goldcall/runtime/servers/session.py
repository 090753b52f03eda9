"""One running MCP server, seen through the virtual root."""

import asyncio
import json
import logging
import re
import tempfile
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

from mcp import Client
from mcp.client.oauth import OAuthError
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError
from mcp.types import INTERNAL_ERROR, INVALID_PARAMS

from goldcall.runtime.disk import require_room
from goldcall.runtime.prompts import shorten
from goldcall.runtime.servers.content import result_text
from goldcall.runtime.servers.copies import WorkspaceCopy
from goldcall.runtime.servers.credentials import names_credential_file
from goldcall.runtime.servers.launch import Launch
from goldcall.runtime.servers.listed_tools import as_listed, tolerate_untidy_tools
from goldcall.runtime.servers.oauth import explained
from goldcall.runtime.servers.sandbox import is_sandboxed
from goldcall.runtime.servers.transports import open_transport
from goldcall.runtime.servers.watch import Watch
from goldcall.schemas.errors import InfrastructureFailure, ProtocolError
from goldcall.schemas.records import Json, digest, map_strings, storable, to_json
from goldcall.schemas.servers import VIRTUAL_ROOT, Transport

MAX_RESULT_CHARACTERS = 200_000
MAX_INSTRUCTION_CHARACTERS = 8000
MAX_TOOLS = 10_000
STDERR_SHOWN_CHARACTERS = 800
CLOSE_SECONDS = 10
# How a server that speaks only SSE answers a POST, by the specification.
NOT_STREAMABLE = (400, 404, 405)
# These are not the tool's answer, even with a JSON-RPC error for a body.
NOT_SERVED = (401, 408, 429, 502, 503, 504)

# The SDK logs a traceback for each line of junk; we report such a server ourselves.
logging.getLogger("mcp").addHandler(logging.NullHandler())
logging.getLogger("mcp").propagate = False

# The SDK raises these as if the server had answered them; an HTTP 429 or 5xx is the first.
_FROM_TRANSPORT = re.compile(
    r"Server returned an error response|Session terminated|Not Found$|Unexpected content type"
    r"|Failed to parse (SSE|JSON)|SSE stream failed|Redirect to .* not followed|Session not found"
    r"|HTTP request failed|server answered a request with 202"
)

_NOT_FOUND = re.compile("No such file|No module named|Cannot find (module|package)")

RESOURCE_NOT_FOUND, SERVER_ERROR = -32002, -32000
RESERVED_CODES = range(-32768, SERVER_ERROR)

T = TypeVar("T")


def _refuses(error: MCPError, arguments: Json) -> bool:
    """Whether a JSON-RPC error says no to these arguments, as older revisions of MCP let it."""
    if error.code in RESERVED_CODES and error.code != INTERNAL_ERROR:
        return error.code in (INVALID_PARAMS, RESOURCE_NOT_FOUND)
    # SDKs send whatever a tool throws under a general code, so only its words can tell.
    texts = (str(value) for value in arguments.values())
    return any(re.search(rf"(?<!\w){re.escape(t)}(?!\w)", str(error)) for t in texts if len(t) > 2)


class Session:
    def __init__(self, launch: Launch, copy: WorkspaceCopy | None = None) -> None:
        self.launch = launch
        self.printed_junk = False
        self.copy = copy or WorkspaceCopy(launch.workspace)
        self.uses = 0
        """How many executions it has served."""
        self.doubts = 0
        """Reasons not to use it again: requests with no answer, or with a trace in its memory."""
        self.transport: Transport = launch.server.transport
        """Once it has started, the one that is really used."""
        self._watch = Watch()
        self._first_try = ""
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
        return self.outward(info.version) if info else ""

    @property
    def instructions(self) -> str:
        text = self.outward(self._client.instructions or "").strip()
        return shorten(text, MAX_INSTRUCTION_CHARACTERS)

    async def started(self) -> None:
        seconds = self.launch.limits.start_seconds
        await self._watch.wait(seconds, self._ready, self._owner)
        require_room(self.launch.folder)
        if self._ready.done():
            return
        if self._owner.done() or self._watch.fault.done():
            failure = self._failure(f"did not start ({self._first_try}{self._why(self._error)})")
            raise InfrastructureFailure(f"{failure}{self._real_place(str(failure))}")
        raise self._failure(
            f"did not answer within {seconds:g} s of starting (limits.start_seconds)"
        )

    async def close(self) -> None:
        self._stop.set()
        if self._ready.done():
            # A remote server may never answer the request that ends its session.
            await asyncio.wait([self._owner], timeout=CLOSE_SECONDS)
        self._owner.cancel()
        await asyncio.wait([self._owner])

    async def _hold(self) -> None:
        await self._connect()
        may_be_sse = self.transport == "http" and self.launch.server.entry.type is None
        ended = self._ready.done() or self._stop.is_set() or self._watch.fault.done()
        if may_be_sse and not ended and self._watch.http_status in NOT_STREAMABLE:
            self._first_try = f"as streamable HTTP: {self._why(self._error)}; as SSE: "
            self.transport, self._watch.http_status = "sse", 0
            await self._connect()
        elif self.transport == "stdio" and not ended:
            # Servers on an old SDK die of the request for discovery, which they do not know.
            self._watch.stderr_tail = b""
            await self._connect(legacy=True)

    async def _connect(self, *, legacy: bool = False) -> None:
        async def on_message(message: object) -> None:
            self.printed_junk |= isinstance(message, Exception) and self.transport == "stdio"

        try:
            async with (
                open_transport(self.launch, self.transport, self._watch) as transport,
                # With no callback for sampling, elicitation or roots, the SDK offers none of
                # them, and answers a server that asks anyway with an error.
                Client(
                    transport,
                    # SSE is older than discovery, and its servers may drop a client that tries it.
                    mode="legacy" if legacy or self.transport == "sse" else "auto",
                    cache=None,
                    validate_tool_results=False,
                    message_handler=on_message,
                    middleware=[tolerate_untidy_tools],
                ) as client,
            ):
                self._error = None
                self._ready.set_result(client)
                await self._stop.wait()
        except Exception as error:
            self._error = error

    def _why(self, error: BaseException | None) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        status, fault = self._watch.http_status, self._watch.fault
        if status == 401 and not self.launch.server.options.oauth:
            return (
                'it answered HTTP 401. To sign in, add "goldcall": {"oauth": true} to its entry; '
                'or give a valid token in its "headers"'
            )
        if fault.done():
            return fault.result()
        if isinstance(error, OAuthError):
            return explained(error)
        if isinstance(error, MCPError) and status >= 400:
            return f"HTTP {status}, {error}"
        return str(error) or type(error).__name__

    def _failure(self, what: str) -> InfrastructureFailure:
        message = f"server {self.launch.server.name!r} {what}"
        if self.printed_junk:
            message += "; it printed text that is not MCP on stdout"
        if tail := self.outward(self._watch.stderr_tail.decode(errors="replace")).strip():
            message += f". Its stderr ends:\n{tail[-STDERR_SHOWN_CHARACTERS:]}"
        return InfrastructureFailure(self.outward(message))

    def _real_place(self, message: str) -> str:
        """Some servers refuse a folder for where it is, which the virtual root hides."""
        server, root = self.launch.server, self.launch.server.root
        if is_sandboxed(server) and not server.options.install and _NOT_FOUND.search(message):
            return '\nIn its sandbox it sees only the paths under "sandbox": {"read": [...]}.'
        if root not in message or self.launch.variables["workspace"] == root:
            return ""
        return (
            f"\n{root} stands for a copy of the seed under {tempfile.gettempdir()}. "
            "If the server refuses that place, set TMPDIR to a folder that it accepts."
        )

    def outward(self, text: str, given: str = "") -> str:
        virtual = text.replace(self.launch.variables["workspace"], self.launch.server.root)
        # A path that climbs out of the workspace shows the folder above it.
        virtual = virtual.replace(str(self.launch.folder), VIRTUAL_ROOT)
        if install := self.launch.variables.get("install"):
            virtual = virtual.replace(install, "/install")
        return storable(self.launch.secrets.hide(virtual, given))

    def _inward(self, text: str) -> str:
        if not self.launch.server.has_workspace:
            return text
        root, real = re.escape(self.launch.server.root), self.launch.variables["workspace"]
        return re.sub(rf"(?<![\w.]){root}(?![\w-])", lambda _: real, text)

    async def _request(self, what: str, request: Awaitable[T]) -> T:
        """Lets through only an MCPError that the server itself answered with."""
        seconds = self.launch.limits.call_seconds
        self._watch.http_status = 0
        self.doubts += 1
        answer = asyncio.ensure_future(request)
        try:
            await self._watch.wait(seconds, answer)
        finally:
            answer.cancel()
            await asyncio.gather(answer, return_exceptions=True)
        # What a tool says on a full disk is no answer to the call.
        require_room(self.launch.folder)
        error = None if answer.cancelled() else answer.exception()
        if not answer.cancelled() and error is None:
            self.doubts -= 1
            return answer.result()
        if not self._watch.fault.done():
            if error is None or isinstance(error, TimeoutError | RequestTimeoutError):
                raise self._failure(f"hung for {seconds:g} s in {what} (limits.call_seconds)")
            if isinstance(error, ConnectionClosedError):
                raise self._failure(f"died in {what}")
            if isinstance(error, MCPError) and not self._is_from_transport(error):
                raise error
        raise self._failure(f"failed in {what} ({self._why(error)})")

    def _is_from_transport(self, error: MCPError) -> bool:
        return self.transport != "stdio" and (
            self._watch.http_status in NOT_SERVED or bool(_FROM_TRANSPORT.match(str(error)))
        )

    async def list_tools(self) -> list[Json]:
        tools: dict[str, Json] = {}
        cursors: list[str | None] = [None]
        while max(len(tools), len(cursors)) <= MAX_TOOLS:
            try:
                page = await self._request(
                    "tools/list", self._client.list_tools(cursor=cursors[-1])
                )
            except MCPError as error:
                # An empty string is a cursor, though some servers mean the end by it.
                if cursors[-1] == "":
                    break
                raise self._failure(f"would not list its tools ({error})") from None
            listed = (as_listed(t.model_dump(mode="json", exclude_none=True)) for t in page.tools)
            tools |= {digest(tool): tool for tool in listed}
            # None is the end, and a cursor that was followed before has nothing more to give.
            if page.next_cursor in cursors:
                break
            cursors.append(page.next_cursor)
        else:
            raise self._failure(f"lists tools without end, or more than {MAX_TOOLS:,}")
        offered = (tool for tool in tools.values() if self.launch.server.entry.offers(tool["name"]))
        # A key that a description shows is an example, and part of the tool's digest.
        return [map_strings(tool, lambda s: self.outward(s, given=s)) for tool in offered]

    async def call(self, tool: str, arguments: Json) -> tuple[str, bool]:
        """The result as text, and whether the server marked it as an error."""
        if names_credential_file(arguments):
            return "Error: access denied. That file holds credentials.", True
        sent = map_strings(arguments, self._inward)
        try:
            result = await self._request(tool, self._client.call_tool(tool, sent))
        except MCPError as error:
            answer = self.outward(str(error), to_json(arguments))
            if _refuses(error, sent):
                return answer, True
            failure = self._failure(f"failed in {tool} (JSON-RPC error {error.code}, {error})")
            thrown = ProtocolError(*failure.args)
            thrown.answer = answer
            raise thrown from None
        text = self.outward(result_text(result), to_json(arguments))
        return shorten(text, MAX_RESULT_CHARACTERS), result.is_error

    async def list_resources(self, most: int) -> list[str]:
        uris, cursors = list[str](), list[str | None]([None])
        with suppress(MCPError):
            while self._client.server_capabilities.resources is not None:
                listing = self._client.list_resources(cursor=cursors[-1])
                page = await self._request("resources/list", listing)
                uris += (str(each.uri) for each in page.resources)
                if page.next_cursor in cursors or max(len(uris), len(cursors)) >= most:
                    break
                cursors.append(page.next_cursor)
        return uris[:most]

    async def read_resources(self, uris: list[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for uri in uris:
            with suppress(MCPError):
                read = await self._request(uri, self._client.read_resource(uri))
                contents = read.model_dump(mode="json")["contents"]
                found[uri] = json.dumps(map_strings(contents, self.outward))
        return found
