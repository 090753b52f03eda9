"""Operators that keep the request and spoil the gold. Each gives every fault that it can make."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path
from typing import Any

from sqlglot import exp

from faults.samples import Sample
from goldcall.runtime.files import read_yaml
from goldcall.schemas.items import Call
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.arguments import Leaf, is_number, leaves, replaced
from goldcall.stages.checks.sql import parse_sql

CATALOGUE = read_yaml(Path(__file__).with_name("catalogue.yaml"))
DAY = re.compile(r"\d{4}-\d\d-\d\d")
Faults = Iterator[Sample]
_OPPOSITE = {exp.GT: exp.LT, exp.LT: exp.GT, exp.GTE: exp.LTE, exp.LTE: exp.GTE}
_OPPOSITE |= {exp.EQ: exp.NEQ, exp.NEQ: exp.EQ}
_OTHER_EDGE = {exp.GT: exp.GTE, exp.GTE: exp.GT, exp.LT: exp.LTE, exp.LTE: exp.LT}


def values(sample: Sample, tools: Tools) -> Iterator[tuple[int, Leaf]]:
    for index, call in enumerate(sample.calls):
        yield from ((index, leaf) for leaf in leaves(call, tools[call.tool_id]))


def setting(sample: Sample, index: int, leaf: Leaf, value: Any) -> Sample:
    call = sample.calls[index]
    arguments = replaced(call.arguments, leaf.place, value)
    return sample.with_call(index, call.with_arguments(arguments))


def whole(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z0-9_-]){re.escape(name)}(?![A-Za-z0-9_-]|/\w)")


def entities(sample: Sample, tools: Tools) -> Iterator[tuple[int, Leaf, str, dict[str, Any]]]:
    """Each thing on the server that an argument names, with its group."""
    for index, leaf in values(sample, tools):
        found = [
            (index, leaf, name, group)
            for group in CATALOGUE["entities"].get(sample.server, [])
            for name in group["real"]
            if isinstance(leaf.value, str) and whole(name).search(leaf.value)
        ]
        yield from found if parse_sql(leaf.value) else found[:1]


def _other_entities(sample: Sample, tools: Tools, *, mentioned: bool) -> Faults:
    for index, leaf, name, group in entities(sample, tools):
        for other in group["real"]:
            said = other.rpartition("/")[2].replace("_", " ") in sample.situation.said
            if other not in str(sample.calls) and said == mentioned:
                yield setting(sample, index, leaf, whole(name).sub(other, leaf.value))


def another_entity(sample: Sample, tools: Tools) -> Faults:
    return _other_entities(sample, tools, mentioned=False)


def entity_mentioned_in_passing(sample: Sample, tools: Tools) -> Faults:
    return _other_entities(sample, tools, mentioned=True)


def _texts(sample: Sample, tools: Tools, pattern: str) -> Iterator[tuple[int, Leaf, re.Match[str]]]:
    for index, leaf in values(sample, tools):
        if isinstance(leaf.value, str):
            yield from ((index, leaf, match) for match in re.finditer(pattern, leaf.value))


def _spliced(match: re.Match[str], new: object) -> str:
    return f"{match.string[: match.start()]}{new}{match.string[match.end() :]}"


def day_off_by_one(sample: Sample, tools: Tools) -> Faults:
    for index, leaf, match in _texts(sample, tools, DAY.pattern):
        for step in (-1, 1):
            day = date.fromisoformat(match[0]) + timedelta(step)
            yield setting(sample, index, leaf, _spliced(match, day))


def another_week_month_or_year(sample: Sample, tools: Tools) -> Faults:
    for index, leaf, match in _texts(sample, tools, r"(\d{4})-(\d\d)(-\d\d)?"):
        year, month = int(match[1]), int(match[2])
        day = min(match[3], "-28") if match[3] else ""
        others = [f"{year - 1}-{month:02}{day}", f"{year - (month == 1)}-{month - 1 or 12:02}{day}"]
        others += [str(date.fromisoformat(match[0]) - timedelta(7))] if day else []
        yield from (setting(sample, index, leaf, _spliced(match, other)) for other in others)


def another_hour(sample: Sample, tools: Tools) -> Faults:
    for index, leaf, match in _texts(sample, tools, r"^\d\d(?=:\d\d$)"):
        for step in (1, 12):
            yield setting(sample, index, leaf, _spliced(match, f"{(int(match[0]) + step) % 24:02}"))


def count_off_by_one(sample: Sample, tools: Tools) -> Faults:
    for index, leaf in values(sample, tools):
        if is_number(leaf.value):
            yield setting(sample, index, leaf, leaf.value + 1)
    for index, leaf, match in _texts(sample, tools, r"(?<=LIMIT )\d+"):
        yield setting(sample, index, leaf, _spliced(match, int(match[0]) + 1))


def _rewritten(sample: Sample, tools: Tools, kinds: tuple[type, ...], change: Any) -> Faults:
    """The SQL with one node changed, for each node of these kinds."""
    for index, leaf in values(sample, tools):
        tree = parse_sql(leaf.value)
        for place in range(len(list(tree.find_all(*kinds))) if tree else 0):
            copy = tree.copy()
            if change(list(copy.find_all(*kinds))[place]) is not False:
                yield setting(sample, index, leaf, copy.sql(dialect="sqlite"))


def _turned(table: dict[type, type]) -> Any:
    def turn(node: exp.Expr) -> object:
        is_condition = bool(node.find_ancestor(exp.Where, exp.Having) and node.find(exp.Literal))
        other = table[type(node)](this=node.this.copy(), expression=node.expression.copy())
        return is_condition and node.replace(other)

    return turn


def edge_of_range(sample: Sample, tools: Tools) -> Faults:
    return _rewritten(sample, tools, tuple(_OTHER_EDGE), _turned(_OTHER_EDGE))


def condition_inverted(sample: Sample, tools: Tools) -> Faults:
    yield from _rewritten(sample, tools, tuple(_OPPOSITE), _turned(_OPPOSITE))

    def reverse(node: exp.Expr) -> object:
        if not (node.parent.parent.args.get("limit") and node.index == 0):
            return False
        node.set("nulls_first", bool(node.args.get("desc")))
        return node.set("desc", not node.args.get("desc"))

    yield from _rewritten(sample, tools, (exp.Ordered,), reverse)


def condition_dropped(sample: Sample, tools: Tools) -> Faults:
    yield from _rewritten(sample, tools, (exp.Where, exp.Having, exp.Limit), lambda n: n.pop())
    yield from _rewritten(sample, tools, (exp.And,), lambda node: node.replace(node.this))
    yield from _rewritten(sample, tools, (exp.And,), lambda node: node.replace(node.expression))


def argument_dropped(sample: Sample, tools: Tools) -> Faults:
    for index, call in enumerate(sample.calls):
        for name in sorted(call.arguments.keys() - set(tools[call.tool_id].required)):
            rest = {key: value for key, value in call.arguments.items() if key != name}
            yield sample.with_call(index, call.with_arguments(rest))


def list_cut_short(sample: Sample, tools: Tools) -> Faults:
    for index, call in enumerate(sample.calls):
        for name, value in call.arguments.items():
            for place in range(len(value)) if isinstance(value, list) and value[1:] else []:
                rest = value[:place] + value[place + 1 :]
                yield sample.with_call(index, call.with_arguments(call.arguments | {name: rest}))


def values_exchanged(sample: Sample, tools: Tools) -> Faults:
    """Between two parameters of a call, or between one parameter of two calls or list entries."""
    chosen = [(index, leaf) for index, leaf in values(sample, tools) if leaf.name != "repo_path"]
    for (i, one), (j, other) in combinations(chosen, 2):
        same_parent = i == j and one.place[:-1] == other.place[:-1]
        if type(one.value) is not type(other.value) or same_parent == (one.name == other.name):
            continue
        swapped = setting(setting(sample, i, one, other.value), j, other, one.value)
        if _parts(swapped.calls) != _parts(sample.calls):
            yield swapped


def _parts(value: Any) -> Any:
    """The same for answers that differ only in order."""
    if isinstance(value, Call):
        return value.tool, _parts(value.arguments)
    if isinstance(value, dict):
        return sorted((name, _parts(member)) for name, member in value.items())
    return sorted(str(_parts(each)) for each in value) if isinstance(value, list) else value


def literals_exchanged(sample: Sample, tools: Tools) -> Faults:
    for index, leaf in values(sample, tools):
        tree = parse_sql(leaf.value)
        for i, j in combinations(range(len(list(tree.find_all(exp.Literal))) if tree else 0), 2):
            copy = tree.copy()
            found = list(copy.find_all(exp.Literal))
            one, other = found[i], found[j]
            is_format = "%Y" in one.name + other.name or one.find_ancestor(exp.In, exp.Or)
            if one.is_string == other.is_string and one.name != other.name and not is_format:
                one.args["this"], other.args["this"] = other.name, one.name
                yield setting(sample, index, leaf, copy.sql(dialect="sqlite"))


def value_in_sibling_parameter(sample: Sample, tools: Tools) -> Faults:
    for index, call in enumerate(sample.calls):
        tool = tools[call.tool_id]
        optional = [name for name in tool.parameters if name not in tool.required]
        for given in (name for name in optional if name in call.arguments):
            for other in (name for name in optional if name not in call.arguments):
                if tool.parameters[given].get("type") == tool.parameters[other].get("type"):
                    moved = {other if k == given else k: v for k, v in call.arguments.items()}
                    yield sample.with_call(index, call.with_arguments(moved))


def call_dropped(sample: Sample, tools: Tools) -> Faults:
    for index in range(len(sample.calls) if sample.calls[1:] else 0):
        yield sample.answered(sample.calls[:index] + sample.calls[index + 1 :])


def look_alike(sample: Sample, tools: Tools) -> Faults:
    for index, call in enumerate(sample.calls):
        for name in CATALOGUE["wrong_tools"].get(call.tool, []):
            other = tools[f"{call.server}/{name}"]
            known = _carried(call, tools) | call.arguments
            if name in ("read_query", "append_insight"):
                known["query"] = _carried(call, tools)["query"]
            arguments = {key: known[key] for key in other.required if key in known}
            yield sample.with_call(index, Call(server=call.server, tool=name, arguments=arguments))


def _carried(call: Call, tools: Tools) -> dict[str, Any]:
    """What someone who took the wrong tool would give its parameters."""
    chosen = [leaf for leaf in leaves(call, tools[call.tool_id]) if leaf.name != "repo_path"]
    texts = [leaf.value for leaf in chosen if isinstance(leaf.value, str)]
    first, last = (texts[0], texts[-1]) if texts else ("", "")
    tree = parse_sql(first)
    table = tree.find(exp.Table).name if tree and tree.find(exp.Table) else first or "customers"
    where = tree.args.get("where") if tree else None
    select = f"SELECT * FROM {table} {where.sql() if where else ''}".strip()
    people = [text for text in texts if text.istitle() and " " not in text]
    named = ("target", "revision", "branch_name", "message", "timezone", "target_timezone")
    return dict.fromkeys(named, last) | {
        "path": call.arguments.get("destination") or first or f"/workspace/{call.server}",
        "content": last if last != first and "/" not in last else "",
        "source_timezone": "UTC",
        "time": "12:00",
        "branch_type": "local",
        "table_name": table,
        "query": select if call.server == "sqlite" else first,
        "insight": first,
        "names": people,
        "entityNames": people[:1],
        "entities": [{"name": first, "entityType": "topic", "observations": []}],
        "observations": [{"entityName": first, "contents": [last]}],
    }
