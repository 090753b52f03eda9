"""Read a release back into the records that it was assembled from."""

import json
from typing import TypeVar

from goldcall.runtime.creation_tables import read_creation
from goldcall.runtime.decisions import read_decisions
from goldcall.runtime.files import parse_as
from goldcall.runtime.releases import Release
from goldcall.runtime.task_tables import read_tasks, record_of, score_of, trajectory_of
from goldcall.schemas.config import Config
from goldcall.schemas.creation import CreationHarvest, CreationReject
from goldcall.schemas.items import Item, Probe, Reject
from goldcall.schemas.records import Json, Record
from goldcall.schemas.reports import Harvest
from goldcall.schemas.scenarios import Scenario
from goldcall.schemas.servers import CrawledServer, World
from goldcall.schemas.tasks import Link, Probed, TaskHarvest, TaskReject

Kept = TypeVar("Kept", bound=Record)


def starts_afresh(release: Release, config: Config, world: World) -> list[str]:
    """The settings that differ and that every item depends on."""
    now = {"seed": config.seed, "now": world.now.isoformat(), "timezone": config.timezone}
    return [name for name, value in now.items() if release.manifest["config"][name] != value]


def _calls(rows: list[Json]) -> list[Json]:
    return [row | {"arguments": json.loads(row["arguments"])} for row in rows]


def _read_tracks(release: Release) -> TaskHarvest:
    place = str(release.folder)
    return TaskHarvest(
        tasks=read_tasks(release.folder) if release.task_files else [],
        rejects=[record_of(TaskReject, row, place) for row in release.table("task_rejects")],
        probes=[
            Probed(trajectory=trajectory_of(row, place), score=score)
            for row in release.table("trajectories")
            if (score := score_of(row, place))
        ],
        links=[record_of(Link, row, place) for row in release.table("links")],
    )


def _read_creation(release: Release) -> CreationHarvest:
    rejects = release.table("creation_rejects")
    return CreationHarvest(
        items=read_creation(release.folder) if release.creation_files else [],
        rejects=[record_of(CreationReject, row, str(release.folder)) for row in rejects],
    )


def read_harvest(release: Release) -> Harvest:
    def record(kind: type[Kept], row: Json, **parsed: object) -> Kept:
        fields = {name: row[name] for name in kind.model_fields if row.get(name) is not None}
        return parse_as(kind, fields | parsed, release.folder)

    manifest = release.manifest
    return Harvest(
        now=manifest["config"]["now"],
        servers=[
            record(
                CrawledServer,
                row,
                tools=[tool for tool in release.tools.values() if tool.server == row["name"]],
            )
            for row in manifest["servers"]
        ],
        scenarios=[record(Scenario, row) for row in release.table("scenarios")],
        items=[
            record(
                Item,
                row,
                gold=_calls(row["gold"]),
                alternatives=list(map(_calls, row["alternatives"])),
            )
            for row in release.items
        ],
        rejects=[record(Reject, row) for row in release.table("rejects")],
        probes=[record(Probe, row, calls=_calls(row["calls"])) for row in release.table("probes")],
        tracks=_read_tracks(release),
        creation=_read_creation(release),
        reviews=read_decisions(release.folder),
        qualifications=manifest["qualifications"],
        served=manifest["models"],
        splits={row["family"]: row["split"] for row in release.items},
        stop=manifest["stop"],
    )
