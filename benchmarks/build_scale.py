"""Ten times the items on ten times the servers, and ten times the tasks:
`build_scale.py [FEWER_ITEMS]`.

What costs the same for each item hides what grows with the build, so it is kept small: few tools,
few calls, and a model that answers in this process, in place of LiteLLM and the endpoint.
"""

import asyncio
import json
import os
import resource
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from doubles import tracker
from doubles.endpoint import Endpoint
from scripted.builds import open_rig
from scripted.model import Storekeeper

import goldcall
from goldcall.runtime.models.hosted import HostedModels
from goldcall.runtime.models.messages import RawCall, Reply

ITEMS, TASKS = 1000, 12
MOST_TIMES, MOST_GIB = 11, 2
TOPICS = ("price", "discount", "shelf")
SETTINGS = {"model": "openai/medium", "probes": 1, "difficulty": {"easy": 1}}


def peak_gib():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**30


def answering(model):
    async def send(provider, question):
        await asyncio.sleep(0)
        asked = question.model_dump(include={"messages", "tools"})
        shape = {"json_schema": {"schema": question.shape}}
        answer = model(
            asked | {"model": question.model.partition("/")[2], "response_format": shape}
        )
        calls = answer if isinstance(answer, list) else []
        return Reply(
            text="" if calls else answer if isinstance(answer, str) else json.dumps(answer),
            calls=[RawCall(name=name, arguments=json.dumps(values)) for name, values in calls],
            mode="native",
            served_by=question.model,
            input_tokens=100,
            output_tokens=20,
        )

    return patch.object(HostedModels, "send", send)


async def measure(rig, items):
    with answering(Storekeeper(seed=items)):
        timed = await rig.build(items, topics=TOPICS, **SETTINGS)
    calls = sum(account.calls for account in timed.result.accounts)
    wall = timed.end - timed.start
    rounds = [at for at, line in timed.lines if line.startswith("round ")]
    assembly = next(at for at, line in timed.lines if line.startswith("assembling"))
    print(
        f"{len(timed.result.items)} items, {calls} calls, {len(rounds)} rounds: "
        f"{timed.cpu_seconds:.1f} s of CPU, {wall:.1f} s in all ({rounds[0] - timed.start:.1f} "
        f"before the first round, {timed.end - assembly:.1f} to assemble), {peak_gib():.2f} GiB",
        flush=True,
    )
    return timed.cpu_seconds, wall


def task_seconds(tasks):
    """To build them, to verify them, and to evaluate a model on them."""
    endpoint = Endpoint()
    endpoint.answer, times = tracker.Tracker(), [time.monotonic()]
    os.environ["OPENAI_BASE_URL"] = endpoint.url
    with tempfile.TemporaryDirectory() as folder:
        given = {"servers": tracker.servers(Path(folder)), "out": Path(folder, "out")}
        tracks = {"steps": tasks, "per_family": tasks // 2, "sizes": ["small", "medium"]}
        built = goldcall.build(**given, model="openai/careful", items=0, tracks=tracks)
        assert len(built.tasks) == tasks
        times.append(time.monotonic())
        assert {v.verdict for v in goldcall.verify(built.release, given["servers"])} == {"pass"}
        times.append(time.monotonic())
        goldcall.evaluate(built.release, "openai/careful", **given | {"out": Path(folder, "eval")})
    return [end - start for start, end in pairwise([*times, time.monotonic()])]


async def main(items):
    async with open_rig() as rig:
        small, large = await measure(rig, items), await measure(rig, 10 * items)
        cpu, wall = (more / less for less, more in zip(small, large, strict=True))
        print(f"{cpu:.1f} times the CPU and {wall:.1f} times the time, for a limit of {MOST_TIMES}")
        print(f"{peak_gib() / MOST_GIB:.2f} of the limit of {MOST_GIB} GiB")
        # The first run pays for imports.
        _, small, large = map(task_seconds, (4, TASKS, 10 * TASKS))
    for what, less, more in zip(("build", "verify", "eval"), small, large, strict=True):
        print(
            f"{what} of {TASKS} tasks: {less:.1f} s; of ten times as many: {more / less:.1f} times"
        )


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else ITEMS))
