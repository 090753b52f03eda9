"""Diff: what changed between two releases, and which part of the version that raises."""

from typing import NamedTuple

from goldcall.runtime.decisions import DECISIONS
from goldcall.runtime.releases import Release, is_real
from goldcall.runtime.volatile import masked
from goldcall.schemas.creation import CREATION
from goldcall.schemas.diffs import Bump, Change, Diff
from goldcall.schemas.items import calls_of, show_calls
from goldcall.schemas.records import Json, to_json
from goldcall.stages.checks.drift import renamed_tools, tool_change

# All that a model under test is told, and what it is counted under.
QUESTION = ("request", "context", "messages", "now", "timezone", "kind", "split", "mounted")
# What a task's agent or user meets besides, and what its outcome is held against.
TASK_QUESTION = (
    *QUESTION,
    "track",
    "level",
    "blocked",
    "user",
    "policy",
    "answer",
    "answer_step",
    "mentions",
    "volatile",
)
# What a maker is told, and what its server is held against besides tools, tests and tasks.
CREATION_QUESTION = (
    "requirement",
    "context",
    "now",
    "timezone",
    "frozen",
    "seed",
    "lapses",
    "split",
)
SETTINGS = ("seed", "now", "timezone", "probes", "licence", "exclude", "notes")


def diff(before: Release, after: Release) -> Diff:
    old, new = ({row["id"]: row for row in (*r.items, *r.tasks)} for r in (before, after))
    tools = _tool_changes(before, after)
    rejects = [*after.table("rejects"), *after.table("task_rejects")]
    reasons = {row["id"]: f"{row['reason']}: {row['detail']}" for row in rejects}
    added = [_change(row, _kind(row)) for id_, row in new.items() if id_ not in old]
    retired = [
        _change(row, reasons.get(id_, f"{after.version} does not hold it"))
        for id_, row in old.items()
        if id_ not in new
    ]
    repaired, moved, reviewed, breaks = [], [], [], bool(retired)
    for was, row in ((old[id_], row) for id_, row in new.items() if id_ in old):
        scored, evidence = (
            _task_changes(was, row)
            if _is_task(row)
            else (_scored_changes(was, row), _evidence_changes(was, row))
        )
        if offered := [tool for tool in was["mounted"] if tool in tools]:
            scored.append(f"checked again for {', '.join(offered)}")
        breaks = breaks or bool(scored)
        if notes := [*scored, *evidence]:
            repaired.append(_change(row, "; ".join(notes)))
        if _level(was) != _level(row):
            moved.append(_change(row, f"{_level(was)} -> {_level(row)}"))
        if was.get("review") != row.get("review"):
            reviewed.append(_change(row, f"{was['review']} -> {row['review']}"))
    creation = _creation_changes(before, after)
    added += creation.added
    repaired += creation.repaired
    retired += creation.retired
    breaks = breaks or creation.breaks
    other = _other_changes(before, after)
    # A second reviewer who agrees changes no column.
    if (
        not reviewed
        and len({each.manifest["files"].get(DECISIONS) for each in (before, after)}) > 1
    ):
        other.append(Change(id=DECISIONS, detail="review decisions changed"))
    bumps: dict[Bump, object] = {
        "major": breaks,
        "minor": added,
        "patch": tools or repaired or moved or reviewed or other,
    }
    return Diff(
        before=before.version,
        after=after.version,
        bump=next((bump for bump, applies in bumps.items() if applies), None),
        tools=[Change(id=id_, detail=detail) for id_, detail in tools.items()],
        added=added,
        repaired=repaired,
        retired=retired,
        moved=moved,
        reviewed=reviewed,
        other=other,
    )


def _change(row: Json, detail: str) -> Change:
    earlier = " / ".join(turn["content"] for turn in row.get("history") or [])
    request = f"{row['request']} (after: {earlier})" if earlier else row["request"]
    return Change(id=row["id"], detail=detail, request=request)


def _is_task(row: Json) -> bool:
    return "steps" in row


def _kind(row: Json) -> str:
    return (
        f"{row['track']} task: {row['kind']}, {row['level']}" if _is_task(row) else str(row["kind"])
    )


def _level(row: Json) -> str:
    return f"{row['difficulty']} ({row['pass_rate']:.0%} pass)"


def _tool_changes(before: Release, after: Release) -> dict[str, str]:
    old, new = before.tools, after.tools
    renamed = renamed_tools(old, new)
    return {
        id_: change
        for id_ in old | new
        if id_ not in renamed.values()
        and (change := tool_change(old.get(id_), new.get(renamed.get(id_, id_))))
    }


def _scored_changes(was: Json, row: Json) -> list[str]:
    """The changes that can alter a model's verdict on this item."""

    def answers(lists: list[list[Json]]) -> set[str]:
        return {to_json(sorted(to_json(c, sort=True) for c in calls_of(each))) for each in lists}

    notes = [f"{name} changed" for name in QUESTION if was[name] != row[name]]
    # An older release has no such column.
    if (was.get("history") or []) != (row.get("history") or []):
        notes.append("history changed")
    if answers([was["gold"]]) != answers([row["gold"]]):
        notes.append(f"{show_calls(calls_of(was['gold']))} -> {show_calls(calls_of(row['gold']))}")
    if answers(was["alternatives"]) != answers(row["alternatives"]):
        notes.append("alternatives changed")
    return notes


