"""Level 1: does the server start, and is its tool list valid MCP?"""

import re
from collections import Counter

from goldcall.runtime.prompts import shorten
from goldcall.runtime.schema_check import schema_fault
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.errors import InfrastructureFailure
from goldcall.schemas.records import Json, Record, to_json
from goldcall.schemas.servers import Tool, World
from goldcall.stages.tracks.creation.running import told_of

MAX_TOOLS, MAX_CHARACTERS = 500, 1_000_000
_NAME = re.compile(r"[A-Za-z0-9_.-]{1,128}")


class Listing(Record):
    failure: str = ""
    """Why it did not start, or gave no list."""
    tools: list[Tool] = []
    lapses: dict[str, str] = {}
    """An example of each kind of invalid MCP."""


async def listing_of(servers: Servers, name: str, world: World) -> Listing:
    async def look() -> Listing:
        try:
            async with servers.runners[name].fresh_state(world) as session:
                listed = await session.list_tools()
        except InfrastructureFailure as error:
            if not servers.is_under_test:
                raise
            return Listing(failure=told_of(error))
        if len(listed) > MAX_TOOLS or len(to_json(listed)) > MAX_CHARACTERS:
            most = f"{MAX_TOOLS} tools, or {MAX_CHARACTERS:,} characters"
            return Listing(failure=f"its tool list has more than {most}")
        tools = {
            each["name"]: Tool(
                server=name,
                name=each["name"],
                description=each.get("description", ""),
                input_schema=each["input_schema"],
                runnable=True,
                repeatable=True,
            )
            for each in listed
        }
        lapses = _lapses(listed)
        if session.printed_junk:
            lapses["stdout"] = "it prints text that is not MCP on stdout"
        return Listing(tools=list(tools.values()), lapses=lapses)

    return await servers.once(name, {"listing": world}, Listing, look)


def _lapses(listed: list[Json]) -> dict[str, str]:
    lapses = {} if listed else {"no_tools": "it lists no tools"}
    uses = Counter(each["name"] for each in listed)
    for each in listed:
        name, schema = shorten(each["name"], 130), each["input_schema"]
        if uses[each["name"]] > 1:
            lapses.setdefault("same_name", f"two tools are named {name!r}")
        if not _NAME.fullmatch(each["name"]):
            lapses.setdefault("name", f"{name!r} is not 1 to 128 letters, digits, _, . or -")
        fault = (
            schema_fault(schema) if schema.get("type") == "object" else 'its type is not "object"'
        )
        if fault:
            lapses.setdefault("schema", f"the input schema of {name!r}: {shorten(fault, 200)}")
    return lapses
