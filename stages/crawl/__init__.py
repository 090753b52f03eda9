"""Crawl: take each server down the funnel, from its entry to a call that works."""

import re
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from goldcall.runtime.concurrency import Log, gather
from goldcall.runtime.files import suggestion, within_limits
from goldcall.runtime.ledger import Ledger, open_ledger
from goldcall.runtime.process_scope import process_scope
from goldcall.runtime.servers.clock import can_freeze
from goldcall.runtime.servers.observers import name_words
from goldcall.runtime.servers.pool import Servers, open_servers
from goldcall.runtime.servers.programs import missing_programs
from goldcall.runtime.servers.runner import Runner, SetupFailed
from goldcall.runtime.servers.sandbox import is_sandboxed, is_sealed
from goldcall.schemas.config import Limits
from goldcall.schemas.errors import InfrastructureFailure
from goldcall.schemas.records import Json, digest
from goldcall.schemas.servers import (
    NEEDS_PROGRAM,
    CrawledServer,
    HeldBack,
    Reached,
    Server,
    Tool,
    World,
)
from goldcall.stages.checks.results import error_in
from goldcall.stages.crawl.isolation import find_own_files, probe_isolation, with_reads_found
from goldcall.stages.crawl.trials import try_tools, written_trials

DROPS = {"listed": "install_failed", "installable": "start_failed", "starts": "no_tools"}
_OF_A_PATH = re.compile(r"(path|\bfile( ?name)?|\bdir|directory|\bcwd)s?$")


async def crawl_server(name: str, servers: Servers, world: World) -> CrawledServer:
    """Never raises for a server's own failure, so that a build goes on with the others."""
    runner = servers.runners[name]
    server, runner.error_in = runner.server, error_in
    facts: Json = {
        "name": name,
        "transport": server.transport,
        "domain": server.options.domain or name,
        "licence": server.options.licence,
        "package": server.options.package,
        "builtin": server.builtin,
        "sandboxed": is_sandboxed(server),
        "clock": "frozen" if can_freeze(server) else "real",
    }
    if missing := missing_programs(server):
        return CrawledServer(
            **facts, status="skipped", reached="listed", reason=NEEDS_PROGRAM, detail=missing
        )
    notes = []
    trials = written_trials(server)
    skipped = {name for name, trial in trials.items() if trial.skip}
    # An empty workspace holds a stranger's state only while the sandbox does.
    is_held = is_sandboxed(server) or server.has_seed or server.builtin or server.options.reset
    resettable = server.resettable and bool(is_held)
    reached: Reached = "listed"
    is_filtered = server.entry.excludeTools or server.entry.includeTools is not None
    filtered = " but those that its entry hides" if is_filtered else ""
    try:
        async with servers.slots.taken():
            await runner.prepare()
            reached = "installable"
            await runner.reset()
            async with runner.session(world, set_up=False) as session:
                reached = "starts"
                # Set-up calls are in the keys as they are written. What they write may vary.
                seed_state = await runner.files(session)
                await runner.set_up(session)
                listed = await session.list_tools()
                version, facts["transport"] = session.version, session.transport
                if session.printed_junk:
                    notes.append("it prints text that is not MCP on stdout, which is ignored")
                if not (tools := _tools(server, listed, skipped, resettable=resettable)):
                    raise InfrastructureFailure(f"server {name!r} has no tools{filtered}")
                learnt = {"instructions": session.instructions, "takes_paths": _takes_paths(tools)}
                runner.server = server.model_copy(update=learnt)
                await find_own_files(runner, session, tools, world)
                tools = await with_reads_found(runner, session, tools)
            isolation = await probe_isolation(runner, tools, world) if resettable else "none"
    except InfrastructureFailure as error:
        reason = "setup_failed" if isinstance(error, SetupFailed) else DROPS[reached]
        return CrawledServer(
            **facts, status="failed", reached=reached, reason=reason, detail=str(error)
        )
    names = [tool.name for tool in tools]
    # No reason to stop: the tool may be gone, and a wrong name only lets fewer tools run.
    notes += [
        f"goldcall.{key} names {name!r}, which is not one of its tools. {suggestion(name, names)}"
        for key in ("read_only", "writes", "allow", "contained", "trials")
        for name in (trials if key == "trials" else getattr(server.options, key))
        if name not in names and server.entry.offers(name)
    ]
    if server.options.sandbox and not is_sandboxed(server):
        notes.append("it ran in no sandbox")
    if isolation == "leaks":
        tools = _tools(server, listed, skipped, resettable=False)
        notes.append("a test write outlived its reset, so it keeps state somewhere else")
    meant = {*skipped, *server.options.setup_tools}
    barred = [tool.name for tool in tools if not (tool.runnable or tool.name in meant)]
    outside = {each["name"] for each in listed if _may_reach_outside(server, each)}
    if names := [name for name in barred if name in outside]:
        notes.append(
            f"the hints of {_some(names)} say that they reach outside, or contradict each other, "
            'so they only distract. To let one run for real, list it under "allow" in the '
            'server\'s "goldcall" key; if the workspace or reset undoes it, under "contained"'
        )
    if names := [name for name in barred if name not in outside]:
        notes.append(
            f"{_some(names)} may write, so they only distract. To let them run, give the "
            'server\'s "goldcall" key a "workspace" or a "reset" command, or list them under '
            '"read_only" or "allow"'
        )
    servers.register(name, tools, digest(version, seed_state, tools))
    return CrawledServer(
        **facts,
        status="ok",
        detail="; ".join(notes),
        version=version,
        isolation=isolation,
        tools=tools,
        held_back={
            tool.name: _why_held_back(tool, runner, tools, skipped, outside)
            for tool in tools
            if not tool.runnable or tool.name in runner.barred
        },
    )


