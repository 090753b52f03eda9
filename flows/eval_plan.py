"""What `eval` was asked to run."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from goldcall.flows.creation_plan import CreationPlan
from goldcall.schemas.errors import InputError
from goldcall.stages.mount import parse_mode
from goldcall.stages.score.selection import Selection

MAX_TRIALS = 100


@dataclass(frozen=True)
class Plan:
    models: Sequence[str]
    mounts: Sequence[str]
    judges: Sequence[str]
    servers: Path | None
    distractors: Path | None
    through_prompt: bool
    seed: int
    tracks: Sequence[str]
    trials: int
    user: str
    creation: CreationPlan = field(default_factory=CreationPlan)

    def settled(self, chosen: Selection) -> Self:
        """With each model and mount once, and a user only where a task has one."""
        mounts = list(dict.fromkeys(parse_mode(m) for each in self.mounts for m in each.split(",")))
        tasks = chosen.tasks
        if self.creation.is_given and not chosen.creation:
            raise InputError(
                "--setting, --method, --agent, --candidate and --only are for the creation track. "
                "Add --track creation."
            )
        needs_model = chosen.routing or tasks or not self.creation.candidates
        if (needs_model and not self.models) or not mounts:
            raise InputError(
                "Name a model and a way of mounting, such as --model openai/gpt-6.1-sol."
            )
        if not 1 <= self.trials <= MAX_TRIALS:
            raise InputError(f"--trials {self.trials}: give a number from 1 to {MAX_TRIALS}.")
        if not tasks and (self.trials > 1 or self.user):
            raise InputError("--trials and --user are for tasks. Add --track steps,dialogue.")
        user = self.user or [*self.judges, *self.models, ""][0]
        return replace(
            self,
            models=list(dict.fromkeys(self.models)),
            mounts=mounts,
            user=user if any(task.user for task in tasks) else "",
        )

    @property
    def agent(self) -> str:
        """Level 4's, which is one for every maker."""
        return self.creation.agent or [*self.models, ""][0]

    @property
    def trial_numbers(self) -> range:
        """Trial 0 is greedy. pass^k needs trials that are all sampled alike."""
        return range(1, self.trials + 1) if self.trials > 1 else range(1)
