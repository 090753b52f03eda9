"""Synthesize: turn a cell of the grid into a candidate, answer first or request first."""

from dataclasses import dataclass
from itertools import islice, product

from goldcall.runtime.agent import Turn, run_agent
from goldcall.runtime.conversation import describe_now, mount
from goldcall.runtime.files import read_yaml
from goldcall.runtime.folders import DATA
from goldcall.runtime.models.client import Models
from goldcall.runtime.models.messages import ModelRequest
from goldcall.runtime.prompts import render
from goldcall.runtime.servers.observers import name_words
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.config import Config, language_name
from goldcall.schemas.items import (
    Brief,
    Call,
    Candidate,
    Fault,
    Kind,
    Reason,
    Source,
    Step,
    Written,
    WrittenRequest,
    show_calls,
)
from goldcall.schemas.records import Json, fraction
from goldcall.schemas.scenarios import FROM_FILE, Cell, Example, ServerMap
from goldcall.schemas.servers import World
from goldcall.stages.checks import sql
from goldcall.stages.checks.effect import free_values
from goldcall.stages.checks.judge import tool_card
from goldcall.stages.checks.lookups import ENOUGH, READ_TURNS, Reader
from goldcall.stages.checks.matching import check_each_is_needed
from goldcall.stages.checks.proof import Proof, execute, feedback, prove
from goldcall.stages.checks.shape import check_kind
from goldcall.stages.checks.time import zone_cities
from goldcall.stages.tracks.routing.mounting import Mounting

MAX_ALTERNATIVES = 16
REQUEST_FIRST_SHARE = 0.35
VOICES: dict[str, list[str]] = read_yaml(DATA / "voices.yaml")


def _drawn(aspect: str, *seed: str) -> str:
    return VOICES[aspect][int(fraction(*seed) * len(VOICES[aspect]))]


