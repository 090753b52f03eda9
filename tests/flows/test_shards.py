"""A build on Dask, beside the same build in one process."""

import json
import random
import re
import sqlite3
import sys
import threading
import time
from collections import Counter
from contextlib import closing

import httpx
import psutil
import pyarrow.parquet as pq
import pytest
from distributed import LocalCluster
from doubles.depot import GOODS, Clerk, tool
from doubles.setups import HERE, ROLES, crawled, servers_file
from prefect.settings import PREFECT_API_URL, PREFECT_LOGGING_TO_API_ENABLED, temporary_settings

from goldcall import GoldcallError, InputError
from goldcall.flows import shards, worker
from goldcall.runtime.cluster import slices
from goldcall.runtime.cluster.carried import why_it_stays
from goldcall.runtime.ledger import open_ledger
from goldcall.schemas.config import Config
from goldcall.schemas.records import fraction

CONCURRENCY = 4
MODELS = [ROLES["writer"], *ROLES["generators"], ROLES["judge"], *ROLES["panel"]]
# A fork asks the very questions that its original does.
TOPICS = {"till": "price", "scale": "weight", "fork": "weight", "rack": "shelf"}


class ByPrompt(Clerk):
    """Gives one answer to one prompt, whatever the order of asking."""

    def __init__(self, on_probe=lambda: None):
        super().__init__()
        self.on_probe, self.asked = on_probe, threading.local()

    def __call__(self, body):
        self.asked.messages = body["messages"]
        if body["model"] == "large":
            self.on_probe()
        return super().__call__(body)

    def next_good(self, text):
        return GOODS[int(fraction(self.asked.messages) * len(GOODS))]


def depot_entry(settings, **options):
    arguments = ["-S", str(HERE / "depot_server.py"), settings]
    return {"command": sys.executable, "args": arguments, "goldcall": options}


def paid(endpoint):
    calls = Counter(json.dumps(request) for request in endpoint.requests)
    endpoint.requests.clear()
    return calls


def tables(result):
    files = [*(result.release / "routing").iterdir(), result.release / "probes.parquet"]
    return {file.name: pq.read_table(file).to_pylist() for file in files}


def manifest(result):
    return json.loads((result.release / "manifest.json").read_text())


def rows(folder):
    with closing(sqlite3.connect(folder / "ledger.sqlite")) as database:
        return {key for (key,) in database.execute("SELECT key FROM calls")}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "seed").mkdir()
    entries = {name: depot_entry(f"{name}.json") for name in TOPICS}
    entries["till"] = depot_entry("${workspace}/till.json", workspace="seed")
    entries["rack"] = depot_entry("rack.json", reset=["true"])
    for name, topic in TOPICS.items():
        place = folder / "seed" if name == "till" else folder
        (place / f"{name}.json").write_text(json.dumps({"tools": {f"{topic}_of": tool(topic)}}))
    servers_file(folder, **entries)
    return folder


@pytest.fixture
def settings(settings, site):
    return settings | {
        "servers": str(site / "mcp.json"),
        "items": 8,
        "kinds": {"single": 7, "no_tool": 1},
        "limits": {"concurrency": CONCURRENCY, "rounds": 2},
        # So that a set-up has to reach the workers.
        "models": ROLES | {"panel": ["openai/small", "prod"]},
        "setups": {"prod": {"model": "openai/large", "params": {"max_tokens": 4096}}},
        "prices": {model: {"input": 0, "output": 10} for model in MODELS},
    }


@pytest.fixture
def alone(built_once, build, endpoint, site):
    """The build in one process, and the calls that it paid for."""
    if not built_once:
        built_once.update(result=build(ByPrompt(), out=site / "alone"), calls=paid(endpoint))
    return built_once["result"], built_once["calls"]


@pytest.fixture(scope="module")
def built_once():
    return {}


@pytest.fixture(scope="module")
def address():
    """A user's cluster. Its worker is a thread here, which spares seconds of imports."""
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        memory_limit=0,
        worker_dashboard_address="127.0.0.1:0",
        **loopback,
    ) as cluster:
        yield cluster.scheduler_address


def test_a_build_and_its_shards_are_recorded_on_the_user_s_prefect_server(
    alone, build, address, prefect_url
):
    def listed(what, name):
        found = httpx.post(f"{prefect_url}/{what}/filter", json={}, trust_env=False).json()
        return {each[name] for each in found}

    with temporary_settings({PREFECT_API_URL: prefect_url, PREFECT_LOGGING_TO_API_ENABLED: False}):
        result = build(ByPrompt(), dask={"address": address})
    assert tables(result) == tables(alone[0])
    assert "goldcall build" in listed("flows", "name")
    assert {"goldcall-funnel", "goldcall-cost"} <= listed("artifacts", "key")
    deadline = time.monotonic() + 30
    while not any(name.startswith("round 1: shard") for name in listed("task_runs", "name")):
        assert time.monotonic() < deadline
        time.sleep(0.2)


