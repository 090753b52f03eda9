"""See a server's state through its own tools, for state that is in no file of the workspace."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from goldcall.schemas.errors import ProtocolError
from goldcall.schemas.items import Call
from goldcall.schemas.servers import Tool

if TYPE_CHECKING:
    from goldcall.runtime.servers.session import Session

RESOURCES_OBSERVED = 10
MAX_OBSERVERS = 8
READS = re.compile(r"(list|get|read|search|find|show|describe|view|count|open|look ?up)\b")
WRITES = re.compile(
    r"(create|add|append|write|save|insert|delete|remove|update|set|edit|move|rename|put|post"
    r"|send|cancel|drop|clear|reset|mark) "
)
_ABOUT = re.compile(r"(open|fetch|retrieve|inspect) (\w+ )*(details?|info|history|status)")
FOLDER_PARAMETER = re.compile(r"(?i)(repo|dir|folder|root|project)")


@lru_cache(maxsize=20_000)
def name_words(name: str) -> str:
    """`getUserName`, `get_user_name` and `get-user.name` all give "get user name"."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+", name)).lower()


def is_write(tool: Tool) -> bool:
    if tool.read_only is not None:
        return not tool.read_only
    # With no hint, `add_note` is taken to write, and a bare `add` may be arithmetic.
    return bool(WRITES.match(name_words(tool.name)))


def sounds_like_a_read(name: str) -> bool:
    """Such as `get_ticket` and `jira_search`, but not `find_and_delete` or `open_ticket`."""
    whole = name_words(name)
    words = [word for word in whole.split() if word != "open"]
    says_so = any(map(READS.fullmatch, words)) or bool(_ABOUT.fullmatch(whole))
    return says_so and not any(WRITES.match(f"{w} ") for w in words)


def observers(tools: list[Tool], writes: list[Call], root: str) -> list[Call]:
    """Reads that need no arguments but those of the writes."""
    found: dict[str, Call] = {}
    # Where some tools are marked as reads, an unmarked `get_` may well leave a trace.
    goes_by_name = not any(tool.read_only for tool in tools)
    for tool in tools:
        guessed = goes_by_name and tool.read_only is None and READS.match(name_words(tool.name))
        if not ((tool.read_only or guessed) and tool.repeatable):
            continue
        for write in writes:
            known = {name: root for name in tool.required if FOLDER_PARAMETER.match(name)}
            known |= {name: v for name, v in write.arguments.items() if name in tool.required}
            if len(known) == len(tool.required) and tool.name != write.tool:
                call = Call(server=tool.server, tool=tool.name, arguments=known)
                found[str(call)] = call
    return sorted(found.values(), key=lambda call: -len(call.arguments))[:MAX_OBSERVERS]


async def observe(session: Session, reads: list[Call]) -> dict[str, str]:
    seen = await session.read_resources(await session.list_resources(RESOURCES_OBSERVED))
    for call in reads:
        # Its arguments are guessed, and a server may throw on them.
        with suppress(ProtocolError):
            seen[str(call)], _ = await session.call(call.tool, call.arguments)
    return seen
