"""The servers that ship with goldcall."""

from collections.abc import Collection, Sequence
from pathlib import Path

from goldcall.runtime.files import suggestion
from goldcall.runtime.folders import DATA
from goldcall.runtime.servers.entries import read_servers
from goldcall.schemas.creation import CreationItem
from goldcall.schemas.errors import InputError
from goldcall.schemas.servers import Server

WIDE = DATA / "catalogues" / "wide"


def servers_of(
    servers_file: Path | None, catalogue: str | list[str], only: Collection[str] | None = None
) -> list[Server]:
    """The user's servers, or else a catalogue's. The wide one holds the default one."""
    if servers_file is None and isinstance(catalogue, list):
        found = {server.name: server for server in servers_of(None, "wide", catalogue)}
        if unknown := [name for name in catalogue if name not in found]:
            known = [server.name for server in servers_of(None, "wide")]
            hint = suggestion(unknown[0], known)
            raise InputError(f"catalogue names {unknown[0]!r}, which is not built in. {hint}")
        return [found[name] for name in dict.fromkeys(catalogue)]
    servers = read_servers(servers_file, only)
    if servers_file is None and catalogue == "wide":
        servers += [
            server.model_copy(update={"builtin": True})
            for file in sorted(WIDE.glob("*/mcp.json"))
            if only is None or file.parent.name in only
            for server in read_servers(file)
        ]
    return servers


def creation_servers(items: Sequence[CreationItem], servers_file: Path | None) -> list[Server]:
    """The real servers of these items. A release's own commands are never run unless the user
    points at them. One that the user's file lacks is left out, unless it is built in."""
    if not items:
        return []
    named = {item.server for item in items}
    builtin = {server.name: server for server in servers_of(None, "wide", named)}
    found = {
        item.server: builtin[item.server]
        for item in items
        if item.builtin and item.server in builtin
    }
    if servers_file:
        found |= {each.name: each for each in read_servers(servers_file, named)}
    elif foreign := sorted({i.server for i in items if not (i.builtin and i.server in builtin)}):
        raise InputError(
            f"The creation track uses servers outside the built-in catalogue "
            f"({', '.join(foreign)}), which run only with your consent. Pass --servers with your "
            "own mcp.json, or read the release's servers/mcp.json and pass that."
        )
    return list(found.values())
