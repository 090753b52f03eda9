"""Calibrate: probe a panel, and doubt the gold before calling an item hard."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import Literal

from goldcall.runtime.concurrency import gather
from goldcall.runtime.models.messages import ModelRequest
from goldcall.runtime.prompts import shorten
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.config import Config
from goldcall.schemas.items import (
    Call,
    Check,
    Difficulty,
    Fault,
    Item,
    Kind,
    Probe,
    Reason,
    Reject,
    difficulty_of,
    show_calls,
)
from goldcall.stages.checks.challenge import weigh
from goldcall.stages.checks.drift import outcome_digest
from goldcall.stages.checks.judge import Judge
from goldcall.stages.checks.matching import answer_key, tells_the_same
from goldcall.stages.checks.proof import Proof, execute
from goldcall.stages.tracks import Track

SCREENING_PROBES = 3


def _is_mixed(probes: list[Probe]) -> bool:
    return difficulty_of(probes) is Difficulty.MEDIUM


def settles_a_label(probes: list[Probe], config: Config) -> bool:
    """Whether this panel, probed now, would have been asked no more and no less."""
    trials = Counter(probe.model for probe in probes)
    if trials.keys() != set(config.panel) or max(trials.values()) > config.probes:
        return False
    return _is_mixed(probes) or min(trials.values()) == config.probes


@dataclass(frozen=True)
class Panel:
    track: Track
    servers: Servers
    judge: Judge | None
    config: Config

    async def _probe(
        self,
        item: Item,
        purpose: Literal["screening", "published"],
        trials: int,
        is_settled: Callable[[list[Probe]], bool],
    ) -> list[Probe]:
        async def probe(model: str, trial: int) -> Probe:
            request = ModelRequest(
                role="panel",
                model=model,
                messages=self.track.opening(item),
                trial=f"{purpose}/{trial}",
                has_gold_call=bool(item.gold),
            )
            turn, error = await self.track.attempt(item, request)
            return Probe(
                item_id=item.id,
                model=model,
                trial=trial,
                purpose=purpose,
                mode=turn.reply.mode if turn.reply else "",
                calls=turn.calls,
                text=shorten(turn.text, 2000),
                passed=not error,
                error=error,
            )

        panel, done = self.config.panel, 0
        probes: list[Probe] = []
        while done < trials and not (probes and is_settled(probes)):
            # Each wave doubles the probes, since in batch mode a wave is a trip.
            wave = range(done, min(trials, 2 * done or ceil(2 / len(panel))))
            probes += await gather(probe(model, trial) for model in panel for trial in wave)
            done = wave.stop
        return probes

    async def screen(self, item: Item) -> tuple[bool, list[Probe]]:
        """Whether the item is easier than its target. These probes choose, so none is published."""
        target = item.target_difficulty
        if target is Difficulty.EASY:
            return False, []

        def is_settled(probes: list[Probe]) -> bool:
            # One failure makes an item medium at least, and one pass rules out hard.
            return any(probe.passed == (target is Difficulty.HARD) for probe in probes)

        trials = min(self.config.probes, ceil(SCREENING_PROBES / len(self.config.panel)))
        probes = await self._probe(item, "screening", trials, is_settled)
        return difficulty_of(probes).rank < target.rank, probes

    async def calibrate(self, item: Item) -> tuple[Item | Reject, list[Probe]]:
        heard: list[list[Call]] = []
        while True:
            # After a hearing these are the same replies, graded against the wider answer.
            probes = await self._probe(item, "published", self.config.probes, _is_mixed)
            rivals = [rival for rival in self._rivals(probes) if rival not in heard]
            if not rivals:
                break
            heard += rivals
            for proof in await gather(weigh(r, item, self.servers, self.judge) for r in rivals):
                if proof.fault and not proof.fault.is_warning:
                    continue
                if fault := proof.fault or await self._conflict(item, proof):
                    return Reject.of(item, "calibrate", fault), probes
                trail = item.noting(
                    "calibrate", f"the panel's {show_calls(proof.calls)} is right too"
                )
                item = item.model_copy(
                    update={"alternatives": [*item.alternatives, proof.calls], "trail": trail}
                )
        if self.judge and any(p.error == "undecided" and not p.calls for p in probes):
            fault = Fault(reason=Reason.NEEDS_REVIEW, detail="the judge gave no ruling on a probe")
            return Reject.of(item, "calibrate", fault), probes
        passed = sum(probe.passed for probe in probes)
        calibrated = {
            "difficulty": difficulty_of(probes),
            "pass_rate": passed / len(probes),
            "checks": [*item.checks, Check.PANEL],
            "alternative_digests": [
                await outcome_digest(calls, item, self.servers) for calls in item.alternatives
            ],
            "trail": item.noting("calibrate", f"{passed} of {len(probes)} probes passed"),
        }
        return item.model_copy(update=calibrated), probes

    def _rivals(self, probes: list[Probe]) -> list[list[Call]]:
        """The other answers that must be looked into."""
        groups: dict[str, list[Probe]] = defaultdict(list)
        for probe in probes:
            if probe.calls and not probe.passed:
                groups[answer_key(probe.calls, self.servers.tools)].append(probe)
        # A judge can afford to hear every dissent. Without one, a hearing costs the item.
        return [
            group[0].calls
            for group in groups.values()
            if self.judge or len(group) * 2 > len(probes)
        ]

    async def _conflict(self, item: Item, rival: Proof) -> Fault | None:
        """A rival that answers the request can stand beside the gold only if both tell the same."""
        detail = f"the panel's {show_calls(rival.calls)} answers the request"
        lured = item.kind is Kind.OTHER_TOOL and any(c.tool == item.tool for c in rival.calls)
        if lured or not item.gold:
            return Fault(reason=Reason.ANSWERABLE, detail=detail)
        if not tells_the_same(await execute(item.calls, item, self.servers), rival):
            return Fault(reason=Reason.AMBIGUOUS, detail=detail)
        return None
