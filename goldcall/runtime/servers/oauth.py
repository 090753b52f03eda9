"""Sign in to a server through the SDK, which also refreshes tokens, under a lock in its store."""

import json
import os
import re
import sys
from functools import partial
from pathlib import Path

import httpx2
from filelock import AsyncFileLock, Timeout
from mcp.client.oauth import (
    AuthorizationRequiredError,
    Challenge,
    FileOAuthStore,
    OAuthApp,
    OAuthError,
    PreRegistrationRequiredError,
    RegisteredClient,
    ServerSettings,
    StoreKey,
    UserAuth,
    authorize_in_browser,
    client_credentials,
)

from goldcall.runtime.folders import cache_folder
from goldcall.runtime.secrets import Secrets
from goldcall.runtime.servers.launch import Launch
from goldcall.runtime.servers.remote import RemoteClient
from goldcall.runtime.servers.watch import Watch
from goldcall.schemas.records import digest
from goldcall.schemas.servers import OAuth

SIGN_IN_SECONDS = 300
_STORED_SECRET = re.compile(r'"(?:\w+_token|client_secret)":\s*("(?:[^"\\]|\\.)*")')
# A server lists the grants that it has, which this one client may not be allowed.
_GRANT_NOT_ALLOWED = ("unauthorized_client", "unsupported_grant_type")


class _HidingStore(FileOAuthStore):
    """Every token passes through here before it is used."""

    def __init__(self, folder: Path, secrets: Secrets) -> None:
        super().__init__(folder, encryption_key=None)
        self._secrets = secrets

    async def get(self, key: StoreKey) -> str | None:
        return self._noted(await super().get(key))

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None
    ) -> bool:
        return await super().compare_and_set(key, expected, self._noted(value), ttl)

    def _noted(self, value: str | None) -> str | None:
        self._secrets.add(map(json.loads, _STORED_SECRET.findall(value or "")))
        return value


def has_terminal() -> bool:
    # By descriptor, since a progress display puts an object of its own in sys.stderr.
    return os.isatty(2)


async def authorization(url: str, options: OAuth, launch: Launch, watch: Watch) -> UserAuth:
    client_id, secret, scope = (
        launch.filled(text or "")
        for text in (options.client_id, options.client_secret, options.scope)
    )
    launch.secrets.add([secret])
    if secret and not client_id:
        raise OAuthError('"oauth" has a "client_secret", so give it a "client_id" too')
    folder = _token_folder(url)
    sign_in = partial(_sign_in, launch.server.name, folder, watch)

    def auth_with(settings: ServerSettings) -> UserAuth:
        app = OAuthApp(
            "goldcall",
            store=_HidingStore(folder, launch.secrets),
            authorization_handler=sign_in if has_terminal() else None,
            server_settings={url: settings},
            http_client_factory=partial(RemoteClient, launch, watch),
        )
        # Tokens that were given to another client, or for other scopes, are not used.
        return app.auth(url, user_id="local", account=digest(client_id, scope))

    scopes, loopback = scope.split() or None, f"http://127.0.0.1:{options.redirect_port}"
    registering = auth_with(
        ServerSettings(scopes=scopes, redirect_uri=f"{loopback}/{{issuer_hash}}/callback")
    )
    if not client_id:
        return registering
    found = await registering.discover()
    issuer = found.authorization_server
    client = RegisteredClient(
        issuer=issuer.issuer, client_id=client_id, client_secret=secret or None
    )
    if secret and "client_credentials" in (issuer.model_dump().get("grant_types_supported") or ()):
        unattended = auth_with(
            ServerSettings(
                client=client,
                grant=client_credentials,
                scopes=scopes or found.scopes,
                resource=found.resource,
            )
        )
        try:
            await unattended.get_access_token()
            return unattended
        except OAuthError as error:
            if error.error_code not in _GRANT_NOT_ALLOWED:
                raise
    return auth_with(
        ServerSettings(
            client=client,
            scopes=scopes,
            # Its owner registered this address beforehand, so it cannot depend on the issuer.
            redirect_uri=f"{loopback}/callback",
            allow_fixed_redirect_uri=True,
        )
    )


def _token_folder(url: str) -> Path:
    host = re.sub(r"[^\w.-]", "_", httpx2.URL(url).host, flags=re.ASCII)[:100]
    folder = cache_folder("oauth") / f"{host}-{digest(url)}"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


async def _sign_in(
    name: str, folder: Path, watch: Watch, auth: UserAuth, challenge: Challenge | None
) -> None:
    """One link for all sessions and processes: the others wait, and take its outcome."""
    lock = AsyncFileLock(folder / "sign-in.lock", mode=0o600)
    with watch.waiting_for_person():
        try:
            await lock.acquire(blocking=False)
        except Timeout:
            async with lock:
                return
        try:
            print(f"Server {name!r} needs you to sign in.", file=sys.stderr)
            await authorize_in_browser(auth, challenge, timeout=SIGN_IN_SECONDS)
        finally:
            await lock.release()


def explained(error: OAuthError) -> str:
    """The SDK's own advice is for a programmer."""
    if isinstance(error, AuthorizationRequiredError):
        return "it needs you to sign in: run `goldcall crawl` in a terminal, with the same servers"
    if isinstance(error, PreRegistrationRequiredError):
        return (
            f"{error.issuer} takes no new clients: register one there with the redirect "
            'http://127.0.0.1:PORT/callback, and give "oauth" its "client_id" and "redirect_port"'
        )
    if error.reason == "insecure_server_url":
        return "OAuth needs an https URL, except on this machine"
    return f"OAuth: {error}"
