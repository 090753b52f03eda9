"""A call's arguments as its schema sees them: validity, normal form, and single values."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from goldcall.runtime.json_schema import applying, child, flattened, inlined, parts_at
from goldcall.runtime.servers.observers import name_words
from goldcall.schemas.items import Call, Fault, Reason, Situation
from goldcall.schemas.records import Json, to_json
from goldcall.schemas.servers import VIRTUAL_ROOT, Tool
from goldcall.stages.checks.words import find

Place = tuple[str | int, ...]
ROOT = re.compile(rf"^{VIRTUAL_ROOT}/[\w-]+(/|$)")
_EXAMPLE_KEY = re.compile(r'[{,]\s*"([\w-]+)"\s*:')
_SAY_NOTHING = ("type", "$schema", "title", "description")
_REMARK = re.compile(r"\b(note|comment|reason|detail|remark|summary|message)s?$")


@dataclass(frozen=True)
class Leaf:
    place: Place
    value: Any
    schema: Json

    @property
    def name(self) -> str:
        return next(key for key in reversed(self.place) if isinstance(key, str))

    @property
    def name_words(self) -> set[str]:
        return set(name_words(self.name).split())


@lru_cache(maxsize=4096)
def _read_schema(text: str) -> Json:
    return flattened(inlined(json.loads(text)))


def _declared(tool: Tool) -> str:
    """Some SDKs list a union of shapes as an empty object, and only the examples tell the names."""
    schema = tool.input_schema
    is_blank = not any(value for key, value in schema.items() if key not in _SAY_NOTHING)
    if not is_blank or "additionalProperties" in schema:
        return tool.schema_text
    names: Json = {name: {} for name in _EXAMPLE_KEY.findall(tool.description)}
    return json.dumps(schema | {"properties": names}) if names else tool.schema_text


def schema_of(tool: Tool) -> Json:
    """Shared between callers, who must not change it."""
    return _read_schema(_declared(tool))


def check_schema(call: Call, tool: Tool) -> Fault | None:
    """Undeclared arguments fail too, since servers ignore them in silence."""
    from goldcall.runtime.schema_check import violation  # Slow to import, and often not needed.

    problem = next(_undeclared(call.arguments, _branches(_declared(tool)), top=True), None)
    problem = problem or violation(call.arguments, tool.schema_text)
    return Fault(reason=Reason.SCHEMA, detail=f"{tool.name}: {problem}") if problem else None


@lru_cache(maxsize=4096)
def _branches(text: str) -> list[Json]:
    return applying(inlined(json.loads(text)))


def _is_open(schema: Json) -> bool:
    others = schema.get("additionalProperties", False)
    return others not in (False, None) or bool(schema.get("patternProperties"))


def is_undeclared(name: str, schema: Json, *, top: bool) -> bool:
    """An inner object with no members on record may hold anything; a tool with none takes none."""
    declared = schema.get("properties") or {}
    is_named = name in declared or name in (schema.get("required") or [])
    return bool(declared or top) and not is_named and not _is_open(schema)


def _is_any_object(branch: Any) -> bool:
    members = flattened(branch)
    return members.get("type") == "object" and members.keys().isdisjoint(("properties", "required"))


def _undeclared(value: Any, schemas: list[Json], *, top: bool = False) -> Iterator[str]:
    """A name counts as declared where any branch declares it."""
    if isinstance(value, list):
        for index, element in enumerate(value):
            yield from _undeclared(element, parts_at(schemas, index))
    elif isinstance(value, dict):
        choices = (b for each in schemas for key in ("anyOf", "oneOf") for b in each.get(key, []))
        declared: Json = {name: {} for each in schemas for name in each.get("properties", {})}
        gather = {
            "properties": declared,
            "required": [name for each in schemas for name in each.get("required", [])],
            "additionalProperties": any(map(_is_open, schemas))
            or (not top and any(map(_is_any_object, choices))),
        }
        for name, member in value.items():
            if is_undeclared(name, gather, top=top):
                yield f"{name!r} is not an argument; there are {', '.join(declared) or 'none'}"
            yield from _undeclared(member, parts_at(schemas, name))


def _plain(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def normalised(value: Any, schema: Json) -> Any:
    """Without defaults and optional nulls, and with 12.0 as 12."""
    if isinstance(value, list):
        return [normalised(element, child(schema, index)) for index, element in enumerate(value)]
    if not isinstance(value, dict):
        return _plain(value)
    kept = {}
    for name, member in value.items():
        member_schema = child(schema, name)
        normal = normalised(member, member_schema)
        default = normalised(member_schema.get("default"), member_schema)
        # As text, because Python holds True equal to 1.
        is_default = to_json(normal, sort=True) == to_json(default, sort=True)
        if name in (schema.get("required") or []) or not is_default:
            kept[name] = normal
    return kept


def leaves(call: Call, tool: Tool) -> list[Leaf]:
    """Each single value that the caller chose."""

    def walk(value: Any, schema: Json, place: Place) -> Iterator[Leaf]:
        if isinstance(value, dict | list):
            for key, member in value.items() if isinstance(value, dict) else enumerate(value):
                yield from walk(member, child(schema, key), (*place, key))
        elif value is not None:
            yield Leaf(place, value, schema)

    schema = schema_of(tool)
    return list(walk(normalised(call.arguments, schema), schema, ()))


def replaced(value: Any, place: Place, new: Any) -> Any:
    if not place:
        return new
    copy = value.copy()
    copy[place[0]] = replaced(value[place[0]], place[1:], new)
    return copy


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_prose(value: Any) -> bool:
    return isinstance(value, str) and len(re.findall(r"\S+", value)) >= 3


def remarks(call: Call, gold: Sequence[Call]) -> dict[str, str]:
    """Words in arguments that the gold's calls to this tool leave out, such as a closing note.

    They may be harmless or made up, so code neither passes nor fails a write for them.
    """
    twins = [each for each in gold if each.tool_id == call.tool_id]
    return {
        name: value
        for name, value in call.arguments.items()
        if twins and not any(each.arguments.get(name) for each in twins)
        if isinstance(value, str) and value.strip()
        if is_prose(value) or _REMARK.search(name_words(name))
    }


def is_setting(leaf: Leaf, situation: Situation) -> bool:
    """A value that the context fixes, such as the repository's path: the request need not."""
    value = leaf.value
    if not isinstance(value, str):
        return False
    if ROOT.sub("", value) in ("", ".", "./") or value == situation.timezone:
        return True
    is_identifier = bool(re.search(r"[\d/@]", value)) and not is_prose(value)
    return is_identifier and bool(find(value.rstrip("/"), situation.context))
