"""Plain items as the checks take them, sound or with a planted fault."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from goldcall.runtime.files import json_rows, parse_as
from goldcall.runtime.servers.entries import CATALOGUE_NOW
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.datasets import StoredItem
from goldcall.schemas.errors import InputError
from goldcall.schemas.items import Call, Kind, Situation
from goldcall.stages.checks.cases import case_of, now_of, timezone_of


@dataclass(frozen=True)
class Sample:
    id: str
    kind: Kind
    server: str
    language: str
    situation: Situation
    calls: list[Call]
    fault: str = ""
    operator: str = ""

    @property
    def request(self) -> str:
        return self.situation.request

    def asking(self, request: str) -> "Sample":
        return replace(self, situation=self.situation.model_copy(update={"request": request}))

    def answered(self, calls: list[Call]) -> "Sample":
        """The kind follows the calls, so that their number gives nothing away."""
        kind = self.kind if self.kind.fits(len(calls)) else Kind.SINGLE
        return replace(self, calls=calls, kind=kind)

    def with_call(self, index: int, call: Call) -> "Sample":
        return replace(self, calls=[*self.calls[:index], call, *self.calls[index + 1 :]])


def _sample(row: Any, place: str, servers: Servers) -> Sample:
    item = parse_as(StoredItem, row, place)
    server = item.server or next((call.server for call in item.gold), "")
    names = {server, *(call.server or server for call in item.gold)}
    if not names <= {tool.server for tool in servers.tools.values()}:
        raise InputError(f"{place}: set `server` to a server of the default catalogue that runs.")
    kind = case_of(item, servers.tools).kind
    if kind not in set(Kind):
        raise InputError(f"{place}: {kind!r} is no kind. Use one of {', '.join(Kind)}.")
    situation = Situation(
        request=item.request,
        history=item.history,
        context=item.context or servers.runners[server].server.context,
        now=now_of(item, CATALOGUE_NOW),
        timezone=timezone_of(item),
        mounted=[tool.id for tool in servers.tools.values() if tool.server in names],
    )
    calls = [Call(server=c.server or server, tool=c.tool, arguments=c.arguments) for c in item.gold]
    fault = str(row.get("fault", ""))
    return Sample(item.id, Kind(kind), server, item.language or "en", situation, calls, fault)


def read_samples(path: Path, servers: Servers, *, faulty: bool = False) -> list[Sample]:
    samples = []
    for place, row in json_rows(path):
        samples.append(_sample(row, place, servers))
        if faulty and not samples[-1].fault:
            raise InputError(f"{place}: add `fault`, with the kind of fault that this item has.")
    if not samples:
        raise InputError(f"{path}: no items. Write one JSON object per line.")
    return samples
