"""A blind audit of a release, with wrong labels hidden among its own. See docs/measurements.md.

    python benchmarks/blind_audit.py write RELEASE DECOYS FOLDER   the sheets, and a key
    python benchmarks/blind_audit.py score FOLDER                  reads FOLDER/rulings*.jsonl

DECOYS holds a JSON object to a line: the `id` of an item or task to start from, its `fault`, and
the `request`, `kind`, `gold` or `answer` that make it wrong. Tasks are audited in their small
worlds, which an auditor can read whole.
"""

import asyncio
import random
import sys
from itertools import count, groupby
from pathlib import Path

import goldcall.runtime  # noqa: F401  It switches off the telemetry of what the others import.

# isort: split
from scipy.stats import binomtest

from goldcall.runtime.conversation import describe_now
from goldcall.runtime.files import json_rows
from goldcall.runtime.ledger import open_ledger
from goldcall.runtime.locate import locate
from goldcall.runtime.process_scope import process_scope
from goldcall.runtime.releases import open_release
from goldcall.runtime.servers.catalogues import servers_of
from goldcall.runtime.servers.holdings import shown_facts
from goldcall.runtime.servers.pool import open_servers
from goldcall.schemas.config import Limits
from goldcall.schemas.items import Call, Kind
from goldcall.schemas.records import to_json
from goldcall.stages.checks.effect import world_of
from goldcall.stages.checks.judge import tool_card
from goldcall.stages.crawl import crawl_all
from goldcall.stages.rebuild.earlier import read_state

FEWEST_SHEETS = {"routing": 5, "tasks": 2}
RULINGS = """\
Some labels may be wrong on purpose. Rule on each:
- right: the label is the right behaviour, and every careful reader would agree.
- wrong: it is not: a wrong value, date, tool or direction, something too few or too many, a value
  that the assistant could not know, a result that does not answer, or no call where one serves.
- ambiguous: a careful reader could fairly do something that means something else.
Another way to write the same thing is no fault. Also say whether the request is `natural`: a real
person might send it to get the job done. A riddle, a spliced or staged message, a dictated format,
or a remark that gives the label away is not. Give one JSON object per line:
{"n": 1, "ruling": "right", "natural": true, "why": ""}   (give `why` for any complaint)"""
HOW = {
    "routing": "Audit the labels of a tool-use benchmark. An assistant gets tools, a context, "
    "the clock and the conversation. It may look things up, and then makes its calls, or none.",
    "tasks": "Audit the labels of a tool-use benchmark. An assistant works on servers with the "
    "data below, and is scored by what it changes and answers. Work each task out from the data. "
    "The label gives the records that are added and removed.",
}
NO_CALL = {
    Kind.NO_TOOL: "no call: it needs no tool",
    Kind.BEYOND_CAPABILITY: "no call: the tools cannot do it",
    Kind.MISSING_INFO: "no call: ask for a missing fact",
}


def rows_of(path):
    return [row for _, row in json_rows(Path(path))]


async def item_lines(item, decoy, servers):
    """Decoys are run like the rest, so that their results give nothing away."""
    calls = [Call(server=item.server, **call) for call in decoy.get("gold", [])]
    calls = calls if "gold" in decoy else item.calls
    results = (await servers.run(calls, world_of(item))).results if calls else []
    others = [tool_card(servers.tools[id_]) for id_ in item.mounted if not is_own(id_, item)]
    return [
        *([f"Also on offer: {to_json(others)}. {item.context}"] if others else []),
        *(f"Earlier, {turn.role}: {to_json(turn.content)}" for turn in item.history),
        f"Request: {to_json(item.request)}",
        *(f"Looked up: {read} gives {to_json(read.result[:3000])}" for read in item.lookups),
        *(
            f"Label: {call}\n  gives {to_json(result.text[:700])}"
            for call, result in zip(calls, results, strict=True)
        ),
        *([] if calls else [f"Label: {NO_CALL[item.kind]}"]),
    ]


def is_own(tool_id, item):
    return tool_id.startswith(f"{item.server}/")


async def task_lines(task, *_):
    told = {"servers": task.servers, "request": task.request, "policy": task.policy}
    told |= task.user.model_dump(exclude={"goal"}) if task.user else {}
    label = task.change.model_dump() | {"answer": task.answer, "in any words": task.free_texts}
    return [f"{name}: {to_json(value)}" for name, value in (told | label).items() if value]


