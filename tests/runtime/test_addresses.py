import random
import socket
from ipaddress import ip_network

import pytest
from doubles.gallery import app_of, connected, gallery, serving
from starlette.responses import RedirectResponse, Response

from goldcall.runtime.servers import addresses
from goldcall.runtime.servers.addresses import refusal
from goldcall.schemas.errors import InfrastructureFailure

PRIVATE = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 "
PRIVATE += "192.0.0.0/24 192.168.0.0/16 198.18.0.0/15 224.0.0.0/4 240.0.0.0/4"
REFUSED = 'not a public address, and the entry has "public_only"'


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """Each name's answers, one for each look-up; the last is repeated. No other name resolves."""
    answers = {}

    def resolve(host, port, *_, **__):
        name = host.decode() if isinstance(host, bytes) else host
        if name == "127.0.0.1":
            found = [name]
        elif name in answers:
            found = answers[name].pop(0) if answers[name][1:] else answers[name][0]
        else:
            raise socket.gaierror("unknown name")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (each, port or 0)) for each in found]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return answers


@pytest.fixture
def loopback_is_public(monkeypatch):
    """So that a server of the test's can play the public one. 127.0.0.2 plays the private one."""
    monkeypatch.setattr(addresses, "_is_public", lambda address: str(address) == "127.0.0.1")


@pytest.fixture
def private():
    try:
        listener = socket.create_server(("127.0.0.2", 0))
    except OSError:
        pytest.skip("this machine has one loopback address")
    with listener:
        yield listener.getsockname()[1]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_private_address_is_refused_in_every_spelling():
    draw = random.Random(6)
    for network in map(ip_network, PRIVATE.split() * 10):
        address = network[draw.randrange(network.num_addresses)]
        number, (a, b, c, d) = int(address), address.packed
        hosts = [address, f"{address}.", number, hex(number), f"0{number:o}"]
        hosts += [f"{a}.{number % 2**24}", f"0{a:o}.{b:#x}.{c}.{d}", f"example.com@{address}"]
        hosts += [f"[{prefix}{address}]" for prefix in ("::ffff:", "::", "64:ff9b::")]
        hosts.append(f"[2002:{a:x}{b:02x}:{c:x}{d:02x}::1]")
        for host in hosts:
            assert refusal(f"http://{host}:80/mcp", resolve=False), host


def test_local_names_and_other_schemes_are_refused():
    hosts = "localhost LOCALHOST. a.localhost nas.local db.internal [::1] [::] [fe80::1%25eth0]"
    hosts += " [fd00::1] [fec0::1] [ff0e::1] [2001::1] %31%32%37.0.0.1 [:: "
    urls = [f"https://{host}/mcp" for host in hosts.split()]
    for url in [*urls, "file:///a", "ws://example.com", "example.com", "http://", "", "http://\0"]:
        assert refusal(url, resolve=False), url


def test_a_name_is_judged_by_all_of_its_addresses(names):
    names |= {"good.example": [["8.8.8.8", "2606:4700::1"]], "mixed.example": [["8.8.8.8", "::1"]]}
    allowed = ["good.example", "unknown.example", "8.8.8.8", "[64:ff9b::8.8.8.8]", "notlocal"]
    assert [refusal(f"https://{host}/mcp") for host in allowed] == [""] * 5
    assert "resolves to ::1" in refusal("https://mixed.example/mcp")
    assert refusal("https://mixed.example/mcp", resolve=False) == ""


async def start(folder, url, kind=None, **options):
    entry = {"url": url, "type": kind, "goldcall": {"public_only": True, **options}}
    async with connected(folder, entry):
        pass


@pytest.mark.parametrize("kind", ["http", "sse"])
async def test_no_connection_is_made_to_a_private_address(tmp_path, names, private, kind):
    names["inside.example"] = [["127.0.0.2"]]
    for host in ("127.0.0.2", "inside.example"):
        with pytest.raises(InfrastructureFailure, match=REFUSED):
            await start(tmp_path, f"http://{host}:{private}/mcp", kind)


async def test_the_address_checked_is_the_one_used(tmp_path, names, loopback_is_public):
    hosts = []

    def recording(_):
        real = app_of(gallery(), "http")

        async def app(scope, receive, send):
            hosts.append(dict(scope.get("headers", [])).get(b"host"))
            await real(scope, receive, send)

        return app

    names["shop.example"] = [["127.0.0.1"], ["127.0.0.2"]]
    async with serving(recording) as url:
        entry = {"url": url.replace("127.0.0.1", "shop.example"), "goldcall": {"public_only": True}}
        async with connected(tmp_path, entry) as session:
            with pytest.raises(InfrastructureFailure, match=REFUSED):
                await session.list_tools()
    assert [host.split(b":")[0] for host in hosts if host] == [b"shop.example"]


@pytest.mark.parametrize("way", ["redirect", "endpoint", "discovery"])
async def test_a_public_server_cannot_lead_to_a_private_one(
    tmp_path, names, loopback_is_public, private, monkeypatch, way
):
    monkeypatch.setenv("GOLDCALL_CACHE", str(tmp_path))
    monkeypatch.setattr("goldcall.runtime.servers.oauth.has_terminal", lambda: True)
    names["inside.example"] = [["127.0.0.2"]]
    inside = f"https://inside.example:{private}/mcp"
    endpoint = Response(f"event: endpoint\ndata: {inside}\n\n", media_type="text/event-stream")
    challenge = Response(None, 401, {"www-authenticate": f'Bearer resource_metadata="{inside}"'})
    response, kind, said = {
        "redirect": (RedirectResponse(inside), "http", "not followed"),
        "endpoint": (endpoint, "sse", "endpoint is on another origin"),
        "discovery": (challenge, "http", REFUSED),
    }[way]

    async def app(scope, receive, send):
        if scope["type"] == "http":
            await response(scope, receive, send)

    async with serving(lambda _: app) as url:
        with pytest.raises(InfrastructureFailure, match=said):
            await start(tmp_path, url, kind, oauth=way == "discovery")
