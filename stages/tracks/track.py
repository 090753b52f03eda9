"""What a track tells the loop. Each step gives None, or the `Fault` that stopped the candidate."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, Self, TypeVar

from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.config import Config
from goldcall.schemas.errors import InputError
from goldcall.schemas.items import Call, Difficulty, Fault, Reason, Reject
from goldcall.schemas.probes import AnyProbe
from goldcall.schemas.servers import Server, Tools
from goldcall.stages.checks.judge import Judge
from goldcall.stages.context import BuildContext
from goldcall.stages.estimate import Sizes, Work
from goldcall.stages.tracks import TrackInfo
from goldcall.stages.tracks.table import ItemT, Table

SpecT = TypeVar("SpecT")
REBUILD = "rebuild"
"""The stage at which a released item is retired."""
Purpose = Literal["screening", "published"]


@dataclass
class Job(Generic[SpecT, ItemT]):
    """One candidate on its way through the loop. It ends as one item, or as one reject."""

    spec: SpecT
    """What is to be made."""
    family: str
    """The prompts of a family share no batch file, if the config asks for that."""
    servers: Sequence[str] = ()
    """All that it runs on. With none it is never sent to a Dask worker."""
    stage: str = "synthesize"
    draft: Any = None
    """What has been written so far."""
    item: ItemT | None = None
    """The draft, once it has passed validation."""
    fault: Fault | None = None
    repairs: int = 0
    probes: list[Any] = field(default_factory=list)
    parts: list[Reject] = field(default_factory=list)
    """The parts of the draft that were dropped."""
    variants: list[Self] = field(default_factory=list)
    mounts: Sequence[str] = ()
    """The servers whose tools its models are offered, and may happen to call."""
    is_spare: bool = False
    """It is kept only where others of its round fail."""
    is_long: bool = False
    """It starts before the others, so that no round waits for it alone."""

    @property
    def accepted(self) -> ItemT | None:
        return None if self.fault else self.item

    def variant(self, spec: SpecT) -> Self:
        self.variants.append(job := type(self)(spec, self.family, self.servers))
        return job

    def with_variants(self) -> Iterator[Self]:
        yield self
        for variant in self.variants:
            yield from variant.with_variants()

    def rejects(self) -> list[Reject]:
        own = [Reject.of(self.item or self.draft, self.stage, self.fault)] if self.fault else []
        return [*self.parts, *own]


AnyJob = Job[Any, Any]


@dataclass(frozen=True)
class Goal:
    """Round after round, the loop works `next_jobs` until nothing is `missing`."""

    name: str
    missing: Callable[[], int]
    next_jobs: Callable[[], list[AnyJob]]
    is_once: bool = False

    @classmethod
    def once(cls, name: str, jobs: list[AnyJob]) -> Self:
        return cls(name, lambda: len(jobs), lambda: jobs, is_once=True)


class Track(ABC, Generic[SpecT, ItemT]):
    panel_role = ""
    """The config's name for the models that rate its items, if any do."""
    stops_probing_early = False
    """Whether probes come in waves, which end once the difficulty is known."""

    def __init__(self, info: TrackInfo, ctx: BuildContext) -> None:
        self.info, self.ctx = info, ctx
        self.table: Table[ItemT] = info.table
        self.state, self.earlier = ctx.state.tracks[info.name], ctx.earlier.tracks[info.name]
        self.entries: list[Server] = ctx.entries
        self.servers = ctx.servers

    @property
    @abstractmethod
    def wanted(self) -> int:
        """How many items the config asks for."""

    @property
    def panel(self) -> list[str]:
        return getattr(self.ctx.config, self.panel_role, [])

    def unfilled(self) -> dict[str, int]:
        """By how many the items fall short of that."""
        short = self.wanted - len(self.state.items)
        return {self.info.name: short} if short > 0 else {}

    def waits_for(self) -> set[str]:
        """The tracks whose items must be final before this one writes."""
        return set()

    async def open(self) -> None:
        """Start what it needs beside the build's servers, before anything is paid for."""
        return None

    def servers_for(self, names: set[str]) -> Servers:
        return self.servers

    @abstractmethod
    def plan(self) -> AsyncIterator[Goal]:
        """Each goal is planned when the one before has been worked."""

    @abstractmethod
    async def synthesize(self, job: Job[SpecT, ItemT]) -> Fault | None:
        """Write `job.draft`. In a repair, `job.fault` says what was wrong with it."""

    @abstractmethod
    async def validate(self, job: Job[SpecT, ItemT]) -> ItemT | Fault:
        """Make every check of the draft."""

    def may_repair(self, job: Job[SpecT, ItemT]) -> bool:
        return True

    def target(self, job: Job[SpecT, ItemT]) -> Difficulty:
        """An item that the panel finds easier than this is made `harder`."""
        return Difficulty.EASY

    def harder(self, job: Job[SpecT, ItemT], probes: list[Any]) -> SpecT:
        raise NotImplementedError

    def follow_ups(self, job: Job[SpecT, ItemT]) -> list[SpecT]:
        """Variants of the item, which stand or fall with it."""
        return []

    def settle(self, job: Job[SpecT, ItemT]) -> Fault | None:
        """The last word on an item, with its variants in hand."""
        return None

    def is_probed(self, item: ItemT) -> bool:
        return bool(self.panel)

    def needs_difficulty(self, item: ItemT) -> bool:
        """Whether it is rejected where no probe can be decided."""
        return True

    async def probe(self, item: ItemT, model: str, trial: int, purpose: Purpose) -> AnyProbe:
        raise NotImplementedError

    async def check_failed_probes(self, job: Job[SpecT, ItemT], probes: list[Any]) -> Fault | None:
        """Whether a failed probe was right after all. A new `job.item` is probed again."""
        return None

    async def calibrated(self, item: ItemT, probes: list[Any]) -> ItemT:
        """The item, with whatever else the probes showed."""
        return item

    def deduplicate(self, new: list[ItemT]) -> tuple[list[ItemT], list[Reject]]:
        """The items that repeat none that is kept, and the rejects of the others."""
        known = {key: old.id for old in self.state.items for key in (self.essence(old), old.id)}
        items, copies = [], []
        for item in new:
            if (first := known.get(essence := self.essence(item)) or known.get(item.id)) is None:
                known[essence] = known[item.id] = item.id
                items.append(item)
            else:
                fault = Fault(reason=Reason.DUPLICATE, detail=f"{first} has the same outcome")
                copies.append(Reject.of(item, "assemble", fault))
        return items, copies

    def essence(self, item: ItemT) -> str:
        """What no two items share."""
        return item.id

    @classmethod
    @abstractmethod
    async def recheck(cls, item: ItemT, recorded: Tools, servers: Servers) -> Fault | None:
        """Run a released item again, with no model. An outage raises InfrastructureFailure."""

    @classmethod
    async def verify(cls, item: Any, recorded: Tools, servers: Servers) -> list[Fault]:
        """For an item as `Table.load` gives it."""
        return [fault] if (fault := await cls.recheck(item, recorded, servers)) else []

    @classmethod
    async def check_meaning(
        cls, item: Any, recorded: Tools, servers: Servers, judge: Judge
    ) -> list[Fault] | None:
        """For `verify --judge`. None where the track has no such check."""
        return None

    async def drift(self, item: ItemT) -> Fault | None:
        """Why a rebuild cannot keep the item as it is."""
        servers = self.servers_for(self.table.servers(item))
        return await self.recheck(item, self.ctx.earlier.tools, servers)

    async def repair(self, item: ItemT, drift: Fault) -> SpecT | None:
        """What to make in the place of an item that has drifted. With None it is retired."""
        return None

    @classmethod
    def read_fix(cls, text: str, item: ItemT, tools: Tools) -> tuple[list[Call], list[Fault]]:
        """A reviewer's calls, and what is doubtful in them."""
        raise InputError("Only a routing item can be fixed. Accept this one, or reject it.")

    @classmethod
    async def fix(
        cls, item: ItemT, calls: list[Call], servers: Servers, judge: Judge | None, *, vouched: bool
    ) -> ItemT | Fault:
        return Fault(reason=Reason.REJECTED, detail="it has no gold call to fix")

    def after_review(self) -> None:
        """Draw the consequences for other items."""
        return None

    @classmethod
    def estimate(cls, config: Config, sizes: Sizes) -> Iterator[Work]:
        """The model calls of a first build."""
        return iter(())


AnyTrack = Track[Any, Any]
