import random
import runpy
from pathlib import Path

import pytest
import yaml

from goldcall.schemas.servers import Tool
from goldcall.stages.formats.tool_lists import read_tool_lists
from goldcall.stages.tracks.creation import pairing_evidence
from goldcall.stages.tracks.creation.pairing import pair

ROOT = Path(__file__).parents[3]
BENCHMARK = runpy.run_path(str(ROOT / "benchmarks" / "fair_renames.py"))
UNTIDY = yaml.safe_load((ROOT / "tests/runtime/untidy_schemas.yaml").read_text("utf-8"))
REAL_TOOLS = ROOT.parent / "shared" / "data" / "real-tool-lists.jsonl"
TEXT, WHOLE, FLAG = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}


@pytest.fixture
def no_embedder(monkeypatch):
    monkeypatch.setattr(pairing_evidence, "embed", None)


def record(required=None, /, **members):
    needed = list(members) if required is None else required
    return {"type": "object", "properties": members, "required": needed}


def many(items):
    return {"type": "array", "items": items}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def tool(schema, name="run", description=""):
    return Tool(server="s", name=name, description=description, input_schema=schema)


def paired(true, made):
    return pair([tool(true)], [tool(made)])


def is_whole(pairing):
    return (pairing.schema_f1, pairing.faults) == (1, [])


@pytest.mark.parametrize("name", UNTIDY)
def test_an_untidy_schema_is_whole_against_itself(name, no_embedder):
    case = UNTIDY[name]
    schema = case.get("whole", {"properties": {"v": case.get("value")}}) | case.get("beside", {})
    pairing = paired(schema, schema)
    assert is_whole(pairing)
    for value in (*case.get("good", []), *case.get("bad", [])):
        arguments = value if "whole" in case else {"v": value}
        assert pairing.carry("run", arguments) == ("run", arguments)


@pytest.mark.parametrize("path", [ROOT / "data/reference", REAL_TOOLS])
def test_real_tools_are_whole_against_themselves(path, no_embedder):
    if not path.exists():
        pytest.skip("the real tool lists are not here")
    tools = read_tool_lists(path)
    for server in {each.server for each in tools}:
        own = [each for each in tools if each.server == server]
        assert is_whole(pair(own, own[::-1])), server


def test_another_case_style_needs_no_embedder(no_embedder):
    pairing = pair([tool(record(dry_run=FLAG), "do_it")], [tool(record(dryRun=FLAG), "Do-It")])
    assert is_whole(pairing)
    assert pairing.renames == ["do_it -> Do-It", "do_it.dry_run -> dryRun"]


@pytest.mark.parametrize("described", ["all", "tools"])
@pytest.mark.parametrize("server", ["time", "git", "sqlite", "filesystem", "memory"])
def test_a_real_server_is_found_under_fair_names_in_any_order(server, described):
    renames = yaml.safe_load(BENCHMARK["RENAMES"].read_text("utf-8"))[server]
    true = [each for each in read_tool_lists(ROOT / "data/reference") if each.server == server]
    expected = {f"{name} -> {new['name']}" for name, new in renames.items()} | {
        f"{name}.{path} -> {argument}"
        for name, new in renames.items()
        for path, argument in new["arguments"].items()
    }
    for seed in range(2):
        pairing = pair(true, BENCHMARK["made_server"](true, renames, described, seed))
        assert set(pairing.renames) == expected
        assert is_whole(pairing)


@pytest.mark.parametrize(
    ("true", "made"),
    [
        ("from to", "source target"),
        ("start end", "from_index to_index"),
        ("old_value new_value", "before after"),
        ("start_date end_date", "after before"),
        ("min_price max_price", "price_from price_to"),
        ("max_input max_output", "input_limit output_limit"),
        ("contains not_contains", "with_commit without_commit"),
        ("lon lat", "longitude latitude"),
        ("text substring", "haystack needle"),
    ],
)
def test_words_outweigh_order(true, made):
    true, made = true.split(), made.split()
    schemas = (record(**dict.fromkeys(names, TEXT)) for names in (true, made[::-1]))
    assert paired(*schemas).carry("run", {true[0]: 1, true[1]: 2})[1] == {made[0]: 1, made[1]: 2}


