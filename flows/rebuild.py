"""Carry the latest release's items over: run each again, then keep, mend or retire it."""

from collections import defaultdict

from goldcall.flows.engine import per_server
from goldcall.flows.opener import Opener
from goldcall.runtime.models.batch_files import one_family
from goldcall.schemas.errors import InfrastructureFailure, MissingProgram, Parked
from goldcall.schemas.items import Check, Item, Outcome, Probe, Reject
from goldcall.schemas.records import Json
from goldcall.schemas.reports import Harvest
from goldcall.stages.calibrate import settles_a_label
from goldcall.stages.rebuild.needs import changed_setups, differs
from goldcall.stages.tracks.routing.recheck import changes_when_run, static_changes
from goldcall.stages.tracks.routing.repair import Repairer, as_before, retire
from goldcall.stages.tracks.routing.validate import validate


async def carry_over(earlier: Harvest, earlier_config: Json, opener: Opener) -> Harvest:
    """Raises Parked if a repair cannot finish: that item may be neither kept nor retired."""
    ctx = opener.ctx
    config, servers = ctx.config, ctx.servers
    servers.start_afresh()
    down = {server.name for server in opener.crawled if server.status != "ok"}
    recorded = earlier.tools
    repairer = Repairer(recorded, {each.id: each for each in earlier.scenarios}, servers)
    probes: dict[str, list[Probe]] = defaultdict(list)
    for probe in earlier.probes:
        probes[probe.item_id].append(probe)
    new_models = differs(earlier_config, config, "model", "models")
    new_panel = bool(changed_setups(earlier_config, config) & set(config.panel))
    held = []

    async def drift_of(item: Item) -> str:
        faults = static_changes(item, recorded, servers) or await changes_when_run(item, servers)
        unjudged = item.unchecked and Check.REVIEW not in item.checks
        if not faults and new_models and unjudged and (await opener.line()).has_judge:
            return "a judge can now make the checks that were left out"
        return "; ".join(fault.detail for fault in faults)

    async def carry(item: Item) -> Outcome:
        kept = Outcome(item=item, probes=probes[item.id])
        try:
            servers.require([item.server])
            cause = await drift_of(item)
        except InfrastructureFailure as why:
            if isinstance(why, MissingProgram) and item.server not in down:
                ctx.log(f"kept {item.id} unchecked: {why}")
            held.append(item.id)
            return kept
        published = [probe for probe in kept.probes if probe.purpose == "published"]
        if not (cause or new_panel) and settles_a_label(published, config):
            return kept
        if repairer.lacks_its_tool(item):
            outcome = Outcome(rejects=[retire(item, cause)])
        else:
            try:
                with one_family(item.family):
                    outcome = await _mend(item, cause, repairer, opener)
            except Parked as parked:
                raise type(parked)(f"item {item.id} could not be checked again: {parked}") from None
        verdict = f"retired {item.id}" if outcome.rejects else f"checked {item.id} again"
        ctx.log(
            f"{verdict}: {outcome.rejects[0].detail if outcome.rejects else cause or 'new panel'}"
        )
        return outcome

    ctx.log(f"running the {len(earlier.items)} released items again")
    outcomes = await per_server("recheck", earlier.items, lambda item: item.server, carry)
    ids = {item.id for item in earlier.items}
    # A server that is down keeps its place as it was last seen.
    last_seen = {s.name: s for s in earlier.servers if s.name in down and s.tools}
    carried = {
        "servers": [last_seen.get(server.name, server) for server in opener.crawled],
        "items": [outcome.item for outcome in outcomes if outcome.item],
        "rejects": [*earlier.rejects, *(r for outcome in outcomes for r in outcome.rejects)],
        "probes": [
            *(probe for probe in earlier.probes if probe.item_id not in ids),
            *(probe for outcome in outcomes for probe in outcome.probes),
        ],
        "held": sorted(held),
    }
    return earlier.model_copy(update=carried)


async def _mend(item: Item, cause: str, repairer: Repairer, opener: Opener) -> Outcome:
    """With no cause, only the panel is new."""
    line = await opener.line()
    server_map = await opener.map_to_mend(item.server)
    async with line.in_hand:
        mended = item.model_copy(update={"checks": [c for c in item.checks if c != Check.PANEL]})
        if cause:
            candidate = await repairer.candidate(item, cause, server_map, has_judge=line.has_judge)
            if isinstance(candidate, Reject):
                return Outcome(rejects=[candidate])
            result = await validate(repairer.cell(item), candidate, line.validators)
            if isinstance(result, Reject):
                return Outcome(rejects=[retire(item, cause, result)])
            mended = as_before(result, item)
        result, probes = await line.panel.calibrate(mended)
    if isinstance(result, Reject):
        return Outcome(rejects=[retire(item, cause or "the panel changed", result)], probes=probes)
    return Outcome(item=result, probes=probes)
