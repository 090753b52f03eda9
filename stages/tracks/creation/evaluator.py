"""How made servers are scored: against the real ones, as those answer today."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

from goldcall.runtime.concurrency import gather
from goldcall.runtime.servers.clock import missing_clock
from goldcall.runtime.servers.holdings import seed_preview
from goldcall.schemas.creation import CREATION, Attempt, CreationItem
from goldcall.schemas.errors import InfrastructureFailure, InputError, Parked
from goldcall.schemas.evaluation import EvalPlan, Evaluation
from goldcall.stages.checks.judge import Judge
from goldcall.stages.qualify import qualify_judge
from goldcall.stages.selection import Selection
from goldcall.stages.tracks import TrackInfo
from goldcall.stages.tracks.creation import terminal
from goldcall.stages.tracks.creation.attempt import AttemptRun, Original
from goldcall.stages.tracks.creation.judging import ATTEMPTS
from goldcall.stages.tracks.creation.metrics import measure_attempts, tabulate
from goldcall.stages.tracks.creation.page import PAGE, write_creation_report
from goldcall.stages.tracks.creation.recheck import interface_fault, lapsed
from goldcall.stages.tracks.creation.submissions import submissions
from goldcall.stages.tracks.evaluator import EvalContext, EvalJob, Evaluator

MADE = "made"
"""The folder with each program that was run, and the ledger of what it answered."""


class CreationEvaluator(Evaluator):
    pages = (PAGE,)
    lines, verdicts = staticmethod(terminal.lines), staticmethod(terminal.verdicts)

    def __init__(self, info: TrackInfo, chosen: Selection, plan: EvalPlan) -> None:
        super().__init__(info, chosen, plan)
        self._submissions = submissions(plan, info.table.load(chosen))
        self._items = list({each.item.id: each.item for each in self._submissions}.values())
        self._entries = info.table.entries(chosen, self._items, plan.servers)
        if absent := {item.server for item in self._items} - {each.name for each in self._entries}:
            raise InputError(
                f"{plan.servers}: it has no server {min(absent)!r}, whose seed is needed. Add it, "
                "or leave it out with --only."
            )
        # Level 4's, which is one for every model under test.
        self._agent = plan.agent or [*plan.model, ""][0]
        self._attempts: list[Attempt] = []
        self._judge: Judge | None = None
        self._waits: Parked | None = None

    @property
    def models(self) -> list[str]:
        return [self._agent, *self.plan.judge[:1]]

    async def open(self, ctx: EvalContext) -> None:
        self._ctx, self._ledger = ctx, ctx.ledger_in(MADE)
        self._servers = await self.start(ctx, self._entries, self._items[0].world, self._ledger)
        ctx.log("running the tests on the real servers")
        self._originals = {o.item.id: o for o in await gather(map(self._original, self._items))}
        self.notes.sort()
        self.notes += [] if self._agent else ["L4 was not run. Name an agent for it with --agent."]
        if self.plan.judge:
            await self._qualify(self.plan.judge[0])
        cascaded = any(each.blank.setting == "cascaded" for each in self._submissions)
        if cascaded and not (self._judge or self._waits):
            self.notes.append(
                "With no judge, a cascaded maker is shown no example of a tool that it has named "
                "otherwise, and that tool is not tested. Name one with --judge MODEL."
            )

    async def _qualify(self, name: str) -> None:
        self._ctx.log(f"testing {name} as a judge of made servers")
        try:
            standing = await qualify_judge(self._ctx.models, name, ATTEMPTS)
        except Parked as parked:
            self._waits = parked
            return
        if standing.qualified:
            self._judge = Judge(self._ctx.models, name, {})
        else:
            self.notes.append(f"{name} has no vote on made servers: {standing.detail}.")

    async def _original(self, item: CreationItem) -> Original:
        servers = self._servers
        server, is_up = servers.runners[item.server].server, False
        files = await asyncio.to_thread(seed_preview, server, self._ctx.scope.scratch)
        try:
            servers.require([item.server])
            if fault := interface_fault(item, servers):
                raise InfrastructureFailure(f"it has drifted, {fault.detail}")
            gone, is_up = await lapsed(item, servers), True
        except InfrastructureFailure as error:
            gone = {}
            self.notes.append(
                f"The real {item.server} cannot be used ({error}). Its tests count as they were "
                "recorded, and L4 has nothing to be relative to."
            )
        if gone:
            missing = missing_clock(server) if item.frozen else ""
            self.notes.append(
                f"{len(gone)} tests and tasks of {item.server} are left out, since the real server "
                f"no longer answers them as recorded. {missing and f'Its clock runs: {missing}.'}"
            )
        kept = {
            "tests": [test for test in item.tests if test.id not in gone],
            "tasks": [task for task in item.tasks if task.id not in gone],
        }
        return Original(item.model_copy(update=kept), server, files, is_up)

    def runs(self) -> Iterator[tuple[str, list[EvalJob]]]:
        ctx, jobs = self._ctx, []
        assert ctx.results
        judge, folder = self._judge.model if self._judge else "", ctx.results.out / MADE
        for each in self._submissions:
            blank = each.blank.model_copy(update={"agent": self._agent, "judge": judge})
            held = self._originals[each.item.id], self._servers, self._ledger
            run = AttemptRun(ctx, *held, folder, self.plan.fixes, self._judge, blank)
            jobs.append(EvalJob(each, blank.maker, family=each.item.id, answer=run))
        yield CREATION, jobs
        for job in jobs:
            ended = {"fell_at": "", "detail": job.detail} if job.detail else {"outcome": "scored"}
            self._attempts.append(job.answer.attempt.model_copy(update=ended))

    async def solve(self, job: EvalJob) -> None:
        if self._waits:
            raise self._waits
        await job.answer.run(job.item.ready)

    async def grade(self, job: EvalJob) -> str:
        level = job.answer.attempt.fell_at
        unfallen = "undecided" if job.answer.attempt.undecided else "passed each level that was run"
        return f"fell at {level}" if level else unfallen

    def conclude(self) -> Evaluation:
        if all(attempt.outcome == "scored" for attempt in self._attempts):
            # The real servers may have drifted by the next run.
            self._ledger.finish_build(cut_short=False)
        return evaluation_of(self._attempts, [o.item for o in self._originals.values()], self.notes)

    def write_pages(self, evaluation: Evaluation, folder: Path) -> None:
        items = [original.item for original in self._originals.values()]
        write_creation_report(evaluation, items, folder, self.chosen.title)


def evaluation_of(
    attempts: list[Attempt], items: list[CreationItem], notes: list[str]
) -> Evaluation:
    rows, tests = tabulate(attempts, items)
    metrics, caveats = measure_attempts(rows)
    return Evaluation(
        attempts=rows, attempt_tests=tests, creation_metrics=metrics, notes=[*notes, *caveats]
    )
