"""A release's size in families, and its panel's results, for the card and the page."""

from itertools import combinations, groupby

import numpy as np
from duckdb import DuckDBPyConnection

from goldcall.runtime.folders import DATA
from goldcall.schemas.records import Json
from goldcall.stages.metrics.comparisons import SCORED, paired
from goldcall.stages.metrics.estimates import cell, holm
from goldcall.stages.report.figures import rows
from goldcall.stages.tracks import folders

_SIZES = """
    SELECT part, count(*) AS total, count(DISTINCT coalesce(nullif(family, ''), id)) AS families,
        count(*) FILTER (split = 'test') AS test, count(*) FILTER (difficulty = 'easy') AS easy,
        count(*) FILTER (difficulty = 'medium') AS medium,
        count(*) FILTER (difficulty = 'hard') AS hard
    FROM (
        SELECT 'routing' AS part, id, family, split, difficulty FROM items
        UNION ALL SELECT track, id, family, split, difficulty FROM tasks
    )
    GROUP BY part ORDER BY list_position(?, part)
"""
_FIRST_PROBES = f"""
    SELECT model, list(outcome ORDER BY id) AS outcomes, list(family ORDER BY id) AS families
    FROM (
        SELECT m.model, i.id,
            dense_rank() OVER (ORDER BY coalesce(nullif(i.family, ''), i.id)) AS family,
            CASE WHEN p.passed THEN {SCORED["pass"]} WHEN NOT p.passed THEN {SCORED["fail"]} ELSE 0
            END AS outcome
        FROM items AS i CROSS JOIN (SELECT DISTINCT model FROM probes) AS m
        LEFT JOIN (
            FROM probes WHERE purpose = 'published'
            QUALIFY row_number() OVER (PARTITION BY model, item_id ORDER BY trial) = 1
        ) AS p ON p.item_id = i.id AND p.model = m.model
    )
    GROUP BY model ORDER BY count(*) FILTER (outcome = {SCORED["pass"]}) DESC, model
"""


def track_sizes(views: DuckDBPyConnection) -> dict[str, Json]:
    return {row["part"]: row for row in rows(views, _SIZES, list(folders()))}


def panel_results(views: DuckDBPyConnection) -> dict[str, dict[str, Json]]:
    """By model, and then by track or size: the pass rate of the tries that were decided."""
    found: dict[str, dict[str, Json]] = {}
    families = rows(views, (DATA / "panel.sql").read_text("utf-8"))
    for (model, part), group in groupby(families, lambda row: (row["model"], row["part"])):
        own = list(group)
        tries = [[float(n < row["passed"]) for n in range(row["decided"])] for row in own]
        rate = next(cell("passed", tries, is_rate=True), {"n": 0})
        undecided = sum(row["undecided"] for row in own)
        found.setdefault(model, {})[part] = rate | {"undecided": undecided}
    return found


def panel_pairs(views: DuckDBPyConnection) -> list[Json]:
    """The paired test of `eval`, on the routing items that both models' first probes decided."""
    pairs = [
        {"model": one["model"], "other_model": other["model"], **pair}
        for one, other in combinations(rows(views, _FIRST_PROBES), 2)
        if (pair := paired(*map(np.array, (one["outcomes"], other["outcomes"], one["families"]))))
    ]
    adjusted = holm([pair["p_value"] for pair in pairs])
    return [pair | {"p_adjusted": each} for pair, each in zip(pairs, adjusted, strict=True)]
