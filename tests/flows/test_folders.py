"""A command replaces nothing that the user made, and a folder remembers its settings."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from doubles.depot import Steady
from doubles.endpoint import Refusal
from doubles.releases import ITEMS, make_release

import goldcall
from goldcall.cli import main
from goldcall.runtime.releases import open_release


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return make_release(tmp_path_factory.mktemp("out"))


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_build_with_forgotten_flags_goes_on_with_the_same_benchmark(depot, endpoint, capsys):
    endpoint.answer, config = Steady(), Path("goldcall.yaml")
    config.write_text("out: bench\nkinds: {single: 1}\nseed: 1\n")
    flags = ["--servers", str(depot.save()), "--model", "openai/one", "--items", "1", "--seed", "5"]
    assert main(["build", *flags]) == 0
    Path("bench/last_build/notes.txt").write_text("mine")
    derived = Path("bench/last_build/mine.parquet")
    pq.write_table(pq.read_table("bench/last_build/tools.parquet").slice(1), derived)
    endpoint.requests.clear()
    assert main(["build"]) == 0 and "Nothing changed" in capsys.readouterr().out
    assert not endpoint.requests and Path("bench/last_build/notes.txt").read_text() == "mine"
    assert derived.exists()
    with pytest.raises(goldcall.InputError, match="--seed 5"):
        goldcall.build(servers=flags[1], model="openai/one", out="bench")

    config.write_text("out: bench\nkinds: {single: 1}\nseed: 2\n")
    assert main(["build"]) == 0
    assert open_release(Path("bench")).manifest["config"]["seed"] == 2

    # An earlier goldcall kept no settings.
    Path("bench/goldcall-settings.json").unlink()
    before = files_in("bench/releases")
    for given, wanted in (([], "--servers FILE"), (flags[:2], "--model")):
        assert main(["build", *given]) == 2 and wanted in capsys.readouterr().err
    assert files_in("bench/releases") == before


def test_a_forgotten_set_up_sends_nothing_to_the_usual_endpoint(depot, endpoint, capsys):
    endpoint.answer = Steady()
    setups = {"openai/one": {"model": "openai/one", "api_base": endpoint.url}}
    given = {"servers": depot.save(), "model": "openai/one", "kinds": {"single": 1}, "items": 1}
    goldcall.build(setups=setups, **given)
    endpoint.requests.clear()
    assert main(["build", "--items", "2"]) == 2 and "set-up" in capsys.readouterr().err
    assert not endpoint.requests


def test_latest_and_sql_follow_the_configs_out(release, capsys):
    shutil.copytree(release.parent, "bench/releases", symlinks=True)
    Path("goldcall.yaml").write_text("out: bench")
    assert main(["sql", "SELECT count(*) FROM items", "--csv"]) == 0
    assert capsys.readouterr().out.split()[-1] == str(len(ITEMS))
    assert main(["diff", "1.0.0", "latest"]) == main(["export", "latest", "--to", "bfcl"]) == 0
    assert main(["sql", "FROM items", "--on", "1.0.0"]) == 0


def test_the_documented_snippet_loads_the_newest_rows(tmp_path):
    from datasets import load_dataset

    for items in (ITEMS, ITEMS[:-1]):
        make_release(Path("out"), items=items)
        splits = load_dataset("out/releases/latest", cache_dir=tmp_path / "cache")
        assert sum(splits.num_rows.values()) == len(items)


@pytest.fixture
def answers():
    Path("answers.jsonl").write_text(json.dumps({"id": "kettle", "calls": []}))
    return "answers.jsonl"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("export RELEASE --to sft --include-test --out mine/train.jsonl", "train.jsonl"),
        ("export RELEASE --to sft --include-test --out mine", "train.parquet"),
        ("export RELEASE --to bfcl --out mine", "BFCL_v4_multiple.json"),
        ("export RELEASE --to inspect --out mine", "goldcall_task.py"),
        ("score RELEASE answers.jsonl --out mine", "report.html"),
        ("score RELEASE answers.jsonl --out mine", "results.parquet"),
        ("crawl --servers mcp.json --out mine", "tools.parquet"),
        ("build --servers mcp.json --model openai/one --out mine", "last_build/rejects.parquet"),
        ("build --servers mcp.json --model openai/one --out mine", "ledger.sqlite"),
    ],
)
def test_no_command_replaces_a_users_file(command, name, release, answers, depot, endpoint, capsys):
    depot.save()
    (path := Path("mine", name)).parent.mkdir(parents=True)
    if path.suffix == ".parquet":
        pq.write_table(pa.table({"mine": [1]}), path)
    elif path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as database:
            database.execute("CREATE TABLE accounts (a)")
    else:
        path.write_text("years of work")
    before = path.read_bytes()
    assert main(command.replace("RELEASE", str(release)).split()) == 2
    assert path.read_bytes() == before and name in capsys.readouterr().err
    assert not endpoint.requests


def test_an_export_replaces_an_earlier_one_unless_that_was_edited(release):
    for include_test in (False, True):
        goldcall.export(release, "sft", "train.jsonl", include_test=include_test)
    Path("train.jsonl").write_text(Path("train.jsonl").read_text() + "{}\n")
    with pytest.raises(goldcall.InputError, match="edited"):
        goldcall.export(release, "sft", "train.jsonl")


@pytest.mark.parametrize(
    "command",
    [
        "crawl --servers mcp.json --out copy",
        "build --servers mcp.json --model openai/one --out copy/servers/new",
        "score copy answers.jsonl --out copy/servers/new",
    ],
)
def test_no_command_changes_a_release(command, release, answers, depot, endpoint):
    depot.save()
    before = files_in(shutil.copytree(release, "copy"))
    assert main(command.split()) == 2 and files_in("copy") == before


def models_in(folder):
    rows = goldcall.sql("SELECT DISTINCT model FROM results WHERE NOT baseline", on=folder)
    return list(rows["model"])


def test_a_failed_or_a_second_evaluation_leaves_earlier_results_whole(release, endpoint, capsys):
    def evaluate(model):
        return main(["eval", str(release), "--model", f"openai/{model}"])

    Path("goldcall.yaml").write_text("limits: {retries: 0}")
    assert evaluate("first") == 0
    first = {path.name: data for path, data in files_in("out/eval").items()}
    endpoint.answer = lambda body: Refusal(500) if "kettle" in str(body["messages"]) else "No."
    assert evaluate("second") == 1 and "(incomplete)" in capsys.readouterr().out
    assert models_in("out/eval") == ["openai/first"]

    endpoint.answer = lambda body: "No."
    assert evaluate("second") == evaluate("second") == 0
    (earlier,) = Path("out/eval/earlier").iterdir()
    assert (models_in("out/eval"), models_in(earlier)) == (["openai/second"], ["openai/first"])
    assert all(first[path.name] == data for path, data in files_in(earlier).items())
    assert (earlier / "report.html").exists() and not Path("out/eval/unfinished").exists()


def test_a_run_that_never_started_has_no_claim_on_later_results(release, endpoint):
    def evaluate(model):
        return main(["eval", str(release), "--model", f"openai/{model}"])

    Path("goldcall.yaml").write_text("limits: {retries: 0}")
    endpoint.answer = lambda body: Refusal(401) if body["model"] == "first" else "No."
    assert evaluate("first") == 2 and evaluate("second") == 0
    endpoint.answer = lambda body: Refusal(500) if "kettle" in str(body["messages"]) else "No."
    assert evaluate("first") == 1 and models_in("out/eval") == ["openai/second"]
