"""Divide servers into shards, and a build's limits among the shards that run at once."""

from collections.abc import Mapping
from math import ceil

from goldcall.runtime.models.client import Models
from goldcall.schemas.config import Config, Rate

# A shard is in its worker's memory, with its seeds and its rows.
MOST_SERVERS, USUAL_CELLS = 32, 1000


def divide(cells: Mapping[str, int], lanes: int) -> list[list[str]]:
    """Groups of servers with about as many cells each, and one for each lane if there are enough.

    A shard of one small server would leave most of its lane's calls in flight unused.
    """
    needed = max(len(cells) / MOST_SERVERS, sum(cells.values()) / USUAL_CELLS)
    shards: list[list[str]] = [[] for _ in range(min(len(cells), ceil(needed / lanes) * lanes))]
    loads = [0] * len(shards)
    for server in sorted(cells, key=lambda name: (-cells[name], name)):
        with_room = (place for place, shard in enumerate(shards) if len(shard) < MOST_SERVERS)
        lightest = min(with_room, key=loads.__getitem__)
        shards[lightest].append(server)
        loads[lightest] += cells[server]
    return [sorted(shard) for shard in shards]


def calls_in_flight(concurrency: int, lanes: int) -> list[int]:
    return [(concurrency + lane) // lanes for lane in range(lanes)]


def sliced(config: Config, calls: int, usd: float | None, minutes: float | None) -> Config:
    """The config of a lane that has so many of the calls in flight, and that share of each rate."""
    share = calls / config.limits.concurrency
    rates = {
        model: Rate(**{key: most and most * share for key, most in rate.model_dump().items()})
        for model, rate in config.rates.items()
    }
    limits = {"concurrency": calls, "spend_usd": usd, "minutes": minutes}
    return config.model_copy(
        update={"rates": rates, "limits": config.limits.model_copy(update=limits)}
    )


def usd_left(config: Config, models: Models) -> float | None:
    cap = config.limits.spend_usd
    return None if cap is None else max(0, cap - models.budget.spent_usd)
