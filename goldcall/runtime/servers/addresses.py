"""Tell addresses on the public internet from those of this machine and its networks."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2

LOCAL_NAMES = ("localhost", "local", "internal", "home.arpa")
# All else in IPv6 is local, reserved, or IPv4 in another form.
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Tunnels and protocol assignments. Which of them Python calls global depends on its version.
_SPECIAL = [
    ip_network(each)
    for each in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")
]


def refusal(url: str, *, resolve: bool = True) -> str:
    """Why a URL that a stranger gave may not be contacted; empty where it may.

    A name that does not resolve passes, since `public_only` checks each connection again.
    With `resolve` off nothing is looked up, and only the URL's own text is judged.
    """
    try:
        # The client's own parser, so that the host judged is the host contacted.
        parsed = httpx2.URL(url)
        host = parsed.raw_host.decode("ascii")
    except (httpx2.InvalidURL, ValueError):
        return "the address is not a valid URL"
    if parsed.scheme not in ("http", "https"):
        return "the address is not http or https"
    if (reason := host_refusal(host, [])) or not resolve:
        return reason
    with suppress(OSError, UnicodeError):
        return host_refusal(host, addresses_of(host))
    return ""


def addresses_of(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(each[4][0]) for each in found))


def host_refusal(host: str, addresses: list[str]) -> str:
    name = host.lower().rstrip(".")
    if not name or "%" in name:
        return "the address has no valid host"
    if (literal := _literal(name)) is not None:
        if not _is_public(literal):
            return f"{host} is not a public address"
    elif any(f".{name}".endswith(f".{local}") for local in LOCAL_NAMES):
        return f"{host} is not a public address"
    for address in addresses:
        if not _is_public(ip_address(address)):
            return f"{host} resolves to {address}, which is not a public address"
    return ""


def _literal(host: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(host)
    # The C library also reads 127.1, 0x7f.0.0.1 and 2130706433.
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))
    return None


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if address in _NAT64:
        # An IPv6-only network reaches every IPv4 host this way.
        return _is_public(IPv4Address(address.packed[-4:]))
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return (
        address.is_global and not address.is_multicast and not any(address in n for n in _SPECIAL)
    )
