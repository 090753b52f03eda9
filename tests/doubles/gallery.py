"""A server on the official SDK with each kind of result, served on loopback in the test's loop."""

import asyncio
import secrets
import socket
from collections import Counter
from contextlib import asynccontextmanager, nullcontext
from typing import Annotated

import uvicorn
from mcp import types
from mcp.server import MCPServer
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    RefreshToken,
    construct_redirect_uri,
)
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.server.mcpserver import Elicit, ListRoots, Resolve, Sample
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import BaseModel

from goldcall.runtime.secrets import Secrets
from goldcall.runtime.servers.launch import Launch
from goldcall.runtime.servers.session import Session
from goldcall.schemas.config import Limits
from goldcall.schemas.servers import Server

QUESTION = types.SamplingMessage(role="user", content=types.TextContent(text="Why?"))
BLOCKS = {
    "text": types.TextContent(text="plain"),
    "image": types.ImageContent(data="AAAA", mime_type="image/png"),
    "other_image": types.ImageContent(data="BBBB", mime_type="image/png"),
    "audio": types.AudioContent(data="AAAA", mime_type="audio/wav"),
    "page": types.EmbeddedResource(resource=types.TextResourceContents(uri="a://b", text="page")),
    "blob": types.EmbeddedResource(
        resource=types.BlobResourceContents(uri="a://b", blob="AAAA", mime_type="application/pdf")
    ),
    "link": types.ResourceLink(uri="a://b", name="Sales", mime_type="text/csv"),
}


class Consent(BaseModel):
    sure: bool


def gallery(**settings):
    server = MCPServer("gallery", log_level="CRITICAL", **settings)

    @server.tool()
    async def show(kinds: list[str]) -> types.CallToolResult:
        blocks = [BLOCKS[kind] for kind in kinds]
        return types.CallToolResult(content=blocks, structured_content={"b": 1, "a": "é"})

    @server.tool(structured_output=False)
    async def repeat(times: int) -> str:
        return "x" * times

    @server.tool()
    async def whoami() -> str:
        return f"you are {get_access_token().token}"

    async def ask_person():
        return Elicit("Sure?", Consent)

    async def ask_model():
        return Sample([QUESTION], max_tokens=5)

    async def ask_roots():
        return ListRoots()

    @server.tool()
    async def elicitation(answer: Annotated[Consent, Resolve(ask_person)]) -> str:
        return "answered"

    @server.tool()
    async def sampling(answer: Annotated[types.CreateMessageResult, Resolve(ask_model)]) -> str:
        return "answered"

    @server.tool()
    async def roots(answer: Annotated[types.ListRootsResult, Resolve(ask_roots)]) -> str:
        return "answered"

    return server


def app_of(server, kind):
    any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    if kind == "sse":
        return server.sse_app(sse_path="/mcp", transport_security=any_host)
    return server.streamable_http_app(json_response=kind == "json", transport_security=any_host)


class Issuer:
    """An authorization server that consents at once. A refresh token works only once."""

    def __init__(self):
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}
        self.counts = Counter()

    def protect(self, origin, kind="http", *, registers=True):
        settings = AuthSettings(
            issuer_url=origin,
            resource_server_url=f"{origin}/mcp",
            validate_token_resource=False,
            client_registration_options=ClientRegistrationOptions(enabled=registers),
        )
        return app_of(gallery(auth=settings, auth_server_provider=self), kind)

    def enrol(self, client_id, secret, redirect):
        self.clients[client_id] = OAuthClientInformationFull(
            client_id=client_id,
            client_secret=secret,
            redirect_uris=[redirect],
            scope="read",
            token_endpoint_auth_method="client_secret_post",
        )

    def issue(self, client_id, grant):
        self.counts[grant] += 1
        access, refresh = secrets.token_hex(12), secrets.token_hex(12)
        self.access[access] = AccessToken(token=access, client_id=client_id, scopes=[])
        self.refresh[refresh] = RefreshToken(token=refresh, client_id=client_id, scopes=[])
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        code, self.scopes = secrets.token_hex(12), params.scopes
        given = params.model_dump() | {"scopes": [], "client_id": client.client_id}
        self.codes[code] = AuthorizationCode(code=code, expires_at=2**40, **given)
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, authorization_code):
        return self.codes.pop(authorization_code, None)

    async def exchange_authorization_code(self, client, authorization_code):
        return self.issue(client.client_id, "code")

    async def load_refresh_token(self, client, refresh_token):
        self.counts["reused"] += refresh_token not in self.refresh
        return self.refresh.pop(refresh_token, None)

    async def exchange_refresh_token(self, client, refresh_token, scopes):
        return self.issue(client.client_id, "refresh")

    async def load_access_token(self, token):
        return self.access.get(token)


@asynccontextmanager
async def serving(make_app):
    """Yields the URL of `make_app(origin)`."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        config = uvicorn.Config(make_app(origin), log_config=None, ws="none")
        server = uvicorn.Server(config)
        server.capture_signals = nullcontext
        config.load()
        server.lifespan = config.lifespan_class(config)
        # Not `serve`, whose polling would add a quarter of a second to each test.
        await server.startup([listener])
        try:
            yield f"{origin}/mcp"
        finally:
            server.servers[0].close()
            for connection in list(server.server_state.connections):
                connection.transport.abort()
            tasks = list(server.server_state.tasks)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await server.lifespan.shutdown()


@asynccontextmanager
async def connected(folder, entry, **limits):
    """A session that shares nothing in memory with any other, as after a restart."""
    server = Server(name="gallery", entry=entry, folder=folder)
    variables = {"workspace": str(folder / "workspace")}
    session = Session(Launch(server, folder, variables, {}, Limits(**limits), Secrets()))
    try:
        await session.started()
        yield session
    finally:
        await session.close()
