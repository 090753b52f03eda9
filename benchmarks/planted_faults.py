"""Count the faulty items that are stopped, and the good ones that are lost.

The items are plain ones on the wide catalogue's servers, or with tools of their own. One with a
`fault` is faulty. Their wording is not checked, as that of real requests is not.
"""

import argparse
import asyncio
import random
import sys
from collections import Counter
from pathlib import Path

import goldcall.runtime  # noqa: F401  It switches off the telemetry of what the others import.
from goldcall.runtime.concurrency import gather
from goldcall.runtime.files import json_rows, parse_as
from goldcall.runtime.ledger import open_ledger
from goldcall.runtime.models.client import open_models
from goldcall.runtime.process_scope import process_scope
from goldcall.runtime.servers.catalogues import servers_of
from goldcall.runtime.servers.entries import CATALOGUE_NOW
from goldcall.runtime.servers.pool import open_servers
from goldcall.schemas.config import Config, Limits
from goldcall.schemas.datasets import StoredItem
from goldcall.schemas.errors import Parked
from goldcall.schemas.items import Call, Situation
from goldcall.schemas.servers import World
from goldcall.stages.checks.cases import now_of, timezone_of
from goldcall.stages.checks.judge import Judge
from goldcall.stages.checks.proof import check_statically, prove
from goldcall.stages.checks.sources import with_sources
from goldcall.stages.crawl import crawl_all

WAYS = ("Code, for certain", "Code, with its doubts", "The judge alone", "Code, sources and judge")


def log(text):
    print(text, file=sys.stderr)


def options(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--judge", help="this model cites the sources, and rules")
    parser.add_argument("--batch", type=Path, help="ask it through batch files in here")
    parser.add_argument("--sample", type=int, help="take only so many items")
    parser.add_argument("--no-run", action="store_true", help="check the calls on paper")
    return parser.parse_args(arguments)


async def faults_of(item, servers, judge, *, run):
    """What stops the item in each of the WAYS, or None."""
    own = {tool.id: tool for tool in item.tools}
    tools = own or {id_: tool for id_, tool in servers.tools.items() if tool.server == item.server}
    situation = Situation(
        request=item.request,
        history=item.history,
        context=item.context or ("" if own else servers.runners[item.server].server.full_context),
        now=now_of(item, CATALOGUE_NOW),
        timezone=timezone_of(item),
        mounted=list(tools),
    )
    judge = judge and Judge(judge.models, judge.model, tools)
    if not item.gold:
        ruling = judge and await judge.check_no_call(situation, item.kind, "")
        return None, None, ruling, ruling
    calls = [Call(server=item.server, tool=c.tool, arguments=c.arguments) for c in item.gold]
    can_run = run and not own
    proof = (
        await prove(calls, situation, servers)
        if can_run
        else check_statically(calls, situation, tools)
    )

    async def with_code():
        cited = await with_sources(proof, situation, tools, judge.models, judge.model, "judge")
        return cited.fault or await judge.check_answer(situation, cited)

    rulings = (
        await gather([judge.check_answer(situation, proof), with_code()]) if judge else (None, None)
    )
    return proof.fault, proof.fault or next(iter(proof.warnings), None), *rulings


async def measure(asked):
    rows = [(place, row) for file in asked.files for place, row in json_rows(file)]
    rows = random.Random(0).sample(rows, asked.sample) if asked.sample else rows
    items = [(parse_as(StoredItem, row, place), row.get("fault")) for place, row in rows]
    entries = servers_of(None, "wide", {item.server for item, _ in items if item.server})
    config, names = Config(batch=bool(asked.batch)), [asked.judge] if asked.judge else []
    stopped, waiting = Counter(), 0
    with process_scope() as scope, open_ledger(asked.batch) as ledger:
        async with (
            open_models(config, ledger, scope, names, batch=asked.batch, log=log) as models,
            open_servers(entries, Limits(), ledger, scope) as servers,
        ):
            await crawl_all(servers, World(now=CATALOGUE_NOW, timezone="UTC"), log)
            judge = asked.judge and Judge(models, asked.judge, {})

            async def count(item, planted):
                nonlocal waiting
                try:
                    found = await faults_of(item, servers, judge, run=not asked.no_run)
                except Parked:
                    waiting += 1
                    return
                for way, fault in zip(WAYS, found, strict=True):
                    stopped[way, bool(planted)] += bool(fault)
                    if judge and way in WAYS[2:] and bool(fault) != bool(planted):
                        log(f"{way}, {item.id}: {fault.detail if fault else f'missed {planted}'}")

            await gather(count(*each) for each in items)
    if waiting:
        return f"{waiting} items wait for an answer. Run this again when they have one."
    faulty = sum(bool(planted) for _, planted in items)
    lines = [f"| | Faults stopped, of {faulty} | Good items lost, of {len(items) - faulty} |"]
    lines += [
        f"| {w} | {stopped[w, True]} | {stopped[w, False]} |" for w in WAYS[: 4 if judge else 2]
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    print(asyncio.run(measure(options())))
