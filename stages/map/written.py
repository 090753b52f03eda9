"""Scenarios from a map file, such as those that come with the catalogue."""

import re
from collections.abc import Collection
from typing import Any, get_args

from goldcall.runtime.files import parse_as, read_yaml, suggestion
from goldcall.schemas.errors import InputError
from goldcall.schemas.items import Call
from goldcall.schemas.records import Json, map_strings
from goldcall.schemas.scenarios import (
    FROM_FILE,
    Example,
    MapFile,
    Scenario,
    ScenarioType,
    WrittenScenario,
)
from goldcall.schemas.servers import Server, Tool

_SLOT = re.compile(r"\$([1-9])")


def is_extended(server: Server) -> bool:
    path = server.folder / str(server.options.map)
    return parse_as(MapFile, read_yaml(path), path).extend


def read_scenarios(
    server: Server, tools: list[Tool], gone: Collection[str] = ()
) -> tuple[dict[str, list[str]], list[Scenario]]:
    """A tool that is `gone` since the last release is no typing error, and is passed over."""
    path = server.folder / str(server.options.map)
    written = parse_as(MapFile, read_yaml(path), path)
    names = [tool.name for tool in tools]
    scenarios = []
    for name, entry in written.tools.items():
        mentioned = [name, *entry.look_alikes]
        for type_ in get_args(ScenarioType):
            for each in getattr(entry, type_):
                mentioned += [each.neighbour or name, *each.found_by, *(t for t, _ in each.also)]
                place = f"{path}: tools.{name}.{type_}, {each.goal!r}"
                if (type_ == "other_tool") != bool(each.neighbour):
                    raise InputError(f"{place}: give `neighbour` for other_tool, and only there.")
                if type_ == "lookup" and not (each.missing and each.found_by):
                    raise InputError(
                        f"{place}: give `missing`, the parameter that takes the id, and "
                        "`found_by`, the tools that find it."
                    )
                if each.found_by and type_ not in ("lookup", "missing_info"):
                    raise InputError(f"{place}: `found_by` is only for lookup and missing_info.")
                calls = type_ in ("trigger", "other_tool")
                tool = (each.neighbour or name) if calls else None
                scenarios.append(
                    Scenario(
                        **each.model_dump(
                            exclude={"vocabulary", "facts", "rows", "arguments", "also"}
                        ),
                        server=server.name,
                        tool=name,
                        type=type_,
                        boundary=entry.boundary,
                        vocabulary=each.vocabulary
                        + ("" if type_ == "no_tool" else f" {written.vocabulary}"),
                        examples=[_example(each, row, server, tool, place) for row in each.rows],
                        origin=FROM_FILE,
                    )
                )
        if unknown := [each for each in mentioned if each not in (*names, *gone)]:
            raise InputError(
                f"{path}: tools.{name}: server {server.name!r} has no tool {unknown[0]!r}. "
                f"{suggestion(unknown[0], names)}"
            )
    look_alikes = {
        name: [other for other in entry.look_alikes if other in names]
        for name, entry in written.tools.items()
    }
    return look_alikes, [s for s in scenarios if {s.tool, s.neighbour or s.tool} <= set(names)]


def _example(
    written: WrittenScenario, row: list[Any], server: Server, tool: str | None, place: str
) -> Example:
    def fill(text: str) -> Any:
        if whole := _SLOT.fullmatch(text):
            return row[int(whole[1]) - 1]
        filled = _SLOT.sub(lambda slot: str(row[int(slot[1]) - 1]), text)
        return filled.replace("${workspace}", server.root)

    def call(name: str, arguments: Json) -> Call:
        return Call(server=server.name, tool=name, arguments=map_strings(arguments, fill))

    try:
        return Example(
            facts=[(label, str(row[number])) for number, label in enumerate(written.facts)],
            call=call(tool, written.arguments) if tool else None,
            also=[call(name, arguments) for name, arguments in written.also],
        )
    except IndexError:
        raise InputError(f"{place}: the row {row} is too short. Give each fact a value.") from None
