"""Tools in few tokens, since the embedded model reads only some tens of them a second."""

import re
from typing import Any

from goldcall.runtime.json_schema import flattened
from goldcall.schemas.records import Json

FEW_TOOLS = 4
MAX_CALLS = 3


def listing(functions: list[Json]) -> str:
    lines = []
    for function in functions:
        schema = flattened(function["parameters"])
        lines.append(
            f"{function['name']}({_members(schema)}): {_gist(function['description'], 90)}"
        )
        if len(functions) <= FEW_TOOLS:
            for name, member in schema.get("properties", {}).items():
                if description := flattened(member).get("description"):
                    lines.append(f"  {name}: {_gist(str(description), 70)}")
    return "\n".join(lines)


def _gist(text: str, limit: int) -> str:
    sentence = re.split(r"(?<!e\.g)\.\s|\n", text.strip())[0].rstrip(".")
    return sentence if len(sentence) <= limit else sentence[:limit].rpartition(" ")[0]


def _members(schema: Json) -> str:
    required = schema.get("required") or []
    return ", ".join(
        f"{name}{'' if name in required else '?'}{_type(flattened(member))}"
        for name, member in (schema.get("properties") or {}).items()
    )


def _type(schema: Json) -> str:
    if "enum" in schema:
        return ": " + "|".join(map(str, schema["enum"]))
    if schema.get("type") == "array":
        members = _members(flattened(schema.get("items")))
        return f": [{{{members}}}]" if members else ": list"
    return f": {{{_members(schema)}}}" if schema.get("properties") else ""


def _object(**members: Any) -> Json:
    closed = {"required": list(members), "additionalProperties": False}
    return {"type": "object", "properties": members, **closed}


def reply_shape(functions: list[Json], *, may_decline: bool) -> Json:
    """Either calls that fit their tools' schemas, or a short text."""
    call = {
        "anyOf": [
            _object(
                tool={"const": function["name"]},
                arguments={**function["parameters"], "additionalProperties": False},
            )
            for function in functions
        ]
    }
    calls = {"type": "array", "items": call, "minItems": 1, "maxItems": MAX_CALLS}
    declining = _object(no_call={"type": "string", "maxLength": 60})
    return {"anyOf": [_object(calls=calls), declining]} if may_decline else _object(calls=calls)
