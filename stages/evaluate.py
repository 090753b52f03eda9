"""The one runner of `eval` and `score`, for every track."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from goldcall.runtime.concurrency import Log, Step, directly, gather
from goldcall.runtime.ledger import open_ledger
from goldcall.runtime.models.batch_files import one_family
from goldcall.runtime.models.client import open_models
from goldcall.runtime.models.embedded import download, embedded_among
from goldcall.runtime.process_scope import process_scope
from goldcall.runtime.progress import metered
from goldcall.runtime.result_folders import ResultFolder, evaluation_folder
from goldcall.schemas.config import MOST_LOOKUPS, Config
from goldcall.schemas.errors import ContextOverflow, InputError, Parked
from goldcall.schemas.evaluation import EvalPlan, Evaluation
from goldcall.schemas.records import digest
from goldcall.stages.metrics import write_tables
from goldcall.stages.mount import parse_mode
from goldcall.stages.selection import Selection, select
from goldcall.stages.tracks import PLAIN, TRACKS, TrackInfo
from goldcall.stages.tracks.evaluator import EvalContext, EvalJob, Evaluator

PROGRESS_LINES = 20
PROGRAM = "agent"
Solve = Callable[[EvalJob], Awaitable[None]]


async def evaluate(
    path: Path, plan: EvalPlan, config: Config, out: Path, log: Log, step: Step = directly
) -> Evaluation:
    implied = [i.folders[0] for i in TRACKS if i.implied_by and getattr(plan, i.implied_by)]
    chosen = select(path, plan.track or implied)
    plan = settled(_with_program(plan, chosen, config), chosen, config)
    evaluators = [info.evaluator(info, chosen, plan) for info in chosen.files]
    async with opened(evaluators, (path.resolve(), plan), config, out, log) as ctx:
        in_hand, agent = asyncio.Semaphore(2 * config.limits.concurrency), None
        if plan.program:
            from goldcall.runtime.agents.runner import open_agent

            opening = open_agent(plan, ctx.scope, config.limits.concurrency)
            agent = await ctx.stack.enter_async_context(opening)

        async def solve(evaluator: Evaluator, job: EvalJob) -> None:
            if agent and job.model == plan.program:
                await agent.play(await evaluator.live_trial(job))
            else:
                await evaluator.solve(job)

        for evaluator in evaluators:
            for name, jobs in evaluator.runs():
                work = partial(_run, evaluator, partial(solve, evaluator), name, jobs, in_hand, log)
                await step(name, work)
        evaluators[0].notes += agent.notes if agent else []
        return _conclude(ctx, evaluators)


async def score(
    path: Path, files: Sequence[Path], plan: EvalPlan, config: Config, out: Path | None, log: Log
) -> Evaluation:
    if not files:
        raise InputError("Give a file of predictions.")
    if absent := [file for file in files if not file.exists()]:
        raise InputError(
            f"{absent[0]}: not found. Give a JSONL file with a prediction on each line."
        )
    chosen, by_track = select(path), dict[TrackInfo, list[Path]]()
    usual = PLAIN if PLAIN in chosen.files else next(iter(chosen.files))
    for file in dict.fromkeys(files):
        info = next((each for each in TRACKS[1:] if each.evaluator.reads(file)), usual)
        if info not in chosen.files:
            raise InputError(f"{file} holds trajectories, and {path} has no {info.table.noun}s.")
        by_track[info] = [*by_track.get(info, []), file]
    evaluators = [info.evaluator(info, chosen, plan) for info in TRACKS if info in by_track]
    for evaluator in evaluators:
        evaluator.take(by_track[evaluator.info])
    async with opened(evaluators, (path.resolve(), files, plan), config, out, log) as ctx:
        for evaluator in evaluators:
            await evaluator.score()
        return _conclude(ctx, evaluators)


def _with_program(plan: EvalPlan, chosen: Selection, config: Config) -> EvalPlan:
    """`--agent` is the user's program, unless a track that has no live trials reads it."""
    others = [info for info in chosen.files if not info.evaluator.has_live_trials]
    is_model = others and (plan.model or plan.candidate)
    if not (plan.agent_function or (plan.agent and not is_model)):
        return plan
    if others:
        raise InputError(
            f"Your own agent cannot play the {others[0].name} track. Name other tracks with "
            "--track, or a model to make its servers with --model."
        )
    if PROGRAM in (*plan.model, *plan.judge, plan.user):
        raise InputError(f"With --agent, no set-up can be named {PROGRAM!r}. Rename it.")
    if plan.agent_seconds < 1:
        raise InputError(f"--agent-seconds is {plan.agent_seconds}. Give 1 or more.")
    if config.batch:
        raise InputError("An agent's trials are live, and wait for no batch. Leave out --batch.")
    return replace(plan, model=[*plan.model, PROGRAM], program=PROGRAM)


