"""The servers that an evaluation on tasks may start."""

from pathlib import Path

from goldcall.runtime.servers.catalogues import servers_of
from goldcall.schemas.datasets import Dataset
from goldcall.schemas.servers import Server
from goldcall.stages.score.selection import Selection
from goldcall.stages.verify import servers_for


def task_servers(chosen: Selection, file: Path | None) -> tuple[list[Server], list[Server]]:
    """Those that the tasks need, and those whose tools only widen a pool."""
    if not chosen.tasks:
        return [], []
    release = chosen.release
    dataset = Dataset([], release.folder, release.manifest) if release else Dataset([])
    needed = servers_for(dataset, file, chosen.tasks)
    builtin = {each["name"] for each in dataset.manifest.get("servers", []) if each.get("builtin")}
    names = {entry.name for entry in needed}
    others = {tool.server for tool in release.tools.values()} if release and file else builtin
    return needed, servers_of(file, "wide", others - names)
