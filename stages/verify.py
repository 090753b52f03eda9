"""Verify: every check that needs no model, with each gold call run again."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from goldcall.runtime.concurrency import gather
from goldcall.runtime.servers.catalogues import servers_of
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.creation import CreationItem
from goldcall.schemas.datasets import Dataset, StoredCall, StoredItem
from goldcall.schemas.errors import InfrastructureFailure, InputError, MissingProgram
from goldcall.schemas.items import Call, Check, Fault, Kind, Reason, Situation
from goldcall.schemas.reports import Verdict, VerdictError
from goldcall.schemas.servers import Server, Tools, World
from goldcall.schemas.tasks import Task
from goldcall.stages.checks.cases import now_of, timezone_of
from goldcall.stages.checks.drift import (
    changed_alternatives,
    changed_results,
    changed_tools,
    is_outage,
)
from goldcall.stages.checks.proof import Proof, check_statically, prove
from goldcall.stages.checks.sql import parse_sql

UNDECIDED = (Reason.NEEDS_REVIEW, Reason.AMBIGUOUS, Reason.NOT_RUN, Reason.INFRASTRUCTURE)
Recheck = Callable[[Task, Tools, Servers], Awaitable[Fault | None]]
RecheckCreation = Callable[[CreationItem, Servers], Awaitable[Fault | None]]


async def verify(dataset: Dataset, servers: Servers) -> list[Verdict]:
    if not dataset.items:
        return []
    checker = _Checker(dataset, servers, first_world(dataset).now)
    return [*_checksums(dataset), *await gather(map(checker.verdict, dataset.items))]


async def verify_tasks(
    tasks: list[Task], recorded: Tools, servers: Servers, recheck: Recheck
) -> list[Verdict]:
    async def faults(task: Task) -> list[Fault]:
        live = servers.tools
        if absent := sorted(set(task.servers) - {tool.server for tool in live.values()}):
            return [_not_run(name, servers) for name in absent]
        acts = [act for act in (*task.steps, *task.trap) if act.tool_id in live]
        if barred := [act.tool_id for act in acts if not live[act.tool_id].repeatable]:
            detail = f"{barred[0]} may not run, or its server cannot be reset"
            return [Fault(reason=Reason.NOT_RUN, detail=detail)]
        fault = await recheck(task, recorded, servers)
        return [fault] if fault else []

    return await gather(_verdict(task.id, faults(task)) for task in tasks)


async def verify_creation(
    items: list[CreationItem], servers: Servers, recheck: RecheckCreation
) -> list[Verdict]:
    async def faults(item: CreationItem) -> list[Fault]:
        live = {tool.name: tool for tool in servers.tools.values() if tool.server == item.server}
        if not live:
            return [_not_run(item.server, servers)]
        scripts = [*(test.steps for test in item.tests), *(task.steps for task in item.tasks)]
        called = [live[step.tool] for steps in scripts for step in steps if step.tool in live]
        if barred := [tool.id for tool in called if not tool.repeatable]:
            detail = f"{barred[0]} may not run, or its server cannot be reset"
            return [Fault(reason=Reason.NOT_RUN, detail=detail)]
        fault = await recheck(item, servers)
        return [fault] if fault else []

    return await gather(_verdict(item.id, faults(item)) for item in items)


async def _verdict(id_: str, finding: Awaitable[list[Fault]]) -> Verdict:
    try:
        faults = await finding
    except InfrastructureFailure as failure:
        faults = [_undecided(failure)]
    failed = any(fault.reason not in UNDECIDED for fault in faults)
    return Verdict(
        id=id_,
        verdict="fail" if failed else "undecided" if faults else "pass",
        errors=[VerdictError(kind=fault.reason, detail=fault.detail) for fault in faults],
    )


def _undecided(failure: InfrastructureFailure) -> Fault:
    """A missing program is no outage, and raises no alarm."""
    reason = Reason.NOT_RUN if isinstance(failure, MissingProgram) else Reason.INFRASTRUCTURE
    return Fault(reason=reason, detail=str(failure))


def _not_run(name: str, servers: Servers) -> Fault:
    if failure := servers.down.get(name):
        return _undecided(failure)
    which = f"server {name!r}" if name else "server for its tool"
    return Fault(reason=Reason.NOT_RUN, detail=f"there is no {which}; pass --servers")


def first_world(dataset: Dataset, tasks: Sequence[Task] = ()) -> World:
    """The clock to list tools at: the time server describes them by its timezone."""
    if not dataset.items:
        return World(now=tasks[0].now, timezone=tasks[0].timezone)
    first = dataset.items[0]
    return World(now=now_of(first, datetime.now(UTC)), timezone=timezone_of(first))


def servers_named(items: Iterable[StoredItem]) -> set[str]:
    """An empty name stands for a tool that may be on any server."""
    named: set[str] = set()
    for item in items:
        named.update(call.server for calls in (item.gold, *item.alternatives) for call in calls)
        named.update(tool.rpartition("/")[0] for tool in item.mounted)
    return named


def servers_for(
    dataset: Dataset, servers_file: Path | None, tasks: Sequence[Task] = ()
) -> list[Server]:
    """A release's own commands are never run unless the user points at them."""
    named = servers_named(dataset.items) | {name for task in tasks for name in task.servers}
    any_server = servers_file is not None and "" in named
    entries = servers_of(
        servers_file, "wide" if dataset.release else "default", None if any_server else named
    )
    if dataset.release and not servers_file:
        builtin = {s["name"] for s in dataset.manifest.get("servers", []) if s.get("builtin")}
        if foreign := sorted(named - (builtin & {entry.name for entry in entries})):
            bundled = dataset.release / "servers" / "mcp.json"
            raise InputError(
                f"{dataset.release} uses servers outside the built-in catalogue "
                f"({', '.join(foreign)}), which run only with your consent. Pass --servers with "
                f"your own mcp.json, or read {bundled} and pass that."
            )
    return entries


