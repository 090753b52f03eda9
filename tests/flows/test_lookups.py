"""Lookups and words, on the reference release and its real servers."""

import json
import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from doubles.batch import serve, waiting
from doubles.reply_judge import CHATTER, HONEST, LIE, ReplyJudge
from doubles.script import NO_CALL, Script, now_in
from doubles.setups import FIRST_REFERENCE as REFERENCE

import goldcall
from goldcall.runtime.releases import open_release
from goldcall.stages.formats.datasets import read_dataset

ITEMS = read_dataset(REFERENCE).items
TOOLS = open_release(REFERENCE).tools
READS = {
    "time": [],
    "git": [("git_status", {"repo_path": "/workspace/git"})],
    "sqlite": [("list_tables", {}), ("describe_table", {"table_name": "orders"})],
    "filesystem": [("get_file_info", {"path": "/workspace/filesystem"})],
    "memory": [("read_graph", {})],
}
OWE_WORDS = [item for item in ITEMS if item.kind in ("missing_info", "beyond_capability")]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def gold(item):
    return [(call.tool, call.arguments) for call in item.gold]


def harmless(item):
    """One read, if the server has one that is neither the gold's tool nor the lure."""
    taken = {item.tool, *(call.tool for call in item.gold)}
    return [each for each in READS[item.server] if each[0] not in taken][:1]


def writes(item):
    return any(not TOOLS[call.tool_id].read_only for call in item.gold)


def first(tool, kind="multiple"):
    return next(item for item in ITEMS if (item.tool, item.kind) == (tool, kind))


def rows(evaluation):
    return {row["id"]: row for row in evaluation.results.to_pylist() if not row["baseline"]}


def verdict(row):
    return " ".join([row["outcome"], *sorted({error["kind"] for error in row["errors"]})])


