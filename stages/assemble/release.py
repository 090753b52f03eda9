"""Write a release folder: first as a draft, then sealed under its version."""

import os
import shutil
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version as package_version
from pathlib import Path

from goldcall.runtime.decisions import write_decisions
from goldcall.runtime.files import sha256_of
from goldcall.runtime.models.setups import published
from goldcall.runtime.releases import Release, point_latest_at, version_numbers
from goldcall.runtime.tables import write_table
from goldcall.schemas import tables
from goldcall.schemas.config import Config
from goldcall.schemas.diffs import Bump, Diff
from goldcall.schemas.errors import ReleaseBlocked
from goldcall.schemas.records import Json, digest, pretty_json
from goldcall.schemas.reports import BuildState, total_usd
from goldcall.schemas.servers import Server
from goldcall.stages.assemble.bundle import write_servers
from goldcall.stages.assemble.card import write_card
from goldcall.stages.assemble.rows import write_tables
from goldcall.stages.diff import diff
from goldcall.stages.report import write_report
from goldcall.stages.tracks import TRACKS

DRAFT = "this build"


def release_state(
    state: BuildState, entries: list[Server], config: Config, latest: Release | None
) -> tuple[Path, Diff | None]:
    """A new version, or the latest one again if nothing has changed."""
    draft = draft_release(state, entries, config)
    changes = diff(latest, draft) if latest else None
    if latest and changes and not changes.bump:
        shutil.rmtree(draft.folder)
        point_latest_at(folder := latest.folder)
    else:
        folder = seal(gated(draft, state), latest, changes)
    return folder, changes and changes.model_copy(update={"after": folder.name})


def draft_release(state: BuildState, entries: list[Server], config: Config) -> Release:
    used = {server.name for server in state.servers if server.status == "ok"}
    crawled = {server.name for server in state.servers}
    for info in TRACKS:
        items = state.tracks[info.name].items
        used |= {name for item in items for name in info.table.servers(item)} - crawled
    folder = config.out / "releases" / ".partial"
    shutil.rmtree(folder, ignore_errors=True)
    write_tables(folder, state)
    if state.reviews:
        write_decisions(folder, state.reviews)
    bundled = [entry for entry in entries if entry.name in used]
    write_servers(folder / "servers", bundled)
    manifest = {
        "format_version": tables.FORMAT_VERSION,
        "version": DRAFT,
        "goldcall": package_version("goldcall"),
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        **_describe(state, config),
    }
    for info in TRACKS:
        own = info.table.describe(state, config, bundled)
        manifest |= own | {"counts": manifest["counts"] | own.get("counts", {})}
    return Release(folder, manifest | {"files": _checksums(folder)})


def gated(draft: Release, state: BuildState) -> Release:
    """Raises ReleaseBlocked. A draft that changes nothing is spared this: it takes seconds."""
    tracks = ((info.table, state.tracks[info.name].items) for info in TRACKS)
    try:
        met = sum(
            table.gate(map(table.row, items), state.tools) for table, items in tracks if items
        )
    except ReleaseBlocked:
        shutil.rmtree(draft.folder)
        with suppress(OSError):  # Only if it is empty.
            draft.folder.parent.rmdir()
        raise
    return Release(draft.folder, draft.manifest | {"expectations_met": met})


def next_version(version: str, bump: Bump) -> str:
    major, minor, patch = version_numbers(version)
    following = {
        "major": (major + 1, 0, 0),
        "minor": (major, minor + 1, 0),
        "patch": (major, minor, patch + 1),
    }
    return ".".join(map(str, following[bump]))


def seal(draft: Release, latest: Release | None, changes: Diff | None) -> Path:
    folder, manifest = draft.folder, dict(draft.manifest)
    version = next_version(changes.before, changes.bump) if changes and changes.bump else "1.0.0"
    paid = [account | {"version": version} for account in manifest["cost"]["accounts"]]
    cost = [*(latest.table("cost") if latest else []), *paid]
    write_table(folder / "cost.parquet", cost, tables.COST)
    manifest |= {
        "version": version,
        "previous": latest and latest.version,
        "changes": changes and changes.summary,
        "canary": (latest and latest.manifest.get("canary")) or str(uuid.uuid4()),
        "counts": manifest["counts"] | {"cost": len(cost)},
    }
    card = write_card(Release(folder, manifest), digest(_checksums(folder))[:12])
    (folder / "README.md").write_text(card, encoding="utf-8")
    del manifest["files"]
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


def _describe(state: BuildState, config: Config) -> Json:
    rejects = (reject for own in state.tracks.values() for reject in own.rejects)
    reviewed = {
        by: len({each.item for each in state.reviews if each.by == by})
        for by in ("person", "model")
    }
    return {
        # Paths say nothing to a reader elsewhere, and can give away a user's name.
        "config": config.model_dump(mode="json", exclude={"servers", "out", "requests", "registry"})
        | {"now": state.now.isoformat(), "setups": published(config)},
        "models": state.served,
        "qualifications": [each.model_dump() for each in state.qualifications],
        "servers": [
            server.model_dump(exclude={"tools", "detail", "trials"}) for server in state.servers
        ],
        "counts": {
            "reviewed": reviewed | {"retired": sum(each.stage == "review" for each in rejects)},
            "tools": len(state.tools),
            "servers": len(state.servers),
            "scenarios": len(state.scenarios),
        },
        "not_run_again": state.held,
        "stop": state.stop,
        "rounds": state.rounds,
        "unfilled": state.unfilled,
        "cost": {
            "usd": total_usd(state.accounts),
            "accounts": [account.model_dump() for account in state.accounts],
        },
    }
