"""What a build opens, and hands to every stage."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from goldcall.runtime.concurrency import Log, Step, directly, gather
from goldcall.runtime.ledger import Ledger, open_ledger
from goldcall.runtime.models.client import Models, open_models
from goldcall.runtime.models.embedded import download, embedded_among
from goldcall.runtime.process_scope import ProcessScope, process_scope
from goldcall.runtime.releases import latest_release
from goldcall.runtime.servers.catalogues import servers_of
from goldcall.runtime.servers.entries import CATALOGUE_NOW
from goldcall.runtime.servers.pool import Servers, open_servers
from goldcall.schemas.config import Config
from goldcall.schemas.errors import InputError, Parked
from goldcall.schemas.reports import BuildState, Qualification
from goldcall.schemas.requests import RealRequest
from goldcall.schemas.reviews import Decision
from goldcall.schemas.scenarios import ServerMap
from goldcall.schemas.servers import CrawledServer, Server, World
from goldcall.stages.checks.judge import Judge
from goldcall.stages.qualify import CALLS, Exam, qualify_judge, qualify_refuter


@dataclass
class BuildContext:
    config: Config
    entries: list[Server]
    world: World
    scope: ProcessScope
    ledger: Ledger
    models: Models
    servers: Servers
    log: Log
    stack: AsyncExitStack
    """Closes, at the end of the build, what a stage has opened."""
    step: Step = directly
    spread: Callable[[str, Any, list[Any]], Awaitable[None]] | None = None
    """Works what it can of a round's jobs in other processes."""
    crawled: list[CrawledServer] = field(default_factory=list)
    requests: list[RealRequest] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    changed: set[str] | None = None
    """The config keys that differ from the last release's. None where nothing is carried over."""
    maps: dict[str, ServerMap] = field(default_factory=dict)
    qualifications: list[Qualification] = field(default_factory=list)
    """The judge's, then the refuters'. Empty until a stage needs them."""

    def __post_init__(self) -> None:
        self.earlier, self.state = BuildState(self.world.now), BuildState(self.world.now)
        names = self.config.model_names
        # Embedded calls take every core, so one candidate at a time shows items soonest.
        is_embedded = len(embedded_among(names, self.config)) == len(names)
        self.in_hand = asyncio.Semaphore(1 if is_embedded else 2 * self.config.limits.concurrency)
        self.turn, self._testing = asyncio.Lock(), asyncio.Lock()
        self._parked: Parked | None = None

    def has_changed(self, *keys: str, but: Sequence[str] = ()) -> bool:
        """Whether one of these keys, or one under them, is new since the last release."""
        if self.changed is None:
            return True
        return any(key in keys or key.split(".")[0] in keys for key in self.changed - {*but})

    @property
    def has_new_panel(self) -> bool:
        """For tasks. A role that is left out has the models of the next."""
        roles = self.config.models
        keys = ["models.task_panel", "models.panel", "model"]
        return self.has_changed(*keys[: 1 if roles.task_panel else 2 if roles.panel else 3])

    @property
    def weights(self) -> dict[str, float]:
        """Of the servers that items are written for. The others are only mounted."""
        return {each.name: each.options.weight for each in self.entries if each.options.weight}

    @property
    def refuters(self) -> list[str]:
        """The generators that have qualified to refute."""
        return [q.model for q in self.qualifications if q.role == "refuter" and q.qualified]

    @property
    def judge(self) -> Judge | None:
        return self.judge_of(CALLS)

    def judge_of(self, test: Exam[Any]) -> Judge | None:
        """None where the judge has no vote. Await `qualify` first, and not on a Dask worker."""
        standing = next(
            q for q in self.qualifications if (q.role, q.subject) == ("judge", test.subject)
        )
        return (
            Judge(self.models, self.config.judge, self.servers.tools)
            if standing.qualified
            else None
        )

    async def qualify(self, test: Exam[Any] = CALLS) -> Judge | None:
        """Test the judge and the refuters, once. A build that writes nothing never pays for it."""
        async with self._testing:
            # Each server waits for the tests, which must not fail once for each.
            if self._parked:
                raise self._parked
            try:
                self.qualifications = self.qualifications or await self._test_models()
                if all(each.subject != test.subject for each in self.qualifications):
                    found = await qualify_judge(self.models, self.config.judge, test)
                    self.qualifications.append(self._logged(found))
            except Parked as parked:
                self._parked = parked
                raise
        return self.judge_of(test)

    def _logged(self, found: Qualification) -> Qualification:
        standing = "qualified" if found.qualified else "has no vote"
        subject = "" if found.subject == CALLS.subject else f" on {found.subject}"
        self.log(f"{found.role} {found.model} {standing}{subject}: {found.detail}")
        return found

    async def _test_models(self) -> list[Qualification]:
        config, models = self.config, self.models
        for model in embedded_among(config.model_names, config):
            download(model)
        self.log("testing the judge and the refuters on planted faults")
        tests = [
            qualify_judge(models, config.judge),
            *(qualify_refuter(models, model) for model in dict.fromkeys(config.generators)),
        ]
        found: list[Qualification] = await self.step("qualify", partial(gather, tests))
        for each in found:
            self._logged(each)
        if not found[0].qualified and (config.languages != ["en"] or config.pair_share):
            lack = (
                "only a judge can pass translations and pairs. Name a stronger one in models.judge"
            )
            if "en" not in config.languages:
                raise InputError(f"No judge has qualified, and {lack}.")
            self.log(f"writing in English alone, with no pairs: {lack}")
        return found


@asynccontextmanager
async def open_build(config: Config, log: Log, *, keep_ledger: bool) -> AsyncIterator[BuildContext]:
    """Bad servers files, models and keys stop here, before anything slow has started."""
    entries, out = servers_of(config.servers, config.catalogue), config.out if keep_ledger else None
    with process_scope() as scope, open_ledger(out) as ledger:
        async with (
            open_models(config, ledger, scope, batch=out, log=log) as models,
            open_servers(entries, config.limits, ledger, scope) as servers,
            AsyncExitStack() as stack,
        ):
            world = _world(config, ledger)
            yield BuildContext(config, entries, world, scope, ledger, models, servers, log, stack)


def _world(config: Config, ledger: Ledger) -> World:
    now = config.now or (None if config.servers else CATALOGUE_NOW)
    if now is None:
        started = datetime.now(UTC).isoformat(timespec="minutes")
        # A release can outlive its ledger.
        latest = latest_release(config.out)
        if latest and not any(server["builtin"] for server in latest.manifest["servers"]):
            started = latest.manifest["config"]["now"]
        now = datetime.fromisoformat(ledger.remember("now", started))
    zone = ZoneInfo(config.timezone)
    local = now.astimezone(zone) if now.tzinfo else now.replace(tzinfo=zone)
    # A fixed offset survives the ledger and Parquet unchanged.
    return World(now=datetime.fromisoformat(local.isoformat()), timezone=config.timezone)
