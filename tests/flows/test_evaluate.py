"""`eval` and `score`, with scripted models behind LiteLLM."""

import json
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from doubles.batch import serve, waiting
from doubles.endpoint import Refusal
from doubles.script import Script
from doubles.setups import GOLDCALL, HERE

import goldcall
from goldcall.cli import main

REAL_TOOLS = HERE.parents[2] / "shared" / "data" / "real-tool-lists.jsonl"
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [
    {"name": "tide_table", "description": "High and low tide in a port.", "inputSchema": CITY},
    {"name": "harbour_dues", "description": "What a berth costs in a port.", "inputSchema": CITY},
]
PORTS = ["Oslo", "Lima", "Perth", "New York"]
ITEMS = [
    *(
        {
            "id": port,
            "request": f"When is high water in {port}?",
            "gold": [{"tool": "tide_table", "arguments": {"city": port}}],
            "tools": TOOLS,
        }
        for port in PORTS
    ),
    {"id": "why", "request": "Why are there two tides a day?", "gold": [], "tools": TOOLS},
]


def written(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written("items.jsonl", ITEMS)
    Path("goldcall.yaml").write_text("limits: {retries: 0}")


@pytest.fixture
def evaluate(endpoint):
    def run(script, model="openai/good", **options):
        endpoint.answer = script
        endpoint.requests.clear()
        return goldcall.evaluate("items.jsonl", model, config="goldcall.yaml", **options)

    return run


def rows(evaluation, *columns):
    found = [row for row in evaluation.results.to_pylist() if not row["baseline"]]
    return [tuple(row[name] for name in columns) for row in found]


def sailor(body):
    system, request = body["messages"][0]["content"], body["messages"][-1]["content"]
    port = next((port for port in PORTS if port in request), None)
    if "response_format" in body:
        return Script()(body)
    if port is None or not ("tools" in body or "tide_table" in system):
        return "A table of the tides in a port."
    city = {"New York": "NYC", "Lima": "Cusco"}.get(port, port) if body["model"] == "weak" else port
    if "tools" in body:
        return [("tide_table", {"city": city})]
    return {"calls": [{"tool": "tide_table", "arguments": {"city": city}}]}


def test_two_models_are_scored_side_by_side_with_their_cost(evaluate):
    evaluation = evaluate(sailor, ["openai/good", "openai/weak"])
    assert [outcome for (outcome,) in rows(evaluation, "outcome")] == [
        *["pass"] * 5,
        *("pass", "fail", "pass", "undecided", "pass"),
    ]
    assert set(rows(evaluation, "input_tokens", "mode", "offered")) == {(100, "native", 2)}
    assert all(seconds > 0 for (seconds,) in rows(evaluation, "seconds"))
    query = "SELECT model, value FROM metrics WHERE metric = 'accuracy' AND dimension = 'all'"
    assert dict(goldcall.sql(query, "out/eval").values) == {
        "openai/good": 1,
        "openai/weak": 0.6,
        "never call": 0.2,
        "always call": 0,
        "nearest tool": 0,
    }
    assert "openai/weak" in Path("out/eval/report.html").read_text()


def test_judges_settle_what_code_cannot_once_they_have_qualified(evaluate):
    class Judges(Script):
        def __call__(self, body):
            self.model = body["model"]
            return super().__call__(body) if "response_format" in body else sailor(body)

    def script(body):
        judge = Judges()
        judge.judge = lambda prompt: body["model"] == "kind"
        if body["model"] == "careless":
            return {"reason": "fine", "correct": True}
        return judge(body)

    evaluation = evaluate(script, "openai/weak", judge=["openai/kind", "openai/stern"])
    assert rows(evaluation, "id", "outcome", "second_outcome", "settled_by")[1:4] == [
        ("Lima", "fail", "fail", "code"),
        ("Perth", "pass", "pass", "code"),
        ("New York", "pass", "fail", "judge"),
    ]
    evaluation = evaluate(script, "openai/weak", judge="openai/careless")
    assert ("New York", "undecided") in rows(evaluation, "id", "outcome")
    assert "has no vote" in " ".join(evaluation.notes)


def test_a_429_and_an_overflow_are_no_wrong_answers(evaluate, endpoint):
    def troubled(body):
        request = body["messages"][-1]["content"]
        if "Lima" in request:
            return Refusal(400, "This model's maximum context length is 8192 tokens.")
        return Refusal(429) if "Oslo" in request else sailor(body)

    evaluation = evaluate(troubled)
    assert rows(evaluation, "outcome")[:3] == [("unanswered",), ("overflow",), ("pass",)]
    overall = evaluation.metrics.to_pandas().query("dimension == 'all' and metric == 'accuracy'")
    assert overall.set_index("model").loc["openai/good", ["value", "n"]].tolist() == [1, 3]
    assert set(rows(evaluate(sailor), "outcome")) == {("pass",)}
    assert len(endpoint.requests) == 2


@pytest.mark.skipif(not REAL_TOOLS.exists(), reason="the real tool lists are not here")
def test_pools_past_a_providers_limit_go_through_the_prompt(evaluate):
    def limited(body):
        if len(body.get("tools", [])) > 128:
            return Refusal(400, "Invalid 'tools': array too long. Expected maximum length 128.")
        return sailor(body)

    evaluation = evaluate(limited, mount=[10, 100, 1000], distractors=REAL_TOOLS)
    assert set(rows(evaluation, "mount", "offered", "mode", "outcome")) == {
        ("10", 10, "native", "pass"),
        ("100", 100, "native", "pass"),
        ("1000", 1000, "prompt", "pass"),
    }
    assert "through the prompt" in " ".join(evaluation.notes)


def test_the_prompt_can_be_forced_and_retrieval_pays_for_its_own_call(evaluate, endpoint):
    evaluation = evaluate(sailor, mount="oracle,retrieval", through_prompt=True)
    assert not any("tools" in body for body in endpoint.requests)
    assert set(rows(evaluation, "mount", "mode", "outcome", "input_tokens")) == {
        ("oracle", "prompt", "pass", 100),
        ("retrieval", "prompt", "pass", 200),
    }


def test_a_killed_eval_resumes_and_pays_for_no_answer_twice(
    evaluate, endpoint, prefect_url, monkeypatch
):
    third, killed = threading.Event(), threading.Event()

    def stalling(body):
        if len(endpoint.requests) == 3:
            third.set()
            killed.wait(60)
        return sailor(body)

    endpoint.answer = stalling
    Path("goldcall.yaml").write_text("limits: {concurrency: 1}")
    monkeypatch.setenv("PREFECT_API_URL", prefect_url)
    with subprocess.Popen([*GOLDCALL, "eval", "items.jsonl", "--model", "openai/good"]) as command:
        assert third.wait(120)
        command.send_signal(signal.SIGKILL)
    killed.set()
    assert set(rows(evaluate(sailor), "outcome")) == {("pass",)}
    assert len(endpoint.requests) == 3


def calls(id_, city):
    return {"id": id_, "calls": [{"tool": "tide_table", "arguments": {"city": city}}]}


def test_score_reports_missing_duplicate_and_unknown_ids_in_any_order(capsys):
    predictions = [
        calls("Oslo", "Oslo"),
        calls("Oslo", "Oslo"),
        calls("Lima", "Lima"),
        calls("Lima", "Cusco"),
        {"id": "New York", "text": "[tide_table(city='NYC')]"},
        {"id": "why", "message": {"role": "assistant", "content": "The moon."}},
        calls("Atlantis", "Atlantis"),
    ]
    shown = []
    for given in (predictions, predictions[::-1]):
        assert main(["score", "items.jsonl", written("mine.jsonl", given), "--json"]) == 0
        shown.append(capsys.readouterr())
    assert shown[0] == shown[1]
    verdicts = map(json.loads, shown[0].out.splitlines())
    assert {v["id"]: (v["verdict"], *(e["kind"] for e in v["errors"])) for v in verdicts} == {
        "Oslo": ("pass",),
        "Lima": ("fail", "duplicate_prediction"),
        "Perth": ("fail", "no_prediction"),
        "New York": ("undecided", "needs_judge"),
        "why": ("pass",),
    }
    assert "ignored: Atlantis" in shown[0].err
    assert not Path("out").exists()


def test_score_needs_no_description_of_the_tools():
    written("bare.jsonl", [item | {"tools": []} for item in ITEMS[:2]])
    evaluation = goldcall.score("bare.jsonl", written("p.jsonl", [calls(p, "Oslo") for p in PORTS]))
    assert rows(evaluation, "outcome") == [("pass",), ("fail",)]


def test_gold_that_names_a_tool_which_the_item_lacks_is_refused():
    written("odd.jsonl", [ITEMS[0] | {"tools": TOOLS[1:]}])
    with pytest.raises(goldcall.InputError, match="item 'Oslo': its gold calls tide_table"):
        goldcall.score("odd.jsonl", written("p.jsonl", [calls("Oslo", "Oslo")]))


def test_a_batch_eval_takes_one_trip(evaluate, endpoint):
    assert set(rows(evaluate(None, batch=True), "outcome")) == {("unanswered",)}
    serve(Path("out/eval"), waiting(Path("out/eval")), sailor)
    assert set(rows(evaluate(None, batch=True), "outcome", "seconds")) == {("pass", None)}
    assert endpoint.requests == []


def test_set_ups_are_compared_under_their_names_and_a_changed_one_is_asked_again(
    evaluate, endpoint
):
    def obedient(body):
        if "temperature" in body and body["model"] == "new":
            return Refusal(400, "`temperature` is deprecated for this model.")
        return "No." if body["messages"][0]["content"] == "Call nothing." else sailor(body)

    setups = {"prod": {"model": "openai/new", "system_file": "prod.txt"}}
    Path("goldcall.yaml").write_text(json.dumps({"setups": setups}))
    for system, passes in (("Call nothing.", 1), ("Help.", 5)):
        Path("prod.txt").write_text(system)
        result = evaluate(obedient, ["prod", "openai/good"])
        found = rows(result, "model", "outcome")
        assert (found.count(("prod", "pass")), found.count(("openai/good", "pass"))) == (passes, 5)
        assert "prod does not take temperature, so it ran with its own default." in result.notes
    assert {body["model"] for body in endpoint.requests} == {"new"}
