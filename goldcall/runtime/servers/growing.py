"""Fill one server through its own tools, and keep the outcome so that trials can start from it."""

from __future__ import annotations

import asyncio
import re
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from goldcall.runtime.interpreter import Caller
from goldcall.runtime.servers import snapshots
from goldcall.runtime.servers.clock import can_freeze
from goldcall.runtime.servers.fresh_ids import words
from goldcall.runtime.servers.observers import observe, observers
from goldcall.runtime.servers.replay import Past, facts_of
from goldcall.runtime.servers.runner import Runner, SetupFailed
from goldcall.runtime.servers.workspace import date_as_copied
from goldcall.runtime.volatile import masked
from goldcall.schemas.errors import InfrastructureFailure, ProtocolError
from goldcall.schemas.items import Call
from goldcall.schemas.records import Record, to_json
from goldcall.schemas.servers import Growth, World

if TYPE_CHECKING:
    from goldcall.runtime.servers.session import Session

_RATE_LIMIT = re.compile(r"(?i)rate.limit|too many requests")
WORDS_COMPARED = 2000
"""Of each read. A very long one is cut, and at another record if their form differs."""


class Grown(Record):
    growth: Growth | None = None
    """None where the program added nothing."""
    notes: Any = None
    """What the program says that it made."""
    characters: int = 0
    """Of all the arguments that it sent."""
    error: str = ""


def may_grow(runner: Runner) -> bool:
    """A grown file may hold the seed's records, so a private seed is grown only on request."""
    server = runner.server
    if not (server.resettable and any(t.repeatable and not t.read_only for t in runner.tools)):
        return False
    if server.options.grow is not None or server.options.reset:
        return bool(server.options.grow)
    return server.builtin or not any(path.is_file() for path in runner.seed.rglob("*"))


async def _seen(runner: Runner, session: Session, calls: list[Call]) -> Counter[str]:
    reads = observers(runner.tools, calls, runner.server.root)
    shown = (await observe(session, reads)).values()
    return await facts_of(runner, session) + Counter(map(masked, shown))


def _stop_at_rate_limit(runner: Runner, call: Call, error: str, made: int) -> None:
    """No program can mend that, and one that catches the error would leave half a world."""
    if _RATE_LIMIT.search(error) and not _RATE_LIMIT.search(to_json(call.arguments)):
        # On a frozen clock, the server's minute never ends.
        clock = ', and "clock" to "real",' if can_freeze(runner.server) else ""
        raise InfrastructureFailure(
            f"server {runner.server.name!r} reached its rate limit after {made:,} calls, while a "
            f'world was grown. Set "calls_per_minute" below that limit{clock} in its "goldcall" '
            "key, or leave the larger worlds out of tracks.sizes."
        )


async def grow(runner: Runner, world: World, fill: Callable[[Caller], Awaitable[Any]]) -> Grown:
    """`fill` makes the calls, and gives its notes."""
    made: Past = []
    offered = {tool.id for tool in runner.tools if tool.repeatable}

    async def caller(call: Call) -> tuple[str, bool]:
        if call.tool_id not in offered:
            return f"Error: {call.tool_id} is no tool of {runner.server.name} that may run.", True
        try:
            result = await runner.call(session, call)
        except ProtocolError as error:
            _stop_at_rate_limit(runner, call, str(error), len(made))
            return str(error), True
        if failure := runner.error_in(result, call):
            _stop_at_rate_limit(runner, call, failure, len(made))
        made.append((call, result.text))
        return result.text, failure is not None

    async with runner.fresh_state(world) as session:
        before = await _seen(runner, session, [])
        notes = await fill(caller)
        if before == await _seen(runner, session, []):
            return Grown(notes=notes)
        samples, files = list({call.tool: call for call, _ in made}.values()), ""
        is_copied = runner.server.has_workspace and not runner.server.options.reset
        if is_copied:
            # Or a read that lists the latest files would tell every copy from this workspace.
            await asyncio.to_thread(date_as_copied, session.launch.workspace, world)
        seen = await _seen(runner, session, samples)
        if is_copied:
            # A key, or the path of this copy, in a file.
            files = await asyncio.to_thread(
                snapshots.pack,
                runner.server.entry,
                runner.seed,
                session.launch.workspace,
                lambda text: session.outward(text) != text,
            )
    growth = Growth(server=runner.server.name, files=files)
    if not (files and await _shows(runner, world.with_growths((growth,)), samples, seen)):
        growth = Growth(server=runner.server.name, calls=to_json(made))
    characters = sum(len(to_json(call.arguments)) for call, _ in made)
    return Grown(growth=growth, notes=notes, characters=characters)


async def _shows(runner: Runner, world: World, samples: list[Call], seen: Counter[str]) -> bool:
    """Whether a new process finds in the files all that the first one held.

    By words, since a server may show a record that it has loaded in another form.
    """
    try:
        async with runner.fresh_state(world) as session:
            loaded = await _seen(runner, session, samples)
    except SetupFailed:
        return False
    held = (words(text)[:WORDS_COMPARED] for text in seen)
    return all(map({*words("\n".join(loaded))}.issuperset, held))
