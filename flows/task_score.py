"""Score trajectories again: their calls are run on the live servers, and no model is asked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from goldcall.flows.task_bench import TaskBench, open_task_bench
from goldcall.flows.task_servers import task_servers
from goldcall.flows.workshop import Log
from goldcall.runtime.concurrency import gather
from goldcall.runtime.mounting import Mount
from goldcall.runtime.result_folders import ResultFolder
from goldcall.schemas.config import Config
from goldcall.schemas.errors import InputError, Parked
from goldcall.schemas.evaluation import Evaluation
from goldcall.schemas.task_metrics import Trial
from goldcall.schemas.tasks import Task, Trajectory
from goldcall.stages.score.notes import id_note
from goldcall.stages.score.selection import select
from goldcall.stages.tracks.tasks.episode import replayed
from goldcall.stages.tracks.tasks.trajectory_files import (
    Key,
    WrittenTrial,
    is_ours,
    key_of,
    read_saved,
    read_written,
)
from goldcall.stages.tracks.tasks.values import holds

Given = list[tuple[str, Trajectory]]
Written = dict[str, list[tuple[str, WrittenTrial]]]


async def score_trajectories(
    path: Path,
    files: Sequence[Path],
    servers_file: Path | None,
    config: Config,
    results: ResultFolder | None,
    log: Log,
    items: Evaluation | None,
) -> Evaluation:
    chosen = select(path, ["all"])
    if not (tasks := {task.id: task for task in chosen.tasks}):
        raise InputError(f"{files[0]} holds trajectories, and {path} has no tasks.")
    read = (each for file in files if is_ours(file) for each in read_saved(file))
    # Among a build's trajectories, those of the round trip had help.
    saved = [(place, each) for place, each in read if each.purpose != "round_trip"]
    others = [file for file in files if not is_ours(file)]
    distinct = len({file.stem for file in others}) == len(others)
    written = {file.stem if distinct else str(file): list(read_written(file)) for file in others}
    ids = {each.task_id for _, each in saved}
    ids |= {each.id for lines in written.values() for _, each in lines}
    if not ids & tasks.keys():
        raise InputError(f"{files[0]}: no trajectory has the id of a task in {path}.")
    left_out = {model: _left_out(lines, tasks) for model, lines in written.items()}
    wanted = ids.union(*left_out.values())
    chosen = replace(chosen, tasks=[task for task in chosen.tasks if task.id in wanted])
    called = {act.server for _, each in saved for act in each.acts}
    own = {tool.rpartition("/")[2] for task in chosen.tasks for tool in task.mounted}
    calls = [c for lines in written.values() for _, e in lines for m in e.moves for c in m.calls]
    called |= {call.server for call in calls}
    strays = any(not call.server and call.tool not in own for call in calls)
    entries = task_servers(chosen, servers_file, None if strays else called)
    async with open_task_bench(
        chosen, entries, config.limits, results, log, resumes=False
    ) as bench:
        bench.notes += id_note(
            "Trajectories", "not in the dataset, and ignored", ids - tasks.keys()
        )
        for model, absent in left_out.items():
            bench.notes += id_note(model, "with no trajectory, and so failed", absent)
        given = _once_each([*saved, *_resolved(written, left_out, tasks, bench)], tasks)
        trials = await gather(_replayed(tasks[e.task_id], e, bench) for e in given)
        bench.trials = {key_of(trial.trajectory): trial for trial in trials}
        return bench.conclude(items)


def _left_out(lines: list[tuple[str, WrittenTrial]], tasks: dict[str, Task]) -> list[str]:
    """Of the tracks that the file takes up. Leaving out the hard tasks must not raise a score."""
    ids = {each.id for _, each in lines}
    tracks = {tasks[id_].track for id_ in ids & tasks.keys()}
    return [id_ for id_, task in tasks.items() if task.track in tracks and id_ not in ids]


def _resolved(
    written: Written, left_out: dict[str, list[str]], tasks: dict[str, Task], bench: TaskBench
) -> Iterator[tuple[str, Trajectory]]:
    live = bench.servers.tools
    every = Mount(live.values(), lenient=True)
    for model, lines in written.items():
        for place, line in (each for each in lines if each[1].id in tasks):
            own = Mount((live[id_] for id_ in tasks[line.id].mounted if id_ in live), lenient=True)
            yield place, line.trajectory(model, own, every)
        for id_ in left_out[model]:
            blank = Trajectory(task_id=id_, model=model, mount="", ending="finished")
            yield model, blank.model_copy(update={"detail": "there is no trajectory"})


def _once_each(given: Given, tasks: dict[str, Task]) -> list[Trajectory]:
    found: dict[Key, Trajectory] = {}
    for place, each in given:
        if each.task_id not in tasks:
            continue
        if found.setdefault(key_of(each), each) != each:
            raise InputError(
                f"{place}: trial {each.trial} of {each.task_id!r} by {each.model} is given twice. "
                "Give each trial its own number."
            )
    order = {id_: place for place, id_ in enumerate(tasks)}
    return sorted(found.values(), key=lambda t: (t.mount, t.model, order[t.task_id], t.trial))


async def _replayed(task: Task, given: Trajectory, bench: TaskBench) -> Trial:
    """One that cannot be run keeps its ending, so that it can be scored another time."""
    if given.ending not in ("finished", "out_of_steps"):
        return Trial(task, given)
    if not (why := bench.faults.get(task.id)):
        try:
            trial = bench.scored(task, await replayed(task, given, bench.servers))
            if trial.outcome == "pass" or not (why := _misled(given, trial)):
                return trial
        except Parked as parked:
            why = f"its calls could not be run again: {parked}"
    return Trial(task, given.model_copy(update={"detail": why}))


def _misled(given: Trajectory, again: Trial) -> str:
    """An agent that acted on what the servers said then does not fail for what they say now."""
    answer = again.task.answer
    for was, now in zip(given.acts, again.trajectory.acts, strict=True):
        if was.result and not was.failed and now.failed:
            return f"{now.tool_id} worked when it was recorded, and now fails"
        if was.result and answer and holds(now.result, answer) and not holds(was.result, answer):
            return f"the answer has moved since {now.tool_id} was recorded"
    return ""
