import random
from typing import get_args

from doubles.setups import call

from goldcall.schemas.config import Config
from goldcall.schemas.items import Item
from goldcall.schemas.records import digest
from goldcall.schemas.reports import TrackState
from goldcall.schemas.scenarios import Scenario, ScenarioType, ServerMap
from goldcall.schemas.servers import CrawledServer, Tool
from goldcall.stages.loop import PATIENCE
from goldcall.stages.tracks.routing import plan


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
        rounds.append(cells := grid.next_cells()[0])
        start.items += (made := [item_for(cell) for cell in cells if dice.random() > 1 / 3])
        barren = 0 if made else barren + (len(cells) or PATIENCE)
    return [[(cell.id, cell.difficulty, cell.twin, cell.avoid) for cell in r] for r in rounds]


def test_the_order_of_planning_stays_as_ledgers_have_recorded_it():
    assert digest([planned(seed) for seed in range(30)]) == "061c97b2ee544fae09771099"


def test_the_least_of_growing_loads_is_what_min_gives():
    dice = random.Random(0)
    loads = [dice.randrange(3) for _ in range(20)]
    least = plan._Least(range(20), lambda member: (loads[member],))
    for _ in range(500):
        assert least.get() == min(range(20), key=loads.__getitem__)
        loads[dice.choice([least.get(), dice.randrange(20)])] += dice.randrange(3)
