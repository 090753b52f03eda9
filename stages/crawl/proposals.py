"""Why tools may not run, and the settings that would let them. Only the user can confirm those."""

import json
from collections.abc import Iterator

from goldcall.runtime.servers.observers import sounds_like_a_read
from goldcall.schemas.errors import InputError
from goldcall.schemas.servers import CrawledServer, HeldBack

MOST_NAMED, MOST_SERVERS_NAMED = 40, 10
CAUSES: dict[HeldBack, str] = {
    "unmarked": "nothing says that it only reads",
    "writes": "it is marked as a write, and nothing would undo it",
    "reaches_outside": "its hints say that it reaches outside, or contradict each other",
    "setup": "it is a set-up call, and nothing would undo another",
    "wrote": 'it claims to only read, and was seen to write; list it under "writes"',
    "skipped": "the trials file skips it",
    "namesake": "two tools have its name",
}


def proposed(server: CrawledServer) -> tuple[list[str], list[str]]:
    """Of the tools that a setting would let run: those that seem to only read, and the others."""
    reads: list[str] = []
    others: list[str] = []
    for tool in server.tools:
        if server.held_back.get(tool.name) in ("unmarked", "writes", "reaches_outside"):
            seems = sounds_like_a_read(tool.name) if tool.read_only is None else tool.read_only
            (reads if seems else others).append(tool.name)
    return reads, others


def standing(server: CrawledServer) -> Iterator[str]:
    """Lines that say which of its tools may run, and why the others may not."""
    if server.status != "ok":
        yield f"{server.name}: {server.status}; {server.detail}"
        return
    total, held_back = len(server.tools), server.held_back
    yield f"{server.name}: {total - len(held_back)} of {total} tools may run"
    if server.isolation == "leaks":
        yield "  A test write outlived its reset, so it keeps state somewhere else."
    width = max(len(tool.name) for tool in server.tools)
    for tool in server.tools:
        cause = held_back.get(tool.name)
        runs = "yes, as a read" if tool.read_only else "yes"
        yield f"  {tool.name:{width}}  {f'no: {CAUSES[cause]}' if cause else runs}"


def _to_paste(server: CrawledServer) -> Iterator[str]:
    reads, others = proposed(server)
    if reads:
        yield f"{server.name}: these seem to only read. If they do, put this in its entry:"
        yield f'  "goldcall": {json.dumps({"read_only": reads[:MOST_NAMED]})}'
    elif others:
        yield f"{server.name}: no name shows a read. List in its entry any tools that only read:"
        yield '  "goldcall": {"read_only": ["TOOL"]}'
        yield "Or, if these may make real changes that nothing undoes:"
        yield f'  "goldcall": {json.dumps({"allow": others[:MOST_NAMED]})}'
    else:
        yield from list(standing(server))[: 1 + MOST_NAMED]


def require_a_runnable_tool(crawled: list[CrawledServer]) -> None:
    """Where no server started, their failures are the news, and no setting would help."""
    if any(len(s.tools) > len(s.held_back) for s in crawled) or not any(s.tools for s in crawled):
        return
    lines = [
        "No tool may run, so no answer could be proven. No model was called.",
        *(line for server in crawled[:MOST_SERVERS_NAMED] for line in _to_paste(server)),
        'With a "workspace" or a "reset" command there, tools that write may run too.',
        "To leave your file as it is: goldcall init --servers FILE",
    ]
    raise InputError("\n".join(lines))
