"""The command that starts a stdio server: as it is, or confined by bubblewrap."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from goldcall.runtime.consent import CONSENT_VARIABLE
from goldcall.runtime.process_scope import MARK_VARIABLE
from goldcall.runtime.servers.launch import Launch
from goldcall.runtime.servers.start_up import START_UP
from goldcall.schemas.errors import InputError, MissingProgram
from goldcall.schemas.records import Json
from goldcall.schemas.servers import Sandbox, Server

MAX_FILE_BYTES = 512 * 2**20
MAX_PROCESSES = 512
SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# Not all of /etc: it holds passwords and keys, which root can read.
SETTINGS = ("ld.so.cache", "alternatives", "fonts", "localtime", "mime.types", "ssl/certs")
NETWORK_SETTINGS = ("resolv.conf", "hosts", "nsswitch.conf", "pki/tls/certs", "pki/ca-trust")
SCRIPT_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts")
PLAIN_PATH = "/usr/local/bin:/usr/bin:/bin"
_WALLS = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]


def _system_mounts() -> list[str]:
    found = [*SYSTEM, *(f"/etc/{name}" for name in SETTINGS)]
    return [*_read_only(found), "--proc", "/proc", "--dev", "/dev"]


def _read_only(paths: Iterable[str | Path]) -> list[str]:
    unique = dict.fromkeys(map(str, paths))
    return [word for path in unique for word in ("--ro-bind-try", path, path)]


@cache
def why_no_sandbox() -> str:
    """Empty where there is one. It is tried, since many containers forbid it."""
    if sys.platform != "linux":
        return "bubblewrap runs on Linux alone"
    if not (bwrap := shutil.which("bwrap")):
        return "bubblewrap is not installed (apt install bubblewrap)"
    trial = [bwrap, *_WALLS, *_system_mounts(), "--size", "4096", "--tmpfs", "/tmp"]
    done = subprocess.run(
        [*trial, "prlimit", "--", "true"],
        env={"PATH": PLAIN_PATH},
        capture_output=True,
        check=False,
    )
    said = done.stderr.decode(errors="replace").strip()[:200]
    return f"bubblewrap does not work here ({said})" if done.returncode else ""


def reading_only(folder: Path, command: list[str]) -> list[str]:
    """For a program of ours that reads what a sandboxed server wrote."""
    program = Path(shutil.which(command[0]) or command[0])
    visible = _read_only([folder, *_installations(program)])
    walls = [str(shutil.which("bwrap")), *_WALLS, *_system_mounts(), *visible]
    return [*walls, "--", str(program), *command[1:]]


def is_sandboxed(server: Server) -> bool:
    return bool(server.options.sandbox) and not why_no_sandbox()


def is_sealed(server: Server) -> bool:
    """Whether nothing that it does can outlive its workspace."""
    sandbox = server.options.sandbox
    return bool(sandbox and not sandbox.network) and is_sandboxed(server)


def missing_sandbox() -> str:
    """Empty where there is one, or where the user has agreed to do without."""
    if not why_no_sandbox() or os.environ.get(CONSENT_VARIABLE) == "1":
        return ""
    return (
        f"a sandbox, and there is none: {why_no_sandbox()}. To run it with your own rights, pass "
        f"--allow-unsandboxed or set {CONSENT_VARIABLE}=1"
    )


def stdio_parameters(launch: Launch) -> Json:
    """The fields of the SDK's `StdioServerParameters`."""
    server, entry = launch.server, launch.server.entry
    command = [launch.filled(word) for word in (str(entry.command), *entry.args)]
    env = {name: launch.filled(value) for name, value in (entry.env | launch.env).items()}
    cwd = server.folder / launch.filled(entry.cwd or ".")
    if sandbox := server.options.sandbox:
        if missing := missing_sandbox():
            raise MissingProgram(f"{server.name} needs {missing}")
        command[0] = _program(command[0], server.folder)
        home = "/tmp" if is_sandboxed(server) else str(launch.folder)
        if script := _script(launch):
            command = [str(script[1]) if word == script[0] else word for word in command]
        if not entry.cwd:
            cwd = Path(launch.variables["workspace"] if server.has_workspace else home)
        path = os.pathsep.join([*_program_folders(launch, command[0]), PLAIN_PATH])
        env = {"PATH": path, "HOME": home, "USER": "user", "LANG": "C.UTF-8"} | env
        command = [*_caps(sandbox), *command]
        if is_sandboxed(server):
            return _in_bubblewrap(launch, sandbox, command, env, cwd)
    return {"command": command[0], "args": command[1:], "env": env, "cwd": cwd}


