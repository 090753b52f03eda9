"""An MCP Registry on loopback: `GET /v0.1/servers`, as the published API describes it."""

import json
import threading
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

OFFICIAL = "io.modelcontextprotocol.registry/official"
MAX_LIMIT = 100


@dataclass
class Answer:
    status: int = 200
    body: object = None
    headers: dict = field(default_factory=dict)


def package(kind, identifier, version="1.0.0", **more):
    named = {"registryType": kind, "identifier": identifier, "version": version}
    return named | {"transport": {"type": "stdio"}} | more


def remote(url, kind="streamable-http", **more):
    return {"type": kind, "url": url} | more


def entry(name, *ways, status="active", updated="2026-01-01T00:00:00Z", latest=True, **more):
    server = {"name": name, "description": "A server.", "version": "1.0.0"}
    server["packages"] = [way for way in ways if "registryType" in way]
    server["remotes"] = [way for way in ways if "registryType" not in way]
    official = {"status": status, "publishedAt": updated, "updatedAt": updated, "isLatest": latest}
    return {"server": server | more, "_meta": {OFFICIAL: official}}


def crowd(count):
    """Of each ten, two could be started, and eight give one other reason each."""
    key = [{"name": "API_KEY", "isRequired": True, "isSecret": True}]
    folder = [{"type": "positional", "valueHint": "folder", "isRequired": True}]
    about = ["Query a SQL database", "Weather forecasts by city", "Read and write files"]

    def one(n):
        ways, more = [
            ([package("pypi", f"server-{n}")], {}),
            ([remote(f"https://s{n}.example.com/mcp")], {}),
            ([package("npm", f"server-{n}", environmentVariables=key)], {}),
            ([package("npm", f"server-{n}", packageArguments=folder)], {}),
            ([package("oci", f"docker.io/maker/server-{n}:1")], {}),
            ([package("pypi", f"server-{n}")], {"status": "deprecated"}),
            ([package("pypi", f"server-{n}")], {"status": "deleted"}),
            ([package("pypi", f"Server_{n - 7}")], {}),
            ([], {"packages": "none"}),
            ([], {}),
        ][n % 10]
        return entry(f"io.github.maker{n:06}/server", *ways, description=about[n % 3], **more)

    return [one(n) for n in range(count)]


def unsteady(number, query, page):
    """Throttles, and gives pages that are empty or that lead back to themselves."""
    cursor = query.get("cursor")
    if number % 7 == 3:
        return Answer(429, {"title": "Too Many Requests"}, {"Retry-After": "0"})
    if cursor and number % 11 == 5:
        # Cursors are opaque, so this is a new one for the same place.
        return Answer(body={"servers": [], "metadata": {"nextCursor": f"{cursor}#{number}"}})
    if cursor and number % 13 == 8:
        return Answer(body=page | {"metadata": {"nextCursor": cursor}})
    return None


def _key(listed):
    return f"{listed['server']['name']}:{listed['server']['version']}"


class Registry(ThreadingHTTPServer):
    def __init__(self, entries=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.path = "/v0.1/servers"
        self.now = datetime(2026, 2, 1, tzinfo=UTC)
        self.fault = lambda number, query, page: None
        self.queries, self.entries = [], []
        self.publish(*entries)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def publish(self, *entries):
        self.entries = sorted({_key(e): e for e in (*self.entries, *entries)}.values(), key=_key)

    def page(self, query):
        since, limit = query.get("updated_since"), int(query.get("limit", 30))
        start = bisect_right(self.entries, query.get("cursor", "").partition("#")[0], key=_key)
        found = []
        for listed in self.entries[start:]:
            official = listed["_meta"][OFFICIAL]
            hidden = official["status"] == "deleted" and query.get("include_deleted") != "true"
            if official["updatedAt"] <= since if since else hidden:
                continue
            if official["isLatest"] or query.get("version") != "latest":
                found.append(listed)
            if len(found) == limit:
                return {"servers": found, "metadata": {"count": limit, "nextCursor": _key(listed)}}
        return {"servers": found, "metadata": {"count": len(found)}}

    def answer(self, target):
        query = dict(parse_qsl(urlsplit(target).query))
        self.queries.append(query)
        if urlsplit(target).path != self.path:
            return Answer(404, {"title": "Not Found"})
        if not 1 <= int(query.get("limit", 30)) <= MAX_LIMIT:
            return Answer(422, {"title": "Unprocessable Entity"})
        page = self.page(query)
        return self.fault(len(self.queries), query, page) or Answer(body=page)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = self.server.answer(self.path)
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in ({"Content-Length": len(body)} | answer.headers).items():
            self.send_header(name, str(value))
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body)

    def date_time_string(self, timestamp=None):
        return format_datetime(self.server.now, usegmt=True)

    def log_message(self, *arguments):
        pass