def stopping_at(opening):
    def progress(line):
        if line.startswith(opening):
            raise InputError("stopped")

    return progress


def nodes():
    children = psutil.Process().children()
    alive = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in alive if "goldcall.runtime.cluster.node" in child.cmdline()]


def test_a_local_cluster_that_loses_a_worker_gives_the_items_of_one_process(
    alone, build, endpoint, site, tmp_path
):
    said, started, listening, once = [], [], set(), threading.Lock()

    def kill_a_worker():
        if once.acquire(blocking=False):
            for node in nodes():
                started.extend([node, *node.children(recursive=True)])
                ports = (each for each in node.net_connections() if each.status == "LISTEN")
                listening.update(port.laddr.ip for port in ports)
            # One that has children is in the middle of a shard.
            workers = (node for node in nodes() if "goldcall.flows.worker" in node.cmdline())
            next(node for node in workers if node.children()).kill()

    def progress(line):
        said.append(line)
        if re.match(r"round 1: \d+ candidates", line):
            (site / "seed").rename(site / "elsewhere")
        elif line.startswith("assembling"):
            put_the_seed_back()

    def put_the_seed_back():
        if (site / "elsewhere").exists():
            (site / "elsewhere").rename(site / "seed")

    try:
        spread = build(ByPrompt(kill_a_worker), dask={"workers": 2}, progress=progress)
    finally:
        put_the_seed_back()
    result, calls = alone
    assert {item.server for item in spread.items} >= {"till", "rack"}
    assert tables(spread) == tables(result)
    assert spread.rejects == result.rejects
    assert rows(tmp_path / "out") >= rows(site / "alone")
    for part in ("config", "models"):
        assert manifest(spread)[part] == manifest(result)[part]
    assert "dask" not in manifest(spread)["config"]
    assert started and (paid(endpoint) - calls).total() <= worker.MOST_CALLS

    assert any(re.fullmatch(r"round 1: shards of up to \d on 2 workers", line) for line in said)
    assert sum(line.startswith("a worker was lost") for line in said) == 1
    assert [line for line in said if "stays" in line] == [
        "rack stays on the driver: its sessions share their state"
    ]
    assert listening == {"127.0.0.1"}
    _, alive = psutil.wait_procs(started, timeout=0.2)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


def test_a_build_resumes_on_dask_and_off_it_and_pays_nothing_twice(alone, build, endpoint, address):
    for dask, line in (({"address": address}, "round 2: "), ({}, "assembling")):
        with pytest.raises(InputError, match="stopped"):
            build(ByPrompt(), dask=dask, progress=stopping_at(line))
    resumed = build(ByPrompt(), dask={"address": address})
    result, calls = alone
    assert tables(resumed) == tables(result)
    assert paid(endpoint) == calls

    again = build(ByPrompt())
    assert (again.release, again.changed) == (resumed.release, False)
    assert not endpoint.requests


def test_the_driver_finishes_a_job_that_calls_a_server_which_stays(
    build, address, tmp_path, monkeypatch
):
    class Curious(ByPrompt):
        def refute(self, request):
            return [("shelf_of", {"product": "Anvil"})]

    sent, work = [], worker.work
    monkeypatch.setattr(
        worker, "work", lambda shard: sent.append((shard, work(shard))) or sent[-1][1]
    )
    spread = build(Curious(), items=2, kinds={"single": 1}, dask={"address": address})
    assert tables(spread) == tables(
        build(Curious(), items=2, kinds={"single": 1}, out=tmp_path / "alone")
    )
    shard, done = sent[0]
    assert {job.fault.detail for job in done.jobs} == {"rack does not run in this process"}
    assert "rack.json" not in str(shard.servers)


def test_a_shard_stops_at_its_most_calls_and_the_next_goes_on_from_its_rows(
    alone, build, endpoint, address, monkeypatch
):
    monkeypatch.setattr(worker, "MOST_CALLS", 15)
    made, work = [], worker.work
    monkeypatch.setattr(worker, "work", lambda shard: made.append(done := work(shard)) or done)

    assert tables(build(ByPrompt(), dask={"address": address})) == tables(alone[0])

    # Only a question that two running shards share is paid twice.
    twice = (asked := paid(endpoint)) - alone[1]
    assert asked.keys() == alone[1].keys() and twice.total() < asked.total() / 10
    calls = [sum(row[1] == "model" for row in done.rows) for done in made]
    assert max(calls) == 15 and len(calls) > 2


