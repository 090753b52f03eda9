"""Write a release folder."""

import os
import re
import shutil
from collections import Counter
from datetime import UTC, datetime
from importlib.metadata import version as package_version
from pathlib import Path

from goldcall.runtime.files import parse_json, read_text, sha256_of
from goldcall.schemas import tables
from goldcall.schemas.config import Config
from goldcall.schemas.records import Json, digest, pretty_json
from goldcall.schemas.reports import Harvest, total_usd
from goldcall.schemas.servers import Server
from goldcall.stages.assemble import rows
from goldcall.stages.assemble.bundle import write_servers
from goldcall.stages.assemble.card import write_card
from goldcall.stages.assemble.gate import check_quality
from goldcall.stages.tracks import Track


def assemble(
    harvest: Harvest, servers: list[Server], track: Track, config: Config
) -> tuple[Path, bool]:
    """The release, and whether it is new: the same items give no new version."""
    splits: dict[str, list[Json]] = {}
    for item in harvest.items:
        split = rows.split_of(item.family, config.validation_share)
        splits.setdefault(split, []).append(rows.item_row(item, track.opening(item)))
    tools = {tool.id: tool for server in harvest.servers for tool in server.tools}
    expectations = check_quality(splits, tools)

    releases = config.out / "releases"
    content = _content_digest(splits, harvest)
    latest = _latest(releases)
    if latest and _content_of(latest) == content:
        _point_latest_at(latest)
        return latest, False
    # Any change of items makes scores incomparable, so each new release is a major version.
    version = f"{int(latest.name.split('.')[0]) + 1 if latest else 1}.0.0"

    partial = releases / ".partial"
    shutil.rmtree(partial, ignore_errors=True)
    for split, split_rows in splits.items():
        rows.write_table(partial / track.name / f"{split}.parquet", split_rows, tables.ITEMS)
    _write_side_tables(partial, harvest)
    started = {server.name for server in harvest.servers if server.status == "ok"}
    write_servers(partial / "servers", [server for server in servers if server.name in started])
    manifest = {
        "format_version": tables.FORMAT_VERSION,
        "version": version,
        "goldcall": package_version("goldcall"),
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "content": content,
        **_describe(harvest, splits, config),
        "expectations_met": expectations,
    }
    (partial / "README.md").write_text(write_card(manifest, track.name), encoding="utf-8")
    files = sorted(path for path in partial.rglob("*") if path.is_file())
    manifest["files"] = {path.relative_to(partial).as_posix(): sha256_of(path) for path in files}
    (partial / "manifest.json").write_text(pretty_json(manifest), encoding="utf-8")
    for path in (*files, partial / "manifest.json"):
        with path.open("rb") as file:
            os.fsync(file.fileno())
    release = partial.rename(releases / version)
    _point_latest_at(release)
    return release, True


def _content_digest(splits: dict[str, list[Json]], harvest: Harvest) -> str:
    def steady(row: Json) -> Json:
        # A volatile result differs in each build; its digest does not.
        return row | {"gold": [call | {"result": ""} for call in row["gold"]], "trail": []}

    items = {split: list(map(steady, split_rows)) for split, split_rows in splits.items()}
    return digest(items, rows.tool_rows(harvest.servers))


def _content_of(release: Path) -> str | None:
    path = release / "manifest.json"
    return parse_json(read_text(path), path).get("content") if path.is_file() else None


def _latest(releases: Path) -> Path | None:
    found = [path for path in releases.glob("*") if re.fullmatch(r"\d+\.\d+\.\d+", path.name)]
    return max(found, key=lambda path: [int(part) for part in path.name.split(".")], default=None)


def _point_latest_at(release: Path) -> None:
    link = release.with_name(".latest")
    link.unlink(missing_ok=True)
    link.symlink_to(release.name)
    link.replace(release.with_name("latest"))


def _write_side_tables(folder: Path, harvest: Harvest) -> None:
    rows.write_crawl(folder, harvest.servers)
    scenarios = [scenario.model_dump() | {"id": scenario.id} for scenario in harvest.scenarios]
    rejects = [reject.model_dump(mode="json") for reject in harvest.rejects]
    probes = [rows.probe_row(probe) for probe in harvest.probes]
    rows.write_table(folder / "scenarios.parquet", scenarios, tables.SCENARIOS)
    rows.write_table(folder / "rejects.parquet", rejects, tables.REJECTS)
    rows.write_table(folder / "probes.parquet", probes, tables.PROBES)


def _describe(harvest: Harvest, splits: dict[str, list[Json]], config: Config) -> Json:
    def tally(values: list[object]) -> dict[str, int]:
        return dict(Counter(map(str, values)).most_common())

    items = harvest.items
    return {
        # Paths say nothing to a reader elsewhere, and can give away a user's name.
        "config": config.model_dump(mode="json", exclude={"servers", "out"})
        | {"now": harvest.now.isoformat()},
        "models": harvest.served,
        "qualifications": [each.model_dump() for each in harvest.qualifications],
        "servers": [server.model_dump(exclude={"tools", "detail"}) for server in harvest.servers],
        "counts": {
            "items": len(items),
            "splits": {split: len(splits[split]) for split in sorted(splits)},
            "kinds": tally([item.kind for item in items]),
            "difficulty": tally([item.difficulty for item in items]),
            "unchecked": tally([check for item in items for check in item.unchecked]),
            "reasons": tally([reject.reason for reject in harvest.rejects]),
            "tools": sum(len(server.tools) for server in harvest.servers),
            "servers": len(harvest.servers),
            "scenarios": len(harvest.scenarios),
            "probes": len(harvest.probes),
            "rejects": len(harvest.rejects),
        },
        "stop": harvest.stop,
        "rounds": harvest.rounds,
        "unfilled": harvest.unfilled,
        "cost": {
            "usd": total_usd(harvest.accounts),
            "accounts": [account.model_dump() for account in harvest.accounts],
        },
    }
