"""Grounding finds each value in the request. These ask whether the calls mean what it means.

They go by words alone, so all that they find is a doubt for the judge.
"""

from collections.abc import Callable, Iterator

from goldcall.schemas.items import Call, Fault, Situation
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.choice import check_choice
from goldcall.stages.checks.constraints import read_request
from goldcall.stages.checks.coverage import check_coverage
from goldcall.stages.checks.query_sense import check_queries
from goldcall.stages.checks.reading import Reading
from goldcall.stages.checks.roles import check_roles
from goldcall.stages.checks.vagueness import check_vagueness

SENSE_CHECKS: dict[str, Callable[[Reading], Iterator[Fault]]] = {
    "roles": check_roles,
    "query": check_queries,
    "choice": check_choice,
    "coverage": check_coverage,
    "vagueness": check_vagueness,
}


def check_sense(reading: Reading) -> list[Fault]:
    """The first doubt of each check, since one is enough to call the judge."""
    return [fault for check in SENSE_CHECKS.values() if (fault := next(check(reading), None))]


def doubts_by_check(
    calls: list[Call], situation: Situation, tools: Tools
) -> dict[str, list[Fault]]:
    reading, _ = read_request(calls, situation, tools)
    return {name: list(check(reading)) for name, check in SENSE_CHECKS.items()}
