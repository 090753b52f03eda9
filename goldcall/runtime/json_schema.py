"""Read tools' JSON Schemas. Nothing here fetches a remote `$ref`."""

from collections.abc import Callable
from typing import Any

from goldcall.runtime.schema_drafts import (
    ANNOTATIONS,
    ONE_SCHEMA,
    SCHEMA_LISTS,
    SCHEMA_MAPS,
    as_list,
    modern,
    noted,
)
from goldcall.schemas.records import Json

MAX_EXPANSIONS = 500
MAX_EXPANDED_DEPTH = 32
TYPE_NAMES: dict[type, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
    type(None): "null",
}


def with_parts(schema: Json, change: Callable[[Any], Any]) -> Json:
    """A modern schema with each schema directly inside it changed."""
    result = dict(schema)
    for key, value in schema.items():
        if key in ONE_SCHEMA:
            result[key] = change(value)
        elif key in SCHEMA_LISTS:
            result[key] = [change(each) for each in value]
        elif key in SCHEMA_MAPS:
            result[key] = {name: change(each) for name, each in value.items()}
    return result


def inlined(schema: Json) -> Json:
    """The schema in draft 2020-12, with no `$ref`. Where one recurs, only its type is left."""
    root = modern(schema)
    targets = root.pop("$defs", {})
    expansions = 0

    def expand(node: Any, open_references: tuple[str, ...], depth: int) -> Any:
        nonlocal expansions
        if not isinstance(node, dict):
            return node
        own = with_parts(node, lambda part: expand(part, open_references, depth + 1))
        if (reference := own.pop("$ref", None)) is None:
            return own
        target = targets[reference.rpartition("/")[2]]
        expansions += 1
        if not isinstance(target, dict):
            return own if target else False
        if reference in open_references:
            return noted(_outline(target) | own, "It nests: the same form as the value around it.")
        if expansions > MAX_EXPANSIONS or depth > MAX_EXPANDED_DEPTH:
            return noted(_outline(target) | own, "Its form is too large to show.")
        target = expand(target, (*open_references, reference), depth + 1)
        if target is False:
            return False
        if all(target[key] == own[key] for key in own if key in target and key not in ANNOTATIONS):
            return target | own
        return own | {"allOf": [target, *own.get("allOf", [])]}

    # Arguments are an object, whatever the schema says.
    whole: Json = {"type": "object", "properties": {}, **(expand(root, (), 0) or {})}
    return whole | {"type": "object"}


def _outline(schema: Json) -> Json:
    return {key: schema[key] for key in ("type", "title") if key in schema}


def flattened(schema: Any) -> Json:
    """One schema with the keywords of all its branches, for asking what a value may be."""
    if not isinstance(schema, dict):
        return {}
    merged: Json = {}
    for keyword in ("anyOf", "oneOf", "allOf"):
        if isinstance(branches := schema.get(keyword), list):
            for branch in map(flattened, branches):
                if branch.get("type") != "null":
                    merged = _merge(branch, merged)
    merged = _merge(merged, schema)
    # Draft 3 has `required: true` on the member itself.
    for key, form in (("required", list), ("properties", dict), ("enum", list)):
        if key in merged and not isinstance(merged[key], form):
            del merged[key]
    return merged


def _merge(base: Json, over: Json) -> Json:
    merged = {**base, **over}
    if isinstance(base.get("properties"), dict) and isinstance(over.get("properties"), dict):
        merged["properties"] = {**base["properties"], **over["properties"]}
    return merged


def child(schema: Json, key: str | int) -> Json:
    """The flattened schema of one member or element."""
    if isinstance(key, int):
        leading = schema.get("prefixItems") or []
        return flattened(leading[key] if key < len(leading) else schema.get("items"))
    properties = schema.get("properties")
    return flattened(properties.get(key)) if isinstance(properties, dict) else {}


def json_types(schema: Json) -> set[str]:
    """The types that a schema allows, over all its branches. Empty where it names none."""
    lists = [schema.get(key) for key in ("anyOf", "oneOf")]
    branches = [each for listed in lists if isinstance(listed, list) for each in listed]
    found: set[str] = set()
    for each in (schema, *branches):
        if isinstance(each, dict):
            found.update(map(str, as_list(each.get("type"))))
    return found.intersection(TYPE_NAMES.values())


def applying(schema: Any) -> list[Json]:
    """A modern schema, and all its branches that may describe the same value."""
    if not isinstance(schema, dict):
        return []
    branches = [
        *(each for key in ("anyOf", "oneOf", "allOf") for each in schema.get(key, [])),
        *(schema.get(key) for key in ("then", "else")),
        *schema.get("dependentSchemas", {}).values(),
    ]
    return [schema, *(each for branch in branches for each in applying(branch))]


def parts_at(schemas: list[Json], key: str | int) -> list[Json]:
    """All that may describe one member or element of a value that `schemas` describe."""
    found: list[Json] = []
    for schema in schemas:
        if isinstance(key, int):
            leading = schema.get("prefixItems", [])
            found += applying(leading[key] if key < len(leading) else schema.get("items"))
        else:
            others = None if "patternProperties" in schema else schema.get("additionalProperties")
            found += applying(schema.get("properties", {}).get(key, others))
    return found
