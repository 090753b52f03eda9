"""Which tools a task is offered. It is mounted as an item whose gold is all that it needs."""

from dataclasses import replace

from goldcall.runtime.models.client import Models
from goldcall.schemas.datasets import StoredCall, StoredItem
from goldcall.schemas.items import Kind
from goldcall.schemas.servers import Tool, Tools
from goldcall.schemas.tasks import Task
from goldcall.stages.checks.cases import Case
from goldcall.stages.mount.pools import Offer, Pools


def _case(task: Task, live: Tools) -> Case:
    # A recovery or a policy tests nothing without the tool that tempts.
    own = (*task.steps, *task.trap, *task.forbidden)
    gold = [StoredCall(server=call.server, tool=call.tool) for call in own]
    told = task.model_dump(include={"id", "request", "context", "history", "now", "timezone"})
    lacks_fact = task.kind in ("missing_at_first", "cannot_be_had")
    return Case(
        StoredItem(**told, gold=gold),
        Kind.MISSING_INFO if lacks_fact else Kind.PARALLEL_MULTIPLE,
        {id_: live[id_] for id_ in task.mounted if id_ in live},
        [gold],
    )


class _Pools(Pools):
    later_words: dict[str, list[str]]

    def _wordings(self, case: Case) -> list[str]:
        return self.later_words.get(case.item.id, [])


class TaskPools:
    def __init__(
        self, tasks: list[Task], recorded: Tools, live: Tools, distractors: list[Tool], seed: int
    ) -> None:
        self._cases = {task.id: _case(task, live) for task in tasks}
        running = {id_ for id_, tool in live.items() if tool.repeatable}
        self._pools = _Pools([*self._cases.values()], recorded | live, distractors, seed, running)
        self._pools.later_words = {
            task.id: [text for text in (task.user.goal, task.user.later) if text]
            for task in tasks
            if task.user
        }

    async def offer(self, task: Task, mode: str, models: Models, model: str) -> Offer:
        case = self._cases[task.id]
        if mode != "retrieval":
            return self._pools.offer(case, mode)
        offer = await self._pools.retrieve(case, models, model)
        paths = (task.calls, *task.alternatives)
        has_path = any(all(call.tool_id in offer.tools for call in path) for path in paths)
        return replace(offer, gold_missing=not has_path)
