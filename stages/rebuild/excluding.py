"""Keep out what the config excludes. None of its text stays, since that may be why it goes."""

from collections.abc import Callable

from goldcall.schemas.creation import CreationHarvest, CreationReject
from goldcall.schemas.items import Item, Reason, Reject
from goldcall.schemas.records import digest
from goldcall.schemas.reports import Harvest
from goldcall.schemas.tasks import TaskHarvest


def _note(request: str) -> str:
    return f"the config excludes it (request {digest(request)[:12]})"


def excluded_by(harvest: Harvest, ids: list[str]) -> Callable[[Item], bool]:
    """The same request, made again, can have another id."""
    notes = {reject.detail for reject in harvest.rejects if reject.id in ids}
    return lambda item: item.id in ids or _note(item.request) in notes


def without_excluded(harvest: Harvest, ids: list[str]) -> Harvest:
    rows: list[Reject | Item] = [*harvest.rejects, *harvest.items]
    # A twin holds nearly all its words, and a translation its meaning.
    ids = [*ids, *(item.id for item in harvest.items if item.pair_of and item.pair_of in ids)]
    ids += [each.id for each in rows if each.translation_of and each.translation_of in ids]
    named = [each for each in rows if each.id in ids and each.request]
    # Its copies, and the easier wordings that it replaced, would give it away.
    marks = [mark for each in named for mark in (each.id, repr(each.request))]
    kin = [reject for reject in harvest.rejects if any(mark in reject.detail for mark in marks)]
    gone: dict[str, Reject | Item] = {each.id: each for each in kin}
    gone |= {each.id: each for each in named}
    blank = {"request": "", "trail": [], "stage": "rebuild", "reason": Reason.EXCLUDED}
    stubs = [
        Reject.model_validate(
            each.model_dump(include=set(Reject.model_fields))
            | blank
            | {"detail": _note(each.request)}
        )
        for each in gone.values()
    ]
    kept = {
        "items": [item for item in harvest.items if item.id not in ids],
        "rejects": [*(reject for reject in harvest.rejects if reject.id not in gone), *stubs],
        "reviews": [each for each in harvest.reviews if each.item not in gone],
        "probes": [probe for probe in harvest.probes if probe.item_id not in gone],
    }
    return harvest.model_copy(update=kept)


def without_excluded_tasks(tracks: TaskHarvest, ids: list[str]) -> TaskHarvest:
    """The build has made rejects of the tasks that are named. Their copies go with them."""
    named = set(filter(None, ids))
    blank = {"request": "", "calls": "", "detail": "the config excludes it"}
    gone, rejects = set(named), []
    for reject in tracks.rejects:
        is_copy = reject.reason is Reason.DUPLICATE and not named.isdisjoint(reject.detail.split())
        if reject.id in named or is_copy:
            gone.add(reject.id)
            reject = reject.model_copy(update=blank | {"reason": Reason.EXCLUDED})
        rejects.append(reject)
    probes = [each for each in tracks.probes if each.trajectory.task_id not in gone]
    return tracks.model_copy(update={"rejects": rejects, "probes": probes})


def without_excluded_creation(
    creation: CreationHarvest, earlier: CreationHarvest, ids: list[str]
) -> CreationHarvest:
    """The rejects of an item's server go with it, since they quote its tests."""
    gone = {item.server: item.id for item in (*earlier.items, *creation.items) if item.id in ids}
    stubs = [
        CreationReject(
            server=server,
            what="item",
            stage="rebuild",
            reason=Reason.EXCLUDED,
            detail=f"the config excludes it ({id_})",
        )
        for server, id_ in gone.items()
    ]
    return CreationHarvest(
        items=[item for item in creation.items if item.id not in ids],
        rejects=[*(reject for reject in creation.rejects if reject.server not in gone), *stubs],
        held=[id_ for id_ in creation.held if id_ not in ids],
    )
