"""Model calls a second, from a run's first call to its written dataset, at 1 s of latency."""

import asyncio
import os
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

from scripted.builds import LIMITS, open_rig
from uv import find_uv_bin

from goldcall.runtime.collector import rarer_collections
from goldcall.runtime.folders import cache_folder
from speed_rows.checkouts import Row

ITEMS, LATENCY_SECONDS, COLUMNS, LITELLM_CALLS = 1000, 1, 6, 5000
DATA_DESIGNER = "0.9.7"


@cache
def peer_python():
    home, uv = cache_folder("peers") / f"data-designer-{DATA_DESIGNER}", find_uv_bin()
    if not (home / "installed").exists():
        subprocess.run([uv, "venv", "-q", "--clear", "--python", sys.executable, home], check=True)
        wanted = ["--python", home / "bin/python", f"data-designer=={DATA_DESIGNER}"]
        subprocess.run([uv, "pip", "install", "-q", *wanted], check=True)
        (home / "installed").touch()
    return home / "bin/python"


def data_designer(rig, calls, in_flight):
    import litellm

    script = Path(__file__).with_name("data_designer_peer.py")
    # It counts tokens with a vocabulary that it would otherwise download.
    vocabulary = Path(litellm.__file__).parent / "litellm_core_utils/tokenizers"
    env = os.environ | {"TIKTOKEN_CACHE_DIR": str(vocabulary), "HOME": str(rig.folder)}
    command = [peer_python(), "-P", script, f"{rig.url}/v1", str(calls // COLUMNS), str(in_flight)]
    rig.reset(LATENCY_SECONDS)
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-3000:])
    made = rig.reset()
    return len(made) / (float(done.stdout.split()[-1]) - min(start for start, *_ in made))


async def litellm_alone(rig, in_flight):
    """Tuned as we run it, with a short prompt and no tools."""
    import litellm

    from goldcall.runtime.models.hosted import unlogged

    numbers = iter(range(LITELLM_CALLS))

    async def work():
        for number in numbers:
            messages = [{"role": role, "content": str(number)} for role in ("system", "user")]
            await litellm.acompletion(model="openai/peer", messages=messages, max_retries=0)

    rig.reset(LATENCY_SECONDS)
    start = time.time()
    with rarer_collections(), unlogged():
        await asyncio.gather(*(work() for _ in range(in_flight)))
    seconds = time.time() - start
    await litellm.close_litellm_async_clients()
    litellm.in_memory_llm_clients_cache.flush_cache()
    return len(rig.reset()) / seconds


async def measure():
    found = []
    peer_python()  # The rig has a cache folder of its own.
    async with open_rig() as rig:
        for in_flight in (64, 512):
            limits = LIMITS | {"concurrency": in_flight}
            timed = await rig.build(ITEMS, LATENCY_SECONDS, model="openai/medium", limits=limits)
            ours = len(timed.calls) / (timed.end - min(start for start, *_ in timed.calls))
            print(*timed.phases(in_flight / LATENCY_SECONDS), sep="\n", file=sys.stderr)
            name = f"Calls a second in a build of {ITEMS:,} items, {in_flight} in flight"
            theirs = data_designer(rig, len(timed.calls), in_flight)
            found.append(Row(name, ours, theirs, f"Data Designer {DATA_DESIGNER}", at_least=1))
        found.append(Row("The same", ours, await litellm_alone(rig, in_flight), "LiteLLM alone"))
    return found


def rows(before, now):
    return asyncio.run(measure())
