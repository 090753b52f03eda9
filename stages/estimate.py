"""What a build would cost, worked out without calling a model."""

from goldcall.runtime.models.client import Models
from goldcall.schemas.config import Config
from goldcall.schemas.records import to_json
from goldcall.schemas.reports import Account
from goldcall.schemas.servers import CrawledServer
from goldcall.stages.checks.judge import tool_card
from goldcall.stages.map.reach import servers_to_map, tools_to_map

# Assumptions about a capable model. The estimate prints that it is rough.
CANDIDATES_PER_ITEM = 1.5
TURNS_PER_PROPOSAL = 1.2
HARDENED_SHARE = 0.8
PROMPT_TOKENS, REPLY_TOKENS, MAP_REPLY_TOKENS = 400, 80, 500
JUDGE_CASES, REFUTER_CASES, SURVEY_TURNS, SCREENING_PROBES = 18, 7, 3, 3
TURNS_PER_TRIAL, USER_TURNS, SERVERS_PER_TASK = 6, 3, 2
HOLDINGS_TOKENS, HISTORY_TOKENS, CHAIN_TOKENS = 2000, 1200, 400
REQUIREMENT_TOKENS, TESTS_TOKENS, ERRANDS_TOKENS = 800, 4000, 1200


def estimate(
    crawled: list[CrawledServer], unmapped: set[str], models: Models, config: Config
) -> list[Account]:
    running = servers_to_map(crawled, config)
    if not running:
        return []
    sizes = [len(to_json([tool_card(t) for t in server.tools])) // 4 for server in running]
    server_tokens = sum(sizes) / len(sizes)
    tool_tokens = sum(sizes) / sum(len(server.tools) for server in running)
    above_easy = 1 - config.difficulty.get("easy", 0) / sum(config.difficulty.values())  # type: ignore[call-overload]
    screened = config.items * above_easy * min(1, config.limits.hardening_rounds)
    candidates = config.items * CANDIDATES_PER_ITEM + screened * HARDENED_SHARE
    most = tools_to_map(len(running), config)
    maps = sum(min(len(s.tools), most) for s in running if s.name in unmapped)

    work: dict[tuple[str, str], list[tuple[float, float, int]]] = {}

    def add(role: str, model: str, calls: float, context: float, reply: int = REPLY_TOKENS) -> None:
        work.setdefault((role, model), []).append((calls, PROMPT_TOKENS + context, reply))

    add("writer", config.writer, maps, server_tokens, MAP_REPLY_TOKENS)
    add("writer", config.writer, candidates * 1.5 + SURVEY_TURNS * len(running), server_tokens)
    for model in config.generators:
        add("generator", model, candidates * TURNS_PER_PROPOSAL, 3 * tool_tokens)
    for model in set(config.generators):
        add("generator", model, REFUTER_CASES, 0)
    add("judge", config.judge, JUDGE_CASES + candidates * 1.3, 3 * tool_tokens)
    for model in config.panel:
        screening = screened * max(1, SCREENING_PROBES / len(config.panel))
        add("panel", model, config.items * config.probes + screening, server_tokens)

    if tried := (config.tracks.steps + config.tracks.dialogue) * CANDIDATES_PER_ITEM:
        span, generators = min(SERVERS_PER_TASK, len(running)), dict.fromkeys(config.generators)
        add(
            "writer",
            config.writer,
            tried * 1.5,
            span * (server_tokens + HOLDINGS_TOKENS),
            CHAIN_TOKENS,
        )
        add("writer", config.writer, tried * 1.5, HISTORY_TOKENS)
        add("judge", config.judge, tried * 2, 2 * HISTORY_TOKENS)
        for model in generators:
            add("generator", model, tried * TURNS_PER_TRIAL, 4 * tool_tokens + HISTORY_TOKENS)
        for model in config.panel:
            turns = tried * config.probes * TURNS_PER_TRIAL
            add("panel", model, turns, span * server_tokens + HISTORY_TOKENS)
        if talks := config.tracks.dialogue * CANDIDATES_PER_ITEM:
            trials = len(generators) + len(config.panel) * config.probes
            add("user", config.user, talks * trials * USER_TURNS, PROMPT_TOKENS)

    if made := _servers_to_make(crawled, config):
        for reply in (REQUIREMENT_TOKENS, TESTS_TOKENS, ERRANDS_TOKENS):
            add("writer", config.writer, made, server_tokens + HOLDINGS_TOKENS, reply)
        read = server_tokens + REQUIREMENT_TOKENS + TESTS_TOKENS + ERRANDS_TOKENS
        add("judge", config.judge, made, read, REQUIREMENT_TOKENS)

    accounts = []
    for (role, model), parts in work.items():
        tokens_in = round(sum(calls * prompt for calls, prompt, _ in parts))
        tokens_out = round(sum(calls * reply for calls, _, reply in parts))
        # By the call, since a long prompt has a price of its own.
        each = [(calls, models.usd(model, round(prompt), reply)) for calls, prompt, reply in parts]
        costs = [calls * usd for calls, usd in each if usd is not None]
        accounts.append(
            Account(
                role=role,
                model=model,
                calls=round(sum(calls for calls, _, _ in parts)),
                input_tokens=tokens_in,
                output_tokens=tokens_out,
                usd=sum(costs) if costs else None,
            )
        )
    return accounts


def _servers_to_make(crawled: list[CrawledServer], config: Config) -> int:
    # A name can be of the wide catalogue, which is not crawled for an estimate.
    if isinstance(wanted := config.tracks.creation, list):
        return len(set(wanted))
    return min(wanted, sum(server.status == "ok" for server in crawled))
