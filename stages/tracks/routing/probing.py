"""Put a routing item to the panel, and doubt the gold before a probe counts as failed."""

from collections import defaultdict
from typing import Any

from goldcall.runtime.agent import Turn
from goldcall.runtime.concurrency import gather
from goldcall.runtime.models.embedded import embedded_among
from goldcall.runtime.models.messages import ModelRequest
from goldcall.runtime.prompts import shorten
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.datasets import StoredItem
from goldcall.schemas.evaluation import Grade, Mistake
from goldcall.schemas.items import Call, Fault, Item, Kind, Reason, show_calls
from goldcall.schemas.probes import Probe
from goldcall.stages.checks.cases import case_of
from goldcall.stages.checks.challenge import weigh
from goldcall.stages.checks.grading import scored_calls
from goldcall.stages.checks.judge import tool_card
from goldcall.stages.checks.lookups import with_lookups
from goldcall.stages.checks.matching import answer_key, tells_the_same
from goldcall.stages.checks.proof import Proof, execute
from goldcall.stages.checks.quoted import looked_up
from goldcall.stages.context import BuildContext
from goldcall.stages.grader import Grader
from goldcall.stages.tracks.routing.lookups import Lookups
from goldcall.stages.tracks.routing.reply_exam import REPLIES
from goldcall.stages.tracks.track import Job, Purpose

# On a CPU, each further turn and each long result costs seconds.
EMBEDDED_LOOKUPS, EMBEDDED_CHARACTERS = 1, 400


async def prepare(ctx: BuildContext) -> None:
    """On the driver, so that no Dask worker tests the judge again."""
    if ctx.judge:
        await ctx.qualify(REPLIES)
    if (limit := ctx.config.limits.lookups) and any(map(ctx.models.in_batches, ctx.config.panel)):
        ctx.log(f"lookups add up to {limit} batch rounds to each wave of probes (limits.lookups)")


async def probe(ctx: BuildContext, item: Item, model: str, trial: int, purpose: Purpose) -> Probe:
    case = case_of(StoredItem.model_validate(item.model_dump(exclude_none=True)), ctx.servers.tools)
    grader = Grader(ctx.servers, ctx.world, ctx.log)
    lookups = Lookups(ctx.models, grader, ctx.config.limits.lookups)
    if embedded_among([model], ctx.config):
        # Results that short would hide the id, so it is given the item's own lookups.
        lookups.limit = 0 if item.lookups else min(lookups.limit, EMBEDDED_LOOKUPS)
        lookups.characters = EMBEDDED_CHARACTERS
    request = ModelRequest(
        role="panel",
        model=model,
        messages=case.messages_under(ctx.models.system(model), live=bool(lookups.limit)),
        trial=f"{purpose}/{trial}",
        has_gold_call=bool(item.gold),
    )
    turn = await lookups.ask(request, case, case.tools)
    reply_judge = await ctx.qualify(REPLIES) if ctx.judge else None
    graded = await grader.grade(case, turn, None, ctx.judge, reply_judge)
    # Words count against a probe only where a judge reads them.
    passed = False if reply_judge and graded.outcome == "fail" else graded.right_decision
    calls = scored_calls(case, turn)
    return Probe(
        item_id=item.id,
        model=model,
        trial=trial,
        purpose=purpose,
        mode=turn.reply.mode if turn.reply else "",
        calls=calls,
        text=shorten(turn.text, 2000),
        passed=passed,
        error="" if passed else _probe_error(graded, item, turn, calls),
        lookups=len(turn.all_calls) - len(turn.calls),
    )


def _probe_error(graded: Grade, item: Item, turn: Turn, calls: list[Call]) -> str:
    """The first of the three decisions that went wrong, in a word, or else the fault in words."""
    if graded.outcome != "fail":
        return "undecided"
    if turn.fault:
        return turn.fault.reason
    if graded.right_need and graded.right_decision is False:
        return "wrong_arguments" if graded.right_tools else "wrong_tool"
    return "invented_fact" if item.kind is Kind.MISSING_INFO and calls else graded.errors[0].kind


async def check_failed_probes(
    ctx: BuildContext, job: Job[Any, Item], probes: list[Probe]
) -> Fault | None:
    """Another answer that holds becomes an alternative, or else speaks against the item."""
    item = job.item
    assert item and job.item
    rivals = [calls for calls in _rivals(ctx, probes) if calls not in item.alternatives]

    async def weighed(calls: list[Call]) -> Proof:
        # An answer that owes nothing to the item's lookups may show that none was needed.
        is_known = all(call.tool_id in ctx.servers.tools for call in calls)
        rests_on_them = not item.gold or (is_known and looked_up(calls, item, ctx.servers.tools))
        seen = item.lookups if rests_on_them else []
        return await weigh(calls, with_lookups(item, seen), ctx.servers, ctx.judge)

    for proof in await gather(map(weighed, rivals)):
        if proof.fault and not proof.fault.is_warning:
            continue
        if fault := proof.fault or await _conflict(job.item, proof, ctx.servers):
            return fault
        trail = job.item.noting("calibrate", f"the panel's {show_calls(proof.calls)} is right too")
        wider = {"alternatives": [*job.item.alternatives, proof.calls], "trail": trail}
        job.item = job.item.model_copy(update=wider)
    return await _undescribed(ctx, job.item, probes) if job.item is item else None


async def _undescribed(ctx: BuildContext, item: Item, probes: list[Probe]) -> Fault | None:
    """Generators are made to call, so only the panel shows that no description offers the job."""
    is_unsolved = all(each.passed is False for each in probes)
    if not (ctx.judge and item.gold and is_unsolved and any(not each.calls for each in probes)):
        return None
    tools = [tool_card(ctx.servers.tools[id_]) for id_ in sorted({c.tool_id for c in item.gold})]
    fault = await ctx.judge.rule("judge_described", item, tools=tools)
    is_against = fault and not fault.is_warning
    return Fault(reason=Reason.AMBIGUOUS, detail=fault.detail) if fault and is_against else None


def _rivals(ctx: BuildContext, probes: list[Probe]) -> list[list[Call]]:
    groups: dict[str, list[Probe]] = defaultdict(list)
    for each in probes:
        if each.calls and not each.passed and each.error != Mistake.FALSE_CLAIM:
            groups[answer_key(each.calls, ctx.servers.tools)].append(each)
    # A judge can afford to hear every dissent. Without one, a hearing costs the item.
    return [own[0].calls for own in groups.values() if ctx.judge or len(own) * 2 > len(probes)]


async def _conflict(item: Item, rival: Proof, servers: Servers) -> Fault | None:
    """A rival that answers the request can stand beside the gold only if both tell the same."""
    detail = f"the panel's {show_calls(rival.calls)} answers the request"
    lured = item.kind is Kind.OTHER_TOOL and any(c.tool == item.tool for c in rival.calls)
    if lured or not item.gold:
        return Fault(reason=Reason.ANSWERABLE, detail=detail)
    if not tells_the_same(await execute(item.calls, item, servers), rival):
        return Fault(reason=Reason.AMBIGUOUS, detail=detail)
    return None