def test_the_slice_of_a_shard_that_never_came_back_counts_as_spent(
    build, address, settings, tmp_path, monkeypatch
):
    def killed(shard):
        raise RuntimeError

    settings["limits"]["spend_usd"] = 50
    with monkeypatch.context() as patch, pytest.raises(GoldcallError, match="worker failed"):
        patch.setattr(worker, "work", killed)
        build(ByPrompt(), dask={"address": address})

    with open_ledger(tmp_path / "out") as ledger:
        assert ledger.spent_usd() == pytest.approx(50)


def test_shards_keep_the_cap_and_the_driver_spends_what_their_slices_could_not(
    alone, build, endpoint, address, settings, monkeypatch
):
    monkeypatch.setattr(shards, "MOST_JOBS", 2)
    # Each call then costs the most that it can, so the cap is a number of calls.
    endpoint.tokens, call_usd = (100, 4096), 4096 * 10 / 1e6
    short = alone[1].total() - 10
    settings["limits"]["spend_usd"] = (short + 0.5) * call_usd
    assert build(ByPrompt(), dask={"address": address}).stop == "budget"
    assert paid(endpoint).total() == short


def test_a_server_that_differs_on_a_worker_stays_on_the_driver(build, address, site, tmp_path):
    said, file = [], tmp_path / "scale.json"
    file.write_text((site / "scale.json").read_text())

    def progress(line):
        said.append(line)
        if re.match(r"round 1: \d+ candidates", line):
            file.write_text(file.read_text().replace("The weight.", "The weight, in stones."))

    servers = servers_file(tmp_path, scale=depot_entry("scale.json"))
    made = build(ByPrompt(), servers=servers, items=1, dask={"address": address}, progress=progress)
    assert "scale stays on the driver: on a worker it differs in its tools" in said
    assert made.items


async def test_keys_and_writes_that_cannot_be_undone_never_leave_the_driver(
    site, tmp_path, monkeypatch
):
    monkeypatch.setenv("SCALE_TOKEN", "from-the-environment")
    scale = str(site / "scale.json")
    servers = servers_file(
        tmp_path,
        named=depot_entry(scale) | {"env": {"TOKEN": "${SCALE_TOKEN}"}},
        spelt=depot_entry(scale) | {"env": {"TOKEN": "written-in-the-file"}},
        writes=depot_entry(scale, writes=["weight_of"], allow=["weight_of"]),
    )
    async with crawled(servers) as (shop, found):
        why = {name: why_it_stays(server, shop.servers) for name, server in found.items()}
    assert why["named"] == ""
    assert "spells out a key" in why["spelt"]
    assert "cannot be undone" in why["writes"]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"dask": {"workers": 2, "address": "127.0.0.1:8786"}}, "Keep one"),
        ({"dask": {"address": "the cluster"}}, "dask.address"),
        ({"dask": {"workers": 2}, "batch": True}, "Leave out dask or batch"),
        ({"dask": {"workers": 2}, "models": {}}, "behind an API"),
    ],
)
def test_what_cannot_run_on_dask_is_refused_before_any_call(wrong, message, build, endpoint):
    with pytest.raises(InputError, match=message):
        build(ByPrompt(), **wrong)
    assert not endpoint.requests


def test_an_address_with_no_scheduler_is_refused(build, endpoint, monkeypatch):
    monkeypatch.setattr("goldcall.flows.cluster.CONNECT_SECONDS", 0.3)
    with pytest.raises(InputError, match="no Dask scheduler answers"):
        build(ByPrompt(), dask={"address": f"127.0.0.1:{endpoint.server_port}"})


def test_the_slices_add_up_to_the_limits():
    draw = random.Random(9)
    for _ in range(100):
        concurrency = draw.randint(1, 64)
        lanes = min(draw.randint(1, 12), concurrency)
        rates = {"openai/a": {"tokens_per_minute": 9000}}
        config = Config(limits={"concurrency": concurrency}, rates=rates)
        shares = slices.calls_in_flight(concurrency, lanes)
        parts = [slices.sliced(config, calls, None, None) for calls in shares]
        assert min(shares) >= 1
        assert sum(part.limits.concurrency for part in parts) == concurrency
        assert sum(p.rates["openai/a"].tokens_per_minute for p in parts) == pytest.approx(9000)
