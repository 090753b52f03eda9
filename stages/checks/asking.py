"""Put a situation to a model that may call tools."""

from collections.abc import Sequence

from goldcall.runtime.mounting import Mount
from goldcall.runtime.prompts import render
from goldcall.schemas.items import Situation
from goldcall.schemas.records import Json
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.proof import Proof
from goldcall.stages.checks.time import describe_now


def mount(tool_ids: Sequence[str], tools: Tools) -> Mount:
    return Mount(tools[tool_id] for tool_id in tool_ids)


def conversation(
    prompt: str,
    situation: Situation,
    dates: Sequence[str] = (),
    *,
    clock: bool = True,
    system: str | None = None,
) -> list[Json]:
    now = describe_now(situation) if clock else ""
    *opening, request = render(prompt, situation=situation, now=now, dates=dates, system=system)
    return [*opening, *(turn.model_dump() for turn in situation.history), request]


def feedback(proof: Proof) -> list[str]:
    """The trace, a text per call, with the error after the last."""
    assert proof.fault
    trace = proof.shown or ["Not run."] * max(1, len(proof.calls))
    if not proof.calls:
        trace = [""]
    retry = render("repair", error=proof.fault.detail)[0]["content"]
    return [*trace[:-1], f"{trace[-1]}\n{retry}".strip()]
