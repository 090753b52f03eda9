"""How many servers and tools a build maps. A small build of a large pool could never use all."""

from math import ceil

from goldcall.schemas.config import Config
from goldcall.schemas.records import fraction
from goldcall.schemas.servers import CrawledServer

FEWEST_MAPPED = 8
TOOLS_PER_ITEM = 5


def servers_to_map(crawled: list[CrawledServer], config: Config) -> list[CrawledServer]:
    usable = [server for server in crawled if server.tools]
    drawn = sorted(usable, key=lambda server: fraction(config.seed, server.name))
    names = {server.name for server in drawn[: max(config.items, FEWEST_MAPPED)]}
    return [server for server in usable if server.name in names]


def tools_to_map(servers: int, config: Config) -> int:
    """On each one of so many servers."""
    most = max(config.items, FEWEST_MAPPED)
    return min(most, ceil(TOOLS_PER_ITEM * most / min(servers, most)))