def _task_changes(was: Json, row: Json) -> tuple[list[str], list[str]]:
    """Those that can alter a verdict or a milestone score, and those that cannot."""

    def parts(task: Json) -> tuple[Json, Json]:
        def steady(value: object) -> str:
            return masked(to_json(value)) if task["volatile"] else to_json(value)

        scored = {name: task[name] for name in TASK_QUESTION} | {
            "reference": calls_of(task["steps"]),
            "state": steady([step["change"] for step in task["steps"]]),
            "milestones": steady(task["milestones"]),
            "trap": calls_of(task["trap"]),
            "forbidden": steady([act | {"result": ""} for act in task["forbidden"]]),
        }
        return scored, {
            "result": steady([step["result"] for step in task["steps"]]),
            # Any path may pass, so these are only a record.
            "alternatives": task["alternatives"],
            "checks": task["checks"],
        }

    scored, evidence = (
        [f"{name} changed" for name in old if old[name] != new[name]]
        for old, new in zip(parts(was), parts(row), strict=True)
    )
    return scored, evidence


class _CreationChanges(NamedTuple):
    added: list[Change]
    repaired: list[Change]
    retired: list[Change]
    breaks: bool


def _creation_changes(before: Release, after: Release) -> _CreationChanges:
    def change(row: Json, detail: str) -> Change:
        return Change(id=row["id"], detail=detail, request=f"Make the server {row['server']}")

    def interface(row: Json) -> list[tuple[str, ...]]:
        """What may run follows from the servers file, and no maker sees it."""
        return [(t["name"], t["description"], t["input_schema"]) for t in row["interface"]]

    old, new = ({row["id"]: row for row in each.creation} for each in (before, after))
    reasons = {
        row["server"]: f"{row['reason']}: {row['detail']}"
        for row in after.table("creation_rejects")
        if row["what"] == "item"
    }
    added = [
        change(row, f"{CREATION} item: {len(row['tests'])} tests, {len(row['tasks'])} tasks")
        for id_, row in new.items()
        if id_ not in old
    ]
    retired = [
        change(row, reasons.get(row["server"], f"{after.version} does not hold it"))
        for id_, row in old.items()
        if id_ not in new
    ]
    repaired, breaks = [], bool(retired)
    for was, row in ((old[id_], row) for id_, row in new.items() if id_ in old):
        notes = [f"{name} changed" for name in CREATION_QUESTION if was[name] != row[name]]
        notes += ["interface changed"] if interface(was) != interface(row) else []
        notes += [note for name in ("tests", "tasks") if (note := _case_changes(name, was, row))]
        breaks = breaks or bool(notes)
        notes += [f"{name} changed" for name in ("domain", "checks") if was[name] != row[name]]
        if notes:
            repaired.append(change(row, "; ".join(notes)))
    return _CreationChanges(added, repaired, retired, breaks)


def _case_changes(name: str, was: Json, row: Json) -> str:
    """A test that is only added counts too: an item's score is a share of all its tests."""
    old, new = ({case["id"]: case for case in each[name]} for each in (was, row))
    counts = {
        "added": len(new.keys() - old.keys()),
        "changed": sum(old[id_] != new[id_] for id_ in old.keys() & new.keys()),
        "removed": len(old.keys() - new.keys()),
    }
    said = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    return said and f"{name}: {said}"


def _evidence_changes(was: Json, row: Json) -> list[str]:
    results = [
        sorted([*(call["digest"] for call in each["gold"]), *each.get("alternative_digests", [])])
        for each in (was, row)
    ]
    notes = ["result changed"] if results[0] != results[1] else []
    return notes + (["checks changed"] if set(was["checks"]) != set(row["checks"]) else [])


def _other_changes(before: Release, after: Release) -> list[Change]:
    def facts(release: Release) -> Json:
        manifest = release.manifest
        found = {name: manifest["config"].get(name) or None for name in SETTINGS}
        found["panel"] = manifest["models"].get("panel")
        for name, setup in manifest["config"].get("setups", {}).items():
            found[f"set-up {name}"] = setup["hash"]
        for server in (each for each in manifest["servers"] if each["status"] == "ok"):
            found |= {f"{server['name']} {key}": server[key] for key in ("version", "licence")}
        return found

    def bundle(release: Release) -> Json:
        return {k: v for k, v in release.manifest["files"].items() if k.startswith("servers/")}

    old, new = facts(before), facts(after)
    changes = [
        Change(id=name, detail=f"{old[name] or 'none'} -> {new[name] or 'none'}")
        for name in old
        if name in new and old[name] != new[name]
    ]

    def records(release: Release) -> set[object]:
        """What a removed server or request leaves behind, though no item of it was released."""
        rejects = [row for row in release.table("rejects") if is_real(row)]
        return {
            *(row["id"] for row in (*release.items, *rejects)),
            *(server["name"] for server in release.manifest["servers"]),
            *(row["server"] for name in ("rejects", "scenarios") for row in release.table(name)),
        }

    if gone := records(before) - records(after) - {"", *(row["id"] for row in before.items)}:
        changes.append(Change(id="rejects", detail=f"servers or requests taken out: {len(gone)}"))
    if bundle(before) != bundle(after):
        changes.append(Change(id="servers/", detail="commands, locks or seeds changed"))
    return changes
