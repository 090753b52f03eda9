"""The built-in servers whose process can serve one execution after another.

Each is known, from the source of this very version, to hold nothing in memory but what is named
here. On a fresh copy of its seed it is then as good as a new one, which takes a second to start.
"""

import re
from typing import NamedTuple

from goldcall.schemas.items import Call
from goldcall.schemas.servers import Server

MOST_USES = 50
"""A short-lived server seldom collects its garbage, which may hold processes and files."""


class Reuse(NamedTuple):
    forget: str = ""
    """The tool that empties its memory."""
    lasting: str = ""
    """A pattern for the calls after which it must end."""

    def is_ended_by(self, call: Call) -> bool:
        return bool(self.lasting and re.search(self.lasting, str(call), re.IGNORECASE))


_BY_PACKAGE = {
    "npm:@bitbonsai/mcpvault@0.16.0": Reuse(),
    "npm:@modelcontextprotocol/server-filesystem@2026.8.31": Reuse(),
    "npm:@modelcontextprotocol/server-memory@2026.8.31": Reuse(),
    "pypi:mcp-server-git@2026.10.19": Reuse(),
    # Some pragmas hold for the whole process.
    "pypi:mcp-server-sqlite@2025.4.25": Reuse(lasting="append_insight|pragma"),
    "pypi:mcpgex@0.1.4": Reuse(forget="clear_test_cases"),
    "pypi:todo-txt-mcp@1.0.2": Reuse(forget="reload_todos"),
}


def reuse_of(server: Server) -> Reuse | None:
    is_known = server.builtin and server.has_workspace
    return _BY_PACKAGE.get(server.options.package) if is_known else None
