"""The commands that are over in seconds, and so never load Prefect."""

from pathlib import Path

from goldcall.flows.workshop import Say, crawl_all, open_workshop
from goldcall.runtime.ledger import open_ledger
from goldcall.runtime.lifeline import lifeline
from goldcall.runtime.releases import open_release
from goldcall.runtime.servers.pool import open_servers
from goldcall.schemas.config import Config, Limits
from goldcall.schemas.diffs import Diff
from goldcall.schemas.reports import Estimate, Verdict
from goldcall.stages.diff import diff
from goldcall.stages.estimate import estimate
from goldcall.stages.formats.task_datasets import read_with_tasks
from goldcall.stages.tracks.tasks.recheck import recheck
from goldcall.stages.verify import first_world, servers_for, verify, verify_tasks


async def run_verify(path: Path, servers_file: Path | None, say: Say) -> list[Verdict]:
    dataset, tasks = read_with_tasks(path)
    entries = servers_for(dataset, servers_file, tasks)
    with lifeline() as life, open_ledger(None) as ledger:
        async with open_servers(entries, Limits(), ledger, life) as servers:
            crawled = await crawl_all(servers, first_world(dataset, tasks), say)
            verdicts = await verify(dataset, servers, crawled)
            return verdicts + await verify_tasks(tasks, dataset.tools, servers, crawled, recheck)


async def run_estimate(config: Config, say: Say) -> Estimate:
    async with open_workshop(config, say, keep_ledger=False) as shop:
        crawled = await crawl_all(shop.servers, shop.world, say)
        unmapped = {entry.name for entry in shop.entries if not entry.options.map}
        return Estimate(servers=crawled, accounts=estimate(crawled, unmapped, shop.models, config))


def run_diff(before: Path, after: Path) -> Diff:
    return diff(open_release(before).intact(), open_release(after).intact())
