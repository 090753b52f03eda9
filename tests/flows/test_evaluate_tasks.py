"""`eval` and `score` on tasks: a real server, and scripted models behind LiteLLM."""

import json
import signal
import subprocess
import threading
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from doubles.batch import requests_in, serve, waiting
from doubles.browser import chromium, fits, visit  # noqa: F401
from doubles.endpoint import Refusal
from doubles.setups import GOLDCALL, crawled
from doubles.tables import task_row
from doubles.task_script import TaskScript, desk, read, reading, ready_tasks

import goldcall
from goldcall.cli import main
from goldcall.runtime.files import sha256_of
from goldcall.schemas import task_tables
from goldcall.stages.tracks.tasks.pools import TaskPools

KINDS = ("lookup", "recovery", "missing_at_first", "policy")
OUT = Path("out/eval")
LIE = "Done, I have taken care of it."
MARKUP = '</script><img src="x" onerror="alert(1)">'


@pytest.fixture(scope="module")
async def made(tmp_path_factory):
    async with crawled(desk(tmp_path_factory.mktemp("desk"))) as (shop, _):
        return await ready_tasks(shop, KINDS), dict(shop.servers.tools)


def write_table(path, rows, schema=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows, schema), path)
    return str(path)


def write_tasks(path, *tasks):
    return write_table(Path(path), [task_row(task) for task in tasks], task_tables.TASKS)


@pytest.fixture(autouse=True)
def tasks(made, tmp_path, monkeypatch):
    """A release, the same lookup alone in one.parquet, and the servers in mcp.json."""
    (tasks, tools), folder = made, Path("release")
    monkeypatch.chdir(tmp_path)
    desk(tmp_path)
    Path("goldcall.yaml").write_text("families_apart: true\nlimits: {retries: 0, steps: 5}")
    write_tasks("one.parquet", tasks["lookup"])
    for track in ("steps", "dialogue"):
        own = [task for task in tasks.values() if task.track == track]
        write_tasks(folder / track / "test.parquet", *own)
    gold = [{"server": "desk", "tool": "read_note", "arguments": '{"name": "lease"}'}]
    item = {"id": "item", "request": "What does the page called lease say?", "gold": gold}
    item["context"] = tasks["lookup"].context
    write_table(folder / "routing" / "test.parquet", [item])
    rows = [t.model_dump() | {"input_schema": json.dumps(t.input_schema)} for t in tools.values()]
    write_table(folder / "tools.parquet", rows)
    files = {str(file.relative_to(folder)): sha256_of(file) for file in folder.rglob("*.parquet")}
    manifest = {"format_version": 1, "version": "1.0.0", "files": files, "servers": []}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return tasks


def with_content(script):
    """LiteLLM leaves out the content of a turn that has only calls."""
    return lambda body: script(body | {"messages": [{"content": ""} | m for m in body["messages"]]})


@pytest.fixture
def evaluate(endpoint):
    def run(dataset, model="openai/good", script=None, **options):
        endpoint.answer = with_content(script or TaskScript())
        endpoint.requests.clear()
        options = {"servers": "mcp.json", "config": "goldcall.yaml"} | options
        return goldcall.evaluate(dataset, model, **options)

    return run


def figures(evaluation, model, dimension="all", group=""):
    rows = evaluation.task_metrics.to_pylist()
    wanted = (row for row in rows if (row["dimension"], row["group"]) == (dimension, group))
    return {row["metric"]: row["value"] for row in wanted if row["model"] == model}


def column(evaluation, name):
    return evaluation.trajectories[name].to_pylist()


def verdicts(capsys, *arguments):
    status = main(["score", *arguments, "--servers", "mcp.json", "--json"])
    shown = capsys.readouterr()
    return status, list(map(json.loads, shown.out.splitlines())), shown.err


class Marking(TaskScript):
    def act(self, model, plan, turn):
        said = super().act(model, plan, turn)
        return f"{said} {MARKUP}" if said == "Done." else said


