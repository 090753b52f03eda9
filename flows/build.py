"""The build: crawl and map, fill the grid round by round, then assemble."""

from functools import partial
from itertools import groupby

from prefect import flow

from goldcall.flows.cell import Line, open_line
from goldcall.flows.engine import as_task, prefect_server
from goldcall.flows.workshop import Say, Workshop, crawl_all, open_workshop
from goldcall.runtime.concurrency import together
from goldcall.schemas.config import Config
from goldcall.schemas.errors import BudgetSpent, Parked
from goldcall.schemas.items import Outcome, Probe, Reject
from goldcall.schemas.reports import BuildResult, Harvest, Stop
from goldcall.schemas.scenarios import Cell
from goldcall.schemas.servers import CrawledServer
from goldcall.stages.assemble.dedupe import deduplicate
from goldcall.stages.plan import Grid


async def run_build(config: Config, say: Say) -> BuildResult:
    async with open_workshop(config, say, keep_ledger=True) as shop, prefect_server(shop.lifeline):

        @flow(name="goldcall build", persist_result=False)
        async def build() -> BuildResult:
            return await _build(shop)

        return await build()


async def _build(shop: Workshop) -> BuildResult:
    crawled = await as_task("crawl", partial(crawl_all, shop.servers, shop.world, shop.say))
    if not shop.servers.tools:
        return _without_release(shop, crawled, "no_scenarios")
    try:
        line = await open_line(shop, crawled)
    except Parked as parked:
        shop.say(f"stopped before the first round: {parked}")
        return _without_release(
            shop, crawled, "budget" if isinstance(parked, BudgetSpent) else "waiting"
        )

    grid = Grid(list(line.maps.values()), shop.servers.tools, shop.config, has_judge=line.has_judge)
    rejects: list[Reject] = []
    probes: list[Probe] = []
    stop: Stop | None = None
    while stop is None:
        cells = grid.next_cells()
        shop.say(f"round {grid.rounds + 1}: aiming at {len(cells)} gaps")
        outcomes = await _run_round(line, cells, grid.rounds + 1)
        items, duplicates = deduplicate(grid.items, [o.item for o in outcomes if o.item])
        dropped = [*(reject for outcome in outcomes for reject in outcome.rejects), *duplicates]
        rejects += dropped
        probes += [probe for outcome in outcomes for probe in outcome.probes]
        stop = grid.record(cells, items, dropped)
        line.accepted = len(grid.items)

    harvest = Harvest(
        now=shop.world.now,
        servers=crawled,
        scenarios=[scenario for each in line.maps.values() for scenario in each.scenarios],
        items=grid.items,
        rejects=rejects,
        probes=probes,
        qualifications=line.qualifications,
        accounts=shop.ledger.accounts(),
        served=shop.models.served,
        stop=stop,
        rounds=grid.rounds,
        unfilled=grid.unfilled,
    )
    shared = {
        name: getattr(harvest, name) for name in BuildResult.model_fields if hasattr(harvest, name)
    }
    if not grid.items or stop == "waiting":
        return BuildResult(release=None, changed=False, **shared)
    return await as_task("assemble", partial(_release, shop, line, harvest, shared))


async def _run_round(line: Line, cells: list[Cell], number: int) -> list[Outcome]:
    """One task per server. Inside it, each candidate moves through the stages on its own."""

    def server_of(cell: Cell) -> str:
        return cell.scenario.server

    batches = {
        name: list(batch) for name, batch in groupby(sorted(cells, key=server_of), server_of)
    }
    results = await together(
        as_task(f"round {number}: {name}", partial(together, map(line.work, batch)))
        for name, batch in batches.items()
    )
    return [outcome for outcomes in results for outcome in outcomes]


async def _release(
    shop: Workshop, line: Line, harvest: Harvest, shared: dict[str, object]
) -> BuildResult:
    # Great Expectations takes seconds to import, and a build that makes nothing needs none of it.
    from goldcall.stages.assemble.release import assemble

    shop.say("assembling the release")
    release, changed = assemble(harvest, shop.entries, line.panel.track, shop.config)
    # A build that a budget cut short is still the same build, so its cap still holds.
    if harvest.stop != "budget":
        shop.ledger.finish_build()
    return BuildResult.model_validate({"release": release, "changed": changed, **shared})


def _without_release(shop: Workshop, crawled: list[CrawledServer], stop: Stop) -> BuildResult:
    return BuildResult(
        release=None,
        changed=False,
        items=[],
        rejects=[],
        servers=crawled,
        accounts=shop.ledger.accounts(),
        stop=stop,
        unfilled={},
    )
