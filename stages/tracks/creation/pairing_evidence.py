"""Which made tool or argument stands for which true one."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from goldcall.runtime.models.embeddings import embed
from goldcall.runtime.servers.observers import name_words
from goldcall.schemas.servers import Tool
from goldcall.stages.tracks.creation.pairing_forms import Form

MIN_COSINE = 0.3
MAX_TOOLS = 200
MAX_ARGUMENTS = 40
"""Made ones that are compared by meaning: those that share most words. Any number pair by name."""
MAX_TEXT = 400

Scores = NDArray[np.float64]
Pairs = dict[int, int]
T = TypeVar("T")


@dataclass(frozen=True)
class Argument:
    name: str
    form: Form
    required: bool
    position: int
    description: str


def pair_tools(true: list[Tool], made: list[Tool]) -> Pairs:
    pairs = _equal(true, made, _whole, lambda t: t.name, lambda t: _folded(t.name))
    rows, columns = _left(true, made, pairs, _summary, MAX_TOOLS)
    if rows and columns:
        scores = _tool_scores([true[i] for i in rows], [made[j] for j in columns])
        pairs |= _assigned(scores, rows, columns)
    return pairs


def pair_arguments(true: list[Argument], made: list[Argument], *, by_meaning: bool) -> Pairs:
    pairs = _equal(true, made, lambda a: a.name, lambda a: _folded(a.name))
    rows, columns = _left(true, made, pairs, lambda a: _words(a.name), MAX_ARGUMENTS)
    if rows and columns and by_meaning:
        scores = _argument_scores([true[i] for i in rows], [made[j] for j in columns])
        pairs |= _assigned(scores, rows, columns)
    return pairs


def _whole(tool: Tool) -> Hashable:
    """Some real servers have two tools of one name."""
    return tool.name, tool.description, frozenset(tool.parameters)


def _folded(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold() or name


def _words(name: str) -> str:
    return name_words(name[:MAX_TEXT]) or name[:MAX_TEXT]


def _summary(tool: Tool) -> str:
    return f"{_words(tool.name)}: {tool.description[:MAX_TEXT]}"


def _equal(true: Sequence[T], made: Sequence[T], *keys: Callable[[T], Hashable]) -> Pairs:
    pairs: Pairs = {}
    for key in keys:
        taken = set(pairs.values())
        free: dict[Hashable, deque[int]] = defaultdict(deque)
        for j, each in enumerate(made):
            if j not in taken:
                free[key(each)].append(j)
        for i, each in enumerate(true):
            if i not in pairs and (same := free.get(key(each))):
                pairs[i] = same.popleft()
    return pairs


def _left(
    true: Sequence[T], made: Sequence[T], pairs: Pairs, text: Callable[[T], str], limit: int
) -> tuple[list[int], list[int]]:
    """Sorted by their text, so that the order of a list does not settle a tie."""
    rows = sorted(set(range(len(true))) - set(pairs), key=lambda i: (text(true[i]), i))
    known = {word for i in rows for word in re.findall(r"\w+", text(true[i]))}

    def rank(j: int) -> tuple[float, str, int]:
        words = re.findall(r"\w+", own := text(made[j]))
        return -len(known.intersection(words)) / (len(words) + 1), own, j

    return rows, sorted(set(range(len(made))) - set(pairs.values()), key=rank)[:limit]


def _assigned(scores: Scores, rows: list[int], columns: list[int]) -> Pairs:
    from scipy.optimize import linear_sum_assignment

    # Cubed, or two middling pairs would outweigh a sure one and the tool that has no counterpart.
    found = zip(*linear_sum_assignment(scores**3, maximize=True), strict=True)
    return {rows[i]: columns[j] for i, j in found if scores[i, j] > 0}


def _cosines(first: list[str], second: list[str]) -> Scores:
    return np.asarray(embed(first) @ embed(second).T, np.float64)


def _tool_scores(true: list[Tool], made: list[Tool]) -> Scores:
    def cosines(text: Callable[[Tool], str]) -> Scores:
        return _cosines([text(each) for each in true], [text(each) for each in made])

    whole = cosines(_summary)
    names = cosines(lambda tool: _words(tool.name))
    parameters = cosines(lambda tool: ", ".join(sorted(map(_words, tool.parameters))))
    scores = 0.6 * whole + 0.25 * names + 0.15 * parameters
    return np.where(whole >= MIN_COSINE, scores, 0)


def _argument_scores(true: list[Argument], made: list[Argument]) -> Scores:
    def cosines(text: Callable[[Argument], str]) -> Scores:
        return _cosines([text(each) for each in true], [text(each) for each in made])

    def table(test: Callable[[Argument, Argument], float]) -> Scores:
        return np.array([[test(a, b) for b in made] for a in true], np.float64)

    names = cosines(lambda a: _words(a.name))
    whole = cosines(lambda a: f"{_words(a.name)} {a.description}".strip())
    meaning = np.maximum(names, whole)
    same_type = table(lambda a, b: a.form.kinds == b.form.kinds)
    needed = table(lambda a, b: a.required and b.required) * same_type
    scores = meaning + 0.3 * same_type + 0.1 * table(lambda a, b: a.required == b.required)
    scores += 0.02 * table(lambda a, b: a.position == b.position)
    return np.where((meaning >= MIN_COSINE) | (needed > 0), scores, 0)
