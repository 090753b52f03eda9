"""Translate: the same task in another language, with its literal values intact."""

import re
from dataclasses import dataclass
from typing import Any

from goldcall.runtime.models.client import Models
from goldcall.runtime.models.messages import ModelRequest
from goldcall.runtime.prompts import render
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.config import Config, language_name
from goldcall.schemas.items import Candidate, Fault, Item, Reason, Reject, Written
from goldcall.schemas.records import fraction
from goldcall.schemas.reports import TrackState
from goldcall.stages.checks import sql
from goldcall.stages.checks.effect import free_values
from goldcall.stages.checks.time import zone_cities
from goldcall.stages.checks.words import QUOTED, find, overlap, words
from goldcall.stages.review.standing import STAGE as REVIEW
from goldcall.stages.tracks.routing.rewriting import rewrite, variant_of
from goldcall.stages.tracks.routing.validate import AGAINST_THE_LABEL
from goldcall.stages.tracks.track import Job

UNTRANSLATED = 0.6
SOURCE = "source"
"""The stage at which a translation follows its source out."""
_PATH = re.compile(r"[\w-]*[A-Za-z][\w-]+(?:[./][\w-]+)+", re.ASCII)
_IN_DOUBLE_QUOTES = re.compile(r'"([^"\n]+)"')


def literals_of(item: Item, servers: Servers) -> list[str]:
    """What the user says letter for letter: paths, quotations, and the values of the gold."""
    paths = [path for path in _PATH.findall(item.said) if re.search(r"\.|/.*[\d-]", path)]
    found = [*paths, *_IN_DOUBLE_QUOTES.findall(item.said)]
    for call in item.calls:
        root = servers.runners[call.server].server.root
        for leaf in free_values(call, item, servers):
            tree = sql.parse_sql(leaf.value)
            for value in tree.literals if tree else [leaf.value]:
                is_name = isinstance(value, str) and re.search(r"[^\W\d_]", value)
                if is_name and "enum" not in leaf.schema and value not in zone_cities():
                    found.append(str(value).removeprefix(f"{root}/"))
    return [each for each in dict.fromkeys(found) if find(each, item.said, exact_case=True)]


@dataclass(frozen=True)
class Translator:
    item: Item
    language: str
    models: Models
    writer: str
    servers: Servers

    def blank(self) -> Candidate:
        return variant_of(
            self.item, self.language, language=self.language, translation_of=self.item.id
        )

    async def write(self, candidate: Candidate, fault: Fault | None) -> Written:
        """Translate, or translate again to fix a fault."""
        messages = render(
            "translate",
            item=self.item,
            language=language_name(self.language),
            literals=literals_of(self.item, self.servers),
            earlier=candidate.said,
            fault=fault,
        )
        trial = f"{candidate.id}/{candidate.repair_rounds}"
        request = ModelRequest(role="writer", model=self.writer, messages=messages, trial=trial)
        with_turns = bool(self.item.history)
        new, failed = await rewrite(
            candidate, "translate", self.models, request, with_turns=with_turns
        )
        # The same words again have the same fault.
        return new, failed and (fault or failed)

    def check(self, candidate: Candidate) -> Fault | None:
        literals = literals_of(self.item, self.servers)
        if lost := [each for each in literals if each not in candidate.said]:
            return Fault(reason=Reason.UNGROUNDED, detail=f"{lost[0]!r} must stay as it is")
        if len(candidate.history) != len(self.item.history):
            return Fault(reason=Reason.MALFORMED, detail="it has another number of earlier turns")
        kept = set(words(" ".join(literals)))
        ours, theirs = (
            set(words(QUOTED.sub(" ", each.request))) - kept for each in (candidate, self.item)
        )
        if overlap(ours, theirs) >= UNTRANSLATED:
            return Fault(reason=Reason.MALFORMED, detail="the request has not been translated")
        return None


def contradiction(job: Job[Any, Item]) -> Fault | None:
    """What a judge holds against a label in one language speaks against it in all."""
    if not job.fault or not (job.fault.reason in AGAINST_THE_LABEL or job.stage == "calibrate"):
        return None
    return Fault(reason=job.fault.reason, detail=f"as {job.draft.request!r}: {job.fault.detail}")


def retire(state: TrackState, faults: dict[str, Fault], stage: str) -> None:
    state.rejects += [Reject.of(i, stage, faults[i.id]) for i in state.items if i.id in faults]
    state.items[:] = [item for item in state.items if item.id not in faults]


def follow_sources(state: TrackState) -> None:
    """What was wrong in one language is wrong in all, unless a reviewer upheld it there."""
    doubted = {r.translation_of for r in state.rejects if r.stage == REVIEW}
    golds = {item.id: item.calls for item in state.items}
    doubted |= {
        item.translation_of
        for item in state.items
        if item.review.startswith("fixed") and item.calls != golds.get(item.translation_of)
    }
    fault = Fault(reason=Reason.DISPUTED, detail="a reviewer rejected or fixed its translation")
    unreviewed = {item.id for item in state.items if item.review == "none"}
    retire(state, dict.fromkeys(doubted & unreviewed, fault), REVIEW)
    by_id, faults = {item.id: item for item in state.items}, {}
    for item in (each for each in state.items if each.translation_of and each.review == "none"):
        source = by_id.get(item.translation_of)
        if source is None or (source.review.startswith("fixed") and source.calls != item.calls):
            detail = f"its source {item.translation_of} was {'fixed' if source else 'retired'}"
            faults[item.id] = Fault(reason=Reason.DRIFT, detail=detail)
    retire(state, faults, SOURCE)


def languages_for(item: Item, config: Config) -> list[str]:
    """By scenario, so that an item and its twin are translated together."""
    is_chosen = fraction("translate", item.scenario_id) < config.translation_share
    return [each for each in config.languages if is_chosen and each != item.language]


def translations_due(state: TrackState, config: Config) -> list[tuple[Item, str]]:
    """For released items, in each language that has not been tried."""
    failed = (each for each in state.rejects if each.stage != SOURCE)
    tried = {(each.translation_of or each.id, each.language) for each in (*state.items, *failed)}
    return [
        (item, language)
        for item in state.items
        for language in languages_for(item, config)
        if not (item.translation_of or item.id in state.held or (item.id, language) in tried)
    ]
