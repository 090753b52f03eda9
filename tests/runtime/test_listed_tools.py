import json

from doubles.tool_lists import serving
from mcp import Client

from goldcall.runtime.servers.listed_tools import as_listed, tolerate_untidy_tools

SCHEMAS = [
    {"required": ["z"], "properties": {"z": {"default": None}, "a": {}}, "type": "object"},
    {"properties": {"a": {"type": "string"}}},
    {"type": "dict", "properties": {"a": "string"}, "required": True},
    {"type": "object", "properties": [], "$schema": 7},
    {},
]


async def test_one_bad_tool_loses_no_other_and_schemas_arrive_as_given(tmp_path):
    tools = [{"name": f"t{n}", "inputSchema": schema} for n, schema in enumerate(SCHEMAS)]
    tools[0] |= {
        "annotations": {"readOnlyHint": True, "title": 1},
        "outputSchema": {"type": "array"},
    }
    tools += [None, {"description": "no name"}, {"name": "bare", "description": ["a"]}]
    with serving({"s": tools}, tmp_path) as servers:
        url = json.loads(servers.read_text())["mcpServers"]["s"]["url"]
        async with Client(url, middleware=[tolerate_untidy_tools]) as client:
            page = await client.list_tools()
    found = [as_listed(tool.model_dump(mode="json", exclude_none=True)) for tool in page.tools]
    assert json.dumps([tool["input_schema"] for tool in found]) == json.dumps([*SCHEMAS, {}])
    assert found[0]["annotations"] == {"read_only_hint": True}
