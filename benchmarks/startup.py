"""How long `goldcall --help` takes, beside its limit and a bare interpreter."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

LIMIT_SECONDS = 0.5
RUNS = 15


def median_seconds(command: list[str]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


if __name__ == "__main__":
    ours = median_seconds([str(Path(sys.executable).with_name("goldcall")), "--help"])
    bare = median_seconds([sys.executable, "-c", "pass"])
    print(f"{ours:.3f} s: {ours / LIMIT_SECONDS:.2f} of the limit, {ours / bare:.1f} times Python")
