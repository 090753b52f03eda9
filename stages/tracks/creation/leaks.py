"""Find the names of an interface in a text that must not give them away."""

import re
from collections.abc import Iterator
from typing import Any

from goldcall.runtime.json_schema import inlined, with_parts
from goldcall.runtime.servers.observers import name_words
from goldcall.schemas.servers import Tool

# No English can be written without these, and they point to no name.
_UNAVOIDABLE = frozenset(
    re.findall(r"\w+", "a an all and as at by for from i if in is it no not of on or the to with")
)


def _parameters(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        parts = list[Any]()
        with_parts(schema, parts.append)
        yield from schema.get("properties", {})
        for part in parts:
            yield from _parameters(part)


def barred_names(tools: list[Tool]) -> list[str]:
    names = {
        name for tool in tools for name in (tool.name, *_parameters(inlined(tool.input_schema)))
    }
    return sorted(name for name in names if name_words(name) not in {"", *_UNAVOIDABLE})


def leaked(text: str, names: list[str]) -> list[str]:
    """In any letter case, with any separator or none, and inside a longer identifier too."""
    spelled = " ".join(map(name_words, re.findall(r"\w+", text)))
    return [
        name
        for name in names
        if re.search(rf"\b{' ?'.join(map(re.escape, name_words(name).split()))}\b", spelled)
    ]
