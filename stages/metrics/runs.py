"""A run is one model under one mount."""

from typing import NamedTuple

from duckdb import DuckDBPyConnection

_RUNS = """
    SELECT model, mount, baseline, count(*),
        count(*) FILTER (outcome IN ('pass', 'fail', 'undecided')),
        count(*) FILTER (outcome = 'pass'),
        count(*) FILTER (outcome = 'undecided'),
        count(*) FILTER (outcome = 'overflow'),
        count(*) FILTER (outcome = 'unanswered'),
        count(*) FILTER (mode = 'prompt'),
        count(*) FILTER (kept_out > 0),
        coalesce(sum(kept_out), 0),
        count(second_outcome) > 0,
        count(*) FILTER (second_outcome <> outcome),
        count(*) FILTER (
            outcome IN ('pass', 'fail', 'undecided') AND coalesce(second_outcome, outcome) = 'pass'
        )
    FROM results
    GROUP BY model, mount, baseline
    ORDER BY list_position(['', 'oracle', 'standard', 'max', 'retrieval'], mount) NULLS LAST,
        try_cast(mount AS BIGINT), mount, baseline, model
"""


class Run(NamedTuple):
    model: str
    mount: str
    baseline: bool
    items: int
    scored: int
    passes: int
    undecided: int
    overflow: int
    unanswered: int
    prompted: int
    narrowed: int
    """Items with a tool kept out of their pool."""
    kept_out: int
    rejudged: bool
    second_differs: int
    second_passes: int

    @property
    def name(self) -> str:
        return f"{self.model} ({self.mount})" if self.mount else self.model

    @property
    def key(self) -> dict[str, object]:
        return {"model": self.model, "mount": self.mount, "baseline": self.baseline}


def list_runs(database: DuckDBPyConnection) -> list[Run]:
    """By mount, with models before baselines. Every table and page keeps this order."""
    return [Run(*row) for row in database.execute(_RUNS).fetchall()]
