"""Harden: rewrite an easy item from the evidence of how the panel saw through it."""

from goldcall.runtime.models.client import Models
from goldcall.runtime.models.messages import Question
from goldcall.runtime.prompts import render, shorten
from goldcall.schemas.items import (
    Candidate,
    Draft,
    Fault,
    Item,
    Probe,
    Reason,
    Reject,
    WrittenRequest,
    show_calls,
)
from goldcall.schemas.records import digest
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.judge import tool_card
from goldcall.stages.checks.words import words


async def harden(
    item: Item, probes: list[Probe], models: Models, writer: str, tools: Tools, *, has_judge: bool
) -> Candidate | Reject:
    """The new candidate claims the old answer, and has passed no check."""
    evidence = list(
        dict.fromkeys(
            show_calls(probe.calls) if probe.calls else shorten(probe.text, 300)
            for probe in probes
            if probe.passed
        )
    )
    if has_judge:
        cards = [tool_card(tools[tool]) for tool in item.mounted]
        messages = render("harden", item=item, evidence=evidence, tools=cards)
    else:
        described = set(words(f"{item.tool} {tools[f'{item.server}/{item.tool}'].description}"))
        giveaways = [word for word in words(item.request) if word in described and len(word) > 3]
        messages = render("harden_briefly", request=item.request, giveaways=giveaways)
    shared = {name: getattr(item, name) for name in Draft.model_fields}
    fresh = {
        "id": digest(item.id, "hardened")[:16],
        "repair_rounds": 0,
        "hardening_rounds": item.hardening_rounds + 1,
    }
    candidate = Candidate.model_validate(shared | fresh | {"calls": item.calls})
    question = Question(role="writer", model=writer, messages=messages, trial=item.id)
    written = await models.fill(question, WrittenRequest)
    if written is None or words(written.request) == words(item.request):
        fault = Fault(reason=Reason.MALFORMED, detail="the writer gave no new request")
        return Reject.of(candidate, "harden", fault)
    request = written.request.strip()
    # A free rewrite can undo a construction, so the refuters must pass it anew.
    source = "request_first" if has_judge else item.source
    return candidate.model_copy(
        update={"request": request, "source": source, "trail": item.noting("harden", request)}
    )
