"""What a schema takes, read as a graph, so that a `$ref` that recurs or fans out costs nothing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from goldcall.runtime.json_schema import json_types
from goldcall.runtime.schema_drafts import modern
from goldcall.schemas.records import Json, to_json
from goldcall.schemas.servers import Tool

MAX_VALUES = 20_000
MAX_DEPTH = 100
MAX_SEARCHES = 20
"""References by anchor or address: each may cost a search of the whole schema."""
MAX_BRANCHES = 32
MAX_WORK = 100_000
"""Schemas read, and members and choices merged, after which the rest is taken to be untyped."""
_TYPE_OF = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array"}


@dataclass(frozen=True, eq=False)
class Form:
    """Members and elements are kept as schemas, which `Forms.of` reads when they are wanted."""

    types: frozenset[str] | None = None
    """None where any will do."""
    choices: frozenset[str] | None = None
    description: str = ""
    default: str | None = None
    members: Json = field(default_factory=dict)
    required: frozenset[str] = frozenset()
    elements: Any = None
    others: Any = None
    """The schema of the members that have no name on record."""

    @property
    def kinds(self) -> frozenset[str]:
        """The types, less null, and with an integer as a number. Empty where none is named."""
        return frozenset("number" if t == "integer" else t for t in self.types or ()) - {"null"}


ANYTHING = Form()


class _Join(dict[str, Any]):
    """An `anyOf` or `allOf` of what several branches say of one member."""


class Forms:
    """Those of one tool. Of a schema past the limits, only the top level's types are read."""

    def __init__(self, tool: Tool) -> None:
        schema = modern(tool.input_schema if _is_modest(tool.input_schema) else _outline(tool))
        self._targets = schema.get("$defs", {})
        self._known: dict[int, tuple[Json, Form]] = {}
        self._joins: dict[tuple[str, frozenset[int]], Json] = {}
        self._work = 0
        self.root = self.of(schema)

    def of(self, node: Any, depth: int = 0) -> Form:
        if not isinstance(node, dict) or depth > MAX_DEPTH:
            return ANYTHING
        if id(node) not in self._known:
            if self._work > MAX_WORK:
                return ANYTHING
            self._work += 1
            # This stands in where a schema is one of its own branches. The node keeps its id alive.
            self._known[id(node)] = node, ANYTHING
            self._known[id(node)] = node, self._read(node, depth + 1)
        return self._known[id(node)][1]

    def _read(self, node: Json, depth: int) -> Form:
        def read(branches: list[Any]) -> list[Form]:
            return [self.of(each, depth) for each in branches[:MAX_BRANCHES]]

        target = [self._targets[node["$ref"].rpartition("/")[2]]] if "$ref" in node else []
        elements = self._joined("anyOf", [*node.get("prefixItems", ()), node.get("items") or None])
        parts = [_own(node, elements), *read([*target, *node.get("allOf", [])])]
        parts += [self._either(read(node[key])) for key in ("anyOf", "oneOf") if key in node]
        return self._merged("allOf", [each for each in parts if vars(each) != vars(ANYTHING)])

    def _either(self, branches: list[Form]) -> Form:
        forms = [each for each in branches if each.types != frozenset({"null"})]
        return self._merged("anyOf", forms or branches)

    def _merged(self, keyword: str, branches: list[Form]) -> Form:
        forms = list(dict.fromkeys(branches))
        if len(forms) <= 1:
            return forms[0] if forms else ANYTHING
        self._work += sum(len(f.members) + len(f.required) + len(f.choices or ()) for f in forms)
        if self._work > MAX_WORK:
            return ANYTHING
        objects = list({id(each.members): each.members for each in forms if each.members}.values())
        # One object stays the same object, which is how a recurring one is known again.
        members = objects[0] if len(objects) == 1 else {}
        if len(objects) > 1:
            for name in dict.fromkeys(name for each in objects for name in each):
                members[name] = self._joined(keyword, (each.get(name) for each in objects))
        needs = [each.required for each in forms if each.types is None or "object" in each.types]
        allowed, needed = (_common, _union) if keyword == "allOf" else (_union, _common)
        return Form(
            types=allowed([each.types for each in forms]),
            choices=allowed([each.choices for each in forms]),
            description=next((each.description for each in forms if each.description), ""),
            default=next((each.default for each in forms if each.default), None),
            members=members,
            required=needed(needs) or frozenset(),
            elements=self._joined(keyword, (each.elements for each in forms)),
            others=self._joined(keyword, (each.others for each in forms)),
        )

    def _joined(self, keyword: str, schemas: Iterable[Any]) -> Any:
        """The same schemas give the same node, or a union that recurs would never end."""
        given = [each for each in schemas if each is not None]
        nested = (
            each[keyword] if isinstance(each, _Join) and keyword in each else [each]
            for each in given
        )
        parts = {id(part): part for each in nested for part in each}
        if len(parts) <= 1:
            return next(iter(parts.values()), None)
        key = keyword, frozenset(parts)
        return self._joins.setdefault(key, _Join({keyword: list(parts.values())}))

    def count(self, form: Form) -> int:
        """The arguments inside it at any depth. An object that is used twice counts once."""
        seen, waiting, objects = {form}, [form], set()
        total = 0
        while waiting:
            each = waiting.pop()
            inner = [each.elements, each.others]
            if id(each.members) not in objects:
                objects.add(id(each.members))
                total += len(each.members)
                inner += each.members.values()
            fresh = [new for new in dict.fromkeys(map(self.of, inner)) if new not in seen]
            seen.update(fresh)
            waiting += fresh
        return total


