"""Seed workspaces: fresh copies, and a digest of what is in one."""

import hashlib
import os
import shutil
import sqlite3
import stat
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from goldcall.runtime.files import sha256_of
from goldcall.runtime.servers.credentials import is_credential_file
from goldcall.runtime.servers.recipes import apply_recipe, git_env
from goldcall.runtime.servers.sandbox import reading_only
from goldcall.schemas.errors import InputError
from goldcall.schemas.records import digest
from goldcall.schemas.servers import Server, World

MAX_SEED_BYTES = 512 * 2**20
MAX_SEED_FILES = 50_000
MAX_PARSED_BYTES = 16 * 2**20
MAX_STAMPED_BYTES = 64 * 2**20
FILE_AGE_SECONDS = 86_400
EMPTY_FOLDER = ".goldcall-empty"
"""Keeps an empty folder of a shared seed, since the Hub stores only files."""
GIT_SECONDS, DATABASE_SECONDS = 20, 120
# Reads rewrite .git/index, and commit hashes hold the time, so git is asked what it means.
GIT_STATE = (
    ("ls-files", "--stage"),
    ("for-each-ref", "--format=%(refname) %(tree) %(parent) %(contents)"),
)
DATABASE_SIDE_FILES = ("-wal", "-shm", "-journal")
Skip = Callable[[str], bool] | None
"""Says, of a relative path, that it is no part of the state."""
Marks = dict[str, tuple[int, object]]


def make_seed(server: Server, target: Path) -> None:
    if server.options.workspace:
        copy_seed(server, target)
    target.mkdir(parents=True, exist_ok=True)
    if server.options.recipe:
        apply_recipe(server.folder / server.options.recipe, target)


def copy_seed(server: Server, target: Path, *, to_share: bool = False) -> None:
    source, size = server.folder / str(server.options.workspace), 0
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

    def left_out(folder: str, names: list[str]) -> list[str]:
        place = Path(folder).relative_to(source)
        private = [name for name in names if to_share and _is_withheld(source, place / name)]
        # pip compiles every .py file that it installs, those of a seed too.
        installed = ["__pycache__"] if server.builtin else []
        # A repository's settings may hold a token in a remote's address.
        settings = ["config"] if place.name == ".git" else []
        return [*installed, *((*private, *settings) if to_share else [EMPTY_FOLDER])]

    shutil.copytree(source, target, symlinks=True, ignore=left_out)
    for path in (target, *target.rglob("*")):
        if path.is_symlink():
            continue
        # Results show permissions, which must not depend on how goldcall was installed.
        usual = 0o755 if path.is_dir() else 0o644
        # A seed in a read-only place must still give a workspace that tools can write to.
        path.chmod(usual if server.builtin else path.stat().st_mode | 0o200)
        if to_share and path.is_dir() and not any(path.iterdir()):
            (path / EMPTY_FOLDER).touch()


def _is_withheld(source: Path, relative: Path) -> bool:
    """Any hidden file may hold a key. A hidden folder is often the server's own store."""
    path = source / relative
    if is_credential_file(relative.as_posix()):
        return True
    if is_repository(path):
        committed = ask_git(path, "log", "--all", "--name-only", "--format=", confined=False)
        return any(map(is_credential_file, committed.splitlines()))
    return path.name.startswith(".") and not path.name.startswith(".git") and not path.is_dir()


def _copied_at(world: World) -> float:
    return world.now.timestamp() - FILE_AGE_SECONDS


def date_as_copied(workspace: Path, world: World, names: Iterable[str] | None = None) -> None:
    # The time of access is real, as it would be after any read.
    times = time.time(), _copied_at(world)
    paths = workspace.rglob("*") if names is None else (workspace / name for name in names)
    for path in (*paths, workspace):
        with suppress(FileNotFoundError):  # A running server's lock file comes and goes.
            os.utime(path, times, follow_symlinks=False)


def is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def open_database(path: Path) -> closing[sqlite3.Connection]:
    """A server wrote it, and a computed column can be made to take any time or memory."""
    database, deadline = sqlite3.connect(path, timeout=1), time.monotonic() + DATABASE_SECONDS
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 4 * MAX_PARSED_BYTES)
    database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
    return closing(database)


def thin(workspace: Path) -> None:
    for path in filter(is_database, [*workspace.rglob("*")]):
        _thin(path)


def _thin(path: Path) -> None:
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (name,) in tables:
            quoted = name.replace('"', '""')
            with suppress(sqlite3.Error):  # Virtual tables and those with no rowid stay whole.
                database.execute(f'DELETE FROM "{quoted}" WHERE rowid % 3 = 0')


def refuse_odd_side_files(folder: Path, names: Iterable[str]) -> None:
    """SQLite would wait on a pipe for ever."""
    for side in (folder / name for name in names if name.endswith(DATABASE_SIDE_FILES)):
        if side.is_symlink() or (side.exists() and not (side.is_file() or side.is_dir())):
            raise OSError(0, "a database's side file is no plain file")


