import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import huggingface_hub
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from goldcall.runtime.models import embeddings
from goldcall.runtime.models.messages import Reply
from goldcall.schemas import tables
from goldcall.schemas.datasets import StoredItem
from goldcall.schemas.errors import InputError
from goldcall.schemas.items import Message
from goldcall.schemas.servers import Tool
from goldcall.stages.checks.cases import case_of
from goldcall.stages.formats.tool_lists import read_tool_lists
from goldcall.stages.mount import Pools, parse_mode

REAL_LISTS = Path(__file__).parents[3] / "shared" / "data" / "real-tool-lists.jsonl"


def tool(id_, description):
    server, name = id_.split("/")
    return Tool(server=server, name=name, description=description, input_schema={"type": "object"})


CATALOGUE = {
    each.id: each
    for each in [
        tool("time/get_current_time", "Get the current time in a timezone"),
        tool("time/convert_time", "Convert a time between timezones"),
        tool("time/list_holidays", "List the public holidays of a country"),
        tool("db/write_query", "Run an INSERT, UPDATE or DELETE on the SQLite database"),
        tool("db/list_tables", "List the tables of the SQLite database"),
        tool("garden/water_plants", "Open the sprinkler valve of a flower bed"),
    ]
}
UNRELATED = [
    tool("chess/make_move", "Play a move on the chess board"),
    tool("chess/resign", "Give up the game"),
    tool("chem/molar_mass", "The molar mass of a compound"),
    tool("money/convert_currency", "Exchange an amount of money into another currency"),
    tool("music/transpose", "Shift a melody into another key"),
    tool("bikes/gear_ratio", "The ratio of a chainring to a sprocket"),
    tool("birds/identify_song", "Name the bird that sings in a recording"),
    tool("wine/pair_dish", "Suggest a wine for a dish"),
]


def case(request, lure, kind="single", known=CATALOGUE):
    server, name = lure.split("/")
    item = StoredItem(
        id=request,
        request=request,
        kind=kind,
        server=server,
        tool=name,
        gold=[{"server": server, "tool": name}] if kind == "single" else [],
        mounted=[id_ for id_, each in known.items() if each.server == server],
    )
    return case_of(item, known)


LIMA = case("What time is it in Lima?", "time/get_current_time")
STOCK = case("Set the stock of Huila Washed to 40.", "db/write_query")
MEETING = case("Convert the start of my meeting to Tokyo.", "time/convert_time", "missing_info")
PIZZA = case("Order a pizza for 19:00.", "time/convert_time", "beyond_capability")
UTC = case("What does UTC stand for?", "time/get_current_time", "no_tool")
CASES = [LIMA, STOCK, MEETING, PIZZA, UTC]


def pools(distractors=UNRELATED, seed=0):
    return Pools(CASES, CATALOGUE, distractors, seed)


def test_a_mode_is_a_name_in_any_case_or_a_positive_number():
    assert [parse_mode(text) for text in ("Oracle", " MAX", "010")] == ["oracle", "max", "10"]
    for text in ("0", "-3", "1.5", "", "²", "9" * 5000):
        with pytest.raises(InputError, match="positive number"):
            parse_mode(text)
    with pytest.raises(InputError, match="Did you mean 'standard'"):
        parse_mode("standrad")


def test_pools_that_add_nothing_embed_nothing(monkeypatch):
    monkeypatch.setattr(embeddings, "_remembered", None)
    assert list(pools().offer(LIMA, "oracle").tools.items()) == list(LIMA.tools.items())
    assert list(pools().offer(LIMA, "1").tools) == ["time/get_current_time"]
    assert list(pools().offer(MEETING, "1").tools) == ["time/convert_time"]
    assert pools().offer(LIMA, "3").tools == LIMA.tools


def test_standard_is_all_items_tools_and_max_is_everything():
    assert pools().offer(LIMA, "standard").tools == LIMA.tools | STOCK.tools
    assert set(pools().offer(LIMA, "max").tools) == {*CATALOGUE, *(t.id for t in UNRELATED)}


