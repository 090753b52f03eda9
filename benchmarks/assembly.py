"""Time and peak memory of deduplicating and assembling many items, beside a tenth as many.

The items are the reference's, again and again, with other words, arguments and ids. All stay on
its five servers, which is the worst case for finding duplicates: each group is full.
"""

import argparse
import json
import math
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from goldcall.runtime.folders import DATA
from goldcall.runtime.releases import open_release
from goldcall.runtime.servers.entries import read_servers
from goldcall.schemas.config import Config
from goldcall.schemas.items import Call, Item, Reject
from goldcall.schemas.probes import Probe
from goldcall.schemas.records import Json, digest, to_json
from goldcall.schemas.reports import BuildState, TrackState
from goldcall.stages.assemble.release import draft_release, gated, seal
from goldcall.stages.assemble.rows import write_last_build
from goldcall.stages.checks.arguments import leaves, replaced
from goldcall.stages.rebuild.earlier import read_state
from goldcall.stages.tracks.routing.dedupe import deduplicate

LIMIT_MIB = 2048
REWORDED, FAILED, REPEATED = 0.7, 0.2, 0.02
"""The shares of words that are changed, of items that a probe fails, and of planted copies."""


class Copier:
    def __init__(self, state: BuildState) -> None:
        self.reference = reference = state.tracks["routing"]
        self.tools, self.chance = state.tools, random.Random(0)
        self.words: dict[str, list[str]] = defaultdict(list)
        self.probes: dict[str, list[Probe]] = defaultdict(list)
        for item in reference.items:
            self.words[item.language] += self.pieces(item.request, item.language)
        self.words = {language: sorted(set(words)) for language, words in self.words.items()}
        for probe in reference.probes:
            self.probes[probe.item_id].append(probe)

    @staticmethod
    def pieces(text: str, language: str) -> list[str]:
        return list(text) if language == "zh" else [f"{word} " for word in text.split()]

    def reworded(self, item: Item | Reject) -> str:
        words, chance = self.words[item.language], self.chance
        own = self.pieces(item.request, item.language)
        return "".join(chance.choice(words) if chance.random() < REWORDED else w for w in own)

    def call(self, call: Call, copy: int) -> Json:
        """Another answer, unless the call has no free text: then all its copies share one."""
        row = call.model_dump()
        for leaf in leaves(call, self.tools[call.tool_id])[:3]:
            if isinstance(leaf.value, str) and "enum" not in leaf.schema:
                row["arguments"] = replaced(row["arguments"], leaf.place, f"{leaf.value}{copy}")
        return row

    def records(self, copy: int) -> Iterator[tuple[type[Item | Probe | Reject], Json]]:
        def own(id_: str) -> str:
            return id_ and digest(id_, copy)[: len(id_)]

        def probes(id_: str, *, fails: bool) -> Iterator[tuple[type[Probe], Json]]:
            for probe in self.probes[id_]:
                row = probe.model_dump() | {"item_id": own(id_)}
                if fails and probe.purpose == "published":
                    wrong = self.chance.choice(list(self.tools.values()))
                    made = [{"server": wrong.server, "tool": wrong.name, "arguments": {}}]
                    row, fails = (
                        row | {"calls": made, "passed": False, "error": "wrong_tool"},
                        False,
                    )
                yield Probe, row

        for item in self.reference.items:
            row = item.model_dump() | {
                "request": self.reworded(item),
                "gold": [self.call(call, copy) for call in item.gold],
                **{n: own(getattr(item, n)) for n in ("id", "family", "translation_of", "pair_of")},
            }
            if fails := self.chance.random() < FAILED:
                row |= {"difficulty": "medium", "pass_rate": 0.5}
            yield Item, row
            yield from probes(item.id, fails=fails)
            if self.chance.random() < REPEATED:
                yield Item, row | {"id": f"again-{row['id']}", "request": f"{row['request']} ok"}
        for reject in self.reference.rejects:
            changed = {"id": own(reject.id), "request": self.reworded(reject)}
            yield Reject, reject.model_dump() | changed
            yield from probes(reject.id, fails=False)


def synthetic(count: int) -> BuildState:
    reference = read_state(open_release(DATA / "reference"))
    copier, made = Copier(reference), defaultdict(list)
    # A few will read alike by chance.
    for copy in range(math.ceil(1.01 * count / len(copier.reference.items))):
        for kind, row in copier.records(copy):
            # Through JSON, as from a ledger, so that no two records share their texts.
            made[kind].append(kind.model_validate_json(to_json(row)))
    reference.tracks["routing"] = TrackState(made[Item], made[Reject], made[Probe])
    return reference


def peak_mib() -> float:
    most = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return most / (2**20 if sys.platform == "darwin" else 2**10)


def measure(count: int, out: Path) -> Json:
    steps = {"imports": [time.process_time(), peak_mib()]}

    @contextmanager
    def step(name: str) -> Iterator[None]:
        start = time.process_time()
        yield
        steps[name] = [time.process_time() - start, peak_mib()]
        print(f"{count:,}: {name}, {steps[name][0]:.1f} s, {peak_mib():.0f} MiB", file=sys.stderr)

    config = Config(out=out)
    with step("making the records"):
        routing = (state := synthetic(count)).tracks["routing"]
    with step("deduplicate"):
        items, copies = deduplicate([], routing.items)
    counts = {"offered": len(routing.items), "released": len(items), "probes": len(routing.probes)}
    counts["planted and kept"] = sum(item.id.startswith("again-") for item in items)
    routing.items, routing.rejects = items, routing.rejects + copies
    with step("write_last_build"):
        write_last_build(state, out)
    with step("draft_release"):
        draft = gated(draft_release(state, read_servers(None), config), state)
    with step("seal"):
        folder = seal(draft, None, None)
    counts["not embedded"] = open_release(folder).manifest["counts"]["not_embedded"]
    return {"counts": counts, "steps": steps}


def in_own_process(count: int) -> Json:
    """So that the peak is its own. With an empty cache, each embedding is computed."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, __file__, "--items", str(count), "--only", folder]
        env = os.environ | {"GOLDCALL_CACHE": folder}
        return json.loads(subprocess.check_output(command, env=env))


def compare(count: int) -> None:
    runs = small, large = [in_own_process(each) for each in (count // 10, count)]
    print(f"| Step | CPU s, {count // 10:,} | CPU s, {count:,} | Growth | Peak MiB so far |")
    print("|---" * 5 + "|")
    for name, (seconds, peak) in large["steps"].items():
        before = small["steps"][name][0]
        print(f"| {name} | {before:.1f} | {seconds:.1f} | {seconds / before:.1f} | {peak:.0f} |")
    few, many = (sum(seconds for seconds, _ in list(run["steps"].values())[2:]) for run in runs)
    print(f"\n{small['counts']}\n{large['counts']}")
    print(f"From deduplicate to seal, 10 times the items take {many / few:.1f} times the CPU time.")
    print(f"The peak is {peak:.0f} MiB, {peak / LIMIT_MIB:.2f} of the limit.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--only", type=Path, help="run this size alone, and keep its release here")
    asked = parser.parse_args()
    if asked.only:
        print(to_json(measure(asked.items, asked.only)))
    else:
        compare(asked.items)
