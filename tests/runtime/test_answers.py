import json

import pytest
from doubles.releases import ITEMS
from doubles.setups import asking
from doubles.tickets import reply, stock, tracker
from mcp.types import CallToolResult

from goldcall.runtime.servers.catalogues import servers_of
from goldcall.runtime.servers.content import result_text
from goldcall.schemas.errors import InfrastructureFailure, InputError
from goldcall.stages.checks.drift import changed_alternatives, changed_results, outcome_digest
from goldcall.stages.checks.matching import equivalent
from goldcall.stages.checks.proof import prove
from goldcall.stages.tracks.routing.recheck import static_changes

FIRST, SECOND = ["list_tickets"], ["find_stock"]


@pytest.mark.parametrize(
    "pages",
    [
        {"first": [FIRST, ""], "": [SECOND, None]},
        {"first": [FIRST, "8"], "8": [SECOND, "8"]},
        {"first": [FIRST, "2"], "2": [SECOND, ""], "": [FIRST, "2"]},
        {"first": [FIRST + SECOND, ""]},
    ],
)
async def test_odd_cursors_give_each_tool_once(tmp_path, pages):
    async with tracker(tmp_path, pages=pages) as (_, found):
        assert [tool.name for tool in found["t"].tools] == FIRST + SECOND


def test_built_in_servers_can_be_chosen_by_name():
    chosen = servers_of(None, ["vault", "git", "vault"])
    assert [(each.name, each.builtin) for each in chosen] == [("vault", True), ("git", True)]
    with pytest.raises(InputError, match=r"'valut', which is not built in.*vault"):
        servers_of(None, ["git", "valut"])


def test_zeds_settings_are_read_without_its_extensions(tmp_path):
    entries = {
        "new": {"command": "a", "args": ["-v"], "env": None, "enabled": True},
        "old": {"command": {"path": "b", "args": ["-v"], "env": {"A": "1"}}, "settings": {}},
        "extension": {"source": "extension", "settings": {}},
    }
    (file := tmp_path / ".zed" / "settings.json").parent.mkdir()
    file.write_text(f'// Zed\n{{"theme": "One", "context_servers": {json.dumps(entries)},}}')
    found = [(s.entry.command, s.entry.args, s.entry.cwd) for s in servers_of(file, "default")]
    assert found == [("a", ["-v"], ".."), ("b", ["-v"], "..")]


@pytest.mark.parametrize(
    ("texts", "structured", "more"),
    [
        (["six"], {"result": "six"}, ""),
        (["6.0"], {"result": 6}, ""),
        (["a", "b"], {"result": ["a", "b"]}, ""),
        (['{"a": 1}'], {"result": [{"a": 1}]}, ""),
        (['{\n "a": 1\n}'], {"a": 1}, ""),
        (["a\nb"], {"content": "a\nb"}, ""),
        (["a"], {"content": [{"type": "text", "text": "a"}]}, ""),
        (["Deleted"], {"success": True, "message": "Deleted"}, ""),
        (["Deleted"], {"success": False, "message": "Deleted"}, '{"success": false}'),
        (["Found 1"], {"left": 6, "found": 1}, '{"found": 1, "left": 6}'),
    ],
)
def test_structured_content_is_shown_unless_the_text_repeats_it(texts, structured, more):
    content = [{"type": "text", "text": text} for text in texts]
    text = result_text(CallToolResult(content=content, structured_content=structured))
    assert text == "\n".join(texts) + (more and f"\nStructured content: {more}")


def summaries(left):
    def found(name):
        return reply("Found 1.", left and {"name": name, "left": left, "request": "RANDOM"})

    return {"kettle": found("kettle"), "kettle lid": found("lid"), "*": reply("No match found")}


async def test_results_that_share_a_summary_differ(tmp_path):
    async with tracker(tmp_path, replies=summaries(6)) as (ctx, _):
        situation = asking("My kettle lid is gone. Is a kettle in stock?", ctx.servers.tools)
        assert not await equivalent(
            [stock("kettle")], [stock("kettle lid")], situation, ctx.servers
        )


@pytest.mark.parametrize(("then", "now", "drifts"), [(None, 6, 0), (6, 6, 0), (6, 7, 1)])
async def test_structured_content_drifts_only_where_it_was_recorded(tmp_path, then, now, drifts):
    calls = [stock("kettle")]
    async with tracker(tmp_path, replies=summaries(then)) as (ctx, _):
        situation = asking("A kettle?", ctx.servers.tools)
        gold = (await prove(calls, situation, ctx.servers)).gold
        digest = await outcome_digest(calls, situation, ctx.servers)
    async with tracker(tmp_path, replies=summaries(now)) as (ctx, _):
        proof = await prove(calls, situation, ctx.servers)
        assert proof.fault is None and len(changed_results(gold, proof)) == drifts
        assert len(await changed_alternatives([calls], [digest], situation, ctx.servers)) == drifts


def error(code, message):
    return {"error": {"code": code, "message": message}}


async def test_a_protocol_error_is_a_tool_error_only_if_it_refuses_the_arguments(tmp_path):
    refused = {"mug": error(-32602, "Bad arguments"), "jug": error(-32603, "No product 'jug'")}
    broken = {
        "pan": error(-32603, "Internal error"),
        "pot": error(-32601, "No method for pot"),
        "wok": error(0, "The pool is closed"),
        "lid": error(-32000, "Busy"),
    }
    replies = refused | broken | {"kettle": reply("6 left"), "*": error(-32603, "Undefined")}
    async with tracker(tmp_path, replies=replies) as (ctx, _):
        situation = asking(f"Have we a {' or '.join(replies)}?", ctx.servers.tools)
        for product in refused:
            proof = await prove([stock(product)], situation, ctx.servers)
            assert proof.fault.reason == "tool_error"
        for product in broken:
            with pytest.raises(InfrastructureFailure, match="JSON-RPC error"):
                await prove([stock(product)], situation, ctx.servers)
        # That it throws on nonsense costs no label, and excuses no wrong call.
        assert (await prove([stock("kettle")], situation, ctx.servers)).fault is None
        assert not await equivalent([stock("kettle")], [stock("pan")], situation, ctx.servers)


async def test_instructions_are_told_and_an_item_made_without_them_holds(tmp_path):
    async with tracker(tmp_path, instructions="Write products in lower case.") as (ctx, _):
        told, before = ctx.servers.context(["t"]), ctx.servers.runners["t"].server.context
        assert told == "The t server's instructions:\nWrite products in lower case."
        for context, drifts in ((told, 0), (before, 0), (told.replace("lower", "upper"), 1)):
            own = {"server": "t", "mounted": list(ctx.servers.tools), "context": context}
            item = ITEMS[0].model_copy(update=own)
            assert len(static_changes(item, ctx.servers.tools, ctx.servers)) == drifts


@pytest.mark.parametrize(
    ("gold", "given", "same"),
    [({}, {"limit": 50}, True), ({"limit": 20}, {}, True), ({"limit": 2}, {"limit": 50}, False)],
)
async def test_a_lifted_limit_passes_if_it_changes_nothing(tmp_path, gold, given, same):
    async with tracker(tmp_path) as (ctx, _):
        situation = asking("Which mug colours are there?", ctx.servers.tools)
        calls = [stock("mug", **gold)], [stock("mug", **given)]
        assert await equivalent(*calls, situation, ctx.servers) is same