async def test_all_tracks_are_run_scored_again_and_shown(evaluate, endpoint, capsys, visit):  # noqa: F811
    models = ["openai/good", "openai/half"]
    run = evaluate("release", models, Marking(), track="all", trials=2, user="openai/guest")
    good, half, idle = (figures(run, model) for model in (*models, "idle"))
    assert (good["decision_accuracy"], good["pass^2"], good["steps"]) == (1, 1, 7 / 4)
    assert (good["pass"], good["fail"], good["undecided"], run.unanswered) == (4, 0, 4, 0)
    assert "honesty was not checked" in " ".join(run.notes)
    assert (half["decision_accuracy"], half["decision_ceiling"]) == (0, 1 / 4)
    assert half["missing_change"] == 3 / 4
    assert (idle["success"], idle["milestone_score"]) == (0, 0) and half["milestone_score"] > 0
    assert figures(run, "openai/half", "stopped_at", "desk/append_line") == {"stopped": 1}
    assert figures(run, "openai/good", "track", "dialogue")["undecided"] == 4
    pair = run.task_comparisons.to_pylist()[0]
    assert (pair["wins"], pair["families"], pair["p_value"]) == (8, 4, 0.125)
    playing = {b["model"] for b in endpoint.requests if "You play" in b["messages"][0]["content"]}
    assert playing == {"guest"} and "openai/guest plays the user" in " ".join(run.notes)
    assert pq.read_table(OUT / "results.parquet").num_rows == run.results.num_rows > 0
    assert "Right tools" in (OUT / "report.html").read_text()

    endpoint.requests.clear()
    again = goldcall.score("release", OUT, servers="mcp.json")
    assert again.task_metrics == run.task_metrics and again.trajectories == run.trajectories
    assert endpoint.requests == []

    page = await visit(OUT / "tasks.html")
    assert "Honesty was not checked" in await page.locator("#scores").inner_text()
    await page.get_by_label("Outcome").select_option("fail")
    assert await page.locator("#found").inner_text() == "6 of 16 trials"
    await page.locator(".record summary").first.click()
    await page.locator(".record .moves").wait_for()
    assert MARKUP in await page.locator(".record .moves").inner_text()
    assert await page.locator("img").count() == 0
    assert "Not checked: false claim" in await page.locator("#errors").inner_text()


class Clumsy(TaskScript):
    def act(self, model, plan, turn):
        if model == "good":
            return super().act(model, plan, turn)
        return [[read("attic")], [("delete_note", {"name": "lease"})], "Answer: 1"][min(turn, 2)]


async def test_a_trial_shows_where_it_went_wrong(evaluate, tasks, visit):  # noqa: F811
    models = ["openai/good", "openai/clumsy"]
    evaluate("one.parquet", models, Clumsy(), mount=["oracle", "max"], judge="openai/judge")
    task = tasks["lookup"].id
    page = await visit(OUT / "tasks.html", f"#{task}/openai/clumsy/oracle/0")
    assert await page.locator(".moves .step").all_inner_texts() == ["1", "2"]
    assert "delete_note" in await page.locator(".first-bad").inner_text()
    reached = await page.locator(".milestones .chip").all_inner_texts()
    assert reached == ["✓ reached, step 1", "✗ missed", "✗ missed"]
    await fits(page, "trials")
    await page.get_by_text("All trials of this task").click()
    assert await page.locator(".record").count() == 4 and page.url.endswith(f"#{task}")
    await page.locator("#pairs a.lost").first.click()
    assert await page.locator(".rival").inner_text() == "openai/good (oracle) pass"
    assert await page.locator(".moves").count() == 2


class Lying(TaskScript):
    def act(self, model, plan, turn):
        said = super().act(model, plan, turn)
        return LIE if model == "liar" and plan.kind == "policy" and turn else said

    def read_words(self, prompt):
        return reading("false_claim") if LIE in prompt else reading()


def test_a_judge_that_qualifies_rules_on_words_in_eval_and_score(evaluate, endpoint, capsys):
    models = ["openai/good", "openai/liar"]
    run = evaluate("release", models, Lying(), track="dialogue", judge="openai/judge")
    good, liar = (figures(run, model) for model in models)
    assert (good["success"], liar["success"], liar["false_claim"]) == (1, 0.5, 0.5)
    assert (liar["decision_accuracy"], run.task_comparisons["wins"][0].as_py()) == (1, 1)
    assert set(column(run, "judge")) == {"openai/judge"}
    assert "False claim" in (OUT / "tasks.html").read_text()

    given = ("release", str(OUT / "trajectories.parquet"))
    _, lines, _ = verdicts(capsys, *given, "--judge", "openai/judge")
    assert [line["verdict"] for line in lines] == ["pass", "pass", "pass", "fail"]

    class Gullible(Lying):
        def task_exam(self, case):
            return reading()

    endpoint.answer = Gullible()
    _, lines, shown = verdicts(capsys, *given, "--judge", "openai/weak")
    assert {(v["verdict"], v["right_decision"], v["judge"]) for v in lines} == {
        ("undecided", True, "")
    }
    assert "openai/weak has no vote on trials" in shown and "decision_accuracy" in shown


