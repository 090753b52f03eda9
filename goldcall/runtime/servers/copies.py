"""A copy of a seed, which is made fresh again by putting back only what was touched."""

import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from goldcall.runtime.servers.workspace import Marks, date_as_copied, marks_of, thin
from goldcall.schemas.servers import World


def touched_between(before: Marks, after: Marks) -> set[str]:
    return set() if before == after else {name for name, _ in before.items() ^ after.items()}


def copy_over(names: Iterable[str], source: Path, target: Path) -> None:
    """Each as it is in `source`, without what a folder holds. One that is absent is left out."""
    for name in sorted(names):
        with suppress(FileNotFoundError, NotADirectoryError):
            mode, new = (source / name).lstat().st_mode, target / name
            new.parent.mkdir(parents=True, exist_ok=True)
            if stat.S_ISDIR(mode):
                new.mkdir(exist_ok=True)
            elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):
                shutil.copy2(source / name, new, follow_symlinks=False)
            else:
                os.mkfifo(new)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


class WorkspaceCopy:
    def __init__(self, path: Path) -> None:
        self.path, self.seed = path, Path()
        self.fresh: Marks = {}
        """Its marks while it is as the seed. Empty where it was never quite that."""

    def is_in_use(self) -> bool:
        """By a process that its server has left behind, such as git's own cleaning."""
        import psutil

        folders = (each.info["cwd"] for each in psutil.process_iter(["cwd"]))
        return any(Path(each).is_relative_to(self.path) for each in folders if each)

    def take_over(self, used: "WorkspaceCopy") -> None:
        used.path.rename(self.path)
        self.seed, self.fresh = used.seed, used.fresh

    def renew(self, seed: Path, world: World) -> None:
        """In place, since a server may be running in it."""
        if self.seed == seed and self.fresh and not world.thinned and self._put_back(world):
            return
        for path in list(self.path.iterdir()) if self.path.exists() else []:
            _remove(path)
        shutil.copytree(seed, self.path, symlinks=True, dirs_exist_ok=True)
        if world.thinned:
            thin(self.path)
        date_as_copied(self.path, world)
        self.seed, self.fresh = seed, {} if world.thinned else marks_of(self.path, world) or {}

    def _put_back(self, world: World) -> bool:
        if (marks := marks_of(self.path, world)) is None:
            return False
        touched = touched_between(self.fresh, marks)
        folders = {name for name, (mode, _) in self.fresh.items() if stat.S_ISDIR(mode)}
        if touched & folders:
            return False
        # Sorted, so that a link goes before anything is looked for behind it.
        for name in sorted(touched & marks.keys()):
            _remove(self.path / name)
        copy_over(back := touched & self.fresh.keys(), self.seed, self.path)
        date_as_copied(self.path, world, [*back, *folders])
        order = list(self.fresh)
        self.fresh = marks_of(self.path, world) or {} if touched else marks
        # Some file systems list a folder in the order of adding, which a tool would show.
        return list(self.fresh) == order
