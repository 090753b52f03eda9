"""Candidates, and what they end as: items or rejects."""

import json
from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from goldcall.schemas.errors import BudgetSpent, InfrastructureFailure, Parked
from goldcall.schemas.records import Json, Numerous, Record, to_json


class Kind(StrEnum):
    SINGLE = "single"
    MULTIPLE = "multiple"
    PARALLEL = "parallel"
    PARALLEL_MULTIPLE = "parallel_multiple"
    LOOKUP = "lookup"
    NO_TOOL = "no_tool"
    OTHER_TOOL = "other_tool"
    BEYOND_CAPABILITY = "beyond_capability"
    MISSING_INFO = "missing_info"

    @property
    def wants_call(self) -> bool:
        return self not in (Kind.NO_TOOL, Kind.BEYOND_CAPABILITY, Kind.MISSING_INFO)

    def fits(self, calls: int) -> bool:
        several = self in (Kind.PARALLEL, Kind.PARALLEL_MULTIPLE)
        return calls > 1 if several else calls == int(self.wants_call)


class Difficulty(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"

    @property
    def rank(self) -> int:
        return list(Difficulty).index(self)


class Tactic(StrEnum):
    """How an item was made harder."""

    OTHER_SERVER = "other_server"
    LOOKUP = "lookup"
    NEAR_DUPLICATE = "near_duplicate"
    EARLIER_TURN = "earlier_turn"
    # Only in earlier releases.
    INDIRECT = "indirect"
    MISLEADING_KEYWORD = "misleading_keyword"
    LOOK_ALIKE = "look_alike"
    UNITS = "units"
    CORRECTION = "correction"


class Check(StrEnum):
    WORDING = "wording"
    SCHEMA = "schema"
    GROUNDING = "grounding"
    EXECUTION = "execution"
    EFFECT = "effect"
    BRIEF = "brief"
    ROUND_TRIP = "round_trip"
    CONTENT = "content"
    CONSTRUCTION = "construction"
    REFUTATION = "refutation"
    PANEL = "panel"
    REVIEW = "review"


class Reason(StrEnum):
    MALFORMED = "malformed"
    NAMES_TOOL = "names_tool"
    TEMPLATED = "templated"
    UNNATURAL = "unnatural"
    OFF_BRIEF = "off_brief"
    NO_CALL = "no_call"
    UNKNOWN_TOOL = "unknown_tool"
    SCHEMA = "schema"
    NOT_RUNNABLE = "not_runnable"
    UNGROUNDED = "ungrounded"
    UNUSED_CONSTRAINT = "unused_constraint"
    TOOL_ERROR = "tool_error"
    NO_EFFECT = "no_effect"
    VOLATILE = "volatile"
    DEPENDENT_CALLS = "dependent_calls"
    WRONG_KIND = "wrong_kind"
    ROUND_TRIP = "round_trip"
    AMBIGUOUS = "ambiguous"
    CONTENT = "content"
    ANSWERABLE = "answerable"
    NEEDS_REVIEW = "needs_review"
    REPLACED = "replaced"
    DUPLICATE = "duplicate"
    SURPLUS = "surplus"
    DRIFT = "drift"
    EXCLUDED = "excluded"
    REJECTED = "rejected"
    DISPUTED = "disputed"
    CHECKSUM = "checksum"
    NOT_RUN = "not_run"
    INFRASTRUCTURE = "infrastructure"
    BUDGET = "budget"
    WAITING = "waiting"


PARKED = {
    InfrastructureFailure: Reason.INFRASTRUCTURE,
    BudgetSpent: Reason.BUDGET,
    Parked: Reason.WAITING,
}


class Fault(Record):
    """Why a check did not pass. `needs_review` means that only a judge could settle it."""

    reason: Reason
    detail: str

    @property
    def is_warning(self) -> bool:
        return self.reason is Reason.NEEDS_REVIEW

    @classmethod
    def parked(cls, why: Parked) -> "Fault":
        reason = next(reason for kind, reason in PARKED.items() if isinstance(why, kind))
        return cls(reason=reason, detail=str(why))


class Call(Numerous):
    server: str
    tool: str
    arguments: Json

    @property
    def tool_id(self) -> str:
        return f"{self.server}/{self.tool}"

    def with_arguments(self, arguments: Json) -> "Call":
        return Call(server=self.server, tool=self.tool, arguments=arguments)

    def bare(self) -> "Call":
        return self.with_arguments(self.arguments)

    def __str__(self) -> str:
        arguments = ", ".join(f"{name}={to_json(value)}" for name, value in self.arguments.items())
        return f"{self.tool}({arguments})"


class GoldCall(Call):
    result: str = ""
    digest: str = ""
    volatile: bool = False


def calls_of(rows: list[Json]) -> list[Call]:
    """From a table, where arguments are JSON text."""
    return [
        Call(server=row["server"], tool=row["tool"], arguments=json.loads(row["arguments"]))
        for row in rows
    ]


def show_calls(calls: Iterable[Call]) -> str:
    return "; ".join(map(str, calls)) or "no call"


class Message(Record):
    role: Literal["user", "assistant"]
    content: str


class Situation(Numerous):
    """All that a model under test is told, or can look up."""

    request: str
    context: str
    now: datetime
    timezone: str
    mounted: list[str]
    history: list[Message] = []
    """The turns before the request."""
    lookups: list[GoldCall] = []
    """The reads after it, which find the thing that it names, or several that fit."""

    @property
    def said(self) -> str:
        """The whole conversation, a turn to a line, with the request last."""
        return "\n".join([*(turn.content for turn in self.history), self.request])


class Step(Numerous):
    """One event on a candidate's way, kept so that each outcome can be explained."""

    stage: str
    detail: str


class Brief(Record):
    """What a writer was asked to put into words. Without a judge, requests are held to it."""

    goals: list[str]
    facts: list[list[tuple[str, str]]]
    cues: list[str]
    vocabulary: str


Source = Literal["answer_first", "request_first", "constructed", "real"]


class Draft(Situation):
    """What candidates and items share."""

    id: str
    kind: Kind
    source: Source
    server: str
    tool: str
    domain: str
    scenario_id: str
    target_difficulty: Difficulty
    family: str = ""
    """Empty until the answer is known, unless it is inherited."""
    language: str = "en"
    tactics: list[Tactic] = []
    translation_of: str = ""
    pair_of: str = ""
    """The item that a few words turn into this one."""
    brief: Brief | None = None
    alternatives: list[list[Call]] = []
    repair_rounds: int = 0
    hardening_rounds: int = 0
    trail: list[Step] = []

    def noting(self, stage: str, detail: str) -> list[Step]:
        return [*self.trail, Step(stage=stage, detail=detail)]


class Candidate(Draft):
    calls: list[Call] = []
    """The answer that the request was written for, where there is one."""
    kept_its_brief: bool = False
    """These very words passed the `brief` check in an earlier build."""


Written = tuple[Candidate, Fault | None]


class Item(Draft):
    gold: list[GoldCall]
    checks: list[Check]
    unchecked: list[Check]
    alternative_digests: list[str] = []
    difficulty: Difficulty | None = None
    pass_rate: float | None = None
    review: str = "none"
    split: str = ""

    @property
    def calls(self) -> list[Call]:
        return [call.bare() for call in self.gold]


class WrittenRequest(Record):
    request: str


class Reject(Numerous):
    """A candidate of any track that was not kept. Each track's table has some of these columns."""

    stage: str
    reason: Reason
    detail: str
    id: str = ""
    kind: Annotated[Kind | str, Field(union_mode="left_to_right")] = ""
    server: str = ""
    tool: str = ""
    scenario_id: str = ""
    request: str = ""
    trail: list[Step] = []
    language: str = "en"
    translation_of: str = ""
    track: str = ""
    cell: int = 0
    calls: str = ""
    what: str = "item"
    """Or else the part of an item that was dropped, such as a test."""

    @classmethod
    def of(cls, draft: object, stage: str, fault: Fault) -> "Reject":
        """`draft` is a candidate or an item, whose fields of the same names are copied."""
        shared = {name: getattr(draft, name) for name in cls.model_fields if hasattr(draft, name)}
        shared["calls"] = getattr(draft, "reference", "")
        return cls.model_validate(shared | {"stage": stage} | dict(fault))

    @property
    def is_parked(self) -> bool:
        return self.reason in PARKED.values()
