"""Go on from where a trial stands: on the server that it left running, or else on a fresh one
that is given its earlier writes again.

No two trials have one process at a time, so they cannot see each other's state. None has to stay,
so a trial can be resumed days later.
"""

from __future__ import annotations

import asyncio
import json
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from goldcall.runtime.servers.copies import touched_between
from goldcall.runtime.servers.facts import DIGEST, change_of, text_facts, workspace_facts
from goldcall.runtime.servers.file_changes import FileChanges
from goldcall.runtime.servers.fresh_ids import new_ids, swapped, with_ids, without_ids, words
from goldcall.runtime.servers.observers import observers
from goldcall.runtime.servers.runner import Runner
from goldcall.runtime.servers.workspace import Marks
from goldcall.runtime.volatile import masked
from goldcall.schemas.errors import InfrastructureFailure, ProtocolError
from goldcall.schemas.items import Call
from goldcall.schemas.records import Record, to_json
from goldcall.schemas.servers import Result, World
from goldcall.schemas.tasks import Change, ToolCall

if TYPE_CHECKING:
    from goldcall.runtime.servers.session import Session

Past = list[tuple[Call, str]]
"""The calls on one server that may have written or showed a fresh id, with the results shown."""
_PAST = TypeAdapter(Past)
Served = Counter[tuple[str, str]]
"""What a server itself shows of its state: each text, with its place."""
MAX_RESOURCES = 500
TWIN = " twin"
"""Ends the key of the second process, which shows which words are fresh ids."""


class Played(Record):
    results: list[Result]
    changes: list[Change]
    """On this server, against its seed, after each call. They hold no fresh id."""
    fresh: list[str] = []
    """The ids that differ from run to run, as the results show them."""


async def facts_of(runner: Runner, session: Session) -> Counter[str]:
    walk = partial(workspace_facts, runner.server.name, hide=session.outward, skip=runner.is_own)
    files = await runner.examine(session, walk) if runner.server.has_workspace else Counter()
    return files + _facts_in(await _served(runner, session))


def _facts_in(texts: Served) -> Counter[str]:
    return Counter(fact for place, text in texts.elements() for fact in text_facts(place, text))


async def _served(runner: Runner, session: Session) -> Served:
    server, texts = runner.server, Served()
    # All or none, since a part would pass for the whole of a change.
    uris = await session.list_resources(MAX_RESOURCES + 1)
    for uri, contents in (
        await session.read_resources([] if uris[MAX_RESOURCES:] else uris)
    ).items():
        for each in json.loads(contents):
            texts[f"{server.name}/{uri}", each.get("text") or each.get("blob", "")] += 1
    if not server.has_seed:
        anything = Call(server=server.name, tool="", arguments={})
        for read in observers(runner.tools, [anything], server.root):
            with suppress(ProtocolError):
                text, _ = await session.call(read.tool, read.arguments)
                texts[read.tool_id, text] += 1
    return texts


@dataclass
class _Run:
    """Results and changes are as the process gave them."""

    process: _Process
    results: list[Result] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)


def recorded_results(calls: list[Call]) -> list[str]:
    return [call.result if isinstance(call, ToolCall) else "" for call in calls]


def _reversed(ids: dict[str, str]) -> dict[str, str]:
    return {new: old for old, new in ids.items()}


async def replay(
    runner: Runner,
    past: Past,
    calls: list[Call],
    world: World,
    key: str = "",
    trial: int = 0,
    *,
    may_throw: bool = False,
) -> Played:
    """A call that comes with a result was made before, and the ids it was handed stay good.

    With a `key`, the servers stay for the next calls that come with it. With `may_throw`, a
    JSON-RPC error counts as the tool's answer.
    """
    if runner.server.has_workspace and runner.server.options.reset:
        key = ""  # Another trial's reset could reach its state between two turns.

    async def play(name: str, trial: int, recorded: list[str]) -> _Run:
        start, todo = partial(_Process, runner, world), list(zip(calls, recorded, strict=True))
        if not key:
            async with runner.fresh_state(world, trial) as session:
                return await start(session).run(past, todo, may_throw=may_throw)
        kept = runner.kept_state(world, trial, name, start, lambda p: p.follows(past))
        async with kept as process:
            return await process.run(past, todo, may_throw=may_throw)

    steady = runner.steady_words
    while True:
        run = await play(key, trial, recorded_results(calls))
        own, known = run.process, _reversed(run.process.ids)
        results = [r.model_copy(update={"text": swapped(r.text, known)}) for r in run.results]
        if doubtful := own.made - steady - own.fresh:
            twin = await play(key + TWIN, 1 - trial, [r.text for r in results])
            steady |= doubtful & twin.process.made
        # What differs from a record and not between two runs has drifted, and must not be mapped.
        if steady.isdisjoint(known):
            break
        await release(runner, key)
    own.fresh = (own.made | known.keys()) - steady
    return Played(
        results=results,
        changes=[without_ids(change, own.fresh, own.sent) for change in run.changes],
        fresh=sorted(known.get(word, word) for word in own.fresh),
    )


async def release(runner: Runner, key: str) -> None:
    await asyncio.gather(runner.release(key), runner.release(key + TWIN))


async def starting_facts(runner: Runner, world: World) -> Counter[str]:
    async with runner.fresh_state(world) as session:
        await (process := _Process(runner, world, session)).grow()
        return process.as_grown(await facts_of(runner, session))


