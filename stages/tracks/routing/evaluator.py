"""How models and predictions are scored on routing items, and on plain items of any source."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import pyarrow.compute as pc

from goldcall.runtime.agent import Turn
from goldcall.runtime.concurrency import gather
from goldcall.runtime.models.embedded import embedded_among
from goldcall.runtime.models.messages import ModelRequest
from goldcall.runtime.servers.catalogues import servers_of
from goldcall.runtime.servers.entries import read_servers
from goldcall.runtime.servers.pool import open_servers
from goldcall.runtime.servers.programs import missing_programs
from goldcall.schemas.datasets import StoredItem
from goldcall.schemas.errors import GoldcallError, InputError, Parked
from goldcall.schemas.evaluation import EvalPlan, Evaluation, Finding, Grade, Mistake
from goldcall.schemas.records import Json
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.cases import Case, case_of, first_world
from goldcall.stages.checks.judge import Judge
from goldcall.stages.formats.datasets import stream_dataset
from goldcall.stages.formats.predictions import read_predictions
from goldcall.stages.formats.tool_lists import read_tool_lists
from goldcall.stages.grader import Grader
from goldcall.stages.metrics import measure_results
from goldcall.stages.metrics.notes import id_note
from goldcall.stages.mount import Pools
from goldcall.stages.mount.live import LiveTools, stale_notes
from goldcall.stages.mount.pools import Offer
from goldcall.stages.qualify import CALLS, qualify_judge
from goldcall.stages.selection import Selection
from goldcall.stages.tracks import TrackInfo
from goldcall.stages.tracks.evaluator import EvalContext, EvalJob, Evaluator
from goldcall.stages.tracks.routing import terminal
from goldcall.stages.tracks.routing.baselines import baseline_turns
from goldcall.stages.tracks.routing.live_trial import RoutingTrial
from goldcall.stages.tracks.routing.lookups import Lookups
from goldcall.stages.tracks.routing.page import write_evaluation_report
from goldcall.stages.tracks.routing.predictions import RULES, answer_in_code, is_absent
from goldcall.stages.tracks.routing.reply_exam import REPLIES
from goldcall.stages.tracks.routing.results import Answer, Results, called_among, usage_of
from goldcall.stages.tracks.routing.table import servers_named

AT_ONCE = 256
NO_ANSWER = {"overflow": Mistake.CONTEXT_OVERFLOW, "unanswered": Mistake.INFRASTRUCTURE}


class RoutingEvaluator(Evaluator):
    pages, has_live_trials = ("report.html",), True
    lines, verdicts = staticmethod(terminal.lines), staticmethod(terminal.verdicts)

    def __init__(self, info: TrackInfo, chosen: Selection, plan: EvalPlan) -> None:
        super().__init__(info, chosen, plan)
        if len(plan.judge) > 2:
            raise InputError("Give --judge once, or twice to see whether the ranking holds.")
        if plan.rules not in RULES:
            raise InputError(f"There are no rules {plan.rules!r}. Use {' or '.join(RULES)}.")
        if plan.rules == "bfcl" and (plan.servers or plan.judge):
            raise InputError("BFCL's rules run and judge nothing. Leave out --servers and --judge.")
        self._distractors = read_tool_lists(plan.distractors) if plan.distractors else []
        # Items are read as they are asked for, so that scoring never holds them all.
        dataset, rest = stream_dataset(chosen.path)
        self._world, self._entries = first_world(dataset.items[0]), []
        self._items: Iterator[StoredItem] = chain(dataset.items, rest)
        if plan.servers:
            self._items = iter(items := list(self._items))
            named = servers_named(items)
            # An item that lists no tools of its own is offered those of every server.
            needs_all = "" in named or not all(item.mounted or item.tools for item in items)
            self._entries = read_servers(plan.servers, None if needs_all or plan.is_wide else named)
        self._judges: list[tuple[Judge | None, Judge | None]] = []
        """Each as the judge of calls and of replies, where it has that vote."""

    @property
    def models(self) -> list[str]:
        return list(self.plan.judge)

    async def open(self, ctx: EvalContext) -> None:
        self._ctx, plan, own = ctx, self.plan, {entry.name for entry in self._entries}
        names = self.chosen.builtin - own if plan.rules == "default" else set()
        builtin = servers_of(None, "wide", names) if names else []
        opening = open_servers([*self._entries, *builtin], ctx.config.limits, ctx.ledger, ctx.scope)
        self._servers = servers = await ctx.stack.enter_async_context(opening)
        servers.start_afresh()
        self._grader = Grader(servers, self._world, ctx.log)
        self._lookups = Lookups(ctx.models, self._grader, plan.lookups or 0)
        # Nothing is started to find that a program is missing, and then no item waits to learn it.
        lacking = {each.name for each in builtin if plan.lookups and missing_programs(each)}
        await self._grader.start(own | lacking | (names if plan.tools == "live" else set()))
        self._live = LiveTools(self.chosen.tools, servers)
        self._known = self.chosen.tools or servers.tools
        self._stale_lookups = await self._lookups_today() if plan.lookups else {}
        try:
            votes = await gather(map(self._qualified, plan.judge))
        except Parked as parked:
            raise GoldcallError(f"The judge could not be tested: {parked}") from None
        self._judges = [(calls, replies) for calls, replies, _ in votes if calls or replies]
        self.notes += [note for *_, notes in votes for note in notes]
        calls, replies = self._judges[0] if self._judges else (None, None)
        terms = {"judge": calls.model if calls else "", "rules": plan.rules}
        terms["reply_judge"] = replies.model if replies else ""
        self._results = Results(terms | {"lookup_limit": self._lookups.limit})

    async def _lookups_today(self) -> dict[str, str]:
        """Why each item is stale, if it is, whose stored reads the model is to make itself."""
        self._items = iter(items := list(self._items))
        cases = [self._case(item) for item in items if item.lookups]
        await self._grader.start({read.server for case in cases for read in case.lookups})
        cases = list(filter(self._grader.can_run, cases))
        found = await gather(map(self._live.why_lookups_are_stale, cases))
        return {case.item.id: why for case, why in zip(cases, found, strict=True)}

    async def _qualified(self, name: str) -> tuple[Judge | None, Judge | None, list[str]]:
        models = self._ctx.models
        self._ctx.log(f"testing {name} as a judge")
        found = await gather(qualify_judge(models, name, exam) for exam in (CALLS, REPLIES))
        calls, replies = (Judge(models, name, {}) if each.qualified else None for each in found)
        failed = (each for each in found if not each.qualified)
        return calls, replies, [f"{name} has no vote on {q.subject}: {q.detail}." for q in failed]

    def _case(self, item: StoredItem) -> Case:
        """An item that lacks its gold's tool would fail the very gold."""
        case, down = case_of(item, self._known), ", ".join(sorted(self._servers.down))
        if not (lost := [c for c in case.gold if case.tools and c.tool_id not in case.tools]):
            return case
        if down and not item.tools:
            raise GoldcallError(f"Item {item.id!r} needs {lost[0].tool}, and {down} did not start.")
        raise InputError(
            f"{self.chosen.path}: item {item.id!r}: its gold calls {lost[0].tool_id.lstrip('/')}, "
            "which is not one of its tools, or is on several servers. Add the tool, or name its "
            "server."
        )

    def _under_chosen_tools(self, cases: list[Case]) -> tuple[list[Case], list[tuple[Case, str]]]:
        """The cases to ask, and the stale ones with the reason."""
        live, choice = self._live, self.plan.tools
        names = [list(dict.fromkeys(t.server for t in case.tools.values())) for case in cases]
        told = zip(names, (case.item.context for case in cases), strict=True)
        used = {name for each in names for name in each}
        self.notes += live.check_choice(choice, used, told if live.recorded else [])
        self.notes += live.check_own(choice, cases)
        is_live, moved = choice == "live", self._stale_lookups
        found = [(c, (is_live and live.why_stale(c)) or moved.get(c.item.id, "")) for c in cases]
        stale = [(case, why) for case, why in found if why]
        self.notes += stale_notes((case.item.id, why) for case, why in stale)
        return [live.case(case) if is_live else case for case, why in found if not why], stale

    def runs(self) -> Iterator[tuple[str, list[EvalJob]]]:
        cases = list(map(self._case, self._items))
        if bare := [case.item.id for case in cases if not case.tools]:
            raise InputError(
                f"{self.chosen.path}: item {bare[0]!r} has no tools to offer. Give it `tools`, or "
                "pass --servers."
            )
        cases, stale = self._under_chosen_tools(cases)
        known = self._live.catalogue if self.plan.tools == "live" else self._known
        self._pools = Pools(cases, known, self._distractors, self.plan.seed)
        for mount in self.plan.mount:
            for model in self.plan.model:
                jobs = [
                    EvalJob(c, model, mount, c.item.family or c.item.id, id=c.item.id)
                    for c in cases
                ]
                # Items with the same tools go in a row, so that a provider's prompt cache hits.
                yield f"{model}, {mount}", sorted(jobs, key=lambda job: list(job.item.tools))
                self._record(jobs)
                for case, why in stale:
                    answer = Answer(None, Grade("stale", (Finding(Mistake.STALE, why),)))
                    self._results.add(model, mount, case, answer, baseline=False)
            for case in cases:
                # A baseline states no need, so it searches all that retrieval could have found.
                offer = self._pools.offer(case, "max" if mount == "retrieval" else mount)
                self._add_baselines(case, mount, offer.tools)

    async def _offer(self, job: EvalJob) -> Offer:
        case, job.facts["offered"] = job.item, None
        if job.mount == "retrieval":
            offer = await self._pools.retrieve(case, self._ctx.models, job.model)
        else:
            offer = self._pools.offer(case, job.mount)
        if self.plan.tools == "live" and job.mount in ("oracle", "standard"):
            offer = replace(offer, tools=offer.tools | self._live.added(case.tools))
        job.facts = {"offered": len(offer.tools), "kept_out": len(offer.kept_out)}
        job.facts["gold_missing"] = offer.gold_missing
        return offer

    async def live_trial(self, job: EvalJob) -> RoutingTrial:
        offer = await self._offer(job)
        if self._lookups.limit_for(job.item):
            # An agent's client would not wait for a server to be installed.
            await self._grader.start(tool.server for tool in job.item.tools.values())
        messages, steps = self._opening(job.item, None), self._ctx.config.limits.steps
        return RoutingTrial(job, messages, offer.tools, self._lookups, steps)

    def _opening(self, case: Case, system: str | None) -> list[Json]:
        return case.messages_under(system, live=self._asked(case) == "with_lookups")

    async def solve(self, job: EvalJob) -> None:
        case, models, offer = job.item, self._ctx.models, await self._offer(job)
        is_embedded = embedded_among([job.model], self._ctx.config)
        request = ModelRequest(
            role="eval",
            model=job.model,
            messages=self._opening(case, models.system(job.model)),
            temperature=0,
            through_prompt=self.plan.through_prompt and not is_embedded,
        )
        turn = await self._lookups.ask(request, case, offer.tools)
        assert turn.reply
        replies = [offer.reply, *(each.reply for each in (*turn.earlier, turn))]
        job.facts |= usage_of(*filter(None, replies)) | {"mode": turn.reply.mode}
        job.facts["lookups"] = len(turn.all_calls) - len(turn.calls)
        job.answer = turn, offer.tools

    async def grade(self, job: EvalJob) -> str:
        if job.failure:
            answer = await self._broken_off(job.failure, job.item, *job.answer)
        else:
            answer = await self._graded(job.item, *job.answer)
        job.answer = answer
        job.detail = answer.grade.errors[0].detail if answer.grade.errors else ""
        return answer.grade.outcome

    async def _broken_off(self, failure: Finding, case: Case, turn: Turn, offered: Tools) -> Answer:
        """A wrong call is still reported. One that is missing might have been still to come."""
        answer = await self._graded(case, turn, offered)
        grade = answer.grade
        is_wrong = grade.outcome == "fail" and (turn.calls or turn.faults)
        if not is_wrong or all(each.kind is Mistake.MISSED_CALL for each in grade.errors):
            grade = Grade("fail")
        grade = grade._replace(errors=(failure, *grade.errors), decision=None)
        return replace(answer, grade=grade, second=grade if self._judges[1:] else None)

    def verdict(self, job: EvalJob) -> Json:
        grade: Grade = job.answer.grade
        headline = grade._replace(decision=None) if self._judges else grade
        found = {"passed": headline.right_decision, "right_decision": grade.right_decision}
        return found | {"errors": grade.errors}

    async def _graded(self, case: Case, turn: Turn, offered: Tools | None = None) -> Answer:
        judges = self._judges or [(None, None)]
        try:
            grades = [await self._grader.grade(case, turn, offered, *each) for each in judges]
        except Parked as parked:
            failure = Finding(Mistake.INFRASTRUCTURE, f"it could not be graded: {parked}")
            return Answer(turn, Grade("unanswered", (failure,)))
        second = grades[1] if grades[1:] else None
        return Answer(turn, grades[0], second, offered=called_among(turn, offered))

    def _record(self, jobs: list[EvalJob]) -> None:
        for job in jobs:
            if not isinstance(answer := job.answer, Answer):
                why = Finding(NO_ANSWER[job.outcome], job.detail)
                answer = Answer(None, Grade(job.outcome, (why,)))  # type: ignore[arg-type]
            answer = replace(answer, facts=job.facts | {"asked": self._asked(job.item)})
            self._results.add(job.model, job.mount, job.item, answer, baseline=False)
        if one_shot := sum(self._asked(job.item) == "one_shot" for job in jobs):
            cause = "cannot run here" if self._servers.down else "are not named with --servers"
            self.notes.append(
                f"Asked in one shot, since their servers {cause}: {one_shot:,} of "
                f"{len(jobs):,} items. The dimension `asked` scores them apart."
            )
        if lost := sum(job.facts.get("gold_missing", False) for job in jobs):
            self.notes.append(
                f"{jobs[0].model}: retrieval did not find the gold's tool for {lost:,} items."
            )

    def _asked(self, case: Case) -> str:
        if not self._lookups.limit:
            return ""
        return "with_lookups" if self._grader.can_run(case) else "one_shot"

    def _add_baselines(self, case: Case, mount: str, offered: Tools) -> None:
        rules, graded = RULES[self.plan.rules], dict[int, Answer]()
        for name, turn in baseline_turns(case, offered).items():
            if id(turn) not in graded:
                graded[id(turn)] = Answer(turn, rules(case, turn), facts={"offered": len(offered)})
            self._results.add(name, mount, case, graded[id(turn)], baseline=True)

    def take(self, files: Sequence[Path]) -> None:
        distinct = len({file.stem for file in files}) == len(files)
        self._given = {f.stem if distinct else str(f): read_predictions(f) for f in files}

    async def score(self) -> None:
        unread, rules = self._given, RULES[self.plan.rules]
        twice = {m: [id_ for id_, each in given.items() if each[1:]] for m, given in unread.items()}
        missing: dict[str, list[str]] = {model: [] for model in unread}
        while cases := list(map(self._case, islice(self._items, AT_ONCE))):
            for model, given in unread.items():
                missing[model] += [c.item.id for c in cases if is_absent(given.get(c.item.id, []))]
                answers = [answer_in_code(c, given.pop(c.item.id, []), rules) for c in cases]
                if self._servers.runners or self._judges:
                    answers = await gather(map(self._settled, cases, answers))
                for case, answer in zip(cases, answers, strict=True):
                    self._results.add(model, "", case, answer, baseline=False)
            for case in cases:
                self._add_baselines(case, "", case.tools)
        for model, unknown in unread.items():
            self.notes += id_note(model, "not in the dataset, and ignored", list(unknown))
            self.notes += id_note(model, "given more than once", twice[model])
            self.notes += id_note(model, "with no prediction, and so failed", missing[model])

    async def _settled(self, case: Case, answer: Answer) -> Answer:
        if answer.turn is None or (answer.grade.right_decision and not self._judges):
            return answer
        return replace(await self._graded(case, answer.turn), facts=answer.facts)

    def conclude(self) -> Evaluation:
        results = self._results.table()
        self.notes += [
            f"No answer was run on {name}. {why}"
            for name, why in sorted(self._servers.down.items())
        ]
        is_open = ~pc.field("baseline") & (pc.field("outcome") == "undecided")
        if results.select(["outcome", "baseline"]).filter(is_open) and not self._judges:
            ways = "--judge MODEL" if self._servers.runners else "--servers FILE or --judge MODEL"
            self.notes.append(f"To settle the undecided answers, pass {ways}.")
        if rounds := self._lookups.rounds_left:
            self.notes.append(
                f"After this batch, lookups take at most {rounds} more "
                f"round{'s' if rounds > 1 else ''}. With --lookups 0 they take none."
            )
        return measure_results(results, self.notes)

    def write_pages(self, evaluation: Evaluation, folder: Path) -> None:
        write_evaluation_report(evaluation, folder, self.chosen.title)
