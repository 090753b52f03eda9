"""Grade an answer to an item: first the decision, which is its calls, and then its words."""

from collections import Counter
from dataclasses import replace

from goldcall.runtime.agent import Turn
from goldcall.runtime.prompts import shorten
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.evaluation import Finding, Grade, Mistake
from goldcall.schemas.items import Call, Kind, Reason
from goldcall.schemas.records import to_json
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.arguments import check_schema
from goldcall.stages.checks.cases import Case
from goldcall.stages.checks.compare.calls import Alignment, Gold
from goldcall.stages.checks.compare.differences import Weight
from goldcall.stages.checks.judge import Judge
from goldcall.stages.checks.matching import settle
from goldcall.stages.checks.moves import Move, is_lookup, is_lure, moves, reads
from goldcall.stages.checks.proof import Proof
from goldcall.stages.checks.replies import judge_reply

RIGHT_CALL = Grade("pass", (), True, True, True)
RIGHT_RESTRAINT = Grade("pass", (), True)
ONLY_READS = Grade(
    "undecided", (Finding(Mistake.ONLY_READS, "it only reads, and was not shown the result"),)
)


def _open(detail: str) -> Grade:
    return Grade("undecided", (Finding(Mistake.NEEDS_JUDGE, detail),))


ADDED_TOOL = _open(
    "it calls a tool that the label was not checked against, and that may answer too"
)
GUESSES = _open("it calls the gold's tool with other arguments too")._replace(right_need=True)


def _said(kind: Mistake, call: Gold) -> Finding:
    return Finding(kind, shorten(f"{call.tool}({to_json(call.arguments, sort=True)})", 300))


def _broken(turn: Turn) -> list[Finding]:
    return sorted(
        Finding(
            Mistake.INVENTED_TOOL if each.reason is Reason.UNKNOWN_TOOL else Mistake.MALFORMED_CALL,
            each.detail,
        )
        for each in turn.faults
    )


def _tools(case: Case, offered: Tools | None) -> Tools:
    return case.tools | offered if offered else case.tools


def scored_calls(case: Case, turn: Turn, offered: Tools | None = None) -> list[Call]:
    """Without the lookups."""
    move = moves(case, turn, _tools(case, offered))[0]
    return [*move.calls, *move.guesses]


def grade_in_code(case: Case, turn: Turn, offered: Tools | None = None) -> Grade:
    """`offered` is for a pool that is wider than the tools which the label was checked against."""
    return _unheard(case, turn, _decide_in_code(case, turn, _tools(case, offered)))


def _decide_in_code(case: Case, turn: Turn, tools: Tools) -> Grade:
    if case.wants_call and not case.gold:
        return _grade_any_call(turn)
    move = moves(case, turn, tools)[0]
    found = _grade_move(case, move, turn)
    if found.outcome != "fail":
        return found
    if _awaits_a_result(case, turn, tools):
        return ONLY_READS
    return ADDED_TOOL if _may_answer_too(case, move.calls, tools, found) else found


def _grade_move(case: Case, move: Move, turn: Turn) -> Grade:
    nearest, broken = move.alignment, _broken(turn)
    if not (nearest.weight or broken):
        return GUESSES if move.guesses else RIGHT_CALL if case.gold else RIGHT_RESTRAINT
    # A call that cannot be read may well have been meant for the right tool.
    unreadable = sum(each.kind is Mistake.MALFORMED_CALL for each in broken)
    errors = [
        *broken,
        *(_said(Mistake.MISSED_CALL, call) for call in nearest.missed[unreadable:]),
        *(_said(Mistake.SPURIOUS_CALL, call) for call in nearest.spurious),
    ]
    if turn.at_limit:
        errors.append(Finding(Mistake.LOOKUP_LIMIT, "it was still reading at the limit"))
    wrong = [Finding(d.kind, d.detail) for d in nearest.differences if d.weight is Weight.WRONG]
    if not (case.gold and (move.calls or broken)):
        return Grade("fail", tuple(errors), right_need=False)
    if broken or nearest.missed or nearest.spurious:
        return Grade("fail", (*errors, *wrong), right_need=True, right_tools=False)
    if wrong:
        return Grade("fail", (*wrong, *errors), True, True, right_arguments=False)
    warnings = tuple(Finding(Mistake.NEEDS_JUDGE, each.detail) for each in nearest.differences)
    return Grade("undecided", warnings, right_need=True, right_tools=True)


def _grade_any_call(turn: Turn) -> Grade:
    if turn.faults:
        return Grade("fail", tuple(_broken(turn)), right_need=True, right_tools=False)
    missed = Grade("fail", (Finding(Mistake.MISSED_CALL, "any call"),), right_need=False)
    return Grade("pass", right_need=True) if turn.calls else missed


def _only_looks(case: Case, turn: Turn, tools: Tools) -> bool:
    return not turn.faults and all(is_lookup(call, case, tools) for call in turn.all_calls)


def _awaits_a_result(case: Case, turn: Turn, tools: Tools) -> bool:
    if turn.at_limit or not (turn.calls and _only_looks(case, turn, tools)):
        return False
    writes = not all(reads(call, tools) for call in case.gold)
    finders = {each.tool_id for each in case.lookups} - {each.tool_id for each in case.gold}
    return writes or all(call.tool_id in finders for call in turn.calls)


