"""The real servers that made ones are held against, and the items as those now answer them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from goldcall.flows.creation_plan import Submission
from goldcall.flows.workshop import Log, crawl_all
from goldcall.runtime.concurrency import gather
from goldcall.runtime.ledger import Ledger, open_ledger
from goldcall.runtime.process_scope import ProcessScope, process_scope
from goldcall.runtime.servers.catalogues import creation_servers
from goldcall.runtime.servers.clock import missing_clock
from goldcall.runtime.servers.holdings import seed_preview
from goldcall.runtime.servers.pool import Servers, open_servers
from goldcall.schemas.config import Limits
from goldcall.schemas.creation import CreationItem
from goldcall.schemas.errors import InfrastructureFailure, InputError
from goldcall.schemas.servers import Server
from goldcall.stages.tracks.creation.recheck import interface_fault, lapsed

MADE = "made"
"""The folder with each program that was run, and the ledger of what it answered."""


@dataclass(frozen=True)
class Original:
    item: CreationItem
    """Without the tests and tasks that the real server no longer answers as recorded."""
    server: Server
    files: str
    is_up: bool


@dataclass(frozen=True)
class CreationBench:
    originals: dict[str, Original]
    servers: Servers
    ledger: Ledger
    scope: ProcessScope
    limits: Limits
    folder: Path
    notes: list[str]


def real_servers(submissions: list[Submission], file: Path | None) -> list[Server]:
    """Bad input stops here, before anything has started."""
    if not submissions:
        return []
    items = list({each.item.id: each.item for each in submissions}.values())
    entries = creation_servers(items, file)
    for name in sorted({item.server for item in items} - {entry.name for entry in entries}):
        raise InputError(
            f"{file}: it has no server {name!r}, whose seed is needed. Add it, or leave it out "
            "with --only."
        )
    return entries


@asynccontextmanager
async def open_creation_bench(
    submissions: list[Submission], entries: list[Server], limits: Limits, out: Path, log: Log
) -> AsyncIterator[CreationBench]:
    items, notes = list({each.item.id: each.item for each in submissions}.values()), list[str]()

    async def original(item: CreationItem) -> Original:
        server, is_up = servers.runners[item.server].server, False
        files = await asyncio.to_thread(seed_preview, server, scope.scratch)
        try:
            servers.require([item.server])
            if fault := interface_fault(item, servers):
                raise InfrastructureFailure(f"it has drifted, {fault.detail}")
            gone, is_up = await lapsed(item, servers), True
        except InfrastructureFailure as error:
            gone = {}
            notes.append(
                f"The real {item.server} cannot be used ({error}). Its tests count as they were "
                "recorded, and L4 has nothing to be relative to."
            )
        if gone:
            missing = missing_clock(server) if item.frozen else ""
            notes.append(
                f"{len(gone)} tests and tasks of {item.server} are left out, since the real server "
                f"no longer answers them as recorded. {missing and f'Its clock runs: {missing}.'}"
            )
        kept = {
            "tests": [test for test in item.tests if test.id not in gone],
            "tasks": [task for task in item.tasks if task.id not in gone],
        }
        return Original(item.model_copy(update=kept), server, files, is_up)

    with process_scope() as scope, open_ledger(out / MADE) as ledger:
        async with open_servers(entries, limits, ledger, scope) as servers:
            await crawl_all(servers, items[0].world, log)
            log(f"running the tests of {len(items):,} real servers")
            originals = {each.item.id: each for each in await gather(map(original, items))}
            yield CreationBench(
                originals, servers, ledger, scope, limits, out / MADE, sorted(notes)
            )
