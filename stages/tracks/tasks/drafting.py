"""Draft a task, or repair its draft: of a new family, of an accepted one, or of a real request."""

from dataclasses import dataclass, field
from typing import Any, Self

from goldcall.schemas.items import Fault, Reason, show_calls
from goldcall.schemas.requests import REAL, STAGE
from goldcall.schemas.tasks import Task, TrackName
from goldcall.stages.context import BuildContext
from goldcall.stages.tracks.tasks import real, repair
from goldcall.stages.tracks.tasks.chains import prove_chain
from goldcall.stages.tracks.tasks.families import FamilyDraft, Planned, prove_family, write_family
from goldcall.stages.tracks.tasks.plan import Draw
from goldcall.stages.tracks.tasks.proofs import draw, task_id
from goldcall.stages.tracks.tasks.real import NO_CELL, Asked, Unsolved, Worked, Worker
from goldcall.stages.tracks.tasks.truth import live_truth
from goldcall.stages.tracks.tasks.worlds import grown_world, own_data, situation_on, size_at
from goldcall.stages.tracks.track import Job


@dataclass
class TaskDraft:
    """The first six are what a reject shows."""

    track: TrackName
    kind: str
    cell: int
    id: str = ""
    request: str = ""
    reference: str = ""
    tasks: list[Task] = field(default_factory=list)
    """The candidate, and then the others that its family was proven on."""
    written: FamilyDraft | None = None
    tried: list[str] = field(default_factory=list)
    """A real request's last chain, with what each step gave."""
    is_unsolved: bool = False

    @classmethod
    def of(cls, asked: Asked) -> Self:
        return cls("steps", REAL, NO_CELL, asked.id, asked.request)

    @classmethod
    def drawn(cls, plan: Draw) -> Self:
        family = plan.family
        return cls(family.track, family.kind, family.cell, task_id(family, plan.seed))


Spec = Planned | Draw | Asked | Task
"""A task is another of a family that has just been proven, or a real one to prove anew."""
TaskJob = Job[Any, Task]


@dataclass(frozen=True)
class Drafter:
    ctx: BuildContext

    async def draft(self, job: TaskJob) -> Fault | None:
        match job.spec:
            case Planned() as plan:
                found = await self._write(job, plan)
            case Draw() as plan:
                found = await self._draw(plan)
            case Task(programs=programs) as task if programs:
                job.draft, found = TaskDraft(task.track, task.kind, task.cell), task
            case Task() as task if not job.fault:
                found = await self._prove_again(job, task)
            case asked:
                found = await self._work_out(job, Asked(asked.id, asked.request, asked.history))
        if isinstance(found, Fault):
            return found
        draft = job.draft
        draft.tasks = draft.tasks if isinstance(job.spec, Planned) else [found]
        draft.id, draft.request, draft.reference = found.id, found.request, found.reference
        return None

    async def _write(self, job: TaskJob, plan: Planned) -> Task | Fault:
        """Words and programs have one writer, who is told how other solvers fared too."""
        last, fault = job.draft, job.fault
        if fault and last.tasks and (other := repair.other_path(last.tasks[0], job.probes)):
            fault = fault.model_copy(update={"detail": "\n".join([fault.detail, *other])})
        job.stage, job.draft = "synthesize", TaskDraft(plan.track, plan.kind, plan.cell)
        draft = job.draft
        if not (written := await write_family(self.ctx, plan, last.written, fault)):
            return Fault(reason=Reason.MALFORMED, detail="the family could not be read")
        if written.impossible.strip():
            draft.is_unsolved = True
            return Fault(reason=Reason.WRONG_KIND, detail=written.impossible)
        job.stage, draft.written, draft.request = "programs", written, written.wording.request
        if isinstance(tasks := await prove_family(self.ctx, plan, written, job.repairs), Fault):
            return tasks
        draft.tasks = tasks
        return tasks[0]

    async def _draw(self, plan: Draw) -> Task | Fault:
        ctx, family, size = self.ctx, plan.family, size_at(self.ctx.config, plan.place)
        if family.world:
            instance = await grown_world(ctx, family.world, family.grown, size, plan.seed)
        else:
            instance = await own_data(ctx.servers, family.servers, ctx.world, plan.seed)
        task = (
            instance if isinstance(instance, Fault) else await draw(family, instance, ctx.servers)
        )
        own = {"place": plan.place, "drawn": True, "difficulty": plan.difficulty}
        return task if isinstance(task, Fault) else task.model_copy(update=own)

    async def _work_out(self, job: TaskJob, asked: Asked) -> Task | Fault:
        """The words are a person's, so every repair is one of the chain."""
        ctx, last, mistake = self.ctx, job.draft, ""
        if job.fault and last:
            other = repair.other_path(last.tasks[0], job.probes) if last.tasks else []
            mistake = repair.mistake_of(last.tried, job.fault, other)
        # The next chain has the same id, and must not be credited with this one's trials.
        job.stage, job.draft, job.probes = STAGE, TaskDraft.of(asked), []
        names = await real.servers_in_reach(ctx, asked)
        told = {"request": asked.request, "history": asked.history}
        worker = Worker(ctx.models, ctx.config.writer, ctx.servers, ctx.config.limits.steps)
        situation = situation_on(names, ctx.servers, ctx.world).model_copy(update=told)
        worked = await worker.work_out(situation, names, mistake, job.repairs)
        if isinstance(worked, Unsolved):
            job.draft.is_unsolved = True
            return worked.fault
        return worked if isinstance(worked, Fault) else await self._prove(job, asked, worked)

    async def _prove(self, job: TaskJob, asked: Asked, worked: Worked) -> Task | Fault:
        ctx, draft = self.ctx, job.draft
        situation = situation_on(worked.servers, ctx.servers, ctx.world)
        task = Task(
            **situation.model_dump(exclude={"request", "history"}),
            request=asked.request,
            history=asked.history,
            id=asked.id,
            track="steps",
            kind="real",
            level="L1",
            servers=worked.servers,
            cell=NO_CELL,
            steps=worked.acts,
            answer=worked.answer.strip(),
            free_texts=worked.free_texts,
        )
        draft.reference, draft.tried = show_calls(task.calls), repair.chain_and_outcome(task)
        return await prove_chain(task, ctx.servers)

    async def _prove_again(self, job: TaskJob, task: Task) -> Task | Fault:
        asked = Asked(task.id, task.request, task.history)
        job.draft = TaskDraft.of(asked)
        # The calls are literal, so a value that they took from a read that has moved is stale.
        if isinstance(await live_truth(task, self.ctx.servers), Fault):
            return Fault(reason=Reason.DRIFT, detail="its calls cannot be trusted any more")
        return await self._prove(job, asked, Worked(task.steps, task.answer, task.free_texts))
