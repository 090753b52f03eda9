"""The checks that take models: a judge, a model with no tools, the round trip, and the panel."""

from dataclasses import dataclass
from itertools import product

from goldcall.runtime.concurrency import gather
from goldcall.runtime.models.messages import ModelRequest
from goldcall.runtime.prompts import shorten
from goldcall.schemas.config import Config
from goldcall.schemas.errors import ContextOverflow
from goldcall.schemas.items import Fault, Reason
from goldcall.schemas.records import to_json
from goldcall.schemas.requests import REAL
from goldcall.schemas.task_metrics import OVERFLOW
from goldcall.schemas.tasks import Probed, Score, Task, Trajectory
from goldcall.stages.checks.judge import Judge
from goldcall.stages.tracks.tasks.answers import gives_answer
from goldcall.stages.tracks.tasks.episode import Episodes, opening
from goldcall.stages.tracks.tasks.judging import check_task, check_trial, judged
from goldcall.stages.tracks.tasks.values import holds

CHECKS = ["schema", "execution", "twice", "idle", "content", "no_tools", "round_trip"]
"""Those of a real request."""
TRIES_IF_VOID = 2


@dataclass(frozen=True)
class TaskValidators:
    episodes: Episodes
    judge: Judge | None
    """One that has qualified on trials."""
    config: Config

    async def validate(self, task: Task, judge: Judge, probes: list[Probed]) -> Task | Fault:
        """Adds to `probes` as it goes, so that a refused task keeps its evidence.

        `judge` has qualified on tasks.
        """
        ruling = check_task(judge, task)
        if faults := [f for f in await gather([ruling, self._without_tools(task)]) if f]:
            return faults[0]
        if task.programs:
            # No model has to solve it, or only what models can do would stay.
            return task.model_copy(update={"checks": [*task.checks, "content", "no_tools"]})
        solvers = [
            Trajectory(task_id=task.id, model=model, purpose="round_trip")
            for model in dict.fromkeys(self.config.generators)
        ]
        # A batch takes a round for each turn, which costs more than the probes of a refused task.
        ahead = [
            Trajectory(task_id=task.id, model=model, purpose="panel", trial=trial)
            for model, trial in product(self.config.task_panel, range(self.config.probes))
            if self.episodes.models.in_batches(self.config.generators[0])
        ]
        probes += (found := await gather(self.probe(task, each) for each in (*solvers, *ahead)))
        if fault := await self.check_failed_probes(task, solved := found[: len(solvers)]):
            return fault
        return with_paths(task, solved).model_copy(update={"checks": CHECKS})

    async def _without_tools(self, task: Task) -> Fault | None:
        if task.change:
            return None  # Words alone change nothing.
        model = self.config.generators[0]
        request = ModelRequest(role="generator", model=model, messages=opening(task), temperature=0)
        guess = (await self.episodes.models.ask(request)).text
        verdict = gives_answer(guess, task.answer)
        # A real request may name its answer as a choice, and a reply then repeats it.
        if verdict or (verdict is None and task.kind != REAL and holds(guess, task.answer)):
            detail = "a model with no tools gives the right answer"
            return Fault(reason=Reason.ANSWERABLE, detail=detail)
        return None

    async def probe(self, task: Task, blank: Trajectory) -> Probed:
        tools = {tool: self.episodes.servers.tools[tool] for tool in task.mounted}
        for again in range(TRIES_IF_VOID):
            trial = blank.trial + again * self.config.probes
            own = blank.model_copy(update={"trial": trial})
            try:
                played = await self.episodes.play(task, own, tools)
            except ContextOverflow as overflow:
                if not task.programs:
                    raise
                unscored = own.model_copy(update={"detail": f"{OVERFLOW}{overflow}"})
                return Probed(trajectory=unscored, score=Score(milestone_score=0))
            probe = await judged(self.judge, task, played)
            if probe.trajectory.ending != "void":
                break
        return probe

    async def check_failed_probes(self, task: Task, probes: list[Probed]) -> Fault | None:
        """Hard is not mislabelled: a fair reading that fails speaks against the task."""
        for probe in probes:
            trajectory = probe.trajectory
            if trajectory.ending == "void":
                return Fault(reason=Reason.NEEDS_REVIEW, detail=trajectory.detail)
            if probe.passed:
                continue
            errors = "; ".join(f"{kind}: {detail}" for kind, detail in probe.score.errors)
            if trajectory.purpose == "round_trip":
                if probe.passed is None:
                    return Fault(reason=Reason.NEEDS_REVIEW, detail=errors)
                detail = f"a generator came to another outcome. {errors}"
                return Fault(reason=Reason.ROUND_TRIP, detail=detail)
            # A trial that fails by its words alone agrees with the reference.
            if not self.judge or probe.score.right_decision is not False:
                continue
            fault = await check_trial(self.judge, task, trajectory)
            if fault is None or fault.is_warning:
                detail = f"a trial that may be right fails. {shorten(errors, 600)}"
                return Fault(reason=Reason.AMBIGUOUS, detail=detail)
        return None


def with_paths(task: Task, probes: list[Probed]) -> Task:
    """The other paths that passed become alternatives."""
    found = ([act.bare() for act in p.trajectory.acts if act.server] for p in probes if p.passed)
    paths = {to_json(calls): calls for calls in (*task.alternatives, *found) if calls != task.calls}
    return task.model_copy(update={"alternatives": list(paths.values())})
