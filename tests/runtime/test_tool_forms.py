import importlib.util
import json
import random
from pathlib import Path

import pytest
import yaml
from doubles.providers import FAULTS, MODELS, declared, providers, schema_in
from doubles.setups import FIRST_REFERENCE
from doubles.tool_lists import serving
from jsonschema import Draft4Validator, Draft7Validator, Draft202012Validator

from goldcall.runtime.json_schema import inlined
from goldcall.runtime.models.batch import BatchModels
from goldcall.runtime.models.batch_files import BatchFolder
from goldcall.runtime.models.hosted import HostedModels
from goldcall.runtime.models.messages import ModelRequest, RawCall
from goldcall.runtime.models.tool_forms.offer import Offer
from goldcall.runtime.mounting import Mount
from goldcall.runtime.schema_drafts import modern
from goldcall.schemas.config import Config
from goldcall.schemas.errors import Waiting
from goldcall.schemas.items import Call
from goldcall.schemas.servers import Tool
from goldcall.stages.checks.arguments import check_schema
from goldcall.stages.formats.tool_lists import read_tool_lists

ROOT = Path(__file__).parents[2]
REAL_TOOLS = ROOT.parent / "shared" / "data" / "real-tool-lists.jsonl"
CASES = yaml.safe_load(Path(__file__).with_name("untidy_schemas.yaml").read_text("utf-8"))
HELLO = [{"role": "user", "content": "hello"}]


@pytest.fixture(scope="module")
def wire():
    with pytest.MonkeyPatch.context() as patch, providers(patch.setenv) as server:
        yield server


def tool_of(name):
    case = CASES[name]
    schema = case.get("whole", {"properties": {"v": case.get("value")}}) | case.get("beside", {})
    return Tool(server="s", name=name, input_schema=schema)


def arguments_of(name, kind):
    return [each if "whole" in CASES[name] else {"v": each} for each in CASES[name].get(kind, [])]


def fault(tool, arguments):
    return check_schema(Call(server=tool.server, tool=tool.name, arguments=arguments), tool)


def asking(model, tools, messages=HELLO):
    return ModelRequest(role="eval", model=model, messages=messages, tools=Mount(tools).functions)


def with_nulls(schema):
    """Gemini's `nullable` in JSON Schema's words."""
    if isinstance(schema, list):
        return list(map(with_nulls, schema))
    if not isinstance(schema, dict):
        return schema
    plain = {key: with_nulls(value) for key, value in schema.items()}
    return {"anyOf": [plain, {"type": "null"}]} if schema.get("nullable") is True else plain


def assert_expressible(offer, name, schema, arguments):
    offered = offer.as_offered(RawCall(name=name, arguments=json.dumps(arguments)))
    Draft202012Validator(with_nulls(schema)).validate(json.loads(offered.arguments))
    restored = json.loads(offer.restored(offered).arguments)
    assert json.dumps(restored) == json.dumps(arguments)


@pytest.mark.parametrize("name", CASES)
def test_arguments_are_checked_against_the_original(name):
    tool = tool_of(name)
    for arguments in arguments_of(name, "good"):
        assert fault(tool, arguments) is None
    for arguments in arguments_of(name, "bad"):
        assert "cannot be applied" not in fault(tool, arguments).detail


@pytest.mark.parametrize("maker", MODELS)
async def test_each_untidy_schema_reaches_the_provider_whole(wire, maker):
    question = asking(MODELS[maker], map(tool_of, CASES))
    try:
        await HostedModels(Config()).send(question)
    finally:
        assert wire.faults == []
    offer = Offer(question.tools, question.model)
    for name, sent in zip(CASES, wire.tools, strict=True):
        said = json.dumps([sent.get("description"), schema_in(sent)], ensure_ascii=False)
        assert CASES[name].get("says", "") in said, name
        for arguments in arguments_of(name, "good"):
            assert_expressible(offer, name, schema_in(sent), arguments)


