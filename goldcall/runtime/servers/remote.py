"""The HTTP client for a server behind a URL: bounded in what it reads and where it connects."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from functools import cache
from typing import Any

import httpx2

from goldcall.runtime.servers import addresses
from goldcall.runtime.servers.launch import Launch
from goldcall.runtime.servers.watch import MAX_MESSAGE_BYTES, TOO_LARGE, Watch

_THROUGH_LAST_EVENT = re.compile(rb"(?s).*(?:\n\r?\n|\r\r)")
_ENDPOINT_EVENT = re.compile(rb"event: ?endpoint\r?\ndata: ?(\S+)\r?\n")
# Loading the certificates takes 40 ms, and OAuth makes a client for each request.
_tls = cache(httpx2.create_ssl_context)


class RemoteClient(httpx2.AsyncClient):
    def __init__(
        self, launch: Launch, watch: Watch, *, legacy_sse: bool = False, **settings: Any
    ) -> None:
        super().__init__(
            verify=_tls(),
            timeout=httpx2.Timeout(launch.limits.start_seconds, read=None),
            # With a transport of its own it also uses no proxy, which would resolve names unseen.
            transport=_PublicOnly(watch) if launch.server.options.public_only else None,
            # A hook, since OAuth reads some responses that `send` never returns.
            event_hooks={"response": [self._bound]},
            **settings,
        )
        self._watch, self._legacy_sse = watch, legacy_sse

    async def _bound(self, response: httpx2.Response) -> None:
        response.stream = _Bounded(response, self._watch)
        response.headers.pop("content-encoding", None)

    async def send(self, request: httpx2.Request, **settings: Any) -> httpx2.Response:
        response = await super().send(request, **settings)
        if request.method == "POST" or self._legacy_sse:
            self._watch.http_status = response.status_code
        if self._legacy_sse and response.is_error:
            # The SDK would only log it, and wait for the answer on the event stream.
            self._watch.give_up(f"it answered HTTP {response.status_code}")
        return response


class _Bounded(httpx2.AsyncByteStream):
    """A body, or each event of a stream, is counted after it is decompressed."""

    def __init__(self, response: httpx2.Response, watch: Watch) -> None:
        request, self._watch = response.request, watch
        self._source = httpx2.Response(
            response.status_code, headers=response.headers, stream=response.stream, request=request
        )
        self._is_read_by_event = (
            response.is_success
            and request.method != "DELETE"
            and "text/event-stream" in request.headers.get("accept", "")
            and response.headers.get("content-type", "").lower().startswith("text/event-stream")
        )

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size, edge, head = 0, b"", b""
        async with aclosing(self._source.aiter_bytes()) as chunks:
            async for chunk in chunks:
                size += len(chunk)
                if size > MAX_MESSAGE_BYTES:
                    self._watch.give_up(TOO_LARGE)
                    raise httpx2.ReadError(TOO_LARGE)
                # The blank line that ends an event may lie across two chunks.
                joined = edge + chunk
                if self._is_read_by_event and (ended := _THROUGH_LAST_EVENT.match(joined)):
                    size = len(joined) - ended.end()
                edge = joined[-2:]
                if self._is_read_by_event and len(head) < 4096:
                    head += chunk[:4096]
                    self._check_endpoint(head)
                yield chunk

    def _check_endpoint(self, head: bytes) -> None:
        """The SDK will not post to another origin either, but then it hangs."""
        if event := _ENDPOINT_EVENT.search(head):
            url = self._source.request.url
            named = url.join(event[1].decode(errors="replace"))
            if (named.scheme, named.netloc) != (url.scheme, url.netloc):
                self._watch.give_up(
                    f"its SSE endpoint is on another origin, {named.netloc.decode()}"
                )

    async def aclose(self) -> None:
        await self._source.aclose()


class _PublicOnly(httpx2.AsyncHTTPTransport):
    """Connects to the very address that it checked, so a second DNS answer changes nothing."""

    def __init__(self, watch: Watch) -> None:
        super().__init__(verify=_tls())
        self._watch = watch

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        host = request.url.raw_host.decode("ascii")
        self._refuse(addresses.refusal(str(request.url), resolve=False))
        try:
            found = await asyncio.to_thread(addresses.addresses_of, host)
        except (OSError, UnicodeError) as error:
            raise httpx2.ConnectError(f"{host} does not resolve ({error})") from None
        self._refuse(addresses.host_refusal(host, found))
        for address in found[:-1]:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return await super().handle_async_request(_sent_to(address, request))
        return await super().handle_async_request(_sent_to(found[-1], request))

    def _refuse(self, reason: str) -> None:
        if reason:
            self._watch.give_up(f'{reason}, and the entry has "public_only"')
            raise httpx2.ConnectError(reason)


def _sent_to(address: str, request: httpx2.Request) -> httpx2.Request:
    """The Host header, and the name that the certificate must have, stay those of the URL."""
    return httpx2.Request(
        request.method,
        request.url.copy_with(host=address),
        headers=request.headers,
        stream=request.stream,
        extensions={**request.extensions, "sni_hostname": request.url.raw_host.decode("ascii")},
    )
