"""How an answer is graded, and what an evaluation gives back."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Literal, NamedTuple

import pyarrow as pa

from goldcall.schemas.attempt_tables import ATTEMPT_TESTS, ATTEMPTS, CREATION_METRICS
from goldcall.schemas.tables import COMPARISONS, TRAJECTORIES
from goldcall.schemas.task_metrics import TASK_METRICS, outcome_of

Outcome = Literal["pass", "fail", "undecided", "overflow", "unanswered"]
"""The last two say nothing of the model's skill, and count in no rate."""


class Mistake(StrEnum):
    MISSED_CALL = "missed_call"
    SPURIOUS_CALL = "spurious_call"
    TEMPORAL = "temporal"
    MISSING_ARGUMENT = "missing_argument"
    INCORRECT_VALUE = "incorrect_value"
    WRONG_TYPE = "wrong_type"
    INVENTED_TOOL = "invented_tool"
    MALFORMED_CALL = "malformed_call"
    EMPTY_REPLY = "empty_reply"
    DID_NOT_ASK = "did_not_ask"
    NO_PREDICTION = "no_prediction"
    DUPLICATE_PREDICTION = "duplicate_prediction"
    # These explain an outcome that is neither a pass nor a fail.
    NEEDS_JUDGE = "needs_judge"
    CONTEXT_OVERFLOW = "context_overflow"
    INFRASTRUCTURE = "infrastructure"


class Finding(NamedTuple):
    kind: Mistake
    detail: str


class Grade(NamedTuple):
    """The three decisions are None where one was not reached, does not apply, or is undecided."""

    outcome: Outcome
    errors: tuple[Finding, ...] = ()
    right_need: bool | None = None
    right_tools: bool | None = None
    right_arguments: bool | None = None
    settled_by: Literal["code", "execution", "judge"] = "code"


@dataclass(frozen=True)
class Evaluation:
    results: pa.Table
    """A row per model, mount and item, baselines included."""
    metrics: pa.Table
    comparisons: pa.Table
    notes: list[str]
    """What a reader of the scores must know, such as unknown ids or calls through the prompt."""
    folder: Path | None
    trajectories: pa.Table = field(default_factory=TRAJECTORIES.empty_table)
    """A row per model, mount, task and trial. `success` is null where it was not scored."""
    task_metrics: pa.Table = field(default_factory=TASK_METRICS.empty_table)
    task_comparisons: pa.Table = field(default_factory=COMPARISONS.empty_table)
    attempts: pa.Table = field(default_factory=ATTEMPTS.empty_table)
    """A row per maker, setting, method and server of the `creation` track."""
    attempt_tests: pa.Table = field(default_factory=ATTEMPT_TESTS.empty_table)
    """A row per attempt and held-out test that was run."""
    creation_metrics: pa.Table = field(default_factory=CREATION_METRICS.empty_table)

    @property
    def unanswered(self) -> int:
        """The items, trials and attempts that have no answer, of all runs together."""
        trials = self.trajectories.select(["success", "ending", "detail"]).to_pylist()
        outcomes = [
            *self.results["outcome"].to_pylist(),
            *(outcome_of(**trial) for trial in trials),
            *self.attempts["outcome"].to_pylist(),
        ]
        return outcomes.count("unanswered")
