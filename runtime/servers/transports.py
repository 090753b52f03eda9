"""Open the connection to a server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from goldcall.runtime.servers.launch import Launch
from goldcall.runtime.servers.sandbox import stdio_parameters


@asynccontextmanager
async def open_transport(launch: Launch) -> AsyncIterator[Any]:
    entry = launch.server.entry
    if entry.url:
        timeout = httpx2.Timeout(launch.limits.start_seconds, read=None)
        headers = {name: launch.filled(value) for name, value in entry.headers.items()}
        async with httpx2.AsyncClient(headers=headers, timeout=timeout) as http:
            yield streamable_http_client(launch.filled(entry.url), http_client=http)
        return
    with (launch.folder / "stderr").open("w") as errors:
        yield stdio_client(stdio_parameters(launch), errlog=errors)
