"""The commands that are over in seconds, and so never load Prefect."""

from pathlib import Path

from goldcall.flows.workshop import Log, crawl_all, open_build
from goldcall.runtime.creation_tables import holds_creation, read_creation
from goldcall.runtime.ledger import open_ledger
from goldcall.runtime.process_scope import process_scope
from goldcall.runtime.releases import frozen_servers, open_release
from goldcall.runtime.servers.catalogues import creation_servers
from goldcall.runtime.servers.pool import open_servers
from goldcall.schemas.config import Config, Limits
from goldcall.schemas.creation import CreationItem
from goldcall.schemas.diffs import Diff
from goldcall.schemas.errors import InputError
from goldcall.schemas.reports import Estimate, Verdict
from goldcall.schemas.servers import Server
from goldcall.stages.diff import diff
from goldcall.stages.estimate import estimate
from goldcall.stages.formats.task_datasets import read_with_tasks
from goldcall.stages.tracks.tasks.recheck import recheck
from goldcall.stages.verify import (
    first_world,
    servers_for,
    verify,
    verify_creation,
    verify_tasks,
)


async def run_verify(path: Path, servers_file: Path | None, log: Log) -> list[Verdict]:
    if path.is_file() and holds_creation(path):
        if not (items := read_creation(path)):
            raise InputError(f"{path}: no items. Give the release folder.")
        return await _verify_creation(items, creation_servers(items, servers_file), log)
    dataset, tasks = read_with_tasks(path)
    entries = servers_for(dataset, servers_file, tasks)
    items = read_creation(dataset.release) if dataset.release and path.is_dir() else []
    real = creation_servers(items, servers_file)
    with process_scope() as scope, open_ledger(None) as ledger:
        async with open_servers(entries, Limits(), ledger, scope) as servers:
            servers.was_frozen = frozen_servers(dataset.manifest)
            await crawl_all(servers, first_world(dataset, tasks), log)
            verdicts = await verify(dataset, servers)
            verdicts += await verify_tasks(tasks, dataset.tools, servers, recheck)
    return verdicts + await _verify_creation(items, real, log)


async def _verify_creation(
    items: list[CreationItem], entries: list[Server], log: Log
) -> list[Verdict]:
    """In a pool of their own, so that routing's items never meet these servers' tools."""
    if not items:
        return []
    from goldcall.stages.tracks.creation.recheck import recheck as recheck_creation

    with process_scope() as scope, open_ledger(None) as ledger:
        async with open_servers(entries, Limits(), ledger, scope) as servers:
            await crawl_all(servers, items[0].world, log)
            return await verify_creation(items, servers, recheck_creation)


async def run_estimate(config: Config, log: Log) -> Estimate:
    async with open_build(config, log, keep_ledger=False) as ctx:
        crawled = await crawl_all(ctx.servers, ctx.world, log)
        unmapped = {entry.name for entry in ctx.entries if not entry.options.map}
        return Estimate(servers=crawled, accounts=estimate(crawled, unmapped, ctx.models, config))


def run_diff(before: Path, after: Path) -> Diff:
    return diff(open_release(before).intact(), open_release(after).intact())
