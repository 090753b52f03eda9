"""Which tools sound alike, by the words of their names and descriptions."""

from functools import lru_cache

from goldcall.runtime.servers.observers import name_words
from goldcall.schemas.servers import Tool
from goldcall.stages.checks.scripts import has_han
from goldcall.stages.checks.words import overlap, stems

LOOK_ALIKE = 0.3
_FILLER = frozenset(
    stems(
        "the and for with from that this what which how are was can could would you your please "
        "not all any has have its into about there their them get use"
    )
)


def likeness(first: Tool, second: Tool) -> float:
    def own(tool: Tool, text: str) -> set[str]:
        return {word for word in stems(text) if len(word) > 2 or has_han(word)} - set(
            stems(tool.server)
        )

    names = overlap(own(first, name_words(first.name)), own(second, name_words(second.name)))
    return (names + overlap(own(first, first.description), own(second, second.description))) / 2


def nearest(tool: Tool, others: list[Tool]) -> list[Tool]:
    rest = [other for other in others if other.id != tool.id]
    return sorted(rest, key=lambda other: -likeness(tool, other))


@lru_cache(maxsize=20_000)
def topic_words(text: str) -> frozenset[str]:
    return frozenset(word for word in stems(text) if len(word) > 2 or has_han(word)) - _FILLER


def subject_of(tool: Tool) -> frozenset[str]:
    return topic_words(tool.description) | _named(tool.name)


@lru_cache(maxsize=20_000)
def _named(name: str) -> frozenset[str]:
    return topic_words(name_words(name))
