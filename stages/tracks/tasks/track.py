"""How tasks are built: worlds are grown, families are written and proven, and tasks are drawn."""

from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from functools import cached_property, partial
from math import ceil
from typing import get_args

from goldcall.runtime.concurrency import gather
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.config import Config
from goldcall.schemas.items import PARKED, Fault, Reason, Reject
from goldcall.schemas.records import digest
from goldcall.schemas.requests import REAL, STAGE
from goldcall.schemas.servers import Tools
from goldcall.schemas.tasks import Probed, Task, TrackName, Trajectory
from goldcall.stages.checks.judge import Judge
from goldcall.stages.checks.runnable import check_runnable
from goldcall.stages.estimate import Sizes, Work
from goldcall.stages.qualify import qualify_judge
from goldcall.stages.tracks import PLAIN
from goldcall.stages.tracks.tasks import real
from goldcall.stages.tracks.tasks.drafting import Drafter, Spec, TaskDraft, TaskJob
from goldcall.stages.tracks.tasks.episode import Episodes
from goldcall.stages.tracks.tasks.families import Planned
from goldcall.stages.tracks.tasks.judging import TASKS, TRIALS
from goldcall.stages.tracks.tasks.plan import (
    GROUP,
    Draw,
    aim_of,
    groups_of,
    has_old_seed,
    homes,
    open_places,
    up_to,
)
from goldcall.stages.tracks.tasks.recheck import recheck
from goldcall.stages.tracks.tasks.validate import TaskValidators, with_paths
from goldcall.stages.tracks.tasks.worlds import PROOFS, prepare
from goldcall.stages.tracks.track import Goal, Job, Purpose, Track

EFFORT = ("tracks.steps", "tracks.dialogue", "tracks.per_family", "model", "models", "limits")
NO_JUDGE = Fault(
    reason=Reason.NEEDS_REVIEW,
    detail="only a qualified judge can pass a task. Name a stronger one in models.judge",
)
NO_SERVER = Fault(
    reason=Reason.NOT_RUNNABLE,
    detail="no server has tools for it that may run. Give the servers a workspace or a reset",
)
NEW_SEED = Fault(reason=Reason.REPLACED, detail="`task_seed` has changed")
REISSUED = Fault(reason=Reason.DUPLICATE, detail="an earlier `task_seed` gave this task")
OTHERS_SHOWN = 20
TURNS_PER_TRIAL, USER_TURNS, TRIES = 6, 3, 1.5
HISTORY_TOKENS, SURVEY_TOKENS, WORLD_TOKENS, PROGRAM_TOKENS = 3000, 3000, 3000, 500


