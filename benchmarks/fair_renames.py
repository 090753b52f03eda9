"""How well level L2 sees through fair renames, and how often it pairs what is unrelated.

python benchmarks/fair_renames.py [--renames FILE] [--misses] TOOLS...

Each of TOOLS is a crawl, a release or a file of tool lists. Together they hold the servers of
fair_renames.yaml: data/reference, and crawls of finance-calc, todo-txt, char-index and regex from
data/catalogues/wide. Tools and arguments are shuffled, so order is no help.

fair_renames_reworded.yaml, for --renames, has other servers, and tools that are described anew.
"""

import argparse
import itertools
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import yaml

from goldcall.runtime.json_schema import inlined, with_parts
from goldcall.schemas.errors import InputError
from goldcall.schemas.records import Json
from goldcall.schemas.servers import Tool
from goldcall.stages.formats.tool_lists import read_tool_lists
from goldcall.stages.tracks.creation.pairing import pair

RENAMES = Path(__file__).with_suffix(".yaml")
SETTINGS = {
    "all": "with descriptions",
    "tools": "argument descriptions removed",
    "none": "every description removed",
}
SHUFFLES = 5
STRANGERS = {
    "string": ["encoding", "api_key", "language", "output_format", "author"],
    "boolean": ["verbose", "recursive", "case_sensitive", "force", "use_cache"],
    "number": ["timeout", "retries", "page", "seed", "port"],
    "array": ["headers", "columns", "recipients"],
}
"""Optional arguments that do the job of none in these servers."""

Servers = dict[str, list[Tool]]
Outcomes = Iterator[tuple[str, bool]]


def renamed(tool: Tool, new: Json, described: str, rng: random.Random) -> Tool:
    """`described` is a key of SETTINGS."""
    names = new["arguments"]

    def rewrite(node, path):
        if not isinstance(node, dict):
            return node
        dropped = ("title", "properties", *(() if described == "all" else ("description",)))
        own = {key: value for key, value in node.items() if key not in dropped}
        own = with_parts(own, lambda part: rewrite(part, path))
        members = list(node.get("properties", {}).items())
        rng.shuffle(members)
        if "properties" in node:
            own["properties"] = {names[path + k]: rewrite(v, f"{path}{k}.") for k, v in members}
            own["required"] = [names[path + name] for name in node.get("required", [])]
        return own

    def documented(line):
        if line[2] not in names:
            return line[0]
        return f"{line[1]}{names[line[2]]}:{line[3]}" if described == "all" else ""

    description = re.sub(
        r"(?m)^( +)(\w+):(.+)", documented, new.get("description", tool.description)
    )
    return Tool(
        server="made",
        name=new["name"],
        description="" if described == "none" else description,
        input_schema=rewrite(inlined(tool.input_schema), ""),
    )


def made_server(tools: list[Tool], renames: Json, described: str, seed: int) -> list[Tool]:
    rng = random.Random(seed)
    made = [renamed(tool, renames[tool.name], described, rng) for tool in tools]
    return rng.sample(made, len(made))


def found_names(true: list[Tool], made: list[Tool]) -> dict[str, str]:
    return dict(each.split(" -> ") for each in pair(true, made).renames)


def fair(servers: Servers, renames: Json, described: str, *, arguments: bool) -> Outcomes:
    for (server, tools), seed in itertools.product(servers.items(), range(SHUFFLES)):
        found = found_names(tools, made_server(tools, renames[server], described, seed))
        for tool, new in renames[server].items():
            is_right = found.get(tool) == new["name"]
            if not arguments:
                yield f"{tool} -> {found.get(tool)}", is_right
            for path, name in new["arguments"].items() if arguments else ():
                given = found.get(f"{tool}.{path}")
                yield f"{tool}.{path} -> {given}", is_right and given == name


def unrelated_tools(servers: Servers) -> Outcomes:
    for true, made in itertools.permutations(servers.values(), 2):
        pairing = pair(true, made)
        for tool in true:
            carried = pairing.carry(tool.name, {})
            yield f"{tool.name} -> {carried and carried[0]}", carried is None


def sibling_tools(servers: Servers, renames: Json) -> Outcomes:
    """One tool is missing, and another of the same server is extra."""
    for server, tools in servers.items():
        made = made_server(tools, renames[server], "tools", 0)
        for missing, extra in itertools.permutations(tools, 2):
            gone = renames[server][missing.name]["name"]
            true = [each for each in tools if each is not extra]
            given = found_names(true, [each for each in made if each.name != gone])
            yield f"{missing.name} -> {given.get(missing.name)}", missing.name not in given


def unrelated_arguments(servers: Servers, *kept: str) -> Outcomes:
    """An optional argument gives way to a stranger of the same type, with the `kept` keywords."""
    for tool in itertools.chain(*servers.values()):
        for name in (name for name in tool.parameters if name not in tool.required):
            rest = dict(tool.parameters)
            own = rest.pop(name)
            own = {key: own[key] for key in ("type", "anyOf", "items", *kept) if key in own}
            kind = own.get("anyOf", [own])[0].get("type", "").replace("integer", "number")
            for stranger in STRANGERS.get(kind, ()):
                schema = tool.input_schema | {"properties": rest | {stranger: own}}
                found = found_names([tool], [tool.model_copy(update={"input_schema": schema})])
                yield f"{tool.name}.{name} -> {stranger}", not found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tools", nargs="+", type=Path)
    parser.add_argument("--renames", type=Path, default=RENAMES)
    parser.add_argument("--misses", action="store_true", help="list what went wrong")
    options = parser.parse_args()
    renames = yaml.safe_load(options.renames.read_text("utf-8"))
    tools = {tool.id: tool for path in options.tools for tool in read_tool_lists(path)}
    wanted = [f"{server}/{name}" for server in renames for name in renames[server]]
    if lacking := [each for each in wanted if each not in tools]:
        raise InputError(f"{lacking[0]} is in none of the tool lists. Add a crawl of its server.")
    servers = {s: [tools[f"{s}/{name}"] for name in renames[s]] for s in renames}
    measures = {
        f"{what} paired rightly, {words}": fair(servers, renames, key, arguments=what != "tools")
        for key, words in SETTINGS.items()
        for what in ("tools", "arguments")
    }
    measures["tools left alone, against another server"] = unrelated_tools(servers)
    measures["missing tools left alone, beside an extra sibling"] = sibling_tools(servers, renames)
    measures["optional arguments left alone, beside a stranger"] = unrelated_arguments(servers)
    measures["the same, where it has their default"] = unrelated_arguments(servers, "default")
    for title, measure in measures.items():
        outcomes = list(measure)
        right = sum(is_right for _, is_right in outcomes)
        print(f"{title}: {right:,} of {len(outcomes):,} ({right / max(len(outcomes), 1):.1%})")
        if options.misses:
            print("   ", "; ".join(dict.fromkeys(what for what, ok in outcomes if not ok)))


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