def test_what_is_left_over_pairs_only_where_it_is_required_and_of_one_type():
    assert is_whole(paired(record(insight=TEXT), record(q=TEXT)))
    assert paired(record([], dry_run=FLAG), record([], colour=FLAG)).argument_f1 == 0
    assert paired(record([], start=WHOLE), record([], end=WHOLE)).argument_f1 == 0
    assert paired(record(insight=TEXT), record(port=WHOLE)).faults == [
        "run.insight: no argument takes this",
        "run: requires port, which the true tool does not take",
    ]


def test_an_unrelated_tool_is_no_counterpart():
    true = [tool(record(a=TEXT), "same"), tool(record(b=TEXT), "git_commit", "Record changes")]
    made = [true[0], tool(record(b=TEXT), "forecast", "Tomorrow's weather in a city")]
    pairing = pair(true, made)
    assert (pairing.tool_f1, pairing.argument_f1) == (0.5, 0.5)
    assert pairing.faults == ["git_commit: no tool does this job"]
    assert pairing.carry("git_commit", {}) is None
    assert pair(true, []).schema_f1 == 0


def test_extras_lower_the_score_and_are_no_fault(no_embedder):
    made = [tool(record(["a"], a=TEXT, b=record(c=TEXT))), tool(record(d=TEXT), "other")]
    pairing = pair([tool(record(a=TEXT))], made)
    assert (pairing.tool_f1, pairing.argument_f1, pairing.faults) == (2 / 3, 2 / 5, [])


@pytest.mark.parametrize(
    ("true", "made", "score", "fault"),
    [
        (WHOLE, {"type": "number"}, 1, None),
        ({"type": "number"}, {"anyOf": [WHOLE, {"type": "null"}]}, 1, None),
        (TEXT, {"enum": ["a"]}, 1, None),
        (TEXT, {}, 0.5, None),
        (many(TEXT), many({}), 0.5, None),
        (many(record(x=TEXT)), many({"type": "object"}), 2 / 3, None),
        (TEXT, WHOLE, 0, "must take string, but takes number"),
        ({}, TEXT, 0, "must take any type, but takes string"),
        (many(TEXT), many(FLAG), 0, "its elements must take string, but takes boolean"),
        ({"enum": ["a", "b"]}, {"enum": ["a"]}, 0, 'must take "b" too'),
    ],
)
def test_an_argument_counts_where_it_fits(true, made, score, fault, no_embedder):
    pairing = paired(record(v=true), record(v=made))
    assert pairing.argument_f1 == score
    assert pairing.faults == ([f"run.v: {fault}"] if fault else [])


def test_an_optional_argument_must_stay_so(no_embedder):
    assert paired(record([], v=TEXT), record(v=TEXT)).faults == ["run.v: must be optional"]
    assert is_whole(paired(record(v=TEXT), record([], v=TEXT)))


def test_a_key_with_no_counterpart_never_passes_for_another(no_embedder):
    pairing = paired(record(a_b=many(record(c_d=TEXT))), record(aB=many(record(cD=TEXT))))
    assert pairing.carry("run", {"x": {"a_b": 1}, "a_b": 7})[1] == {"x": {"a_b": 1}, "aB": 7}
    assert pairing.carry("run", {"aB": 1, "aB_": 2})[1] == {"aB__": 1, "aB_": 2}
    assert pairing.carry("run", {"a_b": [None, "c_d", {"c_d": []}]})[1] == {
        "aB": [None, "c_d", {"cD": []}]
    }


def test_a_union_that_recurs_is_carried_to_any_depth(no_embedder):
    def expression(key):
        either = {"anyOf": [ref("sum"), ref("product"), WHOLE]}
        forms = {name: record(**{key: dict(either), name: FLAG}) for name in ("sum", "product")}
        return record(v=either) | {"$defs": forms}

    pairing = paired(expression("left_side"), expression("leftSide"))
    true = made = 1
    for _ in range(40):
        true, made = {"left_side": true}, {"leftSide": made}
    assert is_whole(pairing)
    assert pairing.carry("run", {"v": true}) == ("run", {"v": made})


