"""Runs calls on one server, each execution from fresh state."""

from __future__ import annotations

import asyncio
import os
import re
import shutil
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext, suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakValueDictionary

from goldcall.runtime.process_scope import ProcessScope
from goldcall.runtime.prompts import shorten
from goldcall.runtime.secrets import Secrets
from goldcall.runtime.servers import snapshots, workspace
from goldcall.runtime.servers.barred import barred_before, keep_barred
from goldcall.runtime.servers.clock import can_freeze, clock_env
from goldcall.runtime.servers.copies import WorkspaceCopy
from goldcall.runtime.servers.credentials import is_private
from goldcall.runtime.servers.install import install, run_step
from goldcall.runtime.servers.launch import Launch
from goldcall.runtime.servers.observers import observe, observers
from goldcall.runtime.servers.process_limit import ProcessLimit, Reader
from goldcall.runtime.servers.reuse import MOST_USES, Reuse, reuse_of
from goldcall.runtime.servers.sandbox import is_sandboxed, is_sealed
from goldcall.runtime.servers.start_up import start_up_env
from goldcall.runtime.servers.variables import expand
from goldcall.runtime.volatile import masked, shows_real_date
from goldcall.schemas.config import Limits
from goldcall.schemas.errors import Barred, InfrastructureFailure, ProtocolError
from goldcall.schemas.items import Call
from goldcall.schemas.records import digest, map_strings
from goldcall.schemas.servers import Result, Run, Server, Tool, World

if TYPE_CHECKING:
    from goldcall.runtime.servers.session import Session

FILES_LISTED = 60
CALLS_WATCHED = 8
"""Of each read on a server with no workspace. Watching one costs several more reads."""

ERROR_CHARACTERS = 1000
MANY_FILES, USED_COPIES = 300, 4
"""From so many files on, a used copy is cheaper than a new one, and so many are kept."""

T = TypeVar("T")


class SetupFailed(InfrastructureFailure):
    """One of a server's set-up calls did not succeed."""


def _marked_error(result: Result, call: Call) -> str | None:
    return (result.text or "an error with no text") if result.is_error else None


async def _to_end(work: Callable[..., None], *arguments: object) -> None:
    """A thread cannot be cancelled, and would go on filling a folder that was removed."""
    working = asyncio.create_task(asyncio.to_thread(work, *arguments))
    try:
        await asyncio.shield(working)
    finally:
        await asyncio.gather(working, return_exceptions=True)


