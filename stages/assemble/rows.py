"""Records as the rows of a release's tables."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from goldcall.schemas import tables
from goldcall.schemas.items import Call, Item, Probe
from goldcall.schemas.records import Json, fraction, to_json
from goldcall.schemas.servers import CrawledServer


def split_of(family: str, validation_share: float) -> str:
    return "validation" if fraction("split", family) < validation_share else "test"


def _call_row(call: Call) -> Json:
    return call.model_dump() | {"arguments": to_json(call.arguments)}


def item_row(item: Item, messages: list[Json]) -> Json:
    return item.model_dump(mode="json", include=set(tables.ITEMS.names)) | {
        "language": "en",
        "messages": messages,
        "now": item.now.isoformat(),
        "gold": [_call_row(call) for call in item.gold],
        "alternatives": [[_call_row(call) for call in calls] for calls in item.alternatives],
        "review": "none",
    }


def probe_row(probe: Probe) -> Json:
    return probe.model_dump() | {"calls": [_call_row(call) for call in probe.calls]}


def tool_rows(servers: list[CrawledServer]) -> list[Json]:
    return [
        tool.model_dump()
        | {"id": tool.id, "digest": tool.digest, "input_schema": to_json(tool.input_schema)}
        for server in servers
        for tool in server.tools
    ]


def write_table(path: Path, rows: list[Json], schema: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    versioned = schema.with_metadata({"goldcall_format": str(tables.FORMAT_VERSION)})
    pq.write_table(pa.Table.from_pylist(rows, schema=versioned), path)


def write_crawl(folder: Path, servers: list[CrawledServer]) -> None:
    rows = [server.model_dump() | {"tools": len(server.tools)} for server in servers]
    write_table(folder / "servers.parquet", rows, tables.SERVERS)
    write_table(folder / "tools.parquet", tool_rows(servers), tables.TOOLS)
