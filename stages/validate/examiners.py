"""Who and what a candidate is checked with."""

from dataclasses import dataclass, field

from goldcall.runtime.models.client import Models
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.items import Call, Check, Fault, GoldCall, Step
from goldcall.schemas.scenarios import ServerMap
from goldcall.stages.checks.judge import Judge


@dataclass(frozen=True)
class Examiners:
    models: Models
    servers: Servers
    maps: dict[str, ServerMap]
    generators: list[str]
    refuters: list[str]
    """The generators that have qualified to refute."""
    judge: Judge | None
    repair_rounds: int


@dataclass
class Findings:
    """What the checks found out about one wording of a candidate."""

    fault: Fault | None = None
    gold: list[GoldCall] = field(default_factory=list)
    alternatives: list[list[Call]] = field(default_factory=list)
    passed: list[Check] = field(default_factory=list)
    unchecked: list[Check] = field(default_factory=list)
    repair_rounds: int = 0
    steps: list[Step] = field(default_factory=list)

    def note(self, detail: str) -> None:
        self.steps.append(Step(stage="validate", detail=detail))
