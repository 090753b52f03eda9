"""Grounding, both ways, on what the speaker means once any corrections are made."""

from goldcall.schemas.items import Call, Fault, Reason, Situation
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.amounts import RELATIVE, with_plain_times
from goldcall.stages.checks.corrections import Correction, corrected, corrections, has_correction
from goldcall.stages.checks.grounding import TURNED_ROUND, ground
from goldcall.stages.checks.leftovers import Leftovers
from goldcall.stages.checks.reading import Reading, warning
from goldcall.stages.checks.senses import named_in
from goldcall.stages.checks.words import Span, find


def check_grounding(calls: list[Call], situation: Situation, tools: Tools) -> list[Fault]:
    return read_request(calls, situation, tools)[1]


def _read(calls: list[Call], situation: Situation, tools: Tools) -> tuple[Reading, list[Fault]]:
    reading = Reading(calls, situation, tools, ground(calls, situation, tools))
    faults = [*reading.grounds.faults, *Leftovers(reading).faults()]
    if not faults and (relative := RELATIVE.search(reading.rest, reading.start)):
        faults.append(warning(f"{relative[0]!r} may call for an amount that is not stated"))
    return reading, faults


def _doubted(faults: list[Fault]) -> list[Fault]:
    """Where something is taken back and code cannot tell what, any value may be the one."""
    return [
        warning(each.detail)
        if each.reason is Reason.UNUSED_CONSTRAINT or each.detail.endswith(TURNED_ROUND)
        else each
        for each in faults
    ]


def read_request(
    calls: list[Call], situation: Situation, tools: Tools
) -> tuple[Reading, list[Fault]]:
    situation = situation.model_copy(update={"request": with_plain_times(situation.request)})
    as_said, faults = _read(calls, situation, tools)
    made = corrections(situation)
    uses = [(each, _uses(as_said, each.old.span), _uses(as_said, each.new.span)) for each in made]
    # "Write 25 instead of 22" is an edit, which needs both.
    made = [each for each, old, new in uses if each.is_marked or not (old and new)]
    if not made:
        return as_said, _doubted(faults) if has_correction(situation) else faults
    meant, faults = _read(calls, corrected(situation, made), tools)
    for each, old, new in uses:
        if each in made and old and faults and not _is_restated(each, situation):
            detail = f"{each.old.text!r} is taken back in favour of {each.new.text!r}"
            # "He is not in Oslo but in Rome, so drop the note" has a use for what is taken back.
            may_need = new or named_in("actions", as_said.rest) & {"delete"}
            if not (each.is_slip or (each.is_sure and not may_need)):
                return meant, [warning(detail)]
            return meant, [Fault(reason=Reason.UNGROUNDED, detail=detail)]
        if not (new or faults):
            faults.append(warning(f"{each.new.text!r} in the request reaches no argument"))
    return meant, _doubted(faults) if has_correction(meant.situation) else faults


def _uses(reading: Reading, span: Span) -> bool:
    """By its end, since two paths may share a folder, and inside any quotation marks."""
    last = span[0] + len(reading.text[slice(*span)].rstrip("\"'”’`」』》")) - 1
    return any(a <= last < b for source in reading.grounds.sources for a, b in source.spans)


def _is_restated(correction: Correction, situation: Situation) -> bool:
    """Whether the request has another use for the value."""
    start = len(situation.said) - len(situation.request)
    spans = find(correction.old.text, situation.said)
    return any(span != correction.old.span and span[0] >= start for span in spans)
