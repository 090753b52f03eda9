"""A tool's result as text that is the same whenever the result is."""

import json
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from goldcall.schemas.records import Json, digest, to_json

if TYPE_CHECKING:
    from mcp.types import CallToolResult

STRUCTURED = "\nStructured content: "
VARIES = "<varies>"


def result_text(result: "CallToolResult") -> str:
    """The content, and then as much of the structured content as that does not repeat."""
    texts = [_block_text(block.model_dump(mode="json")) for block in result.content]
    text, structured = "\n".join(texts), result.structured_content
    if structured is None:
        return text
    # Sorted, since a hash map's keys come in a new order from each process.
    if not text.strip():
        return to_json(structured, sort=True)
    blocks = [b.model_dump(mode="json", by_alias=True, exclude_none=True) for b in result.content]
    values = [_decoded(each) for each in texts]
    said = [text, _decoded(text), texts, values, blocks, *texts, *values]
    if structured in said:
        return text
    if isinstance(structured, dict):
        # That a call went well is said by its being no error.
        structured = {
            key: value
            for key, value in structured.items()
            if value not in said and not (key in ("success", "ok") and value is True)
        }
    return text if structured == {} else text + STRUCTURED + to_json(structured, sort=True)


def parts_of(text: str) -> list[str]:
    """A result's content, and its structured content if it has any."""
    return text.rsplit(STRUCTURED, 1)


def shared(text: str, again: str, *, is_record: bool = False) -> str:
    """The result, with each member of its structured content masked that a second run changed.

    If `again` is a record, the members that are masked there.
    """

    def kept(one: Any, other: Any) -> Any:
        if isinstance(one, dict) and isinstance(other, dict):
            return {key: kept(value, other.get(key)) for key, value in one.items()}
        varies = other == VARIES if is_record else one != other
        return VARIES if varies and not isinstance(one, dict | list) else one

    (content, *first), (_, *second) = parts_of(text), parts_of(again)
    if not (first and second and isinstance(members := _decoded(*first), dict)):
        return text
    return content + STRUCTURED + to_json(kept(members, _decoded(*second)), sort=True)


def _decoded(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def _block_text(block: Json) -> str:
    inner = block.get("resource") or block
    if isinstance(inner.get("text"), str):
        return str(inner["text"])
    payload = inner.get("data") or inner.get("blob")
    identity = digest(payload) if payload else inner.get("uri") or "empty"
    label = f"[{block['type']} {inner.get('mime_type') or ''} {identity}]"
    # A link is never followed, so its own words are all that shows what was found.
    return " ".join(filter(None, [label, block.get("name"), block.get("description")]))
