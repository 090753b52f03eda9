"""The way of one candidate through the stages."""

import asyncio
from dataclasses import dataclass

from goldcall.flows.kin import Kin, parked_reject
from goldcall.flows.workshop import BuildContext
from goldcall.runtime.models.batch_files import one_family
from goldcall.runtime.models.embedded import is_embedded
from goldcall.schemas.errors import Parked
from goldcall.schemas.items import (
    Candidate,
    Draft,
    Fault,
    Item,
    Outcome,
    Probe,
    Reason,
    Reject,
    show_calls,
)
from goldcall.schemas.reports import Qualification
from goldcall.schemas.scenarios import Cell, ServerMap
from goldcall.stages.calibrate import Panel
from goldcall.stages.checks.judge import Judge
from goldcall.stages.tracks.routing.harden import harden
from goldcall.stages.tracks.routing.probing import Routing
from goldcall.stages.tracks.routing.synthesize import Writer
from goldcall.stages.tracks.routing.validate import validate
from goldcall.stages.tracks.routing.validate.validators import Validators


@dataclass
class Line:
    ctx: BuildContext
    qualifications: list[Qualification]
    writer: Writer
    validators: Validators
    panel: Panel
    in_hand: asyncio.Semaphore
    accepted: int = 0
    target: int = 0

    @classmethod
    def of(
        cls, ctx: BuildContext, qualifications: list[Qualification], maps: dict[str, ServerMap]
    ) -> "Line":
        """The judge's qualification comes first, then those of the refuters."""
        config, models, servers = ctx.config, ctx.models, ctx.servers
        judge = Judge(models, config.judge, servers.tools) if qualifications[0].qualified else None
        refuters = [each.model for each in qualifications[1:] if each.qualified]
        repairs = config.limits.repair_rounds
        # Embedded calls take every core, so one candidate at a time shows items soonest.
        in_hand = 1 if all(map(is_embedded, config.model_names)) else 2 * config.limits.concurrency
        return cls(
            ctx=ctx,
            qualifications=qualifications,
            writer=Writer(models, servers, config, ctx.world, maps, has_judge=bool(judge)),
            validators=Validators(
                models, servers, maps, config.generators, refuters, judge, repairs
            ),
            panel=Panel(Routing(models, servers, judge), servers, judge, config),
            in_hand=asyncio.Semaphore(in_hand),
        )

    @property
    def has_judge(self) -> bool:
        return self.validators.judge is not None

    @property
    def kin(self) -> Kin:
        return Kin(self.ctx, self.validators, self.panel)

    async def work(self, cell: Cell) -> list[Outcome]:
        """The cell's own outcome first, then those of its twin and its translations."""
        rejects: list[Reject] = []
        probes: list[Probe] = []
        # The wordings that have passed validation, hardest last.
        versions: list[Item] = []
        latest: Candidate | None = None
        outcomes = [Outcome()]
        async with self.in_hand:
            with one_family(cell.id):
                try:
                    candidate = await self.writer.synthesize(cell)
                    latest = None if isinstance(candidate, Reject) else candidate
                    result = await validate(cell, candidate, self.validators, self.writer.write)
                    while isinstance(result, Item):
                        versions.append(result)
                        if result.hardening_rounds >= self.ctx.config.limits.hardening_rounds:
                            break
                        too_easy, screening = await self.panel.screen(result)
                        probes += screening
                        if not too_easy:
                            break
                        harder = await self._harden(result, screening)
                        result = await validate(cell, harder, self.validators)
                    else:
                        rejects.append(result)
                    outcomes = await self._finish_hardest(cell, versions, rejects, probes)
                except Parked as parked:
                    unfinished: list[Draft] = [*versions] or [latest or self.writer.blank(cell)]
                    rejects += [parked_reject(draft, parked) for draft in unfinished]
        own, *kin = outcomes
        own = Outcome(
            item=own.item, rejects=[*rejects, *own.rejects], probes=[*probes, *own.probes]
        )
        for outcome in (own, *kin):
            self.announce(outcome)
        return [own, *kin]

    async def _harden(self, item: Item, screening: list[Probe]) -> Candidate | Reject:
        ctx = self.ctx
        return await harden(
            item, screening, ctx.models, ctx.config.writer, ctx.servers, has_judge=self.has_judge
        )

    async def _finish_hardest(
        self, cell: Cell, versions: list[Item], rejects: list[Reject], probes: list[Probe]
    ) -> list[Outcome]:
        while versions:
            own, *kin = await self.kin.finish(cell, versions[-1])
            hardest = versions.pop()
            # What a judge holds against one wording speaks against the label itself.
            if own.item or self.has_judge:
                fault = Fault(reason=Reason.REPLACED, detail=f"hardened into {hardest.id}")
                rejects += [Reject.of(easier, "harden", fault) for easier in versions]
                return [own, *kin]
            rejects += own.rejects
            probes += own.probes
        return [Outcome()]

    def announce(self, outcome: Outcome) -> None:
        if item := outcome.item:
            self.accepted += 1
            self.ctx.log(
                f"{self.accepted}/{self.target} {item.kind}, {item.difficulty}: "
                f"{item.request}\n  -> {show_calls(item.calls)}"
            )
        elif (last := outcome.rejects[-1]).reason is Reason.INFRASTRUCTURE:
            self.ctx.log(f"parked a candidate: {last.detail}")
        elif not last.is_parked:
            self.ctx.log(f"rejected a {last.kind} for {last.server}/{last.tool}: {last.reason}")
