"""Translate: the same task in another language, with its literal values intact."""

import re
from dataclasses import dataclass

from goldcall.runtime.models.client import Models
from goldcall.runtime.models.messages import ModelRequest
from goldcall.runtime.prompts import render
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.config import language_name
from goldcall.schemas.items import Candidate, Fault, Item, Reason, Reject
from goldcall.schemas.scenarios import Cell
from goldcall.stages.checks import sql
from goldcall.stages.checks.effect import free_values
from goldcall.stages.checks.time import zone_cities
from goldcall.stages.checks.words import QUOTED, find, overlap, words
from goldcall.stages.tracks.routing.rewriting import rewrite, variant_of

UNTRANSLATED = 0.6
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
            for value in sql.literals(tree) if tree else [leaf.value]:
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

    async def write(
        self, cell: Cell, candidate: Candidate, fault: Fault | None = None
    ) -> Candidate | Reject:
        """Translate, or translate again to mend a fault."""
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
        return await rewrite(candidate, "translate", self.models, request, with_turns=with_turns)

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
