"""Level L2: pair a made server's tools and arguments with the true ones, and score the match.

A paired argument counts 1 where it fits. One that fits only because it, or its elements, have no
type counts a half. The true members of a free-form object count as missed. Neither is a fault,
since every true call is taken.
"""

import re
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from goldcall.schemas.records import Json
from goldcall.schemas.servers import Tool
from goldcall.stages.tracks.creation.pairing_evidence import (
    MAX_ARGUMENTS,
    MAX_TEXT,
    MAX_TOOLS,
    Argument,
    pair_arguments,
    pair_tools,
)
from goldcall.stages.tracks.creation.pairing_forms import MAX_DEPTH, Form, Forms

UNTYPED_CREDIT = 0.5
MAX_COMPARED = 50_000
"""Values and arguments in one pair of tools. Two schemas that both recur can meet in many ways."""
MAX_BY_MEANING = 2_000
"""Renamed made arguments, over all tools, after which only equal names pair."""
MAX_SHOWN = 80


@dataclass(eq=False)
class _Route:
    """How the keys inside one value are renamed. It may lead back to itself."""

    members: dict[str, tuple[str, "_Route"]] = field(default_factory=dict)
    elements: "_Route | None" = None
    others: "_Route | None" = None


@dataclass(frozen=True)
class Pairing:
    tool_f1: float
    argument_f1: float
    faults: list[str]
    """What keeps L2 from being whole, under the true names."""
    renames: list[str]
    _routes: dict[str, tuple[str, _Route]] = field(default_factory=dict, repr=False, compare=False)

    @property
    def schema_f1(self) -> float:
        return (self.tool_f1 + self.argument_f1) / 2

    def carry(self, tool: str, arguments: Json) -> tuple[str, Json] | None:
        """A true call under the made names. None where the tool has no counterpart."""
        if tool not in self._routes:
            return None
        name, route = self._routes[tool]
        return name, _carried(arguments, route)

    def covers(self, tool: str, arguments: Json) -> bool:
        """Whether the tool and each of these arguments have a counterpart."""
        return tool in self._routes and _is_covered(arguments, self._routes[tool][1], top=True)


def pair(true: list[Tool], made: list[Tool]) -> Pairing:
    pairs, tally, routes = pair_tools(true, made), _Tally(), {}
    for i, tool in sorted(enumerate(true), key=lambda each: each[1].name):
        if i not in pairs:
            tally.faults.append(f"{_shown(tool.name)}: no tool does this job")
            tally.arguments += _count(tool)
            continue
        other = made[pairs[i]]
        if other.name != tool.name:
            tally.renames.append(f"{tool.name} -> {_shown(other.name)}")
        routes[tool.name] = other.name, _Comparison(tool, other, tally).route()
    extra = [made[j] for j in set(range(len(made))) - set(pairs.values())]
    # Of a flood of extra tools, the nested arguments are not read.
    tally.arguments += sum(
        _count(t) if len(extra) <= MAX_TOOLS else len(t.parameters) for t in extra
    )
    tool_f1 = _f1(len(pairs), len(true) + len(made))
    return Pairing(tool_f1, _f1(tally.credit, tally.arguments), tally.faults, tally.renames, routes)


def _f1(matched: float, on_both_sides: int) -> float:
    return 2 * matched / on_both_sides if on_both_sides else 1.0


def _count(tool: Tool) -> int:
    forms = Forms(tool)
    return forms.count(forms.root)


def _shown(name: str) -> str:
    text = "".join(each if each.isprintable() else "?" for each in name[:MAX_SHOWN])
    return text + "..." * (len(name) > MAX_SHOWN)


def _carried(value: Any, route: _Route | None) -> Any:
    if route is None or not isinstance(value, list | dict):
        return value
    # A value of the wrong shape is renamed all the same, so that only its shape is wrong.
    if isinstance(value, list):
        return [_carried(each, route.elements or route) for each in value]
    if not route.members and not route.others and route.elements:
        route = route.elements
    taken = {name for name, _ in route.members.values()}
    carried = {}
    for key, member in value.items():
        name, inner = route.members.get(key, (key, route.others))
        if key not in route.members:
            # It stays unknown to the server, as it was, and does not pass for another argument.
            while name in taken or (name != key and name in value):
                name += "_"
            taken.add(name)
        carried[name] = _carried(member, inner)
    return carried


def _is_covered(value: Any, route: _Route | None, *, top: bool = False) -> bool:
    if route is None or not isinstance(value, list | dict):
        return True
    if isinstance(value, list):
        return all(_is_covered(each, route.elements or route) for each in value)
    if not (top or route.members):
        return True  # Its keys are the caller's data.
    members = route.members
    return all(key in members and _is_covered(v, members[key][1]) for key, v in value.items())


@dataclass
class _Tally:
    credit: float = 0
    arguments: int = 0
    """The true and the made together."""
    by_meaning: int = 0
    faults: list[str] = field(default_factory=list)
    renames: list[str] = field(default_factory=list)


