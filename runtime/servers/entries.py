"""Read an `mcp.json`, and the default catalogue that is one."""

import os
import re
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from urllib.parse import parse_qsl

from goldcall.runtime.files import parse_as, parse_json, read_text
from goldcall.runtime.folders import DATA
from goldcall.runtime.secrets import SECRET_NAME
from goldcall.schemas.errors import InputError
from goldcall.schemas.servers import Server, ServerEntry

DEFAULT_CATALOGUE = DATA / "catalogues" / "default" / "mcp.json"
# The seed workspaces' dates lead up to this moment.
CATALOGUE_NOW = datetime(2026, 3, 18, 10, 30, tzinfo=UTC)
PATH_OPTIONS = ("workspace", "recipe", "install", "map", "trials")
VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")
OWN_VARIABLES = ("workspace", "install")


def read_servers(path: Path | None) -> list[Server]:
    file = path or DEFAULT_CATALOGUE
    document = parse_json(read_text(file), file)
    listed = None
    if isinstance(document, dict):
        listed = next((v for k, v in document.items() if k.lower() in ("mcpservers", "servers")), 0)
    if not listed or not isinstance(listed, dict):
        raise InputError(
            f'{file}: no servers. Write {{"mcpServers": {{"NAME": {{"command": ..., "args": '
            "[...]}}}."
        )
    servers = []
    for name, entry in listed.items():
        if isinstance(entry, dict) and entry.get("disabled") is True:
            continue
        place = f"{file}: server {name!r}"
        server = Server(
            name=name,
            entry=parse_as(ServerEntry, entry, place),
            folder=file.absolute().parent,
            builtin=path is None,
        )
        _check(server, place)
        servers.append(server)
    return servers


def _texts(entry: ServerEntry) -> list[str]:
    single = [entry.command or "", entry.url or "", entry.cwd or ""]
    reset = entry.goldcall.reset or []
    return [*single, *entry.args, *entry.env.values(), *entry.headers.values(), *reset]


def _check(server: Server, place: str) -> None:
    for option in PATH_OPTIONS:
        relative = getattr(server.options, option)
        if relative is None:
            continue
        path, folder = server.folder / relative, option in ("workspace", "install")
        if not (path.is_dir() if folder else path.is_file()):
            raise InputError(
                f"{place}: goldcall.{option}: there is no {'folder' if folder else 'file'} {path}. "
                "Give a path relative to this file."
            )
    uses_workspace = any("${workspace}" in text for text in _texts(server.entry))
    # A sandboxed server starts in its workspace.
    if server.has_seed and not (uses_workspace or server.options.sandbox):
        raise InputError(
            f"{place}: has a workspace but never uses ${{workspace}}, so its tools would write to "
            'your real files. Put ${workspace} in its "args", "env" or "cwd".'
        )
    own = {"workspace": server.has_workspace, "install": bool(server.options.install)}
    for text in _texts(server.entry):
        for match in VARIABLE.finditer(text):
            name = match[1]
            if name in own and not own[name]:
                raise InputError(f'{place}: uses ${{{name}}}. Add "goldcall": {{"{name}": PATH}}.')
            if name not in own and name not in os.environ and match[2] is None:
                raise InputError(f"{place}: uses ${{{name}}}, which is not set. Export it.")


def expand(text: str, own: dict[str, str]) -> str:
    return VARIABLE.sub(lambda m: own.get(m[1]) or os.environ.get(m[1]) or m[2] or "", text)


def secret_values(server: Server) -> list[str]:
    """The credentials in an entry: written out, or taken from the environment."""
    entry = server.entry
    named = [*entry.env.items(), *entry.headers.items()]
    for args in (entry.args, entry.goldcall.reset or []):
        named += [pair for pair in pairwise(args) if pair[0].startswith("-")]
        named += [(m[1], m[2]) for arg in args if (m := re.match(r"([\w-]+)(?:=|: )(.+)", arg))]
    found = []
    for text in _texts(entry):
        named += parse_qsl(text.partition("?")[2])
        found += re.findall(r"://[^/:@\s]*:([^/@\s]+)@", expand(text, {}))
    found += [
        expand(value, {})
        for name, value in named
        if SECRET_NAME.search(name) and not any(f"${{{own}}}" in value for own in OWN_VARIABLES)
    ]
    return found
