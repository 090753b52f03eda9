"""Every execution goes through here: the ledger, what may run, and retries."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

from goldcall.runtime.ledger import ATTEMPT, Ledger
from goldcall.runtime.process_scope import ProcessScope
from goldcall.runtime.secrets import Secrets
from goldcall.runtime.servers.clock import can_freeze, missing_clock
from goldcall.runtime.servers.content import STRUCTURED, shared
from goldcall.runtime.servers.entries import secret_values
from goldcall.runtime.servers.process_limit import ProcessLimit
from goldcall.runtime.servers.replay import Past, Played, recorded_results, replay
from goldcall.runtime.servers.runner import Runner
from goldcall.runtime.servers.slots import Slots
from goldcall.schemas.config import Limits
from goldcall.schemas.errors import (
    Barred,
    InfrastructureFailure,
    MissingProgram,
    Parked,
    ProtocolError,
)
from goldcall.schemas.items import Call
from goldcall.schemas.records import Json, Record, digest
from goldcall.schemas.servers import Result, Run, Server, Tool, Tools, World
from goldcall.schemas.tasks import Change

TRIES = 2
# After so many failed executions in a row, a tool is not waited for again in this run.
FAILURES_TO_GIVE_UP = 3
# The server that it writes to, the twin that shows fresh ids, and one that it reads.
PROCESSES_PER_PROGRAM = 3
AGAIN = "again"
"""The trial that repeats a reference."""

T = TypeVar("T")
R = TypeVar("R", bound=Record)


class Attempt(Record):
    """Marks a write that cannot be undone as started."""

    owner: str


def _lines(texts: Iterable[str]) -> str:
    return "\n".join(filter(None, texts))


class Servers:
    is_under_test = False
    """Whether a server that does not start is to be scored for it, and is no outage."""

    def __init__(
        self, servers: list[Server], limits: Limits, ledger: Ledger, scope: ProcessScope
    ) -> None:
        secrets = Secrets(value for server in servers for value in secret_values(server))
        self.processes = ProcessLimit(limits.live_servers)
        self.runners = {
            s.name: Runner(s, limits, scope, secrets, self.processes, warm=not self.is_under_test)
            for s in servers
        }
        self.tools: Tools = {}
        self.hang_seconds = min(limits.call_seconds, limits.start_seconds)
        self.slots = Slots(max(2, os.cpu_count() or 1) * 2)
        self.programs = asyncio.Semaphore(max(1, limits.live_servers // PROCESSES_PER_PROGRAM))
        """More at once would end each other's servers between two calls, and replay every write."""
        self._ledger, self.period = ledger, str(datetime.now(UTC).date())
        self.identity: dict[str, str] = {}
        self.down: dict[str, InfrastructureFailure] = {}
        """Why each server that did not start did not."""
        self.elsewhere: set[str] = set()
        """The servers whose tools are known here, and can only be run by another process."""
        self.was_frozen: set[str] = set()
        """The servers whose released results come from a frozen clock."""
        self._failures: dict[str, list[InfrastructureFailure]] = {}

    def start_afresh(self) -> None:
        """Replay no repeatable execution of an earlier run, not even today's."""
        self.period = datetime.now(UTC).isoformat()

    def register(self, name: str, tools: list[Tool], fingerprint: str) -> None:
        runner = self.runners[name]
        runner.tools = tools
        self.tools |= {tool.id: tool for tool in tools}
        server = runner.server
        self.identity[name] = digest(server.entry.for_keys, can_freeze(server), fingerprint)

    def _identity_here(self, name: str) -> str:
        if name in self.elsewhere:
            raise Parked(f"{name} does not run in this process")
        return self.identity[name]

    def require(self, names: Iterable[str]) -> None:
        for name in sorted(names):
            if name in self.down:
                raise self.down[name]

    def context(self, names: Iterable[str]) -> str:
        """What models are told of these servers."""
        return _lines(self.runners[name].server.full_context for name in dict.fromkeys(names))

    def gives_context(self, names: Iterable[str], context: str) -> bool:
        """An item holds that was told no instructions, or where a server's own store is."""
        own = [self.runners[name].server for name in dict.fromkeys(names)]
        with_paths = [each.model_copy(update={"takes_paths": True}) for each in own]
        return any(
            context in (_lines(s.full_context for s in told), _lines(s.context for s in told))
            for told in (own, with_paths)
        )

    def require_clock(self, names: Iterable[str]) -> None:
        """Call this before another result is taken for drift."""
        for name in sorted(self.was_frozen.intersection(names, self.runners)):
            if missing := missing_clock(self.runners[name].server):
                raise MissingProgram(
                    f"{name} gives another result, which may be only its clock: {missing}"
                )

    async def run(self, calls: list[Call], world: World, trial: int = 0) -> Run:
        """Run the calls in order. Those on one server share a session."""
        results: dict[int, Result] = {}
        states = []
        for name in sorted({call.server for call in calls}):
            places = [place for place, call in enumerate(calls) if call.server == name]
            run = await self._steady(name, [calls[place].bare() for place in places], world, trial)
            results.update(zip(places, run.results, strict=True))
            states.append(run.state)
        return Run(results=[results[place] for place in range(len(calls))], state="".join(states))

    async def _steady(self, name: str, calls: list[Call], world: World, trial: int) -> Run:
        """Structured content often holds a request's id or duration, which a second run shows."""
        run = await self._run_on(name, calls, world, trial)
        is_structured = any(STRUCTURED in each.text and not each.changed for each in run.results)
        if not (is_structured and all(self.tools[call.tool_id].repeatable for call in calls)):
            return run
        again = await self._run_on(name, calls, world, int(not trial))
        results = [
            one if one.changed else one.model_copy(update={"text": shared(one.text, other.text)})
            for one, other in zip(run.results, again.results, strict=True)
        ]
        return Run(results=results, state=run.state)

    async def _run_on(self, name: str, calls: list[Call], world: World, trial: int) -> Run:
        tools = [self.tools[call.tool_id] for call in calls]
        if not all(tool.runnable for tool in tools):
            raise PermissionError(f"a check tried to run a tool of {name!r} that is not allowed")
        question = {
            "server": self._identity_here(name),
            "calls": calls,
            "world": world,
            "trial": trial,
            # Servers drift, so a rebuild does not trust the results of an earlier build.
            "build": self._ledger.build,
        }
        repeatable = all(tool.repeatable for tool in tools)
        if repeatable:
            # Nor does a resumed build trust its own for long.
            question["period"] = self.period

        async def execute() -> Run:
            if not repeatable:
                await self._claim(question, calls)
            read_only = all(tool.read_only for tool in tools)
            run = partial(self.runners[name].run, calls, world, trial, read_only=read_only)
            # Writes each start a process of their own.
            return await self._with_retries(tools, run, (name, world, trial) if read_only else None)

        return await self._ledger.once("execution", question, Run, execute)

    async def play(
        self,
        past: Past,
        calls: list[Call],
        world: World,
        trial: str,
        vet: Callable[[Call, Result], None],
        keep: str = "",
    ) -> Played:
        """Calls on one server, from where its `past` calls left it. All must be repeatable.

        `vet` raises InfrastructureFailure for a result that must not be kept. With `keep`, the
        server goes on running under that key.
        """
        name, tools = calls[0].server, [self.tools[call.tool_id] for call in calls]
        if not all(tool.repeatable for tool in tools):
            raise PermissionError(f"a trial tried a tool of {name!r} that cannot be undone")
        runner = self.runners[name]
        question = {
            "server": self._identity_here(name),
            "past": past,
            "calls": [call.bare() for call in calls],
            "world": world,
            # What a model has seen must stay as it was, or its next answer would not be found.
            "trial": trial or self.period,
            "build": self._ledger.build,
        }
        has_state = past or world.growth(name).calls or not all(tool.read_only for tool in tools)
        if has_state and any(recorded := recorded_results(calls)):
            question["recorded"] = recorded

        # A second process shows what differs between processes.
        again = int(trial == AGAIN)

        async def execute() -> Played:
            if has_state:
                return await replay(runner, past, calls, world, keep, again)
            run = await runner.run(calls, world, again, read_only=True)
            return Played(results=run.results, changes=[Change()] * len(calls))

        async def despite_bugs() -> Played:
            try:
                return await execute()
            except ProtocolError:
                if not runner.server.has_workspace or runner.server.options.reset:
                    raise
            # What a new process throws too, on a fresh copy, is a bug that any agent would meet.
            return await replay(runner, past, calls, world, keep, again, may_throw=True)

        async def vetted() -> Played:
            played = await self._with_retries(tools, despite_bugs)
            for call, result in zip(calls, played.results, strict=True):
                vet(call, result)
            return played

        return await self._ledger.once("play", question, Played, vetted)

    async def once(
        self, name: str, question: Json, shape: type[R], work: Callable[[], Awaitable[R]]
    ) -> R:
        """Repeatable work on one server, which a resumed run finds in the ledger."""

        async def in_turn() -> R:
            async with self.slots.taken():
                return await work()

        known = {"server": self._identity_here(name), "build": self._ledger.build}
        return await self._ledger.once("script", question | known, shape, in_turn)

    async def _claim(self, question: dict[str, object], calls: list[Call]) -> None:
        mine = Attempt(owner=os.urandom(8).hex())

        async def start() -> Attempt:
            return mine

        if await self._ledger.once(ATTEMPT, question, Attempt, start) != mine:
            raise InfrastructureFailure(
                f"{calls[0].tool_id} was started before and may have written; it is not run again"
            )

    async def _with_retries(
        self, tools: list[Tool], work: Callable[[], Awaitable[T]], process: Hashable = None
    ) -> T:
        failures = self._failures.setdefault(digest([tool.id for tool in tools]), [])
        if len(failures) >= FAILURES_TO_GIVE_UP:
            raise failures[-1]
        for _ in range(TRIES if all(tool.repeatable for tool in tools) else 1):
            try:
                async with self.slots.taken(process):
                    run = await work()
            except Barred:
                raise
            except InfrastructureFailure as error:
                failure = error
            else:
                failures.clear()
                return run
        # It came at once, and may have been brought on by this call alone.
        if not isinstance(failure, ProtocolError):
            failures.append(failure)
        raise failure


@asynccontextmanager
async def open_servers(
    servers: list[Server], limits: Limits, ledger: Ledger, scope: ProcessScope
) -> AsyncIterator[Servers]:
    pool = Servers(servers, limits, ledger, scope)
    try:
        yield pool
    finally:
        await asyncio.gather(*(runner.close() for runner in pool.runners.values()))
