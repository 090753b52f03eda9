"""Run models on a dataset: a task for each model and way of mounting."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from prefect import flow

from goldcall.flows.bench import Bench, open_bench, without_answer
from goldcall.flows.creation_attempts import Attempts
from goldcall.flows.creation_bench import open_creation_bench, real_servers
from goldcall.flows.engine import as_task, prefect_server
from goldcall.flows.eval_plan import Plan
from goldcall.flows.results import open_results, settled
from goldcall.flows.task_bench import open_task_bench
from goldcall.flows.task_servers import task_servers
from goldcall.flows.task_trials import TaskTrials
from goldcall.flows.workshop import Log
from goldcall.runtime.agent import one_turn
from goldcall.runtime.concurrency import gather
from goldcall.runtime.ledger import open_ledger
from goldcall.runtime.models.batch_files import one_family
from goldcall.runtime.models.client import open_models
from goldcall.runtime.models.embedded import download, is_embedded
from goldcall.runtime.models.messages import ModelRequest
from goldcall.runtime.process_scope import process_scope
from goldcall.runtime.result_folders import evaluation_folder
from goldcall.schemas.config import Config
from goldcall.schemas.creation import CREATION
from goldcall.schemas.errors import InputError, Parked
from goldcall.schemas.evaluation import Evaluation
from goldcall.schemas.records import Json
from goldcall.stages.checks.cases import Case
from goldcall.stages.checks.grading import grade_in_code
from goldcall.stages.formats.tool_lists import read_tool_lists
from goldcall.stages.mount import Pools
from goldcall.stages.score.selection import select
from goldcall.stages.tracks.routing.results import Answer, usage_of

PROGRESS_LINES = 20


async def run_eval(path: Path, plan: Plan, config: Config, out: Path, log: Log) -> Evaluation:
    chosen = select(path, plan.tracks or [CREATION] * bool(plan.creation.candidates))
    plan, folder = plan.settled(chosen), evaluation_folder(out)
    names = list(dict.fromkeys(filter(None, [*plan.models, plan.user, plan.agent])))
    submissions = plan.creation.submissions(chosen.creation, plan.models) if chosen.creation else []
    originals = real_servers(submissions, plan.servers)
    distractors = read_tool_lists(plan.distractors) if plan.distractors else []
    is_wide = not set(plan.mounts) <= {"oracle", "standard"}
    entries = task_servers(chosen, plan.servers, None if is_wide else set())
    tracks = {"routing": chosen.routing, "tasks": bool(chosen.tasks), "creation": bool(submissions)}
    results = open_results(folder, (path.resolve(), plan), **tracks)
    in_hand = asyncio.Semaphore(2 * config.limits.concurrency)
    items, tasks, attempts = None, None, None
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        if chosen.routing:
            bench = await enter(
                open_bench(
                    path, plan.servers, names, plan.judges, config, results, log, wide=is_wide
                )
            )
            bench.notes += chosen.hints
            cases = _offerable(list(bench.cases), path)
            pools = Pools(cases, bench.catalogue, distractors, plan.seed)
            items = _Trial(bench, cases, pools, plan, in_hand, log)
            scope, ledger, models = bench.scope, bench.ledger, bench.models
        else:
            scope, ledger = (
                stack.enter_context(process_scope()),
                stack.enter_context(open_ledger(folder)),
            )
            models = await enter(open_models(config, ledger, scope, names, batch=folder, log=log))
        for model in filter(is_embedded, names):
            download(model)
        if chosen.tasks:
            task_bench = await enter(
                open_task_bench(chosen, entries, config.limits, results, log, resumes=True)
            )
            tasks = TaskTrials(task_bench, models, plan, distractors, config.limits, in_hand, log)
        if submissions:
            forge = await enter(
                open_creation_bench(submissions, originals, config.limits, folder, log)
            )
            attempts = Attempts(forge, models, plan.agent, plan.creation.fixes, log)

        @flow(name="goldcall eval", persist_result=False)
        async def evaluate() -> None:
            for mount in plan.mounts:
                for model in plan.models:
                    if items:
                        await as_task(f"{model}: {mount}", partial(items.run, model, mount))
                    if tasks:
                        await as_task(f"{model}: {mount}, tasks", partial(tasks.run, model, mount))
                if items:
                    items.add_baselines(mount)
            if attempts:
                await as_task(CREATION, partial(attempts.run, submissions))

        async with prefect_server(scope):
            await evaluate()
        for each in filter(None, [items, tasks]):
            each.bench.notes += models.notes
        waits = bool((tasks and tasks.bench.waits) or (attempts and attempts.waits))
        evaluation = bench.conclude(tasks_wait=waits) if items else None
        if not items and not waits:
            ledger.finish_build(cut_short=False)
        if tasks:
            evaluation = tasks.bench.conclude(evaluation)
        if attempts:
            evaluation = attempts.conclude(results.draft, chosen.title, evaluation)
        assert evaluation
        return settled(evaluation, results)


def _offerable(cases: list[Case], path: Path) -> list[Case]:
    for case in (case for case in cases if not case.tools):
        raise InputError(
            f"{path}: item {case.item.id!r} has no tools to offer. Give it `tools`, or pass "
            "--servers."
        )
    return cases


@dataclass(frozen=True)
class _Trial:
    bench: Bench
    cases: list[Case]
    pools: Pools
    plan: Plan
    in_hand: asyncio.Semaphore
    log: Log

    async def run(self, model: str, mount: str) -> None:
        cases, seen = self.cases, Counter[str]()
        every = -(-len(cases) // PROGRESS_LINES)
        gold_missing: list[str] = []

        async def answer(case: Case) -> tuple[str, Answer]:
            async with self.in_hand:
                with one_family(case.item.family or case.item.id):
                    found = await self._answer(case, model, mount, gold_missing)
            seen[found.grade.outcome] += 1
            if seen.total() % every == 0 or seen.total() == len(cases):
                counts = ", ".join(f"{count} {name}" for name, count in sorted(seen.items()))
                self.log(f"{model}, {mount}: {seen.total()}/{len(cases)} ({counts})")
            return case.item.id, found

        # Items with the same tools go in a row, so that a provider's prompt cache hits.
        in_rows = sorted(cases, key=lambda case: list(case.tools))
        answers = dict(await gather(map(answer, in_rows)))
        for case in cases:
            self.bench.results.add(model, mount, case, answers[case.item.id], baseline=False)
        if gold_missing:
            self.bench.notes.append(
                f"{model}: retrieval did not find the gold's tool for {len(gold_missing):,} items."
            )
        for failed in (each for each in answers.values() if each.grade.outcome == "unanswered"):
            self.log(f"the same command asks again. One cause: {failed.grade.errors[0].detail}")
            break

    async def _answer(self, case: Case, model: str, mount: str, gold_missing: list[str]) -> Answer:
        models, facts = self.bench.models, dict[str, object](offered=None)
        try:
            if mount == "retrieval":
                offer = await self.pools.retrieve(case, models, model)
            else:
                offer = self.pools.offer(case, mount)
            facts = {"offered": len(offer.tools), "kept_out": len(offer.kept_out)}
            gold_missing += [case.item.id] if offer.gold_missing else []
            request = ModelRequest(
                role="eval",
                model=model,
                messages=case.messages_under(models.system(model)),
                temperature=0,
                through_prompt=self.plan.through_prompt and not is_embedded(model),
            )
            turn = await one_turn(models, request, offer.tools)
        except Parked as parked:
            return Answer(None, without_answer(parked), facts=facts)
        assert turn.reply
        used: Json = usage_of(turn.reply, *filter(None, [offer.reply]))
        graded = await self.bench.graded(case, turn, offer.tools)
        return replace(graded, facts=facts | used | {"mode": turn.reply.mode})

    def add_baselines(self, mount: str) -> None:
        for case in self.cases:
            # A baseline states no need, so it searches all that retrieval could have found.
            offered = self.pools.offer(case, "max" if mount == "retrieval" else mount).tools
            self.bench.add_baselines(case, mount, offered, grade_in_code)
