"""Verify: run each item of each track again, and have a judge read it if one is named."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from goldcall.runtime.concurrency import Log, gather
from goldcall.runtime.ledger import open_ledger
from goldcall.runtime.models.client import open_models
from goldcall.runtime.process_scope import process_scope
from goldcall.runtime.progress import metered
from goldcall.runtime.releases import frozen_servers
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.config import Config, Limits
from goldcall.schemas.errors import GoldcallError, InfrastructureFailure, InputError, Parked
from goldcall.schemas.items import Fault, Reason
from goldcall.schemas.reports import Verdict, VerdictError
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.cases import first_world
from goldcall.stages.checks.judge import Judge
from goldcall.stages.checks.runnable import not_run
from goldcall.stages.crawl import running
from goldcall.stages.qualify import qualify_judge
from goldcall.stages.selection import select
from goldcall.stages.tracks import TrackInfo

UNDECIDED = (Reason.NEEDS_REVIEW, Reason.AMBIGUOUS, Reason.NOT_RUN, Reason.INFRASTRUCTURE)


async def verify(
    path: Path,
    servers_file: Path | None,
    log: Log,
    judge: str | None = None,
    config: Config | None = None,
) -> list[Verdict]:
    chosen = select(path)
    items = {info: info.table.load(chosen) for info in chosen.files}
    if not chosen.release and (lone := next(iter(items))).table.needs_release:
        raise InputError(
            f"{path}: its {lone.table.noun}s need their release's tools. Give the release folder."
        )
    entries = {
        entry.name: entry
        for info, own in items.items()
        for entry in info.table.entries(chosen, own, servers_file)
    }
    errors = [
        VerdictError(kind=Reason.CHECKSUM, detail=f"{name} is not as the manifest records it")
        for name in chosen.broken_files
    ]
    verdicts = [Verdict(id="manifest.json", verdict="fail", errors=errors)] if errors else []
    world = first_world(next(iter(items.values()))[0])
    async with (
        _qualified(judge, config or Config(), log) as qualified,
        running(list(entries.values()), Limits(), world, log) as servers,
    ):
        servers.was_frozen = frozen_servers(chosen.manifest)
        for info, own in items.items():
            work = (_verdict(info, item, chosen.tools, servers, qualified) for item in own)
            with metered(info.name, len(own), log) as meter:
                verdicts += await gather(map(meter.count, work))
    return verdicts


@asynccontextmanager
async def _qualified(name: str | None, config: Config, log: Log) -> AsyncIterator[Judge | None]:
    if not name:
        yield None
        return
    with process_scope() as scope, open_ledger(None) as ledger:
        async with open_models(config, ledger, scope, [name], log=log) as models:
            log(f"testing {name} as a judge")
            try:
                standing = await qualify_judge(models, name)
            except Parked as parked:
                raise GoldcallError(f"The judge could not be tested: {parked}") from None
            if not standing.qualified:
                raise InputError(f"{name} cannot judge: {standing.detail}. Name a stronger model.")
            yield Judge(models, name, {})


async def _verdict(
    info: TrackInfo, item: Any, recorded: Tools, servers: Servers, judge: Judge | None
) -> Verdict:
    ruled = None
    try:
        faults = await info.track.verify(item, recorded, servers)
        if judge and all(fault.reason in UNDECIDED for fault in faults):
            ruled = await info.track.check_meaning(item, recorded, servers, judge)
    except InfrastructureFailure as failure:
        faults = [not_run(failure)]
    except Parked as parked:
        faults = [Fault(reason=Reason.INFRASTRUCTURE, detail=str(parked))]
    if ruled is not None:
        # The judge has settled what code could not find.
        faults = [*(fault for fault in faults if not fault.is_warning), *ruled]
    failed = any(fault.reason not in UNDECIDED for fault in faults)
    return Verdict(
        id=item.id,
        meaning_checked=ruled is not None and all(f.reason not in UNDECIDED for f in ruled),
        verdict="fail" if failed else "undecided" if faults else "pass",
        errors=[VerdictError(kind=fault.reason, detail=fault.detail) for fault in faults],
    )
