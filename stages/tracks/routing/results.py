"""Graded answers as rows of `results.parquet`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from goldcall.runtime.agent import Turn
from goldcall.runtime.prompts import shorten
from goldcall.schemas import result_tables
from goldcall.schemas.datasets import StoredItem
from goldcall.schemas.evaluation import Grade
from goldcall.schemas.items import Kind
from goldcall.schemas.records import Json, storable, to_json
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.cases import Case
from goldcall.stages.checks.compare.calls import Gold
from goldcall.stages.checks.moves import is_lure
from goldcall.stages.tracks.routing.confusion import confused

BATCH_ROWS = 2000
KEPT_CHARACTERS = 2000
LABELS = ("id", "family", "split", "difficulty", "domain", "language")
USAGE = ("input_tokens", "output_tokens", "usd", "seconds")


@dataclass(frozen=True, slots=True)
class Answer:
    turn: Turn | None
    grade: Grade
    second: Grade | None = None
    """Under a second judge."""
    facts: Json = field(default_factory=dict)
    """Further columns: the size of the pool, the mode, tokens, cost and latency."""
    offered: Tools | None = None
    """The called tools as the model was shown them, since its pool may be wider than the case."""


def called_among(turn: Turn, offered: Tools | None) -> Tools:
    """Only these are kept until the run ends: a wide pool for each answer would not be light."""
    ids = (call.tool_id for call in turn.all_calls)
    return {id_: offered[id_] for id_ in ids if id_ in offered} if offered else {}


def usage_of(*sources: object) -> Json:
    """The sum over the calls that one item took. What one of them does not know is unknown."""
    known = {name: [getattr(each, name) for each in sources] for name in USAGE}
    return {name: sum(values) for name, values in known.items() if values and None not in values}


def _text(calls: Sequence[Gold], home: str) -> str:
    """Two servers may each have a `search`, so a call on another than `home` names its server."""
    names = (c.tool_id if home and c.server not in ("", home) else c.tool for c in calls)
    return "; ".join(f"{n}({to_json(c.arguments)})" for n, c in zip(names, calls, strict=True))


def _stored(text: str) -> str:
    return storable(shorten(text, KEPT_CHARACTERS))


class Results:
    """Rows are packed as they come, since 100,000 dictionaries would not be light."""

    def __init__(self, terms: Json) -> None:
        """`terms` are the columns that all rows share: the judges, the rules and the limit."""
        self._terms = terms
        self._case: Case | None = None
        self._of_case: Json = {}
        self._rows: list[Json] = []
        self._batches: list[pa.RecordBatch] = []

    def add(self, model: str, mount: str, case: Case, answer: Answer, *, baseline: bool) -> None:
        item, grade, turn = case.item, answer.grade, answer.turn
        calls = turn.all_calls if turn else []
        lures = turn and case.kind == Kind.OTHER_TOOL and item.tool
        if case is not self._case:
            self._case, self._of_case = case, _columns_of(case) | self._terms
        row = self._of_case | {
            "model": model,
            "mount": mount,
            "baseline": baseline,
            "outcome": grade.outcome,
            "settled_by": grade.settled_by,
            "second_outcome": answer.second and answer.second.outcome,
            "right_decision": grade.right_decision,
            "right_need": grade.right_need,
            "right_tools": grade.right_tools,
            "right_arguments": grade.right_arguments,
            "errors": [(kind, "" if baseline else _stored(why)) for kind, why in grade.errors],
            "called_lure": any(is_lure(call, case) for call in calls) if lures else None,
            **answer.facts,
        }
        if not baseline:
            server, _ = _charged(case)
            words = [*(fault.detail for fault in turn.faults), turn.all_text] if turn else []
            said = [_text(calls, server), *words]
            row |= {
                "request": _stored(item.request),
                "gold": _stored(_text(case.gold, server)),
                "answer": _stored("; ".join(filter(None, said))),
                "first_call": _stored(_text(calls[:1], server)),
                "confused": _confused(case, answer, server),
                "gold_lookups": [
                    (_stored(_text([each], server)), _stored(each.result)) for each in item.lookups
                ],
                **_situation(item),
            }
        self._rows.append(row)
        if len(self._rows) == BATCH_ROWS:
            self._pack()

    def _pack(self) -> None:
        rows = pa.array(self._rows, pa.struct(result_tables.RESULTS))
        self._batches.append(pa.RecordBatch.from_struct_array(rows))
        self._rows = []

    def table(self) -> pa.Table:
        self._pack()
        return pa.Table.from_batches(self._batches)


def _columns_of(case: Case) -> Json:
    server, tool = _charged(case)
    return {
        **{name: storable(getattr(case.item, name)) for name in LABELS},
        "kind": storable(case.kind),
        "server": storable(server),
        "tool": storable(f"{server}/{tool}".lstrip("/") if tool else ""),
        "wants_call": case.wants_call,
        "mode": "",
        "offered": len(case.tools),
        "kept_out": 0,
    }


def _charged(case: Case) -> tuple[str, str]:
    """The server and tool that an answer counts for: never the lure, if there is a gold call."""
    item = case.item
    if case.gold and (case.kind == Kind.OTHER_TOOL or not item.tool):
        return case.gold[0].server, case.gold[0].tool
    return item.server, item.tool


def _confused(case: Case, answer: Answer, server: str) -> list[Json]:
    if answer.turn is None or answer.grade.outcome != "fail":
        return []
    tools = case.tools | answer.offered if answer.offered else case.tools

    def side(name: str, id_: str) -> Json:
        description = _stored(tools[id_].description) if id_ in tools else None
        bare = id_.removeprefix(f"{server}/").lstrip("/")
        return {name: storable(bare), f"{name}_description": description}

    pairs = confused(case, answer.turn, answer.grade, tools)
    return [side("expected", wanted) | side("called", called) for wanted, called in pairs]


def _situation(item: StoredItem) -> Json:
    """What came before the request. An item from elsewhere may have it only as messages."""
    turns: list[tuple[str, str]] = [(each.role, each.content) for each in item.history]
    if not (turns or item.context or item.now):
        asked = [n for n, each in enumerate(item.messages) if each.get("role") == "user"]
        before = item.messages[: max(asked, default=0)]
        turns = [(str(each.get("role")), str(each.get("content") or "")) for each in before]
    clock = filter(None, [item.now.isoformat() if item.now else "", item.timezone])
    return {
        "history": [(storable(role), _stored(content)) for role, content in turns],
        "context": _stored(item.context),
        "clock": " ".join(clock),
    }
