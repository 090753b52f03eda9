"""Run unit tests on a server, real or made, each from fresh state."""

from __future__ import annotations

import re
import time
from collections import Counter, deque
from collections.abc import Collection
from contextlib import AsyncExitStack
from functools import partial
from typing import TYPE_CHECKING

from goldcall.runtime.prompts import shorten
from goldcall.runtime.servers.pool import Servers
from goldcall.runtime.servers.runner import Runner
from goldcall.schemas.creation import Exchange
from goldcall.schemas.errors import InfrastructureFailure
from goldcall.schemas.records import Record
from goldcall.schemas.servers import World
from goldcall.stages.checks.results import error_in

if TYPE_CHECKING:
    from goldcall.runtime.servers.session import Session

KEPT_CHARACTERS = 20_000
HANGS_OF_A_TOOL, HANGS_IN_ALL = 2, 6
GIVEN_UP = "not run, since the server kept hanging"

Script = list[Exchange]


class Ran(Record):
    steps: Script
    failure: str = ""
    """How the server crashed or hung, in the call after `steps`."""
    real_clock: bool = False


class Runs(Record):
    each: list[Ran]


def told_of(error: InfrastructureFailure) -> str:
    """A traceback's folders are this machine's, and belong in no prompt or report."""
    return re.sub(r'(?m)(File "|^)[^"\n]*/(?=[^"/\n]*", line \d)', r"\1", str(error))


async def run_scripts(
    servers: Servers,
    name: str,
    scripts: list[Script],
    world: World,
    reads: Collection[str],
    trial: str = "",
) -> list[Ran]:
    """`reads` names the tools that only read. A process goes on while it has done no more."""
    bare = [[Exchange(tool=s.tool, arguments=s.arguments) for s in script] for script in scripts]
    question = {"scripts": bare, "world": world, "reads": sorted(reads), "trial": trial}
    work = partial(_run_all, servers, servers.runners[name], bare, world, reads)
    return (await servers.once(name, question, Runs, work)).each


async def _run_all(
    servers: Servers, runner: Runner, scripts: list[Script], world: World, reads: Collection[str]
) -> Runs:
    runs, hangs = list[Ran](), Counter[str]()
    session: Session | None = None
    async with AsyncExitStack() as stack:
        todo = deque((script, servers.is_under_test) for script in scripts)
        while todo:
            script, is_last_try = todo.popleft()
            if hangs.total() >= HANGS_IN_ALL or any(
                hangs[step.tool] >= HANGS_OF_A_TOOL for step in script
            ):
                runs.append(Ran(steps=[], failure=GIVEN_UP))
                continue
            done, failure, real_clock, began = Script(), "", False, time.monotonic()
            try:
                if session is None:
                    await stack.aclose()
                    session = await stack.enter_async_context(runner.fresh_state(world))
                    files = await runner.files(session)
                for step in script:
                    call, began = step.on(runner.server.name), time.monotonic()
                    result = runner.with_clock(await runner.call(session, call), world)
                    before, files = files, await runner.files(session)
                    seen = {
                        "result": shorten(result.text, KEPT_CHARACTERS),
                        "refused": error_in(result, call) is not None,
                        "writes": files != before,
                    }
                    done.append(step.model_copy(update=seen))
                    real_clock |= result.real_clock
            except InfrastructureFailure as error:
                if session is None and not servers.is_under_test:
                    raise
                failure = told_of(error)
                has_hung = time.monotonic() - began >= servers.hang_seconds
                hangs[script[len(done)].tool] += has_hung
                if not (has_hung or is_last_try):
                    # A real server's one crash must not cost a test, or pass for drift.
                    todo.appendleft((script, True))
                    session = None
                    continue
            if failure or any(s.writes or not (s.refused or s.tool in reads) for s in done):
                session = None
            runs.append(Ran(steps=done, failure=failure, real_clock=real_clock))
    return Runs(each=runs)
