"""The build: crawl, carry over what was released, fill the grid round by round, then assemble."""

from functools import partial

from prefect import flow

from goldcall.flows import requests
from goldcall.flows.artifacts import post_build
from goldcall.flows.build_tracks import add_creation, add_tasks
from goldcall.flows.creation_build import lent_servers
from goldcall.flows.engine import as_task, prefect_server
from goldcall.flows.kin import one_cell_a_family
from goldcall.flows.languages import add_languages, follow_sources
from goldcall.flows.opener import Opener
from goldcall.flows.rebuild import carry_over
from goldcall.flows.release import finish
from goldcall.flows.reviewed import apply_reviews, report_lapsed
from goldcall.flows.spread import work_cells
from goldcall.flows.workshop import BuildContext, Log, crawl_all, open_build
from goldcall.runtime.decisions import read_decisions
from goldcall.runtime.folder_settings import Settings
from goldcall.runtime.releases import frozen_servers, latest_release
from goldcall.schemas.errors import BudgetSpent, Parked, Waiting
from goldcall.schemas.reports import BuildResult, Harvest, Stop
from goldcall.schemas.requests import RequestFile
from goldcall.stages.assemble.rows import refuse_others_in
from goldcall.stages.rebuild import needs
from goldcall.stages.rebuild.earlier import read_harvest, starts_afresh
from goldcall.stages.rebuild.excluding import excluded_by, without_excluded
from goldcall.stages.rebuild.forgetting import without_removed
from goldcall.stages.requests.reading import read_requests
from goldcall.stages.review.standing import retired_in_review
from goldcall.stages.tracks.routing.dedupe import deduplicate, join_families
from goldcall.stages.tracks.routing.plan import Grid


async def run_build(settings: Settings, log: Log) -> BuildResult:
    config = settings.config
    file = read_requests(config.requests) if config.requests else None
    async with (
        open_build(config, log, keep_ledger=True, may_spread=True) as ctx,
        prefect_server(ctx.scope),
    ):
        settings.remember()

        @flow(name="goldcall build", persist_result=False)
        async def build_flow() -> BuildResult:
            return await build(ctx, file)

        return await build_flow()


async def build(ctx: BuildContext, file: RequestFile | None = None) -> BuildResult:
    config, real = ctx.config, requests.masked(file, ctx)
    latest = latest_release(config.out)
    refuse_others_in(config.out)
    # A wrong name must show before anything is paid for.
    lent_servers(config, ctx.entries, [])
    ctx.servers.was_frozen = frozen_servers(latest.manifest) if latest else set()
    crawled = await as_task("crawl", partial(crawl_all, ctx.servers, ctx.world, ctx.log))
    harvest = Harvest(now=ctx.world.now, servers=crawled, stop="no_scenarios")
    afresh = starts_afresh(latest.intact(), config, ctx.world) if latest else []
    if afresh:
        ctx.log(f"starting afresh, since the last release has another {' and '.join(afresh)}")
    earlier = read_harvest(latest) if latest and not afresh else harvest
    decisions = [*(read_decisions(latest.folder) if latest else []), *read_decisions(config.out)]
    opener, target = Opener(ctx, crawled, earlier), config.items
    settings = latest.manifest["config"] if latest and not afresh else None
    stopped: Parked | None = None
    try:
        if settings is not None:
            harvest = without_excluded(earlier, config.exclude)
            listed = {entry.name for entry in ctx.entries}
            lent = {each.name for each in lent_servers(config, ctx.entries, _made(earlier))}
            harvest = without_removed(harvest, listed, lent, {each.id for each in real})
            opener.earlier = earlier.model_copy(
                update={"tracks": harvest.tracks, "creation": harvest.creation}
            )
            harvest = await carry_over(harvest, settings, opener)
            harvest = await apply_reviews(harvest, decisions, opener)
            report_lapsed(harvest, decisions, opener)
            harvest = await add_languages(harvest, opener)
            new_models = needs.differs(settings, config, "model", "models")
            harvest = await requests.label_requests(harvest, real, opener, new_models=new_models)
            tools, share = needs.new_tools(earlier, ctx.servers.tools, config)
            harvest = await _fill(harvest, len(harvest.items) + share, opener, tools)
            target = needs.target(earlier, settings, config)
        else:
            needs.all_servers(latest.tools if latest else {}, crawled)
            harvest = await requests.label_requests(harvest, real, opener, new_models=False)
        harvest = await _fill(harvest, target, opener)
        # A fresh start can make an item again that was decided on before.
        harvest = follow_sources(await apply_reviews(harvest, decisions, opener))
    except Parked as parked:
        stopped = parked
    if stopped is None or isinstance(stopped, Waiting):
        items_wait = stopped is not None or harvest.stop == "waiting"
        harvest, tasks_stopped = await add_tasks(harvest, settings, opener, items_wait=items_wait)
        stopped = stopped or tasks_stopped
        if not items_wait:
            harvest, creation_stopped = await add_creation(harvest, settings, opener)
            stopped = stopped or creation_stopped
    if waits := stopped is not None:
        ctx.log(f"stopped: {stopped}")
        stop = "budget" if isinstance(stopped, BudgetSpent) else "waiting"
        harvest = harvest.model_copy(update={"stop": stop})
    for note in ctx.models.notes:
        ctx.log(note)
    result = await as_task("assemble", partial(finish, harvest, opener, latest, waits=waits))
    await post_build(result, config.out)
    return result


def _made(harvest: Harvest) -> list[str]:
    return [item.server for item in harvest.creation.items if item.builtin]


async def _fill(
    start: Harvest, target: int, opener: Opener, only: set[str] | None = None
) -> Harvest:
    ctx = opener.ctx
    if len(start.items) >= target or not ctx.servers.tools or start.stop == "waiting":
        return start
    maps, line = await opener.maps_to_write(only), await opener.line()
    grid = Grid(maps, start, ctx.config, target, has_judge=line.has_judge, only=only)
    # What an earlier build parked is tried again now.
    rejects = [r for r in start.rejects if not r.is_parked or r.stage == requests.STAGE]
    probes, excluded = list(start.probes), excluded_by(start, ctx.config.exclude)
    refused = retired_in_review(start.rejects)
    stop: Stop | None = None
    while stop is None:
        cells, name = grid.next_cells(), f"round {start.rounds + grid.rounds + 1}"
        ctx.log(f"{name}: aiming at {len(cells)} gaps")
        line.accepted, line.target = len(grid.items), target
        by_cell = await work_cells(name, cells, line, opener.crawled)
        by_cell = one_cell_a_family(by_cell) if ctx.config.families_apart else by_cell
        outcomes = [outcome for found in by_cell for outcome in found]
        made = [each.item for each in outcomes if each.item and not excluded(each.item)]
        made = [item for item in made if not refused(item)]
        items, duplicates = deduplicate(grid.items, join_families(grid.items, made, start.tools))
        dropped = [*(reject for outcome in outcomes for reject in outcome.rejects), *duplicates]
        rejects += dropped
        # A copy of an item has that item's id, and must not double its probes.
        probed = {probe.item_id for probe in probes}
        for outcome in outcomes:
            probes += [probe for probe in outcome.probes if probe.item_id not in probed]
            probed |= {probe.item_id for probe in outcome.probes}
        stop = grid.record(cells, items, dropped)
    filled = {"items": grid.items, "rejects": rejects, "probes": probes, "stop": stop}
    return start.model_copy(update=filled | {"rounds": start.rounds + grid.rounds})