class Runner:
    def __init__(
        self,
        server: Server,
        limits: Limits,
        scope: ProcessScope,
        secrets: Secrets,
        processes: ProcessLimit,
        *,
        warm: bool = True,
    ) -> None:
        self.server = server
        self.tools: list[Tool] = []
        self._limits, self._scope, self._secrets = limits, scope, secrets
        self.seed = scope.scratch / "seeds" / server.slug
        self._grown: dict[str, Path] = {}
        self._unpacking = asyncio.Lock()
        self._variables: dict[str, str] = {}
        self._processes = processes
        self._reading: WeakValueDictionary[tuple[World, int], asyncio.Lock] = WeakValueDictionary()
        # A server with a reset has state elsewhere too, which a warm process would read too early.
        self._may_start_warm = warm and server.has_workspace and not server.options.reset
        self._reuse = reuse_of(server) if self._may_start_warm else None
        self._turns: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._used: list[WorkspaceCopy] = []
        self._was_written_to = False
        # Without a workspace all sessions share one state, so they take turns.
        self._shared_state = nullcontext() if server.has_workspace else asyncio.Lock()
        self._needs_reset = True
        self._was_set_up = False
        """Whether set-up calls have been made since the last reset."""
        self.error_in: Callable[[Result, Call], str | None] = _marked_error
        """Reads a set-up call's result. The crawl gives one that sees errors in disguise too."""
        self._next_call = 0.0
        self.barred = barred_before(server)
        """Tools that claim to only read, and were seen to write."""
        self._watched: Counter[str] = Counter()
        self._keeps_own_files = False
        self._own_files: set[str] = set()
        self.steady_words: set[str] = set()
        """Those that two runs both showed, and that are therefore no fresh ids."""

    async def prepare(self) -> None:
        try:
            if self.server.options.install:
                folder = await asyncio.to_thread(install, self.server, self._scope)
                self._variables["install"] = str(folder)
            if self.server.has_workspace:
                await asyncio.to_thread(workspace.make_seed, self.server, self.seed)
        except InfrastructureFailure as error:
            message = f"server {self.server.name!r} could not be set up: {error}"
            raise InfrastructureFailure(self._secrets.hide(message)) from None

    async def _seed_in(self, world: World) -> Path:
        if not (files := world.growth(self.server.name).files):
            return self.seed
        async with self._unpacking:
            if files not in self._grown:
                folder = Path(tempfile.mkdtemp(dir=self._scope.scratch), "seed")
                await asyncio.to_thread(
                    snapshots.unpack, self.server.entry, files, self.seed, folder
                )
                self._grown[files] = folder
        return self._grown[files]

    def seed_files(self) -> list[str]:
        paths = (path.relative_to(self.seed) for path in self.seed.rglob("*") if path.is_file())
        return sorted(name for name in map(str, paths) if not is_private(name))[:FILES_LISTED]

    @asynccontextmanager
    async def session(self, world: World, *, set_up: bool = True) -> AsyncIterator[Session]:
        """A new process, or connection, on a new copy of the seed."""
        if self._was_set_up and not self.server.has_workspace:
            # Or what the set-up calls write would pile up from session to session.
            await self.reset(force=True)
        async with self._processes.places(), self._started(world, set_up=set_up) as session:
            yield session

    async def set_up(self, session: Session) -> None:
        for number, given in enumerate(self.server.options.setup, 1):
            self._was_set_up = True
            arguments = map_strings(given.arguments, session.launch.filled)
            call = Call(server=self.server.name, tool=given.tool, arguments=arguments)
            try:
                error = self.error_in(await self._paced(session, call), call)
            except InfrastructureFailure as failure:
                error = str(failure)
            if error:
                raise SetupFailed(
                    f"server {self.server.name!r} failed its set-up call {number}, {given.tool}: "
                    f"{shorten(' '.join(error.split()), ERROR_CHARACTERS).rstrip('.')}. "
                    'Correct "setup" in its "goldcall" key.'
                )

    @asynccontextmanager
    async def _started(self, world: World, *, set_up: bool = True) -> AsyncIterator[Session]:
        # The SDK takes most of a second to import, and many commands start no server.
        from goldcall.runtime.servers.session import Session

        folder = Path(tempfile.mkdtemp(dir=self._scope.scratch))
        seen = self.server.root if is_sandboxed(self.server) else str(folder / "workspace")
        launch = Launch(
            server=self.server,
            folder=folder,
            variables={**self._variables, "workspace": seen},
            env=clock_env(self.server, world) | start_up_env(self.server, seen) | self._scope.env,
            limits=self._limits,
            secrets=self._secrets,
        )
        async with AsyncExitStack() as stack:
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            copy = WorkspaceCopy(launch.workspace)
            if self.server.has_workspace:
                await self._fill(copy, world)
                stack.callback(self._keep_used, copy)
            session = Session(launch, copy)
            stack.push_async_callback(session.close)
            await session.started()
            if set_up:
                await self.set_up(session)
            yield session

    async def _fill(self, copy: WorkspaceCopy, world: World) -> None:
        seed = await self._seed_in(world)
        if used := next((each for each in self._used if each.seed == seed), None):
            self._used.remove(used)
            with suppress(OSError):  # A server can leave anything in its workspace.
                copy.take_over(used)
                return await _to_end(copy.renew, seed, world)
            with suppress(OSError):
                copy.path.rename(copy.path.with_name("spoilt"))
            copy.fresh = {}
        await _to_end(copy.renew, seed, world)

    def _keep_used(self, copy: WorkspaceCopy) -> None:
        if len(copy.fresh) < MANY_FILES or copy.path.is_symlink() or copy.is_in_use():
            return
        with suppress(OSError):
            kept = WorkspaceCopy(self._scope.scratch / "seeds" / uuid.uuid4().hex)
            kept.take_over(copy)
            self._used.append(kept)
        if len(self._used) > USED_COPIES:
            shutil.rmtree(self._used.pop(0).path, ignore_errors=True)

    @asynccontextmanager
    async def _lent(self, world: World, trial: int, reuse: Reuse) -> AsyncIterator[Session]:
        """Each trial has processes of its own, so that what differs between processes shows."""
        name, sort = self.server.name, (world.now, world.timezone, trial)
        async with AsyncExitStack() as stack:
            if spare := self._processes.take_spare(name, sort):
                stack.push_async_exit(spare.stack)
                session = spare.session
                await _to_end(session.copy.renew, await self._seed_in(world), world)
                if reuse.forget:
                    await session.call(reuse.forget, {})
            else:
                session = await stack.enter_async_context(self.session(world))
            yield session
            session.uses += 1
            if not session.doubts and session.uses < MOST_USES:
                self._processes.keep_spare(name, sort, Reader(session, "", None, stack.pop_all()))

    @asynccontextmanager
    async def fresh_state(self, world: World, trial: int = 0) -> AsyncIterator[Session]:
        """A session that may write, and that shares its state with no other."""
        # To wait for a process that is soon free is quicker than to start another.
        async with self._turns[trial] if self._reuse else self._shared_state:
            async with AsyncExitStack() as stack:
                yield await self._fresh(world, trial, stack)
            # This may have been the first write, or the process limit was reached before.
            self._start_warm(world)

    async def _fresh(self, world: World, trial: int, stack: AsyncExitStack) -> Session:
        if self._reuse:
            return await stack.enter_async_context(self._lent(world, trial, self._reuse))
        await self.reset(force=self._was_set_up)
        self._needs_reset = True
        await self._drop_readers_of_shared_state()
        warm = await self._processes.take_warm(self.server.name, world, stack)
        session = warm or await stack.enter_async_context(self.session(world))
        self._start_warm(world)
        return session

    @asynccontextmanager
    async def kept_state(
        self,
        world: World,
        trial: int,
        key: str,
        start: Callable[[Session], T],
        fits: Callable[[T], bool],
    ) -> AsyncIterator[T]:
        """What `start` made of the session that was left under this key, or else of a fresh one.

        The session stays, until `release` or until another needs its place or its state.
        """
        async with self._shared_state, AsyncExitStack() as stack:
            if kept := self._processes.take(self.server.name, key):
                stack.push_async_callback(kept.stack.aclose)
            if kept and fits(kept.progress):
                session, progress, own = kept.session, kept.progress, kept.stack
            else:
                await stack.aclose()
                stack.push_async_callback((own := AsyncExitStack()).aclose)
                progress = start(session := await self._fresh(world, trial, own))
            yield progress
            stack.pop_all()
            self._processes.keep(self.server.name, key, Reader(session, "", None, own, progress))

    async def release(self, key: str) -> None:
        if kept := self._processes.take(self.server.name, key):
            await kept.stack.aclose()

    def _start_warm(self, world: World) -> None:
        # A write that cannot be undone leaves state outside the workspace.
        is_isolated = all(tool.repeatable for tool in self.tools if tool.runnable)
        if self._may_start_warm and self._was_written_to and is_isolated and not self._reuse:
            self._processes.start_warm(self.server.name, world, self._started)

    async def run(self, calls: list[Call], world: World, trial: int, *, read_only: bool) -> Run:
        if read_only and self._reuse:
            async with self.fresh_state(world, trial) as session:
                run = Run(results=[await self.call(session, call) for call in calls], state="")
        elif read_only:
            async with self._shared_state:
                await self.reset()
                run = await self._read(calls, world, trial)
        else:
            async with self.fresh_state(world, trial) as session:
                run = await self.watch(session, calls)
        return Run(results=[self.with_clock(each, world) for each in run.results], state=run.state)

    def with_clock(self, result: Result, world: World) -> Result:
        frozen = can_freeze(self.server)
        # A commit's hash holds the time without showing it.
        stamped = not frozen and result.changed and masked(result.text) != result.text
        real = stamped or shows_real_date(result.text, world.now if frozen else None)
        return result.model_copy(update={"frozen": frozen, "real_clock": real})

    async def reset(self, *, force: bool = False) -> None:
        if self.server.options.reset and (force or self._needs_reset):
            await self._drop_readers_of_shared_state()
            command = [expand(part, self._variables) for part in self.server.options.reset]
            env = {**os.environ, **self._scope.env}
            folder = self.server.reset_folder or self.server.folder
            try:
                await asyncio.to_thread(run_step, command, folder, env, self._limits.start_seconds)
            except InfrastructureFailure as error:
                message = f"server {self.server.name!r} could not be reset: {error}"
                raise InfrastructureFailure(self._secrets.hide(message)) from None
            self._needs_reset = self._was_set_up = False

    async def _drop_readers_of_shared_state(self) -> None:
        if not self.server.has_workspace:
            await self.close()

    async def files(self, session: Session) -> str:
        state = partial(workspace.state_of, skip=self.is_own)
        return await self.examine(session, state) if self.server.has_workspace else ""

    async def marks(self, session: Session, world: World) -> workspace.Marks | None:
        if not self.server.has_workspace:
            return {}
        return await asyncio.to_thread(workspace.marks_of, session.launch.workspace, world)

    def is_own(self, name: str) -> bool:
        """A log's name may hold the day, or the process."""
        return bool(self._own_files) and re.sub(r"\d+", "0", name) in self._own_files

    async def learn_own_files(self, session: Session, reads: list[Call], world: World) -> None:
        """Those that one read after another changes. A store that the first call makes is none."""
        marks = [await self.marks(session, world) or {}]
        for call in (*reads, reads[0]):
            with suppress(ProtocolError):
                await self.call(session, call)
            marks.append(await self.marks(session, world) or {})
            if marks[-1] == marks[-2]:
                return
        for name in marks[-1]:
            if any(before.get(name) == after.get(name) for before, after in pairwise(marks[1:])):
                continue
            # Of the user's files only a log can be left out. A store may count its readers.
            seed, now = self.seed / name, session.launch.workspace / name
            if seed.exists() and not await asyncio.to_thread(workspace.has_grown, seed, now):
                continue
            folders = (str(each) for each in Path(name).parents if not (self.seed / each).exists())
            self._own_files |= {re.sub(r"\d+", "0", each) for each in (name, *folders)}

    async def examine(self, session: Session, read: Callable[..., T]) -> T:
        """A server can leave anything in its workspace."""
        folder, confined = session.launch.workspace, is_sandboxed(self.server)
        try:
            return await asyncio.to_thread(read, folder, confined=confined)
        except (OSError, RecursionError) as error:
            why = getattr(error, "strerror", "it is nested too deeply")
            message = f"server {self.server.name!r} left a workspace that cannot be read: {why}"
            raise InfrastructureFailure(message) from None

    def _refuse_if_barred(self, call: Call) -> None:
        if call.tool in self.barred:
            raise Barred(
                f"{call.tool_id} was taken to only read, and it wrote. To let it run, list "
                'it under "writes" in the server\'s "goldcall" key'
            )

    async def bar(self, call: Call, world: World) -> None:
        """For a read that wrote. A log or a cache, which other reads change too, is no write."""
        if self.server.builtin or is_sealed(self.server) or self._keeps_own_files:
            return
        others = [tool for tool in self.tools if tool.name not in self.barred]
        if self.server.has_workspace and (reads := observers(others, [call], self.server.root)):
            # Outside the process limit, since the session that wrote still holds its place.
            async with self._started(world) as session:
                files = await self.files(session)
                await observe(session, reads[:1])
                self._keeps_own_files = await self.files(session) != files
        if not self._keeps_own_files:
            self.barred.add(call.tool)
            keep_barred(self.server, self.barred)
            self._needs_reset = True

    async def call(self, session: Session, call: Call) -> Result:
        self._refuse_if_barred(call)
        if self._reuse and self._reuse.is_ended_by(call):
            session.doubts += 1
        self._was_written_to = self._was_written_to or any(
            tool.name == call.tool and not tool.read_only for tool in self.tools
        )
        return await self._paced(session, call)

    async def _paced(self, session: Session, call: Call) -> Result:
        if rate := self.server.options.calls_per_minute:
            start = max(self._next_call, time.monotonic())
            self._next_call = start + 60 / rate
            await asyncio.sleep(start - time.monotonic())
        text, is_error = await session.call(call.tool, call.arguments)
        return Result(text=text, is_error=is_error)

    async def _read(self, calls: list[Call], world: World, trial: int) -> Run:
        # Each trial has its own process, so that what differs between processes shows.
        key = (world, trial)
        async with self._reading.setdefault(key, asyncio.Lock()):
            if reader := self._processes.take(self.server.name, key):
                session, stack = reader.session, reader.stack
                files, stamp = reader.files, reader.stamp
            else:
                async with AsyncExitStack() as starting:
                    session = await starting.enter_async_context(self.session(world))
                    stamp = await self._stamp(session, world)
                    files, stack = await self.files(session), starting.pop_all()
            async with stack:
                results, is_clean = [], True
                for call in calls:
                    results.append(result := await self._read_once(session, call))
                    after = await self._stamp(session, world)
                    is_same = (after and after == stamp) or await self.files(session) == files
                    if is_clean and (result.changed or not is_same):
                        is_clean = False
                        await self.bar(call, world)
                        self._refuse_if_barred(call)
                if is_clean:
                    reader = Reader(session, files, after, stack.pop_all())
                    self._processes.keep(self.server.name, key, reader)
        return Run(results=results, state="")

    async def _read_once(self, session: Session, call: Call) -> Result:
        """With no workspace, only the other tools can show a write."""
        self._watched[call.tool] += 1
        is_trusted = self.server.builtin or self._watched[call.tool] > CALLS_WATCHED
        if self.server.has_workspace or is_trusted:
            return await self.call(session, call)
        try:
            return (await self.watch(session, [call])).results[0]
        except InfrastructureFailure:
            # Another read may have failed on this one's arguments, so the retry goes alone.
            self._watched[call.tool] = CALLS_WATCHED
            raise

    async def _stamp(self, session: Session, world: World) -> str | None:
        if not self.server.has_workspace:
            return None
        return await asyncio.to_thread(workspace.stamp_of, session.launch.workspace, world)

    async def watch(self, session: Session, calls: list[Call]) -> Run:
        """Make the calls, and see which of them change the server's state."""
        trusted = [tool for tool in self.tools if tool.name not in self.barred]
        reads = observers(trusted, calls, self.server.root)

        async def look() -> dict[str, str]:
            return {name: masked(text) for name, text in (await observe(session, reads)).items()}

        first, seen = await look(), await look()
        # What differs between two looks with no write between them shows nothing.
        unsteady = {name for name in seen if first.get(name) != seen[name]}
        start = files = await self.files(session)
        results = []
        for call in calls:
            result = await self.call(session, call)
            files_after, seen_after = await self.files(session), await look()
            shown = any(seen.get(n) != seen_after.get(n) for n in {*seen, *seen_after} - unsteady)
            results.append(result.model_copy(update={"changed": files_after != files or shown}))
            files, seen = files_after, seen_after
        if not any(result.changed for result in results):
            return Run(results=results, state="")
        steady = {name: text for name, text in seen.items() if name not in unsteady}
        return Run(results=results, state=files if files != start else digest(steady))

    async def close(self) -> None:
        await self._processes.dismiss(self.server.name)
