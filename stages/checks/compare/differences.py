"""One way in which an argument is not the gold's, and who can say whether that matters."""

from datetime import tzinfo
from enum import IntEnum
from typing import Any, NamedTuple

from goldcall.runtime.prompts import shorten
from goldcall.schemas.evaluation import Mistake
from goldcall.schemas.records import to_json


class Weight(IntEnum):
    FREE = 1
    """Wording or order. It can be right though it gives another result."""
    OPEN = 2
    """It depends on the tool, so running both settles it."""
    WRONG = 3
    """Wrong, unless running both shows the very same outcome."""


class Difference(NamedTuple):
    weight: Weight
    kind: Mistake
    detail: str


class Frame(NamedTuple):
    """What comparing needs of the item."""

    request: str
    zone: tzinfo | None
    """Of times that name none: the item's zone, or else its clock's offset, or else None."""


def shown(value: Any) -> str:
    return shorten(to_json(value, sort=True), 200)


def severity(differences: list[Difference]) -> tuple[int, int]:
    return (max(differences).weight, len(differences)) if differences else (0, 0)


def best_pairs(table: list[list[list[Difference]]]) -> list[tuple[int, int]]:
    if len(table) == len(table[0]) == 1:
        return [(0, 0)]
    # One wrong pair outweighs any number of open ones, so a pass is found wherever there is one.
    base = len(table) + 1
    costs = [
        [base ** severity(found)[0] + min(len(found), 999) / (1000 * base) for found in row]
        for row in table
    ]
    by_row = [(n, row.index(min(row))) for n, row in enumerate(costs)]
    by_column = [(own.index(min(own)), n) for n, own in enumerate(zip(*costs, strict=True))]
    for pairs in (by_row, by_column):
        if len({row for row, _ in pairs}) == len({column for _, column in pairs}) == len(pairs):
            return sorted(pairs)
    # It takes a third of a second to import, and few items need it.
    from scipy.optimize import linear_sum_assignment

    return list(zip(*linear_sum_assignment(costs), strict=True))
