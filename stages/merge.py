"""The one way in which a round's candidates join a track's items and rejects."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from goldcall.schemas.items import Fault, Reason, Reject
from goldcall.schemas.reports import TrackState
from goldcall.stages.rebuild.excluding import excluded_by, stub
from goldcall.stages.review.standing import retired_in_review
from goldcall.stages.tracks.track import AnyJob, AnyTrack

STAGE = "assemble"
SAME_FAMILY = Fault(reason=Reason.DUPLICATE, detail="another cell of this round has its family")
SURPLUS = Fault(reason=Reason.SURPLUS, detail="the quota was met without it")
REFUSED = Fault(reason=Reason.REJECTED, detail="a reviewer has retired the same request")


def merge(track: AnyTrack, jobs: list[AnyJob], room: int, *, keep_apart: bool) -> bool:
    """Whether any item was added. Spares fill only what the others leave of `room`."""
    state, config = track.state, track.ctx.config
    if keep_apart and config.families_apart:
        _one_job_a_family(jobs)
    is_excluded = excluded_by(state, config.exclude)
    was_refused = retired_in_review(state.rejects)
    done, barred = [], []
    for job in (each for root in jobs for each in root.with_variants()):
        if job.accepted and is_excluded(job.item):
            barred.append(stub(job.item))
            continue
        if job.accepted and was_refused(job.item):
            job.stage, job.fault = STAGE, REFUSED
        done.append(job)
    items, copies = track.deduplicate([job.accepted for job in done if job.accepted])
    surplus = _surplus(jobs, items, room)
    copies += [Reject.of(item, STAGE, SURPLUS) for item in items if item.id in surplus]
    # A copy of an item has that item's id, and must not replace or double its probes.
    kept = {probe.item_id for probe in state.probes} - {item.id for item in items}
    by_success = sorted(done, key=lambda job: not job.accepted)
    replace_probes(state, ([p for p in job.probes if p.item_id not in kept] for job in by_success))
    state.rejects += [*(reject for job in done for reject in job.rejects()), *copies]
    state.rejects += [each for each in barred if each not in state.rejects]
    state.items += [item for item in items if item.id not in surplus]
    return bool(items)


def _surplus(jobs: list[AnyJob], items: list[Any], room: int) -> set[str]:
    """A spare's variants stay or go with it."""
    left, surplus = {item.id for item in items}, set[str]()
    for job in sorted(jobs, key=lambda job: job.is_spare):
        own = left.intersection(each.accepted.id for each in job.with_variants() if each.accepted)
        if job.is_spare and room <= 0:
            surplus |= own
        left -= own
        room -= len(own)
    return surplus


def replace_probes(state: TrackState, by_job: Iterable[list[Any]]) -> None:
    """Each id gets the probes of the first job that has any, in place of its earlier ones."""
    new: dict[str, list[Any]] = {}
    for probes in by_job:
        own = defaultdict(list)
        for probe in probes:
            own[probe.item_id].append(probe)
        for id_, found in own.items():
            new.setdefault(id_, found)
    state.probes[:] = [probe for probe in state.probes if probe.item_id not in new]
    state.probes += [probe for probes in new.values() for probe in probes]


def _one_job_a_family(jobs: list[AnyJob]) -> None:
    """Two candidates may turn out to share an answer, and their prompts will have shared a file."""
    seen: set[str] = set()
    for job in jobs:
        made = {each.accepted.family: None for each in job.with_variants() if each.accepted}
        for each in job.with_variants():
            if each.accepted and not seen.isdisjoint(made):
                each.stage, each.fault = STAGE, SAME_FAMILY
        seen.update(made)
