"""Run and time builds in this process, once its start-up is over."""

import json
import logging
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import product
from math import ceil
from pathlib import Path
from unittest.mock import patch

import httpx

from goldcall.flows.build import run_build
from goldcall.runtime.folder_settings import Settings
from goldcall.schemas.reports import BuildResult

HERE = Path(__file__).parent
ITEMS_PER_SERVER = 100
IN_FLIGHT = 64
LIMITS = {"concurrency": IN_FLIGHT, "mounted_tools": 16}
# Enough for two no-call items of a kind, which load the embedder.
WARM_UP_ITEMS = 16
THREE_EACH = {
    "writer": "openai/writer",
    "generators": ["openai/first", "openai/second", "openai/third"],
    "judge": "openai/judge",
    "panel": ["openai/small", "openai/medium", "openai/large"],
}


def stores(items, script, topics=()):
    entry = {"command": sys.executable, "args": ["-S", str(script), *topics]}
    names = ["".join(each) for each in product("bdfgklmnprtvz", "aiou", "nms")]
    names = names[: ceil(items / ITEMS_PER_SERVER)]
    return {f"store-{name}": entry | {"env": {"STORE": f"_{name}"}} for name in names}


@dataclass(frozen=True)
class Timed:
    result: BuildResult
    start: float
    end: float
    cpu_seconds: float
    lines: list[tuple[float, str]]
    """The progress lines, each with its time."""
    calls: list[tuple[float, float, int]]
    """The start, end and number of tools of each model call, as the endpoint saw them."""

    def phases(self, ideal):
        """Where it fell behind the ideal rate. The crawl, which calls no model, is left out."""
        marks = re.compile(r"round \d+: \d+ candidates|assembling")
        starts = [("qualifying and mapping", min(start for start, *_ in self.calls))]
        starts += [(line, at) for at, line in self.lines if marks.match(line)]
        ends = [*(at for _, at in starts[1:]), self.end]
        for (name, start), end in zip(starts, ends, strict=True):
            calls = sum(start <= call[0] < end for call in self.calls)
            lost = end - start - calls / ideal
            yield f"{name:34}{end - start:6.1f} s {calls:6} calls {lost:6.1f} s lost"
        yield f"{1000 * self.cpu_seconds / len(self.calls):.1f} ms of CPU a call"


@dataclass(frozen=True)
class Rig:
    url: str
    folder: Path

    def config(self, items, topics=(), **settings):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        servers = stores(items, HERE / "server.py", topics)
        (folder / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
        usual = {"now": "2026-03-18T10:30:00Z", "limits": LIMITS}
        places = {"servers": folder / "mcp.json", "out": folder / "out"}
        return Settings(None, {"items": items} | places | usual | settings)

    def reset(self, latency=0, seed=0):
        asked = {"latency": latency, "seed": seed}
        return httpx.post(f"{self.url}/reset", json=asked, trust_env=False).json()

    async def build(self, items, latency=0, **settings):
        config, lines = self.config(items, **settings), []
        # Builds of two sizes share no request, so that neither fills a cache for the other.
        self.reset(latency, seed=items)
        start, cpu = time.time(), time.process_time()
        result = await run_build(config, lambda line: lines.append((time.time(), line)))
        return Timed(result, start, time.time(), time.process_time() - cpu, lines, self.reset())


@asynccontextmanager
async def open_rig(*, warm=True):
    """A small build comes first if `warm`, so that no measured one imports or loads anything."""
    path = os.pathsep.join([str(HERE.parent), str(HERE.parent.parent / "tests")])
    with (
        subprocess.Popen(
            [sys.executable, "-m", "scripted.endpoint"],
            # The model seeds its dice with the hash of each prompt.
            env=os.environ | {"PYTHONPATH": path, "PYTHONHASHSEED": "0"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as endpoint,
        tempfile.TemporaryDirectory() as folder,
    ):
        rig = Rig(endpoint.stdout.readline().strip(), Path(folder))
        os.environ.update(OPENAI_BASE_URL=f"{rig.url}/v1", OPENAI_API_KEY="scripted-model")
        # Embeddings that an earlier run has kept would make this one look quicker.
        cache = {"GOLDCALL_CACHE": str(rig.folder / "cache")}
        logging.disable(logging.INFO)
        with patch.dict(os.environ, cache):
            if warm:
                await rig.build(WARM_UP_ITEMS, models=THREE_EACH)
            yield rig