def _is_modest(schema: Json) -> bool:
    level: list[Any] = [schema]
    values = searches = 0
    for _ in range(MAX_DEPTH):
        level = list(islice(_inside(level), MAX_VALUES + 1))
        values += len(level)
        searches += sum(map(_needs_search, level))
        if values > MAX_VALUES or searches > MAX_SEARCHES:
            return False
        if not level:
            return True
    return False


def _inside(values: list[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, dict | list):
            yield from value.values() if isinstance(value, dict) else value


def _needs_search(node: Any) -> bool:
    if not isinstance(node, dict):
        return False
    references = (node.get(key) for key in ("$ref", "$dynamicRef", "$recursiveRef"))
    is_scope = isinstance(node.get("$id", node.get("id")), str)
    return is_scope or any(isinstance(r, str) and not r.startswith("#/") for r in references)


def _outline(tool: Tool) -> Json:
    def typed(member: Any) -> Json:
        named = member.get("type") if isinstance(member, dict) else None
        return {"type": named} if isinstance(named, str) else {}

    members = {name: typed(member) for name, member in tool.parameters.items()}
    return {"properties": members, "required": tool.required}


def _own(node: Json, elements: Any) -> Form:
    values = [node["const"]] if "const" in node else node.get("enum")
    types = json_types({"type": node.get("type")})
    if not types and values:
        types = {"null" if v is None else _TYPE_OF.get(type(v), "object") for v in values}
    if not types and "properties" in node:
        types = {"object"}
    return Form(
        types=frozenset(types | {"integer"} if "number" in types else types) or None,
        choices=frozenset(_text(v) for v in values if v is not None) if values else None,
        description=node.get("description", ""),
        default=_text(node["default"]) if node.get("default") is not None else None,
        members=node.get("properties", {}),
        required=frozenset(node.get("required", ())),
        elements=elements,
        others=node.get("additionalProperties"),
    )


def _text(value: Any) -> str:
    return to_json(int(value) if isinstance(value, float) and value.is_integer() else value)


def _union(sets: Sequence[frozenset[str] | None]) -> frozenset[str] | None:
    return None if None in sets else frozenset[str]().union(*filter(None, sets))


def _common(sets: Sequence[frozenset[str] | None]) -> frozenset[str] | None:
    given = [each for each in sets if each is not None]
    return frozenset.intersection(*given) if given else None