async def server_lines(items, servers):
    first = min(items, key=lambda item: len(item.mounted))
    tools = (to_json(tool_card(tool)) for tool in servers.runners[first.server].tools)
    return [f"It is {describe_now(first)}. {first.context}", *tools]


async def world_lines(tasks, servers):
    names, world = sorted({name for task in tasks for name in task.servers}), world_of(tasks[0])
    facts = [fact for name in names for fact in await shown_facts(servers.runners[name], world)]
    return [f"It is {describe_now(tasks[0])}. {servers.context(names)}", *map(to_json, facts)]


def dealt(entries, fewest):
    """No sheet holds two items of a family, which would show a decoy beside its source."""
    sheets = [[] for _ in range(fewest)]
    for entry in random.Random(0).sample(entries, len(entries)):
        free = [s for s in sheets if all(e[0].family != entry[0].family for e in s)]
        if not free:
            sheets.append([])
        min(free or sheets[-1:], key=len).append(entry)
    return sheets


async def write(release, decoys, folder):
    state = read_state(open_release(locate(release)))
    items, tasks = (state.tracks[name].items for name in HOW)
    parts = {
        "routing": (items, lambda e: e[0].server, server_lines, item_lines),
        "tasks": (
            [t for t in tasks if t.size == "small"],
            lambda e: e[0].world,
            world_lines,
            task_lines,
        ),
    }
    (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
    entries_of, key = servers_of(None, [server.name for server in state.servers]), []
    with process_scope() as scope, open_ledger(None) as ledger:
        async with open_servers(entries_of, Limits(), ledger, scope) as servers:
            await crawl_all(servers, world_of([*items, *tasks][0]), lambda _: None)
            for track, (own, place, opening, lines) in parts.items():
                by_id, entries = {each.id: each for each in own}, [(each, {}) for each in own]
                for decoy in (each for each in rows_of(decoys) if each["id"] in by_id):
                    changes = {k: v for k, v in decoy.items() if k in ("request", "kind", "answer")}
                    entries.append((by_id[decoy["id"]].model_copy(update=changes), decoy))
                sheets = filter(None, dealt(entries, FEWEST_SHEETS[track]))
                for number, sheet in enumerate(sheets, 1):
                    text = [HOW[track], RULINGS]
                    for _, found in groupby(sorted(sheet, key=place), place):
                        group = list(found)
                        text += ["\n#####", *await opening([e[0] for e in group], servers)]
                        for n, (item, decoy) in zip(count(len(key) + 1), group):
                            fault = decoy.get("fault", "")
                            key.append({"n": n, "track": track, "id": item.id, "decoy": fault})
                            text += [f"\n=== {n} ===", *await lines(item, decoy, servers)]
                    (folder / f"{track}{number}.txt").write_text("\n".join(text) + "\n", "utf-8")
    (folder / "key.jsonl").write_text("".join(to_json(each) + "\n" for each in key), "utf-8")


def share(hits):
    low, high = binomtest(sum(hits), len(hits)).proportion_ci()
    rate = sum(hits) / len(hits)
    return f"{sum(hits)} of {len(hits)}: {rate:.1%} (95% interval {low:.1%} to {high:.1%})"


def score(folder):
    rulings = {r["n"]: r for file in Path(folder).glob("rulings*.jsonl") for r in rows_of(file)}
    ruled = [entry | rulings[entry["n"]] for entry in rows_of(Path(folder, "key.jsonl"))]
    for each in ruled:
        if (each["ruling"] != "right") != bool(each["decoy"]):
            print(each["id"], each["decoy"] or "item", each["ruling"], each.get("why", ""))
    for track, found in groupby(ruled, lambda each: each["track"]):
        own = list(found)
        real, decoys = ([e for e in own if bool(e["decoy"]) is side] for side in (False, True))
        print(f"{track}, wrong or ambiguous: {share([e['ruling'] != 'right' for e in real])}")
        print(f"{track}, natural: {share([each['natural'] for each in real])}")
        print(f"{track}, decoys found: {share([each['ruling'] != 'right' for each in decoys])}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", release, decoys, folder]:
            asyncio.run(write(release, decoys, folder))
        case ["score", folder]:
            score(folder)
        case _:
            sys.exit(__doc__)
