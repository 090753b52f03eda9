import asyncio
import socket
import time
import webbrowser
from urllib.parse import parse_qsl

import httpx2
import pytest
from doubles.gallery import Issuer, connected, serving
from starlette.responses import JSONResponse
from starlette.routing import Route

from goldcall.runtime.servers import oauth
from goldcall.schemas.errors import InfrastructureFailure

HIDDEN = ("you are [secret]", False)


class Person:
    def __init__(self):
        self.links, self.seconds, self.at_terminal = [], 0, True

    def follow(self, link):
        self.links.append(link)
        time.sleep(self.seconds)
        httpx2.get(link, follow_redirects=True, trust_env=False)


@pytest.fixture(autouse=True)
def person(tmp_path, monkeypatch):
    person = Person()
    monkeypatch.setenv("GOLDCALL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(webbrowser, "open", person.follow)
    monkeypatch.setattr(oauth, "has_terminal", lambda: person.at_terminal)
    return person


@pytest.fixture
def issuer():
    return Issuer()


@pytest.fixture
def whoami(tmp_path):
    async def call(url, options=True, **limits):
        entry = {"url": url, "goldcall": {"oauth": options}}
        async with connected(tmp_path, entry, **limits) as session:
            return await session.call("whoami", {})

    return call


@pytest.mark.parametrize("kind", ["http", "sse"])
async def test_one_sign_in_and_one_refresh_serve_many_sessions(
    issuer, person, whoami, tmp_path, capsys, kind
):
    async with serving(lambda origin: issuer.protect(origin, kind)) as url:
        assert await asyncio.gather(*(whoami(url) for _ in range(3))) == [HIDDEN] * 3
        assert len(person.links) == 1
        assert "code_challenge_method=S256" in capsys.readouterr().err
        person.at_terminal = False
        for _ in range(2):
            issuer.access.clear()
            assert await asyncio.gather(*(whoami(url) for _ in range(3))) == [HIDDEN] * 3
    assert +issuer.counts == {"code": 1, "refresh": 2}
    (kept,) = (tmp_path / "cache").rglob("*.sqlite3")
    assert (kept.stat().st_mode & 0o777, kept.parent.stat().st_mode & 0o777) == (0o600, 0o700)


async def test_a_token_is_refreshed_within_a_session_until_it_is_revoked(issuer, person, tmp_path):
    async with serving(issuer.protect) as url:
        entry = {"url": url, "goldcall": {"oauth": True}}
        async with connected(tmp_path, entry) as session:
            issuer.access.clear()
            assert await session.call("whoami", {}) == HIDDEN
            assert session.launch.secrets.hide(*issuer.refresh) == "[secret]"
        person.at_terminal = False
        async with connected(tmp_path, entry) as session:
            issuer.access.clear()
            issuer.refresh.clear()
            with pytest.raises(InfrastructureFailure, match="`goldcall crawl` in a terminal"):
                await session.call("whoami", {})


async def test_a_slow_person_does_not_use_up_the_time_to_start(issuer, person, whoami):
    person.seconds = 1.6
    async with serving(issuer.protect) as url:
        assert await whoami(url, start_seconds=1.5) == HIDDEN


async def test_each_way_to_have_no_token_says_what_to_do(issuer, person, whoami):
    async with serving(lambda origin: issuer.protect(origin, registers=False)) as url:
        with pytest.raises(InfrastructureFailure, match=r'401.*"goldcall": {"oauth": true}'):
            await whoami(url, False)
        with pytest.raises(InfrastructureFailure, match=r"takes no new clients.*client_id"):
            await whoami(url)
        person.at_terminal = False
        with pytest.raises(InfrastructureFailure, match="`goldcall crawl` in a terminal"):
            await whoami(url)
    assert person.links == []


def with_client_credentials(issuer, origin):
    """The SDK's authorization server lacks this grant, so it is put in front."""
    app = issuer.protect(origin, registers=False)
    sdk_token = next(route.app for route in app.routes if route.path == "/token")
    metadata = {
        "issuer": origin,
        "authorization_endpoint": f"{origin}/authorize",
        "token_endpoint": f"{origin}/token",
        "code_challenge_methods_supported": ["S256"],
        "grant_types_supported": ["authorization_code", "client_credentials"],
        "token_endpoint_auth_methods_supported": ["client_secret_post"],
    }

    async def token(request):
        body = await request.body()
        form = dict(parse_qsl(body.decode()))

        async def again():
            return {"type": "http.request", "body": body}

        if form["grant_type"] != "client_credentials":
            return lambda scope, _, send: sdk_token(scope, again, send)
        if form.get("client_secret") != "open-sesame":
            return JSONResponse({"error": "invalid_client"}, 401)
        if form["client_id"] != "robot":
            return JSONResponse({"error": "unauthorized_client"}, 400)
        return JSONResponse(issuer.issue("robot", "credentials").model_dump(exclude_none=True))

    app.routes[:0] = [
        Route("/.well-known/oauth-authorization-server", JSONResponse(metadata)),
        Route("/token", token, methods=["POST"]),
    ]
    return app


async def test_client_credentials_need_no_person(issuer, person, whoami, monkeypatch):
    person.at_terminal = False
    monkeypatch.setenv("MINE", "open-sesame")
    robot = {"client_id": "robot", "client_secret": "${MINE}"}
    async with serving(lambda origin: with_client_credentials(issuer, origin)) as url:
        assert [await whoami(url, robot), await whoami(url, robot)] == [HIDDEN] * 2
        assert issuer.counts == {"credentials": 1}
        issuer.access.clear()
        assert await whoami(url, robot) == HIDDEN
        with pytest.raises(InfrastructureFailure, match="invalid_client"):
            await whoami(url, {"client_id": "other", "client_secret": "wrong"})


async def test_a_given_client_that_may_not_use_credentials_signs_in(issuer, person, whoami):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    issuer.enrol("app", "open-sesame", f"http://127.0.0.1:{port}/callback")
    app = {"client_id": "app", "client_secret": "open-sesame", "scope": "read"}
    async with serving(lambda origin: with_client_credentials(issuer, origin)) as url:
        assert await whoami(url, app | {"redirect_port": port}) == HIDDEN
        person.at_terminal = False
        issuer.access.clear()
        assert await whoami(url, app | {"redirect_port": port}) == HIDDEN
    assert (+issuer.counts, issuer.scopes) == ({"code": 1, "refresh": 1}, ["read"])