def _checksums(dataset: Dataset) -> list[Verdict]:
    errors = [
        VerdictError(kind=Reason.CHECKSUM, detail=f"{name} is not as the manifest records it")
        for name in dataset.broken_files
    ]
    return [Verdict(id="manifest.json", verdict="fail", errors=errors)] if errors else []


class _Checker:
    def __init__(self, dataset: Dataset, servers: Servers, now: datetime) -> None:
        self._dataset, self._servers, self._now = dataset, servers, now

    async def verdict(self, item: StoredItem) -> Verdict:
        return await _verdict(item.id, self._faults(item))

    def _calls(self, stored: list[StoredCall], tools: Tools) -> list[Call]:
        def server_of(call: StoredCall) -> str:
            owners = {tool.server for tool in tools.values() if tool.name == call.tool} - {""}
            return call.server or (owners.pop() if len(owners) == 1 else "")

        return [Call(server=server_of(c), tool=c.tool, arguments=c.arguments) for c in stored]

    async def _faults(self, item: StoredItem) -> list[Fault]:
        if item.kind in set(Kind) and not Kind(item.kind).fits(len(item.gold)):
            detail = f"a {item.kind} item cannot have {len(item.gold)} gold calls"
            return [Fault(reason=Reason.WRONG_KIND, detail=detail)]
        live = self._servers.tools
        owners = {call.tool: call.server for call in item.gold}
        own = [
            t.model_copy(update={"server": t.server or owners.get(t.name, "")}) for t in item.tools
        ]
        described = self._dataset.tools | {tool.id: tool for tool in own}
        calls = self._calls(item.gold, described | live)
        situation = Situation(
            request=item.request,
            history=item.history,
            context=item.context,
            now=now_of(item, self._now),
            timezone=timezone_of(item),
            mounted=item.mounted or list(described | live),
        )
        needed = {call.server for call in calls} | {t.rpartition("/")[0] for t in item.mounted}
        if absent := sorted(needed - {tool.server for tool in live.values()}):
            if absent == [""] and live and not (item.tools or self._servers.down):
                unowned = next(call.tool for call in calls if not call.server)
                detail = f"no server, or more than one, has a tool {unowned!r}"
                return [Fault(reason=Reason.UNKNOWN_TOOL, detail=detail)]
            known = all(call.tool_id in described for call in calls) or item.tools
            static = check_statically(calls, situation, described) if calls and known else Proof([])
            return [static.fault or _not_run(absent[0], self._servers)]
        if not calls:
            return self._changed_tools(item)
        proof = await prove(calls, situation, self._servers)
        if proof.fault:
            if proof.run:
                self._servers.require_clock(needed)
            if is_outage(proof.fault):
                raise InfrastructureFailure(proof.fault.detail)
            not_allowed = proof.fault.reason is Reason.NOT_RUNNABLE
            return [
                proof.fault.model_copy(update={"reason": Reason.NOT_RUN})
                if not_allowed
                else proof.fault
            ]
        # A judge or a reviewer has settled these doubts when the item was built.
        faults = [] if {Check.CONTENT, Check.REVIEW} & set(item.checks) else list(proof.warnings)
        is_query = any(parse_sql(value) for call in calls for value in call.arguments.values())
        if is_query and not {Check.ROUND_TRIP, Check.REVIEW} & set(item.checks):
            detail = "the SQL runs, but only a model can say whether it is the query asked for"
            faults.append(Fault(reason=Reason.NEEDS_REVIEW, detail=detail))
        others = [self._calls(stored, live) for stored in item.alternatives]
        changes = changed_results(item.gold, proof) + await changed_alternatives(
            others, item.alternative_digests, situation, self._servers
        )
        if changes:
            self._servers.require_clock(needed)
        return faults + changes

    def _changed_tools(self, item: StoredItem) -> list[Fault]:
        live, recorded = self._servers.tools, self._dataset.tools
        if not recorded:
            detail = "only a model can say whether a tool would answer it"
            return [] if item.checks else [Fault(reason=Reason.NEEDS_REVIEW, detail=detail)]
        return changed_tools(item.mounted, recorded, live)
