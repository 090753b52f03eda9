"""What differs per kind of task. Flows hand a track to the stages."""

from typing import Protocol

from goldcall.runtime.agent import Turn
from goldcall.runtime.models.messages import ModelRequest
from goldcall.schemas.items import Item
from goldcall.schemas.records import Json


class Track(Protocol):
    name: str

    def opening(self, item: Item) -> list[Json]:
        """The messages that a model under test starts from."""

    async def attempt(self, item: Item, request: ModelRequest) -> tuple[Turn, str]:
        """The model's answer, and what is wrong with it: empty when it passes."""
