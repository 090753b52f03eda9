"""Apply reviewers' decisions to a build's items: mark, fix or retire each."""

from goldcall.flows.engine import per_server
from goldcall.flows.opener import Opener
from goldcall.schemas.errors import InfrastructureFailure, Parked
from goldcall.schemas.items import Fault, Item, Outcome, Reject
from goldcall.schemas.reports import Harvest
from goldcall.schemas.reviews import Decision
from goldcall.stages.review.standing import (
    STAGE,
    account,
    answer_of,
    label,
    outcome,
    retired,
    standing,
)
from goldcall.stages.tracks.routing.fixing import with_gold


async def apply_reviews(harvest: Harvest, decisions: list[Decision], opener: Opener) -> Harvest:
    """Raises Parked if a fix cannot be run or probed: then neither gold may be released."""
    held = standing(harvest.items, harvest.tools, decisions)

    def needs_work(item: Item) -> bool:
        fixes = {answer_of(each.gold) for each in held[item.id] if each.verdict == "fix"}
        stays = outcome(held[item.id]) not in ("rejected", "disputed")
        return not stays or bool(fixes - {answer_of(item.calls)})

    async def settle(item: Item) -> Outcome:
        if outcome(held[item.id]) != "fixed":
            done = Outcome(rejects=[retired(item, held[item.id])])
        else:
            try:
                done = await _fix(item, held[item.id], opener)
            except Parked as parked:
                raise type(parked)(f"the fix of {item.id} could not be checked: {parked}") from None
        detail = done.rejects[0].detail if done.rejects else account(held[item.id])
        opener.ctx.log(f"{'retired' if done.rejects else 'fixed'} {item.id}: {detail}")
        return done

    due = list(filter(needs_work, harvest.items))
    outcomes = await per_server(STAGE, due, lambda item: item.server, settle) if due else []
    settled = {(done.item or done.rejects[0]).id: done.item for done in outcomes}
    items = [now for item in harvest.items if (now := settled.get(item.id, item))]
    probed = {probe.item_id for done in outcomes for probe in done.probes}
    applied = {
        "items": [item.model_copy(update={"review": label(held[item.id])}) for item in items],
        "rejects": [*harvest.rejects, *(reject for done in outcomes for reject in done.rejects)],
        "probes": [
            *(probe for probe in harvest.probes if probe.item_id not in probed),
            *(probe for done in outcomes for probe in done.probes),
        ],
        "reviews": [decision for item in items for decision in held[item.id]],
        "held": [id_ for id_ in harvest.held if id_ not in settled],
    }
    return harvest.model_copy(update=applied)


def report_lapsed(harvest: Harvest, decisions: list[Decision], opener: Opener) -> None:
    before = standing(opener.earlier.items, opener.earlier.tools, decisions)
    for item in harvest.items:
        if before.get(item.id) and item.review == "none":
            opener.ctx.log(f"{item.id} has changed, so review it again: {account(before[item.id])}")


async def _fix(item: Item, decisions: list[Decision], opener: Opener) -> Outcome:
    if any(server.name == item.server and server.status != "ok" for server in opener.crawled):
        raise InfrastructureFailure(f"{item.server} is down")
    calls = next(each.gold for each in decisions if each.verdict == "fix")
    # A model that reviews has not passed the test for judges.
    vouched = any(each.by == "person" for each in decisions)
    line = await opener.line()
    async with line.in_hand:
        fixed = await with_gold(
            item, calls, opener.ctx.servers, line.validators.judge, vouched=vouched
        )
        if isinstance(fixed, Fault):
            return Outcome(rejects=[retired(item, decisions, fixed)])
        noted = fixed.model_copy(update={"trail": item.noting(STAGE, account(decisions))})
        result, probes = await line.panel.calibrate(noted)
    if isinstance(result, Reject):
        return Outcome(rejects=[retired(item, decisions, result)], probes=probes)
    return Outcome(item=result, probes=probes)
