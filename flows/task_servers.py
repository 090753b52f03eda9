"""The servers that an evaluation on tasks may start."""

from collections.abc import Set
from pathlib import Path

from goldcall.runtime.servers.catalogues import servers_of
from goldcall.schemas.datasets import Dataset
from goldcall.schemas.servers import Server
from goldcall.stages.score.selection import Selection
from goldcall.stages.verify import servers_for


def task_servers(chosen: Selection, file: Path | None, others: Set[str] | None) -> list[Server]:
    """Those that the tasks need, and these `others`. None stands for all that could be called."""
    if not chosen.tasks:
        return []
    release = chosen.release
    dataset = Dataset([], release.folder, release.manifest) if release else Dataset([])
    needed = servers_for(dataset, file, chosen.tasks)
    if not file:
        builtin = {each["name"] for each in dataset.manifest.get("servers", []) if each["builtin"]}
        others = builtin if others is None else builtin & others
    names = {entry.name for entry in needed}
    return [*needed, *(e for e in servers_of(file, "wide", others) if e.name not in names)]
