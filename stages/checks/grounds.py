"""What grounding finds: its faults, and where in the conversation each value came from."""

from dataclasses import dataclass, field

from sqlglot import exp

from goldcall.schemas.items import Fault, Reason
from goldcall.stages.checks import dates
from goldcall.stages.checks.arguments import Leaf
from goldcall.stages.checks.periods import Period
from goldcall.stages.checks.timeline import Timeline
from goldcall.stages.checks.words import Span


@dataclass(frozen=True)
class Source:
    call: int
    leaf: Leaf
    spans: list[Span]

    @property
    def owner(self) -> object:
        """The call, or the entry of a list, that the value is a member of."""
        place = self.leaf.place
        return self.call, place[: max(at for at, key in enumerate(place) if isinstance(key, str))]


@dataclass
class Grounds:
    timeline: Timeline
    faults: list[Fault] = field(default_factory=list)
    used: list[Span] = field(default_factory=list)
    named: list[Span] = field(default_factory=list)
    """Those of `used` that name a table or a column, and are no value."""
    sides: dict[Period, set[dates.Side]] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    queries: list[exp.Expr] = field(default_factory=list)

    @property
    def values(self) -> list[Span]:
        return [span for span in self.used if span not in self.named]

    def use(self, spans: list[Span]) -> bool:
        self.used += spans
        return bool(spans)

    def fault(self, name: str, value: object, *, warning: bool, why: str = "") -> None:
        detail = f"{name} = {value!r} {why or 'is not stated in the request'}"
        reason = Reason.NEEDS_REVIEW if warning else Reason.UNGROUNDED
        self.faults.append(Fault(reason=reason, detail=detail))
