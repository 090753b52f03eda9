"""The build: crawl, carry over what was released, fill each track's gaps, and assemble."""

from functools import partial

from goldcall.flows.recording import as_flow, as_task, prefect_url
from goldcall.runtime.concurrency import Log, Step
from goldcall.runtime.folder_settings import Settings
from goldcall.runtime.releases import frozen_servers, latest_release
from goldcall.schemas.errors import BudgetSpent, InputError, Parked, Waiting
from goldcall.schemas.reports import BuildResult, Stop
from goldcall.stages.assemble.finish import assemble
from goldcall.stages.assemble.rows import refuse_others_in
from goldcall.stages.context import BuildContext, open_build
from goldcall.stages.crawl import crawl_all
from goldcall.stages.crawl.proposals import require_a_runnable_tool
from goldcall.stages.loop import fill
from goldcall.stages.rebuild.carrying import carry_over
from goldcall.stages.rebuild.earlier import start_from
from goldcall.stages.rebuild.excluding import exclude
from goldcall.stages.rebuild.forgetting import forget_removed
from goldcall.stages.requests import check_requests, masked_requests
from goldcall.stages.review.applying import apply_reviews, report_lapsed
from goldcall.stages.tracks import TRACKS
from goldcall.stages.tracks.track import AnyTrack


async def run_build(settings: Settings, log: Log, *, in_flow: bool = False) -> BuildResult:
    """As a flow of its own where the user has a Prefect server, unless the caller is one."""
    config = settings.config
    refuse_others_in(config.out)
    check_requests(config)
    async with open_build(config, log, keep_ledger=True) as ctx:
        if config.dask.workers or config.dask.address:
            # Dask takes seconds to import.
            from goldcall.flows.cluster import open_cluster

            ctx.spread = (await ctx.stack.enter_async_context(open_cluster(ctx))).spread
        if in_flow:
            return await _recorded(ctx, as_task)
        settings.remember()
        if url := prefect_url():
            return await as_flow("goldcall build", partial(_recorded, ctx), url)
        return await build(ctx)


async def _recorded(ctx: BuildContext, step: Step) -> BuildResult:
    from goldcall.flows.artifacts import post_build

    ctx.step = step
    await post_build(result := await build(ctx), ctx.config.out)
    return result


async def build(ctx: BuildContext) -> BuildResult:
    latest = latest_release(ctx.config.out)
    ctx.servers.was_frozen = frozen_servers(latest.manifest) if latest else set()
    ctx.crawled = await ctx.step("crawl", partial(crawl_all, ctx.servers, ctx.world, ctx.log))
    # A released server that is down keeps its items, and may be the one whose tools run.
    if not (latest and ctx.servers.down):
        require_a_runnable_tool(ctx.crawled)
    # Only now, since masking downloads a model.
    ctx.requests = masked_requests(ctx.config, ctx.log, remember=True)
    lost = start_from(latest, ctx)
    tracks = [info.track(info, ctx) for info in TRACKS]
    if not (ctx.requests or ctx.state.items or any(track.wanted for track in tracks)):
        raise InputError("There is nothing to build. Set `items`, or a track, above 0.")
    for track in tracks:
        await track.open()
        exclude(track.state, ctx.config.exclude)
    forget_removed(ctx, tracks)
    if lost:
        ctx.log(f"stopped: {lost} is down. Start it, or take it out of mcp.json")
    stopped = "waiting" if lost else await _build_tracks(tracks, ctx.log)
    for note in ctx.models.notes:
        ctx.log(note)
    result: BuildResult = await ctx.step(
        "assemble", partial(assemble, ctx, tracks, latest, stopped)
    )
    return result


async def _build_tracks(tracks: list[AnyTrack], log: Log) -> Stop | None:
    """While one track waits for a batch, those that do not need its items go on."""
    waiting: set[str] = set()
    for track in tracks:
        if waiting and track.waits_for() & waiting:
            continue
        try:
            await carry_over(track)
            await apply_reviews(track)
            report_lapsed(track)
            await fill(track)
            # A fresh start can make an item again that was decided on before.
            await apply_reviews(track)
        except Parked as parked:
            log(f"stopped: {parked}")
            if not isinstance(parked, Waiting):
                return "budget" if isinstance(parked, BudgetSpent) else "waiting"
            waiting.add(track.info.name)
    return "waiting" if waiting else None