class TaskTrack(Track[Spec, Task]):
    panel_role = "task_panel"

    @cached_property
    def _wanted(self) -> Counter[TrackName]:
        return Counter(
            {name: getattr(self.ctx.config.tracks, name) for name in get_args(TrackName)}
        )

    @property
    def wanted(self) -> int:
        return self._wanted.total()

    def unfilled(self) -> dict[str, int]:
        short = self._wanted - Counter(task.track for task in self.state.items)
        return {str(name): count for name, count in short.items()}

    def waits_for(self) -> set[str]:
        """Real requests come here from routing."""
        return {PLAIN.name} if self.ctx.requests else set()

    async def _qualify(self) -> Judge | None:
        """The judge of tasks, once it has sat the exam on trials too."""
        ctx, name = self.ctx, self.ctx.config.judge
        if ctx.models.in_batches(name):
            # One after the other, each exam would take a round. The ledger keeps these answers.
            await gather(
                [ctx.qualify(), *(qualify_judge(ctx.models, name, e) for e in (TASKS, TRIALS))]
            )
        if judge := await ctx.qualify(TASKS):
            await ctx.qualify(TRIALS)
        return judge

    async def _validators(self) -> TaskValidators:
        ctx, config = self.ctx, self.ctx.config
        episodes = Episodes(ctx.models, ctx.servers, config.user, config.limits.steps)
        return TaskValidators(episodes, await ctx.qualify(TRIALS), config)

    async def plan(self) -> AsyncIterator[Goal]:
        """Real requests, whatever `tracks` asks for, and then the tasks that are still lacking."""
        ctx, state, targets = self.ctx, self.state, self._wanted
        if due := real.left_by_routing(ctx):
            fault = None if await self._qualify() else NO_JUDGE
            real.take_from_routing(ctx, due)
            yield Goal.once(
                "real requests of several steps",
                [Job(each, each.id, (), STAGE, TaskDraft.of(each), fault=fault) for each in due],
            )
        if not (ctx.has_changed(*EFFORT) or any(each.is_parked for each in self.earlier.rejects)):
            targets = targets & Counter(task.track for task in self.earlier.items)

        def missing() -> Counter[TrackName]:
            return targets - Counter(task.track for task in state.items)

        def draws() -> list[Draw]:
            return up_to(open_places(ctx, state, self.earlier), missing())

        def drawing() -> list[TaskJob]:
            return [Job(each, each.family.id, draft=TaskDraft.drawn(each)) for each in draws()]

        def unplanned() -> Counter[TrackName]:
            return missing() - Counter(each.family.track for each in draws())

        yield (fresh := Goal("fresh tasks, round", lambda: len(draws()), drawing))
        self._refuse_to_lose_a_family()
        is_reseed = ctx.has_changed("task_seed") and not ctx.has_changed(*EFFORT)
        if unplanned() and not is_reseed:
            yield await self._new_families(unplanned)
            yield fresh

    def _refuse_to_lose_a_family(self) -> None:
        """A family is stored only in its tasks, so a release with none of them would end it."""
        lost = {task.family for task in self.earlier.items if task.programs}
        lost -= {task.family for task in self.state.items}
        for reject in self.state.rejects:
            if reject.is_parked and reject.id[:8] in lost:
                cause = next(error for error, reason in PARKED.items() if reason is reject.reason)
                raise cause(f"no task of family {reject.id[:8]} could be drawn: {reject.detail}")

    async def _new_families(self, missing: Callable[[], Counter[TrackName]]) -> Goal:
        ctx, state, each_gives = self.ctx, self.state, self.ctx.config.tracks.per_family
        judge = await self._qualify()
        names = await homes(ctx, missing()) if judge else []
        found = await gather(
            ctx.step(f"world: {'+'.join(group)}", partial(prepare, ctx, group))
            for group in groups_of(names)
        )
        growths = (g for setting in found for each in setting.instances for g in each.world.growths)
        for name in sorted({growth.server for growth in growths if growth.calls}):
            ctx.log(
                f"{name}'s worlds cannot be kept as files, so each trial makes its world again. "
                "If that is slow, leave the larger ones out of tracks.sizes"
            )
        settings = {name: setting for setting in found for name in setting.servers}
        tools = ctx.servers.tools.values()
        writable = {tool.server for tool in tools if tool.repeatable and not tool.read_only}

        def job_for(track: TrackName, cell: int, tasks: int) -> TaskJob:
            if not (aim := aim_of(track, cell, names, writable)):
                fault, blank = NO_SERVER if judge else NO_JUDGE, TaskDraft(track, "", cell)
                return Job(None, f"{track} {cell}", (), "plan", blank, fault=fault)
            (home, kind), setting = aim, settings[aim[0]]
            others = {
                task.programs.wording.request
                for task in state.items
                if task.programs and home in task.servers
            }
            plan = Planned(track, kind, cell, home, setting, tasks, sorted(others)[:OTHERS_SHOWN])
            return Job(plan, f"{track} {cell}", setting.servers, draft=TaskDraft(track, kind, cell))

        def next_jobs() -> list[TaskJob]:
            jobs, tried = [], (*self.earlier.items, *state.items, *state.rejects)
            for track, count in missing().items():
                first = max((each.cell for each in tried if each.track == track), default=-1) + 1
                for cell, left in enumerate(range(count, 0, -each_gives), first):
                    jobs.append(job_for(track, cell, min(left, each_gives)))
            if faults := [job.fault for job in jobs if job.fault]:
                ctx.log(f"{len(faults)} families cannot be written: {faults[0].detail}")
            return jobs

        return Goal("families, round", lambda: missing().total(), next_jobs, is_once=not names)

    async def synthesize(self, job: TaskJob) -> Fault | None:
        return await Drafter(self.ctx).draft(job)

    async def validate(self, job: TaskJob) -> Task | Fault:
        task: Task = job.draft.tasks[0]
        if task.programs and not isinstance(job.spec, Planned):
            return task  # Its programs have proved it, and the judge has read its family.
        if not (judge := await self.ctx.qualify(TASKS)):
            return NO_JUDGE
        task = task.model_copy(update={"repair_rounds": job.repairs})
        return await (await self._validators()).validate(task, judge, job.probes)

    def follow_ups(self, job: TaskJob) -> list[Spec]:
        if not isinstance(job.spec, Planned):
            return []
        others = job.draft.tasks[1 : job.spec.tasks]
        return [each.model_copy(update={"repair_rounds": job.repairs}) for each in others]

    def settle(self, job: TaskJob) -> Fault | None:
        """A fair trial that fails at one size speaks against the words that all sizes share."""
        latest = job.variants[len(job.variants) - len(self.follow_ups(job)) :]
        return next((each.fault for each in latest if each.fault), None)

    def may_repair(self, job: TaskJob) -> bool:
        if isinstance(job.spec, Draw) or (isinstance(job.spec, Task) and job.spec.programs):
            return False
        return job.fault is not NO_JUDGE and not (job.draft and job.draft.is_unsolved)

    def is_probed(self, item: Task) -> bool:
        return not item.drawn or item.id in self._rated_by_another_panel

    @cached_property
    def _rated_by_another_panel(self) -> set[str]:
        return {task.id for task in self.earlier.items} if self.ctx.has_new_panel else set()

    def needs_difficulty(self, item: Task) -> bool:
        """A large world may be more than any panel model's context holds."""
        return not item.programs

    async def probe(self, item: Task, model: str, trial: int, purpose: Purpose) -> Probed:
        blank = Trajectory(task_id=item.id, model=model, purpose="panel", trial=trial)
        return await (await self._validators()).probe(item, blank)

    async def check_failed_probes(self, job: TaskJob, probes: list[Probed]) -> Fault | None:
        assert job.item
        job.stage = "validate"
        return await (await self._validators()).check_failed_probes(job.item, probes)

    async def calibrated(self, item: Task, probes: list[Probed]) -> Task:
        checks = list(dict.fromkeys([*item.checks, "panel"]))
        return with_paths(item, probes).model_copy(update={"checks": checks})

    def essence(self, item: Task) -> str:
        if item.kind == REAL:
            return item.id  # People do ask for one thing in many ways, and each is kept.
        if item.programs:
            # Another family on the same world may come to the same small answer by chance.
            return digest(item.world, item.change or item.request, item.answers)
        return digest(item.track, item.change, item.answer, None if item.change else item.calls[-1])

    @classmethod
    async def recheck(cls, item: Task, recorded: Tools, servers: Servers) -> Fault | None:
        return await recheck(item, recorded, servers)

    @classmethod
    async def verify(cls, item: Task, recorded: Tools, servers: Servers) -> list[Fault]:
        called = (act.tool_id for act in (*item.steps, *item.trap))
        barred = check_runnable(item.servers, called, servers)
        return barred or await super().verify(item, recorded, servers)

    async def drift(self, item: Task) -> Fault | None:
        if not (item.programs and has_old_seed(item, self.ctx.config)):
            return await super().drift(item)
        self.servers.require(item.programs.origins)
        return NEW_SEED

    def deduplicate(self, new: list[Task]) -> tuple[list[Task], list[Reject]]:
        """On data that is not grown, the same words are the task that a new seed has replaced."""
        spent = {(r.id[:8], r.request) for r in self.state.rejects if r.reason is NEW_SEED.reason}
        stale = [task for task in new if not task.world and (task.family, task.request) in spent]
        items, copies = super().deduplicate([task for task in new if task not in stale])
        return items, [*copies, *(Reject.of(task, "assemble", REISSUED) for task in stale)]

    async def repair(self, item: Task, drift: Fault) -> Spec | None:
        """Only a real request has no other to take its place."""
        return item if item.kind == REAL and await self._qualify() else None

    @classmethod
    def estimate(cls, config: Config, sizes: Sizes) -> Iterator[Work]:
        tracks = config.tracks
        if not (
            families := sum(ceil(n / tracks.per_family) for n in (tracks.steps, tracks.dialogue))
        ):
            return
        span, tried = min(GROUP, sizes.used), families * TRIES
        worlds = ceil(min(families, sizes.used) / GROUP)
        seen = span * (sizes.server_tokens + SURVEY_TOKENS)
        yield Work("writer", config.writer, 2 * worlds, seen, PROGRAM_TOKENS)
        yield Work("writer", config.writer, worlds * TRIES, seen, WORLD_TOKENS)
        yield Work("writer", config.writer, tried, seen + WORLD_TOKENS, 4 * PROGRAM_TOKENS)
        yield Work("generator", config.generators[-1], tried, seen, PROGRAM_TOKENS)
        total = tracks.steps + tracks.dialogue
        trials = min(total, families * PROOFS) * config.probes
        rulings = tried + trials * len(config.task_panel) + len(TASKS.cases()) + len(TRIALS.cases())
        yield Work("judge", config.judge, rulings, HISTORY_TOKENS)
        for model in config.task_panel:
            yield Work(
                "panel", model, trials * TURNS_PER_TRIAL, sizes.server_tokens + HISTORY_TOKENS
            )
        if talks := trials * len(config.task_panel) * tracks.dialogue / total:
            yield Work("user", config.user, talks * USER_TURNS, 400)
