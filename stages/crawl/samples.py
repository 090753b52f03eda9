"""Arguments made from a schema alone, for a tool that nobody wrote a call for."""

from typing import Any

from goldcall.runtime.json_schema import child
from goldcall.runtime.servers.observers import FOLDER_PARAMETER
from goldcall.schemas.items import Call
from goldcall.schemas.records import Json
from goldcall.schemas.servers import Tool
from goldcall.stages.checks.arguments import is_number, schema_of

MAX_ITEMS = 3
# A tool that takes an address is never sent a made-up one that could be reached.
FORMATS = {
    "date": "2026-03-02",
    "date-time": "2026-03-02T10:00:00Z",
    "time": "10:00:00",
    "email": "trial@example.invalid",
    "uri": "https://example.invalid/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}


def sample_call(tool: Tool, word: str, root: str) -> Call:
    arguments = _sample("", schema_of(tool) | {"type": "object"}, word, root)
    return Call(server=tool.server, tool=tool.name, arguments=arguments)


def _sample(name: str, schema: Json, word: str, root: str) -> Any:
    if name and (choices := [schema["const"]] if "const" in schema else schema.get("enum")):
        return choices[0]
    match schema.get("type"):
        case "object":
            required = [key for key in schema.get("required") or [] if isinstance(key, str)]
            return {key: _sample(key, child(schema, key), word, root) for key in required}
        case "array":
            fewest = schema.get("minItems")
            count = min(max(fewest, 1), MAX_ITEMS) if isinstance(fewest, int) else 1
            return [_sample(name, child(schema, 0), word, root)] * count
        case "integer" | "number":
            return max(schema["minimum"], 1) if is_number(schema.get("minimum")) else 1
        case "boolean":
            return False
    if known := FORMATS.get(str(schema.get("format"))):
        return known
    if "timezone" in name.lower():
        return "UTC"
    if FOLDER_PARAMETER.match(name):
        return root
    return f"{root}/{word}" if "path" in name.lower() else word