def _script(launch: Launch) -> tuple[str, Path] | None:
    """The program's own file, which a server that starts in its workspace would not find."""
    server = launch.server
    if server.options.install:
        return None  # A registry's entry chooses its own arguments.
    start = server.folder / launch.filled(server.entry.cwd or ".")
    words = (word for word in server.entry.args if "${" not in word)
    word = next((word for word in words if word.endswith(SCRIPT_SUFFIXES)), "")
    is_in_workspace = not os.path.isabs(word) and os.path.lexists(launch.workspace / word)
    path = Path(os.path.abspath(start / word))
    return (word, path) if word and not is_in_workspace and os.path.isfile(path) else None


def _program(command: str, folder: Path) -> str:
    return os.path.abspath(folder / command) if "/" in command else shutil.which(command) or command


def _program_folders(launch: Launch, program: str) -> list[str]:
    needed = (shutil.which(name) for name in launch.server.options.needs)
    return [os.path.dirname(path) for path in (program, *needed) if path and os.path.isabs(path)]


def _caps(sandbox: Sandbox) -> list[str]:
    if not (prlimit := shutil.which("prlimit", path=PLAIN_PATH)):
        return []
    # Not the address space, of which Node reserves gigabytes that it never uses.
    caps = {"data": sandbox.memory_mb * 2**20, "cpu": sandbox.cpu_seconds, "fsize": MAX_FILE_BYTES}
    # Outside a user namespace the count would take in all of the user's processes.
    caps |= {"core": 0} | ({} if why_no_sandbox() else {"nproc": MAX_PROCESSES})
    return [prlimit, *(f"--{name}={cap}" for name, cap in caps.items()), "--"]


def _installations(program: Path) -> Iterator[Path]:
    """The folders that a program needs: each that its links lead through, with their `lib`."""
    for _ in range(10):
        prefix = program.parent.parent
        # ~/.local and ~ have a `bin` too, and much that is private.
        whole = (prefix / "pyvenv.cfg").exists() or (prefix / "include").is_dir()
        is_private = Path.home().is_relative_to(prefix) or prefix == Path.home() / ".local"
        if not any(program.is_relative_to(folder) for folder in SYSTEM):
            yield prefix if whole and not is_private else program
        if not program.is_symlink():
            return
        program = Path(os.path.normpath(program.parent / program.readlink()))


def _visible(launch: Launch, sandbox: Sandbox) -> list[Path]:
    server = launch.server
    paths = [START_UP, *(server.folder / launch.filled(path) for path in sandbox.read)]
    paths += [script[1]] if (script := _script(launch)) else []
    programs = [shutil.which(name) for name in server.options.needs]
    if install := launch.variables.get("install"):
        # What a package installed is not asked which other folders it would like to see.
        paths.append(Path(install))
        is_python = Path(install, "pyvenv.cfg").exists()
        programs.append(os.path.realpath(sys.executable) if is_python else shutil.which("node"))
        if is_python and sys.base_prefix != "/usr":
            paths.append(Path(sys.base_prefix))
    if "${install}" not in str(server.entry.command):
        programs.append(_program(launch.filled(str(server.entry.command)), server.folder))
    found = (Path(program) for program in programs if program and os.path.isabs(program))
    paths += [folder for program in found for folder in _installations(program)]
    paths = [Path(os.path.abspath(path)) for path in paths]
    return [p for p in paths if not any(p != other and p.is_relative_to(other) for other in paths)]


def _in_bubblewrap(
    launch: Launch, sandbox: Sandbox, command: list[str], env: dict[str, str], cwd: Path
) -> Json:
    options = [*_WALLS, "--hostname", "sandbox", *_system_mounts()]
    for folder in ("/tmp", "/dev/shm"):
        options += ["--size", str(MAX_FILE_BYTES), "--tmpfs", folder]
    options += _read_only(_visible(launch, sandbox))
    if sandbox.network:
        options += ["--share-net", *_read_only(f"/etc/{name}" for name in NETWORK_SETTINGS)]
    if launch.server.has_workspace:
        options += ["--bind", str(launch.workspace), launch.server.root]
    options += ["--dir", str(cwd), "--chdir", str(cwd), "--remount-ro", "/dev", "--remount-ro", "/"]
    options += ["--clearenv", *(word for pair in env.items() for word in ("--setenv", *pair))]
    if any("\0" in word for word in options):
        raise InputError(f"server {launch.server.name!r}: its entry holds a NUL. Take it out.")
    # By file, so that `ps` shows no secret, and an entry's LD_PRELOAD never reaches bwrap itself.
    file = launch.folder / "sandbox"
    file.write_bytes(b"".join(os.fsencode(word) + b"\0" for word in options))
    script = 'file=$1; shift; exec 3<"$file"; rm "$file"; exec "$0" --args 3 -- "$@"'
    return {
        "command": "/bin/sh",
        "args": ["-c", script, str(shutil.which("bwrap")), str(file), *command],
        "env": {MARK_VARIABLE: launch.env[MARK_VARIABLE]},
        "cwd": launch.folder,
    }
