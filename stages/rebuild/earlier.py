"""What a build starts from: the latest release, read back, less what has left the config."""

from collections.abc import Iterator
from typing import Any

from goldcall.runtime.decisions import read_decisions
from goldcall.runtime.models.setups import published
from goldcall.runtime.releases import Release
from goldcall.runtime.tables import record_of
from goldcall.schemas.config import Config
from goldcall.schemas.records import Json
from goldcall.schemas.reports import BuildState, Qualification
from goldcall.schemas.scenarios import Scenario
from goldcall.schemas.servers import CrawledServer
from goldcall.stages.context import BuildContext
from goldcall.stages.tracks import TRACKS


def read_state(release: Release) -> BuildState:
    manifest, place = release.manifest, str(release.folder)

    def server(row: Json) -> CrawledServer:
        tools = [tool for tool in release.tools.values() if tool.server == row["name"]]
        return record_of(CrawledServer, row | {"tools": tools}, place)

    state = BuildState(
        now=manifest["config"]["now"],
        servers=list(map(server, manifest["servers"])),
        scenarios=[record_of(Scenario, row, place) for row in release.table("scenarios")],
        reviews=read_decisions(release.folder),
        qualifications=[record_of(Qualification, q, place) for q in manifest["qualifications"]],
        served=manifest["models"],
        stop=manifest["stop"],
    )
    state.tracks |= {info.name: info.table.read_state(release) for info in TRACKS}
    return state


def start_from(latest: Release | None, ctx: BuildContext) -> str:
    """Gives a server that is down, where starting afresh would drop its items for that."""
    ctx.state.servers, ctx.decisions = ctx.crawled, read_decisions(ctx.config.out)
    if latest is None:
        return ""
    ctx.decisions[:0] = read_decisions(latest.intact().folder)
    config, before = ctx.config, latest.manifest["config"]
    down = {tool.server for tool in latest.tools.values()} & ctx.servers.down.keys()
    # Every item depends on these.
    now = {"seed": config.seed, "now": ctx.world.now.isoformat(), "timezone": config.timezone}
    if other := [name for name, value in now.items() if before[name] != value]:
        ctx.log(f"starting afresh, since the last release has another {' and '.join(other)}")
        return min(down, default="")
    ctx.earlier, ctx.changed = read_state(latest), changed_keys(before, config)
    ctx.state = ctx.earlier.copy()
    # A server that is down keeps its place as it was last seen.
    last_seen = {server.name: server for server in ctx.earlier.servers if server.name in down}
    ctx.state.now, ctx.state.servers = (
        ctx.world.now,
        [last_seen.get(s.name, s) for s in ctx.crawled],
    )
    ctx.servers.start_afresh()
    return ""


def changed_keys(before: Json, config: Config) -> set[str]:
    """As `items` or `limits.steps`. A set-up that changed is a change of each role that has it."""
    defaults = Config().model_dump(mode="json")

    def flat(settings: Json) -> Iterator[tuple[str, Any]]:
        # An older release knows fewer keys.
        for key, default in defaults.items():
            if key in ("tracks", "models", "limits"):
                given = default | settings.get(key, {})
                yield from ((f"{key}.{name}", value) for name, value in given.items())
            else:
                yield key, settings.get(key, default)

    was, now = dict(flat(before)), dict(flat(config.model_dump(mode="json")))
    old, new = (
        {name: outline["hash"] for name, outline in setups.items()}
        for setups in (before.get("setups", {}), published(config))
    )
    roles = {"writer": [config.writer], "judge": [config.judge], "user": [config.user]}
    roles |= {"generators": config.generators, "panel": config.panel}
    roles |= {"task_panel": config.task_panel}
    swapped = [r for r, names in roles.items() if any(old.get(n) != new.get(n) for n in names)]
    # The manifest has the clock that was used, and another one starts afresh.
    changed = {key for key in now if was[key] != now[key]} - {"now"}
    return changed | {f"{part}.{role}" for role in swapped for part in ("models", "setups")}
