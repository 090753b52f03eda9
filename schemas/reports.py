"""What the commands give back."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from goldcall.schemas.creation import CreationHarvest, CreationItem, CreationReject
from goldcall.schemas.diffs import Diff
from goldcall.schemas.items import Item, Probe, Reject
from goldcall.schemas.records import Record
from goldcall.schemas.requests import RealRequest
from goldcall.schemas.reviews import Decision
from goldcall.schemas.scenarios import Scenario
from goldcall.schemas.servers import CrawledServer, Tools
from goldcall.schemas.tasks import Task, TaskHarvest, TaskReject

Stop = Literal["quota", "no_progress", "no_scenarios", "rounds", "budget", "waiting"]


class Account(Record):
    """Model calls of one role. `usd` is None where the model's price is unknown."""

    role: str
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    usd: float | None


def total_usd(accounts: list[Account]) -> float | None:
    costs = [account.usd for account in accounts]
    return None if None in costs else round(sum(cost or 0 for cost in costs), 6)


class Qualification(Record):
    role: Literal["judge", "refuter"]
    model: str
    qualified: bool
    detail: str


class Harvest(Record):
    """All that the loop made or carried over, ready to be assembled."""

    now: datetime
    servers: list[CrawledServer]
    scenarios: list[Scenario] = []
    items: list[Item] = []
    rejects: list[Reject] = []
    probes: list[Probe] = []
    tracks: TaskHarvest = TaskHarvest()
    creation: CreationHarvest = CreationHarvest()
    reviews: list[Decision] = []
    """The decisions that hold for the items."""
    qualifications: list[Qualification] = []
    accounts: list[Account] = []
    served: dict[str, list[str]] = {}
    splits: dict[str, str] = {}
    """The split of each family that has been released."""
    held: list[str] = []
    """Items that were kept without being run again, because their server was down."""
    stop: Stop = "quota"
    rounds: int = 0
    unfilled: dict[str, int] = {}

    @property
    def tools(self) -> Tools:
        return {tool.id: tool for server in self.servers for tool in server.tools}


class BuildResult(Record):
    release: Path | None
    """None when nothing was accepted, or calls are still waiting for answers."""
    changed: bool
    diff: Diff | None
    """Against the release before, where there is one."""
    held: list[str]
    items: list[Item]
    rejects: list[Reject]
    tasks: list[Task] = []
    task_rejects: list[TaskReject] = []
    creation: list[CreationItem] = []
    creation_rejects: list[CreationReject] = []
    servers: list[CrawledServer]
    accounts: list[Account]
    stop: Stop
    unfilled: dict[str, int]


class Estimate(Record):
    servers: list[CrawledServer]
    accounts: list[Account]
    requests: list[RealRequest] = []
    """The real requests, masked as the build would send them."""


class VerdictError(Record):
    kind: str
    detail: str


class Verdict(Record):
    id: str
    verdict: Literal["pass", "fail", "undecided"]
    errors: list[VerdictError]

    @property
    def is_alarm(self) -> bool:
        """A server that is down has shown nothing, which a scheduler must not take for health."""
        return self.verdict == "fail" or any(e.kind == "infrastructure" for e in self.errors)