@pytest.mark.parametrize(
    ("maker", "name"),
    [
        ("openai", "no_items"),
        ("openai", "top_any_of"),
        ("openai", "javascript_pattern"),
        ("anthropic", "odd_names"),
        ("anthropic", "draft_4"),
        ("gemini", "type_list"),
        ("gemini", "number_enum"),
        ("gemini", "absent_required"),
    ],
)
def test_the_doubles_refuse_a_schema_that_was_not_converted(maker, name):
    schema = {"type": "object"} | tool_of(name).input_schema
    assert list(FAULTS[maker]({"name": name, "parameters": schema, "input_schema": schema}))


@pytest.mark.parametrize(
    ("maker", "written"),
    [
        ("openai", {"page[size]": 2, "where": {"a b": 1}}),
        ("anthropic", {"page_size": 2, "where": {"a b": 1}}),
        ("gemini", {"page_size": 2, "where": '{"a b": 1}'}),
    ],
)
async def test_a_call_comes_back_in_the_tools_terms_and_is_shown_again_as_made(
    wire, maker, written, monkeypatch
):
    members = {"page[size]": {"type": "integer"}, "where": {"type": "object"}}
    tools = [Tool(server="s", name="rows.find", input_schema={"properties": members})]
    monkeypatch.setattr(wire, "arguments", written)
    (raw,) = (await HostedModels(Config()).send(asking(MODELS[maker], tools))).calls
    call = Mount(tools).resolve(raw)
    assert (call.tool, call.arguments) == ("rows.find", {"page[size]": 2, "where": {"a b": 1}})

    made = {"id": "call1", "type": "function", "function": raw.model_dump()}
    history = [
        *HELLO,
        {"role": "assistant", "content": None, "tool_calls": [made]},
        {"role": "tool", "tool_call_id": "call1", "content": "none"},
    ]
    await HostedModels(Config()).send(asking(MODELS[maker], tools, history))
    shown = json.dumps(wire.body.get("messages") or wire.body["contents"])
    assert json.dumps(json.dumps(written) if maker == "openai" else written) in shown


@pytest.mark.parametrize(
    ("text", "value"), [("plain words", "plain words"), ("NaN", "NaN"), ("[1]", [1])]
)
def test_json_text_that_is_no_json_stays_a_string(text, value):
    offer = Offer(Mount([tool_of("no_type")]).functions, MODELS["gemini"])
    call = offer.restored(RawCall(name="no_type", arguments=json.dumps({"v": text})))
    assert json.loads(call.arguments) == {"v": value}


@pytest.mark.parametrize("maker", MODELS)
async def test_odd_names_and_a_long_description_arrive(wire, maker):
    names = ["a.b", "a_b", "a b", "1st", "", "搜索", "x" * 200, "web_search", "googleSearch"]
    tools = [
        Tool(server=server, name=name, description="word " * 600 + "end", input_schema={})
        for server, some in (("one", names), ("two", names[:2]))
        for name in some
    ]
    await HostedModels(Config()).send(asking(MODELS[maker], tools))
    back = [Mount(tools).resolve(RawCall(name=sent["name"], arguments="")) for sent in wire.tools]
    assert [call.tool_id for call in back] == [tool.id for tool in tools]
    assert all(json.dumps(sent).count("word") == 600 for sent in wire.tools)


def test_a_remote_reference_is_never_fetched(tmp_path):
    (file := tmp_path / "count.json").write_text('{"type": "integer"}')
    with serving({"s": []}, tmp_path) as servers:
        url = json.loads(servers.read_text())["mcpServers"]["s"]["url"]
        members = {"a": {"$ref": file.as_uri()}, "b": {"$ref": url}, "c": {"type": "integer"}}
        tool = Tool(server="s", name="t", input_schema={"properties": members})
        with pytest.MonkeyPatch.context() as patch:
            connections = []
            patch.setattr("socket.socket.connect", lambda _, to: connections.append(to))
            assert fault(tool, {"a": "no integer", "b": 1}) is None
            assert fault(tool, {"b": 1, "c": "no integer"})
            assert url in json.dumps(Offer(Mount([tool]).functions, MODELS["gemini"]).tools)
    assert connections == []


