"""The creation items that a release's report shows. What is held out stays off the page."""

from duckdb import DuckDBPyConnection

from goldcall.schemas.records import Json
from goldcall.stages.report.figures import rows
from goldcall.stages.report.records import shortened

MOST = {"items": 100, "tests": 10, "servers": 100}

_ITEMS = """
    SELECT id, split, server, domain, requirement, checks, len(tasks) AS tasks,
        [{'name': t.name, 'description': t.description} FOR t IN interface] AS tools,
        len(tests) AS tests, [t.kind FOR t IN tests] AS kinds,
        len([t FOR t IN tests IF NOT t.shown]) AS held_out,
        list_slice([t FOR t IN tests IF t.shown], 1, ?::INTEGER) AS shown
    FROM creation ORDER BY server, id LIMIT ?
"""
# A rejected test may be a copy of a held-out one, so these are only counted.
_REASONS = """
    SELECT what, stage, reason, count(*) AS rejects FROM creation_rejects
    GROUP BY ALL ORDER BY what, rejects DESC, stage, reason
"""
_LOST = """
    SELECT server, reason, detail FROM creation_rejects WHERE what = 'item' ORDER BY ALL LIMIT ?
"""
_TOTALS = """
    SELECT (SELECT count(*) FROM creation) AS items, (SELECT count(*) FROM unit_tests) AS tests,
        (SELECT count(*) FROM creation_rejects) AS rejects
"""


def creation_records(views: DuckDBPyConnection) -> Json | None:
    totals = rows(views, _TOTALS)[0]
    if not any(totals.values()):
        return None
    items = rows(views, _ITEMS, MOST["tests"], MOST["items"])
    return {
        "totals": totals,
        "made": [shortened(item) | {"requirement": item["requirement"]} for item in items],
        "reasons": rows(views, _REASONS),
        "lost": shortened(rows(views, _LOST, MOST["servers"])),
    }
