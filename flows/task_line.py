"""The way of one task: a chain is drafted and run, put into words, and then solved by others."""

import asyncio
from dataclasses import dataclass

from goldcall.flows.kin import reason_of
from goldcall.flows.workshop import BuildContext
from goldcall.runtime.models.batch_files import one_family
from goldcall.schemas.errors import Parked
from goldcall.schemas.items import Fault, Reason, Situation, show_calls
from goldcall.schemas.tasks import Probed, Task, TaskReject
from goldcall.stages.tracks.tasks.chains import Proved, Refused, prove_chain
from goldcall.stages.tracks.tasks.recheck import as_written, context_of
from goldcall.stages.tracks.tasks.static_checks import worded
from goldcall.stages.tracks.tasks.truth import live_truth
from goldcall.stages.tracks.tasks.validate import TaskExaminer
from goldcall.stages.tracks.tasks.walk import Route
from goldcall.stages.tracks.tasks.writing import TaskWriter


@dataclass(frozen=True)
class TaskOutcome:
    task: Task | None
    rejects: list[TaskReject]
    probes: list[Probed]


@dataclass(frozen=True)
class TaskLine:
    ctx: BuildContext
    writer: TaskWriter
    examiner: TaskExaminer
    in_hand: asyncio.Semaphore

    def _situation(self, servers: list[str]) -> Situation:
        pool, world = self.ctx.servers, self.ctx.world
        return Situation(
            request="",
            context=context_of(servers, pool),
            now=world.now,
            timezone=world.timezone,
            mounted=[t.id for name in servers for t in pool.runners[name].tools if t.repeatable],
        )

    async def work(self, route: Route) -> TaskOutcome:
        servers, situation = self.ctx.servers, self._situation(route.servers)
        probes: list[Probed] = []
        proved: Proved | None = None
        goal = mistake = stage = ""
        known: dict[str, str] = {}
        async with self.in_hand:
            with one_family(f"{route.track} {route.cell}"):
                for repairs in range(self.ctx.config.limits.repair_rounds + 1):
                    try:
                        if not proved:
                            stage = "chain"
                            if not (chain := await self.writer.chain(route, situation, mistake)):
                                raise Refused(Reason.MALFORMED, "the chain could not be read")
                            goal, mistake = chain.goal, ""
                            known = {
                                "calls": show_calls([c for s in chain.steps if (c := s.call())])
                            }
                            proved = await prove_chain(chain, route, situation, servers)
                        stage = "request"
                        if not (words := await self.writer.wording(proved.task, goal, mistake)):
                            raise Refused(Reason.MALFORMED, "the request could not be read")
                        known["request"] = words.request
                        task = worded(proved, words, servers.tools)
                        stage, known["id"] = "validate", task.id
                        task = await self.examiner.examine(task, probes)
                    except Refused as refused:
                        fault = refused.fault
                        earlier = known.get("request" if proved else "calls", "")
                        mistake = f"{earlier}\nIt was refused: {fault.detail}".strip()
                    except Parked as parked:
                        fault = Fault(reason=reason_of(parked), detail=str(parked))
                        break
                    else:
                        self.ctx.log(f"{task.track} {task.level} {task.kind}: {task.request}")
                        return TaskOutcome(
                            task.model_copy(update={"repair_rounds": repairs}), [], probes
                        )
        facts = {"track": route.track, "kind": route.kind, "cell": route.cell, **known}
        reject = TaskReject.model_validate(facts | fault.model_dump() | {"stage": stage})
        if not reject.is_parked:
            self.ctx.log(f"rejected a {route.kind} task: {fault.reason}")
        return TaskOutcome(None, [reject], [] if reject.is_parked else probes)

    async def mend(self, task: Task, drift: Fault) -> TaskOutcome:
        """The same words and calls meet every check again. Raises Parked if that cannot finish."""
        servers, probes = self.ctx.servers, list[Probed]()
        try:
            if not set(task.servers) <= {tool.server for tool in servers.tools.values()}:
                raise Refused(Reason.DRIFT, "a server is no longer listed")
            # The calls are literal, so a value that they took from a read that has moved is stale.
            if isinstance(live := await live_truth(task, servers), Fault):
                raise Refused(Reason.DRIFT, "its calls cannot be trusted any more")
            route, chain, words = as_written(task, live.answer)
            async with self.in_hand:
                with one_family(f"{task.track} {task.cell}"):
                    proved = await prove_chain(chain, route, self._situation(task.servers), servers)
                    mended = await self.examiner.examine(
                        worded(proved, words, servers.tools), probes
                    )
        except Refused as refused:
            fault = Fault(
                reason=Reason.DRIFT, detail=f"{drift.detail}; then {refused.fault.detail}"
            )
            return TaskOutcome(None, [TaskReject.of(task, "rebuild", fault)], probes)
        return TaskOutcome(mended.model_copy(update={"split": task.split}), [], probes)
