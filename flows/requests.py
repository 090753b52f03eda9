"""Label real requests before anything is written, so that synthesis fills only the gaps."""

from functools import partial

from goldcall.flows.cell import Line
from goldcall.flows.engine import as_task
from goldcall.flows.kin import PARKED
from goldcall.flows.opener import Opener
from goldcall.flows.workshop import BuildContext
from goldcall.runtime.concurrency import gather
from goldcall.runtime.models.batch_files import one_family
from goldcall.runtime.prompts import shorten
from goldcall.schemas.errors import Parked
from goldcall.schemas.items import Candidate, Fault, Kind, Outcome, Reason, Reject, Step
from goldcall.schemas.reports import Harvest, Stop
from goldcall.schemas.requests import RealRequest, RequestFile
from goldcall.schemas.scenarios import Cell, Scenario
from goldcall.stages.checks.wording import MAX_CHARACTERS
from goldcall.stages.requests.placing import Placed, Placer
from goldcall.stages.requests.reading import read_requests
from goldcall.stages.tracks.routing.dedupe import deduplicate, join_families
from goldcall.stages.tracks.routing.validate import validate

STAGE = "requests"
LONGEST_TURN = MAX_CHARACTERS - 100
NO_JUDGE = "only a judge can pass a real request, and none has qualified"


def masked(file: RequestFile | None, ctx: BuildContext) -> list[RealRequest]:
    """`file` is the config's, where that has been read already."""
    if not ctx.config.requests:
        return []
    # Its libraries take seconds to import.
    from goldcall.stages.requests.masking import mask

    file = file or read_requests(ctx.config.requests)
    file = mask(file, ctx.entries, ctx.config.out, remember=True)
    ctx.log(file.summary)
    return file.requests


async def label_requests(
    start: Harvest, requests: list[RealRequest], opener: Opener, *, new_models: bool
) -> Harvest:
    """A request's item or reject has the request's id, which is how a rebuild knows it."""
    ctx, ids = opener.ctx, {real.id for real in requests}
    new_tools = bool(ctx.servers.tools.keys() - opener.earlier.tools.keys())

    def is_open(reject: Reject) -> bool:
        if reject.is_parked:
            return reject.stage == STAGE
        unsettled = reject.stage == STAGE or reject.reason is Reason.NEEDS_REVIEW
        return reject.id in ids and unsettled and (new_models or new_tools)

    start = start.model_copy(update={"rejects": [r for r in start.rejects if not is_open(r)]})
    done = {item.id for item in start.items} | {reject.id for reject in start.rejects}
    due = [real for real in requests if real.id not in done]
    if not due or not ctx.servers.tools:
        return start
    line = await opener.line()
    if not line.has_judge:
        ctx.log(f"{len(due)} requests stay unlabelled: {NO_JUDGE}. Name one in models.judge")
        fault = Fault(reason=Reason.NEEDS_REVIEW, detail=NO_JUDGE)
        return _with(start, [[Outcome(rejects=[_unplaced(real, fault)])] for real in due], [])
    # A request for a server that is down would be taken for one that no tool can answer.
    released = {tool.server for tool in opener.earlier.tools.values()}
    if down := [s.name for s in opener.crawled if s.status != "ok" and s.name in released]:
        detail = f"{down[0]} is down. Start it, or take it out of mcp.json"
        ctx.log(f"{len(due)} requests stay unlabelled: {detail}")
        fault = Fault(reason=Reason.INFRASTRUCTURE, detail=detail)
        return _with(start, [[Outcome(rejects=[_unplaced(real, fault)])] for real in due], [])
    maps = {each.server: each for each in await opener.maps_to_write(None)}
    placer = Placer(ctx.models, ctx.config, ctx.servers.tools, maps)
    ctx.log(f"labelling {len(due)} real requests")
    line.accepted = len(start.items)
    line.target = max(ctx.config.items, line.accepted + len(due) * len(ctx.config.languages))
    work = partial(gather, (_label(real, placer, line) for real in due))
    labelled = await as_task("real requests", work)
    found = [outcomes for outcomes, _ in labelled]
    harvest = _with(start, found, [scenario for _, scenario in labelled if scenario])
    reasons = {reject.reason for reject in harvest.rejects if reject.stage == STAGE}
    endings: dict[Stop, bool] = {
        "waiting": Reason.WAITING in reasons,
        "budget": Reason.BUDGET in reasons,
        "quota": len(harvest.items) >= ctx.config.items,
    }
    stop = next((stop for stop, reached in endings.items() if reached), start.stop)
    return harvest.model_copy(update={"stop": stop})


