"""Seed workspaces: fresh copies, and a digest of what is in one."""

import hashlib
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

from goldcall.runtime.servers.recipes import apply_recipe, git_env
from goldcall.schemas.errors import InputError
from goldcall.schemas.records import digest
from goldcall.schemas.servers import Server, World

MAX_SEED_BYTES = 512 * 2**20
MAX_SEED_FILES = 50_000
FILE_AGE_SECONDS = 86_400
# Reads rewrite .git/index, and commit hashes hold the time, so git is asked what it means.
GIT_STATE = (
    ("ls-files", "--stage"),
    ("for-each-ref", "--format=%(refname) %(tree) %(parent) %(contents)"),
)
DATABASE_SIDE_FILES = ("-wal", "-shm", "-journal")


def make_seed(server: Server, target: Path) -> None:
    if server.options.workspace:
        copy_seed(server.folder / server.options.workspace, target)
    target.mkdir(parents=True, exist_ok=True)
    if server.options.recipe:
        apply_recipe(server.folder / server.options.recipe, target)


def copy_seed(source: Path, target: Path) -> None:
    size = 0
    for count, path in enumerate(source.rglob("*"), 1):
        size += path.lstat().st_size
        if size > MAX_SEED_BYTES or count > MAX_SEED_FILES:
            raise InputError(
                f"{source}: a seed workspace is copied for each execution, and may hold "
                f"{MAX_SEED_BYTES // 2**20} MiB in {MAX_SEED_FILES:,} files. Use a smaller sample."
            )
        if path.is_symlink() and (
            path.readlink().is_absolute() or not path.resolve().is_relative_to(source.resolve())
        ):
            raise InputError(
                f"{path} links out of its copy of the workspace, so a tool could change the real "
                "file. Replace the link with a copy."
            )
    shutil.copytree(source, target, symlinks=True)
    # A seed in a read-only place must still give a workspace that tools can write to.
    for path in (target, *target.rglob("*")):
        if not path.is_symlink():
            path.chmod(path.stat().st_mode | 0o200)


def fresh_copy(seed: Path, target: Path, world: World) -> None:
    shutil.copytree(seed, target, symlinks=True)
    moment = world.now.timestamp() - FILE_AGE_SECONDS
    for path in (*target.rglob("*"), target):
        if world.thinned and _is_database(path):
            _thin(path)
        os.utime(path, (moment, moment), follow_symlinks=False)


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _thin(path: Path) -> None:
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (name,) in tables:
            quoted = name.replace('"', '""')
            with suppress(sqlite3.Error):  # Virtual tables and those with no rowid stay whole.
                database.execute(f'DELETE FROM "{quoted}" WHERE rowid % 3 = 0')


def state_of(workspace: Path) -> str:
    """Equal for two workspaces that a user could not tell apart."""
    entries: dict[str, object] = {}
    for folder, folders, files in os.walk(workspace):
        place = Path(folder)
        entries[str(place.relative_to(workspace))] = "folder"
        if ".git" in folders:
            folders.remove(".git")
            entries[str(place.relative_to(workspace) / ".git")] = _repository_state(place / ".git")
        for name in files:
            if not name.endswith(DATABASE_SIDE_FILES):
                entries[str(place.relative_to(workspace) / name)] = _file_state(place / name)
    return digest(entries)


def _repository_state(git_folder: Path) -> list[str]:
    head = git_folder / "HEAD"
    git = ["git", f"--git-dir={git_folder}", "-c", "core.fsmonitor=false"]
    outputs = [
        subprocess.run([*git, *question], env=git_env(), capture_output=True, check=False).stdout
        for question in GIT_STATE
    ]
    return [*map(repr, outputs), head.read_text() if head.exists() else ""]


def _file_state(path: Path) -> str:
    if path.is_symlink() or not path.is_file():
        return str(path.readlink()) if path.is_symlink() else "special"
    if _is_database(path):
        with suppress(sqlite3.Error), closing(sqlite3.connect(path, timeout=1)) as database:
            return digest(list(database.iterdump()))
    content = path.read_bytes()
    if path.suffix == ".jsonl":
        # A store that is rewritten with the same records has not changed.
        content = b"\n".join(sorted(filter(None, content.splitlines())))
    return hashlib.sha256(content).hexdigest()
