"""The model calls that routing items take, with a capable model."""

from collections.abc import Iterator
from math import ceil

from goldcall.runtime.models.embedded import embedded_among
from goldcall.schemas.config import Config
from goldcall.schemas.items import Difficulty, Kind
from goldcall.stages.estimate import CANDIDATES_PER_ITEM, Reach, Sizes, Work
from goldcall.stages.map.drawn import NEIGHBOURS_SHOWN
from goldcall.stages.map.survey import MAX_TOOLS, TURNS
from goldcall.stages.tracks.routing.mounting import MOST_ALONE
from goldcall.stages.tracks.routing.synthesize import REQUEST_FIRST_SHARE
from goldcall.stages.tracks.routing.validate.positives import RIVALS_SHOWN

TURNS_PER_PROPOSAL, TURNS_PER_PROBE, SCREENING_PROBES = 1.2, 1.2, 3
HARDENED_SHARE, CITED_SHARE = 0.8, 0.4
TOOLS_PER_PROPOSAL, VALUES_TOKENS, NEIGHBOUR_TOKENS = 2, 300, 50
READS_PER_LOOKUP, READ_TOKENS = 1.5, 400


def _is_client(own: Reach, config: Config) -> bool:
    # An embedded model does not qualify as a refuter.
    has_refuter = {*config.generators} - {*embedded_among(config.generators, config)}
    return bool(has_refuter) and not own.server.builtin


def _mounted(own: Reach, sizes: Sizes, config: Config) -> tuple[float, float]:
    """The tokens of an item's tools, and of what it says of their servers."""
    most = config.limits.mounted_tools
    if not _is_client(own, config):
        return min(own.tools, most, MOST_ALONE) * own.tool_tokens, own.context_tokens
    tools = sum(each.tools for each in sizes.started)
    first = min(own.tools, most // 2)
    # The chance of each further tool.
    chance = min(1, (most - first) / max(tools - first, 1))
    rest = sum(each.tools * each.tool_tokens for each in sizes.started) - first * own.tool_tokens
    others = (each for each in sizes.started if each is not own)
    told = sum(each.context_tokens * min(1, chance * each.tools) for each in others)
    return first * own.tool_tokens + chance * rest, own.context_tokens + told


def _maps(own: Reach, config: Config) -> Iterator[Work]:
    reads = min(own.tools, MAX_TOOLS) * own.tool_tokens
    yield Work("writer", config.writer, TURNS - 1, own.context_tokens + reads, 200)
    neighbours = min(own.tools - 1, NEIGHBOURS_SHOWN) * min(own.tool_tokens, NEIGHBOUR_TOKENS)
    shown = own.context_tokens + VALUES_TOKENS + neighbours + own.tool_tokens
    yield Work("writer", config.writer, own.tools_to_map, shown, 370, 1000)


def work_of(config: Config, sizes: Sizes) -> Iterator[Work]:
    if not config.items:
        return
    tools = context = 0.0
    for own in (each for each in sizes.started if each.share):
        yield from _maps(own, config)
        mounted, told = _mounted(own, sizes, config)
        tools, context = tools + own.share * mounted, context + own.share * told
    offered, one = context + tools, context + sizes.tool_tokens
    few = context + TOOLS_PER_PROPOSAL * sizes.tool_tokens

    has_judge = not embedded_among([config.judge], config)
    with_ids = sizes.started if has_judge else []
    with_ids = [each for each in with_ids if each.share and each.readers]
    kinds = {
        kind: weight for kind, weight in config.kinds.items() if with_ids or kind != Kind.LOOKUP
    }
    total = sum(kinds.values()) or 1
    calling = sum(weight for kind, weight in kinds.items() if kind.wants_call) / total
    easy = config.difficulty.get(Difficulty.EASY, 0) / sum(config.difficulty.values())
    originals = config.items / config.items_per_original
    written = originals * CANDIDATES_PER_ITEM
    translated = (config.items - originals) * CANDIDATES_PER_ITEM
    screened = originals * (1 - easy) * (config.limits.hardening_rounds if has_judge else 0)
    hardened = screened * HARDENED_SHARE
    checked = written + translated + hardened
    positives, negatives = checked * calling, checked * (1 - calling)

    # Each has its calls, and then the tokens of what it is shown, of its reply and of our words.
    drafted = written * calling * (1 - REQUEST_FIRST_SHARE) * TURNS_PER_PROPOSAL
    yield Work("writer", config.writer, drafted, one + VALUES_TOKENS, 70, 500)
    yield Work("writer", config.writer, written, offered + VALUES_TOKENS, 50, 500)
    yield Work("writer", config.writer, hardened, offered + VALUES_TOKENS, 120, 650)
    yield Work("writer", config.writer, translated, 0, 100, 350)
    yield Work("writer", config.writer, positives * CITED_SHARE, one, 150, 900)
    for model in config.generators:
        yield Work("generator", model, positives * TURNS_PER_PROPOSAL, few, 60, 150)
    for model in dict.fromkeys(config.generators):
        yield Work("generator", model, negatives, offered, 50, 120)
    yield Work("judge", config.judge, positives * TURNS_PER_PROPOSAL, one, 45, 550)
    yield Work("judge", config.judge, negatives, offered + VALUES_TOKENS, 55, 400)
    yield Work("judge", config.judge, checked if has_judge else 0, context, 40, 400)
    screening = screened * min(config.probes, ceil(SCREENING_PROBES / len(config.panel)))
    probes = config.items * config.probes + screening
    turns = TURNS_PER_PROBE if config.limits.lookups else 1
    for model in config.panel:
        yield Work("panel", model, probes * turns, offered, 60, 130)
    replies = probes * len(config.panel) * (1 - calling)
    yield Work("judge", config.judge, replies, context, 45, 650)
    if len(sizes.started) > 1:
        mixed = sum(each.share for each in sizes.started if _is_client(each, config))
        rivals = context + min(RIVALS_SHOWN * sizes.tool_tokens, tools)
        yield Work("generator", config.generators[0], positives * mixed, rivals, 50, 120)
    if not with_ids:
        return

    # Each read before the move is one more call, and its result stays in the prompt.
    readers = sum(min(e.readers, MOST_ALONE) * e.tool_tokens for e in with_ids) / len(with_ids)
    reading = one + readers + READ_TOKENS
    looks = kinds.get(Kind.LOOKUP, 0) / total * READS_PER_LOOKUP
    asks = kinds.get(Kind.MISSING_INFO, 0) / total * READS_PER_LOOKUP
    drafts = (written * (1 - REQUEST_FIRST_SHARE) + hardened) * looks
    yield Work("writer", config.writer, drafts, reading + VALUES_TOKENS, 40, 600)
    for model in config.generators:
        yield Work("generator", model, checked * (looks + asks), reading, 40, 200)
    for model in config.panel if config.limits.lookups else []:
        yield Work("panel", model, probes * looks, offered + READ_TOKENS, 40, 130)
