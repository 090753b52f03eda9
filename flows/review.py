"""Take reviewers' decisions on the latest release. This never loads Prefect."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from goldcall.flows.workshop import Log
from goldcall.runtime.decisions import add_decisions, read_decisions
from goldcall.runtime.ledger import open_ledger
from goldcall.runtime.process_scope import process_scope
from goldcall.runtime.prompts import shorten
from goldcall.runtime.releases import latest_release
from goldcall.runtime.servers.catalogues import servers_of
from goldcall.runtime.servers.pool import open_servers
from goldcall.schemas.config import Config
from goldcall.schemas.errors import InfrastructureFailure, InputError
from goldcall.schemas.items import Call, Fault, Item
from goldcall.schemas.reviews import Decision, ReviewSummary, Ruling
from goldcall.schemas.servers import World
from goldcall.stages.checks.proof import check_statically
from goldcall.stages.crawl import crawl_server
from goldcall.stages.rebuild.earlier import read_harvest
from goldcall.stages.review.agreement import agreement
from goldcall.stages.review.dialogue import Ask, converse
from goldcall.stages.review.evidence import LONGEST_RESULT, Exhibit, exhibits
from goldcall.stages.review.sheet import read_sheet, write_sheet
from goldcall.stages.review.standing import answer_of, outcome, question_of, standing
from goldcall.stages.tracks.routing.fixing import check_fix_statically, read_calls, with_gold

PROBLEMS_SHOWN = 20


class ReviewSession:
    def __init__(self, config: Config, reviewer: str, by: str, log: Log) -> None:
        if not (release := latest_release(config.out)):
            raise InputError(f"{config.out} holds no release. Build one, or give its --out.")
        self.config, self.log, self.version = config, log, release.version
        self.reviewer, self.by, self.recorded = " ".join(reviewer.split()), by, 0
        self.harvest = read_harvest(release.intact())
        self.tools = self.harvest.tools
        builtin = {server.name for server in self.harvest.servers if server.builtin}
        # A user's own server may share its name with one in the catalogue.
        used = {item.server for item in self.harvest.items}
        self.entries = servers_of(config.servers, "wide", used if config.servers else builtin)

    def _decisions(self) -> list[Decision]:
        return [*self.harvest.reviews, *read_decisions(self.config.out)]

    def _own(self) -> dict[str, Decision]:
        held = standing(self.harvest.items, self.tools, self._decisions())
        who = f"{self.reviewer} ({self.by})".casefold()
        return {d.item: d for each in held.values() for d in each if d.who.casefold() == who}

    def queue(self, ids: Sequence[str]) -> list[Exhibit]:
        """These items, or all that this reviewer has yet to decide."""
        known = {item.id for item in self.harvest.items}
        if unknown := [id_ for id_ in ids if id_ not in known]:
            raise InputError(f"Release {self.version} has no item {unknown[0]!r}. Check the id.")
        wanted = set(ids) or known - self._own().keys()
        return [each for each in exhibits(self.harvest) if each.item.id in wanted]

    async def _run(self, item: Item, calls: list[Call]) -> Item | Fault:
        entries = [entry for entry in self.entries if entry.name == item.server]
        if not entries:
            raise InfrastructureFailure(f"there is no server {item.server!r}; pass --servers")
        with process_scope() as scope, open_ledger(None) as ledger:
            async with open_servers(entries, self.config.limits, ledger, scope) as servers:
                world = World(now=item.now, timezone=item.timezone)
                if (await crawl_server(item.server, servers, world)).status != "ok":
                    raise InfrastructureFailure(f"{item.server} is down")
                if question_of(item, servers.tools) != question_of(item, self.tools):
                    raise InputError("The item's tools have changed. Build, then review it again.")
                return await with_gold(item, calls, servers, None, vouched=True)

    def _tried(self, item: Item, fix: str) -> list[Call]:
        calls = read_calls(fix, item, self.tools)
        for warning in check_statically(calls, item, self.tools).warnings:
            self.log(f"check the fix of {item.id}: {warning.detail}")
        # A thread of its own, since a notebook's loop is already running on this one.
        with ThreadPoolExecutor(1) as thread:
            try:
                found = (
                    check_fix_statically(item, calls, self.tools)
                    or thread.submit(asyncio.run, self._run(item, calls)).result()
                )
            except InfrastructureFailure as failure:
                self.log(f"the fix of {item.id} was not run ({failure}). The next build runs it.")
                return calls
        if isinstance(found, Fault):
            raise InputError(
                f"The fix fails as {found.reason}: {found.detail}. Mend it, or reject the item."
            )
        for call in found.gold:
            self.log(f"{call} gave: {shorten(call.result, LONGEST_RESULT)}")
        return calls

    def _decision(self, item: Item, verdict: Ruling, fix: str, note: str) -> Decision:
        return Decision.model_validate(
            {
                "item": item.id,
                "reviewer": self.reviewer,
                "by": self.by,
                "verdict": verdict,
                "gold": self._tried(item, fix) if verdict == "fix" else [],
                "note": note,
                "question": question_of(item, self.tools),
                "answer": answer_of(item.calls),
                "at": datetime.now(UTC),
            }
        )

    def _record(self, decisions: list[Decision]) -> None:
        """The same decision again must not make a version."""
        own = self._own()
        new = [
            each
            for each in decisions
            if each.item not in own or own[each.item].model_copy(update={"at": each.at}) != each
        ]
        if new:
            add_decisions(self.config.out, new)
        self.recorded += len(new)

    def converse(self, ids: Sequence[str], ask: Ask) -> None:
        converse(self.queue(ids), ask, lambda *said: self._record([self._decision(*said)]))

    def take_in(self, sheet: Path) -> None:
        entries, problems = read_sheet(sheet, self.harvest.items, self.tools)
        decisions = []
        for entry in entries:
            try:
                decisions.append(self._decision(entry.item, entry.verdict, entry.fix, entry.note))
            except InputError as error:
                problems.append(f"{entry.place}: {error}")
        if problems:
            ending = f"Nothing was recorded. Rows to mend: {len(problems)}."
            raise InputError("\n".join([*problems[:PROBLEMS_SHOWN], ending]))
        if not decisions:
            raise InputError(f"{sheet}: no row has a decision. Fill in that column, and save.")
        self._record(decisions)

    def summary(self) -> ReviewSummary:
        decisions = self._decisions()
        held = standing(self.harvest.items, self.tools, decisions)
        outcomes = {id_: str(outcome(each)) for id_, each in held.items()}
        return ReviewSummary(
            version=self.version,
            items=len(held),
            recorded=self.recorded,
            outcomes=dict(sorted(Counter(outcomes.values()).items())),
            disputed=sorted(id_ for id_, each in outcomes.items() if each == "disputed"),
            agreement=agreement(decisions),
        )


def run_review(
    config: Config,
    reviewer: str,
    by: str,
    *,
    ids: Sequence[str],
    export: Path | None,
    sheet: Path | None,
    ask: Ask | None,
    log: Log,
) -> ReviewSummary:
    if sheet and (export or ids):
        raise InputError("A sheet is taken in whole and on its own. Give no ids and no --export.")
    if (sheet or ask) and not (reviewer.strip() and by in ("person", "model")):
        raise InputError("Say who decides: --reviewer NAME, and --by person or --by model.")
    session = ReviewSession(config, reviewer, by, log)
    if export:
        write_sheet(export, session.queue(ids), session.tools)
    elif sheet:
        session.take_in(sheet)
    elif ask:
        session.converse(ids, ask)
    return session.summary()
