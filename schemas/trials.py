"""A trials file: one real call for each tool of a server."""

from typing import Literal

from goldcall.schemas.records import Json, Record


class WrittenTrial(Record):
    arguments: Json = {}
    after: list[tuple[str, Json]] = []
    """Calls that are made first, in the same process."""
    skip: str = ""


class TrialsFile(Record):
    format_version: Literal[1]
    tools: dict[str, WrittenTrial]