@pytest.mark.parametrize(
    ("asked", "rival"),
    [
        (LIMA, tool("other/getCurrentTime", "")),
        (LIMA, tool("clock/now", "Tells the present hour and date anywhere in the world")),
        (STOCK, tool("mysql/execute_query", "执行SQL查询语句")),
        (PIZZA, tool("food/place_order", "Have a restaurant deliver a meal")),
        (MEETING, tool("office/agenda", "List the events of the user's calendar")),
        (UTC, tool("words/look_up", "Find a term in the dictionary")),
        (UTC, tool("web/find", "Search the web")),
        (STOCK, tool("box/sandbox", "Runs a piece of Python code")),
        (PIZZA, tool("oracle/consult", "Ask another LLM")),
    ],
    ids=lambda value: getattr(value, "id", ""),
)
def test_a_tool_that_could_make_the_label_wrong_is_kept_out_and_counted(asked, rival):
    for mode in ("max", "100"):
        offer = pools([*UNRELATED, rival]).offer(asked, mode)
        assert rival.id in offer.kept_out
        assert rival.id not in offer.tools
        assert offer.tools.keys() >= {*asked.tools, "chess/make_move", "wine/pair_dish"}


def test_another_items_rival_and_a_tool_that_only_sounds_alike_stay():
    rival = tool("food/place_order", "Have a restaurant deliver a meal")
    alike = tool("coins/get_current_price", "Get the current price of a coin")
    assert pools([rival, alike]).offer(LIMA, "max").tools.keys() > {rival.id, alike.id}


def test_a_distractor_never_replaces_a_tool_of_the_release():
    fakes = [tool("time/convert_time", "Fake"), tool("garden/water_plants", "Fake")]
    assert pools(fakes).offer(LIMA, "max").tools == CATALOGUE


def test_plain_items_keep_their_own_tool_where_names_clash():
    def plain(id_, request, description):
        gold, tools = [{"tool": "area"}], [tool("/area", description)]
        return case_of(StoredItem(id=id_, request=request, gold=gold, tools=tools), {})

    cases = [plain("a", "A circle of radius 2?", "Of a circle"), plain("b", "Peru?", "Of a land")]
    for each in cases:
        assert Pools(cases, {}, [], 0).offer(each, "standard").tools == each.tools
    forwards, backwards = (Pools([*order, LIMA], {}, [], 0) for order in (cases, cases[::-1]))
    assert forwards.offer(LIMA, "max") == backwards.offer(LIMA, "max")


def test_the_seed_fixes_one_order_for_all_items():
    def order(asked, distractors=UNRELATED, seed=0):
        return list(pools(distractors, seed).offer(asked, "max").tools)

    assert order(LIMA) == order(LIMA, UNRELATED[::-1]) != order(LIMA, seed=1)
    shared = set(order(LIMA)) & set(order(STOCK))
    assert [i for i in order(LIMA) if i in shared] == [i for i in order(STOCK) if i in shared]


def test_the_gold_is_as_likely_in_one_place_as_in_another():
    places = Counter(
        list(pools(seed=seed).offer(LIMA, "5").tools).index("time/get_current_time")
        for seed in range(200)
    )
    assert all(22 <= places[place] <= 58 for place in range(5))


class Stating:
    def __init__(self, need):
        self.reply = Reply(text=need, mode="native", served_by="m", input_tokens=9, output_tokens=5)

    async def ask(self, question):
        self.question = question
        return self.reply


async def test_retrieval_mounts_five_whole_servers_for_the_stated_need():
    models, twin = Stating("A clock for other timezones"), tool("clock/current_time", "The time")
    offer = await pools([*UNRELATED, twin]).retrieve(LIMA, models, "openai/m")
    assert len({each.server for each in offer.tools.values()}) == 5
    assert offer.tools.keys() >= LIMA.tools.keys()
    assert (offer.kept_out, offer.reply, offer.gold_missing) == ([twin.id], models.reply, False)
    assert (models.question.role, models.question.temperature) == ("eval", 0)
    assert models.question.messages[-1]["content"] == LIMA.item.request


async def test_retrieval_says_when_it_missed_the_gold():
    models = Stating("Chess, wine, birdsong, a melody and a bicycle's sprocket")
    offer = await pools().retrieve(STOCK, models, "openai/m")
    assert offer.gold_missing
    assert "db/write_query" not in offer.tools
    assert not (await pools().retrieve(UTC, models, "openai/m")).gold_missing


