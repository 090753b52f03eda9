"""From a harvest to a version: draft, diff against the latest release, and seal."""

from pathlib import Path

from goldcall.flows.opener import Opener
from goldcall.runtime.releases import Release
from goldcall.runtime.servers.clock import missing_clock
from goldcall.schemas.config import Config
from goldcall.schemas.diffs import Diff
from goldcall.schemas.reports import BuildResult, Harvest
from goldcall.schemas.servers import Server
from goldcall.stages.assemble.creation import unfilled_creation
from goldcall.stages.assemble.rows import with_creation_splits, with_task_splits, write_last_build
from goldcall.stages.assemble.tasks import unfilled_tracks
from goldcall.stages.diff import diff
from goldcall.stages.rebuild.excluding import (
    without_excluded,
    without_excluded_creation,
    without_excluded_tasks,
)
from goldcall.stages.report import write_report
from goldcall.stages.tracks import Track
from goldcall.stages.tracks.routing.plan import unfilled
from goldcall.stages.tracks.routing.probing import Routing
from goldcall.stages.tracks.tasks.episode import opening


async def finish(
    harvest: Harvest, opener: Opener, latest: Release | None, *, waits: bool
) -> BuildResult:
    ctx = opener.ctx
    earlier = opener.earlier.creation
    creation = without_excluded_creation(harvest.creation, earlier, ctx.config.exclude)
    creation = with_creation_splits(creation, earlier, ctx.config.validation_share)
    harvest = harvest.model_copy(update={"creation": creation})
    harvest = without_excluded(_with_records(harvest, opener), ctx.config.exclude)
    tracks = without_excluded_tasks(harvest.tracks, ctx.config.exclude)
    harvest = with_task_splits(
        harvest.model_copy(update={"tracks": tracks}), ctx.config.validation_share
    )
    track = Routing(ctx.models, ctx.servers, judge=None)
    write_last_build(harvest, track, opening, ctx.config)
    release, changes = None, None
    if harvest.items and not waits and harvest.stop != "waiting":
        ctx.log("assembling the release")
        release, changes = release_harvest(harvest, ctx.entries, track, ctx.config, latest)
        ctx.ledger.finish_build(cut_short=harvest.stop == "budget" and bool(opener.opened))
    shared = harvest.model_dump(include={"stop", "unfilled"})
    return BuildResult(
        release=release,
        changed=bool(release and (changes is None or changes.bump)),
        diff=changes,
        items=harvest.items,
        rejects=harvest.rejects,
        tasks=harvest.tracks.tasks,
        task_rejects=harvest.tracks.rejects,
        creation=creation.items,
        creation_rejects=creation.rejects,
        held=[*harvest.held, *harvest.tracks.held, *creation.held],
        servers=opener.crawled,
        accounts=harvest.accounts,
        **shared,
    )


def _with_records(harvest: Harvest, opener: Opener) -> Harvest:
    """Add what this build mapped, asked and paid to what was carried over."""
    ctx, line = opener.ctx, opener.opened
    drawn = [scenario for each in opener.maps.values() for scenario in each.scenarios]
    served = ctx.models.served
    # Carried items keep their models' credit, unless a new panel has probed them all again.
    ids = {item.id for item in opener.earlier.items}
    old_panel = {probe.model for probe in opener.earlier.probes if probe.item_id in ids}
    replaced = old_panel != set(ctx.config.panel) and not harvest.held
    # A task is probed only when it is made or mended.
    replaced = replaced and not opener.earlier.tracks.tasks
    for role, names in harvest.served.items():
        if not (role == "panel" and replaced):
            served[role] = sorted({*names, *served.get(role, [])})
    # Results that a missing libfaketime leaves unchecked must not pass for a real clock's later.
    frozen = ctx.servers.was_frozen if opener.earlier.items else set()
    records = {
        "servers": [
            each.model_copy(update={"clock": "frozen"})
            if each.name in frozen and missing_clock(ctx.servers.runners[each.name].server)
            else each
            for each in harvest.servers
        ],
        "scenarios": list({each.id: each for each in (*harvest.scenarios, *drawn)}.values()),
        "qualifications": line.qualifications if line else harvest.qualifications,
        "accounts": ctx.ledger.accounts(),
        "served": dict(sorted(served.items())),
        "unfilled": unfilled(harvest.items, ctx.config)
        | unfilled_tracks(harvest.tracks.tasks, ctx.config)
        | unfilled_creation(harvest.creation.items, ctx.config),
    }
    return harvest.model_copy(update=records)


def release_harvest(
    harvest: Harvest, entries: list[Server], track: Track, config: Config, latest: Release | None
) -> tuple[Path, Diff | None]:
    # Great Expectations takes seconds to import, and a build that makes nothing needs none of it.
    from goldcall.stages.assemble.release import discard, draft_release, seal

    draft = draft_release(harvest, entries, track, opening, config)
    changes = diff(latest, draft) if latest else None
    if latest and changes and not changes.bump:
        discard(draft, latest)
        folder = latest.folder
    else:
        folder = seal(draft, latest, changes, track.name, write_report)
    return folder, changes and changes.model_copy(update={"after": folder.name})
