"""Worlds: a model writes one program for a group of servers, and code grows it at any size."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from goldcall.runtime.concurrency import gather
from goldcall.runtime.conversation import describe_now
from goldcall.runtime.interpreter import Caller, ProgramError, run_program
from goldcall.runtime.models.client import Shape
from goldcall.runtime.models.messages import ModelRequest, Role
from goldcall.runtime.prompts import render, shorten
from goldcall.runtime.servers.growing import Grown, grow, may_grow
from goldcall.runtime.servers.holdings import shown_facts
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.config import Config
from goldcall.schemas.errors import InfrastructureFailure
from goldcall.schemas.items import Call, Fault, Reason, Situation
from goldcall.schemas.records import Json, Record, digest, to_json
from goldcall.schemas.servers import World
from goldcall.schemas.tasks import Size, ToolCall
from goldcall.stages.checks.judge import tool_card
from goldcall.stages.context import BuildContext
from goldcall.stages.tracks.tasks.environment import WORLD_CHARACTERS, Environment
from goldcall.stages.tracks.tasks.programs import run_in

RECORDS: dict[Size, int] = {"small": 30, "medium": 300, "large": 3000}
MOST_CALLS, NOTES_CHARACTERS = 10_000, 50_000
HELD_CHARACTERS, FACT_CHARACTERS = 30_000, 2000
BROKE = "Error: the server failed on this call. No program or task may depend on it."
PROOFS = 3
"""A family is proven on so many seeds."""


class Program(Record):
    program: str


class Held(Record):
    count: int
    text: str


@dataclass(frozen=True)
class Instance:
    """One world, at one size and seed."""

    world: World
    size: Size
    seed: int
    notes: Json
    """By server, from the program that grew it. Only the choice of parameters sees them."""
    characters: int = 0


@dataclass(frozen=True)
class Survey:
    """What a model is shown of a group of servers."""

    situation: Situation
    tools: list[Json]
    held: dict[str, Held]
    tried: list[str]


@dataclass(frozen=True)
class Setting:
    """A group of servers, ready for families."""

    servers: list[str]
    program: str
    grown: list[str]
    instances: list[Instance]
    survey: Survey


def size_at(config: Config, place: int) -> Size:
    return config.tracks.sizes[place % len(config.tracks.sizes)]


def seed_at(config: Config, place: int, attempt: int = 0) -> int:
    return int(digest(config.seed, config.task_seed, place, attempt)[:8], 16)


def situation_on(names: list[str], servers: Servers, world: World) -> Situation:
    return Situation(
        request="",
        context=servers.context(names),
        now=world.now,
        timezone=world.timezone,
        mounted=[t.id for name in names for t in servers.runners[name].tools if t.repeatable],
    )


async def ask(
    ctx: BuildContext, role: Role, prompt: str, shape: type[Shape], trial: object, **values: Any
) -> Shape | None:
    model = ctx.config.writer if role == "writer" else ctx.config.generators[-1]
    messages = render(prompt, now=describe_now(values["survey"].situation), **values)
    request = ModelRequest(role=role, model=model, messages=messages, trial=str(trial), long=True)
    return await ctx.models.fill(request, shape)


def _from_both_ends(facts: list[str]) -> list[str]:
    """A table's first rows tend to hold its rules, and its last ones what replaces them."""
    rest, tables = list[str](), defaultdict[str, list[tuple[int, str]]](list)
    for fact in facts:
        if row := re.fullmatch(r"(.*)#(\d+)", fact.partition(" :: ")[0]):
            tables[row[1]].append((int(row[2]), fact))
        else:
            rest.append(fact)
    for rows in map(sorted, tables.values()):
        rest += [rows[-(n + 1) // 2 if n % 2 else n // 2][1] for n in range(len(rows))]
    return rest


def excerpt(facts: list[str], characters: int) -> str:
    """Tables and folders take turns, so that a long one does not hide those after it."""
    seen, places, turns = Counter[str](), dict[str, int](), list[tuple[int, int, str]]()
    for fact in _from_both_ends(facts):
        place = re.sub(r"#\d+$", "", fact.partition(" :: ")[0])
        if place not in places:
            places[place] = seen[folder := place.rpartition("/")[0] + "/"]
            seen[folder] += 1
        line = to_json(shorten(fact, FACT_CHARACTERS))[1:-1].replace('\\"', '"')
        turns.append((seen[place], places[place], line))
        seen[place] += 1
    lines = [line for *_, line in sorted(turns)]
    fit = sum(end <= characters for end in accumulate(len(line) + 1 for line in lines))
    rest = [f"… [{len(lines) - fit} more facts]"] if lines[fit:] else []
    return "\n".join([*sorted(lines[:fit]), *rest])


async def held_by(servers: Servers, name: str, world: World) -> Held:
    async def look() -> Held:
        facts = await shown_facts(servers.runners[name], world)
        return Held(count=len(facts), text=excerpt(facts, HELD_CHARACTERS))

    return await servers.once(name, {"held": world, "up to": HELD_CHARACTERS}, Held, look)


class _Trying(Environment):
    """Every tool is tried and no label is made, so one that is broken must not stop the build."""

    async def act(self, calls: Sequence[Call]) -> list[ToolCall]:
        try:
            return await super().act(calls)
        except InfrastructureFailure:
            return [
                ToolCall(**call.model_dump(), result=BROKE, failed=True, change=self.change)
                for call in calls
            ]


async def _survey(ctx: BuildContext, names: list[str], world: World) -> Survey:
    """A model tries the tools, since a program must know the form of their results."""
    servers, situation = ctx.servers, situation_on(names, ctx.servers, world)
    held = await gather(held_by(servers, name, world) for name in names)
    cards = [tool_card(servers.tools[tool]) | {"name": tool} for tool in situation.mounted]
    survey = Survey(situation, cards, dict(zip(names, held, strict=True)), [])
    for attempt in range(ctx.config.limits.repair_rounds + 1):
        if written := await ask(ctx, "writer", "try_tools", Program, attempt, survey=survey):
            environment = _Trying(servers, world, "survey", characters=WORLD_CHARACTERS)
            run = await run_in(environment, world, situation.mounted, written.program, {})
            survey = replace(survey, tried=run.trace(2 * len(cards) + 10))
            if not run.error:
                break
    return survey


async def grown_world(
    ctx: BuildContext, program: str, grown: list[str], size: Size, seed: int
) -> Instance | Fault:
    """Each server is filled by a run of its own with the same seed, so none waits for another."""

    async def on(name: str) -> Grown:
        inputs = {"server": name, "size": RECORDS[size]}

        async def fill(caller: Caller) -> Any:
            run = run_program(program, inputs, caller, ctx.world, most_calls=MOST_CALLS, seed=seed)
            if len(to_json(notes := (await run).value)) > NOTES_CHARACTERS:
                raise ProgramError(f"its notes have over {NOTES_CHARACTERS:,} characters")
            return notes

        async def work() -> Grown:
            try:
                return await grow(ctx.servers.runners[name], ctx.world, fill)
            except ProgramError as error:
                return Grown(error=str(error))

        question = {"grow": program, "size": size, "seed": seed, "world": ctx.world}
        return await ctx.servers.once(name, question, Grown, work)

    # A seed may have been filled since the family was written.
    if closed := [name for name in grown if not may_grow(ctx.servers.runners[name])]:
        return Fault(reason=Reason.NOT_RUNNABLE, detail=f'{closed[0]} now needs "grow": true')
    found = dict(zip(grown, await gather(map(on, grown)), strict=True))
    for name, each in found.items():
        if each.error:
            return Fault(reason=Reason.TOOL_ERROR, detail=f"on {name}, {size}: {each.error}")
    world = ctx.world.with_growths(tuple(each.growth for each in found.values() if each.growth))
    notes = {name: each.notes for name, each in found.items()}
    return Instance(world, size, seed, notes, sum(each.characters for each in found.values()))


async def _at_each_size(
    ctx: BuildContext, program: str, grown: list[str]
) -> list[Instance] | Fault:
    """In turn, so that a fault shows before a large world is paid for."""
    made: list[Instance] = []
    for place in range(PROOFS):
        size, seed = size_at(ctx.config, place), seed_at(ctx.config, place)
        if isinstance(each := await grown_world(ctx, program, grown, size, seed), Fault):
            return each
        if not each.world.growths:
            return Fault(reason=Reason.NO_EFFECT, detail="it adds nothing to any server")
        # A world has parts of a fixed size too, such as its rules.
        for other in made:
            if RECORDS[size] > RECORDS[other.size] and each.characters < 2 * other.characters:
                detail = f"the {size} world is hardly larger than the {other.size} one"
                return Fault(reason=Reason.NO_EFFECT, detail=detail)
            if other.world == each.world:
                return Fault(reason=Reason.NO_EFFECT, detail="two seeds give the same world")
        made.append(each)
    return made


async def own_data(servers: Servers, names: list[str], world: World, seed: int) -> Instance:
    count = sum(each.count for each in await gather(held_by(servers, n, world) for n in names))
    size: Size = "small" if count < 100 else "medium" if count < 1000 else "large"
    return Instance(world, size, seed, {})


async def prepare(ctx: BuildContext, names: list[str]) -> Setting:
    """Servers on which no world will grow get families over the data that they have."""
    survey, last, fault = await _survey(ctx, names, ctx.world), "", None
    grown = [name for name in names if may_grow(ctx.servers.runners[name])]
    for attempt in range(ctx.config.limits.repair_rounds + 1 if grown else 0):
        told = {"survey": survey, "grown": grown, "last": last, "fault": fault}
        written = await ask(ctx, "writer", "write_world", Program, attempt, **told)
        last = written.program if written else ""
        ctx.log(f"growing a world on {', '.join(grown)}")
        if not isinstance(made := await _at_each_size(ctx, last, grown), Fault):
            smallest = min(made, key=lambda each: RECORDS[each.size])
            return Setting(names, last, grown, made, await _survey(ctx, names, smallest.world))
        fault = made
    if fault:
        ctx.log(f"no world grows, so tasks use the seeds as they are: {fault.detail}")
    seeds = (seed_at(ctx.config, place) for place in range(PROOFS))
    instances = [await own_data(ctx.servers, names, ctx.world, seed) for seed in seeds]
    return Setting(names, "", [], instances, survey)