class _Comparison:
    """Of the arguments of one pair of tools. Two objects that meet again are compared once."""

    def __init__(self, true: Tool, made: Tool, tally: _Tally) -> None:
        self._tools, self._tally = (true, made), tally
        self._true, self._made = Forms(true), Forms(made)
        self._routes: dict[tuple[Form, Form], _Route] = {}
        self._objects: dict[tuple[int, int], _Route] = {}
        self._waiting: deque[tuple[Form, Form, str]] = deque()

    def route(self) -> _Route:
        root = self._route(self._true.root, self._made.root, self._tools[0].name)
        before = self._tally.arguments
        while self._waiting:
            if len(self._routes) + self._tally.arguments - before > MAX_COMPARED:
                self._tally.faults.append(
                    f"{self._tools[0].name}: the schema is too large to compare"
                )
                break
            self._compare(*self._waiting.popleft())
        return root

    def _route(self, true: Form, made: Form, place: str) -> _Route:
        if (true, made) not in self._routes:
            self._routes[true, made] = _Route()
            self._waiting.append((true, made, place))
        return self._routes[true, made]

    def _compare(self, true: Form, made: Form, place: str) -> None:
        route = self._routes[true, made]
        if true.elements or made.elements:
            inner = self._true.of(true.elements), self._made.of(made.elements)
            route.elements = self._route(*inner, place)
        if isinstance(true.others, dict):
            route.others = self._route(
                self._true.of(true.others), self._made.of(made.others), place
            )
        first = self._objects.setdefault((id(true.members), id(made.members)), route)
        if first is not route:
            route.members = first.members
        elif not (true.members or true.others is False or true is self._true.root):
            return  # The true schema leaves the members unsaid, so only the tests can fault them.
        elif made.members or made.others is False or made is self._made.root:
            self._compare_members(true, made, place, route)
        else:
            self._tally.arguments += self._true.count(Form(members=true.members))

    def _compare_members(self, true: Form, made: Form, place: str, route: _Route) -> None:
        tally = self._tally
        wanted = _arguments(true, self._true, self._tools[0])
        given = _arguments(made, self._made, self._tools[1])
        pairs = pair_arguments(wanted, given, by_meaning=tally.by_meaning < MAX_BY_MEANING)
        if lacking := len(true.members.keys() - made.members.keys()):
            tally.by_meaning += min(len(given), lacking + MAX_ARGUMENTS)
        tally.arguments += len(wanted) + len(given)
        for i, argument in sorted(enumerate(wanted), key=lambda each: each[1].name):
            path = f"{place}.{argument.name}"[:MAX_TEXT]
            if i not in pairs:
                tally.arguments += self._true.count(argument.form)
                tally.faults.append(f"{path}: no argument takes this")
                continue
            other = given[pairs[i]]
            if other.name != argument.name:
                tally.renames.append(f"{path} -> {_shown(other.name)}")
            self._credit(argument, other, path)
            route.members[argument.name] = other.name, self._route(argument.form, other.form, path)
        extra = [given[j] for j in set(range(len(given))) - set(pairs.values())]
        unpaired = Form(members={each.name: made.members[each.name] for each in extra})
        tally.arguments += self._made.count(unpaired) - len(extra)
        if needless := sorted(each.name for each in extra if each.required):
            names = ", ".join(map(_shown, needless[:5])) + ", ..." * (len(needless) > 5)
            tally.faults.append(f"{place}: requires {names}, which the true tool does not take")

    def _credit(self, argument: Argument, other: Argument, path: str) -> None:
        credit, fault = self._fit(argument.form, other.form)
        if other.required and not argument.required:
            fault = f"{fault}, and be optional" if fault else "must be optional"
        if fault:
            self._tally.faults.append(f"{path}: {fault}")
        else:
            self._tally.credit += credit

    def _fit(self, true: Form, made: Form) -> tuple[float, str]:
        for depth in range(MAX_DEPTH):
            must = "its elements must take" if depth else "must take"
            if made.types is None:
                return 1 if true.types is None else UNTYPED_CREDIT, ""
            if true.types is None or not true.kinds <= made.kinds:
                return 0, f"{must} {_types(true)}, but takes {_types(made)}"
            if true.choices and made.choices is not None and (lost := true.choices - made.choices):
                return 0, f"{must} {_shown(', '.join(sorted(lost)))} too"
            if "array" not in true.kinds:
                break
            true, made = self._true.of(true.elements), self._made.of(made.elements)
        return 1, ""


def _types(form: Form) -> str:
    return "any type" if form.types is None else " or ".join(sorted(form.kinds)) or "no value"


def _arguments(form: Form, forms: Forms, tool: Tool) -> list[Argument]:
    # FastMCP leaves a docstring's "name: meaning" lines in the tool's description.
    line = r"(?m)^[ \t*-]{0,12}(?::param )?`?(\w+)`?(?: \([^)\n]{0,60}\))?: +(.+)"
    documented = dict(re.findall(line, tool.description[: 10 * MAX_TEXT]))
    found = []
    for position, (name, schema) in enumerate(form.members.items()):
        member = forms.of(schema)
        description = (member.description or documented.get(name, ""))[:MAX_TEXT]
        found.append(Argument(name, member, name in form.required, position, description))
    return found
