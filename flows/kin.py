"""Finish an item together with its kin: its twin in a minimal pair, and its translations."""

from dataclasses import dataclass

from goldcall.flows.workshop import BuildContext
from goldcall.runtime.concurrency import gather
from goldcall.schemas.errors import BudgetSpent, InfrastructureFailure, Parked
from goldcall.schemas.items import Draft, Fault, Item, Outcome, Reason, Reject
from goldcall.schemas.scenarios import Cell
from goldcall.stages.calibrate import Panel
from goldcall.stages.tracks.routing.pair import pair
from goldcall.stages.tracks.routing.translate import Translator
from goldcall.stages.tracks.routing.validate import AGAINST_THE_LABEL, validate
from goldcall.stages.tracks.routing.validate.validators import Validators

PARKED = {InfrastructureFailure: Reason.INFRASTRUCTURE, BudgetSpent: Reason.BUDGET}


def reason_of(parked: Parked) -> Reason:
    return next((why for kind, why in PARKED.items() if isinstance(parked, kind)), Reason.WAITING)


def parked_reject(draft: Draft, parked: Parked) -> Reject:
    fault = Fault(reason=reason_of(parked), detail=str(parked))
    return Reject.of(draft, "parked", fault)


def dropped(outcome: Outcome, stage: str, fault: Fault) -> Outcome:
    rejects = [Reject.of(outcome.item, stage, fault)] if outcome.item else []
    return Outcome(rejects=[*outcome.rejects, *rejects], probes=outcome.probes)


def contradiction(translation: Outcome) -> Fault | None:
    """What a judge holds against a label in one language speaks against it in all."""
    for reject in translation.rejects:
        if reject.reason in AGAINST_THE_LABEL or reject.stage == "calibrate":
            detail = f"as {reject.request!r}: {reject.detail}"
            return Fault(reason=reject.reason, detail=detail)
    return None


def one_cell_a_family(by_cell: list[list[Outcome]]) -> list[list[Outcome]]:
    """Two cells may turn out to share an answer, and their prompts will have shared a file."""
    fault = Fault(reason=Reason.DUPLICATE, detail="another cell of this round has its family")
    seen: set[str] = set()
    kept = []
    for outcomes in by_cell:
        families = {each.item.family for each in outcomes if each.item}
        kept.append(
            [dropped(o, "assemble", fault) for o in outcomes] if families & seen else outcomes
        )
        seen |= families
    return kept


def _paired(outcome: Outcome, in_language: dict[str, str]) -> Outcome:
    if outcome.item is None:
        return outcome
    other = in_language.get(outcome.item.language, outcome.item.pair_of)
    return outcome.model_copy(update={"item": outcome.item.model_copy(update={"pair_of": other})})


@dataclass(frozen=True)
class Kin:
    ctx: BuildContext
    validators: Validators
    panel: Panel

    async def finish(self, cell: Cell, item: Item) -> list[Outcome]:
        """The item's own outcome first. Raises Parked while any of them waits."""
        wanted = self.ctx.config.languages if self.validators.judge else []
        others = [language for language in wanted if language != item.language]
        alike = [self._calibrated(item), *(self.translation(cell, item, each) for each in others)]
        (own, *translations), twins = await gather([gather(alike), self._twins(cell, item)])
        for fault in filter(None, map(contradiction, translations)):
            own = dropped(own, "translate", fault)
        # A translated twin is the pair of the translated item.
        in_language = {
            each.item.language: each.item.id for each in (own, *translations) if each.item
        }
        kin = [*translations, *(_paired(each, in_language) for each in twins)]
        if own.item is None:
            last = own.rejects[-1]
            fault = Fault(reason=last.reason, detail=f"it was made from {item.id}, which fell")
            kin = [dropped(each, last.stage, fault) for each in kin]
        return [own, *kin]

    async def translation(self, cell: Cell, item: Item, language: str) -> Outcome:
        ctx = self.ctx
        translator = Translator(item, language, ctx.models, ctx.config.writer, ctx.servers)
        candidate = await translator.write(cell, translator.blank())
        result = await validate(
            cell, candidate, self.validators, translator.write, translator.check
        )
        if isinstance(result, Reject):
            return Outcome(rejects=[result])
        return await self._calibrated(result)

    async def _twins(self, cell: Cell, item: Item) -> list[Outcome]:
        if cell.twin is None or item.pair_of:
            return []
        ctx = self.ctx
        candidate = await pair(item, cell.twin, ctx.models, ctx.config.writer, ctx.servers.tools)
        twin = await validate(cell, candidate, self.validators)
        if isinstance(twin, Reject):
            return [Outcome(rejects=[twin])]
        return await self.finish(cell, twin)

    async def _calibrated(self, item: Item) -> Outcome:
        result, probes = await self.panel.calibrate(item)
        if isinstance(result, Reject):
            return Outcome(rejects=[result], probes=probes)
        return Outcome(item=result, probes=probes)