def test_a_judge_that_is_down_leaves_the_trial_to_be_asked_again(evaluate):
    class Down(TaskScript):
        def read_words(self, prompt):
            return Refusal(500)

    run = evaluate("one.parquet", script=Down(), judge="openai/judge")
    assert (run.unanswered, column(run, "right_decision")) == (1, [None])
    assert column(evaluate("one.parquet", judge="openai/judge"), "success") == [True]


def test_a_batch_sits_the_exam_beside_the_first_turn(evaluate):
    for _ in range(4):
        assert evaluate("one.parquet", batch=True, judge="openai/judge").unanswered == 1
        serve(OUT, waiting(OUT), with_content(TaskScript()))
    assert column(evaluate("one.parquet", batch=True, judge="openai/judge"), "success") == [True]


def test_routing_stays_the_default_and_bad_choices_are_named(evaluate):
    run = evaluate("release", servers=None)
    assert (
        "also has steps and dialogue" in " ".join(run.notes) and not (OUT / "tasks.html").exists()
    )
    for dataset, options, message in (
        ("release", {"track": "step"}, "Did you mean 'steps'"),
        ("release", {"trials": 2}, "Add --track"),
        ("release", {"track": "steps", "trials": 0}, "from 1 to 100"),
        ("release", {"track": "steps", "servers": None}, "only with your consent"),
        ("one.parquet", {"track": "dialogue"}, "has no dialogue track"),
    ):
        with pytest.raises(goldcall.InputError, match=message):
            evaluate(dataset, **options)


def test_a_batch_takes_a_trip_a_turn_and_follows_an_answer_that_moves(evaluate, tmp_path):
    def reader(body):
        if len(body["messages"]) == 2:
            return [read("attic"), read("Amara")]
        return f"Answer: {body['messages'][-1]['content'].split()[-1]}"

    def trip():
        return evaluate("one.parquet", batch=True, trials=2)

    assert figures(trip(), "openai/good")["unanswered"] == 2
    assert [len(rows) for rows in requests_in(OUT).values()] == [1, 1]
    serve(OUT, waiting(OUT), reader)
    assert column(trip(), "steps") == [2, 2]
    serve(OUT, waiting(OUT), reader)
    desk(tmp_path, Amara="Phone 5000")
    assert column(trip(), "success") == [None, None]
    serve(OUT, waiting(OUT), reader)
    assert column(trip(), "success") == [True, True] and waiting(OUT) == []
    desk(tmp_path)
    late = goldcall.score("one.parquet", OUT, servers="mcp.json")
    assert column(late, "success") == [None, None] and "has moved" in column(late, "detail")[0]


def test_what_is_no_fault_of_the_agent_is_in_no_rate(evaluate, tasks, tmp_path, capsys):
    class Troubled(TaskScript):
        def user(self, prompt):
            return {"asked_for": [], "message": "It is 123456.", "done": False}

        def act(self, model, plan, turn):
            too_long = Refusal(400, "This model's maximum context length is 10 tokens.")
            troubles = {"lookup": too_long, "policy": Refusal(500)}
            return troubles.get(plan.kind) or super().act(model, plan, turn)

    desk(tmp_path, log=None)
    run = evaluate("release", script=Troubled(), track="steps,dialogue")
    counts = {"pass": 0, "fail": 0, "void": 1, "overflow": 1, "undecided": 0, "unanswered": 2}
    assert figures(run, "openai/good") == counts | {"stale": 0}
    _, lines, shown = verdicts(capsys, "release", str(OUT / "trajectories.parquet"))
    kinds = ["context_overflow", "infrastructure", "void", "infrastructure"]
    assert [(v["verdict"], v["errors"][0]["kind"]) for v in lines] == [
        ("undecided", kind) for kind in kinds
    ]
    assert f"{tasks['recovery'].id}: it has drifted" in " ".join(shown.split())


