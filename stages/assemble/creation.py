"""The `creation` track of a release: its rows and its counts."""

from goldcall.runtime.creation_tables import creation_row
from goldcall.runtime.task_tables import record_row
from goldcall.schemas.config import Config
from goldcall.schemas.creation import CREATION, CreationHarvest, CreationItem
from goldcall.schemas.records import Json
from goldcall.schemas.servers import Server
from goldcall.stages.tracks.routing.mix import tally


def creation_rows(creation: CreationHarvest) -> dict[str, list[Json]]:
    """By the name of their file."""
    if not (creation.items or creation.rejects):
        return {}
    files: dict[str, list[Json]] = {}
    for item in creation.items:
        files.setdefault(f"{CREATION}/{item.split}", []).append(creation_row(item))
    return files | {"creation_rejects": list(map(record_row, creation.rejects))}


def creation_counts(creation: CreationHarvest) -> Json:
    if not (creation.items or creation.rejects):
        return {}
    items = creation.items
    tests = [test for item in items for test in item.tests]
    own = {
        "items": len(items),
        "splits": dict(sorted(tally(item.split for item in items).items())),
        "tools": sum(len(item.interface) for item in items),
        "tests": len(tests),
        "kinds": tally(test.kind for test in tests),
        "shown": sum(test.shown for test in tests),
        "held_out": sum(not test.shown for test in tests),
        "tasks": sum(len(item.tasks) for item in items),
    }
    return {CREATION: own, "creation_rejects": len(creation.rejects)}


def creation_sources(items: list[CreationItem], bundled: list[Server]) -> Json:
    """The manifest's `servers` are routing's, and may hold none of these."""
    licences = {server.name: server.options.licence for server in bundled}
    sources = [
        {
            "name": item.server,
            "item": item.id,
            "builtin": item.builtin,
            "licence": licences.get(item.server, ""),
            "tools": len(item.interface),
            "tests": len(item.tests),
            "tasks": len(item.tasks),
        }
        for item in items
    ]
    return {"creation_servers": sources} if sources else {}


def unfilled_creation(items: list[CreationItem], config: Config) -> dict[str, int]:
    wanted, made = config.tracks.creation, {item.server for item in items}
    short = wanted - len(items) if isinstance(wanted, int) else len(set(wanted) - made)
    return {CREATION: short} if short > 0 else {}
