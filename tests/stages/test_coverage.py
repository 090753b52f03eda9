"""Which tools the plan aims at, which it maps, and which an item mounts."""

from collections import Counter
from types import SimpleNamespace

from doubles.setups import call

from goldcall.schemas.config import Config
from goldcall.schemas.items import Item
from goldcall.schemas.reports import TrackState
from goldcall.schemas.scenarios import Cell, Scenario, ServerMap
from goldcall.schemas.servers import CrawledServer, Tool
from goldcall.stages.map.reach import servers_to_map, tools_in_reach
from goldcall.stages.tracks.routing.mounting import Mounting
from goldcall.stages.tracks.routing.plan import TRIES_TO_COVER, Grid

TYPES = [*["trigger"] * 6, "no_tool", "beyond_capability", "missing_info"]


def server(name, size):
    facts = {"input_schema": {"properties": {"id": {}}}, "read_only": True, "runnable": True}
    tools = [Tool(server=name, name=f"tool{n}", **facts) for n in range(size)]
    return CrawledServer(name=name, status="ok", transport="stdio", tools=tools)


def map_of(crawled):
    shared = {"server": crawled.name, "boundary": "", "origin": "writer"}
    scenarios = [
        Scenario(**shared, tool=tool.name, type=type_, goal=str(n), combines=place < 2)
        for place, tool in enumerate(crawled.tools)
        for n, type_ in enumerate(TYPES)
    ]
    alike = {"tool0": ["tool2"]}
    blank = {"context": "", "domain": "", "live_values": ""}
    return ServerMap(server=crawled.name, look_alikes=alike, scenarios=scenarios, **blank)


def built(servers, items, fails=lambda cell: False, weights=None):
    """The items, and the cells that failed."""
    config, state, failed = Config(items=items), TrackState(), []
    maps = list(map(map_of, servers))
    grid = Grid(maps, state, servers, config, items, has_judge=True, weights=weights)
    for _ in range(config.limits.rounds):
        for cell in grid.next_cells()[0]:
            if fails(cell):
                failed.append(cell)
                continue
            gold = [call(each.answer_tool_id) for each in cell.scenarios if cell.kind.wants_call]
            facts = {"server": cell.scenario.server, "scenario_id": cell.scenario.id}
            state.items.append(
                Item.model_construct(
                    request="",
                    kind=cell.kind,
                    gold=gold,
                    target_difficulty=cell.difficulty,
                    **facts,
                )
            )
    return state.items, failed


def calls(items):
    return Counter(tool for item in items for tool in {each.tool_id for each in item.gold})


def test_every_tool_has_a_gold_call_before_any_has_two():
    servers = [server("desk", 12), server("notes", 13)]
    few, _ = built(servers, 12)
    assert set(calls(few).values()) == {1}
    assert sum(not item.gold for item in few) == 5
    enough, _ = built(servers, 41)
    assert len(calls(enough)) == 25
    assert sum(not item.gold for item in enough) == 16


def test_a_tool_that_fails_gets_further_tries_up_to_a_bound():
    def fails(cell):
        return cell.kind.wants_call and cell.scenario.tool == "tool4"

    items, failed = built([server("desk", 5)], 12, fails)
    assert (len(items), len(calls(items))) == (12, 4)
    assert len({cell.scenario.id for cell in failed}) >= TRIES_TO_COVER
    assert len(failed) <= TRIES_TO_COVER + 1


def test_servers_get_items_by_their_weights():
    items, _ = built([server("desk", 4), server("notes", 4)], 120, weights={"desk": 3, "notes": 1})
    assert 87 <= sum(item.server == "desk" for item in items) <= 93


def test_a_large_server_among_small_ones_is_mapped_far_enough():
    servers = [server("large", 200), *(server(f"small{n}", 1) for n in range(19))]
    assert len(tools_in_reach(servers, Config(items=100))) == 100
    weights = {each.name: 1 for each in servers[1:]} | {"small7": 2}
    mapped = {each.name for each in servers_to_map(servers, Config(items=1), weights)}
    assert "small7" in mapped and "large" not in mapped


def mounting(crawled, most, *, builtin=False):
    about = SimpleNamespace(builtin=builtin)
    runners = {each.name: SimpleNamespace(server=about, tools=each.tools) for each in crawled}
    tools = {tool.id: tool for each in crawled for tool in each.tools}
    return Mounting(SimpleNamespace(runners=runners, tools=tools), most, with_others=True)


def test_the_cap_keeps_the_answer_and_the_nearest_tools_in_the_clients_order():
    servers = [server(name, 40) for name in ("mail", "desk", "notes")]
    scenario = map_of(servers[1]).scenarios[-1]
    cell = Cell(kind="missing_info", difficulty="easy", scenarios=[scenario], attempt=0, seed=0)
    mounted = mounting(servers, 64).tools(cell)
    assert len(mounted) == 64
    assert [id_ for id_ in mounted if "tool39" in id_] == [f"{s.name}/tool39" for s in servers]
    assert sum(id_.startswith("desk/") for id_ in mounted) >= 32
    assert mounting(servers, 1).tools(cell) == ["desk/tool39"]
    lookup = scenario.model_copy(update={"type": "lookup", "found_by": ["tool38"]})
    looking = cell.model_copy(update={"scenarios": [lookup]})
    assert mounting(servers, 1).tools(looking) == ["desk/tool38", "desk/tool39"]
    alone = mounting(servers, 64, builtin=True).tools(cell)
    assert (len(alone), {id_.partition("/")[0] for id_ in alone}) == (32, {"desk"})

    alarm = Tool(server="notes", name="set_alarm", input_schema={})
    servers[2].tools.append(alarm)
    item = Item.model_construct(request="Wake me with an alarm", server="desk")
    new = [tool for tool in servers[2].tools if tool.id not in mounted]
    wider = mounting(servers, 64).widened(item, "desk/tool39", mounted, new)
    assert len(wider) == 64 and {"desk/tool39", alarm.id} <= set(wider)
