"""A no-call item claims that no mounted tool answers it, and must survive refutation."""

from goldcall.runtime.agent import Turn, run_agent
from goldcall.runtime.concurrency import together
from goldcall.runtime.models.messages import Question
from goldcall.schemas.items import Candidate, Check, Fault, Kind, Reason, show_calls
from goldcall.schemas.scenarios import Cell
from goldcall.stages.checks.answerable import check_unanswered
from goldcall.stages.checks.asking import conversation, feedback, mount
from goldcall.stages.checks.challenge import weigh
from goldcall.stages.checks.judge import Judge
from goldcall.stages.checks.proof import Proof
from goldcall.stages.checks.time import resolved_dates
from goldcall.stages.validate.examiners import Examiners, Findings


async def check_negative(
    cell: Cell, candidate: Candidate, examiners: Examiners, found: Findings
) -> Fault | None:
    judge, refuters = examiners.judge, examiners.refuters
    if candidate.source == "constructed":
        found.passed.append(Check.CONSTRUCTION)
    elif not (judge and refuters):
        detail = "it was not constructed, and no refuter has qualified"
        return Fault(reason=Reason.NEEDS_REVIEW, detail=detail)

    if not judge and (
        doubt := check_unanswered(candidate, candidate.kind, examiners.servers.tools)
    ):
        return doubt

    tools, tries = candidate.mounted, examiners.repair_rounds + 1
    if refuters:
        found.passed.append(Check.REFUTATION)
    else:
        found.unchecked.append(Check.REFUTATION)
        if candidate.kind is Kind.MISSING_INFO:
            # Anyone can show that the fact is there after all: code decides, not the model.
            refuters, tries = examiners.generators[:1], 1
            tools = [f"{candidate.server}/{candidate.tool}"]

    async def ruling(judge: Judge) -> Fault | None:
        live_values = examiners.maps[candidate.server].live_values
        return await judge.check_no_call(candidate, candidate.kind, live_values)

    refuting = together(
        _refute(candidate, examiners, refuter, tools, tries) for refuter in dict.fromkeys(refuters)
    )
    attempts = await examiners.with_ruling_ahead(refuting, ruling)
    for refuter, proofs in zip(dict.fromkeys(refuters), attempts, strict=True):
        for proof in proofs:
            outcome = proof.fault.detail if proof.fault else "it answers the request"
            found.note(f"{refuter} tried {show_calls(proof.calls)} -> {outcome}")
            if proof.fault is None:
                detail = f"{show_calls(proof.calls)} answers the request"
                return Fault(reason=Reason.ANSWERABLE, detail=detail)
            if proof.fault.is_doubt:
                return proof.fault
    if judge:
        if fault := await ruling(judge):
            return fault
        found.passed.append(Check.CONTENT)
    return None


async def _refute(
    candidate: Candidate, examiners: Examiners, refuter: str, tools: list[str], tries: int
) -> list[Proof]:
    proofs = []

    async def respond(turn: Turn) -> list[str] | None:
        if turn.fault:
            proof = Proof(turn.calls, turn.fault)
        else:
            proof = await weigh(turn.calls, candidate, examiners.servers, examiners.judge)
        proofs.append(proof)
        gave_up = not (turn.calls or turn.fault)
        return feedback(proof) if proof.fault and not proof.fault.is_doubt and not gave_up else None

    messages = conversation("refute", candidate, resolved_dates(candidate))
    question = Question(
        role="generator",
        model=refuter,
        messages=messages,
        temperature=0,
        expects_call=refuter not in examiners.refuters,
    )
    await run_agent(
        examiners.models, question, mount(tools, examiners.servers.tools), respond, tries
    )
    return proofs
