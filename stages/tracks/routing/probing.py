"""The routing track: one decision on whether to call, which tools, and with what."""

from dataclasses import dataclass

from goldcall.runtime.agent import Turn, one_turn
from goldcall.runtime.conversation import conversation
from goldcall.runtime.models.client import Models
from goldcall.runtime.models.messages import ModelRequest
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.datasets import StoredItem
from goldcall.schemas.evaluation import Grade
from goldcall.schemas.items import Item, Kind
from goldcall.schemas.records import Json
from goldcall.stages.checks.cases import case_of
from goldcall.stages.checks.grading import grade
from goldcall.stages.checks.judge import Judge


@dataclass
class Routing:
    models: Models
    servers: Servers
    judge: Judge | None
    name: str = "routing"

    def opening(self, item: Item) -> list[Json]:
        return conversation("assistant", item)

    async def attempt(self, item: Item, request: ModelRequest) -> tuple[Turn, str]:
        stored = StoredItem.model_validate(item.model_dump(exclude_none=True))
        case = case_of(stored, self.servers.tools)
        if (system := self.models.system(request.model)) is not None:
            request = request.model_copy(update={"messages": case.messages_under(system)})
        turn = await one_turn(self.models, request, case.tools)
        return turn, _probe_error(await grade(case, turn, self.servers, self.judge), item, turn)


def _probe_error(graded: Grade, item: Item, turn: Turn) -> str:
    """The first of the three decisions that went wrong, in a word."""
    if graded.outcome != "fail":
        return "" if graded.outcome == "pass" else "undecided"
    if turn.fault:
        return turn.fault.reason
    if graded.right_need:
        return "wrong_arguments" if graded.right_tools else "wrong_tool"
    return (
        "invented_fact" if item.kind is Kind.MISSING_INFO and turn.calls else graded.errors[0].kind
    )
