"""What readers do with the reports, in Chromium."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from doubles.browser import DESKTOP, PHONE, chromium, fits, visit  # noqa: F401
from doubles.depot import QUESTIONS
from doubles.desk import desk
from doubles.desk_trials import LIMITS, write_release
from doubles.reply_judge import HONEST, LIE, ReplyJudge
from doubles.setups import FIRST_REFERENCE as REFERENCE
from doubles.setups import crawled
from doubles.task_script import ready_tasks
from playwright.async_api import expect

import goldcall
from goldcall.runtime.releases import open_release
from goldcall.schemas.items import Message
from goldcall.stages.formats.datasets import read_dataset
from goldcall.stages.report import write_report

ITEMS, TOOLS = read_dataset(REFERENCE).items, open_release(REFERENCE).tools


def item_that(holds):
    return next(item for item in ITEMS if holds(item))


LURED = item_that(lambda it: (it.kind, it.tool) == ("other_tool", "list_tables"))
FOLLOWS = item_that(lambda it: it.history and it.gold and it.context and it.server == "git")
ASKS = item_that(lambda it: it.kind == "missing_info")
IDLE = item_that(lambda it: (it.kind, it.tool) == ("no_tool", "write_query"))
EASY = item_that(lambda it: it.gold and it.language == "zh" and it.server == "filesystem")
CHOSEN = [LURED, FOLLOWS, ASKS, IDLE, EASY]
MISTAKES = {
    "large": {IDLE.id: [("list_tables", {})]},
    "small": {LURED.id: [("list_tables", {})], FOLLOWS.id: HONEST, ASKS.id: LIE},
}


def answer(body):
    if "response_format" in body:
        return ReplyJudge()(body)
    item = next(each for each in CHOSEN if each.request == body["messages"][-1]["content"])
    right = [(call.tool, call.arguments) for call in item.gold] or HONEST
    return MISTAKES[body["model"]].get(item.id, right)


async def lines(page, selector):
    return [" ".join(text.split()) for text in await page.locator(selector).all_inner_texts()]


async def test_two_models_on_two_mounts_with_a_judge(endpoint, visit, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    part = shutil.copytree(REFERENCE, Path("part")) / "routing" / "test.parquet"
    wanted = [("id", "in", [item.id for item in CHOSEN])]
    pq.write_table(pq.read_table(REFERENCE / "routing", filters=wanted), part)
    endpoint.answer, models = answer, ["openai/large", "openai/small"]
    goldcall.evaluate(part, models, mount=["oracle", "30"], judge="openai/judge", lookups=0)

    right, lure = TOOLS[LURED.gold[0].tool_id], TOOLS["sqlite/list_tables"]
    pair = goldcall.sql(f"FROM confusion WHERE expected = '{right.name}'", "out/eval").iloc[0]
    assert (pair.called, pair.probes, list(pair.examples)) == (lure.name, 2, [LURED.request])
    assert pair.expected_description == right.description
    assert pair.called_description == lure.description

    page = await visit(Path("out/eval/report.html"), viewport=DESKTOP)
    found, opened = page.locator("#found"), page.locator(".record[open]")
    assert (await lines(page, "#glance dd"))[-1] == "openai/judge"
    never, unchecked = await lines(page, "#mistakes .legend")
    assert "did not ask" in never and unchecked == "Not checked: did not decline, lookup limit."

    await page.locator("#pairs a.differ").first.click()
    await expect(found).to_have_text("4 of 5 items")
    await page.select_option("[name=result]", "won")
    await page.locator("#results summary", has_text=FOLLOWS.request).click()
    await page.reload()
    await expect(found).to_have_text("3 of 5 items")
    gold, large, small = await lines(page, ".record[open] .answer")
    assert gold.removeprefix("Gold ") in large and large.startswith("openai/large (oracle) pass")
    assert small.startswith(f"openai/small (oracle) fail {HONEST} missed_call")
    for text in (FOLLOWS.history[0].content, FOLLOWS.context, FOLLOWS.now.isoformat()):
        await expect(opened).to_contain_text(text)
    await fits(page, "evaluation")
    for shown in ("4 of 5 items", "8 of 8 answers"):
        await page.go_back()
        await expect(found).to_have_text(shown)

    await page.select_option("#filters [name=server]", "sqlite")
    await page.select_option("#filters [name=tool]", right.id)
    await page.click("nav a[href='#breakdowns']")
    await page.select_option("[name=dimension]", "tool")
    await page.reload()
    await expect(page.locator("#breakdowns h2")).to_be_in_viewport()
    assert f"{right.id} 100.0%" in " ".join(await lines(page, "#slice tbody tr"))
    assert await lines(page, "#results .request") == [LURED.request] * 2

    swap = page.locator("#confusion .pairs > li").first
    await expect(swap.locator("dd")).to_have_text([right.description, lure.description])
    await swap.get_by_text("2 answers on 1 item").click()
    await expect(found).to_have_text("2 of 8 answers")
    await page.goto(f"{page.url.partition('#')[0]}#{EASY.id}")
    await expect(opened.locator(".answer .chip")).to_have_text(["pass"] * 4)


async def test_a_lookup_shows_its_reads_and_a_twin_tool_its_server(endpoint, visit, tmp_path):  # noqa: F811
    def tool(server, name):
        schema = {"type": "object", "properties": {"id": {"type": "string"}}}
        return {"server": server, "name": name, "description": server, "input_schema": schema}

    item = {"id": "maria", "kind": "lookup", "request": "Close Maria's ticket."}
    item["tools"] = [tool("desk", "find"), tool("desk", "close"), tool("crm", "close")]
    item["lookups"] = [{"server": "desk", "tool": "find", "result": "tk_3d8e Maria <b>"}]
    item["gold"] = [{"server": "desk", "tool": "close", "arguments": {"id": "tk_3d8e"}}]
    (file := tmp_path / "items.jsonl").write_text(json.dumps(item))

    def other_server(body):
        functions = (each["function"] for each in body["tools"])
        return [(f["name"], {"id": "tk_3d8e"}) for f in functions if f["description"] == "crm"]

    endpoint.answer = other_server
    run = goldcall.evaluate(file, "openai/small", lookups=0, out=tmp_path / "eval")
    page = await visit(run.folder / "report.html", "#maria")
    assert await lines(page, ".record .act") == ["find({}) tk_3d8e Maria <b>"]
    shown = await lines(page, ".answer pre")
    assert shown == ['close({"id": "tk_3d8e"})', 'crm/close({"id": "tk_3d8e"})']
    assert await lines(page, "#confusion .pair") == ["close → crm/close"]
    await fits(page, "lookup")


def test_a_pair_has_the_descriptions_of_today_and_of_a_wide_pool(first, depot, endpoint, tmp_path):
    depot.price["description"] = "Does things."
    # With its argument, the call might answer the request, and would be undecided.
    schema = {"type": "object", "required": ["thing"]}
    wrong = {"name": "appraise", "description": "Appraises.", "input_schema": schema}
    (more := tmp_path / "more.jsonl").write_text(json.dumps({"server": "fair", "tools": [wrong]}))
    endpoint.answer = lambda body: [("appraise", {})]
    options = {"servers": depot.save(), "tools": "live", "mount": "max", "distractors": more}
    goldcall.evaluate(tmp_path / "out", "openai/small", out=tmp_path / "eval", **options)
    found = goldcall.sql("FROM confusion WHERE expected = 'price_of'", tmp_path / "eval")
    assert (*found.expected_description, *found.called_description) == (
        "Does things.",
        "Appraises.",
    )


async def test_a_stale_item_says_why_it_was_not_asked(first, depot, endpoint, visit, tmp_path):  # noqa: F811
    depot.price["parameter"], endpoint.answer = "article", lambda body: "Hello."
    options = {"servers": depot.save(), "tools": "live", "out": tmp_path / "eval"}
    run = goldcall.evaluate(tmp_path / "out", "openai/small", **options)
    page = await visit(run.folder / "report.html")
    await page.click("#scores a[href*='outcome=stale']")
    await page.locator("#results summary", has_text=QUESTIONS["price"].format("Kettle")).click()
    await expect(page.locator(".record[open] .answer").last).to_contain_text("(not asked)")
    await expect(page.locator(".record[open] .answer li")).to_contain_text("product")
    assert await lines(page, "#confusion .pair") == ["weight_of → (no call)"]
    await expect(page.locator("#slice-limit")).to_be_empty()
    await fits(page, "stale")


async def test_a_crash_is_named_and_checks_nothing(visit, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    Path("goldcall.yaml").write_text(LIMITS)
    async with crawled(desk(tmp_path)) as (shop, _):
        task, tools = (await ready_tasks(shop, ["lookup"]))["lookup"], dict(shop.servers.tools)
    said = [
        Message(role="user", content="The roof leaks."),
        Message(role="assistant", content="Oh."),
    ]
    task = task.model_copy(update={"history": said})
    write_release(Path("release"), {"lookup": task}, tools, ["a read"])
    run = goldcall.evaluate("release", agent="exit 3", servers="mcp.json", track="all")

    for name, section in (("report", "mistakes"), ("tasks", "errors")):
        page = await visit(run.folder / f"{name}.html")
        assert await lines(page, f"#{section} thead b") == ["Crash"]
        assert (await lines(page, f"#{section} .legend"))[-1].startswith("Not checked: miss")
        await page.click(f"#{section} a")
        await expect(page.locator(".record summary .chip").last).to_have_text("agent_crash")
        await expect(page.locator(".record[open]")).to_contain_text("status 3")
        await fits(page, f"crash-{name}")
    await page.get_by_role("searchbox").fill("roof leaks")
    assert await lines(page, ".turns li") == ["user The roof leaks.", "assistant Oh."]


@pytest.fixture(scope="module")
def release_page(tmp_path_factory):
    folder = shutil.copytree(REFERENCE, tmp_path_factory.mktemp("report") / "release")
    return write_report(folder, json.loads((folder / "manifest.json").read_text()))


async def test_every_id_of_a_release_opens_its_record(release_page, visit):  # noqa: F811
    page = await visit(release_page, viewport=PHONE)
    for entry in await page.locator("#glance dd").all():
        await expect(entry).to_be_in_viewport(ratio=1)
    address, opened = page.url, page.locator("#results > .record[open]")
    for view in ("items", "rejects", "tasks", "task_rejects"):
        query = f"FROM {view} WHERE request <> '' AND id <> ''"
        row = goldcall.sql(f"{query} ORDER BY id LIMIT 1", REFERENCE).iloc[0]
        await page.goto(f"{address}#{row.id}")
        await expect(opened.locator(".request")).to_have_text(row.request)
    server = goldcall.sql("SELECT min(id) AS id FROM creation", REFERENCE).id[0]
    await page.goto(f"{address}#{server}")
    await expect(page.locator("#creation .record[open] > summary")).to_be_in_viewport()

    task = goldcall.sql("FROM tasks ORDER BY id DESC LIMIT 1", REFERENCE).iloc[0]
    await page.get_by_text("Search the 88 tasks").click()
    await page.get_by_role("searchbox").press_sequentially(task.request[:12])
    await page.get_by_role("searchbox").fill(task.request)
    await opened.locator(".trial > summary").first.click()
    await opened.locator(".trial .permalink").click()
    assert task.id in page.url
    await page.reload()
    await expect(opened.locator(".trial[open] .milestones > li")).to_have_count(
        len(task.milestones)
    )
    await fits(page, "release")
    for shown in ("1 of 88 tasks", "88 of 88 tasks"):
        await page.go_back()
        await expect(page.locator("#found")).to_have_text(shown)
