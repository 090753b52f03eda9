"""Take a removed server's text out of what other servers' items and rejects say.

The items themselves are then repaired without its tools, as after any drift.
"""

from collections.abc import Set

from goldcall.schemas.items import Item, Reason, Reject, Step
from goldcall.schemas.reports import TrackState
from goldcall.schemas.servers import Tools

WITHHELD = "the detail is left out, since it may quote a server that has left the config"
# What is noted here quotes the calls and rulings of models that saw every mounted tool.
_QUOTING = ("validate", "repair", "calibrate", "rebuild")
# These details hold only requests, ids or a reviewer's words.
_PLAIN = (
    Reason.SURPLUS,
    Reason.EXCLUDED,
    Reason.DUPLICATE,
    Reason.REPLACED,
    Reason.REJECTED,
    Reason.DISPUTED,
)


def _without_quotes(trail: list[Step]) -> list[Step]:
    return [step for step in trail if step.stage not in _QUOTING]


def _cleared(reject: Reject) -> Reject:
    is_plain = reject.reason in _PLAIN or not reject.server
    detail = reject.detail if is_plain else WITHHELD
    return reject.model_copy(update={"trail": _without_quotes(reject.trail), "detail": detail})


def unmount_removed(state: TrackState, earlier: TrackState, tools: Tools, listed: Set[str]) -> None:
    """`earlier` and `tools` are those of the last release."""
    items = (item for item in earlier.items if isinstance(item, Item))
    mounts = ((item.id, {tools[id_].server for id_ in item.mounted}) for item in items)
    touched = {id_ for id_, names in mounts if len(names) > 1 and names - listed}
    if not touched:
        return
    state.items[:] = [
        i.model_copy(update={"trail": _without_quotes(i.trail)}) if i.id in touched else i
        for i in state.items
    ]
    # A reject does not record what it mounted, so any may have met that server.
    state.rejects[:] = map(_cleared, state.rejects)
    untouched = {item.id for item in state.items} - touched
    state.probes[:] = [probe for probe in state.probes if probe.item_id in untouched]