async def _label(
    real: RealRequest, placer: Placer, line: Line
) -> tuple[list[Outcome], Scenario | None]:
    if len(real.request) > MAX_CHARACTERS:
        fault = Fault(reason=Reason.MALFORMED, detail=f"over {MAX_CHARACTERS:,} characters long")
        return [Outcome(rejects=[_unplaced(real, fault)])], None
    id_, scenario = real.id, None
    history = [
        turn.model_copy(update={"content": shorten(turn.content, LONGEST_TURN)})
        for turn in real.history
    ]
    shown = real.model_copy(update={"history": history})
    async with line.in_hand:
        try:
            with one_family(id_):
                placed = await placer.place(shown)
            if isinstance(placed, Fault):
                line.ctx.log(f"rejected the request at {real.place}: {placed.detail}")
                return [Outcome(rejects=[_unplaced(real, placed)])], None
            scenario = placed.cell.scenario
            outcomes = await _prove(placed.cell, _candidate(id_, shown, placed, line), line)
        except Parked as parked:
            fault = Fault(reason=PARKED.get(type(parked), Reason.WAITING), detail=str(parked))
            outcomes = [Outcome(rejects=[_unplaced(real, fault)])]
    for outcome in outcomes:
        line.announce(outcome)
    return outcomes, scenario


async def _prove(cell: Cell, candidate: Candidate, line: Line) -> list[Outcome]:
    """Real requests of one family are all kept, so their prompts part as soon as it is known."""
    no_call = not cell.kind.wants_call
    with one_family(candidate.scenario_id if no_call else candidate.id):
        result = await validate(cell, candidate, line.validators)
    if isinstance(result, Reject):
        return [Outcome(rejects=[result])]
    with one_family(candidate.scenario_id if no_call else result.family):
        return await line.kin.finish(cell, result.model_copy(update={"id": candidate.id}))


def _candidate(id_: str, real: RealRequest, placed: Placed, line: Line) -> Candidate:
    blank = line.writer.blank(placed.cell)
    own = {
        "id": id_,
        "source": "real",
        "request": real.request,
        "history": real.history,
        "language": placed.language,
        "trail": blank.noting(STAGE, f"{real.place}: {placed.reason}"),
    }
    return blank.model_copy(update=own)


def _unplaced(real: RealRequest, fault: Fault) -> Reject:
    return Reject(
        id=real.id,
        kind=Kind.NO_TOOL,
        server="",
        tool="",
        scenario_id="",
        request=shorten(real.request, MAX_CHARACTERS),
        language=real.language,
        stage=STAGE,
        reason=fault.reason,
        detail=fault.detail,
        trail=[Step(stage=STAGE, detail=real.place)],
    )


def _with(start: Harvest, found: list[list[Outcome]], scenarios: list[Scenario]) -> Harvest:
    outcomes = [outcome for each in found for outcome in each]
    made = join_families(start.items, [each.item for each in outcomes if each.item], start.tools)
    items, duplicates = deduplicate(start.items, made)
    # A request that is labelled again must not keep its old probes, nor a copy double its item's.
    probes = {probe.item_id: each.probes for each in reversed(outcomes) for probe in each.probes}
    for probe_id in probes.keys() & {item.id for item in start.items}:
        del probes[probe_id]
    added = {
        "items": [*start.items, *items],
        "rejects": [*start.rejects, *(r for each in outcomes for r in each.rejects), *duplicates],
        "probes": [
            *(probe for probe in start.probes if probe.item_id not in probes),
            *(probe for id_ in sorted(probes) for probe in probes[id_]),
        ],
        "scenarios": list({each.id: each for each in (*start.scenarios, *scenarios)}.values()),
    }
    return start.model_copy(update=added)
