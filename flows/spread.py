"""Where a round's cells are worked: in this process, or on the build's Dask cluster."""

from goldcall.flows.cell import Line
from goldcall.flows.engine import per_server
from goldcall.schemas.items import Outcome
from goldcall.schemas.scenarios import Cell
from goldcall.schemas.servers import CrawledServer


async def work_cells(
    name: str, cells: list[Cell], line: Line, crawled: list[CrawledServer]
) -> list[list[Outcome]]:
    """The outcomes of each cell, in server order."""
    if line.ctx.cluster is None:
        return await per_server(name, cells, lambda cell: cell.scenario.server, line.work)
    from goldcall.flows.shards import Round

    return await Round(cells, line, crawled, line.ctx.cluster).work(name)