@pytest.mark.parametrize("copies", [1, 2])
def test_references_that_chain_or_multiply_stay_small(copies):
    links = {
        str(n): {
            "type": "object",
            "properties": {name: {"$ref": f"#/$defs/{n + 1}"} for name in "ab"[:copies]},
        }
        for n in range(1500)
    }
    tool = Tool(server="s", name="t", input_schema={"$ref": "#/$defs/0", "$defs": links})
    for model in MODELS.values():
        assert len(json.dumps(Offer(Mount([tool]).functions, model).tools)) < 200_000


@pytest.mark.parametrize("model", MODELS.values())
async def test_a_batch_file_has_converted_tools_and_the_default_ones_as_they_are(tmp_path, model):
    default = read_tool_lists(FIRST_REFERENCE)
    question = asking(model, [*default, tool_of("top_one_of")])
    folder = BatchFolder(tmp_path, Config())
    with pytest.raises(Waiting):
        await BatchModels(Config(), folder).send(question)
    folder.save()
    (file,) = (tmp_path / "requests").iterdir()
    line = json.loads(file.read_text("utf-8"))
    *tidy, untidy = declared("any", line.get("body") or line["params"])
    assert [
        (tool["name"], tool["description"], schema_in(tool)["properties"]) for tool in tidy
    ] == [
        (tool["name"], tool["description"], tool["parameters"]["properties"])
        for tool in declared("any", {"tools": question.tools[:-1]})
    ]
    assert "params" in line or json.dumps(line["body"]["tools"][:-1]) == json.dumps(
        question.tools[:-1]
    )
    assert list(schema_in(untidy)["properties"]) == ["do", "n", "why"]


NAMES = ["a", "b c", "b_c", "strict"]
SCALARS = [None, True, 0, 1, 2.5, "", "a", "1", "{}"]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]


def any_value(dice, depth=2):
    roll = dice.random() if depth else 1
    if roll < 0.3:
        return {
            n: any_value(dice, depth - 1)
            for n in dice.sample(NAMES[:2] + NAMES[3:], dice.randint(0, 2))
        }
    if roll < 0.5:
        return [any_value(dice, depth - 1) for _ in range(dice.randint(0, 2))]
    return dice.choice(SCALARS)


def any_schema(dice, kind, depth=2):
    def part():
        return any_schema(dice, kind, depth - 1)

    def parts():
        return [part() for _ in range(dice.randint(1, 3))]

    makers = {
        "type": lambda: dice.choice([dice.choice(TYPES), dice.sample(TYPES, 3)]),
        "enum": lambda: [*dice.sample(SCALARS[2:], 3), dice.choice([None, {"b c": 1}])],
        "required": lambda: dice.sample(NAMES, 1),
        "minimum": lambda: 1,
        "maxLength": lambda: 1,
        "maxItems": lambda: 1,
    }
    if depth:
        makers |= dict.fromkeys(("anyOf", "oneOf", "allOf"), parts)
        makers |= dict.fromkeys(("items", "not", "additionalProperties"), part)
        makers["prefixItems" if kind is Draft202012Validator else "items"] = parts
        makers["properties"] = lambda: {name: part() for name in dice.sample(NAMES, 2)}
        makers["patternProperties"] = lambda: {"^b": part()}
        makers["$ref"] = lambda: dice.choice(["#/definitions/d", "#"])
    chosen = dice.sample(sorted(makers), dice.randint(0, 3))
    chosen += ["type"] * (dice.random() < 0.4) + ["properties"] * (depth and dice.random() < 0.2)
    schema = {key: makers[key]() for key in chosen}
    return schema


def any_object(dice, kind):
    members = {name: any_schema(dice, kind, 1) for name in dice.sample(["a", "b c", "strict"], 2)}
    return {"properties": members, "additionalProperties": False}


