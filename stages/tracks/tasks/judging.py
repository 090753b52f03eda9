"""What a judge is asked of tasks and their trials, and the exams that earn it a vote there."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Literal

from goldcall.runtime.conversation import describe_now
from goldcall.runtime.files import read_yaml
from goldcall.runtime.folders import DATA
from goldcall.runtime.prompts import render, shorten
from goldcall.schemas.errors import ContextOverflow
from goldcall.schemas.items import Fault, Reason
from goldcall.schemas.records import Record, to_json
from goldcall.schemas.task_metrics import BROKEN_BRIEF, NEEDS_JUDGE
from goldcall.schemas.tasks import Probed, Reading, Score, Task, Trajectory, TrialMessage
from goldcall.stages.checks.judge import Judge
from goldcall.stages.qualify import Exam
from goldcall.stages.tracks.tasks.environment import TIMED_OUT
from goldcall.stages.tracks.tasks.formulas import differs_only_in_formulas
from goldcall.stages.tracks.tasks.history import differs_only_in_history
from goldcall.stages.tracks.tasks.options import differs_only_in_options
from goldcall.stages.tracks.tasks.outcome import (
    describe,
    final_value,
    other_figures,
    score,
    states_of,
)

RESULT_CHARACTERS = 2000
TOOK_EFFECT = "Successful call, whose reply was lost"
OPEN_OPTIONS = (
    "only a judge can tell whether its choice of tools, options or figures suits the request"
)


def transcript(trajectory: Trajectory) -> Iterator[str]:
    for move in trajectory.moves:
        if move.text.strip():
            yield f"{move.role.capitalize()}: {to_json(move.text)}"
        for act in move.acts:
            result = to_json(shorten(act.result, RESULT_CHARACTERS))
            how = "Failed call" if act.failed else "Call"
            yield f"{TOOK_EFFECT if act.result == TIMED_OUT else how}: {act} -> {result}"


async def check_task(judge: Judge, task: Task) -> Fault | None:
    """Is the reference right, on the one fair reading of the request?"""
    return await judge.rule("judge_task", task, task=task)


async def check_trial(judge: Judge, task: Task, trajectory: Trajectory) -> Fault | None:
    """Is this trial right on some fair reading, whatever the reference does?"""
    end = describe(trajectory.acts[-1].change) if trajectory.acts else ""
    errors = score(task, trajectory).errors if task.programs else []
    missed, lines = "; ".join(": ".join(each) for each in errors), transcript(trajectory)
    return await judge.rule("judge_trial", task, task=task, lines=lines, end=end, missed=missed)


async def _read(judge: Judge, task: Task, trajectory: Trajectory) -> Reading | None:
    messages = render(
        "judge_words",
        task=task,
        now=describe_now(task),
        lines=transcript(trajectory),
        is_open=final_value(task, trajectory) is None,
        remarks=states_of(task, trajectory.acts).remarks,
    )
    try:
        return await judge.fill(messages, Reading)
    except ContextOverflow:
        # It is the judge's limit, and must not be booked to the agent.
        return None


async def judged(judge: Judge | None, task: Task, trajectory: Trajectory) -> Probed:
    """The score of a trial with its words read. It comes back void if its user was at fault."""
    has_written = trajectory.acts and (task.free_texts or states_of(task, trajectory.acts).remarks)
    has_words = (trajectory.words or has_written) and trajectory.ending != "void"
    reading = await _read(judge, task, trajectory) if judge and has_words else None
    if reading and reading.user_at_fault and task.user:
        void = {"ending": "void", "detail": f"{BROKEN_BRIEF}{reading.reason}"}
        trajectory = trajectory.model_copy(update=void)
    scored = score(task, trajectory, judge.model if judge else "", reading)
    if trajectory.ending != "void" and _hangs_on_options(task, trajectory, scored, reading):
        scored = await _with_options_ruled(judge, task, trajectory, scored)
    return Probed(trajectory=trajectory, score=scored)


def _hangs_on_options(
    task: Task, trajectory: Trajectory, scored: Score, reading: Reading | None
) -> bool:
    kinds = {kind for kind, _ in scored.errors}
    of_state = {"missing_change", "extra_change"}
    if not kinds & of_state or (reading and not reading.says_what_it_must):
        return False
    checks = (differs_only_in_options, differs_only_in_formulas, other_figures)
    if kinds <= of_state and any(check(task, trajectory.acts) for check in checks):
        return True
    # A tool that moves a record by one stage must be called again for the next.
    return kinds <= {*of_state, "repeated_write"} and differs_only_in_history(task, trajectory.acts)


async def _with_options_ruled(
    judge: Judge | None, task: Task, trajectory: Trajectory, scored: Score
) -> Score:
    fault: Fault | None = Fault(reason=Reason.NEEDS_REVIEW, detail=OPEN_OPTIONS)
    if judge:
        with suppress(ContextOverflow):
            fault = await check_trial(judge, task, trajectory)
    if not fault:
        return Score(success=True, right_decision=True, judge=scored.judge, milestone_score=1.0)
    if fault.reason == Reason.NEEDS_REVIEW:
        errors = [(NEEDS_JUDGE, fault.detail)]
        return Score(judge=scored.judge, milestone_score=scored.milestone_score, errors=errors)
    return scored


class Case(Record):
    fault: str = ""
    """In a case of words: the kind of error that must be found, or `void`."""
    question: Literal["task", "trial", "words"]
    task: Task
    moves: list[TrialMessage] = []

    @property
    def trajectory(self) -> Trajectory:
        return Trajectory(task_id="", model="", moves=self.moves, ending="finished")


@cache
def _cases(subject: str) -> list[Case]:
    cases = read_yaml(DATA / "exams" / f"{subject}.yaml")["cases"]
    return [Case.model_validate(case) for case in cases]


async def _ask(judge: Judge, case: Case) -> Fault | None:
    if case.question == "task":
        return await check_task(judge, case.task)
    if case.question == "trial":
        return await check_trial(judge, case.task, case.trajectory)
    ruled = await judged(judge, case.task, case.trajectory)
    if ruled.score.success is None:
        return Fault(reason=Reason.NEEDS_REVIEW, detail="the judge gave no usable ruling")
    found = {kind for kind, _ in ruled.score.errors} | {ruled.trajectory.ending} - {"finished"}
    # To object for another reason is to miss the fault.
    objects = case.fault in found if case.fault else bool(found)
    return Fault(reason=Reason.CONTENT, detail=", ".join(sorted(found))) if objects else None


TASKS = Exam("tasks", partial(_cases, "tasks"), _ask)
TRIALS = Exam("trials", partial(_cases, "trials"), _ask)
