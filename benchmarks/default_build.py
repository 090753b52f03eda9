"""Time the default build against its limit, and list its items: `default_build.py [SEED]`."""

import sys
import tempfile
import time

import goldcall

LIMIT_SECONDS = 15 * 60

if __name__ == "__main__":
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as out:
        result = goldcall.build(out=out, seed=int(sys.argv[1]) if sys.argv[1:] else 0)
    seconds = time.perf_counter() - start
    for item in result.items:
        print(item.kind, item.request, *item.calls, sep="\t")
    print(
        f"{len(result.items)} items in {seconds:.0f} s: {seconds / LIMIT_SECONDS:.2f} of the limit"
    )
