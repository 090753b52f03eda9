"""A tool's result as text that is the same whenever the result is."""

from mcp.types import CallToolResult

from goldcall.schemas.records import Json, digest, to_json


def result_text(result: CallToolResult) -> str:
    text = "\n".join(_block_text(block.model_dump(mode="json")) for block in result.content)
    if not text.strip() and result.structured_content is not None:
        # Sorted, since a hash map's keys come in a new order from each process.
        return to_json(result.structured_content, sort=True)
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
