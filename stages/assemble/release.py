"""Write a release folder: first as a draft, then sealed under its version."""

import os
import shutil
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from importlib.metadata import version as package_version
from pathlib import Path

from goldcall.runtime.decisions import write_decisions
from goldcall.runtime.files import sha256_of
from goldcall.runtime.models.setups import published
from goldcall.runtime.releases import Release, point_latest_at, version_numbers
from goldcall.runtime.servers.catalogues import servers_of
from goldcall.schemas import tables
from goldcall.schemas.config import Config
from goldcall.schemas.diffs import Bump, Diff
from goldcall.schemas.items import Item
from goldcall.schemas.records import Json, digest, pretty_json
from goldcall.schemas.reports import Harvest, total_usd
from goldcall.schemas.servers import Server
from goldcall.stages.assemble import rows
from goldcall.stages.assemble.bundle import write_servers
from goldcall.stages.assemble.card import write_card
from goldcall.stages.assemble.creation import creation_counts, creation_sources
from goldcall.stages.assemble.tasks import Opening, task_counts, task_rows
from goldcall.stages.tracks import Track
from goldcall.stages.tracks.routing.gate import check_quality
from goldcall.stages.tracks.routing.hardness import hardening, panel_of
from goldcall.stages.tracks.routing.mix import mix, tally
from goldcall.stages.tracks.routing.shortcut import shortcut

DRAFT = "this build"


def draft_release(
    harvest: Harvest, servers: list[Server], track: Track, opening: Opening, config: Config
) -> Release:
    harvest = harvest.model_copy(update={"items": _without_lost_kin(harvest.items)})
    splits = rows.split_items(harvest, config.validation_share)
    expectations = check_quality(rows.item_rows(splits, track), harvest.tools)
    folder = config.out / "releases" / ".partial"
    shutil.rmtree(folder, ignore_errors=True)
    rows.write_tables(folder, harvest, splits, track)
    task_files = task_rows(harvest.tracks, opening)
    rows.write_task_tables(folder, task_files)
    rows.write_creation_tables(folder, harvest.creation)
    if harvest.reviews:
        write_decisions(folder, harvest.reviews)
    bundled = _to_bundle(harvest, servers)
    write_servers(folder / "servers", bundled)
    manifest = {
        "format_version": tables.FORMAT_VERSION,
        "version": DRAFT,
        "goldcall": package_version("goldcall"),
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        **_describe(harvest, splits, task_counts(harvest.tracks, task_files), config),
        **creation_sources(harvest.creation.items, bundled),
        "expectations_met": expectations,
    }
    return Release(folder, manifest | {"files": _checksums(folder)})


def _to_bundle(harvest: Harvest, servers: list[Server]) -> list[Server]:
    """A creation item may rest on a built-in server that routing never crawled."""
    items = harvest.creation.items
    used = {server.name for server in harvest.servers if server.status == "ok"}
    used |= {item.server for item in items}
    own = [server for server in servers if server.name in used]
    apart = {item.server for item in items if item.builtin} - {server.name for server in own}
    return [*own, *servers_of(None, "wide", apart)]


def _without_lost_kin(items: list[Item]) -> list[Item]:
    """A rebuild or a review may retire an item whose translation or twin holds on its own."""
    languages = {item.id: item.language for item in items}

    def linked(item: Item) -> Item:
        links = {
            "translation_of": item.translation_of if item.translation_of in languages else "",
            "pair_of": item.pair_of if languages.get(item.pair_of) == item.language else "",
        }
        is_whole = all(getattr(item, name) == id_ for name, id_ in links.items())
        return item if is_whole else item.model_copy(update=links)

    return list(map(linked, items))


def discard(draft: Release, latest: Release) -> None:
    shutil.rmtree(draft.folder)
    point_latest_at(latest.folder)


def next_version(version: str, bump: Bump) -> str:
    major, minor, patch = version_numbers(version)
    following = {
        "major": (major + 1, 0, 0),
        "minor": (major, minor + 1, 0),
        "patch": (major, minor, patch + 1),
    }
    return ".".join(map(str, following[bump]))


def seal(
    draft: Release,
    latest: Release | None,
    changes: Diff | None,
    track: str,
    write_report: Callable[[Path, Json], object],
) -> Path:
    folder, manifest = draft.folder, dict(draft.manifest)
    version = next_version(changes.before, changes.bump) if changes and changes.bump else "1.0.0"
    paid = [account | {"version": version} for account in manifest["cost"]["accounts"]]
    cost = [*(latest.table("cost") if latest else []), *paid]
    rows.write_table(folder / "cost.parquet", cost, tables.COST)
    del manifest["files"]
    manifest |= {
        "version": version,
        "previous": latest and latest.version,
        "changes": changes and changes.summary,
        "canary": (latest and latest.manifest.get("canary")) or str(uuid.uuid4()),
        "counts": manifest["counts"] | {"cost": len(cost)},
    }
    card = write_card(manifest, track, digest(_checksums(folder))[:12])
    (folder / "README.md").write_text(card, encoding="utf-8")
    write_report(folder, manifest)
    manifest["files"] = _checksums(folder)
    (folder / "manifest.json").write_text(pretty_json(manifest), encoding="utf-8")
    for name in (*manifest["files"], "manifest.json"):
        with (folder / name).open("rb") as file:
            os.fsync(file.fileno())
    release = folder.rename(folder.with_name(version))
    point_latest_at(release)
    return release


def _checksums(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): sha256_of(path) for path in files}


def _describe(harvest: Harvest, splits: rows.Splits, of_tasks: Json, config: Config) -> Json:
    items = harvest.items
    return {
        # Paths say nothing to a reader elsewhere, and can give away a user's name.
        "config": config.model_dump(mode="json", exclude={"servers", "out", "requests", "registry"})
        | {"now": harvest.now.isoformat(), "setups": published(config)},
        "models": harvest.served,
        "panel": panel_of(harvest),
        "qualifications": [each.model_dump() for each in harvest.qualifications],
        "servers": [
            server.model_dump(exclude={"tools", "detail", "trials"}) for server in harvest.servers
        ],
        "counts": {
            "items": len(items),
            "splits": {split: len(splits[split]) for split in sorted(splits)},
            **mix(items),
            "unchecked": tally([check for item in items for check in item.unchecked]),
            "reasons": tally([reject.reason for reject in harvest.rejects]),
            "reviewed": {
                by: len({each.item for each in harvest.reviews if each.by == by})
                for by in ("person", "model")
            }
            | {"retired": sum(reject.stage == "review" for reject in harvest.rejects)},
            "tools": sum(len(server.tools) for server in harvest.servers),
            "servers": len(harvest.servers),
            "scenarios": len(harvest.scenarios),
            "probes": len(harvest.probes),
            "rejects": len(harvest.rejects),
            **of_tasks,
            **creation_counts(harvest.creation),
        },
        "hardening": hardening(harvest),
        "shortcut": shortcut(items, config.seed),
        "not_run_again": [*harvest.held, *harvest.tracks.held, *harvest.creation.held],
        "stop": harvest.stop,
        "rounds": harvest.rounds,
        "unfilled": harvest.unfilled,
        "cost": {
            "usd": total_usd(harvest.accounts),
            "accounts": [account.model_dump() for account in harvest.accounts],
        },
    }
