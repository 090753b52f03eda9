import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldcall.runtime.models.messages import RawCall
from goldcall.runtime.mounting import Mount
from goldcall.schemas.servers import Tool

REAL_TOOLS = Path(__file__).parents[3] / "shared" / "data" / "real-tool-lists.jsonl"


def assert_names_map_back(tools):
    mount = Mount(tools)
    names = [each["function"]["name"] for each in mount.functions]
    assert all(re.fullmatch(r"[A-Za-z_][\w-]{0,63}", name, re.ASCII) for name in names)
    assert [mount.resolve(RawCall(name=name, arguments="{}")).tool_id for name in names] == [
        tool.id for tool in tools
    ]


def test_names_that_providers_refuse_or_that_clash_are_renamed_and_mapped_back():
    pairs = [
        ("a", "files.read"),
        ("a", "files_read"),
        ("a", "x" * 70),
        ("a", "search"),
        ("b", "search"),
    ]
    assert_names_map_back([Tool(server=s, name=n, input_schema={}) for s, n in pairs])


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.tuples(st.sampled_from("ab"), st.text("ab_.1 é", max_size=4)), unique=True))
def test_any_names_map_back(pairs):
    assert_names_map_back([Tool(server=s, name=n, input_schema={}) for s, n in pairs])


def test_the_provider_gets_a_complete_schema():
    address = {"type": "object", "properties": {"next": {"$ref": "#/definitions/Address"}}}
    schema = {
        "properties": {
            "definitions": {"type": "string"},
            "home": {"$ref": "#/definitions/Address"},
        },
        "definitions": {"Address": address},
    }
    (mounted,) = Mount([Tool(server="s", name="t", input_schema=schema)]).functions
    nested = {"type": "object", "description": "It nests: the same form as the value around it."}
    assert mounted["function"]["parameters"]["properties"] == {
        "definitions": {"type": "string"},
        "home": {"type": "object", "properties": {"next": nested}},
    }


@pytest.mark.skipif(not REAL_TOOLS.exists(), reason="the outside tool lists are not here")
def test_real_tool_lists_mount_and_can_be_checked():
    from goldcall.runtime.models import signatures
    from goldcall.schemas.items import Call
    from goldcall.stages.checks.arguments import check_schema

    for line in REAL_TOOLS.read_text("utf-8").split("\n")[:-1]:
        listed = {tool["name"]: tool for tool in json.loads(line)["tools"]}
        tools = [
            Tool(
                server="s",
                name=name,
                description=t["description"] or "",
                input_schema=t["inputSchema"],
            )
            for name, t in listed.items()
        ]
        assert_names_map_back(tools)
        functions = [each["function"] for each in Mount(tools).functions]
        assert '"$ref": "#' not in json.dumps(functions)
        assert signatures.listing(functions).count("\n") >= len(tools) - 1
        for tool in (tool for tool in tools if tool.required):
            assert check_schema(Call(server="s", tool=tool.name, arguments={}), tool)


def resolved(mount, name):
    found = mount.resolve(RawCall(name=name, arguments="{}"))
    return getattr(found, "tool_id", None) or found.reason


CLASHING = [
    Tool(server=server, name=name, input_schema={})
    for server, name in [("a", "files.read"), ("a", "search"), ("b", "search"), ("", "plain")]
]


@pytest.mark.parametrize(
    ("name", "tool_id"),
    [
        ("files.read", "a/files.read"),
        ("a__files_read", "a/files.read"),
        ("b/search", "b/search"),
        ("b__search", "b/search"),
        ("mcp__b__search", "b/search"),
        ("any/plain", "/plain"),
        ("search", "unknown_tool"),
        ("b/files.read", "unknown_tool"),
    ],
)
def test_only_a_lenient_mount_knows_other_names_and_only_where_they_are_clear(name, tool_id):
    assert resolved(Mount(CLASHING), name) == "unknown_tool"
    assert resolved(Mount(CLASHING, lenient=True), name) == tool_id


def test_a_tools_own_name_wins_over_a_respelling():
    tools = [Tool(server="a", name=name, input_schema={}) for name in ("x.y", "x_y")]
    mount = Mount(tools, lenient=True)
    assert [resolved(mount, name) for name in ("x.y", "a/x_y")] == ["a/x.y", "a/x_y"]
    assert resolved(mount, mount.name_of("a/x.y")) == "a/x.y"


def test_with_no_tools_a_lenient_mount_takes_any_name():
    assert resolved(Mount([], lenient=True), "mcp__a__search") == "a/search"
    assert resolved(Mount([]), "search") == "unknown_tool"
