"""Records as the rows of a release's tables."""

import shutil
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from goldcall.runtime.outputs import is_ours, refuse_others
from goldcall.runtime.releases import LAST_BUILD, TRACK
from goldcall.schemas import tables
from goldcall.schemas.config import Config
from goldcall.schemas.creation import CREATION, CreationHarvest
from goldcall.schemas.items import Call, Item, Probe
from goldcall.schemas.records import Json, fraction, to_json
from goldcall.schemas.reports import Harvest
from goldcall.schemas.servers import CrawledServer, Trial
from goldcall.stages.assemble.creation import creation_rows
from goldcall.stages.assemble.tasks import Opening, task_rows
from goldcall.stages.checks.neighbours import look_alikes
from goldcall.stages.tracks import Track

ROW_GROUP = 5000
"""The rows that are in memory at once."""

Splits = dict[str, list[Item]]


def split_of(family: str, validation_share: float) -> str:
    return "validation" if fraction("split", family) < validation_share else "test"


def _call_row(call: Call) -> Json:
    return call.model_dump() | {"arguments": to_json(call.arguments)}


def item_row(item: Item, messages: list[Json]) -> Json:
    return item.model_dump(mode="json", include=set(tables.ITEMS.names)) | {
        "messages": messages,
        "now": item.now.isoformat(),
        "gold": [_call_row(call) for call in item.gold],
        "alternatives": [[_call_row(call) for call in calls] for calls in item.alternatives],
    }


def split_items(harvest: Harvest, validation_share: float) -> Splits:
    splits: Splits = {}
    for item in harvest.items:
        split = harvest.splits.get(item.family) or split_of(item.family, validation_share)
        splits.setdefault(split, []).append(item)
    return splits


def item_rows(splits: Splits, track: Track) -> dict[str, Iterator[Json]]:
    """Made as they are read: all at once, they would take as much memory again as the items."""

    def rows(split: str) -> Iterator[Json]:
        return (item_row(item, track.opening(item)) | {"split": split} for item in splits[split])

    return {split: rows(split) for split in splits}


def probe_row(probe: Probe) -> Json:
    return probe.model_dump() | {"calls": [_call_row(call) for call in probe.calls]}


def tool_rows(servers: list[CrawledServer]) -> list[Json]:
    alike = look_alikes([tool for server in servers for tool in server.tools])
    return [
        tool.model_dump()
        | {"id": tool.id, "digest": tool.digest, "input_schema": to_json(tool.input_schema)}
        | {"look_alikes": alike.get(tool.id, [])}
        | _trial_columns((server.trials or {}).get(tool.name))
        for server in servers
        for tool in server.tools
    ]


def _trial_columns(trial: Trial | None) -> Json:
    if trial is None:
        return {}
    measured = {"writes": trial.writes, "repeats": trial.repeats}
    return {"trial_works": trial.works, "trial_detail": trial.detail, **measured}


def write_table(path: Path, rows: Iterable[Json], schema: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    versioned = schema.with_metadata({"goldcall_format": str(tables.FORMAT_VERSION)})
    left = iter(rows)
    with pq.ParquetWriter(path, versioned) as file:
        # A table with no rows has one group too.
        file.write_table(pa.Table.from_pylist(list(islice(left, ROW_GROUP)), schema=versioned))
        while group := list(islice(left, ROW_GROUP)):
            file.write_table(pa.Table.from_pylist(group, schema=versioned))


def write_crawl(folder: Path, servers: list[CrawledServer]) -> None:
    rows = [
        server.model_dump(exclude={"tools", "trials"})
        | {"tools": len(server.tools), "tools_called": server.tools_called}
        for server in servers
    ]
    write_table(folder / "servers.parquet", rows, tables.SERVERS)
    write_table(folder / "tools.parquet", tool_rows(servers), tables.TOOLS)


def write_tables(folder: Path, harvest: Harvest, splits: Splits, track: Track) -> None:
    for split, items in item_rows(splits, track).items():
        write_table(folder / track.name / f"{split}.parquet", items, tables.ITEMS)
    # A failed server's stderr is full of this machine's paths.
    quiet = [s if s.tools else s.model_copy(update={"detail": ""}) for s in harvest.servers]
    write_crawl(folder, quiet)
    side: dict[str, Iterable[Json]] = {
        "scenarios": (each.model_dump() | {"id": each.id} for each in harvest.scenarios),
        "rejects": (reject.model_dump(mode="json") for reject in harvest.rejects),
        "probes": map(probe_row, harvest.probes),
        "cost": [account.model_dump() for account in harvest.accounts],
    }
    for name, rows in side.items():
        write_table(folder / f"{name}.parquet", rows, tables.SIDE_TABLES[name])


def write_task_tables(folder: Path, files: dict[str, list[Json]]) -> None:
    for name, rows in files.items():
        write_table(
            folder / f"{name}.parquet", rows, tables.TASK_SIDE_TABLES.get(name, tables.TASKS)
        )


def with_task_splits(harvest: Harvest, validation_share: float) -> Harvest:
    tasks = [
        task.model_copy(update={"split": task.split or split_of(task.id, validation_share)})
        for task in harvest.tracks.tasks
    ]
    return harvest.model_copy(update={"tracks": harvest.tracks.model_copy(update={"tasks": tasks})})


def write_creation_tables(folder: Path, creation: CreationHarvest) -> None:
    for name, rows in creation_rows(creation).items():
        schema = tables.CREATION_SIDE_TABLES.get(name, tables.CREATION_ITEMS)
        write_table(folder / f"{name}.parquet", rows, schema)


def with_creation_splits(
    creation: CreationHarvest, earlier: CreationHarvest, validation_share: float
) -> CreationHarvest:
    """An item that was made anew under its old id stays where it was."""
    known = {item.id: item.split for item in earlier.items}
    items = [
        item.model_copy(
            update={
                "split": known.get(item.id) or item.split or split_of(item.id, validation_share)
            }
        )
        for item in creation.items
    ]
    return creation.model_copy(update={"items": items})


def write_last_build(harvest: Harvest, track: Track, opening: Opening, config: Config) -> None:
    """The rejects of a build that made no release are the ones most worth reading."""
    # Half of the tables would read as a build with no rejects.
    folder = config.out / f".{LAST_BUILD}"
    shutil.rmtree(folder, ignore_errors=True)
    write_tables(folder, harvest, split_items(harvest, config.validation_share), track)
    write_task_tables(folder, task_rows(harvest.tracks, opening))
    write_creation_tables(folder, harvest.creation)
    last = config.out / LAST_BUILD
    for path in (each for each in last.rglob("*") if not each.is_dir() or each.is_symlink()):
        if not is_ours(path):
            (kept := folder / path.relative_to(last)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, kept, follow_symlinks=False)
    shutil.rmtree(last, ignore_errors=True)
    folder.rename(last)


def refuse_others_in(out: Path) -> None:
    """Before a build pays for anything."""
    last, link = out / LAST_BUILD, out / "releases" / "latest"
    tracks = (TRACK, *tables.TASK_TRACKS, CREATION)
    sides = tables.SIDE_TABLES | tables.TASK_SIDE_TABLES | tables.CREATION_SIDE_TABLES
    names = [*sides, *(f"{track}/{split}" for track in tracks for split in ("test", "validation"))]
    refuse_others(last / f"{name}.parquet" for name in names)
    refuse_others([last] if last.is_symlink() or last.is_file() else [])
    refuse_others([] if link.is_symlink() else [link])
