"""Play each task's trials with a model, and keep every move."""

import asyncio
from collections import Counter
from itertools import product

from goldcall.flows.eval_plan import Plan
from goldcall.flows.task_bench import TaskBench
from goldcall.flows.workshop import Log
from goldcall.runtime.concurrency import gather
from goldcall.runtime.models.batch_files import one_family
from goldcall.runtime.models.client import Models
from goldcall.runtime.models.embedded import is_embedded
from goldcall.schemas.config import Limits
from goldcall.schemas.errors import ContextOverflow, Parked
from goldcall.schemas.records import digest
from goldcall.schemas.servers import Tool
from goldcall.schemas.task_metrics import OVERFLOW, Trial
from goldcall.schemas.tasks import Task, Trajectory
from goldcall.stages.tracks.tasks.episode import Episodes
from goldcall.stages.tracks.tasks.pools import TaskPools
from goldcall.stages.tracks.tasks.trajectory_files import clear_saved, key_of, save_trajectory

PROGRESS_LINES = 20
UNFINISHED = "the run ended before this trial did"


class TaskTrials:
    def __init__(
        self,
        bench: TaskBench,
        models: Models,
        plan: Plan,
        distractors: list[Tool],
        limits: Limits,
        in_hand: asyncio.Semaphore,
        log: Log,
    ) -> None:
        self.bench, self._models, self._plan, self._log = bench, models, plan, log
        self._max_steps, self._in_hand = limits.steps, in_hand
        self._tasks, release = bench.chosen.tasks, bench.chosen.release
        recorded = release.tools if release else {}
        self._pools = TaskPools(self._tasks, recorded, bench.servers.tools, distractors, plan.seed)
        if plan.user:
            own = " It is under test too; --user names another." * (plan.user in plan.models)
            bench.notes.append(f"{plan.user} plays the user for every model.{own}")
        assert bench.out
        clear_saved(bench.out)
        # So that what a kill leaves also says which trials were still to come.
        for mount, model, task, number in product(
            plan.mounts, plan.models, self._tasks, plan.trial_numbers
        ):
            self._keep(task, Trajectory(task_id=task.id, model=model, mount=mount, trial=number))

    def _keep(self, task: Task, trajectory: Trajectory, kept_out: int = 0) -> Trial:
        if trajectory.ending == "cut_short" and not trajectory.detail:
            why = self.bench.faults.get(task.id, UNFINISHED)
            trajectory = trajectory.model_copy(update={"detail": why})
        assert self.bench.out
        save_trajectory(self.bench.out, trajectory)
        trial = self.bench.trials[key_of(trajectory)] = self.bench.scored(
            task, trajectory, kept_out
        )
        return trial

    async def run(self, model: str, mount: str) -> None:
        tasks = [task for task in self._tasks if task.id in self.bench.truths]
        work = list(product(tasks, self._plan.trial_numbers))
        seen, every, pathless = Counter[str](), -(-len(work) // PROGRESS_LINES), set[str]()

        async def play(task: Task, number: int) -> Trial:
            blank = Trajectory(task_id=task.id, model=model, mount=mount, trial=number)
            async with self._in_hand:
                with one_family(task.id):
                    trial = await self._play(task, blank, pathless)
            seen[trial.outcome] += 1
            if seen.total() % every == 0 or seen.total() == len(work):
                counts = ", ".join(f"{count} {name}" for name, count in sorted(seen.items()))
                self._log(f"{model}, {mount}: {seen.total()}/{len(work)} trials ({counts})")
            return trial

        trials = await gather(play(*each) for each in work)
        if pathless:
            self.bench.notes.append(
                f"{model}: retrieval did not find all the tools of {len(pathless):,} of "
                f"{len(tasks):,} tasks."
            )
        for trial in [each for each in trials if each.outcome == "unanswered"][:1]:
            self._log(f"the same command goes on. One cause: {trial.trajectory.detail}")

    async def _play(self, task: Task, blank: Trajectory, pathless: set[str]) -> Trial:
        truth, kept_out = self.bench.truths[task.id], 0
        if truth.answer != task.answer:
            # The ledger keeps a trial's results by its task's id. What an agent read before the
            # answer moved must not be held against the new one.
            truth = truth.model_copy(update={"id": f"{task.id} {digest(truth.answer)}"})

        def save(trajectory: Trajectory) -> None:
            self._keep(task, trajectory, kept_out)

        in_prompt = self._plan.through_prompt and not is_embedded(blank.model)
        episodes = Episodes(
            self._models, self.bench.servers, self._plan.user, self._max_steps, in_prompt, save
        )
        try:
            offer = await self._pools.offer(task, blank.mount, self._models, blank.model)
            kept_out = len(offer.kept_out)
            if offer.gold_missing:
                pathless.add(task.id)
            if offer.reply:
                used = offer.reply.model_dump(include={"input_tokens", "output_tokens", "usd"})
                blank = blank.model_copy(update=used)
            played = await episodes.play(truth, blank, offer.tools)
        except Parked as parked:
            detail = f"{OVERFLOW if isinstance(parked, ContextOverflow) else ''}{parked}"
            so_far = self.bench.trials[key_of(blank)].trajectory
            played = so_far.model_copy(update={"detail": detail})
        return self._keep(task, played, kept_out)
