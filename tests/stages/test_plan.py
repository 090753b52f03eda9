import random
from types import SimpleNamespace
from typing import get_args

from doubles.releases import ITEMS
from doubles.setups import call

from goldcall.schemas.config import Config
from goldcall.schemas.items import Item
from goldcall.schemas.records import digest
from goldcall.schemas.reports import TrackState
from goldcall.schemas.scenarios import Scenario, ScenarioType, ServerMap
from goldcall.schemas.servers import CrawledServer, Tool
from goldcall.stages.loop import PATIENCE
from goldcall.stages.merge import merge
from goldcall.stages.tracks.routing import plan
from goldcall.stages.tracks.track import Job


def drawn_server(name, dice):
    names = [f"tool{number}" for number in range(dice.randint(1, 6))]
    tools = [
        Tool(
            server=name,
            name=tool,
            input_schema={"properties": {"value": {}} if dice.random() < 0.7 else {}},
            read_only=dice.random() < 0.7,
        )
        for tool in names
    ]
    types = dice.choices(["trigger"] * 3 + list(get_args(ScenarioType)), k=dice.randint(0, 15))
    scenarios = [
        Scenario(
            server=name,
            tool=dice.choice(names),
            type=type_,
            boundary="",
            goal=f"goal {dice.randrange(6)}",
            neighbour=dice.choice(names) if type_ == "other_tool" else "",
            combines=dice.random() < 0.6,
            timed=dice.random() < 0.2,
            origin="writer",
        )
        for type_ in types
    ]
    alike = {tool: [dice.choice(names)] for tool in names if dice.random() < 0.4}
    blank = {"context": "", "domain": "", "live_values": ""}
    return (
        CrawledServer(name=name, status="ok", transport="stdio", tools=tools),
        ServerMap(server=name, look_alikes=alike, scenarios=scenarios, **blank),
    )


def item_for(cell):
    return Item.model_construct(
        request=cell.id,
        gold=[call(each.answer_tool_id) for each in cell.scenarios if cell.kind.wants_call],
        kind=cell.kind,
        server=cell.scenario.server,
        scenario_id=cell.scenario.id,
        target_difficulty=cell.difficulty,
    )


def planned(seed, grid_type=plan.Grid):
    """The cells of each round, on drawn servers where a third of the cells fail."""
    dice = random.Random(seed)
    servers, maps = zip(*(drawn_server(f"s{n}", dice) for n in range(1 + seed % 5)), strict=True)
    config = Config(seed=seed, time_share=dice.choice([0, 0.3]), pair_share=dice.choice([0, 0.4]))
    start, tools = TrackState(), [tool.id for server in servers for tool in server.tools]
    only = {tool for tool in tools if dice.random() < 0.6} if seed % 3 == 0 else None
    grid = grid_type(
        list(maps), start, list(servers), config, 60, has_judge=seed % 4 > 0, only=only
    )
    rounds, barren = [], 0
    while len(start.items) < 60 and barren < PATIENCE and len(rounds) < config.limits.rounds:
        rounds.append(cells := [cell for part in grid.next_cells() for cell in part])
        start.items += (made := [item_for(cell) for cell in cells if dice.random() > 1 / 3])
        barren = 0 if made else barren + (len(cells) or PATIENCE)
    return [[(cell.id, cell.difficulty, cell.twin, cell.avoid) for cell in r] for r in rounds]


def test_the_order_of_planning_stays_as_ledgers_have_recorded_it(monkeypatch):
    monkeypatch.setattr(plan, "MOST_SPARES", 0)
    assert digest([planned(seed) for seed in range(30)]) == "061c97b2ee544fae09771099"


def test_the_least_of_growing_loads_is_what_min_gives():
    dice = random.Random(0)
    loads = [dice.randrange(3) for _ in range(20)]
    least = plan._Least(range(20), lambda member: (loads[member],))
    for _ in range(500):
        assert least.get() == min(range(20), key=loads.__getitem__)
        loads[dice.choice([least.get(), dice.randrange(20)])] += dice.randrange(3)


def own(cell):
    return {"id": cell.id, "family": cell.id, "now": ITEMS[0].now}


def test_spares_save_rounds_and_never_pass_the_quota():
    dice, target, rounds = random.Random(1), 1000, []
    servers, maps = zip(*(drawn_server(f"s{n}", dice) for n in range(3)), strict=True)
    grid = plan.Grid(
        list(maps), state := TrackState(), list(servers), Config(), target, has_judge=True
    )
    track = SimpleNamespace(state=state, ctx=SimpleNamespace(config=Config()))
    track.deduplicate = lambda new: (new, [])
    while missing := target - len(state.items):
        cells, spares = grid.next_cells()
        jobs = [Job(cell, cell.id, is_spare=cell in spares) for cell in (*spares, *cells)]
        for job in jobs:
            job.item = ITEMS[0].model_copy(update=vars(item_for(job.spec)) | own(job.spec))
        made = [job for job in jobs if dice.random() > 0.1]
        merge(track, made, missing, keep_apart=False)
        rounds.append((len(cells), len(spares)))
    assert len(rounds) == 2 and rounds[0] == (target, 0) and 0 < rounds[1][1] <= 30
    surplus = {reject.id for reject in state.rejects if reject.reason == "surplus"}
    assert len(surplus) == len(made) - rounds[1][0] > 0
    assert surplus <= {cell.id for cell in spares}
