"""Model calls per second over a whole build, beside the ideal: `build_throughput.py [ITEMS]`."""

import asyncio
import statistics
import sys

from scripted.builds import IN_FLIGHT, THREE_EACH, open_rig

LATENCY_SECONDS = 1
TARGET = 0.9
ITEMS = 1000


def phases(timed):
    """Each with its start and end. The crawl, which calls no model, counts as start-up."""
    starts = [("qualifying and mapping", timed.calls[0][0])]
    starts += [(line, at) for at, line in timed.lines if line.startswith(("round ", "assembling"))]
    ends = [*(at for _, at in starts[1:]), timed.end]
    return [(name, start, end) for (name, start), end in zip(starts, ends, strict=True)]


def report(timed):
    ideal = IN_FLIGHT / LATENCY_SECONDS
    for name, start, end in phases(timed):
        calls = sum(start <= call[0] < end for call in timed.calls)
        lost = end - start - calls / ideal
        print(f"{name:34}{end - start:6.1f} s {calls:6} calls {lost:6.1f} s lost")
    seconds, calls = timed.end - timed.calls[0][0], len(timed.calls)
    offered = [tools for *_, tools in timed.calls if tools]
    print(
        f"{len(timed.result.items)} items, {calls} calls in {seconds:.1f} s, "
        f"{statistics.mean(offered):.1f} tools in a request that has any, "
        f"{1000 * timed.cpu_seconds / calls:.1f} ms of CPU a call"
    )
    rate = calls / seconds
    print(f"{rate:.1f} calls a second: {rate / ideal:.2f} of the ideal, for a target of {TARGET}")


async def main(items):
    async with open_rig() as rig:
        report(await rig.build(items, LATENCY_SECONDS, models=THREE_EACH))


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else ITEMS))
