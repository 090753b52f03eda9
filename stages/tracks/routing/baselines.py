"""Answers that take no model. They give no arguments, so they show what routing alone is worth."""

from goldcall.runtime.agent import Turn
from goldcall.schemas.items import Call
from goldcall.schemas.records import fraction
from goldcall.schemas.servers import Tool, Tools
from goldcall.stages.checks.cases import Case
from goldcall.stages.checks.neighbours import subject_of, topic_words

IN_WORDS = Turn([], [], "Could you tell me more?")


def _calling(tool: Tool) -> Turn:
    return Turn([Call(server=tool.server, tool=tool.name, arguments={})], [], "")


def baseline_turns(case: Case, offered: Tools) -> dict[str, Turn]:
    """Baselines that agree share one `Turn`."""
    if not offered:
        return {"never call": IN_WORDS}
    tools = [offered[id_] for id_ in sorted(offered)]
    asked = topic_words(case.item.request)

    def overlap(tool: Tool) -> float:
        subject = subject_of(tool)
        return len(asked & subject) / (len(asked | subject) or 1)

    overlaps = [overlap(tool) for tool in tools]
    nearest = tools[overlaps.index(max(overlaps))]
    drawn = tools[int(fraction("baseline", case.item.id) * len(tools))] if tools[1:] else nearest
    always = _calling(drawn)
    nearest_turn = always if nearest is drawn else _calling(nearest)
    return {
        "never call": IN_WORDS,
        "always call": always,
        "nearest tool": nearest_turn if any(overlaps) else IN_WORDS,
    }
