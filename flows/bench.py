"""What `score` and `eval` both open: the items, and whatever can settle an answer to one."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import pyarrow.compute as pc

from goldcall.flows.workshop import Log, crawl_all
from goldcall.runtime.agent import Turn
from goldcall.runtime.ledger import Ledger, open_ledger
from goldcall.runtime.models.client import Models, open_models
from goldcall.runtime.process_scope import ProcessScope, process_scope
from goldcall.runtime.result_folders import ResultFolder
from goldcall.runtime.servers.entries import read_servers
from goldcall.runtime.servers.pool import Servers, open_servers
from goldcall.schemas.config import Config
from goldcall.schemas.datasets import StoredItem
from goldcall.schemas.errors import ContextOverflow, GoldcallError, InputError, Parked
from goldcall.schemas.evaluation import Evaluation, Finding, Grade, Mistake
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.cases import Case, case_of
from goldcall.stages.checks.grading import grade
from goldcall.stages.checks.judge import Judge
from goldcall.stages.formats.datasets import stream_dataset
from goldcall.stages.metrics import measure_results, write_tables
from goldcall.stages.qualify import qualify_judge
from goldcall.stages.tracks.routing.baselines import baseline_turns
from goldcall.stages.tracks.routing.page import write_evaluation_report
from goldcall.stages.tracks.routing.results import Answer, Results
from goldcall.stages.verify import first_world, servers_named

Rules = Callable[[Case, Turn], Grade]


def without_answer(parked: Parked) -> Grade:
    """Neither is a wrong answer, and the same command asks again."""
    if isinstance(parked, ContextOverflow):
        return Grade("overflow", (Finding(Mistake.CONTEXT_OVERFLOW, str(parked)),))
    return Grade("unanswered", (Finding(Mistake.INFRASTRUCTURE, str(parked)),))


@dataclass
class Bench:
    title: str
    cases: Iterator[Case]
    """Read as they are asked for, so that scoring never holds them all."""
    catalogue: Tools
    models: Models
    servers: Servers | None
    judges: list[Judge]
    scope: ProcessScope
    ledger: Ledger
    out: Path | None
    notes: list[str]
    results: Results = field(default_factory=Results)

    async def graded(self, case: Case, turn: Turn, offered: Tools | None = None) -> Answer:
        judges: list[Judge | None] = [*self.judges] or [None]
        try:
            grades = [await grade(case, turn, self.servers, judge, offered) for judge in judges]
        except Parked as parked:
            failure = Finding(Mistake.INFRASTRUCTURE, f"it could not be graded: {parked}")
            return Answer(turn, Grade("unanswered", (failure,)))
        return Answer(turn, grades[0], grades[1] if grades[1:] else None)

    def add_baselines(self, case: Case, mount: str, offered: Tools, rules: Rules) -> None:
        for name, turn in baseline_turns(case, offered).items():
            answer = Answer(turn, rules(case, turn), facts={"offered": len(offered)})
            self.results.add(name, mount, case, answer, baseline=True)

    def conclude(self, *, tasks_wait: bool = False) -> Evaluation:
        results = self.results.table()
        models = results.select(["outcome", "baseline"]).filter(~pc.field("baseline"))
        outcomes = set(models["outcome"].unique().to_pylist())
        if "undecided" in outcomes and not self.judges:
            ways = "--judge MODEL" if self.servers else "--servers FILE or --judge MODEL"
            self.notes.append(f"To settle the undecided answers, pass {ways}.")
        if "unanswered" not in outcomes and not tasks_wait:
            self.ledger.finish_build(cut_short=False)
        evaluation = replace(measure_results(results, self.notes), folder=self.out)
        if self.out:
            write_tables(evaluation, self.out)
            write_evaluation_report(evaluation, self.out, self.title)
        return evaluation


def _case(item: StoredItem, known: Tools, down: list[str], path: Path) -> Case:
    """An item that lacks its gold's tool would fail the very gold."""
    case = case_of(item, known)
    for call in (call for call in case.gold if case.tools and call.tool_id not in case.tools):
        if down and not item.tools:
            raise GoldcallError(
                f"Item {item.id!r} needs {call.tool}, and {', '.join(down)} did not start."
            )
        raise InputError(
            f"{path}: item {item.id!r}: its gold calls {call.tool_id.lstrip('/')}, which is not "
            "one of its tools, or is on several servers. Add the tool, or name its server."
        )
    return case


@asynccontextmanager
async def open_bench(
    path: Path,
    servers_file: Path | None,
    names: Sequence[str],
    judge_names: Sequence[str],
    config: Config,
    results: ResultFolder | None,
    log: Log,
    *,
    wide: bool = False,
) -> AsyncIterator[Bench]:
    """`config` gives the limits and prices."""
    if len(judge_names) > 2:
        raise InputError("Give --judge once, or twice to see whether the ranking holds.")
    dataset, rest = stream_dataset(path)
    entries = []
    if servers_file:
        dataset, rest = replace(dataset, items=[*dataset.items, *rest]), iter(())
        named = servers_named(dataset.items)
        # An item that lists no tools of its own is offered those of every server.
        needs_all = "" in named or not all(item.mounted or item.tools for item in dataset.items)
        entries = read_servers(servers_file, None if needs_all or wide else named)
    notes = [
        f"{name} is not as the release's manifest records it." for name in dataset.broken_files
    ]
    title = f"release {dataset.manifest['version']}" if dataset.release else path.name
    out = results.out if results else None
    with process_scope() as scope, open_ledger(out) as ledger:
        async with (
            open_models(
                config, ledger, scope, [*names, *judge_names], batch=out, log=log
            ) as models,
            open_servers(entries, config.limits, ledger, scope) as servers,
        ):
            servers.start_afresh()
            await crawl_all(servers, first_world(dataset), log)
            down = sorted(servers.down)
            notes += [f"No answer was run on {name}. {servers.down[name]}" for name in down]
            judges = []
            for name in judge_names:
                log(f"testing {name} as a judge")
                try:
                    standing = await qualify_judge(models, name)
                except Parked as parked:
                    raise GoldcallError(f"The judge could not be tested: {parked}") from None
                if standing.qualified:
                    judges.append(Judge(models, name, {}))
                else:
                    notes.append(f"{name} has no vote as a judge: {standing.detail}.")
            known = dataset.tools or servers.tools
            yield Bench(
                title=title,
                cases=(_case(item, known, down, path) for item in chain(dataset.items, rest)),
                catalogue=known,
                models=models,
                servers=servers if servers.tools else None,
                judges=judges,
                scope=scope,
                ledger=ledger,
                out=results.draft if results else None,
                notes=notes,
            )