@dataclass(frozen=True)
class Writer:
    models: Models
    servers: Servers
    config: Config
    world: World
    maps: dict[str, ServerMap]
    mounting: Mounting
    has_judge: bool
    """Without one, requests are written for known answers and keep to a short brief."""

    def blank(self, cell: Cell) -> Candidate:
        """The cell's candidate, before any model has been asked."""
        scenario, server_map = cell.scenario, self.maps[cell.scenario.server]
        mounted, context = self.mounting.of(cell)
        source: Source
        if not cell.kind.wants_call:
            source = "constructed" if scenario.origin == FROM_FILE else "request_first"
        elif self.has_judge and fraction(cell.id, "way in") < REQUEST_FIRST_SHARE:
            source = "request_first"
        else:
            source = "answer_first"
        return Candidate(
            id=cell.id,
            kind=cell.kind,
            source=source,
            request="",
            context=context,
            now=self.world.now,
            timezone=self.world.timezone,
            mounted=mounted,
            server=scenario.server,
            tool=scenario.tool,
            domain=server_map.domain,
            scenario_id=scenario.id,
            target_difficulty=cell.difficulty,
            language=self.config.languages[0] if self.has_judge else "en",
            trail=[Step(stage="map", detail=" + ".join(s.goal for s in cell.scenarios))],
        )

    async def synthesize(self, cell: Cell) -> Written:
        candidate = self.blank(cell)
        examples = self._examples(cell) if candidate.source != "request_first" else []
        if candidate.source == "answer_first":
            calls = [example.call for example in examples if example.call]
            if calls:
                proof = await prove(calls, candidate, self.servers, grounded=False)
            else:
                reader = Reader(cell.scenario, candidate, self.servers)
                proof = await self._draft_calls(cell, candidate, reader)
                candidate = candidate.model_copy(update={"lookups": reader.lookups})
                examples = [self._example_of(call, candidate) for call in proof.calls]
            if fault := proof.fault or check_each_is_needed(proof):
                return candidate, fault
            ways = product(*([each.call, *each.also] for each in examples))
            candidate = candidate.model_copy(
                update={
                    "calls": proof.calls,
                    "alternatives": [list(way) for way in islice(ways, 1, MAX_ALTERNATIVES + 1)],
                    "trail": candidate.noting("synthesize", show_calls(proof.calls)),
                }
            )
        scenarios = cell.scenarios
        brief = Brief(
            goals=[s.goal for s in scenarios]
            * (len(examples) if cell.kind is Kind.PARALLEL and examples else 1),
            facts=[example.facts for example in examples],
            cues=[cue for scenario in scenarios for cue in scenario.cues],
            vocabulary=" ".join(scenario.vocabulary for scenario in scenarios),
        )
        return await self.write(cell, candidate.model_copy(update={"brief": brief}))

    def _examples(self, cell: Cell) -> list[Example]:
        chosen = []
        for scenario in cell.scenarios:
            rows = scenario.examples
            if not rows or (self.has_judge and cell.attempt >= len(rows)):
                return []
            first = int(fraction(cell.seed, scenario.id) * len(rows)) + cell.attempt
            count = 2 if cell.kind is Kind.PARALLEL else 1
            chosen += [rows[(first + step) % len(rows)] for step in range(count)]
        return chosen

    def _example_of(self, call: Call, candidate: Candidate) -> Example:
        facts = []
        for leaf in free_values(call, candidate, self.servers):
            tree = sql.parse_sql(leaf.value)
            for value in tree.literals if tree else [leaf.value]:
                text = f"{value:g}" if isinstance(value, float) else str(value)
                root = self.servers.runners[call.server].server.root
                spoken = zone_cities().get(text, text.removeprefix(f"{root}/"))
                facts.append((name_words(leaf.name), spoken))
        return Example(facts=facts, call=call)

    def _facts(self, cell: Cell, candidate: Candidate) -> Json:
        return {
            "cell": cell,
            "candidate": candidate,
            "now": describe_now(candidate),
            "live_values": self.maps[candidate.server].live_values,
            "time": _drawn("time", cell.id, "time") if cell.scenario.timed else "",
        }

    async def _draft_calls(self, cell: Cell, candidate: Candidate, reader: Reader) -> Proof:
        looks, tries = cell.kind is Kind.LOOKUP, self.config.limits.repair_rounds + 1
        proofs = []

        async def respond(turn: Turn) -> list[str] | None:
            if looks and reader.is_reading(turn):
                if (results := await reader.answer(turn)) is None:
                    proofs.append(Proof(turn.calls, ENOUGH))
                return results
            fault = turn.fault or (turn.calls and check_kind(cell, turn.calls)) or None
            proof = (
                Proof(turn.calls, fault)
                if fault
                else await prove(turn.calls, candidate, self.servers, grounded=False)
            )
            proofs.append(proof)
            return feedback(proof) if proof.fault and len(proofs) < tries else None

        messages = render("draft_calls", **self._facts(cell, candidate))
        model_request = ModelRequest(
            role="writer",
            model=self.config.writer,
            messages=messages,
            temperature=0.9,
            trial=cell.id,
            expects_call=True,
        )
        shown = [*(s.answer_tool_id for s in cell.scenarios), *(reader.tools if looks else [])]
        tools = mount(list(dict.fromkeys(shown)), self.servers.tools)
        await run_agent(self.models, model_request, tools, respond, tries + READ_TURNS)
        return proofs[-1]

    async def write(self, cell: Cell, candidate: Candidate, fault: Fault | None = None) -> Written:
        """Write the request, or write it again to fix a fault."""
        trial = f"{candidate.id}/{candidate.repair_rounds}"
        if self.has_judge:
            proof = await execute(candidate.calls, candidate, self.servers)
            messages = render(
                "write_request",
                **self._facts(cell, candidate),
                tools=[tool_card(self.servers.tools[tool]) for tool in candidate.mounted],
                steps=list(zip(proof.calls, proof.shown, strict=False)),
                voice=[_drawn(each, cell.id, each) for each in ("persona", "register", "length")],
                language=language_name(candidate.language),
                fault=fault,
            )
        else:
            # A small model that is told of its error repeats it; another voice serves it better.
            voice = _drawn("brief", trial)
            messages = render("write_from_brief", brief=candidate.brief, voice=voice)
        model_request = ModelRequest(
            role="writer", model=self.config.writer, messages=messages, trial=trial
        )
        written = await self.models.fill(model_request, WrittenRequest)
        if written is None:
            junk = Fault(reason=Reason.MALFORMED, detail="the writer's reply was not a request")
            return candidate, junk
        request = written.request.strip()
        trail = candidate.noting("synthesize", request)
        return candidate.model_copy(update={"request": request, "trail": trail}), None
