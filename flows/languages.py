"""Keep a release's translations in step with their sources, and with the config's languages."""

from goldcall.flows.engine import per_server
from goldcall.flows.kin import contradiction
from goldcall.flows.opener import Opener
from goldcall.runtime.models.batch_files import one_family
from goldcall.schemas.items import Fault, Item, Outcome, Reason, Reject
from goldcall.schemas.reports import Harvest
from goldcall.stages.review.standing import STAGE as REVIEW
from goldcall.stages.tracks.routing.dedupe import deduplicate
from goldcall.stages.tracks.routing.repair import Repairer

STAGE = "source"


def _retiring(harvest: Harvest, faults: dict[str, Fault], stage: str) -> Harvest:
    gone = [Reject.of(item, stage, faults[item.id]) for item in harvest.items if item.id in faults]
    items = [item for item in harvest.items if item.id not in faults]
    return harvest.model_copy(update={"items": items, "rejects": [*harvest.rejects, *gone]})


def follow_sources(harvest: Harvest) -> Harvest:
    """What was wrong in one language is wrong in all, unless a reviewer upheld it there."""
    doubted = {r.translation_of for r in harvest.rejects if r.stage == REVIEW}
    golds = {item.id: item.calls for item in harvest.items}
    doubted |= {
        item.translation_of
        for item in harvest.items
        if item.review.startswith("fixed") and item.calls != golds.get(item.translation_of)
    }
    fault = Fault(reason=Reason.DISPUTED, detail="a reviewer rejected or fixed its translation")
    unreviewed = {item.id for item in harvest.items if item.review == "none"}
    harvest = _retiring(harvest, dict.fromkeys(doubted & unreviewed, fault), REVIEW)
    by_id, faults = {item.id: item for item in harvest.items}, {}
    for item in (each for each in harvest.items if each.translation_of and each.review == "none"):
        source = by_id.get(item.translation_of)
        if source is None or (source.review.startswith("fixed") and source.calls != item.calls):
            detail = f"its source {item.translation_of} was {'fixed' if source else 'retired'}"
            faults[item.id] = Fault(reason=Reason.DRIFT, detail=detail)
    return _retiring(harvest, faults, STAGE)


async def add_languages(harvest: Harvest, opener: Opener) -> Harvest:
    """Raises Parked while a translation waits."""
    ctx, harvest = opener.ctx, follow_sources(harvest)
    failed = [each for each in harvest.rejects if each.stage != STAGE and not each.is_parked]
    drafts: list[Item | Reject] = [*harvest.items, *failed]
    tried = {(each.translation_of or each.id, each.language) for each in drafts}
    due = [
        (item, language)
        for item in harvest.items
        for language in ctx.config.languages
        if not (item.translation_of or item.id in harvest.held or (item.id, language) in tried)
    ]
    if not due or not (line := await opener.line()).has_judge:
        return harvest
    repairer = Repairer(harvest.tools, {each.id: each for each in harvest.scenarios}, ctx.servers)

    async def translate(work: tuple[Item, str]) -> tuple[Item, Outcome]:
        item, language = work
        await opener.map_to_mend(item.server)
        async with line.in_hand:
            with one_family(item.family):
                return item, await line.kin.translation(repairer.cell(item), item, language)

    ctx.log(f"making {len(due)} translations")
    done = await per_server("translate", due, lambda work: work[0].server, translate)
    items, copies = deduplicate(harvest.items, [each.item for _, each in done if each.item])
    # A translation that is made again, for a fixed source, has its old id.
    ids = {item.id for item in items}
    # A copy has the id of an item that has its probes already.
    probes = {each.probes[0].item_id: each.probes for _, each in done if each.probes}
    old = {item.id for item in harvest.items}
    added = {
        "items": [*harvest.items, *items],
        "rejects": [
            *(each for each in harvest.rejects if each.id not in ids),
            *(each for _, outcome in done for each in outcome.rejects),
            *copies,
        ],
        "probes": [
            *(each for each in harvest.probes if each.item_id not in ids),
            *(each for id_, found in probes.items() if id_ not in old for each in found),
        ],
    }
    faults = {item.id: fault for item, outcome in done if (fault := contradiction(outcome))}
    return follow_sources(_retiring(harvest.model_copy(update=added), faults, "translate"))
