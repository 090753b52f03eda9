"""What a Python server loads before its own code: `data/start_up/sitecustomize.py`."""

import os

from goldcall.runtime.folders import DATA
from goldcall.runtime.servers.clock import can_freeze
from goldcall.schemas.servers import Server

START_UP = DATA / "start_up"
# It runs any SQL that it is sent, whoever lists it.
_UNCONFINED_SQLITE = "mcp-server-sqlite"


def start_up_env(server: Server, workspace: str) -> dict[str, str]:
    command = " ".join([server.entry.command or "", *server.entry.args]).replace("_", "-")
    env = {"GOLDCALL_SQLITE_ROOT": workspace} if _UNCONFINED_SQLITE in command else {}
    options = server.options
    if env or can_freeze(server):
        # Only where nothing outlasts the process, since what it has left unflushed may be lost.
        if server.builtin or (server.has_workspace and not (options.allow or options.reset)):
            env["GOLDCALL_SHORT_LIVED"] = "1"
        paths = [server.entry.env.get("PYTHONPATH"), str(START_UP)]
        env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    return env
