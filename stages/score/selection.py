"""Which parts of a dataset are run: its routing items, its tasks, its servers to make."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from goldcall.runtime.creation_tables import holds_creation, read_creation
from goldcall.runtime.files import suggestion
from goldcall.runtime.releases import TRACK, Release, open_release, parquet_rows
from goldcall.runtime.task_tables import holds_tasks, read_tasks
from goldcall.schemas.creation import CREATION, CreationItem
from goldcall.schemas.errors import InputError
from goldcall.schemas.tables import TASK_TRACKS
from goldcall.schemas.tasks import Task

TRACKS = (TRACK, *TASK_TRACKS, CREATION, "all")


@dataclass(frozen=True)
class Selection:
    routing: bool
    tasks: list[Task] = field(default_factory=list)
    release: Release | None = None
    title: str = ""
    hints: list[str] = field(default_factory=list)
    creation: list[CreationItem] = field(default_factory=list)


def _parsed(tracks: Sequence[str]) -> set[str]:
    names = {name.strip().lower() for each in tracks for name in each.split(",")}
    for name in sorted(names.difference(TRACKS)):
        raise InputError(f"--track {name!r} is not a track. {suggestion(name, TRACKS)}")
    return names


def _hints(release: Release | None) -> list[str]:
    files = [file for file in release.task_files if holds_tasks(file)] if release else []
    if not (count := sum(len(parquet_rows(file)) for file in files)):
        return []
    tracks = ",".join(dict.fromkeys(file.parent.name for file in files))
    return [
        f"The release also has {count:,} task{'s' * (count > 1)}. To run them, pass "
        f"--track {tracks}, or --track all."
    ]


def select(path: Path, tracks: Sequence[str]) -> Selection:
    """With no track named: the routing items, or the tasks of a file that holds only tasks."""
    if not path.exists():
        raise InputError(f"{path}: not found. Give a release folder, or a Parquet or JSONL file.")
    named, is_task_file = (
        _parsed(tracks),
        path.is_file() and (holds_tasks(path) or holds_creation(path)),
    )
    release, home = open_release(path) if path.is_dir() else None, path.absolute().parent.parent
    title = f"release {release.version}" if release else path.name
    if not is_task_file and named <= {TRACK}:
        return Selection(routing=True, hints=[] if named else _hints(release))
    if is_task_file and (home / "manifest.json").is_file():
        release = open_release(home)
    tasks = read_tasks(path) if release or is_task_file else []
    creation = read_creation(path) if release or is_task_file else []
    present = {task.track for task in tasks} | (set() if is_task_file else {TRACK})
    present |= {CREATION} if creation else set()
    for absent in sorted(named - present - {"all"}):
        has = f"It has {' and '.join(sorted(present))}." if present else "It is empty."
        raise InputError(f"{path} has no {absent} track. {has}")
    if not present:
        raise InputError(f"{path}: no tasks. Give another split, or the release.")
    wanted = present if not named or "all" in named else named
    if len({task.id for task in tasks}) < len(tasks):
        raise InputError(f"{path}: a task's id is used twice. Give each task its own.")
    tasks = [task for task in tasks if task.track in wanted]
    return Selection(TRACK in wanted, tasks, release, title, [], creation * (CREATION in wanted))