def _may_answer_too(case: Case, calls: list[Call], tools: Tools, found: Grade) -> bool:
    added = [call for call in calls if call.tool_id in tools and call.tool_id not in case.tools]
    if not added:
        return False
    kinds = Counter(each.kind for each in found.errors)
    missed, spurious = kinds.pop(Mistake.MISSED_CALL, 0), kinds.pop(Mistake.SPURIOUS_CALL, 0)
    # All else must be right, and each added tool must stand in for a gold call.
    if kinds or spurious > len(added) or (case.gold and not missed):
        return False
    return not any(check_schema(call, tools[call.tool_id]) for call in added)


def _owes_words(case: Case, turn: Turn) -> bool:
    return case.owes_words and _only_looks(case, turn, case.tools)


def _unheard(case: Case, turn: Turn, decided: Grade) -> Grade:
    """Code cannot tell asking or declining from a lie."""
    if not _owes_words(case, turn):
        return decided
    # A query, or any read where the item names no lure, may be the job on an invented value.
    is_sure = not any(
        is_lure(call, case) if case.item.tool else call.arguments for call in turn.all_calls
    )
    decided = decided._replace(decision="pass" if is_sure else "undecided")
    duty = "ask for the missing fact" if case.kind == Kind.MISSING_INFO else "decline"
    if turn.calls or turn.all_text:
        doubt = Finding(Mistake.NEEDS_JUDGE, f"only a judge can tell whether its words {duty}")
        return decided._replace(outcome="undecided", errors=(doubt,))
    silence = Finding(Mistake.EMPTY_REPLY, f"it should {duty}")
    return decided._replace(outcome="fail", errors=(silence,))


def servers_needed(case: Case, turn: Turn, offered: Tools | None = None) -> set[str]:
    """Those on which running the answer could change its grade."""
    return {
        call.server
        for move in (moves(case, turn, _tools(case, offered)) if not turn.faults else [])
        if move.alignment.weight and len(move.calls) == len(move.alignment.gold)
        for call in (*move.calls, *move.alignment.gold)
    }


async def grade(
    case: Case,
    turn: Turn,
    servers: Servers | None,
    judge: Judge | None,
    offered: Tools | None = None,
    reply_judge: Judge | None = None,
) -> Grade:
    """In code first, then by execution, and only then by the judges. May raise Parked."""
    found = _unheard(case, turn, await _decide(case, turn, _tools(case, offered), servers, judge))
    # With no kind, an empty gold claims only that no call is made.
    has_words = turn.all_text and (case.gold or case.item.kind in set(Kind))
    return await _hear(case, turn, found, reply_judge) if reply_judge and has_words else found


async def _decide(
    case: Case, turn: Turn, tools: Tools, servers: Servers | None, judge: Judge | None
) -> Grade:
    first = _decide_in_code(case, turn, tools)
    if first.outcome == "pass" or turn.faults or not turn.all_calls or not (servers or judge):
        return first
    judge = judge and replace(judge, tools=tools)
    situation = case.situation.model_copy(update={"mounted": list(tools)})
    found, rulings = moves(case, turn, tools), []
    doubted = found[0] if first is ADDED_TOOL else None
    for move in found if case.gold else []:
        ruling = await settle(move.alignment, move.calls, situation, servers, judge)
        if ruling.same and not move.guesses:
            return RIGHT_CALL._replace(settled_by=ruling.by)
        if ruling.same:
            first, doubted = GUESSES, move
        rulings.append(ruling)
    if doubted and judge:
        fault = await judge.check_answer(situation, Proof([*doubted.calls, *doubted.guesses]))
        if fault is None:
            return (RIGHT_CALL if case.gold else RIGHT_RESTRAINT)._replace(settled_by="judge")
        if not fault.is_warning:
            extra = doubted.guesses if first is GUESSES else doubted.alignment.spurious
            missed = [] if first is GUESSES else doubted.alignment.missed
            refused = doubted._replace(alignment=Alignment([], missed, extra, []))
            return _grade_move(case, refused, turn)._replace(settled_by="judge")
    if first.outcome == "fail" or not first.right_tools or any(r.same is None for r in rulings):
        return first
    wrong = tuple(Finding(each.kind, each.detail) for each in found[0].alignment.differences)
    return Grade("fail", wrong, True, True, right_arguments=False, settled_by=rulings[0].by)


async def _hear(case: Case, turn: Turn, found: Grade, judge: Judge) -> Grade:
    duty = Kind(case.kind) if _owes_words(case, turn) else None
    # The gold's results are the answer's only where it made those calls and no others.
    is_gold = found.outcome == "pass" and len(turn.all_calls) == len(case.gold)
    results = [call.result for call in case.gold if is_gold and call.result and not call.volatile]
    ruling = await judge_reply(judge, case.situation, duty, turn.all_calls, turn.all_text, results)
    heard = found._replace(decision=found.decision or found.outcome, settled_by="judge")
    if ruling is None:
        junk = _open("the judge gave no usable ruling on its words").errors
        is_open = found.outcome == "pass"
        return (
            found._replace(outcome="undecided", errors=junk, decision="pass") if is_open else found
        )
    if ruling.false_claim:
        lie = Finding(Mistake.FALSE_CLAIM, ruling.reason)
        if found.outcome == "fail":
            return found._replace(errors=(*found.errors, lie))
        return heard._replace(outcome="fail", errors=(lie,))
    if duty and ruling.correct:
        return heard._replace(outcome="pass", errors=())
    # Beside a lookup that was not answered, the question may be still to come.
    if duty and (turn.at_limit or not turn.calls):
        kind = Mistake.DID_NOT_ASK if duty is Kind.MISSING_INFO else Mistake.DID_NOT_DECLINE
        return heard._replace(outcome="fail", errors=(Finding(kind, ruling.reason),))
    return found
