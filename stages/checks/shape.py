"""An answer must have the shape that its kind promises."""

from goldcall.schemas.items import Call, Fault, Kind, Reason, show_calls
from goldcall.schemas.scenarios import Cell


def check_kind(cell: Cell, calls: list[Call]) -> Fault | None:
    wanted = {scenario.answer_tool_id for scenario in cell.scenarios}
    several = cell.kind in (Kind.PARALLEL, Kind.PARALLEL_MULTIPLE)
    distinct = len({str(call) for call in calls}) == len(calls)
    if {call.tool_id for call in calls} == wanted and cell.kind.fits(len(calls)) and distinct:
        return None
    names = " and ".join(sorted(tool.rpartition("/")[2] for tool in wanted))
    need = "two or more different calls" if several else "exactly one call"
    detail = f"{need} to {names} should be needed, but the answer is {show_calls(calls)}"
    return Fault(reason=Reason.WRONG_KIND, detail=detail)