def random_case(rng, definitions, depth=0):
    """A schema and a value of it, then both in another case style and order, as Pydantic writes."""
    shape = rng.choice(["object", "array", "map", "leaf"]) if depth else "object"
    if shape == "leaf" or depth > 3:
        leaf = rng.choice([TEXT, WHOLE, FLAG])
        return leaf, "key_1", {"anyOf": [leaf, {"type": "null"}]}, "key_1"
    if shape != "object":
        true, value, made, carried = random_case(rng, definitions, depth + 1)
        if shape == "array":
            return many(true), [value], many(made), [carried]
        true, made = ({"type": "object", "additionalProperties": each} for each in (true, made))
        return true, {"key_1": value}, made, {"key_1": carried}
    cases = {n: random_case(rng, definitions, depth + 1) for n in range(rng.randint(1, 3))}
    true, value = ({f"key_{n}": case[at] for n, case in cases.items()} for at in (0, 1))
    made, carried = ({f"Key{n}": cases[n][at] for n in reversed(cases)} for at in (2, 3))
    definitions[name := str(len(definitions))] = record(**made)
    return record(**true), value, ref(name), carried


@pytest.mark.parametrize("seed", range(40))
def test_keys_are_carried_at_every_depth_and_values_are_kept(seed, no_embedder):
    true, value, made, carried = random_case(random.Random(seed), definitions := {})
    pairing = paired(true, made | {"$defs": definitions})
    assert is_whole(pairing)
    assert pairing.carry("run", value) == ("run", carried)


def junk(rng, depth=0):
    if depth > 3 or rng.random() < 0.25:
        leaves = [None, True, False, 3, "object", "", [], TEXT, {"$ref": "#"}, ref("a"), ref("b")]
        return rng.choice(leaves)
    keys = ["type", "properties", "items", "required", "enum", "const", "default", "description"]
    keys += ["anyOf", "allOf", "prefixItems", "additionalProperties", "$ref", "$id", "v"]
    shapes = {
        "properties": lambda: {"v": junk(rng, depth + 1)},
        **dict.fromkeys(("anyOf", "allOf"), lambda: [junk(rng, depth + 1) for _ in range(2)]),
    }
    return {
        key: shapes[key]() if key in shapes and rng.random() < 0.8 else junk(rng, depth + 1)
        for key in rng.sample(keys, 4)
    }


def test_junk_is_scored_and_is_whole_against_itself():
    rng = random.Random(0)
    for _ in range(100):
        first, second = (
            {"properties": {"v": junk(rng)}, "$defs": {"a": junk(rng), "b": junk(rng)}}
            for _ in range(2)
        )
        assert 0 <= paired(first, second).argument_f1 <= 1
        assert is_whole(paired(first, first)), first


def test_floods_depth_and_fanning_references_leave_the_true_tool_whole(no_embedder):
    deep = TEXT
    for _ in range(3000):
        deep = record(v=deep)
    fan = {str(n): record(a=ref(n + 1), b=ref(n + 1)) for n in range(200)} | {"200": TEXT}
    for schema in (
        record(["a"], a=TEXT, b=deep),
        record(["a"], a=TEXT, b=ref(0)) | {"$defs": fan},
        record(["a"], a=TEXT, **{f"p{n}": TEXT for n in range(12_000)}),
    ):
        made = [tool(schema), *(tool(record(), f"t{n}") for n in range(1000))]
        pairing = pair([tool(record(a=TEXT))], made)
        assert pairing.faults == []
        assert 0 < pairing.argument_f1 < 1


def test_a_made_name_stays_short_plain_text():
    (fault,) = paired(record(), record(**{"\x1b[2J\n" + "x" * 9999: TEXT})).faults
    assert fault.isprintable()
    assert len(fault) < 200


def test_to_spell_out_what_the_true_schema_leaves_free_is_no_fault():
    def cutter(entry):
        schema = {"type": "object", "properties": {"ranges": {"type": "array", "items": entry}}}
        return [Tool(server="s", name="cut", input_schema=schema)]

    spelled = {
        "type": "object",
        "properties": {"start": {"type": "integer"}},
        "required": ["start"],
    }
    pairing = pair(cutter({"type": "object", "additionalProperties": True}), cutter(spelled))
    assert (pairing.faults, pairing.schema_f1) == ([], 1)


def test_a_call_is_covered_only_if_each_argument_has_a_counterpart():
    def order(*names):
        schema = {"type": "object", "properties": {name: {"type": "string"} for name in names}}
        return [Tool(server="s", name="order", input_schema=schema)]

    pairing = pair(order("size", "flavour"), order("size"))
    assert pairing.covers("order", {"size": "S"})
    assert not pairing.covers("order", {"size": "S", "flavour": "mint"})
