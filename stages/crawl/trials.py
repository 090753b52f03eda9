"""Call each tool for real, and see whether it works, writes, and repeats its answer."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from goldcall.runtime.files import parse_as, read_yaml
from goldcall.runtime.prompts import shorten
from goldcall.runtime.servers.observers import is_write
from goldcall.runtime.servers.runner import Runner
from goldcall.schemas.errors import InfrastructureFailure, ProtocolError
from goldcall.schemas.items import Call
from goldcall.schemas.records import Json, map_strings
from goldcall.schemas.servers import Result, Server, Tool, Trial, World
from goldcall.schemas.trials import TrialsFile, WrittenTrial
from goldcall.stages.checks.results import error_in, parsed
from goldcall.stages.crawl.samples import sample_call

if TYPE_CHECKING:
    from goldcall.runtime.servers.session import Session

MAX_SAMPLED = 200
FAILURES_TO_GIVE_UP = 3
DETAIL_CHARACTERS = 300
_EARLIER = re.compile(r"\$\{(\d+)(?:~(.+?)|((?:\.[^.}]+)*))\}")


@dataclass(frozen=True)
class Outcome:
    result: Result
    error: str | None
    fresh: bool
    """Whether it met a new process."""


def written_trials(server: Server) -> dict[str, WrittenTrial]:
    if not server.options.trials:
        return {}
    path = server.folder / server.options.trials
    return parse_as(TrialsFile, read_yaml(path), path).tools


def planned_trials(runner: Runner) -> dict[str, WrittenTrial]:
    """Those of the server's trials file, or else calls made from the schemas, reads first."""
    server = runner.server
    # A write that cannot be undone is made only for an item, and only once.
    tools = {
        tool.name: tool
        for tool in runner.tools
        if tool.repeatable and tool.name not in runner.barred
    }
    if server.options.trials:
        return {
            name: trial
            for name, trial in written_trials(server).items()
            if trial.skip or {name, *(first for first, _ in trial.after)} <= tools.keys()
        }
    return {
        tool.name: WrittenTrial(arguments=sample_call(tool, "trial", server.root).arguments)
        for tool in sorted(tools.values(), key=is_write)[:MAX_SAMPLED]
        # With made-up arguments it could undo the set-up for the trials after it.
        if tool.read_only or tool.name not in server.options.setup_tools
    }


async def try_tools(runner: Runner, world: World) -> dict[str, Trial]:
    planned = planned_trials(runner)
    first = await run_trials(runner, {n: t for n, t in planned.items() if not t.skip}, world)
    # The same calls again, with new processes at the same places.
    good = [name for name in first if not (first[name].error or name in runner.barred)]
    worked = {name: planned[name] for name in good}
    second = await run_trials(runner, worked, world, _restarts(first), watched=False)
    await runner.reset(force=True)

    def trial(tool: Tool) -> Trial:
        if not (outcome := first.get(tool.name)):
            unplanned = "it has no trial call" if tool.repeatable else "it may write for good"
            skipped = planned[tool.name].skip if tool.name in planned else unplanned
            return Trial(works=False, detail=f"not tried: {skipped or 'the server kept failing'}")
        if outcome.error:
            return Trial(works=False, detail=shorten(outcome.error, DETAIL_CHARACTERS))
        again, result = second.get(tool.name), outcome.result
        return Trial(
            works=True,
            # It may have written to its memory, where no other tool shows it.
            writes=True if result.changed else None if is_write(tool) else False,
            repeats=again.result.text == result.text if again and not again.error else None,
        )

    return {tool.name: trial(tool) for tool in runner.tools}


def _restarts(outcomes: dict[str, Outcome]) -> set[str]:
    restarts, pending = set(), False
    for name, outcome in outcomes.items():
        pending |= outcome.fresh
        if pending and not outcome.error:
            restarts.add(name)
            pending = False
    return restarts


async def run_trials(
    runner: Runner,
    trials: dict[str, WrittenTrial],
    world: World,
    restarts: Iterable[str] = (),
    *,
    watched: bool = True,
) -> dict[str, Outcome]:
    """Starting a server takes far longer than a call, so trials share one while that works."""
    tools = {tool.name: tool for tool in runner.tools}
    outcomes: dict[str, Outcome] = {}
    session: Session | None = None
    touched, failures = False, 0
    async with AsyncExitStack() as stack:
        for name, trial in trials.items():
            for fresh in [True] if session is None or name in restarts else [False, True]:
                try:
                    if fresh or session is None:
                        await stack.aclose()
                        await runner.reset(force=touched)
                        session = await stack.enter_async_context(runner.session(world))
                        touched = False
                    result, error = await _run(runner, session, tools[name], trial, watched=watched)
                except InfrastructureFailure as failure:
                    result, error = Result(text="", is_error=True), str(failure)
                    outcomes[name], session = Outcome(result, error, fresh), None
                    failures += not isinstance(failure, ProtocolError)
                    break
                outcomes[name] = Outcome(result, error, fresh)
                if tools[name].read_only and result.changed:
                    await runner.bar(sample_call(tools[name], "trial", runner.server.root), world)
                in_vain = error or (watched and is_write(tools[name]) and not result.changed)
                # What an earlier trial wrote may be to blame.
                retry = in_vain and touched and name not in runner.barred
                touched |= result.changed or bool(trial.after) or not watched
                if not retry:
                    break
            if failures >= FAILURES_TO_GIVE_UP:
                break
    return outcomes


async def _run(
    runner: Runner, session: Session, tool: Tool, trial: WrittenTrial, *, watched: bool
) -> tuple[Result, str | None]:
    earlier: list[str] = []

    def call_of(name: str, arguments: Any) -> Call:
        filled = map_strings(arguments, lambda text: _filled(text, runner.server.root, earlier))
        return Call(server=tool.server, tool=name, arguments=filled)

    try:
        for name, arguments in trial.after:
            result = await runner.call(session, call := call_of(name, arguments))
            if error := error_in(result, call):
                return result, f"{name}, which comes first, failed: {error}"
            earlier.append(result.text)
        call = call_of(tool.name, trial.arguments)
    except (LookupError, TypeError, ValueError, re.error) as error:
        return Result(text="", is_error=True), f"an earlier result lacks a value: {error!r}"
    if not watched:
        result = await runner.call(session, call)
    elif tool.read_only and runner.server.has_workspace:
        # Looking through the other tools as well would take a dozen calls for each read.
        files, result = await runner.files(session), await runner.call(session, call)
        result = result.model_copy(update={"changed": await runner.files(session) != files})
    else:
        result = (await runner.watch(session, [call])).results[0]
    return result, error_in(result, call)


def _filled(text: str, root: str, earlier: list[str]) -> Any:
    def value(reference: re.Match[str]) -> Any:
        result = earlier[int(reference[1]) - 1]
        if reference[2]:
            return re.findall(reference[2], result)[0]
        found = parsed(result)
        for key in reference[3].split(".")[1:]:
            found = found[int(key) if isinstance(found, list) else key]
        return found

    if (whole := _EARLIER.match(text)) and whole.end() == len(text):
        return value(whole)
    return _EARLIER.sub(lambda each: str(value(each)), text.replace("${workspace}", root))


def filled_in(arguments: Json, runner: Runner) -> Json:
    root = runner.server.root
    return dict(map_strings(arguments, lambda text: text.replace("${workspace}", root)))
