"""The dry run, against the tokens that builds really use."""

import json
import lzma
import sys
from itertools import islice
from pathlib import Path

import litellm
import pytest
from doubles.helpdesk import Helper, helpdesk
from doubles.setups import projects, servers_file

import goldcall
from goldcall.runtime.config_file import read_config
from goldcall.runtime.releases import open_release
from goldcall.runtime.servers.catalogues import servers_of
from goldcall.schemas.config import Config
from goldcall.schemas.servers import CrawledServer
from goldcall.stages.estimate import sizes_of, work_of

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
RECORDED = BENCHMARKS / "reference_build"
REFERENCE = BENCHMARKS.parent / "data/reference"


def tokens(value):
    return len(litellm.encode(text=json.dumps(value, ensure_ascii=False)))


def prompt_tokens(body):
    return tokens([body["messages"], body.get("tools"), body.get("response_format")])


def assert_within_two(guessed, real):
    print(f"guessed {guessed:,.0f}, real {real:,.0f}: {guessed / real:.2f}")
    assert 0.5 < guessed / real < 2


@pytest.mark.parametrize(
    ("extra", "items"), [(492, 8), *(pytest.param(n, 48, marks=pytest.mark.slow) for n in (0, 492))]
)
def test_it_is_near_a_build(extra, items, build, settings, endpoint, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    from scripted.model import Storekeeper

    entry = {"command": sys.executable, "args": ["-S", str(BENCHMARKS / "scripted/server.py")]}
    entry["env"] = {"STORE_EXTRA_TOOLS": extra}
    usual = {"kinds": Config().kinds, "difficulty": Config().difficulty}
    given = {"servers": servers_file(tmp_path, store=entry), "items": items, **usual}
    accounts = goldcall.estimate(**settings | given).accounts
    assert len(build(Storekeeper(0), **given).items) == items
    assert_within_two(sum(each.calls for each in accounts), len(endpoint.requests))
    sent = sum(map(prompt_tokens, endpoint.requests))
    assert_within_two(sum(each.input_tokens for each in accounts), sent)


def test_it_counts_the_reads_of_lookups(build, settings, endpoint, tmp_path):
    kinds = {"lookup": 2, "missing_info": 1}
    given = {"servers": helpdesk(tmp_path), "items": 3, "kinds": kinds}
    guessed = {(a.role, a.model): a.calls for a in goldcall.estimate(**settings | given).accounts}
    result = build(Helper(), **given)
    assert len(result.items) == 3
    for each in result.accounts:
        assert_within_two(guessed[each.role, each.model], each.calls)


def test_it_is_near_what_a_strong_model_used_for_the_reference():
    config, tools = read_config(RECORDED / "goldcall.yaml", {}), open_release(REFERENCE).tools
    servers = {server.name: server for server in servers_of(None, config.catalogue)}
    own = {name: [tool for tool in tools.values() if tool.server == name] for name in servers}
    crawled = [CrawledServer(name=n, status="ok", transport="stdio", tools=own[n]) for n in own]
    work = work_of(config, sizes_of(crawled, servers, config))
    guessed = [(w.calls, w.prompt_tokens + w.context_tokens, w.reply_tokens) for w in work]
    with lzma.open(RECORDED / "calls.jsonl.xz") as file:
        sample = list(map(json.loads, islice(file, 0, None, 10)))
    real = [(10, tokens(each["question"]), tokens(each["answer"])) for each in sample]
    for size in (lambda _: 1, lambda part: part[1], lambda part: part[2]):
        assert_within_two(*(sum(p[0] * size(p) for p in parts) for parts in (guessed, real)))


def test_reasoning_is_counted_for_the_models_that_do_it(tmp_path, endpoint):
    def output(model, **params):
        setups = {"m": {"model": model, "params": params}}
        found = goldcall.estimate(servers=servers, model="m", setups=setups, batch=True)
        return sum(each.output_tokens for each in found.accounts)

    servers = servers_file(tmp_path, p=projects("${workspace}", workspace="seed"))
    plain = output("openai/gpt-4.1")
    assert plain == output("anthropic/claude-haiku-4-5") == output("openai/gpt-5.4")
    sol = [output("openai/gpt-6.1-sol", reasoning_effort=each) for each in ("low", "high")]
    assert 2 * plain < sol[0] < output("openai/gpt-6.1-sol") < sol[1]
