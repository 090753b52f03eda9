"""The `steps` and `dialogue` tracks of a release: their rows and their counts."""

from collections import Counter
from collections.abc import Callable

from goldcall.runtime.task_tables import record_row, task_row, trajectory_row
from goldcall.schemas.config import Config
from goldcall.schemas.records import Json, digest
from goldcall.schemas.tables import TASK_TRACKS
from goldcall.schemas.tasks import Task, TaskHarvest, TaskReject
from goldcall.stages.tracks.routing.mix import tally

Opening = Callable[[Task], list[Json]]
"""The messages that an agent is first sent."""


def task_rows(tracks: TaskHarvest, opening: Opening) -> dict[str, list[Json]]:
    """By the name of their file."""
    if not (tracks.tasks or tracks.rejects):
        return {}
    files: dict[str, list[Json]] = {}
    for task in tracks.tasks:
        files.setdefault(f"{task.track}/{task.split}", []).append(task_row(task, opening(task)))
    owners: dict[str, Task | TaskReject] = {reject.id: reject for reject in tracks.rejects}
    owners |= {task.id: task for task in tracks.tasks}
    # A copy of a task has that task's id, and must not double its trials.
    probes = {digest(each.trajectory): each for each in tracks.probes}.values()
    return files | {
        "trajectories": [
            trajectory_row(each.trajectory, each.score, owners.get(each.trajectory.task_id))
            for each in probes
        ],
        "task_rejects": list(map(record_row, tracks.rejects)),
        "links": list(map(record_row, tracks.links)),
    }


def task_counts(tracks: TaskHarvest, files: dict[str, list[Json]]) -> Json:
    if not files:
        return {}
    tasks = tracks.tasks
    own = {track: [task for task in tasks if task.track == track] for track in TASK_TRACKS}
    by_track = {
        track: {
            "tasks": len(found),
            "splits": dict(sorted(tally(task.split for task in found).items())),
            "levels": dict(sorted(tally(task.level for task in found).items())),
            "kinds": tally(task.kind for task in found),
            "difficulty": tally(task.difficulty for task in found),
            "across_servers": sum(len({c.server for c in task.calls}) > 1 for task in found),
        }
        for track, found in own.items()
        if found
    }
    sides = {name: len(rows) for name, rows in files.items() if "/" not in name}
    return {"tasks": len(tasks), "tracks": by_track, **sides}


def unfilled_tracks(tasks: list[Task], config: Config) -> dict[str, int]:
    return dict(
        Counter(config.tracks.model_dump(include={*TASK_TRACKS}))
        - Counter(task.track for task in tasks)
    )
