"""Calibrate: set an item's difficulty from how a panel of models fares on it."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import ceil
from typing import Any

from goldcall.runtime.concurrency import gather
from goldcall.schemas.items import Difficulty, Fault, Reason
from goldcall.schemas.probes import AnyProbe, difficulty_of, pass_rate
from goldcall.stages.tracks.track import AnyJob, AnyTrack, Purpose

SCREENING_PROBES = 3


async def calibrate(track: AnyTrack, job: AnyJob) -> Fault | None:
    """Easy if every probe passes, hard if none does. The track checks failures first."""
    if not track.is_probed(job.item):
        return None
    job.stage, probed, fault = "calibrate", None, None
    while not fault and job.item is not probed:
        # Where a failure was right after all, the same replies are graded against the wider answer.
        probed = job.item
        probes = await _probe(track, probed, "published", track.ctx.config.probes, _is_mixed)
        fault = await track.check_failed_probes(job, probes)
    job.probes += probes
    if (rate := pass_rate(probes)) is None and not fault:
        if not track.needs_difficulty(job.item):
            return None
        detail = "every probe is undecided, so its difficulty is unknown"
        return Fault(reason=Reason.NEEDS_REVIEW, detail=detail)
    if not fault:
        item = await track.calibrated(job.item, probes)
        job.item = item.model_copy(update={"difficulty": difficulty_of(probes), "pass_rate": rate})
    return fault


async def too_easy(track: AnyTrack, job: AnyJob) -> list[AnyProbe]:
    """The probes that show the item to be below its target. They choose, so none is published."""
    config, target = track.ctx.config, track.target(job)
    if target is Difficulty.EASY:
        return []

    def is_settled(probes: Sequence[AnyProbe]) -> bool:
        # One failure makes an item medium at least, and one pass rules out hard.
        return any(probe.passed == (target is Difficulty.HARD) for probe in probes)

    trials = min(config.probes, ceil(SCREENING_PROBES / len(track.panel)))
    probes = await _probe(track, job.item, "screening", trials, is_settled)
    job.probes += probes
    is_below = pass_rate(probes) is not None and difficulty_of(probes).rank < target.rank
    return probes if is_below else []


def is_calibrated(track: AnyTrack, probes: Sequence[AnyProbe]) -> bool:
    """Whether this panel, probed now, would have been asked no more and no less."""
    published = [probe for probe in probes if probe.purpose == "published"]
    trials = Counter(probe.model for probe in published)
    config = track.ctx.config
    if trials.keys() != set(track.panel) or max(trials.values()) > config.probes:
        return False
    return _is_mixed(published) or min(trials.values()) == config.probes


def _is_mixed(probes: Sequence[AnyProbe]) -> bool:
    return difficulty_of(probes) is Difficulty.MEDIUM


async def _probe(
    track: AnyTrack,
    item: Any,
    purpose: Purpose,
    trials: int,
    is_settled: Callable[[Sequence[AnyProbe]], bool],
) -> list[AnyProbe]:
    panel, done = track.panel, 0
    first = ceil(2 / len(panel)) if track.stops_probing_early else trials
    probes: list[AnyProbe] = []
    while done < trials and not (probes and is_settled(probes)):
        # Each wave doubles the probes, since in batch mode a wave is a round of its own.
        wave = range(done, min(trials, 2 * done or first))
        probes += await gather(
            track.probe(item, m, trial, purpose) for m in panel for trial in wave
        )
        done = wave.stop
    return probes
