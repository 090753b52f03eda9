"""What a release carries so that its servers can be run elsewhere."""

import re
import shutil
from pathlib import Path

from goldcall.runtime.secrets import MASK, Secrets
from goldcall.runtime.servers.entries import VARIABLE, secret_values
from goldcall.runtime.servers.install import lock_files
from goldcall.runtime.servers.session import map_strings
from goldcall.runtime.servers.workspace import copy_seed
from goldcall.schemas.records import Json, pretty_json
from goldcall.schemas.servers import Server


def write_servers(folder: Path, servers: list[Server]) -> None:
    folder.mkdir()
    entries = {server.name: _bundled(server, folder) for server in servers}
    (folder / "mcp.json").write_text(pretty_json({"mcpServers": entries}), encoding="utf-8")


def _bundled(server: Server, folder: Path) -> Json:
    entry = server.entry.model_dump(exclude_defaults=True)
    options = entry.setdefault("goldcall", {})
    options.pop("map", None)
    home = folder / server.slug
    for lock in lock_files(server):
        home.mkdir(exist_ok=True)
        shutil.copyfile(lock, home / lock.name)
        options["install"] = server.slug
    shared = server.builtin or server.options.share_workspace
    if server.options.workspace:
        options["workspace"] = f"{server.slug}/seed"
        if shared:
            copy_seed(server.folder / server.options.workspace, home / "seed")
    if server.options.recipe:
        recipe = server.folder / server.options.recipe
        options["recipe"] = f"{server.slug}/{recipe.name}"
        if shared:
            home.mkdir(exist_ok=True)
            shutil.copyfile(recipe, home / recipe.name)
    return entry if server.builtin else _without_secrets(entry, server)


def _without_secrets(entry: Json, server: Server) -> Json:
    """Any value of `env` or `headers` may be a secret, whatever it is called."""

    def variable(*parts: str) -> str:
        return "${" + re.sub(r"\W", "_", "_".join(parts), flags=re.ASCII).upper() + "}"

    for key in ("env", "headers"):
        for name, value in entry.get(key, {}).items():
            if not VARIABLE.search(value):
                entry[key][name] = variable(server.slug, name)
    secrets = Secrets(secret_values(server))
    hidden: Json = map_strings(
        entry, lambda text: secrets.hide(text).replace(MASK, variable(server.slug, "secret"))
    )
    return hidden
