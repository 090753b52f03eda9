"""The programs that a server needs, and how to get those that this machine lacks."""

import shutil

from goldcall.runtime.servers.install import lock_files
from goldcall.runtime.servers.sandbox import missing_sandbox
from goldcall.schemas.servers import Server

NODE = ("node", "npm", "npx")
ADVICE = dict.fromkeys(NODE, "Node.js (apt install nodejs npm, or brew install node)") | {
    "git": "git (apt install git, or brew install git)"
}


def missing_programs(server: Server) -> str:
    """Empty where it has them all."""
    options, needed = server.options, list(server.options.needs)
    if any(file.name == "package.json" for file in lock_files(server)):
        needed += ["node", "npm"]
    if server.entry.command in NODE and "PATH" not in server.entry.env:
        needed.append(server.entry.command)
    if options.recipe and not options.recipe.endswith(".sql"):
        needed.append("git")
    missing = [
        ADVICE.get(name, f"{name} (install it, and put it on the PATH)")
        for name in needed
        if not shutil.which(name)
    ]
    if options.sandbox and missing_sandbox():
        missing.append(missing_sandbox())
    return f"it needs {' and '.join(dict.fromkeys(missing))}" if missing else ""
