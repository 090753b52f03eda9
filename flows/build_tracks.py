"""The part of a build that makes the other tracks, beside the routing items."""

from goldcall.flows.creation_build import build_creation
from goldcall.flows.opener import Opener
from goldcall.flows.tasks import TaskBuild
from goldcall.schemas.errors import Parked, Waiting
from goldcall.schemas.items import Reason
from goldcall.schemas.records import Json
from goldcall.schemas.reports import Harvest, Stop
from goldcall.stages.map.reach import servers_to_map
from goldcall.stages.rebuild import needs


async def add_tasks(
    harvest: Harvest, settings: Json | None, opener: Opener, *, items_wait: bool
) -> tuple[Harvest, Parked | None]:
    """Gives what is done, and what stopped the rest. `settings` are those of the last release."""
    config, earlier = opener.ctx.config, opener.earlier
    is_ahead = config.batch and _has_examples(opener)
    wanted = config.tracks.steps or config.tracks.dialogue or earlier.tracks.tasks
    if not wanted or (items_wait and not is_ahead):
        return harvest, None
    # New items would change the graph from trip to trip, and with it prompts that were paid for.
    work = TaskBuild(opener, earlier.items if is_ahead else harvest.items, earlier.tracks)
    try:
        tries_again = settings is None or needs.differs(settings, config, *needs.TASK_EFFORT)
        await work.run(tries_again=tries_again)
    except Parked as parked:
        return harvest.model_copy(update={"tracks": work.harvest}), parked
    harvest = harvest.model_copy(update={"tracks": work.harvest})
    return harvest.model_copy(update={"stop": _stop(harvest, opener)}), None


async def add_creation(
    harvest: Harvest, settings: Json | None, opener: Opener
) -> tuple[Harvest, Parked | None]:
    config, earlier = opener.ctx.config, opener.earlier.creation
    if not (config.tracks.creation or earlier.items):
        return harvest, None
    tries_again = (
        settings is None
        or settings.get("tracks", {}).get("creation") != config.tracks.creation
        or needs.differs(settings, config, "model", "models", "limits")
    )
    made = await build_creation(opener, harvest.items, tries_again=tries_again)
    reasons = {reject.reason for reject in made.rejects}
    stop = "budget" if Reason.BUDGET in reasons else harvest.stop
    stopped = Waiting("creation items wait for a batch") if Reason.WAITING in reasons else None
    return harvest.model_copy(update={"creation": made, "stop": stop}), stopped


def _has_examples(opener: Opener) -> bool:
    """Whether calls that work are known for each server without this build's items."""
    ctx, released = opener.ctx, {item.server for item in opener.earlier.items}
    return all(
        server.name in released or ctx.servers.runners[server.name].server.options.trials
        for server in servers_to_map(opener.crawled, ctx.config)
    )


def _stop(harvest: Harvest, opener: Opener) -> Stop:
    def ran_out(each: Harvest) -> bool:
        return any(reject.reason is Reason.BUDGET for reject in each.tracks.rejects)

    if harvest.stop != "waiting" and ran_out(harvest):
        return "budget"
    items_ran_out = any(reject.reason is Reason.BUDGET for reject in harvest.rejects)
    if harvest.stop == "budget" and ran_out(opener.earlier) and not items_ran_out:
        # Only the last release's tasks were cut short, and they are made now.
        return "quota" if len(harvest.items) >= opener.ctx.config.items else "no_progress"
    return harvest.stop
