"""Short ways to describe servers, calls and requests."""

import json
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from goldcall.runtime.servers.entries import CATALOGUE_NOW, DEFAULT_CATALOGUE
from goldcall.schemas.config import Config
from goldcall.schemas.items import Call, Situation
from goldcall.stages.context import open_build
from goldcall.stages.crawl import crawl_all

HERE = Path(__file__).parent
FIRST_REFERENCE = HERE.parent / "formats" / "reference-1"
"""Version 1.2.0 of the reference, as format 1 was released with it. Many tests name its items."""
GOLDCALL = [sys.executable, "-m", "goldcall"]
ROLES = {
    "writer": "openai/writer",
    "generators": ["openai/first", "openai/second"],
    "judge": "openai/judge",
    "panel": ["openai/small", "openai/large"],
}
TIME_SERVER = {
    "command": "${install}/bin/mcp-server-time",
    "goldcall": {"install": str(DEFAULT_CATALOGUE.parent / "time")},
}


def shop(folder="${workspace}", **options):
    arguments = [str(HERE / "shop_server.py"), str(folder)]
    return {"command": sys.executable, "args": arguments, "goldcall": options}


def unruly(mode, *arguments, **options):
    arguments = [str(HERE / "unruly_server.py"), mode, *map(str, arguments)]
    return {"command": sys.executable, "args": arguments, "goldcall": options}


def servers_file(folder, **entries):
    (folder / "seed").mkdir(exist_ok=True)
    path = folder / "mcp.json"
    path.write_text(json.dumps({"mcpServers": entries}))
    return path


@asynccontextmanager
async def crawled(path=None, **settings):
    config = Config(servers=path, now=CATALOGUE_NOW, **settings)
    async with open_build(config, print, keep_ledger=False) as ctx:
        found = await crawl_all(ctx.servers, ctx.world, print)
        yield ctx, {server.name: server for server in found}


def call(tool_id, /, **arguments):
    server, tool = tool_id.split("/")
    return Call(server=server, tool=tool, arguments=arguments)


def asking(request, tools, context="The repository's path is /workspace/git."):
    return Situation(
        request=request, context=context, now=CATALOGUE_NOW, timezone="UTC", mounted=list(tools)
    )


def nosy(sandbox=None, **options):
    script = str(HERE / "nosy_server.py")
    if sandbox is not None:
        options["sandbox"] = {"read": [script], **sandbox}
    entry = {"command": sys.executable, "args": ["-S", script], "goldcall": options}
    return entry | ({"cwd": "${workspace}"} if "workspace" in options else {})


def projects(folder="${workspace}", *flags, **options):
    arguments = ["-S", str(HERE / "projects_server.py"), str(folder), *flags]
    return {"command": sys.executable, "args": arguments, "goldcall": options}
