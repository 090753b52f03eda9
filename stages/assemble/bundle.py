"""What a release carries so that its servers can be run elsewhere."""

import re
import shutil
from itertools import pairwise
from pathlib import Path

from goldcall.runtime.secrets import SECRET_NAME, Secrets
from goldcall.runtime.servers.entries import VARIABLE, secret_values
from goldcall.runtime.servers.install import lock_files
from goldcall.runtime.servers.workspace import copy_seed
from goldcall.schemas.records import Json, pretty_json
from goldcall.schemas.servers import Server

# What may be left of a value once its ${VARIABLES} are taken out; their defaults stay in.
_NO_VALUE = re.compile(r"(Bearer |Basic |/[\w-]+\.\w+)?")
_PLAIN_ARGUMENT = re.compile(r"(?!.*[A-Za-z0-9]{20})[\w./@-]*(==[\d.]+)?")
_PLAIN_URL = re.compile(r"(https?://[\w.:-]+)?(/mcp|/sse)?/?")
_LOCAL_PATH = re.compile(r"[/~]|[A-Za-z]:[\\/]")


def write_servers(folder: Path, servers: list[Server]) -> None:
    folder.mkdir()
    entries = {server.name: _bundled(server, folder) for server in servers}
    (folder / "mcp.json").write_text(pretty_json({"mcpServers": entries}), encoding="utf-8")


def _bundled(server: Server, folder: Path) -> Json:
    entry = server.entry.model_dump(exclude_defaults=True)
    options = entry.setdefault("goldcall", {})
    for unneeded in ("map", "trials"):
        options.pop(unneeded, None)
    home = folder / server.slug
    for lock in lock_files(server):
        home.mkdir(exist_ok=True)
        shutil.copyfile(lock, home / lock.name)
        options["install"] = server.slug
    shared = server.builtin or server.options.share_workspace
    if server.options.workspace:
        options["workspace"] = f"{server.slug}/seed"
        if shared:
            copy_seed(server, home / "seed", to_share=True)
    if server.options.recipe:
        recipe = server.folder / server.options.recipe
        options["recipe"] = f"{server.slug}/{recipe.name}"
        if shared:
            home.mkdir(exist_ok=True)
            shutil.copyfile(recipe, home / recipe.name)
    return entry if server.builtin else _portable(entry, server)


def _is_local(text: str) -> bool:
    return bool(_LOCAL_PATH.match(VARIABLE.sub(lambda match: match[2] or "_", text)))


def _portable(entry: Json, server: Server) -> Json:
    """A secret can sit in any value, in any form. So only what plainly is none is kept.
    A path on this machine is of no use elsewhere, and can give away a user's name."""

    def variable(*name: object, default: str = "") -> str:
        word = re.sub(r"\W", "_", "_".join(map(str, (server.slug, *name))), flags=re.ASCII)
        return f"${{{word.upper()}{default and ':-'}{default}}}"

    def safe(text: str, pattern: re.Pattern[str], *name: object) -> str:
        plain = pattern.fullmatch(VARIABLE.sub(r"\2", text)) and secrets.hide(text) == text
        is_password = "${GOLDCALL_SECRET_" in text and ":-" in text
        return text if plain and not (is_password or _is_local(text)) else variable(*name)

    def program(text: str, *name: object) -> str:
        base = re.split(r"[\\/]", text)[-1].removesuffix("}")
        default = base if re.fullmatch(r"[\w.+-]+", base) and secrets.hide(base) == base else ""
        return variable(*name, default=default) if _is_local(text) else text

    def safe_arguments(arguments: list[str], name: str) -> list[str]:
        return [
            safe(text, _NO_VALUE if SECRET_NAME.search(flag) else _PLAIN_ARGUMENT, name, number)
            for number, (flag, text) in enumerate(pairwise(["", *arguments]), 1)
        ]

    secrets = Secrets(secret_values(server))
    for key in ("env", "headers"):
        for name, value in entry.get(key, {}).items():
            entry[key][name] = safe(value, _NO_VALUE, name)
    if "url" in entry:
        entry["url"] = safe(entry["url"], _PLAIN_URL, "url")
    if "command" in entry:
        entry["command"] = program(entry["command"], "command")
    if _is_local(entry.get("cwd", "")):
        entry["cwd"] = variable("cwd")
    if "args" in entry:
        entry["args"] = safe_arguments(entry["args"], "args")
    if (oauth := entry["goldcall"].get("oauth")) and "client_secret" in oauth:
        oauth["client_secret"] = safe(oauth["client_secret"], _NO_VALUE, "client_secret")
    if (sandbox := entry["goldcall"].get("sandbox")) and "read" in sandbox:
        sandbox["read"] = safe_arguments(sandbox["read"], "read")
    if reset := server.options.reset:
        first, *rest = safe_arguments(reset, "reset")
        first = program(reset[0], "reset", 1) if _is_local(reset[0]) else first
        entry["goldcall"]["reset"] = [first, *rest]
    return entry
