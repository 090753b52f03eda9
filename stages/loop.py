"""The loop that builds every track.

synthesize -> validate -> calibrate -> merge, with repair after a fault, a harder version of an
item that is too easy, and further rounds while the track's plan has gaps.
"""

import asyncio

from goldcall.runtime.concurrency import gather, in_steps
from goldcall.runtime.models.batch_files import one_family
from goldcall.runtime.progress import metered
from goldcall.schemas.errors import Parked, Waiting
from goldcall.schemas.items import Fault, Reason
from goldcall.schemas.reports import Stop
from goldcall.schemas.requests import takes_steps
from goldcall.stages.calibrate import calibrate, too_easy
from goldcall.stages.merge import merge
from goldcall.stages.tracks.track import AnyJob, AnyTrack, Goal

# A last round may aim at one gap, and one failure does not show that nothing more can be made.
PATIENCE = 8


async def make(track: AnyTrack, job: AnyJob) -> None:
    """Write the candidate, and repair it until it passes. Raises Parked while a call waits.

    In a repair, `synthesize` finds in `job.fault` what went wrong, and in `job.stage` where.
    """
    while True:
        job.item = None
        job.fault = (
            await _write_and_validate(track, job)
            or await _harden(track, job)
            or await _calibrate_with_variants(track, job)
        )
        may_go_on = job.repairs < track.ctx.config.limits.repair_rounds
        if not (job.fault and may_go_on and track.may_repair(job)):
            return
        job.repairs += 1


async def _write_and_validate(track: AnyTrack, job: AnyJob) -> Fault | None:
    with one_family(job.family):
        if fault := await track.synthesize(job):
            return fault
    job.stage = "validate"
    with one_family(job.family):
        found = await track.validate(job)
    if isinstance(found, Fault):
        return found
    job.item = found
    return None


async def _harden(track: AnyTrack, job: AnyJob) -> Fault | None:
    """A harder version replaces the item. If that version fails, the item stands."""
    with one_family(job.family):
        if not (probes := await too_easy(track, job)):
            return None
    await make(track, harder := job.variant(track.harder(job, probes)))
    # What a judge holds against a version that was valid may speak against the label itself.
    if not harder.item:
        return None
    job.stage = "harden"
    replaced = Fault(reason=Reason.REPLACED, detail=f"hardened into {harder.item.id}")
    return harder.fault if harder.stage == "harden" else replaced


async def _calibrate_with_variants(track: AnyTrack, job: AnyJob) -> Fault | None:
    """Calibrate the item while its variants are made. They fall if it does."""
    variants = [job.variant(spec) for spec in track.follow_ups(job)]
    with one_family(job.family):
        fault, *_ = await gather([calibrate(track, job), *(make(track, v) for v in variants)])
    if fault := fault or track.settle(job):
        assert job.item
        fell = Fault(reason=fault.reason, detail=f"it was made from {job.item.id}, which fell")
        for each in (each for v in variants for each in v.with_variants() if each.accepted):
            each.stage, each.fault = job.stage, fell
    return fault


async def process_candidate(track: AnyTrack, job: AnyJob) -> None:
    """A call with no answer parks the candidate and its variants, which get no label."""
    async with track.ctx.in_hand:
        try:
            await make(track, job)
        except Parked as parked:
            job.stage, job.fault = "parked", Fault.parked(parked)
            job.probes, job.parts, job.variants = [], [], []


async def fill(track: AnyTrack) -> None:
    """Work through the track's plan. Raises Waiting when a round waits for a batch."""
    async for goal in track.plan():
        if goal.missing():
            track.state.stop = await _reach(track, goal) or track.state.stop


async def _reach(track: AnyTrack, goal: Goal) -> Stop | None:
    """A round waits for its last candidate, so that the next is planned the same in every run."""
    barren = 0
    for _ in range(track.ctx.config.limits.rounds):
        track.state.rounds += not goal.is_once
        jobs = await _work_round(track, goal)
        has_added = merge(track, jobs, goal.missing(), keep_apart=not goal.is_once)
        barren = 0 if has_added else barren + len(jobs)
        reasons = {job.fault.reason for job in jobs if job.fault}
        if Reason.WAITING in reasons:
            raise Waiting("some calls wait for a batch")
        endings: dict[Stop | None, bool] = {
            "quota": not goal.missing(),
            "budget": Reason.BUDGET in reasons,
            None: goal.is_once,
            "no_scenarios": not jobs,
            "no_progress": barren >= PATIENCE,
        }
        if reached := [stop for stop, is_reached in endings.items() if is_reached]:
            return reached[0]
    return "rounds"


async def _work_round(track: AnyTrack, goal: Goal) -> list[AnyJob]:
    ctx, accepted = track.ctx, len(track.state.items)
    name = goal.name if goal.is_once else f"{goal.name} {track.state.rounds}"
    jobs, target = goal.next_jobs(), accepted + goal.missing()
    ctx.log(f"{name}: {len(jobs)} candidates")
    long_ones, long_ones_queued = sum(job.is_long for job in jobs), asyncio.Event()
    if not long_ones:
        long_ones_queued.set()

    async def work(job: AnyJob) -> None:
        nonlocal accepted, long_ones
        if not job.is_long:
            await long_ones_queued.wait()
        elif not (long_ones := long_ones - 1):
            long_ones_queued.set()
        if not (job.item or job.fault):
            await process_candidate(track, job)
        for each in job.with_variants():
            if each.accepted:
                accepted += 1
                ctx.log(f"{accepted}/{max(target, accepted)} {track.table.show(each.accepted)}")
            elif (reject := each.rejects()[-1]).reason is Reason.INFRASTRUCTURE:
                ctx.log(f"parked a candidate: {reject.detail}")
            elif takes_steps(reject):
                ctx.log(f"left for a task: {reject.request}")
            elif not (reject.is_parked or reject.reason is Reason.REPLACED):
                is_harder = each is not job and each.stage == "harden" and job.accepted
                kept = " (a harder version; the item stays)" if is_harder else ""
                ctx.log(track.table.show_reject(reject) + kept)

    def step_of(job: AnyJob) -> str:
        return f"{name}: {'+'.join(job.servers)}".rstrip(": ")

    if ctx.spread:
        await ctx.spread(name, track, jobs)
    with metered(name, len(jobs), ctx.log) as meter:
        await in_steps(ctx.step, jobs, step_of, lambda job: meter.count(work(job)))
    return jobs
