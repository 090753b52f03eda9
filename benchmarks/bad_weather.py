"""Builds in which a fifth of all model and tool calls fail: `bad_weather.py [SEEDS]`.

Each is compared with an unbroken build, then run again with no faults and compared once more.
"""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
os.environ["PREFECT_API_URL"] = ""

from doubles.counter import QUESTIONS, Assistant, counter_settings
from doubles.endpoint import Endpoint
from doubles.faults import LIMITS, Weather, labels, wrongs

import goldcall

GOODS = 3


def measure(folder: Path, seeds: int) -> int:
    endpoint = Endpoint()
    endpoint.answer = Assistant(GOODS)
    os.environ |= {"OPENAI_BASE_URL": endpoint.url, "OPENAI_API_KEY": "sk-test-0123456789"}
    settings = counter_settings(folder, list(QUESTIONS), GOODS) | {"limits": LIMITS}
    unbroken = goldcall.build(**settings, out=folder / "unbroken")
    dealt, wrong, whole = Counter[str](), 0, 0
    for seed in range(seeds):
        with Weather(endpoint, folder, seed) as weather:
            shaken = goldcall.build(**settings, out=folder / str(seed))
        mended = goldcall.build(**settings, out=folder / str(seed))
        found = [*wrongs(shaken, unbroken), *wrongs(mended, unbroken)]
        dealt, wrong = dealt + weather.dealt, wrong + len(found)
        whole += labels(mended) == labels(unbroken)
        parked = sum(reject.is_parked for reject in shaken.rejects)
        print(
            f"seed {seed}: {len(shaken.items)} items and {parked} parked, "
            f"then {len(mended.items)} of {len(unbroken.items)}",
            *found,
            sep="\n  ",
            flush=True,
        )
    print(", ".join(f"{fault}: {count}" for fault, count in dealt.most_common()))
    print(f"{wrong} lost or mislabelled; {whole} of {seeds} builds made whole by a later run")
    return int(wrong > 0 or whole < seeds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(measure(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 10))