class _Process:
    """One running server, and how far it has come in a trial."""

    def __init__(self, runner: Runner, world: World, session: Session) -> None:
        self._runner, self._world, self._session = runner, world, session
        self._reads = {tool.name for tool in runner.tools if tool.read_only}
        self.ids: dict[str, str] = {}
        """This process's word for each that the caller knows from another."""
        self._grown_ids: dict[str, str] = {}
        """The same for a replayed world. They are no part of a change, so nothing masks them."""
        self.made: set[str] = set()
        """The words that its writes brought about."""
        self.fresh: set[str] = set()
        """Those of them that a second process did not have."""
        self.sent: set[str] = set()
        self._writes: list[Call] = []
        self._traces: set[str] = set()
        """Files that reads made, such as a cache, until a write touches them."""
        self._marks: Marks | None = {}
        kept = session.launch.folder / "start"
        self._files = FileChanges(runner.server.name, session.copy, kept, session.outward)
        self._served: Served | None = None
        """What the server showed at the start."""
        self._change: Change | None = Change()

    def follows(self, past: Past) -> bool:
        writes = [call.bare() for call, _ in past if call.tool not in self._reads]
        return writes[: len(self._writes)] == self._writes

    async def grow(self) -> None:
        name = self._runner.server.name
        grown = _PAST.validate_json(self._world.growth(name).calls or "[]")
        harmless = {tool.name for tool in self._runner.tools if tool.repeatable}
        if lasting := sorted({call.tool for call, _ in grown} - harmless):
            raise InfrastructureFailure(
                f"its world is made with {name}/{lasting[0]}, which may not run. "
                "Give that server a workspace or a reset"
            )
        for call, shown in grown:
            live = await self._runner.call(self._session, with_ids(call, self._grown_ids))
            found = new_ids(shown, live.text)
            self._grown_ids |= {old: found[old] for old in found.keys() - self._grown_ids.keys()}

    async def _start(self) -> Served:
        await self.grow()
        await self._touched()
        if self._runner.server.has_workspace:
            await self._runner.examine(
                self._session, lambda *_, **__: self._files.start(self._marks)
            )
        return await _served(self._runner, self._session)

    async def _change_since(self, served: Served) -> Change:
        runner, before, after = self._runner, Counter[str](), Counter[str]()

        def read(_: Path, *, confined: bool) -> tuple[Counter[str], Counter[str]]:
            return self._files.facts(self._marks, runner.is_own, self._traces, confined=confined)

        if runner.server.has_workspace:
            before, after = await runner.examine(self._session, read)
        now = await _served(runner, self._session)
        before += _facts_in(served - now)
        after += _facts_in(now - served)
        return change_of(self.as_grown(before), self.as_grown(after))

    def as_grown(self, facts: Counter[str]) -> Counter[str]:
        """With the ids that the world had when it was grown."""
        if not (known := _reversed(self._grown_ids)):
            return facts
        return Counter(swapped(fact, known) for fact in facts.elements())

    async def _touched(self) -> set[str]:
        before, self._marks = self._marks, await self._runner.marks(self._session, self._world)
        if before is None or self._marks is None:
            return set()
        return touched_between(before, self._marks) & self._marks.keys()

    async def _make(self, call: Call, shown: str = "", *, may_throw: bool = False) -> Result:
        if call.tool not in self._reads:
            self._writes.append(call.bare())
            self._change = None
        call, before = with_ids(call, self.ids), self._marks or {}
        self.sent.update(words(to_json(call.arguments)))
        try:
            result = await self._runner.call(self._session, with_ids(call, self._grown_ids))
        except ProtocolError as error:
            if not (may_throw or (shown and masked(shown) == masked(error.answer))):
                raise
            result = Result(text=error.answer, is_error=True)
        touched = await self._touched()
        if call.tool in self._reads:
            self._traces.update(touched - before.keys())
        else:
            self._traces.difference_update(touched, *(map(str, Path(n).parents) for n in touched))
        return result.model_copy(update={"text": swapped(result.text, _reversed(self._grown_ids))})

    def _match(self, shown: str, live: Result, among: Collection[str] | None = None) -> None:
        for old, new in new_ids(shown, swapped(live.text, _reversed(self.ids))).items():
            is_known = old in self.ids or new in self.ids or new in self._runner.steady_words
            if not is_known and (among is None or new in among):
                self.ids[old] = new

    async def run(self, past: Past, calls: Past, *, may_throw: bool) -> _Run:
        if self._served is None:
            self._served = await self._start()
        chosen = {word for call, _ in (*past, *calls) for word in words(to_json(call.arguments))}
        ends = [n for n, (call, _) in enumerate(past, 1) if call.tool not in self._reads]
        for call, shown in past[[0, *ends][len(self._writes)] :]:
            self._match(shown, await self._make(call, shown))
        run = _Run(self)
        for call, recorded in calls:
            made = await self._make(call, may_throw=may_throw)
            run.results.append(result := self._runner.with_clock(made, self._world))
            if self._change is None:
                self._change = await self._change_since(self._served)
                texts = [DIGEST.sub("", fact) for fact in self._change.added]
                texts += [] if call.tool in self._reads else [result.text]
                old = {*words("\n".join(self._change.removed)), *chosen, *self.ids.values()}
                self.made |= {*words("\n".join(texts))} - old
            run.changes.append(self._change)
            if recorded:
                self._match(recorded, result, self.made)
        return run
