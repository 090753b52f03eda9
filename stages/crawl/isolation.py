"""Test that what one execution writes is gone for the next."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

from goldcall.runtime.servers.observers import name_words, observe, observers, sounds_like_a_read
from goldcall.runtime.servers.runner import Runner
from goldcall.schemas.errors import InfrastructureFailure, InputError, ProtocolError
from goldcall.schemas.items import Call
from goldcall.schemas.servers import Tool, World
from goldcall.stages.crawl.samples import sample_call

if TYPE_CHECKING:
    from goldcall.runtime.servers.session import Session

Isolation = Literal["proved", "untested", "leaks", "none"]
# If state does leak, the test must only have added to it.
ADDING = {"create", "add", "append", "save", "insert", "write"}
MAX_TRIAL_WRITES = 4


async def find_own_files(runner: Runner, session: Session, tools: list[Tool], world: World) -> None:
    """It takes two reads, since what only one changes may be that one's write."""
    server = runner.server
    if server.builtin or not server.has_workspace:
        return
    plain = observers(tools, [Call(server=server.name, tool="", arguments={})], server.root)
    rest = [
        t for t in tools if t.read_only and t.repeatable and all(t.name != c.tool for c in plain)
    ]
    reads = [*plain, *(sample_call(tool, "trial", server.root) for tool in rest[:2])][:2]
    if len(reads) == 2:
        with suppress(InfrastructureFailure):
            await runner.learn_own_files(session, reads, world)


async def with_reads_found(runner: Runner, session: Session, tools: list[Tool]) -> list[Tool]:
    """On a server with no hints, no lookup could be made or answered without this.

    Only where a wrong guess is undone. Later calls are watched, as those of any read are.
    """
    server, found = runner.server, set()
    # Where some tools are marked as reads, the others were left out for a reason.
    if server.builtin or any(tool.read_only for tool in tools):
        return tools
    with suppress(InfrastructureFailure):
        files = await runner.files(session)
        for tool in tools:
            if tool.read_only is None and tool.repeatable and sounds_like_a_read(tool.name):
                with suppress(ProtocolError):
                    await runner.call(session, sample_call(tool, "trial", server.root))
                before, files = files, await runner.files(session)
                if files == before:
                    found.add(tool.name)
    return [t.model_copy(update={"read_only": True}) if t.name in found else t for t in tools]


async def probe_isolation(runner: Runner, tools: list[Tool], world: World) -> Isolation:
    """Write a marker, reset, and look for it."""
    root, marker = runner.server.root, f"goldcall_{os.urandom(4).hex()}"
    writing = [tool for tool in tools if tool.repeatable and not tool.read_only]
    writing = [tool for tool in writing if tool.name not in runner.server.options.setup_tools]
    adding = [tool for tool in writing if ADDING & set(name_words(tool.name).split())]
    writes = [sample_call(tool, marker, root) for tool in adding[:MAX_TRIAL_WRITES]]
    if not writes:
        return "untested"
    reads = observers(tools, writes, root)
    try:
        async with runner.session(world) as session:
            # A read may echo the marker that it is asked for, so it is compared with itself.
            before, files = await observe(session, reads), await runner.files(session)
            for write in writes:
                with suppress(ProtocolError):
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
