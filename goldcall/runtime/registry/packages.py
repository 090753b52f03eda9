"""Lock a package, and read its programs and licence. None of its code runs here."""

import json
import os
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import Distribution, distributions
from pathlib import Path

from uv import find_uv_bin

from goldcall.runtime.process_scope import ProcessScope
from goldcall.runtime.servers.install import LOCK_FILES, install, npm_without_git, run_step
from goldcall.schemas.errors import InfrastructureFailure, InputError
from goldcall.schemas.records import pretty_json
from goldcall.schemas.registry import Pin
from goldcall.schemas.servers import Server

LOCK_SECONDS = 300
PIN_FILE = "pin.txt"
MAX_LICENCE_LENGTH = 60
_PLAIN_PATH = re.compile(r"(\.?\w[\w.@+-]*/)*\w[\w.@+-]*", re.ASCII)
# As variables, since an npm that is too old to know them then goes on. Its lock is checked too.
_INDEX_ONLY = {f"npm_config_allow_{kind}": "none" for kind in ("remote", "file", "directory")}


@dataclass(frozen=True)
class Contents:
    programs: dict[str, str]
    """The path of each under `${install}`, by its name."""
    licence: str


def lock_and_read(pin: Pin, server: Server, scope: ProcessScope) -> Contents:
    folder = server.folder / str(server.options.install)
    _lock(pin, folder, scope)
    if pin.index == "npm":
        return npm_contents(pin, folder)
    # A wheel's programs are not in the index. This is the install that the server then runs from.
    return _python_contents(pin, install(server, scope))


def _lock(pin: Pin, folder: Path, scope: ProcessScope) -> None:
    """A lock stays until its entry names another version, so that two crawls run the same code."""
    if (folder / PIN_FILE).is_file() and (folder / PIN_FILE).read_text() == str(pin):
        return
    if folder.is_dir() and {each.name for each in folder.iterdir()} - {PIN_FILE, *LOCK_FILES}:
        raise InputError(f"{folder} holds files that no crawl wrote. Move them away.")
    # Away from the user's project, whose settings uv and npm would find in the folders above.
    scratch = Path(tempfile.mkdtemp(dir=scope.scratch))
    if pin.index == "pypi":
        (scratch / "requirements.in").write_text(f"{pin.name}=={pin.version}\n")
        command = [find_uv_bin(), "pip", "compile", "requirements.in", "-o", "requirements.txt"]
        command += ["--no-build", "--universal", "--no-header", "--no-annotate"]
        command += ["--python", sys.executable]
    else:
        manifest = {"name": "server", "private": True, "dependencies": {pin.name: pin.version}}
        (scratch / "package.json").write_text(pretty_json(manifest))
        command = ["npm", "install", "--package-lock-only", "--ignore-scripts", *npm_without_git()]
        command += ["--omit-lockfile-registry-resolved", "--no-audit", "--no-fund"]
    run_step(command, scratch, {**os.environ, **_INDEX_ONLY, **scope.env}, LOCK_SECONDS)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name in LOCK_FILES:
        if (scratch / name).exists():
            shutil.copyfile(scratch / name, folder / name)
    (folder / PIN_FILE).write_text(str(pin))


def npm_contents(pin: Pin, folder: Path) -> Contents:
    home = f"node_modules/{pin.name}"
    try:
        packages = json.loads((folder / "package-lock.json").read_bytes())["packages"]
        own = packages[home]
    except (OSError, ValueError, KeyError):
        raise InfrastructureFailure(
            f"{folder} holds no lock of npm 7 or later. Delete it, and crawl again"
        ) from None
    for path, package in packages.items():
        # The lock leaves out the address of all that comes from the index.
        if "resolved" in package:
            name = path.rpartition("node_modules/")[2]
            raise InfrastructureFailure(f"it takes {name} from a URL, a path or git")
    programs = {
        name: f"{home}/{path}"
        for name, path in own.get("bin", {}).items()
        if _PLAIN_PATH.fullmatch(path)
    }
    return Contents(programs, _short(own.get("license")))


def _python_contents(pin: Pin, environment: Path) -> Contents:
    folders = [str(path) for path in environment.glob("lib/*/site-packages")]
    for found in distributions(name=pin.name, path=folders):
        try:
            # RECORD has both entry points and scripts that are shipped as files.
            names = [f.name for f in found.files or [] if f.parent.as_posix() == "../../../bin"]
            programs = {name: f"bin/{name}" for name in names if _PLAIN_PATH.fullmatch(name)}
            return Contents(programs, _python_licence(found))
        except (ValueError, TypeError):
            break
    raise InfrastructureFailure("its metadata cannot be read")


def _python_licence(found: Distribution) -> str:
    def field(name: str) -> list[str]:
        return [str(value) for value in found.metadata.get_all(name) or []]

    classified = [c.rpartition(" :: ")[2] for c in field("Classifier") if c.startswith("License")]
    stated = [*field("License-Expression"), *field("License"), *classified]
    return next(filter(None, map(_short, stated)), "")


def _short(licence: object) -> str:
    """Some packages put the licence's whole text where its name belongs."""
    name = licence.strip() if isinstance(licence, str) else ""
    is_name = len(name) <= MAX_LICENCE_LENGTH and name.isprintable() and name != "UNKNOWN"
    return name if is_name else ""
