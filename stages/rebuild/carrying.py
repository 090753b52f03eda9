"""Carry a track's released items over: run each again, then keep, repair or retire it."""

from collections import defaultdict
from typing import Any

from goldcall.runtime.concurrency import in_steps
from goldcall.runtime.models.batch_files import one_family
from goldcall.runtime.progress import metered
from goldcall.schemas.errors import InfrastructureFailure, MissingProgram, Parked
from goldcall.schemas.items import Fault, Reason
from goldcall.stages.calibrate import calibrate, is_calibrated
from goldcall.stages.loop import make
from goldcall.stages.merge import replace_probes
from goldcall.stages.tracks.track import REBUILD, AnyJob, AnyTrack, Job

NEW_PANEL = Fault(reason=Reason.DRIFT, detail="the panel changed")


async def carry_over(track: AnyTrack) -> None:
    """Raises Parked if a repair cannot finish: that item may be neither kept nor retired."""
    ctx, state = track.ctx, track.state
    # What an earlier build parked is tried again now.
    state.rejects[:] = [reject for reject in state.rejects if not reject.is_parked]
    if not state.items:
        return
    probes = defaultdict(list)
    for probe in state.probes:
        probes[probe.item_id].append(probe)

    async def carry(item: Any) -> AnyJob | None:
        try:
            return await _carry(track, item, probes[item.id])
        except Parked as parked:
            raise type(parked)(f"item {item.id} could not be checked again: {parked}") from None

    def step_of(item: Any) -> str:
        return f"recheck: {'+'.join(sorted(track.table.servers(item)))}"

    ctx.log(f"running the {len(state.items)} released {track.table.noun}s again")
    with metered("running them again", len(state.items), ctx.log) as meter:
        jobs = await in_steps(ctx.step, state.items, step_of, lambda i: meter.count(carry(i)))
    state.held.sort()
    replace_items(track, {item.id: job for item, job in zip(state.items, jobs, strict=True) if job})


def replace_items(track: AnyTrack, jobs: dict[str, AnyJob]) -> None:
    """Each job has the new form of the item with that id, or else the fault that retires it."""
    state = track.state
    state.rejects[:] = [r for r in state.rejects if r.what == "item" or r.id not in jobs]
    state.rejects += [reject for job in jobs.values() for reject in job.rejects()]
    state.probes[:] = [probe for probe in state.probes if probe.item_id not in jobs]
    replace_probes(state, (job.probes for job in jobs.values()))
    kept = (jobs[item.id].accepted if item.id in jobs else item for item in state.items)
    state.items[:] = filter(None, kept)
    state.held[:] = [id_ for id_ in state.held if id_ not in jobs]


async def _carry(track: AnyTrack, item: Any, probes: list[Any]) -> AnyJob | None:
    """None for an item that stays as it is."""
    ctx, names = track.ctx, track.table.servers(item)
    servers = track.servers_for(names)
    try:
        servers.require(names)
        drift = await track.drift(item)
    except InfrastructureFailure as why:
        if isinstance(why, MissingProgram) and names.isdisjoint(servers.down):
            ctx.log(f"kept {item.id} unchecked: {why}")
        track.state.held.append(item.id)
        return None
    has_new_setup = ctx.has_changed(f"setups.{track.panel_role}", "limits.lookups")
    has_new_panel = track.is_probed(item) and (has_new_setup or not is_calibrated(track, probes))
    if not (drift or has_new_panel):
        return None
    job: AnyJob = Job(drift and await track.repair(item, drift), item.family)
    if not drift:
        await ctx.qualify()
        job.item = item
        job.probes = [each for each in probes if each.purpose not in ("screening", "published")]
        async with ctx.in_hand:
            with one_family(item.family):
                job.fault = await calibrate(track, job)
    elif job.spec:
        async with ctx.in_hand:
            await make(track, job)
    cause = drift or NEW_PANEL
    if not job.accepted:
        job.item, job.stage, job.fault = item, REBUILD, _retirement(cause, job.fault)
    ctx.log(
        f"retired {item.id}: {job.fault.detail}"
        if job.fault
        else f"checked {item.id} again: {cause.detail}"
    )
    return job


def _retirement(cause: Fault, fault: Fault | None) -> Fault:
    """`fault` is why the item could not be repaired."""
    details = dict.fromkeys(each.detail for each in (cause, fault) if each)
    reason = cause.reason if cause.reason is Reason.REPLACED else Reason.DRIFT
    return Fault(reason=fault.reason if fault else reason, detail="; ".join(details))
