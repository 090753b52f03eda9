"""How routing items are built: the loop's steps, each handed to its stage."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.config import Config
from goldcall.schemas.errors import Parked
from goldcall.schemas.items import Call, Check, Difficulty, Fault, Item, Reason, Reject
from goldcall.schemas.probes import Probe
from goldcall.schemas.scenarios import Cell
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.drift import changed_tools, outcome_digest
from goldcall.stages.checks.judge import Judge
from goldcall.stages.checks.proof import check_statically
from goldcall.stages.estimate import Sizes, Work
from goldcall.stages.map.maps import map_to_repair, maps_to_write
from goldcall.stages.tracks.routing import fixing, probing, requests, translate
from goldcall.stages.tracks.routing.coverage import uncovered
from goldcall.stages.tracks.routing.dedupe import deduplicate, join_families
from goldcall.stages.tracks.routing.drifted import Repairer, as_before
from goldcall.stages.tracks.routing.estimate import work_of
from goldcall.stages.tracks.routing.harden import Hardener
from goldcall.stages.tracks.routing.mounting import Mounting, servers_in
from goldcall.stages.tracks.routing.pair import pair
from goldcall.stages.tracks.routing.plan import Grid, new_tools, unfilled
from goldcall.stages.tracks.routing.recheck import changes_when_run, static_changes
from goldcall.stages.tracks.routing.specs import Drifted, Harder, New, Real, Spec, Translation, Twin
from goldcall.stages.tracks.routing.synthesize import Writer
from goldcall.stages.tracks.routing.validate import AGAINST_THE_LABEL, validate
from goldcall.stages.tracks.routing.validate.validators import Validators
from goldcall.stages.tracks.routing.verify import check_meaning, verify_item
from goldcall.stages.tracks.track import REBUILD, Goal, Job, Purpose, Track

# With one of these changed, gaps that an earlier build gave up on are worth another try.
EFFORT = ("items", "kinds", "languages", "model", "models", "limits")
NOT_OURS = ("models.user", "models.task_panel", "limits.steps")

RoutingJob = Job[Spec, Item]


class RoutingTrack(Track[Spec, Item]):
    panel_role, stops_probing_early = "panel", True
    _grid: Grid | None = None

    @property
    def wanted(self) -> int:
        return self.ctx.config.items

    def unfilled(self) -> dict[str, int]:
        return unfilled(self.state.items, self.ctx.state.scenarios, self.ctx.config)

    def uncovered(self) -> dict[str, str]:
        return uncovered(self.ctx, self.state, self._grid) if self.wanted else {}

    @cached_property
    def _mounting(self) -> Mounting:
        ctx = self.ctx
        with_others = bool(ctx.judge and ctx.refuters)
        return Mounting(ctx.servers, ctx.config.limits.mounted_tools, with_others)

    @cached_property
    def _writer(self) -> Writer:
        ctx, has_judge = self.ctx, bool(self.ctx.judge)
        return Writer(
            ctx.models, ctx.servers, ctx.config, ctx.world, ctx.maps, self._mounting, has_judge
        )

    @cached_property
    def _validators(self) -> Validators:
        ctx, repairs = self.ctx, self.ctx.config.limits.repair_rounds
        return Validators(
            ctx.models,
            ctx.servers,
            ctx.maps,
            ctx.config.writer,
            ctx.config.generators,
            ctx.refuters,
            ctx.judge,
            repairs,
        )

    @cached_property
    def _repairer(self) -> Repairer:
        scenarios = {each.id: each for each in self.ctx.earlier.scenarios}
        return Repairer(self.ctx.earlier.tools, scenarios, self.servers)

    async def plan(self) -> AsyncIterator[Goal]:
        """Released items in new languages, then real requests, then the gaps that are left."""
        ctx, state = self.ctx, self.state
        await self._check_held()
        if jobs := await self._translations():
            yield Goal.once("translate", jobs)
            faults = {j.draft.translation_of: f for j in jobs if (f := translate.contradiction(j))}
            translate.retire(state, faults, "translate")
            translate.follow_sources(state)
        if jobs := await self._real_requests():
            yield Goal.once("real requests", jobs)
            ctx.state.scenarios += [job.spec.cell.scenario for job in jobs if job.spec.cell]
        target = self.wanted
        if ctx.changed is not None:
            weights = ctx.weights
            live = {id_: tool for id_, tool in ctx.servers.tools.items() if tool.server in weights}
            tools, share = new_tools(ctx.earlier.tools, self.earlier, live, ctx.config)
            yield await self._gaps(len(state.items) + share, tools)
            was_cut_short = any(reject.is_parked for reject in self.earlier.rejects)
            if not (was_cut_short or ctx.has_changed(*EFFORT, but=NOT_OURS)):
                target = len(self.earlier.items)
        yield await self._gaps(target, None)

    async def _check_held(self) -> None:
        """A release records today's tools, so no later build would see that these had changed."""
        ctx, held = self.ctx, set(self.state.held)
        for item in (each for each in self.state.items if each.id in held):
            names = servers_in(item.mounted, ctx.earlier.tools)
            if not (down := [name for name in names if name in ctx.servers.down]):
                continue
            changes = changed_tools(item.mounted, ctx.earlier.tools, ctx.state.tools)
            if fault := next(iter(changes), None) or await self._reopened(item):
                raise Parked(
                    f"item {item.id} must be checked again ({fault.detail}), and {down[0]} is "
                    "down. Start it, or take it out of mcp.json"
                )

    async def _reopened(self, item: Item) -> Fault | None:
        if item.gold or not self._repairer.new_tools:
            return None
        has_judge = bool(await self.ctx.qualify())
        if not (new := self._repairer.reopening(item, self._mounting, has_judge=has_judge)):
            return None
        which = f"{len(new):,} new tools" if new[1:] else f"the new tool {new[0].id}"
        return Fault(reason=Reason.DRIFT, detail=f"{which} may answer it")

    def _job(self, spec: New | Translation, family: str, mounted: list[str]) -> RoutingJob:
        """A generator, a refuter or the panel may call any mounted server."""
        mounts = servers_in(mounted, self.servers.tools)
        return Job(spec, family, [spec.cell.scenario.server], mounts=mounts)

    def _may_mount(self, cell: Cell) -> list[str]:
        """Hardening may add look-alikes, so a Dask worker needs their servers too."""
        mounted = self._mounting.tools(cell)
        if cell.difficulty is Difficulty.EASY or not self.ctx.config.limits.hardening_rounds:
            return mounted
        return [*mounted, *self._mounting.look_alikes(cell.scenario.answer_tool_id, mounted)]

    async def _translations(self) -> list[RoutingJob]:
        ctx, state = self.ctx, self.state
        due = translate.translations_due(state, ctx.config)
        if not due or not await ctx.qualify():
            return []
        await probing.prepare(ctx)
        for name in dict.fromkeys(item.server for item, _ in due):
            await map_to_repair(ctx, name)
        # A translation that is made again, for a fixed source, has its old id.
        again = {(item.id, language) for item, language in due}
        state.rejects[:] = [r for r in state.rejects if (r.translation_of, r.language) not in again]
        specs = (Translation(self._repairer.cell(item), item, language) for item, language in due)
        return [self._job(spec, spec.item.family, spec.item.mounted) for spec in specs]

    async def _real_requests(self) -> list[RoutingJob]:
        # A real request that a tool has come to answer is labelled anew.
        ids = {item.id for item in self.earlier.items if not item.gold}
        ids &= {real.id for real in self.ctx.requests}
        self.state.rejects[:] = [
            each
            for each in self.state.rejects
            if not (each.id in ids and each.stage == REBUILD and each.reason in AGAINST_THE_LABEL)
        ]
        if not (due := requests.requests_due(self.ctx, self.state)):
            return []
        if fault := await requests.why_none_is_labelled(self.ctx):
            self.ctx.log(f"{len(due)} requests stay unlabelled: {fault.detail}")
        else:
            await maps_to_write(self.ctx, None)
            # A request may be for any server, even one that no item is written for.
            for server in (each for each in self.ctx.crawled if each.tools):
                await map_to_repair(self.ctx, server.name)
            await probing.prepare(self.ctx)
        return [
            Job(Real(real), real.id, (), requests.STAGE, requests.unplaced(real), fault=fault)
            for real in due
        ]

    async def _gaps(self, target: int, only: set[str] | None) -> Goal:
        ctx, state = self.ctx, self.state
        if len(state.items) >= target or not ctx.servers.tools:
            return Goal.once("", [])
        maps, servers = await maps_to_write(ctx, only), ctx.state.servers
        await probing.prepare(ctx)
        grid = Grid(
            maps,
            state,
            servers,
            ctx.config,
            target,
            has_judge=bool(ctx.judge),
            only=only,
            weights=ctx.weights,
        )
        self._grid = grid if only is None else None

        def next_jobs() -> list[RoutingJob]:
            cells, spares = grid.next_cells()
            cells.sort(key=lambda cell: cell.scenario.server)
            may_harden = bool(ctx.judge and ctx.config.limits.hardening_rounds)
            return [
                replace(
                    self._job(New(cell), cell.id, self._may_mount(cell)),
                    is_spare=place >= len(cells),
                    is_long=may_harden and cell.difficulty is not Difficulty.EASY,
                )
                for place, cell in enumerate([*cells, *spares])
            ]

        return Goal("round", lambda: max(target - len(state.items), 0), next_jobs)

    def _translator(self, spec: Translation) -> translate.Translator:
        ctx = self.ctx
        return translate.Translator(
            spec.item, spec.language, ctx.models, ctx.config.writer, ctx.servers
        )

    async def synthesize(self, job: RoutingJob) -> Fault | None:
        ctx, fault, has_judge = self.ctx, job.fault, bool(self.ctx.judge)
        if fault:
            trail = job.draft.noting("repair", f"{fault.reason}: {fault.detail}")
            job.draft = job.draft.model_copy(update={"repair_rounds": job.repairs, "trail": trail})
        match job.spec:
            case New(cell) if fault:
                job.stage, writing = "synthesize", self._writer.write(cell, job.draft, fault)
            case New(cell):
                job.draft, writing = self._writer.blank(cell), self._writer.synthesize(cell)
            case Harder(cell, item, probes):
                job.stage, writing = "harden", Hardener(cell, item, self._writer).write(probes)
            case Twin(cell, item):
                assert cell.twin
                job.stage = "pair"
                writing = pair(item, cell.twin, ctx.models, ctx.config.writer, ctx.servers.tools)
            case Translation() as spec:
                job.stage, job.draft = "translate", job.draft or self._translator(spec).blank()
                writing = self._translator(spec).write(job.draft, fault)
            case Drifted(_, item, cause):
                writing = self._repairer.candidate(
                    item, cause, ctx.maps[item.server], self._mounting, has_judge=has_judge
                )
            case Real(request):
                if isinstance(placed := await requests.place(request, self._writer), Fault):
                    return placed
                job.spec, job.draft = Real(request, placed[0]), placed[1]
                # Real requests of one family are all kept, so their prompts part once it is known.
                job.family = job.family if job.draft.kind.wants_call else job.draft.scenario_id
                return None
        job.draft, fault = await writing
        return fault

    async def validate(self, job: RoutingJob) -> Item | Fault:
        spec = job.spec
        if isinstance(spec, Translation) and (fault := self._translator(spec).check(job.draft)):
            return fault
        assert spec.cell
        job.draft, found = await validate(spec.cell, job.draft, self._validators)
        if isinstance(found, Item) and isinstance(spec, Drifted):
            return as_before(found, spec.item)
        if isinstance(found, Item) and isinstance(spec, Harder) and found.said == spec.item.said:
            # The same words among more tools must not take over the easier item's probes.
            return found.model_copy(update={"id": job.draft.id})
        if isinstance(found, Item) and isinstance(spec, Real):
            job.family = found.family if found.gold else job.family
            return found.model_copy(update={"id": spec.request.id})
        return found

    def may_repair(self, job: RoutingJob) -> bool:
        """Generators repair their own calls. A fault in the request goes back to its writer."""
        assert job.fault
        if job.stage != "validate":
            return False
        if isinstance(job.spec, Translation):
            # It speaks for its source, so it may not be reworded until the judge relents.
            return job.fault.reason not in AGAINST_THE_LABEL
        # Without a judge, rewording until weak generators agree would only reward luck.
        is_luck = not self.ctx.judge and job.fault.reason in (Reason.ROUND_TRIP, Reason.ANSWERABLE)
        return isinstance(job.spec, New) and not is_luck

    def target(self, job: RoutingJob) -> Difficulty:
        assert job.item and job.spec.cell
        has_room = job.item.hardening_rounds < self.ctx.config.limits.hardening_rounds
        may_harden = has_room and self.ctx.judge and isinstance(job.spec, New | Harder)
        if may_harden and Hardener(job.spec.cell, job.item, self._writer).tactics():
            return job.item.target_difficulty
        return Difficulty.EASY

    def harder(self, job: RoutingJob, probes: list[Probe]) -> Spec:
        assert job.item and job.spec.cell
        return Harder(job.spec.cell, job.item, probes)

    def follow_ups(self, job: RoutingJob) -> list[Spec]:
        item, cell = job.item, job.spec.cell
        assert item and cell
        if isinstance(job.spec, Translation | Drifted) or not self.ctx.judge:
            return []
        others = translate.languages_for(item, self.ctx.config)
        twins = [Twin(cell, item)] if cell.twin and not item.pair_of else []
        return [*(Translation(cell, item, language) for language in others), *twins]

    def settle(self, job: RoutingJob) -> Fault | None:
        translations = [each for each in job.variants if isinstance(each.spec, Translation)]
        if fault := next(filter(None, map(translate.contradiction, translations)), None):
            job.stage = "translate"
            return fault
        # A translated twin is the pair of the translated item.
        ids = {each.accepted.language: each.accepted.id for each in translations if each.accepted}
        for twin in (each for each in job.variants if isinstance(each.spec, Twin)):
            for each in twin.variants:
                if each.item and each.item.language in ids:
                    each.item = each.item.model_copy(update={"pair_of": ids[each.item.language]})
        return None

    async def probe(self, item: Item, model: str, trial: int, purpose: Purpose) -> Probe:
        return await probing.probe(self.ctx, item, model, trial, purpose)

    async def check_failed_probes(self, job: RoutingJob, probes: list[Probe]) -> Fault | None:
        return await probing.check_failed_probes(self.ctx, job, probes)

    async def calibrated(self, item: Item, probes: list[Probe]) -> Item:
        passed = sum(bool(probe.passed) for probe in probes)
        decided = sum(probe.passed is not None for probe in probes)
        digests = [await outcome_digest(calls, item, self.servers) for calls in item.alternatives]
        found = {
            "checks": [*(check for check in item.checks if check != Check.PANEL), Check.PANEL],
            "alternative_digests": digests,
            "trail": item.noting("calibrate", f"{passed} of {decided} probes passed"),
        }
        return item.model_copy(update=found)

    def deduplicate(self, new: list[Item]) -> tuple[list[Item], list[Reject]]:
        kept = self.state.items
        return deduplicate(kept, join_families(kept, new, self.ctx.state.tools))

    @classmethod
    async def recheck(cls, item: Item, recorded: Tools, servers: Servers) -> Fault | None:
        faults = static_changes(item, recorded, servers) or await changes_when_run(item, servers)
        detail = "; ".join(fault.detail for fault in faults)
        return Fault(reason=Reason.DRIFT, detail=detail) if faults else None

    @classmethod
    async def verify(cls, item: Any, recorded: Tools, servers: Servers) -> list[Fault]:
        return await verify_item(item, recorded, servers)

    @classmethod
    async def check_meaning(
        cls, item: Any, recorded: Tools, servers: Servers, judge: Judge
    ) -> list[Fault]:
        return [fault] if (fault := await check_meaning(item, recorded, servers, judge)) else []

    async def drift(self, item: Item) -> Fault | None:
        if fault := await super().drift(item) or await self._reopened(item):
            return fault
        has_new_models = self.ctx.has_changed("model", "models", but=NOT_OURS)
        is_unjudged = item.unchecked and Check.REVIEW not in item.checks
        if has_new_models and is_unjudged and await self.ctx.qualify():
            detail = "a judge can now make the checks that were left out"
            return Fault(reason=Reason.DRIFT, detail=detail)
        return None

    async def repair(self, item: Item, drift: Fault) -> Spec | None:
        if self._repairer.lacks_its_tool(item):
            return None
        await map_to_repair(self.ctx, item.server)
        return Drifted(self._repairer.cell(item), item, drift.detail)

    @classmethod
    def read_fix(cls, text: str, item: Item, tools: Tools) -> tuple[list[Call], list[Fault]]:
        calls = fixing.read_calls(text, item, tools)
        fault = fixing.check_fix_statically(item, calls, tools)
        return calls, [*check_statically(calls, item, tools).warnings, *filter(None, [fault])]

    @classmethod
    async def fix(
        cls, item: Item, calls: list[Call], servers: Servers, judge: Judge | None, *, vouched: bool
    ) -> Item | Fault:
        return await fixing.with_gold(item, calls, servers, judge, vouched=vouched)

    def after_review(self) -> None:
        translate.follow_sources(self.state)

    @classmethod
    def estimate(cls, config: Config, sizes: Sizes) -> Iterator[Work]:
        return work_of(config, sizes)
