"""The `${...}` of an entry. A client's own are settled when its file is read. The environment's
stay as they are until a server starts, so that their values reach no record."""

import os
import re
from pathlib import Path

from goldcall.runtime.servers.client_files import Scope
from goldcall.schemas.errors import InputError

VARIABLE = re.compile(r"\$\{(?:env:)?(\w+|\$)(?::-([^}]*))?\}")
DOLLAR = "$"
"""The name of the variable that stands for a dollar sign."""
OWN_VARIABLES = ("workspace", "install")
INPUT_PREFIX, PASSWORD_PREFIX = "GOLDCALL_INPUT_", "GOLDCALL_SECRET_"
MAX_NESTING = 8
_INNERMOST = re.compile(r"\$\{([^${}]*)\}")
_NESTED = re.compile(r"\$\{(?:env:)?(\w+):-([^${}]*(?:\$\{[^{}]*\}[^${}]*)+)\}")


def expand(text: str, own: dict[str, str]) -> str:
    own = own | {DOLLAR: "$"}
    return VARIABLE.sub(lambda m: own.get(m[1]) or os.environ.get(m[1]) or m[2] or "", text)


def literal(text: str) -> str:
    """What `expand` turns back into this very text."""
    return text.replace("${", "${$}{")


def settled(text: str, scope: Scope, place: str, *, indirect: bool = False) -> str:
    """The text with no variables left but those that `expand` knows."""
    if text == "~" or text.startswith("~/"):
        text = "${userHome}" + text[1:]
    for _ in range(MAX_NESTING):
        text = _NESTED.sub(lambda m: f"${{{m[1]}}}" if os.environ.get(m[1]) else m[2], text)

    def value(match: re.Match[str]) -> str:
        kind, _, name = match[1].partition(":")
        if name.startswith("-"):
            return match[0]
        if indirect and name and kind in ("input", "config"):
            raise InputError(f"{place}: a default or a setting uses {match[0]}. Write it out.")
        if kind == "input" and name:
            return _input(name, scope, place)
        if kind == "config" and isinstance(scope.settings.get(name), str | int):
            return settled(as_text(scope.settings[name]), scope, place, indirect=True)
        if (known := _predefined(kind, name, scope)) is not None:
            return literal(known)
        is_clients = kind in ("config", "command", "env", "workspaceFolder")
        if name and is_clients and not VARIABLE.fullmatch(match[0]):
            raise InputError(
                f"{place}: uses {match[0]}, which only its client can fill. Write the value out, "
                "or use ${NAME} and export that."
            )
        return match[0]

    return _INNERMOST.sub(value, text)


def as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _predefined(kind: str, name: str, scope: Scope) -> str | None:
    project = scope.folders.get(name) if name else scope.project or Path.cwd()
    if project is None:
        return None
    if kind in ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT"):
        return os.environ.get(kind) or str(project)
    if kind in ("workspaceFolder", "workspaceRoot", "cwd"):
        return str(project)
    if kind in ("workspaceFolderBasename", "workspaceRootFolderName"):
        return project.name
    if kind == "userHome":
        return str(Path.home())
    return os.sep if kind in ("pathSeparator", "/") else None


def _input(name: str, scope: Scope, place: str) -> str:
    declared = scope.inputs.get(name, {})
    is_password = as_text(declared.get("password")) == "true"
    prefix = PASSWORD_PREFIX if is_password else INPUT_PREFIX
    variable = prefix + re.sub(r"\W", "_", name, flags=re.ASCII).upper()
    if os.environ.get(variable):
        return f"${{{variable}}}"
    if isinstance(declared.get("default"), str | int):
        default = settled(as_text(declared["default"]), scope, place, indirect=True)
        if not is_password:
            return default
        # Under the variable's name it is still known for a secret.
        if "}" not in default:
            return f"${{{variable}:-{default}}}"
    raise InputError(
        f"{place}: uses ${{input:{name}}}, which a client asks for. Export {variable}."
    )
