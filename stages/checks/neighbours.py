"""Which tools sound alike, by the words of their names and descriptions."""

from goldcall.runtime.servers.observers import name_words
from goldcall.schemas.servers import Tool
from goldcall.stages.checks.words import overlap, stems

LOOK_ALIKE = 0.3


def likeness(first: Tool, second: Tool) -> float:
    def own(tool: Tool, text: str) -> set[str]:
        return {word for word in stems(text) if len(word) > 2} - set(stems(tool.server))

    names = overlap(own(first, name_words(first.name)), own(second, name_words(second.name)))
    return (names + overlap(own(first, first.description), own(second, second.description))) / 2


def nearest(tool: Tool, others: list[Tool]) -> list[Tool]:
    rest = [other for other in others if other.id != tool.id]
    return sorted(rest, key=lambda other: -likeness(tool, other))
