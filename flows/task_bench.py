"""What `eval` and `score` both open for tasks: their servers, their truth and their trials."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa

from goldcall.flows.results import TASK_TABLES
from goldcall.flows.workshop import Log, crawl_all
from goldcall.runtime.concurrency import gather
from goldcall.runtime.ledger import open_ledger
from goldcall.runtime.process_scope import process_scope
from goldcall.runtime.releases import frozen_servers
from goldcall.runtime.result_folders import ResultFolder
from goldcall.runtime.servers.pool import Servers, open_servers
from goldcall.runtime.task_tables import trajectory_row
from goldcall.schemas import tables
from goldcall.schemas.config import Limits
from goldcall.schemas.errors import MissingProgram, Parked
from goldcall.schemas.evaluation import Evaluation
from goldcall.schemas.items import Fault
from goldcall.schemas.servers import Server
from goldcall.schemas.task_metrics import MISSING, Trial
from goldcall.schemas.tasks import Task, Trajectory
from goldcall.stages.checks.effect import world_of
from goldcall.stages.metrics import write_tables
from goldcall.stages.score.selection import Selection
from goldcall.stages.tracks.tasks.metrics import measure_tasks
from goldcall.stages.tracks.tasks.outcome import score
from goldcall.stages.tracks.tasks.page import write_trials_report
from goldcall.stages.tracks.tasks.trajectory_files import Key
from goldcall.stages.tracks.tasks.truth import live_truth

EXECUTIONS = "executions"
"""A ledger apart from the models', so that a routing run in the same folder leaves it valid."""
IDLE = "idle"


@dataclass
class TaskBench:
    chosen: Selection
    servers: Servers
    truths: dict[str, Task]
    """The tasks that can be scored, as their references run now."""
    faults: dict[str, str]
    """Why each of the others cannot."""
    out: Path | None
    notes: list[str]
    trials: dict[Key, Trial] = field(default_factory=dict)

    def scored(self, task: Task, trajectory: Trajectory, kept_out: int = 0) -> Trial:
        """Only a trial that has come to its end has a score."""
        truth = self.truths.get(task.id)
        has_ended = trajectory.ending in ("finished", "out_of_steps")
        scored = score(truth, trajectory) if truth and has_ended else None
        return Trial(truth or task, trajectory, scored, kept_out=kept_out)

    @property
    def waits(self) -> bool:
        """Whether the same command would take a trial further."""
        trials = (each for each in self.trials.values() if each.task.id in self.truths)
        return any(each.outcome == "unanswered" for each in trials)

    def _idle(self) -> list[Trial]:
        """As many trials of each task as any model has, so that each has its pair."""
        most = Counter[tuple[str, str]]()
        for (_, mount, id_), count in Counter(key[:3] for key in self.trials).items():
            most[mount, id_] = max(most[mount, id_], count)
        blanks = (
            Trajectory(task_id=id_, model=IDLE, mount=mount, trial=number, ending="finished")
            for (mount, id_), count in most.items()
            if id_ in self.truths
            for number in range(count)
        )
        return [
            Trial(truth := self.truths[each.task_id], each, score(truth, each), baseline=True)
            for each in blanks
        ]

    def so_far(self) -> Evaluation:
        rows = [trajectory_row(t.trajectory, t.score, t.task) for t in self.trials.values()]
        none = {name: schema.empty_table() for name, schema in tables.EVALUATION_TABLES.items()}
        trajectories = pa.Table.from_pylist(rows, tables.TRAJECTORIES)
        return Evaluation(**none, notes=[], folder=self.out, trajectories=trajectories)

    def conclude(self, items: Evaluation | None = None) -> Evaluation:
        """`items` is the same run's evaluation on routing."""
        trials, own = list(self.trials.values()), self.so_far()
        metrics, comparisons, caveats = measure_tasks([*trials, *self._idle()])
        figures = {"task_metrics": metrics, "task_comparisons": comparisons}
        own = replace(own, **figures, notes=[*self.notes, *caveats])
        if self.out:
            write_tables(own, self.out, TASK_TABLES)
            write_trials_report(own, trials, self.out, self.chosen.title)
        if not items:
            return own
        notes = list(dict.fromkeys([*items.notes, *own.notes]))
        return replace(items, **figures, trajectories=own.trajectories, notes=notes)


async def _truth(task: Task, servers: Servers) -> Task | str:
    for name in sorted(set(task.servers) - servers.runners.keys()):
        return f"there is no server {name!r}"
    try:
        servers.require(task.servers)
        if isinstance(live := await live_truth(task, servers), Fault):
            servers.require_clock(task.servers)
    except Parked as parked:
        return f"{MISSING if isinstance(parked, MissingProgram) else ''}{parked}"
    return f"it has drifted: {live.detail}" if isinstance(live, Fault) else live


@asynccontextmanager
async def open_task_bench(
    chosen: Selection,
    entries: list[Server],
    limits: Limits,
    results: ResultFolder | None,
    log: Log,
    *,
    resumes: bool,
) -> AsyncIterator[TaskBench]:
    """One that `resumes` replays the executions of earlier runs in `out`."""
    broken = chosen.release.broken_files() if chosen.release else []
    notes = [f"{name} is not as the release's manifest records it." for name in broken]
    out, kept = (results.draft, results.out / EXECUTIONS) if results else (None, None)
    with process_scope() as scope, open_ledger(kept if resumes else None) as ledger:
        async with open_servers(entries, limits, ledger, scope) as servers:
            servers.was_frozen = frozen_servers(chosen.release.manifest if chosen.release else {})
            await crawl_all(servers, world_of(chosen.tasks[0]), log)
            notes += [f"No task used {name}. {why}" for name, why in sorted(servers.down.items())]
            log(f"running the references of {len(chosen.tasks):,} tasks")
            found = await gather(_truth(task, servers) for task in chosen.tasks)
            by_id = dict(zip((task.id for task in chosen.tasks), found, strict=True))
            faults = {id_: why for id_, why in by_id.items() if isinstance(why, str)}
            for id_, why in list(faults.items())[:1]:
                notes.append(
                    f"{len(faults):,} of {len(found):,} tasks cannot be scored, since their "
                    f"references do not run as recorded. One is {id_}: {why}."
                )
            truths = {id_: task for id_, task in by_id.items() if isinstance(task, Task)}
            bench = TaskBench(chosen, servers, truths, faults, out, notes)
            try:
                yield bench
            except BaseException:
                # The first error is the one to report.
                with suppress(OSError):
                    if out and resumes and bench.trials:
                        write_tables(bench.so_far(), out, ["trajectories"])
                raise
            # What a server keeps elsewhere may change by the hour, so the next run looks again.
            if not bench.waits and not all(each.has_seed or each.builtin for each in entries):
                ledger.finish_build(cut_short=False)