def settled(plan: EvalPlan, chosen: Selection, config: Config) -> EvalPlan:
    """With each model and mount once."""
    asked = replace(plan, agent="") if plan.program else plan
    for info in (each for each in TRACKS if each not in chosen.files):
        if given := [f for f in info.flags if [*_values(asked, f)] != [*_values(EvalPlan(), f)]]:
            track = ",".join(info.folders)
            is_asked = {"all", *info.folders} & {*",".join(plan.track).split(",")}
            fix = "The dataset has none, so leave it out" if is_asked else f"Add --track {track}"
            raise InputError(f"--{given[0]} is for {info.table.noun}s. {fix}.")
    mounts = list(dict.fromkeys(parse_mode(m) for each in plan.mount for m in each.split(",")))
    is_ready = all(info.implied_by and getattr(plan, info.implied_by) for info in chosen.files)
    if not (mounts and (plan.model or is_ready)):
        raise InputError("Name a model and a way of mounting, such as --model openai/gpt-6.1-sol.")
    if plan.program and "retrieval" in mounts:
        raise InputError("--mount retrieval asks a model what it needs. For an agent, use max.")
    if plan.tools not in ("", "release", "live"):
        raise InputError(f"--tools is {plan.tools!r}. Give release or live.")
    lookups = config.limits.lookups if plan.lookups is None else plan.lookups
    if not 0 <= lookups <= MOST_LOOKUPS:
        raise InputError(f"--lookups is {lookups}. Give 0 for one shot, or up to {MOST_LOOKUPS}.")
    return replace(plan, model=list(dict.fromkeys(plan.model)), mount=mounts, lookups=lookups)


def _values(plan: EvalPlan, flag: str) -> Sequence[object]:
    value = getattr(plan, flag)
    return value if isinstance(value, list | tuple) else [value]


@asynccontextmanager
async def opened(
    evaluators: list[Evaluator], run: object, config: Config, out: Path | None, log: Log
) -> AsyncIterator[EvalContext]:
    """`config` gives the limits and prices."""
    tables = (f"{name}.parquet" for each in evaluators for name in each.info.results)
    files = [*tables, *(name for each in evaluators for name in each.pages)]
    out = out and evaluation_folder(out)
    results = ResultFolder.open(out, files, digest(repr(run))[:8]) if out else None
    wanted = (name for each in evaluators for name in (*each.plan.model, *each.models))
    names = [name for name in dict.fromkeys(wanted) if name not in ("", evaluators[0].plan.program)]
    with process_scope() as scope, open_ledger(out) as ledger:
        async with (
            open_models(config, ledger, scope, names, batch=out, log=log) as models,
            AsyncExitStack() as stack,
        ):
            for model in embedded_among(names, config):
                download(model)
            ctx = EvalContext(config, scope, ledger, models, results, log, stack)
            for evaluator in evaluators:
                await evaluator.open(ctx)
            yield ctx


async def conclude_job(evaluator: Evaluator, solve: Solve, job: EvalJob) -> None:
    try:
        with one_family(job.family):
            await solve(job)
            job.outcome = await evaluator.grade(job)
    except Parked as parked:
        # Neither is a wrong answer, and the same command asks again.
        job.outcome = "overflow" if isinstance(parked, ContextOverflow) else "unanswered"
        job.detail = str(parked)


async def _run(
    evaluator: Evaluator,
    solve: Solve,
    name: str,
    jobs: list[EvalJob],
    in_hand: asyncio.Semaphore,
    log: Log,
) -> None:
    seen, every = Counter[str](), -(-len(jobs) // PROGRESS_LINES)

    async def work(job: EvalJob) -> None:
        async with in_hand:
            await conclude_job(evaluator, solve, job)
        seen[job.outcome] += 1
        if seen.total() % every == 0 or seen.total() == len(jobs):
            counts = ", ".join(f"{count} {outcome}" for outcome, count in sorted(seen.items()))
            log(f"{name}: {seen.total()}/{len(jobs)} ({counts})")

    with metered(name, len(jobs), log) as meter:
        await gather(meter.count(work(job)) for job in jobs)
    if causes := [job.detail for job in jobs if job.outcome == "unanswered"]:
        log(f"the same command asks again. One cause: {causes[0]}")


def _conclude(ctx: EvalContext, evaluators: list[Evaluator]) -> Evaluation:
    chosen, results = evaluators[0].chosen, ctx.results
    shared = [
        f"{name} is not as the release's manifest records it." for name in chosen.broken_files
    ]
    whole, notes = Evaluation(folder=results.draft if results else None), []
    for evaluator in evaluators:
        evaluator.notes = [*shared, *chosen.hints, *evaluator.notes, *ctx.models.notes]
        own, names = evaluator.conclude(), evaluator.info.results
        if results:
            write_tables(own, results.draft, names)
            evaluator.write_pages(own, results.draft)
        whole = whole.with_tables({name: own.table(name) for name in names})
        notes += own.notes
    if count := whole.unanswered:
        notes.append(f"Incomplete: {count:,} have no answer, and the scores leave them out.")
        if results and results.draft != results.out:
            notes.append(
                f"These results are in {results.draft}; {results.out} keeps the earlier ones."
            )
    else:
        ctx.ledger.finish_build(cut_short=False)
        if results and (earlier := results.finish()):
            notes.append(f"The results that were in {results.out} are now in {earlier}.")
        whole = replace(whole, folder=results.out if results else None)
    return replace(whole, notes=list(dict.fromkeys(notes)))