def _takes_paths(tools: list[Tool]) -> bool:
    names = (name_words(name) for tool in tools for name in tool.parameters)
    return any(map(_OF_A_PATH.search, names))


def _why_held_back(
    tool: Tool, runner: Runner, tools: list[Tool], skipped: set[str], outside: set[str]
) -> HeldBack:
    name = tool.name
    causes: dict[HeldBack, bool] = {
        "wrote": name in runner.barred,
        "skipped": name in skipped,
        "namesake": any(other.name == f"{name.partition('~')[0]}~2" for other in tools),
        "setup": name in runner.server.options.setup_tools,
        "reaches_outside": name in outside,
        "writes": tool.read_only is False,
    }
    return next((cause for cause, holds in causes.items() if holds), "unmarked")


async def with_trials(crawled: CrawledServer, servers: Servers, world: World) -> CrawledServer:
    """The funnel's last step."""
    if crawled.status != "ok":
        return crawled
    runner = servers.runners[crawled.name]
    try:
        async with servers.slots.taken():
            trials = await try_tools(runner, world)
    except InfrastructureFailure as error:
        return crawled.model_copy(update={"reason": "trial_failed", "detail": str(error)})
    notes = [crawled.detail] if crawled.detail else []
    if wrong := [
        tool.name for tool in crawled.tools if tool.read_only and trials[tool.name].writes
    ]:
        notes.append(f"{', '.join(wrong)} wrote, though marked as read-only")
    if runner.barred:
        notes.append(f'{_some(sorted(runner.barred))} may run again once listed under "writes"')
    stopped = {"runnable": False, "repeatable": False}
    tools = [t.model_copy(update=stopped) if t.name in runner.barred else t for t in crawled.tools]
    works = any(trial.works for trial in trials.values())
    failed = "trial_failed" if any(t.repeatable for t in crawled.tools) else "no_safe_trial"
    funnel = {"reached": "trial_works"} if works else {"reason": failed}
    seen = {"tools": tools, "trials": trials, "detail": "; ".join(notes)}
    return crawled.model_copy(update=funnel | seen)


def _some(names: list[str]) -> str:
    return ", ".join(names[:8]) + (" and more" if names[8:] else "")


def _contradicts_itself(listed: Json) -> bool:
    hints = listed.get("annotations", {})
    return bool(hints.get("read_only_hint") and hints.get("destructive_hint"))


def _may_reach_outside(server: Server, listed: Json) -> bool:
    """A workspace does not take back an email. Only a sandbox, or the user's word, settles it."""
    says_so = listed.get("annotations", {}).get("open_world_hint") or _contradicts_itself(listed)
    vouched = (*server.options.read_only, *server.options.contained)
    return bool(says_so) and not (is_sealed(server) or listed["name"] in vouched)


def _tools(
    server: Server, listed: list[Json], skipped: set[str], *, resettable: bool
) -> list[Tool]:
    options = server.options
    distinct = [each for each in listed if within_limits(each)]
    uses, seen = Counter(each["name"] for each in distinct), Counter[str]()
    tools = []
    for each in distinct:
        seen[name := each["name"]] += 1
        # Of two tools with one name, nobody knows which a call would reach.
        may_run = uses[name] == 1 and name not in skipped
        hint = each.get("annotations", {}).get("read_only_hint")
        if _contradicts_itself(each) and not is_sealed(server):
            hint = None
        if name in options.setup_tools:
            # It changes its session, whatever its hint says, and reads share a session.
            hint = False
        read_only = False if name in options.writes else name in options.read_only or hint
        if _may_reach_outside(server, each):
            repeatable = may_run and bool(read_only) and name in options.allow
        else:
            repeatable = may_run and (resettable or bool(read_only))
        tools.append(
            Tool(
                server=server.name,
                name=name if seen[name] == 1 else f"{name}~{seen[name]}",
                description=each.get("description", ""),
                input_schema=each["input_schema"],
                read_only=read_only,
                repeatable=repeatable,
                runnable=repeatable or (may_run and name in options.allow),
            )
        )
    return tools


async def crawl_all(
    servers: Servers, world: World, log: Log, *, trials: bool = False
) -> list[CrawledServer]:
    async def crawl(name: str) -> CrawledServer:
        server = await crawl_server(name, servers, world)
        server = await with_trials(server, servers, world) if trials else server
        if server.status != "ok":
            servers.down[name] = server.failure
        found = f"{len(server.tools)} tools" if server.status == "ok" else server.status
        log(f"{name}: {found}" + (f"; {server.detail}" if server.detail else ""))
        return server

    return await gather(map(crawl, servers.runners))


@asynccontextmanager
async def running(
    entries: list[Server], limits: Limits, world: World, log: Log, ledger: Ledger | None = None
) -> AsyncIterator[Servers]:
    """These servers, crawled and ready. With no ledger, nothing that they answer is kept."""
    with process_scope() as scope, nullcontext(ledger) if ledger else open_ledger(None) as kept:
        async with open_servers(entries, limits, kept, scope) as servers:
            await crawl_all(servers, world, log)
            yield servers
