"""SQL arguments: their literals are matched, and the rest is compared by running it."""

import logging
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import sqlglot
from sqlglot import exp

from goldcall.stages.checks.compare.differences import Weight
from goldcall.stages.checks.sql import parse_sql

logging.getLogger("sqlglot").setLevel(logging.CRITICAL)

_WRITES = (exp.Insert, exp.Update, exp.Delete, exp.Create, exp.Drop, exp.Alter)


def _chosen(tree: exp.Expr) -> list[exp.Literal]:
    """The literals that select or supply data, and not those that only format it."""
    return [
        literal
        for literal in tree.find_all(exp.Literal)
        if not isinstance(literal.parent, exp.Round | exp.DataTypeParam | exp.Substring)
        and not re.fullmatch(r"(%[YmdHMSWwjs][-: /]?)+|\W*", literal.name)
    ]


def _gist(literal: str | float) -> str:
    """'-7 day' is '-7 days', and a day may or may not be given its time."""
    text = str(literal).lower()
    if day := re.match(r"\d{4}-\d\d-\d\d", text):
        return day[0]
    return text.removesuffix("s") if re.match(r"[+-]?\d+ [a-z]+$", text) else text


@dataclass(frozen=True)
class Statement:
    tree: exp.Expr
    literals: list[str | float]

    @property
    def identifiers(self) -> list[str]:
        return [identifier.name for identifier in self.tree.find_all(exp.Identifier)]

    @property
    def is_ordered(self) -> bool:
        return self.tree.find(exp.Order) is not None

    @property
    def is_definition(self) -> bool:
        return isinstance(self.tree, exp.Create | exp.Alter)

    @cached_property
    def _normal_form(self) -> str:
        """The same for statements that differ only in spacing, and in the case of their names."""
        return self.tree.sql(dialect="sqlite", normalize=True)

    @cached_property
    def _shape(self) -> str:
        """The statement without its literals."""
        for literal in _chosen(bare := self.tree.copy()):
            literal.set("this", "0")
        return bare.sql(dialect="sqlite", normalize=True)

    def with_nonsense(self, nonsense: str) -> str:
        """The statement with its words replaced, or its table where it has none."""
        changed = self.tree.copy()
        texts = [x for x in _chosen(changed) if x.is_string and not x.name[:1].isdigit()]
        for literal in texts:
            literal.set("this", nonsense)
        if not texts and (table := changed.find(exp.Table)):
            table.set("this", exp.to_identifier(nonsense))
        return changed.sql(dialect="sqlite")

    def compare(self, given: str) -> Weight | Literal[0]:
        """By the literals. Whatever else differs is settled by running both."""
        if (other := parse_sql(given)) is None:
            # It may open with a comment, or be in a dialect that we cannot parse.
            verbs = r"(?i)\b(select|insert|replace|update|delete|create|alter|pragma)\b"
            return Weight.OPEN if re.search(verbs, given) else Weight.WRONG
        if self._normal_form == other._normal_form:
            return 0
        gold, theirs = self.tree, other.tree
        writes = isinstance(gold, _WRITES)
        unbounded = writes and gold.find(exp.Where) and not theirs.find(exp.Where)
        if unbounded or (
            (writes or isinstance(theirs, _WRITES)) and type(gold) is not type(theirs)
        ):
            return Weight.WRONG
        ours, kept = (sorted(map(_gist, each.literals)) for each in (self, other))
        if self._shape == other._shape:
            return Weight.OPEN if ours == kept else Weight.WRONG
        # Dates and numbers can be put in many ways, but a name that selects rows has to be there.
        names = [x for x in ours if x[:1].isalpha() and x != "now" and " of " not in x]
        lost = [name for name in names if not any(name in k or k in name for k in kept if k)]
        return Weight.WRONG if lost and '"' not in given else Weight.OPEN


@lru_cache(maxsize=1024)
def parse(text: str) -> Statement | None:
    try:
        tree = sqlglot.parse_one(text, read="sqlite")
        # The parser lets a broken number such as `1e` through.
        literals: list[str | float] = [
            literal.name.strip("%")
            if literal.is_string
            else float(literal.name) * (-1 if isinstance(literal.parent, exp.Neg) else 1)
            for literal in _chosen(tree)
        ]
    except (sqlglot.errors.SqlglotError, RecursionError, ValueError):
        return None
    # "Select all" is a label, not a query.
    is_label = isinstance(tree, exp.Select) and not tree.find(exp.From)
    return None if is_label else Statement(tree, literals)
