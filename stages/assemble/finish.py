"""The end of a build: its splits and records, `last_build`, and a release if one is due."""

from typing import Protocol, runtime_checkable

from goldcall.runtime.releases import Release
from goldcall.runtime.servers.clock import missing_clock
from goldcall.schemas.records import fraction
from goldcall.schemas.reports import BuildResult, Stop
from goldcall.stages.assemble.release import release_state
from goldcall.stages.assemble.rows import write_last_build
from goldcall.stages.context import BuildContext
from goldcall.stages.rebuild.excluding import exclude
from goldcall.stages.review.standing import all_standing
from goldcall.stages.tracks.track import AnyTrack

Tracks = list[AnyTrack]


@runtime_checkable
class CoversTools(Protocol):
    def uncovered(self) -> dict[str, str]: ...


def split_of(family: str, validation_share: float) -> str:
    return "validation" if fraction("split", family) < validation_share else "test"


async def assemble(
    ctx: BuildContext, tracks: Tracks, latest: Release | None, stopped: Stop | None
) -> BuildResult:
    """A build that was `stopped` has items whose standing is open, and so makes no release."""
    config, state = ctx.config, ctx.state
    # A family stays in the split that it was released in.
    splits = {item.family: item.split for item in ctx.earlier.items}
    for track in tracks:
        exclude(own := track.state, config.exclude)
        for place, item in enumerate(track.table.tidied(own.items)):
            split = splits.get(item.family) or split_of(item.family, config.validation_share)
            own.items[place] = item.model_copy(update={"split": split})
    _add_records(ctx, tracks)
    state.stop = stopped or _stop(ctx, tracks)
    write_last_build(state, config.out)
    release, changes = None, None
    if state.items and not stopped:
        ctx.log("assembling the release")
        entries = list({entry.name: entry for track in tracks for entry in track.entries}.values())
        release, changes = release_state(state, entries, config, latest)
        ctx.ledger.finish_build(cut_short=state.stop == "budget" and bool(ctx.qualifications))
    return BuildResult(
        release=release,
        changed=bool(release and (changes is None or changes.bump)),
        diff=changes,
        held=state.held,
        tracks={track.info.name: track.state for track in tracks},
        servers=ctx.crawled,
        accounts=state.accounts,
        stop=state.stop,
        unfilled=state.unfilled,
        uncovered=next((t.uncovered() for t in tracks if isinstance(t, CoversTools)), {}),
    )


def _stop(ctx: BuildContext, tracks: Tracks) -> Stop:
    """That of the first track which the config asks for, unless any ran out of money."""
    first = next((track for track in tracks if track.wanted), tracks[0])
    ctx.state.rounds = first.state.rounds
    if any(track.state.stop == "budget" for track in tracks):
        return "budget"
    if first.state.stop:
        return first.state.stop
    if len(first.state.items) >= first.wanted:
        return "quota"
    return "no_progress" if ctx.earlier.stop in ("budget", "quota") else ctx.earlier.stop


def _add_records(ctx: BuildContext, tracks: Tracks) -> None:
    """Add what this build mapped, asked and paid to what was carried over."""
    state, earlier, served = ctx.state, ctx.earlier, ctx.models.served
    # Carried items keep their models' credit, unless a new panel has probed them all again.
    ids = {item.id for item in earlier.items}
    probes = (probe for own in earlier.tracks.values() for probe in own.probes)
    panel = {p.model for p in probes if p.item_id in ids and p.purpose == "published"}
    # Drawn tasks have no probes, and their difficulty is still the panel's work.
    seated = {model for track in tracks if track.earlier.probes for model in track.panel}
    is_new = panel != seated if panel else ctx.has_new_panel
    is_replaced = is_new and not state.held
    for role, names in earlier.served.items():
        if not (role == "panel" and is_replaced):
            served[role] = sorted({*names, *served.get(role, [])})
    # Results that a missing libfaketime leaves unchecked must not pass for a real clock's later.
    frozen = ctx.servers.was_frozen if ids else set()
    state.servers = [
        each.model_copy(update={"clock": "frozen"})
        if each.name in frozen and missing_clock(ctx.servers.runners[each.name].server)
        else each
        for each in state.servers
    ]
    drawn = [scenario for each in ctx.maps.values() for scenario in each.scenarios]
    state.scenarios = list({each.id: each for each in (*state.scenarios, *drawn)}.values())
    state.qualifications = ctx.qualifications or state.qualifications
    state.accounts, state.served = ctx.ledger.accounts(), dict(sorted(served.items()))
    state.reviews = [each for held in all_standing(state, ctx.decisions).values() for each in held]
    state.unfilled = {k: n for t in tracks for k, n in t.unfilled().items()}
