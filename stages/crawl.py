"""Crawl: start each server, list its tools, and test that its executions are isolated."""

import os
from typing import Any, Literal

from goldcall.runtime.files import suggestion, within_limits
from goldcall.runtime.json_schema import child
from goldcall.runtime.servers.clock import can_freeze
from goldcall.runtime.servers.install import missing_programs
from goldcall.runtime.servers.observers import (
    FOLDER_PARAMETER,
    name_words,
    observe,
    observers,
)
from goldcall.runtime.servers.pool import Servers
from goldcall.runtime.servers.runner import Runner
from goldcall.schemas.errors import InfrastructureFailure, InputError
from goldcall.schemas.items import Call
from goldcall.schemas.records import Json, digest
from goldcall.schemas.servers import CrawledServer, Server, Tool, World
from goldcall.stages.checks.arguments import schema_of

Isolation = Literal["proved", "untested", "leaks", "none"]
# If state does leak, the test must only have added to it.
ADDING = {"create", "add", "append", "save", "insert", "write"}
MAX_TRIAL_WRITES = 4


async def crawl_server(name: str, servers: Servers, world: World) -> CrawledServer:
    """Never raises for a server's own failure, so that a build goes on with the others."""
    runner = servers.runners[name]
    server = runner.server
    facts: Json = {
        "name": name,
        "transport": "http" if server.entry.url else "stdio",
        "domain": server.options.domain or name,
        "licence": server.options.licence,
        "builtin": server.builtin,
        "clock": "frozen" if can_freeze(server) else "real",
    }
    if missing_programs(server):
        return CrawledServer(**facts, status="skipped", detail="it needs Node.js and npm")
    notes = []
    try:
        async with servers.slots:
            await runner.prepare()
            await runner.reset()
            async with runner.session(world) as session:
                seed_state = await runner.files(session)
                listed = await session.list_tools()
                version = session.version
                if session.printed_junk:
                    notes.append("it prints text that is not MCP on stdout, which is ignored")
            tools = _tools(server, listed, resettable=server.resettable)
            isolation = await _test_isolation(runner, tools, world) if server.resettable else "none"
    except InfrastructureFailure as error:
        return CrawledServer(**facts, status="failed", detail=str(error))
    if not tools:
        return CrawledServer(**facts, status="failed", detail=f"server {name!r} has no tools")
    names = [tool.name for tool in tools]
    # No reason to stop: the tool may be gone, and a wrong name only lets fewer tools run.
    notes += [
        f"goldcall.{key} names {name!r}, which is not one of its tools. {suggestion(name, names)}"
        for key in ("read_only", "allow")
        for name in getattr(server.options, key)
        if name not in names
    ]
    if isolation == "leaks":
        tools = _tools(server, listed, resettable=False)
        notes.append("a test write outlived its reset, so it keeps state somewhere else")
    if barred := [tool.name for tool in tools if not tool.runnable]:
        notes.append(
            f"{', '.join(barred[:8])}{' and more' if len(barred) > 8 else ''} may write, so they "
            'only distract. To let them run, give the server\'s "goldcall" key a "workspace" or a '
            '"reset" command, or list them under "read_only" or "allow"'
        )
    servers.register(name, tools, digest(version, seed_state, tools))
    return CrawledServer(
        **facts,
        status="ok",
        detail="; ".join(notes),
        version=version,
        isolation=isolation,
        tools=tools,
    )


def _tools(server: Server, listed: list[Json], *, resettable: bool) -> list[Tool]:
    options = server.options
    by_name = {each["name"]: each for each in listed if within_limits(each)}
    tools = []
    for name, each in by_name.items():
        hint = each.get("annotations", {}).get("read_only_hint")
        read_only = True if name in options.read_only else hint
        repeatable = resettable or bool(read_only)
        tools.append(
            Tool(
                server=server.name,
                name=name,
                description=each.get("description", ""),
                input_schema=each["input_schema"],
                read_only=read_only,
                repeatable=repeatable,
                runnable=repeatable or name in options.allow,
            )
        )
    return tools


def _sample(name: str, schema: Json, marker: str, root: str) -> Any:
    if schema.get("enum"):
        return schema["enum"][0]
    match schema.get("type"):
        case "object":
            required = schema.get("required") or []
            return {key: _sample(key, child(schema, key), marker, root) for key in required}
        case "array":
            return [_sample(name, child(schema, 0), marker, root)]
        case "integer" | "number":
            return 1
        case "boolean":
            return False
    if FOLDER_PARAMETER.match(name):
        return root
    return f"{root}/{marker}" if "path" in name.lower() else marker


async def _test_isolation(runner: Runner, tools: list[Tool], world: World) -> Isolation:
    """Write a marker, reset, and look for it."""
    root, marker = runner.server.root, f"goldcall_{os.urandom(4).hex()}"
    adding = [t for t in tools if not t.read_only and ADDING & set(name_words(t.name).split())]
    writes = [
        Call(
            server=tool.server, tool=tool.name, arguments=_sample("", schema_of(tool), marker, root)
        )
        for tool in adding[:MAX_TRIAL_WRITES]
    ]
    if not writes:
        return "untested"
    reads = observers(tools, writes, root)
    try:
        async with runner.session(world) as session:
            # A read may echo the marker that it is asked for, so it is compared with itself.
            before, files = await observe(session, reads), await runner.files(session)
            for write in writes:
                await session.call(write.tool, write.arguments)
            after, files_changed = (
                await observe(session, reads),
                await runner.files(session) != files,
            )
        await runner.reset(force=True)
        async with runner.session(world) as session:
            fresh, fresh_files = await observe(session, reads), await runner.files(session)
    except (InfrastructureFailure, InputError):
        await runner.reset(force=True)
        return "untested"

    def shows_marker(seen: dict[str, str]) -> bool:
        return any(
            text.count(marker) > before.get(name, "").count(marker) for name, text in seen.items()
        )

    if shows_marker(fresh):
        return "leaks"
    return (
        "proved" if shows_marker(after) or (files_changed and fresh_files == files) else "untested"
    )
