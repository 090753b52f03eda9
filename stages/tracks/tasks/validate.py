"""The checks that take models: a judge, a model with no tools, the round trip, and the panel."""

from dataclasses import dataclass
from itertools import product

from goldcall.runtime.concurrency import gather
from goldcall.runtime.models.messages import ModelRequest
from goldcall.runtime.prompts import shorten
from goldcall.schemas.config import Config
from goldcall.schemas.items import Difficulty, Reason
from goldcall.schemas.records import to_json
from goldcall.schemas.tasks import Probed, Task, Trajectory, TrialMessage
from goldcall.stages.checks.judge import Judge
from goldcall.stages.tracks.tasks.chains import Refused, require
from goldcall.stages.tracks.tasks.episode import Episodes, opening
from goldcall.stages.tracks.tasks.outcome import describe, score

CHECKS = ["schema", "execution", "twice", "idle", "each_step", "wording", "content", "no_tools"]
TRIES_IF_VOID = 2


@dataclass(frozen=True)
class TaskExaminer:
    episodes: Episodes
    judge: Judge
    config: Config

    async def examine(self, task: Task, probes: list[Probed]) -> Task:
        """Adds to `probes` as it goes, so that a refused task keeps its evidence."""
        await gather([self._judge(task), self._without_tools(task)])
        own = {step.tool_id for step in (*task.steps, *task.trap, *task.forbidden)}
        # Generators get only the tools that are needed, or just what the panel solves would stay.
        helped = [tool for tool in task.mounted if tool in own]
        solvers = [
            (Trajectory(task_id=task.id, model=model, purpose="round_trip"), helped)
            for model in dict.fromkeys(self.config.generators)
        ]
        panel = [
            (Trajectory(task_id=task.id, model=model, purpose="panel", trial=trial), task.mounted)
            for model, trial in product(self.config.panel, range(self.config.probes))
        ]
        # A batch takes a trip for each turn, which costs more than the probes of a refused task.
        in_batches = self.episodes.models.in_batches(self.config.generators[0])
        for group in [[*solvers, *panel]] if in_batches else [solvers, panel]:
            found = await gather(self._probe(task, *each) for each in group)
            probes += found
            for each in found:
                await self._check(task, each)
        return self._calibrated(task, probes[-len(solvers) - len(panel) :])

    async def _judge(self, task: Task) -> None:
        require(await self.judge.rule("judge_task", task, task=task, change=task.change))

    async def _without_tools(self, task: Task) -> None:
        if task.change:
            return  # Words alone change nothing.
        model = self.config.generators[0]
        request = ModelRequest(role="generator", model=model, messages=opening(task), temperature=0)
        move = TrialMessage(role="assistant", text=(await self.episodes.models.ask(request)).text)
        guess = Trajectory(task_id=task.id, model=model, moves=[move], ending="finished")
        if score(task, guess).success:
            raise Refused(Reason.ANSWERABLE, "a model with no tools gives the right answer")

    async def _probe(self, task: Task, blank: Trajectory, mounted: list[str]) -> Probed:
        tools = {tool: self.episodes.servers.tools[tool] for tool in mounted}
        for again in range(TRIES_IF_VOID):
            trial = blank.trial + again * self.config.probes
            played = await self.episodes.play(
                task, blank.model_copy(update={"trial": trial}), tools
            )
            if played.ending != "void":
                break
        return Probed(trajectory=played, score=score(task, played))

    async def _check(self, task: Task, probe: Probed) -> None:
        trajectory = probe.trajectory
        if trajectory.ending == "void":
            raise Refused(Reason.NEEDS_REVIEW, trajectory.detail)
        if probe.score.success:
            return
        errors = "; ".join(f"{kind}: {detail}" for kind, detail in probe.score.errors)
        if trajectory.purpose == "round_trip":
            raise Refused(Reason.ROUND_TRIP, f"a generator came to another outcome. {errors}")
        # Hard is not the same as mislabelled: a fair reading that fails speaks against the task.
        end = describe(trajectory.acts[-1].change) if trajectory.acts else ""
        fault = await self.judge.rule(
            "judge_trial", task, task=task, trajectory=trajectory, end=end
        )
        if fault is None or fault.is_warning:
            raise Refused(
                Reason.AMBIGUOUS, f"a trial that may be right fails. {shorten(errors, 600)}"
            )

    def _calibrated(self, task: Task, probes: list[Probed]) -> Task:
        passes = [each.score.success for each in probes if each.trajectory.purpose == "panel"]
        paths = {
            to_json(calls): calls
            for each in probes
            if each.score.success
            and (calls := [act.bare() for act in each.trajectory.acts if act.server]) != task.calls
        }
        level = Difficulty.MEDIUM if any(passes) else Difficulty.HARD
        skipped = {"each_step"} if task.track == "dialogue" else set()
        return task.model_copy(
            update={
                "checks": [*(c for c in CHECKS if c not in skipped), "round_trip", "panel"],
                "alternatives": list(paths.values()),
                "difficulty": Difficulty.EASY if all(passes) else level,
                "pass_rate": sum(passes) / len(passes),
            }
        )
