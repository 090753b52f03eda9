"""The one agent loop: a model is offered tools, and each turn is answered until it is done."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from goldcall.runtime.models.client import Models
from goldcall.runtime.models.messages import Question, Reply
from goldcall.runtime.mounting import Mount, parse_arguments
from goldcall.schemas.items import Call, Fault
from goldcall.schemas.records import Json


@dataclass(frozen=True)
class Turn:
    calls: list[Call]
    fault: Fault | None
    """Set when the model tried a call that is malformed or names no mounted tool."""
    text: str
    mode: str


Respond = Callable[[Turn], Awaitable[list[str] | None]]
"""Gives what to tell the model, a text per call, or None to end the loop."""


async def run_agent(
    models: Models, question: Question, mount: Mount, respond: Respond, max_turns: int
) -> list[Turn]:
    messages, functions = question.messages, mount.functions
    turns: list[Turn] = []
    for number in range(max_turns):
        asked = question.model_copy(update={"messages": messages, "tools": functions})
        reply = await models.ask(asked)
        resolved = [mount.resolve(raw) for raw in reply.calls]
        turn = Turn(
            calls=[each for each in resolved if isinstance(each, Call)],
            fault=next((each for each in resolved if isinstance(each, Fault)), None),
            text=reply.text,
            mode=reply.mode,
        )
        turns.append(turn)
        answers = await respond(turn)
        if answers is None:
            break
        messages = [*messages, *_exchange(reply, answers, number)]
    return turns


def _exchange(reply: Reply, answers: list[str], turn: int) -> list[Json]:
    if not reply.calls or any(parse_arguments(raw.arguments) is None for raw in reply.calls):
        # Providers refuse a history that holds a malformed call.
        return [
            {"role": "assistant", "content": reply.text or "(no usable reply)"},
            {"role": "user", "content": "\n".join(answers)},
        ]
    # Our own ids: a provider's are random, and would change the ledger key of the next turn.
    ids = [f"call{turn:02}{index:03}" for index in range(len(reply.calls))]
    calls = [
        {"id": id_, "type": "function", "function": raw.model_dump()}
        for id_, raw in zip(ids, reply.calls, strict=True)
    ]
    padded = [*answers, *["Not run."] * len(ids)]
    return [
        {"role": "assistant", "content": reply.text or None, "tool_calls": calls},
        *(
            {"role": "tool", "tool_call_id": id_, "content": answer}
            for id_, answer in zip(ids, padded, strict=False)
        ),
    ]