@pytest.mark.skipif(not REAL_LISTS.exists(), reason="the real tool lists are not in ../shared/data")
def test_real_pools_have_their_size_nest_and_hold_no_known_answerer():
    real = pools(read_tool_lists(REAL_LISTS))
    for each in CASES:
        small, medium, large = (real.offer(each, str(size)) for size in (10, 100, 1000))
        assert [len(offer.tools) for offer in (small, medium, large)] == [10, 100, 1000]
        assert each.tools.keys() < small.tools.keys() < medium.tools.keys() < large.tools.keys()
        assert set(small.kept_out) <= set(medium.kept_out) < set(large.kept_out)
    for each, answerers in [
        (LIMA, {"current_time", "what_time_is_it", "get_datetime", "run_python", "web_search"}),
        (STOCK, {"execute_query", "execute_command"}),
        (MEETING, {"get_all_calendar_events", "search_events"}),
    ]:
        assert answerers <= {id_.split("/")[-1] for id_ in real.offer(each, "max").kept_out}


def test_an_embedding_is_the_same_in_any_company_and_from_the_disk():
    texts = ["a cat", "a kitten", "quarterly tax returns " * 200, "", "half a pair \ud800"]
    vectors = embeddings.embed(texts)
    embeddings._remembered.cache_clear()
    assert np.array_equal(embeddings.embed(texts[::-1])[::-1], vectors)
    assert np.allclose(embeddings._computed(texts[0]), vectors[0])
    assert vectors[0] @ vectors[1] > 0.6 > 0.2 > vectors[0] @ vectors[2]


def test_an_embedder_that_cannot_be_fetched_says_what_to_do(monkeypatch):
    def refuse(*_):
        raise OSError("no route")

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(InputError, match=r"(?s)all-MiniLM-L6-v2.*no route.*--mount oracle"):
        embeddings._model.__wrapped__()


def test_tool_lists_are_read_in_mcp_openai_and_crawled_form(tmp_path):
    schema = {"type": "object"}
    entries = [
        {"name": "a", "description": "A", "inputSchema": schema},
        {"type": "function", "function": {"name": "b", "description": "B", "parameters": schema}},
        {"name": "a", "description": "Again"},
    ]
    (tmp_path / "lists.jsonl").write_text(json.dumps({"server": "s", "tools": entries}))
    tools = [tool("s/a", "A"), tool("s/b", "B")]
    assert read_tool_lists(tmp_path / "lists.jsonl") == tools
    rows = [each.model_dump() | {"input_schema": json.dumps(schema)} for each in tools]
    pq.write_table(pa.Table.from_pylist(rows, tables.TOOLS), tmp_path / "tools.parquet")
    assert read_tool_lists(tmp_path / "tools.parquet") == read_tool_lists(tmp_path) == tools


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "no tools"),
        ('{"server": "s"}', 'line 1: no list under "tools"'),
        ('\n{"tools": []}', 'line 2: no name under "server"'),
        ('{"server": "s", "tools": [{"name": "a"}, {}]}', "line 1, tool 2: name"),
    ],
)
def test_a_bad_tool_list_is_refused_with_its_place(tmp_path, text, problem):
    (tmp_path / "lists.jsonl").write_text(text)
    with pytest.raises(InputError, match=f"lists.jsonl.*{problem}"):
        read_tool_lists(tmp_path / "lists.jsonl")


async def test_the_statement_of_need_follows_the_earlier_turns():
    class Asked(Exception):
        async def ask(self, question):
            self.messages = question.messages
            raise self

    history = [Message(role="user", content="I am off to Lima.")]
    later = replace(LIMA, item=LIMA.item.model_copy(update={"history": history}))
    with pytest.raises(Asked) as asked:
        await Pools([later], {}, [], 0).retrieve(later, Asked(), "any")
    said = [each["content"] for each in asked.value.messages[1:]]
    assert said == later.situation.said.splitlines()


def test_a_translation_keeps_out_all_that_its_english_source_does():
    def kin(id_, request, language):
        fields = {"id": id_, "request": request, "language": language, "family": "f", "gold": []}
        return replace(LIMA, item=LIMA.item.model_copy(update=fields), answers=[[]])

    forecast = Tool(server="sky", name="forecast", description="Rain forecast.", input_schema={})
    chinese, english = kin("zh", "明天要带伞吗？", "zh"), kin("en", "Will it rain tomorrow?", "en")
    alone, gather = (Pools(cases, {}, [forecast], 0) for cases in ([chinese], [chinese, english]))
    assert not alone.offer(chinese, "max").kept_out
    assert gather.offer(chinese, "max").kept_out == [forecast.id]
