"""A release holds nothing of a server or a real request that its config no longer has."""

from collections.abc import Set

from goldcall.runtime.releases import is_real
from goldcall.schemas.creation import CreationHarvest
from goldcall.schemas.items import Item, Reason, Reject
from goldcall.schemas.reports import Harvest
from goldcall.schemas.tasks import TaskHarvest, TaskReject
from goldcall.stages.requests.placing import ORIGIN

SERVER_GONE = "its server is no longer in the config"
REQUEST_GONE = "its request is no longer in the requests file"


def without_removed(
    harvest: Harvest, servers: Set[str], lent: Set[str], requests: Set[str]
) -> Harvest:
    """A released item leaves a reject with only its id, so that a diff can say why it went."""
    rows: list[Item | Reject] = [*harvest.items, *harvest.rejects]
    why = {row.id: SERVER_GONE for row in rows if row.server and row.server not in servers}
    real = [row for row in rows if is_real(row.model_dump(include={"request", "source", "trail"}))]
    removed = [row for row in real if (row.translation_of or row.id) not in requests]
    why |= {row.id: REQUEST_GONE for row in removed}
    # A copy names the item that it repeats, and holds nearly all its words.
    marks = [mark for row in removed for mark in (row.id, repr(row.request))]
    rejects = [
        each
        for each in harvest.rejects
        if each.id not in why
        and not (each.id in requests and each.detail in (SERVER_GONE, REQUEST_GONE))
        and not any(mark in each.detail for mark in marks)
    ]
    items = [item for item in harvest.items if item.id not in why]
    # A request whose server went is labelled again, on the servers that are left.
    rejects += [
        _stub(item, why[item.id])
        for item in harvest.items
        if item.id in why and item.id not in requests
    ]
    kept: list[Item | Reject] = [*items, *rejects]
    ids, drawn_on = {row.id for row in kept} - why.keys(), {row.scenario_id for row in kept}
    return harvest.model_copy(
        update={
            "items": items,
            "rejects": rejects,
            "probes": [probe for probe in harvest.probes if probe.item_id in ids],
            "reviews": [each for each in harvest.reviews if each.item not in why],
            "scenarios": [
                each
                for each in harvest.scenarios
                if each.server in servers and (each.origin != ORIGIN or each.id in drawn_on)
            ],
            "tracks": _tasks(harvest, servers),
            "creation": _creation(harvest.creation, servers | lent),
        }
    )


def _stub(item: Item, why: str) -> Reject:
    blank = dict.fromkeys(("server", "tool", "scenario_id", "request"), "")
    known = {"id": item.id, "kind": item.kind, "language": item.language, "trail": []}
    gone = {"stage": "rebuild", "reason": Reason.DRIFT, "detail": why}
    return Reject.model_validate({**blank, **known, **gone})


def _tasks(harvest: Harvest, servers: Set[str]) -> TaskHarvest:
    tracks = harvest.tracks
    if all(server.name in servers for server in harvest.servers):
        return tracks
    tasks = [task for task in tracks.tasks if set(task.servers) <= servers]
    ids = {task.id for task in tasks}
    gone = {"stage": "rebuild", "reason": Reason.DRIFT, "detail": SERVER_GONE}
    stubs = [
        TaskReject.model_validate(task.model_dump(include={"track", "kind", "cell", "id"}) | gone)
        for task in tracks.tasks
        if task.id not in ids
    ]
    # A rejected task does not say which servers it was written for, so none keeps its text.
    blank = {"request": "", "calls": "", "detail": ""}
    return TaskHarvest(
        tasks=tasks,
        rejects=[*(each.model_copy(update=blank) for each in tracks.rejects), *stubs],
        probes=[each for each in tracks.probes if each.trajectory.task_id in ids],
        links=[
            link
            for link in tracks.links
            if {tool.rpartition("/")[0] for tool in (link.source, link.target)} <= servers
        ],
    )


def _creation(creation: CreationHarvest, servers: Set[str]) -> CreationHarvest:
    return CreationHarvest(
        items=[item for item in creation.items if item.server in servers],
        rejects=[reject for reject in creation.rejects if reject.server in servers],
    )
