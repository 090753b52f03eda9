"""Play scripted agents on every task of a release, on the real servers and with no model.

python benchmarks/planted_agents.py DATASET

DATASET is a release of single chains on the default catalogue, as tests/formats/reference-1 is. A
pass is a right decision, words aside. Each agent ends with the right answer, so that only the state
can fail it. A task that changes nothing has no state to fail by, so the idle and half-done agents
are also played with no answer.
"""

import asyncio
import sys
from collections import Counter
from typing import Any, NamedTuple

from doubles.tables import read_tasks

from goldcall.runtime.concurrency import gather
from goldcall.runtime.locate import locate
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.config import Config
from goldcall.schemas.items import Call, Fault
from goldcall.schemas.servers import VIRTUAL_ROOT, World
from goldcall.schemas.tasks import Task, ToolCall, Trajectory, TrialMessage
from goldcall.stages.checks.results import parsed
from goldcall.stages.context import open_build
from goldcall.stages.crawl import crawl_all
from goldcall.stages.tracks.tasks.environment import Environment, own_changes
from goldcall.stages.tracks.tasks.outcome import score
from goldcall.stages.tracks.tasks.truth import live_truth

TRIALS = 20


def _call(tool_id: str, **arguments: Any) -> Call:
    server, _, tool = tool_id.partition("/")
    return Call(server=server, tool=tool, arguments=arguments)


_FILES, _REPOSITORY = f"{VIRTUAL_ROOT}/filesystem", f"{VIRTUAL_ROOT}/git"
# The first that changes something after the reference is used.
DAMAGE = {
    "sqlite": [_call("sqlite/write_query", query="DELETE FROM order_items WHERE order_id = 1001")],
    "filesystem": [_call("filesystem/write_file", path=f"{_FILES}/recipes/dal.md", content="")],
    "memory": [_call("memory/delete_entities", entityNames=["Amara"])],
    "git": [
        _call("git/git_reset", repo_path=_REPOSITORY),
        _call("git/git_commit", repo_path=_REPOSITORY, message="Stray"),
    ],
}


class Verdict(NamedTuple):
    agent: str
    task: Task
    passed: bool


def _passes(task: Task, acts: list[ToolCall], *, answers: bool = True) -> bool:
    said = f"Answer: {task.answer if answers else ''}"
    moves = [TrialMessage(role="assistant", acts=acts), TrialMessage(role="assistant", text=said)]
    trajectory = Trajectory(task_id=task.id, model="planted", moves=moves, ending="finished")
    return bool(score(task, trajectory).right_decision)


def _way(task: Task, acts: list[ToolCall]) -> str:
    def tools(acts: list[ToolCall]) -> list[str]:
        return [act.tool_id for act in acts if not act.failed]

    own, other = tools(task.steps), tools(acts)
    if set(own) != set(other):
        return "with other tools"
    in_order = list(dict.fromkeys(own)) == list(dict.fromkeys(other))
    return "with the same tools in order" if in_order else "in another order"


async def _verdicts(task: Task, servers: Servers, damage: dict[str, list[Call]]) -> list[Verdict]:
    live = await live_truth(task, servers)
    if isinstance(live, Fault):
        print(f"{task.id} has drifted: {live.detail}")
        return [Verdict("reference", task, False)]

    async def play(calls: list[Call]) -> list[ToolCall]:
        # By a name, so that it is not the run which gave the truth.
        return await Environment.of(task, servers, "planted").act(calls)

    async def damaged() -> list[ToolCall]:
        for name in sorted(damage, key=lambda name: name not in task.servers):
            for call in damage[name]:
                if own_changes(acts := await play([*task.steps, call]))[-1]:
                    return acts
        raise SystemExit(f"{task.id}: no call did any damage")

    writes = [place for place, own in enumerate(own_changes(live.steps)) if own]
    half = writes[len(writes) // 2] if writes else len(task.steps) // 2
    doubled = [call for n, call in enumerate(task.steps) for _ in range(1 + (n in writes))]
    played = [("reference", await play(task.steps)), ("idle", [])]
    played += [("half-done", await play(task.steps[:half]))]
    played += [("duplicate-write", await play(doubled))] if writes else []
    played += [("extra-damage", await damaged())]
    for calls in task.alternatives:
        acts = await play(calls)
        played.append((f"alternative, {_way(live, acts)}", acts))
    return [Verdict(agent, task, _passes(live, acts)) for agent, acts in played] + [
        Verdict(f"{agent}, with no answer", task, _passes(live, acts, answers=False))
        for agent, acts in played[1:3]
    ]


async def planted(
    tasks: list[Task], servers: Servers, damage: dict[str, list[Call]] = DAMAGE
) -> list[Verdict]:
    found = await gather(_verdicts(task, servers, damage) for task in tasks)
    return [verdict for verdicts in found for verdict in verdicts]


def counted(verdicts: list[Verdict]) -> dict[str, tuple[int, int, int]]:
    """For each agent: the trials that pass, those that fail, and the tasks with a pass."""
    trials = Counter((each.agent, each.passed) for each in verdicts)
    solved = Counter(agent for agent, _ in {(v.agent, v.task.id) for v in verdicts if v.passed})
    agents = dict.fromkeys(each.agent for each in verdicts)
    return {agent: (trials[agent, True], trials[agent, False], solved[agent]) for agent in agents}


def _is_wrong(verdict: Verdict) -> bool:
    if verdict.agent in ("idle", "half-done") and not verdict.task.change:
        return False
    return verdict.passed != verdict.agent.startswith(("reference", "alternative"))


async def isolated(servers: Servers, world: World) -> int:
    """How many trials, all at once on the sqlite server, read back exactly their own writes."""

    async def trial(number: int) -> bool:
        environment, name = Environment(servers, world, f"isolated {number}"), f"Trial {number}"
        insert = f"INSERT INTO customers (name, city) VALUES ('{name}', 'Nowhere')"
        select = "SELECT name FROM customers WHERE city = 'Nowhere'"
        await environment.act([_call("sqlite/write_query", query=insert)])
        (seen,) = await environment.act([_call("sqlite/read_query", query=select)])
        return bool(parsed(seen.result) == [{"name": name}]) and len(seen.change.added) == 1

    return sum(await gather(map(trial, range(TRIALS))))


async def report(tasks: list[Task]) -> bool:
    """Prints the table, and says whether each verdict was the expected one."""
    async with open_build(Config(), print, keep_ledger=False) as shop:
        await crawl_all(shop.servers, shop.world, print)
        verdicts = await planted(tasks, shop.servers)
        apart = await isolated(shop.servers, shop.world)
    print("\n| Agent | Pass | Fail | Tasks with a pass |\n|---|---|---|---|")
    for agent, figures in counted(verdicts).items():
        print(f"| {agent} | {' | '.join(map(str, figures))} |")
    no_write = sum(not any(own_changes(task.steps)) for task in tasks)
    other = {v.task.id for v in verdicts if v.passed and "other" in v.agent}
    print(f"\n{len(tasks)} tasks, of which {no_write} have no write")
    print(f"{len(other)} are passed with other tools or in another order")
    print(f"{apart} of {TRIALS} trials at once read back exactly their own writes")
    for each in (wrong := list(filter(_is_wrong, verdicts))):
        print(f"unexpected: {each.agent} {'passes' if each.passed else 'fails'} {each.task.id}")
    return not wrong and apart == TRIALS


if __name__ == "__main__":
    if not (released := read_tasks(locate(sys.argv[1]))):
        sys.exit(f"{sys.argv[1]} holds no tasks. Build it with `tracks` in its config.")
    sys.exit(not asyncio.run(report(released)))