@pytest.mark.parametrize("kind", [Draft4Validator, Draft7Validator, Draft202012Validator])
def test_whatever_the_original_accepts_can_be_said_to_each_provider(kind, rounds=120):
    dice, accepted = random.Random(kind.__name__), 0
    for _ in range(rounds):
        schema = {
            "$schema": kind.META_SCHEMA["$schema"],
            "type": "object",
            "properties": {"a": any_schema(dice, kind)},
            "definitions": {"d": any_schema(dice, kind, 0)},
        }
        if dice.random() < 0.3:
            del schema["properties"]
            schema[dice.choice(["anyOf", "oneOf", "allOf"])] = [
                any_object(dice, kind) for _ in "12"
            ]
        original, rewritten = kind(schema), Draft202012Validator(modern(schema))
        functions = Mount([Tool(server="s", name="t", input_schema=schema)]).functions
        offers = [Offer(functions, model) for model in MODELS.values()]
        for arguments in ({dice.choice(["a", "a", "b c"]): any_value(dice)} for _ in range(8)):
            assert rewritten.is_valid(arguments) == original.is_valid(arguments), schema
            if original.is_valid(arguments):
                accepted += 1
                for offer in offers:
                    sent = offer.tools[0]["function"]["parameters"]
                    assert_expressible(offer, "t", sent, arguments)
    assert accepted > rounds


def any_junk(dice, depth=3):
    keywords = [
        *("type", "properties", "items", "required", "enum", "const", "anyOf", "oneOf", "allOf"),
        *("$ref", "$id", "$schema", "minimum", "exclusiveMinimum", "maxItems", "pattern", "then"),
        *("description", "default", "additionalProperties", "dependencies", "extends", "nullable"),
    ]
    roll = dice.random() if depth else 1
    if roll < 0.6 or depth == 3:
        return {key: any_junk(dice, depth - 1) for key in dice.sample(keywords, dice.randint(0, 4))}
    if roll < 0.75:
        return [any_junk(dice, depth - 1) for _ in range(dice.randint(0, 2))]
    return dice.choice([*SCALARS, *TYPES, False, -1, "#", "#a", "("])


@pytest.mark.parametrize("maker", MODELS)
async def test_a_schema_of_any_nonsense_is_still_accepted(wire, maker, count=60):
    dice = random.Random(maker)
    schemas = [{"properties": {"a": any_junk(dice)}} | any_junk(dice) for _ in range(count)]
    tools = [Tool(server="s", name=f"t{n}", input_schema=each) for n, each in enumerate(schemas)]
    try:
        await HostedModels(Config()).send(asking(MODELS[maker], tools))
    finally:
        assert wire.faults == []
    for tool in tools:
        assert inlined(tool.input_schema)["type"] == "object"
        fault(tool, {"a": any_value(dice)})


@pytest.mark.skipif(not REAL_TOOLS.exists(), reason="the outside tool lists are not here")
async def test_real_tool_lists_pass_a_crawl_parquet_and_each_provider(wire, tmp_path):
    """A sample. benchmarks/real_tool_lists.py takes them all."""
    spec = importlib.util.spec_from_file_location("lists", ROOT / "benchmarks/real_tool_lists.py")
    spec.loader.exec_module(benchmark := importlib.util.module_from_spec(spec))
    everything = benchmark.read_lists(REAL_TOOLS)
    untidy = [name for name, tools in everything.items() if '"$ref"' in json.dumps(tools)]
    lists = {name: everything[name] for name in [*list(everything)[:3], *untidy[:3]]}
    tools = await benchmark.crawled_tools(lists, tmp_path)
    assert list(benchmark.lost_in_crawl(lists, tools)) == []
    for maker in MODELS:
        assert (await benchmark.send_all(tools, maker, wire))[1] == []


def test_an_empty_schema_takes_the_arguments_that_its_examples_show():
    blank = {"type": "object", "properties": {}, "required": []}
    text = 'Example: { "filename": "a.md", "content": "new" }'
    edit = Tool(server="s", name="edit", description=text, input_schema=blank)
    assert fault(edit, {"filename": "b.md", "content": "x"}) is None
    assert fault(edit, {"filename": "b.md", "mode": "x"})
    for told in ({"additionalProperties": False}, {"properties": {"path": {}}}):
        assert fault(edit.model_copy(update={"input_schema": blank | told}), {"content": "x"})
