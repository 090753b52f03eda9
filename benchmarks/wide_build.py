"""Servers alive and memory in a build on the wide catalogue: `wide_build.py [ITEMS]`.

The servers, Prefect and the checks are real. The model is a script on loopback, whose calls are
the catalogue's trial calls, so the items say nothing of quality.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import yaml

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from doubles.endpoint import Endpoint
from doubles.script import EMPTY_MAP, Script

from goldcall.runtime.servers.catalogues import servers_of
from goldcall.schemas.config import Limits

LIMIT_BYTES = 4 * 2**30


class Trials(Script):
    """Each task carries a ticket, a word by which the later roles know its call."""

    def __init__(self):
        super().__init__()
        self.calls = {}
        for server in servers_of(None, "wide"):
            text = (server.folder / server.options.trials).read_text()
            for name, trial in yaml.safe_load(text.replace("${workspace}", server.root))[
                "tools"
            ].items():
                if not trial.keys() & {"skip", "after"}:
                    ticket = "".join(chr(97 + int(digit)) for digit in f"{len(self.calls):04}")
                    self.calls[f"zq{ticket}"] = (name, trial.get("arguments", {}))

    def map(self, tool):
        goals = [f"settle {ticket}" for ticket, call in self.calls.items() if call[0] == tool]
        triggers = [{"intent": "", "goal": g, "combines": False, "timed": False} for g in goals]
        return EMPTY_MAP | {"triggers": triggers}

    def draft(self, prompt):
        found = re.search(r"zq[a-j]{4}", prompt)
        return [self.calls[found[0]]] if found else "No."

    def write(self, prompt):
        called = (t for t, (name, _) in self.calls.items() if t in prompt or f"\n{name}(" in prompt)
        if not (ticket := next(called, None)):
            return "I have nothing to ask."
        values = (json.dumps(v, default=str) for v in self.calls[ticket][1].values())
        return f"Please settle {ticket}, with {' and '.join(values) or 'what you have'}."

    def propose(self, model, request, turn, last_message):
        return self.draft(request)

    def probe(self, model, request):
        return self.draft(request)


def measure(build):
    """Resident memory summed over the tree, which counts shared pages again for each process."""
    memory = servers = 0
    for process in (build, *build.children(recursive=True)):
        with suppress(psutil.Error):
            memory += process.memory_info().rss
            words = " ".join(process.cmdline())
            is_server = "/servers/" in words and not re.search(r"\b(uv pip|npm)\b", words)
            servers += process.ppid() == build.pid and is_server
    return memory, servers


if __name__ == "__main__":
    endpoint = Endpoint()
    endpoint.answer = Trials()
    env = os.environ | {"OPENAI_BASE_URL": endpoint.url, "OPENAI_API_KEY": "sk-test-0123456789"}
    with tempfile.TemporaryDirectory() as out:
        settings = {
            "catalogue": "wide",
            "model": "openai/script",
            "items": int(sys.argv[1]) if sys.argv[1:] else 60,
            "kinds": {"single": 1, "multiple": 1},
            "limits": {"rounds": 2, "repair_rounds": 0, "hardening_rounds": 0},
        }
        Path(out, "goldcall.yaml").write_text(yaml.dump(settings))
        start, samples = time.perf_counter(), []
        build = psutil.Popen([sys.executable, "-m", "goldcall", "build"], cwd=out, env=env)
        while build.poll() is None:
            with suppress(psutil.Error):
                samples.append(measure(build))
            time.sleep(0.25)
        query = "SELECT count(*) AS items, count(DISTINCT server) AS servers FROM items"
        subprocess.run([sys.executable, "-m", "goldcall", "sql", query], cwd=out, check=True)
    memory, servers = map(max, zip(*samples, strict=True))
    print(f"{time.perf_counter() - start:.0f} s, {len(endpoint.requests)} model calls")
    print(f"most servers alive: {servers}, of {Limits().live_servers} allowed")
    print(f"peak memory: {memory / 2**30:.2f} GiB, {memory / LIMIT_BYTES:.2f} of the limit")
