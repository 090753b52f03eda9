"""How much a rebuild writes. With the same servers and settings, that is nothing."""

from math import ceil

from goldcall.runtime.models.setups import published
from goldcall.schemas.config import Config
from goldcall.schemas.errors import InfrastructureFailure
from goldcall.schemas.records import Json
from goldcall.schemas.reports import Harvest
from goldcall.schemas.servers import CrawledServer, Tools
from goldcall.schemas.tables import TASK_TRACKS
from goldcall.stages.checks.drift import renamed_tools

# With one of these changed, gaps that an earlier build gave up on are worth another try.
EFFORT = ("items", "kinds", "languages", "model", "models", "limits")
TASK_EFFORT = ("tracks", "model", "models", "limits")
_TASKS_ONLY = {"models": "user", "limits": "steps"}


def differs(earlier_config: Json, config: Config, *keys: str) -> bool:
    """What only tasks use counts only where `tracks` is among the keys."""
    defaults = Config().model_dump(mode="json")

    def value(settings: Json, key: str) -> object:
        given = settings.get(key, defaults[key])
        if key == "tracks":
            return [given[track] for track in TASK_TRACKS]
        if key not in _TASKS_ONLY:
            return given
        # An older release knows fewer roles and limits.
        return defaults[key] | given | ({} if "tracks" in keys else {_TASKS_ONLY[key]: None})

    in_use = {config.writer, *config.generators, config.judge, *config.panel}
    in_use |= {config.user} if "tracks" in keys else set()
    if "models" in keys and in_use & changed_setups(earlier_config, config):
        return True
    now = config.model_dump(mode="json")
    return any(value(earlier_config, key) != value(now, key) for key in keys)


def changed_setups(earlier_config: Json, config: Config) -> set[str]:
    """The names that now stand for another model, endpoint, system prompt or parameters."""
    before, now = (
        {name: outline["hash"] for name, outline in setups.items()}
        for setups in (earlier_config.get("setups", {}), published(config))
    )
    return {name for name in before | now if before.get(name) != now.get(name)}


def target(earlier: Harvest, earlier_config: Json, config: Config) -> int:
    cut_short = any(reject.is_parked for reject in earlier.rejects)
    if cut_short or differs(earlier_config, config, *EFFORT):
        return config.items
    return len(earlier.items)


def new_tools(earlier: Harvest, live: Tools, config: Config) -> tuple[set[str], int]:
    """The tools that have not had their turn, and their share of items on top of the quota."""
    runnable = {tool.id for tool in live.values() if tool.runnable}
    recorded = earlier.tools
    renamed = renamed_tools(recorded, live)
    new = runnable - {renamed.get(tool.id, tool.id) for tool in recorded.values() if tool.runnable}
    if len(earlier.items) >= config.items:
        parked = {f"{r.server}/{r.tool}" for r in earlier.rejects if r.is_parked}
        new |= (parked & runnable) - {f"{item.server}/{item.tool}" for item in earlier.items}
    return new, ceil(config.items * len(new) / len(runnable)) if new else 0


def all_servers(released: Tools, crawled: list[CrawledServer]) -> None:
    """Starting afresh would drop the items of a server that is merely down."""
    names = {tool.server for tool in released.values()}
    if down := [server.name for server in crawled if server.name in names and not server.tools]:
        raise InfrastructureFailure(f"{down[0]} is down. Start it, or take it out of mcp.json")