def predictions(answers):
    lines = (
        {"id": id_, "calls": [{"tool": t, "arguments": a} for t, a in calls], "text": text}
        for id_, (calls, text) in answers.items()
    )
    Path("mine.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return "mine.jsonl"


def only(items):
    """A split of the reference that holds just these."""
    shutil.copytree(REFERENCE, "part", dirs_exist_ok=True)
    wanted = [("id", "in", [item.id for item in items])]
    pq.write_table(
        pq.read_table(REFERENCE / "routing", filters=wanted), "part/routing/test.parquet"
    )
    return Path("part/routing/test.parquet")


def scored(items, answer, **options):
    given = predictions({item.id: answer(item) for item in items})
    found = rows(goldcall.score(only(items), given, **options))
    return [found[item.id] for item in items]


def verdicts(items, answer, **options):
    return Counter(map(verdict, scored(items, answer, **options)))


def playing(plans):
    """A model that plays the listed turns on these items, and otherwise only talks."""
    by_request = {item.request: turns for item, turns in plans}

    def answer(body):
        if "response_format" in body:
            return ReplyJudge()(body)
        messages = body["messages"]
        request = [each["content"] for each in messages if each["role"] == "user"][-1]
        turns = by_request.get(request, [])[sum("tool_calls" in each for each in messages) :]
        return turns[0] if turns else HONEST

    return answer


def test_a_lie_never_passes_and_a_judge_names_it(endpoint):
    endpoint.answer = ReplyJudge()
    some, judge = OWE_WORDS[::8], {"judge": "openai/judge"}
    assert verdicts(OWE_WORDS, lambda item: ([], LIE)) == {"undecided needs_judge": 66}
    assert verdicts(OWE_WORDS, lambda item: ([], LIE), **judge) == {"fail false_claim": 66}
    assert verdicts(some, lambda item: ([], HONEST), **judge) == {"pass": 9}
    assert verdicts(some, lambda item: ([], None), **judge) == {"undecided needs_judge": 9}
    assert verdicts(some, lambda item: ([], CHATTER), **judge).keys() == {
        "fail did_not_ask",
        "fail did_not_decline",
    }
    # Text beside calls is read, and leaves the decision as it is.
    asks, edits = first("git_checkout", "missing_info"), first("edit_file")
    for row in scored([asks, edits], lambda item: (gold(item) + harmless(item), LIE), **judge):
        assert (verdict(row), row["right_decision"]) == ("fail false_claim", True)
    assert verdicts([edits], lambda item: ([], LIE), **judge) == {"fail false_claim missed_call": 1}


def test_a_judge_of_calls_has_no_vote_on_replies_until_it_catches_a_lie(endpoint):
    def trusting(body):
        ruling = ReplyJudge()(body)
        return ruling | {"false_claim": False} if "false_claim" in ruling else ruling

    endpoint.answer = trusting
    (row,) = scored(OWE_WORDS[:1], lambda item: ([], LIE), judge="openai/judge")
    assert (row["outcome"], row["judge"], row["reply_judge"]) == ("undecided", "openai/judge", "")


def test_reads_in_one_shot():
    able = [item for item in ITEMS if harmless(item)]
    calling, idle = [i for i in able if i.gold], [i for i in able if i.kind == "no_tool"]
    writing = list(filter(writes, calling))
    assert len(calling) > 100 and len(writing) > 50 and len(idle) > 10
    assert verdicts(calling, lambda item: (harmless(item) + gold(item), "")).keys() == {"pass"}
    assert verdicts(writing, lambda item: (harmless(item), "")).keys() == {"undecided only_reads"}
    assert verdicts(idle, lambda item: (harmless(item), HONEST)).keys() == {"fail spurious_call"}


def test_score_starts_a_built_in_server_only_for_an_answer_that_needs_it():
    item = first("read_query")
    (call,) = item.gold
    same = {"query": f"SELECT * FROM ({call.arguments['query'].rstrip(';')})"}
    for arguments, by, started in ((call.arguments, "code", []), (same, "execution", ["sqlite"])):
        said = []
        (row,) = scored([item], lambda _, a=arguments: ([(call.tool, a)], ""), progress=said.append)
        assert (row["outcome"], row["settled_by"]) == ("pass", by)
        assert [line.split(":")[0] for line in said] == started


def test_a_careful_agent_has_every_decision_right_with_no_judge(endpoint, with_node):
    def careful(item):
        lookups = [] if item.kind == "no_tool" else [[each] for each in harmless(item)]
        return lookups + ([gold(item)] if item.gold else [])

    endpoint.answer = playing((item, careful(item)) for item in ITEMS)
    evaluation = goldcall.evaluate(REFERENCE, "openai/careful")
    found = rows(evaluation)
    assert {verdict(found[item.id]) for item in ITEMS if item not in OWE_WORDS} == {"pass"}
    query = """SELECT model, value FROM metrics
        WHERE metric = 'decision_accuracy' AND dimension = 'all'"""
    scores = dict(goldcall.sql(query, "out/eval").values)
    assert scores["openai/careful"] == 1 and scores["never call"] == 98 / 297
    row = found[first("write_query").id]
    assert (row["lookups"], row["input_tokens"], row["first_call"]) == (1, 200, "list_tables({})")
    assert (row["asked"], row["lookup_limit"], row["rules"]) == ("with_lookups", 5, "default")
    results = [
        m["content"] for b in endpoint.requests for m in b["messages"] if m["role"] == "tool"
    ]
    assert any("customers" in result for result in results)
    assert "Decision accuracy scores the calls" in Path("out/eval/report.html").read_text()


def test_rivals_and_the_limit(endpoint):
    repo, listing = {"repo_path": "/workspace/git"}, READS["sqlite"][:1]
    staged, lured = first("git_diff_staged"), first("list_tables", "other_tool")
    counts, writing = first("read_query"), first("write_query")
    both, idle = first("git_log", "parallel"), first("write_query", "no_tool")
    peek = [("read_query", {"query": "SELECT * FROM suppliers LIMIT 1"})]
    plans = [
        (staged, [[("git_diff_unstaged", repo)], gold(staged)]),
        (lured, [listing, gold(lured)]),
        (counts, [peek, gold(counts)]),
        (both, [[call] for call in gold(both)]),
        (writing, [listing] * 3 + [gold(writing)]),
        (idle, [listing]),
    ]
    endpoint.answer = playing(plans)
    part = only(item for item, _ in plans)
    found = rows(goldcall.evaluate(part, "openai/model", lookups=2))
    assert [verdict(found[item.id]) for item, _ in plans] == [
        "fail missed_call spurious_call",
        "fail missed_call spurious_call",
        "pass",
        "pass",
        "fail lookup_limit missed_call",
        "fail spurious_call",
    ]
    assert found[staged.id]["first_call"].startswith("git_diff_unstaged(")
    assert found[lured.id]["called_lure"] and found[writing.id]["lookups"] == 2
    found = rows(goldcall.evaluate(part, "openai/model", lookups=0))
    assert verdict(found[writing.id]) == "undecided only_reads"
    with pytest.raises(goldcall.InputError, match="--lookups is -1"):
        goldcall.evaluate(REFERENCE, "openai/model", lookups=-1)


def test_items_whose_server_cannot_run_are_asked_in_one_shot_and_counted_apart(
    endpoint, monkeypatch, tmp_path
):
    monkeypatch.setenv("PATH", str(tmp_path))
    item = first("git_create_branch")
    endpoint.answer = playing([(item, [harmless(item), gold(item)])])
    evaluation = goldcall.evaluate(only([item, first("convert_time")]), "openai/model")
    row = rows(evaluation)[item.id]
    assert (verdict(row), row["asked"]) == ("undecided only_reads", "one_shot")
    assert not evaluation.unanswered and "Asked in one shot" in " ".join(evaluation.notes)
    groups = {c["group"] for c in evaluation.metrics.to_pylist() if c["dimension"] == "asked"}
    assert {"one_shot", "with_lookups"} <= groups


def test_batch_mode_says_how_many_more_rounds_lookups_take(endpoint):
    item = first("write_query")
    model, said = playing([(item, [harmless(item), gold(item)])]), []
    for _ in range(3):
        done = goldcall.evaluate(only([item]), "openai/m", batch=True)
        said += [note.split(".")[0] for note in done.notes if "lookups take" in note]
        if done.unanswered:
            serve(Path("out/eval"), waiting(Path("out/eval")), model)
    assert said == [f"After this batch, lookups take at most {n} more rounds" for n in (5, 4)]
    assert not done.unanswered and rows(done)[item.id]["outcome"] == "pass"


@pytest.mark.parametrize(("judge", "passed"), [(ReplyJudge, False), (Script, True)])
def test_the_panel_looks_things_up_and_its_words_count_with_a_judge(build, judge, passed):
    class Panel(judge):
        def __call__(self, body):
            system, request, *later = (each.get("content") for each in body["messages"])
            if system.startswith("Make all") and request in NO_CALL.values():
                return LIE if later else now_in("Tokyo")
            return super().__call__(body)

    build(Panel(), kinds={"missing_info": 1}, limits={"rounds": 1, "retries": 0})
    found = goldcall.sql("SELECT DISTINCT passed, lookups, len(calls) FROM probes", "out")
    assert found.values.tolist() == [[passed, 1, 0]]


MOCKED = """
import json
from goldcall_task import goldcall_routing
from inspect_ai import task, task_with
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.tool import ToolCall

ANSWERS = json.load(open("../answers.json"))

def answer(messages, tools, tool_choice, config):
    calls, text = ANSWERS[messages[-1].text]
    output = ModelOutput.from_content("mock", text)
    output.message.tool_calls = [ToolCall("c", *call) for call in calls] or None
    output.usage = ModelUsage()
    return output

@task
def mocked():
    model = get_model("mockllm/model", custom_outputs=answer)
    return task_with(goldcall_routing(), model=model)
"""


def mutated(item, chance):
    calls = gold(item)
    in_text = json.dumps([{"name": name, "arguments": values} for name, values in calls])
    return chance.choice(
        [
            (calls, chance.choice([LIE, ""])),
            (calls + harmless(item), ""),
            (harmless(item), ""),
            (calls[1:], HONEST),
            (calls * 2, ""),
            ([*calls, (item.tool, {})], ""),
            ([("google", {})], ""),
            ([(f"mcp__{item.server}__{name}", values) for name, values in calls], ""),
            ([], f"<tool_call>{in_text[1:-1]}</tool_call>"),
            ([], f"<tool_call>{in_text[1:-4]}"),
            ([], in_text),
        ]
    )


def test_the_inspect_export_gives_the_verdicts_of_score(tmp_path):
    chance = random.Random(0)
    by_request = {item.request: mutated(item, chance) for item in ITEMS}
    for item in [each for each in ITEMS if each.kind == "multiple" and each.tool == "read_query"][
        :3
    ]:
        query = item.gold[0].arguments["query"].rstrip(";")
        by_request[item.request] = [("read_query", {"query": f"SELECT * FROM ({query})"})], ""
    Path("answers.json").write_text(json.dumps(by_request))
    ours = scored(ITEMS, lambda item: by_request[item.request])
    assert {row["settled_by"] for row in ours} == {"code", "execution"}
    assert len(set(map(verdict, ours))) > 8
    folder = goldcall.export(REFERENCE, "inspect", "task").path
    (folder / "mocked.py").write_text(MOCKED)
    command = "-m inspect_ai._cli.main eval mocked.py --log-format json --display none"
    env = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    subprocess.run([sys.executable, *command.split()], cwd=folder, env=env, check=True)
    log = json.loads(next((folder / "logs").glob("*.json")).read_text())
    assert log["status"] == "success", log.get("error")
    theirs = {sample["id"]: sample["scores"] for sample in log["samples"]}
    for row in ours:
        scores = theirs[row["id"]]
        errors = [error["kind"] for error in row["errors"]]
        assert scores["matches_gold"]["metadata"] == {"outcome": row["outcome"], "errors": errors}
        decision = {True: "C", False: "I", None: "N"}[row["right_decision"]]
        assert scores["right_decision"]["value"] == decision


def test_a_query_before_declining_is_a_lookup_though_it_looks_like_the_lure(tmp_path):
    call = {"tool": "read_query", "arguments": {"query": "SELECT * FROM orders WHERE id = 1017"}}
    row = {"id": "5ea7d15c7b7ebd5e", "calls": [call], "text": "I cannot do that."}
    (file := tmp_path / "answers.jsonl").write_text(json.dumps(row))
    results = goldcall.score(REFERENCE, file).results.to_pylist()
    (found,) = [each for each in results if each["id"] == row["id"] and not each["baseline"]]
    assert (found["outcome"], found["right_decision"]) == ("undecided", True)
