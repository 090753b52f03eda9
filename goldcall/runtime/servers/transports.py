"""Open the connection to a server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from mcp import StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from goldcall.runtime.servers.launch import Launch
from goldcall.runtime.servers.oauth import authorization
from goldcall.runtime.servers.remote import RemoteClient
from goldcall.runtime.servers.sandbox import stdio_parameters
from goldcall.runtime.servers.stdio import stdio_transport
from goldcall.runtime.servers.watch import Watch
from goldcall.schemas.servers import Transport


@asynccontextmanager
async def open_transport(launch: Launch, kind: Transport, watch: Watch) -> AsyncIterator[Any]:
    if kind == "stdio":
        yield stdio_transport(StdioServerParameters(**stdio_parameters(launch)), watch)
        return
    entry = launch.server.entry
    url, oauth = launch.filled(str(entry.url)), launch.server.options.oauth
    http = RemoteClient(
        launch,
        watch,
        legacy_sse=kind == "sse",
        headers={name: launch.filled(value) for name, value in entry.headers.items()},
        auth=await authorization(url, oauth, launch, watch) if oauth else None,
    )
    # The client bounds an event itself, as it does a body, so both fail in the same words.
    if kind == "sse":
        yield sse_client(url, httpx_client_factory=lambda *_, **__: http, max_sse_event_size=None)
        return
    async with http:
        yield streamable_http_client(url, http_client=http, max_sse_event_size=None)