def database_of(path: Path) -> Path | None:
    """For a side file. A note may be named `food-journal` too."""
    side = next((each for each in DATABASE_SIDE_FILES if path.name.endswith(each)), "")
    main = Path(str(path).removesuffix(side))
    return (
        main
        if side and (is_database(main) or (main.is_file() and not main.stat().st_size))
        else None
    )


def contents(workspace: Path, skip: Skip = None) -> Iterator[tuple[str, Path]]:
    """Each folder, file and link, by its relative path. A `.git` folder is not entered."""
    size = count = 0
    for folder, folders, files in os.walk(workspace):
        refuse_odd_side_files(Path(folder), files)
        kept = [*folders, *(name for name in files if not database_of(Path(folder, name)))]
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(folder, name) for name in kept):
            size, count = size + path.lstat().st_size, count + 1
            if size > 2 * MAX_SEED_BYTES or count > 2 * MAX_SEED_FILES:
                raise OSError(0, "it has grown to twice the limit of a seed")
            name = path.relative_to(workspace).as_posix()
            if not (skip and skip(name)):
                yield name, path


def is_repository(path: Path) -> bool:
    return path.name == ".git" and path.is_dir() and not path.is_symlink()


def ask_git(git_folder: Path, *arguments: str, confined: bool) -> str:
    """A server may have written the repository's settings, which can name programs to start."""
    quiet = ("core.fsmonitor=false", "log.showSignature=false", "core.quotePath=false")
    git = ["git", f"--git-dir={git_folder}", *(word for each in quiet for word in ("-c", each))]
    command = reading_only(git_folder, [*git, *arguments]) if confined else [*git, *arguments]
    env = git_env() | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        done = subprocess.run(command, env=env, capture_output=True, timeout=GIT_SECONDS)
    except subprocess.TimeoutExpired:
        raise OSError(0, "git hangs on it") from None
    return done.stdout.decode(errors="replace")


def state_of(workspace: Path, *, confined: bool = False, skip: Skip = None) -> str:
    """Equal for two workspaces that a user could not tell apart. Raises OSError."""

    def state(path: Path) -> object:
        if is_repository(path):
            answers = [ask_git(path, *arguments, confined=confined) for arguments in GIT_STATE]
            return [*answers, file_state(path / "HEAD")]
        return file_state(path)

    return digest({name: state(path) for name, path in contents(workspace, skip)})


def stamp_of(workspace: Path, world: World) -> str | None:
    """While this stays the same, so does `state_of`, which starts git and dumps databases."""
    marks = marks_of(workspace, world)
    return None if marks is None else digest(marks)


def marks_of(workspace: Path, world: World) -> Marks | None:
    """For each relative path, something that changes whenever the file does.

    None where that cannot be told quickly. A file that was written since the copy is read,
    since a second write within one tick of the clock, or through a mapping, leaves its times alone.
    """
    marks: Marks = {}
    folders, copied_at, read = [str(workspace)], _copied_at(world), 0
    start, size = len(folders[0]) + 1, 0
    try:
        while folders:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    found = entry.stat(follow_symlinks=False)
                    mark: object = None
                    if stat.S_ISDIR(found.st_mode):
                        # Not its times, which a lock file moves as it comes and goes.
                        folders.append(entry.path)
                    elif stat.S_ISLNK(found.st_mode):
                        mark = os.readlink(entry.path)
                    elif not stat.S_ISREG(found.st_mode) or abs(found.st_mtime - copied_at) < 1:
                        mark = found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
                    elif (read := read + found.st_size) <= MAX_STAMPED_BYTES:
                        mark = sha256_of(Path(entry.path))
                    marks[entry.path[start:]] = found.st_mode, mark
                    size += found.st_size
                    is_large = size > 2 * MAX_SEED_BYTES or len(marks) > 2 * MAX_SEED_FILES
                    if read > MAX_STAMPED_BYTES or is_large:
                        return None
    except OSError:
        return None
    return marks


def has_grown(before: Path, after: Path) -> bool:
    """Whether a file has only been added to."""
    if not all(path.is_file() and not path.is_symlink() for path in (before, after)):
        return False
    start = before.read_bytes()
    with after.open("rb") as file:
        return file.read(len(start)) == start and bool(file.read(1))


def file_state(path: Path) -> str:
    if path.is_symlink():
        return str(path.readlink())
    if not path.is_file():
        return "folder" if path.is_dir() else "special"
    if is_database(path):
        with suppress(sqlite3.Error), open_database(path) as database:
            return digest(list(database.iterdump()))
    if path.suffix == ".jsonl" and path.stat().st_size <= MAX_PARSED_BYTES:
        # A store that is rewritten with the same records has not changed.
        records = sorted(filter(None, path.read_bytes().splitlines()))
        return hashlib.sha256(b"\n".join(records)).hexdigest()
    return sha256_of(path)