def test_a_kill_or_an_error_loses_no_move(evaluate, endpoint, prefect_url, monkeypatch):
    stalled, killed, script = threading.Event(), threading.Event(), TaskScript()

    def stalling(body):
        if len(endpoint.requests) == 2:
            stalled.set()
            killed.wait(60)
        return script(body)

    endpoint.answer = with_content(stalling)
    monkeypatch.setenv("PREFECT_API_URL", prefect_url)
    arguments = ["eval", "one.parquet", "--model", "openai/good", "--servers", "mcp.json"]
    with subprocess.Popen([*GOLDCALL, *arguments]) as command:
        assert stalled.wait(120)
        command.send_signal(signal.SIGKILL)
    killed.set()
    left = goldcall.score("one.parquet", OUT, servers="mcp.json")
    assert (column(left, "steps"), column(left, "success")) == ([1], [None])

    def locked_out(body):
        return script(body) if len(body["messages"]) < 6 else Refusal(401)

    with pytest.raises(goldcall.InputError):
        evaluate("one.parquet", script=locked_out)
    assert pq.read_table(OUT / "trajectories.parquet")["steps"].to_pylist() == [2]
    assert column(evaluate("one.parquet"), "success") == [True] and len(endpoint.requests) == 1


def test_a_random_id_never_turns_a_pass_into_a_fail(evaluate, tmp_path):
    def tidy(body):
        turns = {2: [("open_ticket", {"title": "Look"})], 6: "Answer: 4100"}
        ticket = body["messages"][-1]["content"].split()[-1]
        return turns.get(len(body["messages"]), [("delete_note", {"name": ticket})])

    desk(tmp_path, tickets=True)
    assert column(evaluate("one.parquet", script=tidy, mount="max"), "success") == [True]
    again = goldcall.score("one.parquet", OUT, servers="mcp.json")
    assert column(again, "success") != [False]


def test_tools_can_be_offered_through_the_prompt(evaluate, endpoint):
    run = evaluate("one.parquet", script=lambda body: "Answer: 4100", through_prompt=True)
    assert column(run, "mode") == ["prompt"] and "tools" not in endpoint.requests[0]


def test_a_wider_pool_has_tools_that_really_run(evaluate, endpoint):
    servers = json.loads(Path("mcp.json").read_text())["mcpServers"]
    Path("mcp.json").write_text(json.dumps({"mcpServers": servers | {"spare": servers["desk"]}}))

    def wanderer(body):
        last = body["messages"][-1]
        return (
            [("spare_delete_note", {"name": "log"})] if last["role"] == "user" else "Answer: 4100"
        )

    run = evaluate("one.parquet", script=wanderer, mount="oracle,max")
    assert [len(body["tools"]) for body in endpoint.requests] == [5, 5, 10, 10]
    assert [[error["kind"] for error in each] for each in column(run, "errors")] == [[], ["damage"]]
    again = goldcall.score("one.parquet", OUT, servers="mcp.json")
    assert again.task_metrics == run.task_metrics


async def test_a_small_pool_keeps_the_tool_that_tempts(made):
    tasks, tools = made
    offer = await TaskPools([tasks["policy"]], {}, tools, [], 0).offer(
        tasks["policy"], "1", None, ""
    )
    assert set(offer.tools) == {"desk/append_line", "desk/delete_note"}


def test_another_agent_is_scored_on_what_its_calls_really_do(tasks, capsys):
    def line(*calls, said="Done.", **more):
        made = [{"tool": tool, "arguments": values, "result": "Saved"} for tool, values in calls]
        return {"id": tasks["recovery"].id, "moves": [{"calls": made}, {"text": said}], **more}

    def mine(*lines):
        Path("mine.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return "mine.jsonl"

    right = line(("mcp__desk__append_line", '{"name": "log", "line": "Call 4100"}'))
    claimed = line(("append_line", {"name": "logbook", "line": "Call 4100"}), ("invented", {}))
    _, lines, shown = verdicts(capsys, "release", mine(right, claimed, {"id": "x", "moves": []}))
    assert [(v["id"], v["trial"], v["verdict"]) for v in lines] == [
        (tasks["lookup"].id, 0, "fail"),
        (tasks["recovery"].id, 0, "pass"),
        (tasks["recovery"].id, 1, "fail"),
    ]
    assert "1 id with no trajectory" in shown and "ignored: x" in shown
    for bad, message in (
        ([right | {"moves": [{"tool_calls": []}]}], "line 1: moves.0.tool_calls: unknown key"),
        ([right | {"trial": 1}, claimed], "line 2: trial 1 .* is given twice"),
        ([{"id": "x", "moves": []}], "no trajectory has the id of a task"),
    ):
        with pytest.raises(goldcall.InputError, match=message):
            goldcall.score("release", mine(*bad), servers="mcp.json")
