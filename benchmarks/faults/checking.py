"""Put a sample through the product's checks, and note which of them stops it."""

from dataclasses import dataclass, replace

from faults.samples import Sample
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.errors import Parked
from goldcall.schemas.items import Fault, Reason
from goldcall.stages.checks.answerable import check_unanswered
from goldcall.stages.checks.constraints import check_grounding
from goldcall.stages.checks.judge import Judge
from goldcall.stages.checks.proof import Proof, prove
from goldcall.stages.checks.sense import SENSE_CHECKS, doubts_by_check
from goldcall.stages.checks.wording import check_wording

CHECKS = ["wording", "schema", "grounding", "execution", "effect", *SENSE_CHECKS, "answerable"]
_CHECK_OF = {
    Reason.SCHEMA: "schema",
    Reason.UNKNOWN_TOOL: "schema",
    Reason.MALFORMED: "schema",
    Reason.UNGROUNDED: "grounding",
    Reason.UNUSED_CONSTRAINT: "grounding",
    Reason.AMBIGUOUS: "grounding",
    Reason.NO_EFFECT: "effect",
}


@dataclass(frozen=True)
class Finding:
    sample: Sample
    stops: dict[str, Fault]
    """By check. A certain fault ends the checking, as it does in a build."""
    proof: Proof | None = None
    ruling: str = ""
    """With a judge: stopped, passed or waiting."""

    @property
    def certain(self) -> bool:
        return any(not fault.is_warning for fault in self.stops.values())

    @property
    def first(self) -> str:
        return next((check for check in CHECKS if check in self.stops), "")


async def check(sample: Sample, servers: Servers) -> Finding:
    situation, calls, tools = sample.situation, sample.calls, servers.tools
    if fault := check_wording(situation, calls, tools):
        return Finding(sample, {"wording": fault})
    if not calls:
        warning = check_unanswered(situation, sample.kind, tools)
        return Finding(sample, {"answerable": warning} if warning else {})
    proof = await prove(calls, situation, servers)
    by_check = doubts_by_check(calls, situation, tools) if proof.warnings else {}
    by_check["grounding"] = check_grounding(calls, situation, tools) if proof.warnings else []
    stops = {
        next((name for name, own in by_check.items() if warning in own), "effect"): warning
        for warning in reversed(proof.warnings)
    }
    if proof.fault:
        stops[_CHECK_OF.get(proof.fault.reason, "execution")] = proof.fault
    return Finding(sample, stops, proof)


async def judged(finding: Finding, judge: Judge) -> Finding:
    """As in a build with a judge: a certain fault stands, and the judge settles all else."""
    if finding.certain:
        return replace(finding, ruling="stopped")
    sample = finding.sample
    try:
        if finding.proof:
            fault = await judge.check_answer(sample.situation, finding.proof)
        else:
            fault = await judge.check_no_call(sample.situation, sample.kind, "")
    except Parked:
        return replace(finding, ruling="waiting")
    return replace(finding, ruling="stopped" if fault else "passed")
