"""Which made tool or argument stands for which true one."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from heapq import nsmallest
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from goldcall.runtime.models.embeddings import embed
from goldcall.runtime.servers.observers import name_words
from goldcall.schemas.servers import Tool
from goldcall.stages.tracks.creation.pairing_forms import Form, Forms
from goldcall.stages.tracks.creation.pairing_words import (
    action,
    are_synonyms,
    is_negated,
    is_of_time,
    leaning,
    share_said,
)

MIN_COSINE = 0.3
MIN_BACKED_COSINE = 0.15
"""For two arguments whose type, and whose values or direction, agree as well."""
MARGIN = 0.05
MAX_TOOLS = 200
MAX_ARGUMENTS = 40
"""Spare made ones that are compared by meaning: those that share most words. Any pair by name."""
MAX_TEXT = 400
_PLAIN_DEFAULTS = (None, "true", "false", "0", "1", "10", '""', "[]", "{}")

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
        # Those that are paired already are scored too, as rivals.
        scores = _tool_scores(
            [true[i] for i in (*rows, *pairs)], [made[j] for j in (*columns, *pairs.values())]
        )
        pairs |= _assigned(scores[: len(rows), : len(columns)], rows, columns)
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
    # What follows the first paragraph is often the same "Args" and "Returns" in every tool.
    opening = re.split(r"\n\s*\n", tool.description[:MAX_TEXT].strip())[0]
    return f"{_words(tool.name)}: {' '.join(opening.split())}"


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

    return rows, sorted(set(range(len(made))) - set(pairs.values()), key=rank)[: len(rows) + limit]


def _assigned(scores: Scores, rows: list[int], columns: list[int]) -> Pairs:
    from scipy.optimize import linear_sum_assignment

    # Cubed, or two middling pairs would outweigh a sure one and the tool that has no counterpart.
    found = zip(*linear_sum_assignment(scores**3, maximize=True), strict=True)
    return {rows[i]: columns[j] for i, j in found if scores[i, j] > 0}


def _cosines(first: list[str], second: list[str]) -> Scores:
    return np.asarray(embed(first) @ embed(second).T, np.float64)


def _table(true: Sequence[T], made: Sequence[T], measure: Callable[[T, T], float]) -> Scores:
    return np.array([[measure(a, b) for b in made] for a in true], np.float64)


def _tool_scores(true: list[Tool], made: list[Tool]) -> Scores:
    """Zero where the two may not pair."""

    def cosines(text: Callable[[Tool], str]) -> Scores:
        return _cosines([text(each) for each in true], [text(each) for each in made])

    whole, names = cosines(_summary), cosines(lambda tool: _words(tool.name))
    is_described = _table(true, made, lambda a, b: bool(a.description and b.description))
    meaning = np.where(is_described, whole, np.maximum(whole, names))
    parameters = cosines(_parameter_words)
    types = _table([*map(_signature, true)], [*map(_signature, made)], _overlap)
    actions = [[action(_words(tool.name)) for tool in tools] for tools in (true, made)]
    clash = _table(actions[0], actions[1], lambda a, b: None not in (a, b) and a != b)
    scores = 0.5 * meaning + 0.2 * names + 0.15 * parameters + 0.15 * types - 0.2 * clash
    # Tools of one server all sound alike, so two that each lie well closer to others are no pair.
    best = np.minimum(scores.max(axis=0), scores.max(axis=1, keepdims=True))
    may_pair = (meaning >= MIN_COSINE) & (scores >= MIN_COSINE) & (scores >= best - MARGIN)
    return np.where(may_pair, scores, 0)


def _parameter_words(tool: Tool) -> str:
    return ", ".join(sorted(map(_words, nsmallest(MAX_ARGUMENTS, tool.parameters))))[:MAX_TEXT]


def _signature(tool: Tool) -> Counter[Hashable]:
    forms = Forms(tool)
    members = forms.root.members.items()
    return Counter((forms.of(each).kinds, name in forms.root.required) for name, each in members)


def _overlap(first: Counter[T], second: Counter[T]) -> float:
    return (first & second).total() / total if (total := (first | second).total()) else 1


def _argument_scores(true: list[Argument], made: list[Argument]) -> Scores:
    """Zero where the two may not pair."""

    def table(measure: Callable[[Argument, Argument], float]) -> Scores:
        return _table(true, made, measure)

    names = [[_words(a.name) for a in each] for each in (true, made)]
    texts = [[f"{_words(a.name)} {a.description}".strip() for a in each] for each in (true, made)]
    cosines = np.array([_cosines(*names), _cosines(*texts)])
    synonyms = _table(names[0], names[1], are_synonyms)
    plain = [[_words(text) for text in each] for each in texts]
    said = _table(names[0], plain[1], share_said) + _table(names[1], plain[0], share_said).T
    of_time = any(map(is_of_time, names[0] + names[1]))
    ends = _table(names[0], names[1], partial(leaning, of_time=of_time))
    same_type = table(lambda a, b: a.form.kinds == b.form.kinds)
    telling = table(_share_telling_values)
    scores = (
        np.maximum(cosines.mean(axis=0), 0.8 * synonyms)
        + 0.25 * np.maximum(said, synonyms)
        + 0.6 * same_type
        + 0.3 * (telling + ends)
        + 0.2 * _table(names[0], names[1], lambda a, b: is_negated(a) == is_negated(b))
        + 0.3 * table(lambda a, b: a.required == b.required)
        + 0.1 * table(lambda a, b: a.form.default == b.form.default)
        + 0.1 * table(lambda a, b: len(a.form.members) == len(b.form.members))
        + 0.1 * table(lambda a, b: a.position == b.position)
    )
    is_alike = (cosines.max(axis=0) >= MIN_COSINE) | (synonyms > 0)
    is_alike |= (same_type > 0) & (telling + ends > 0) & (cosines.max(axis=0) >= MIN_BACKED_COSINE)
    is_alike |= ends * _table(names[0], names[1], lambda a, b: is_of_time(a) and is_of_time(b)) > 0
    is_needed = same_type * table(lambda a, b: a.required and b.required) > 0
    return np.where((is_alike & (ends >= 0)) | is_needed, scores.clip(0.01), 0)


def _share_telling_values(true: Argument, made: Argument) -> bool:
    """The same choices, or a default that two unrelated arguments would seldom share."""
    first, second = true.form, made.form
    has_default = first.default not in _PLAIN_DEFAULTS and first.default == second.default
    return has_default or (bool(first.choices) and first.choices == second.choices)
