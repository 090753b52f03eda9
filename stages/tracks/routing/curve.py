"""Where the points of accuracy against pool size go, as shares of the plot."""

import math
from itertools import groupby
from operator import itemgetter

from goldcall.schemas.records import Json

PADDING = 0.05
_TICKS = [step * 10**power for power in range(7) for step in (1, 3)]


def _size(run: Json) -> float | None:
    if "offered" in run["metrics"]:
        return max(float(run["metrics"]["offered"]["value"]), 1)
    return max(float(run["mount"]), 1) if run["mount"].isdecimal() else None


def curve(runs: list[Json]) -> Json | None:
    """The axis is logarithmic. There is no curve unless a model ran on several mounts."""
    points = [
        run | {"size": size}
        for run in runs
        if "accuracy" in run["metrics"] and (size := _size(run))
    ]
    models = [point["model"] for point in points if not point["baseline"]]
    if len(set(models)) == len(models):
        return None
    sizes = [point["size"] for point in points]
    least, most = min(sizes) / 1.2, max(sizes) * 1.2

    def across(size: float) -> float:
        return PADDING + (1 - 2 * PADDING) * math.log(size / least) / math.log(most / least)

    points.sort(key=itemgetter("baseline", "model", "size"))
    ticks = [tick for tick in _TICKS if least <= tick <= most]
    if len(ticks) < 2:
        ticks = sorted({round(min(sizes)), round(max(sizes))})
    return {
        "ticks": [(tick, across(tick)) for tick in ticks],
        "lines": [
            [point | {"x": across(point["size"])} for point in line]
            for _, line in groupby(points, itemgetter("baseline", "model"))
        ],
    }
