"""Build the `steps` and `dialogue` tracks: carry released tasks over, then write the rest."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from functools import partial

from goldcall.flows.engine import as_task
from goldcall.flows.opener import Opener
from goldcall.flows.task_line import TaskLine, TaskOutcome
from goldcall.runtime.concurrency import gather
from goldcall.runtime.servers.holdings import holdings_of
from goldcall.runtime.servers.session import map_strings
from goldcall.schemas.errors import InfrastructureFailure, Waiting
from goldcall.schemas.items import Call, Fault, Item, Reason
from goldcall.schemas.records import digest
from goldcall.schemas.tasks import Task, TaskHarvest, TaskReject, TaskTrack
from goldcall.stages.crawl.trials import planned_trials
from goldcall.stages.map.reach import servers_to_map
from goldcall.stages.tracks.tasks.episode import Episodes
from goldcall.stages.tracks.tasks.graph import Graph, learn_graph
from goldcall.stages.tracks.tasks.recheck import recheck
from goldcall.stages.tracks.tasks.validate import TaskExaminer
from goldcall.stages.tracks.tasks.walk import aim_of, route_for
from goldcall.stages.tracks.tasks.writing import TaskWriter

TRACKS: tuple[TaskTrack, ...] = ("steps", "dialogue")
# Rounds end once so many candidates in a row have come to nothing.
PATIENCE = 8
NO_JUDGE = Fault(
    reason=Reason.NEEDS_REVIEW,
    detail="only a qualified judge can pass a task. Name a stronger one in models.judge",
)
NO_ROUTE = Fault(
    reason=Reason.NOT_RUNNABLE,
    detail="no chain of working calls fits. Give the servers a workspace or a reset, and trials",
)


@dataclass
class TaskBuild:
    opener: Opener
    items: list[Item]
    """The routing items, whose gold calls show how tools work where no trials file does."""
    harvest: TaskHarvest
    _line: TaskLine | None = None

    def __post_init__(self) -> None:
        self._turn = asyncio.Lock()

    async def run(self, *, tries_again: bool) -> TaskHarvest:
        """Raises Parked while calls wait, with all that is done so far in `harvest`."""
        released = Counter(task.track for task in self.harvest.tasks)
        cut_short = any(reject.is_parked for reject in self.harvest.rejects)
        if self.harvest.tasks:
            await as_task("recheck tasks", self._carry_over)
        config = self.opener.ctx.config
        wanted = {track: getattr(config.tracks, track) for track in TRACKS}
        targets = wanted if tries_again or cut_short else {t: released[t] for t in TRACKS}
        self._update(rejects=[reject for reject in self.harvest.rejects if not reject.is_parked])
        barren = 0
        for number in range(1, config.limits.rounds + 1):
            cells = [(t, cell) for t in TRACKS for cell in self._next_cells(t, targets[t])]
            if not cells or barren >= PATIENCE:
                break
            line, before = await self.line(), len(self.harvest.tasks)
            graph = line.writer.graph if line else Graph({}, [])
            routes = [route_for(t, cell, graph, config.seed) for t, cell in cells]
            lacking = [cell for cell, route in zip(cells, routes, strict=True) if not route]
            self._give_up(lacking, NO_ROUTE if line else NO_JUDGE)
            if not line:
                break
            self.opener.ctx.log(f"tasks, round {number}: writing {len(cells)}")
            work = partial(gather, map(line.work, filter(None, routes)))
            self._take(await as_task(f"tasks: round {number}", work))
            barren = 0 if len(self.harvest.tasks) > before else barren + len(cells)
            reasons = {reject.reason for reject in self.harvest.rejects}
            if Reason.WAITING in reasons:
                raise Waiting("tasks wait for a batch")
            if Reason.BUDGET in reasons:
                break
        return self.harvest

    def _give_up(self, cells: list[tuple[TaskTrack, int]], fault: Fault) -> None:
        rejects = [
            TaskReject(
                track=t, kind=aim_of(t, cell)[0], cell=cell, stage="plan", **fault.model_dump()
            )
            for t, cell in cells
        ]
        if rejects:
            self.opener.ctx.log(f"{len(rejects)} tasks cannot be written: {fault.detail}")
        self._update(rejects=[*self.harvest.rejects, *rejects])

    def _update(self, **parts: object) -> None:
        self.harvest = self.harvest.model_copy(update=parts)

    def _next_cells(self, track: TaskTrack, target: int) -> range:
        made = [task.cell for task in self.harvest.tasks if task.track == track]
        tried = {*made, *(each.cell for each in self.harvest.rejects if each.track == track)}
        first = max(tried, default=-1) + 1
        return range(first, first + target - len(made))

    def _take(self, outcomes: list[TaskOutcome]) -> None:
        tasks, rejects = [*self.harvest.tasks], [*self.harvest.rejects]
        excluded = self.opener.ctx.config.exclude
        known = {_outcome_of(task): task.id for task in tasks}
        for outcome in outcomes:
            rejects += outcome.rejects
            if not (task := outcome.task):
                continue
            twin = known.setdefault(_outcome_of(task), task.id)
            if task.id in excluded:
                fault = Fault(reason=Reason.EXCLUDED, detail="the config excludes it")
                rejects.append(TaskReject.of(task, "assemble", fault))
            elif twin != task.id or any(each.id == task.id for each in tasks):
                fault = Fault(reason=Reason.DUPLICATE, detail=f"{twin} has the same outcome")
                rejects.append(TaskReject.of(task, "assemble", fault))
            else:
                tasks.append(task)
        probes = [*self.harvest.probes, *(p for outcome in outcomes for p in outcome.probes)]
        self._update(tasks=tasks, rejects=rejects, probes=probes)

    async def _carry_over(self) -> None:
        ctx, earlier = self.opener.ctx, self.harvest
        down = {server.name for server in self.opener.crawled if server.status != "ok"}
        held = []

        async def carry(task: Task) -> TaskOutcome:
            own = [each for each in earlier.probes if each.trajectory.task_id == task.id]
            try:
                if down & set(task.servers):
                    raise InfrastructureFailure
                fault = await recheck(task, self.opener.earlier.tools, ctx.servers)
            except InfrastructureFailure:
                held.append(task.id)
                fault = None
            if not fault or task.id in ctx.config.exclude:
                return TaskOutcome(task, [], own)
            ctx.log(f"task {task.id} has drifted: {fault.detail}")
            if line := await self.line():
                return await line.mend(task, fault)
            return TaskOutcome(None, [TaskReject.of(task, "rebuild", fault)], [])

        ctx.log(f"running the {len(earlier.tasks)} released tasks again")
        outcomes = await gather(map(carry, earlier.tasks))
        ids = {task.id for task in earlier.tasks}
        others = [each for each in earlier.probes if each.trajectory.task_id not in ids]
        self._update(tasks=[], probes=others, held=sorted(held))
        self._take(outcomes)

    async def line(self) -> TaskLine | None:
        """None with no judge."""
        async with self._turn:
            self._line = self._line or await self._open()
        return self._line

    async def _open(self) -> TaskLine | None:
        ctx = self.opener.ctx
        config, servers = ctx.config, ctx.servers
        if not (judge := (await self.opener.line()).validators.judge):
            return None
        names = [server.name for server in servers_to_map(self.opener.crawled, config)]
        ctx.log("learning which tool feeds which")
        examples = {name: self._examples(name) for name in names}
        graph = await as_task("graph", partial(learn_graph, examples, servers, ctx.world))
        self._update(links=graph.links)
        held = await gather(holdings_of(servers.runners[name], ctx.world) for name in names)
        holdings = dict(zip(names, held, strict=True))
        episodes = Episodes(ctx.models, servers, config.user, config.limits.steps)
        return TaskLine(
            ctx,
            TaskWriter(ctx.models, config.writer, servers.tools, graph, holdings),
            TaskExaminer(episodes, judge, config),
            asyncio.Semaphore(2 * config.limits.concurrency),
        )

    def _examples(self, name: str) -> list[Call]:
        runner = self.opener.ctx.servers.runners[name]

        def filled(text: str) -> str:
            return text.replace("${workspace}", runner.server.root)

        tried = {
            tool: Call(server=name, tool=tool, arguments=map_strings(trial.arguments, filled))
            for tool, trial in planned_trials(runner).items()
            if not (trial.skip or trial.after)
        }
        gold = {c.tool: c for item in self.items for c in item.calls if c.server == name}
        known = {tool: call for tool, call in gold.items() if tool in tried}
        return list((tried if runner.server.options.trials else tried | known).values())


def _outcome_of(task: Task) -> str:
    return digest(task.track, task.change, task.answer, None if task.change else task.calls[-1])
