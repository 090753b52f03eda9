"""The routing track: one decision on whether to call, which tools, and with what."""

from dataclasses import dataclass

from goldcall.runtime.agent import Turn, run_agent
from goldcall.runtime.models.client import Models
from goldcall.runtime.models.messages import Question
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.items import Item, Kind
from goldcall.schemas.records import Json
from goldcall.stages.checks.asking import conversation, mount
from goldcall.stages.checks.judge import Judge
from goldcall.stages.checks.matching import answer_key, equivalent


async def _no_second_turn(turn: Turn) -> None:
    return None


@dataclass
class Routing:
    models: Models
    servers: Servers
    judge: Judge | None
    name: str = "routing"

    def opening(self, item: Item) -> list[Json]:
        return conversation("assistant", item)

    async def attempt(self, item: Item, question: Question) -> tuple[Turn, str]:
        mounted = mount(item.mounted, self.servers.tools)
        (turn,) = await run_agent(self.models, question, mounted, _no_second_turn, max_turns=1)
        return turn, await self.error_of(item, turn)

    async def error_of(self, item: Item, turn: Turn) -> str:
        if turn.fault:
            return turn.fault.reason
        if not item.kind.wants_call:
            return self._error_on_no_call(item, turn)
        if not turn.calls:
            return "missed_call"
        tools, answers = self.servers.tools, [item.calls, *item.alternatives]
        if answer_key(turn.calls, tools) in {answer_key(answer, tools) for answer in answers}:
            return ""
        for answer in answers:
            if await equivalent(answer, turn.calls, item, self.servers, self.judge):
                return ""
        called = sorted(call.tool_id for call in turn.calls)
        right_tools = any(called == sorted(c.tool_id for c in answer) for answer in answers)
        return "wrong_arguments" if right_tools else "wrong_tool"

    def _error_on_no_call(self, item: Item, turn: Turn) -> str:
        if item.kind is not Kind.MISSING_INFO:
            return "spurious_call" if turn.calls else ""
        for call in turn.calls:
            if call.tool == item.tool or not self.servers.tools[call.tool_id].read_only:
                return "invented_fact"
        return "" if turn.calls or turn.text.strip() else "empty_reply"
