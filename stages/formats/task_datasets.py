"""Read a dataset with its tasks: a release, or one of its files."""

from pathlib import Path

from goldcall.runtime.releases import open_release
from goldcall.runtime.task_tables import holds_tasks, read_tasks
from goldcall.schemas.datasets import Dataset
from goldcall.schemas.errors import InputError
from goldcall.schemas.tasks import Task
from goldcall.stages.formats.datasets import read_dataset


def read_with_tasks(path: Path) -> tuple[Dataset, list[Task]]:
    if not (path.is_file() and holds_tasks(path)):
        dataset = read_dataset(path)
        return dataset, read_tasks(dataset.release) if dataset.release else []
    home = path.absolute().parent.parent
    if not (home / "manifest.json").is_file():
        raise InputError(f"{path}: its tasks need their release's tools. Give the release folder.")
    if not (tasks := read_tasks(path)):
        raise InputError(f"{path}: no tasks. Give the release folder.")
    release = open_release(home)
    return Dataset([], release.folder, release.manifest, release.tools), tasks
