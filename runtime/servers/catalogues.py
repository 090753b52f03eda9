"""The servers that ship with goldcall."""

from pathlib import Path

from goldcall.runtime.folders import DATA
from goldcall.runtime.servers.entries import read_servers
from goldcall.schemas.servers import Server

WIDE = DATA / "catalogues" / "wide"


def servers_of(servers_file: Path | None, catalogue: str) -> list[Server]:
    """The user's servers, or else a catalogue's. The wide one holds the default one."""
    servers = read_servers(servers_file)
    if servers_file is None and catalogue == "wide":
        servers += [
            server.model_copy(update={"builtin": True})
            for file in sorted(WIDE.glob("*/mcp.json"))
            for server in read_servers(file)
        ]
    return servers
