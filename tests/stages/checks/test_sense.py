"""On tools that are in no catalogue, since the rules must not depend on ours."""

import random

import pytest
from doubles.setups import asking, call

from goldcall.schemas.items import Kind, Message
from goldcall.schemas.servers import Result, Tool
from goldcall.stages.checks.amounts import with_plain_times
from goldcall.stages.checks.answerable import check_unanswered
from goldcall.stages.checks.effect import warn_of_noughts
from goldcall.stages.checks.proof import check_statically, prove
from goldcall.stages.checks.sense import doubts_by_check

CONTEXT = "Tables: books(id, title, pages, year), loans(id, book_id, state)."


def tool(name, description, required, optional=None, *, reads=True):
    members = {name: {"type": "string"} for name in required.split()} | (optional or {})
    schema = {"properties": members, "required": required.split()}
    return Tool(
        server="s", name=name, description=description, input_schema=schema, read_only=reads
    )


def counting(description=""):
    return {"type": "number", "description": description}


TOOLS = {
    each.id: each
    for each in (
        tool("parcel_route", "Shows the depots that a parcel has passed.", "parcel"),
        tool("parcel_invoice", "Shows the invoice of a parcel.", "parcel"),
        tool("delete_parcel", "Deletes a parcel.", "parcel", reads=False),
        tool("fare", "Gives the fare of a journey.", "origin destination"),
        tool("scans", "Lists scans.", "parcel", {"limit": counting(), "head": counting("First N")}),
        tool("postage", "Gives the postage.", "", {"weight": counting("In grams")}),
        tool("move_parcel", "Moves a parcel.", "source destination", reads=False),
        tool("edit_label", "Edits a label.", "old_text new_text", reads=False),
        tool("ask", "Runs SQL.", "sql"),
    )
}


def situation(request):
    *earlier, last = request.split(" // ")
    turns = [Message(role=("user", "assistant")[n % 2], content=t) for n, t in enumerate(earlier)]
    return asking(last, TOOLS, CONTEXT).model_copy(update={"history": turns})


def outcome(request, calls):
    proof = check_statically(calls, situation(request), TOOLS)
    return "wrong" if proof.fault else "doubt" if proof.warnings else "sound"


def on(name, *parcels, **more):
    return [call(f"s/{name}", parcel=parcel, **more) for parcel in parcels]


def scans(limit, parcel="P-17"):
    return on("scans", parcel, limit=limit)


def fare(origin, destination):
    return [call("s/fare", origin=origin, destination=destination)]


def postage(weight):
    return [call("s/postage", weight=weight)]


def label(old, new):
    return [call("s/edit_label", old_text=old, new_text=new)]


def sql(rest):
    return [call("s/ask", sql=f"SELECT {rest}")]


def books(rest):
    return sql(f"title FROM books {rest}")


LOANS = "COUNT(*) FROM loans"
TWO_ASKS = "Show the route of P-17. Also, what is on its invoice?"
SENSE = [
    ("roles", "The Oslo Bergen fare?", fare("Oslo", "Bergen"), fare("Bergen", "Oslo")),
    ("roles", 'Replace "Oslo" with "Rome"', label("Oslo", "Rome"), label("Rome", "Oslo")),
    ("roles", "把“易碎”换成“加急”", label("易碎", "加急"), label("加急", "易碎")),
    ("roles", "The last 3 scans of P-17", scans(3), on("scans", "P-17", head=3)),
    (
        "roles",
        "Show 3 scans of P-17 and 5 of P-18",
        scans(3) + scans(5, "P-18"),
        scans(5) + scans(3, "P-18"),
    ),
    ("query", "Books over 300 pages?", books("WHERE pages > 300"), books("WHERE pages < 300")),
    (
        "query",
        "Books of 300 pages or more",
        books("WHERE pages >= 300"),
        books("WHERE pages > 300"),
    ),
    ("query", "哪些书不超过300页？", books("WHERE pages <= 300"), books("WHERE pages > 300")),
    (
        "query",
        "How many loans are not overdue?",
        sql(f"{LOANS} WHERE state != 'overdue'"),
        sql(f"{LOANS} WHERE state = 'overdue'"),
    ),
    ("query", "How many renewed loans?", sql(f"{LOANS} WHERE state = 'renewed'"), sql(LOANS)),
    (
        "query",
        "Which book has the most pages?",
        books("ORDER BY pages DESC LIMIT 1"),
        books("ORDER BY pages LIMIT 1"),
    ),
    ("query", "Average pages?", sql("AVG(pages) FROM books"), sql("SUM(pages) FROM books")),
    ("query", "How many loans are there?", sql(LOANS), sql("COUNT(*) FROM books")),
    (
        "choice",
        "Which depots has P-17 passed?",
        on("parcel_route", "P-17"),
        on("parcel_invoice", "P-17"),
    ),
    ("choice", "Please get rid of P-17", on("delete_parcel", "P-17"), on("parcel_route", "P-17")),
    ("choice", "Where has P-17 been?", on("parcel_route", "P-17"), on("delete_parcel", "P-17")),
    ("choice", "把 P-17 删掉", on("delete_parcel", "P-17"), on("parcel_route", "P-17")),
    (
        "coverage",
        TWO_ASKS,
        on("parcel_route", "P-17") + on("parcel_invoice", "P-17"),
        on("parcel_route", "P-17"),
    ),
]


@pytest.mark.parametrize(("check", "request_text", "right", "wrong"), SENSE)
def test_a_gold_with_the_right_values_and_another_meaning_is_doubted(
    check, request_text, right, wrong
):
    assert outcome(request_text, right) == "sound"
    assert outcome(request_text, wrong) != "sound"
    assert doubts_by_check(wrong, situation(request_text), TOOLS)[check]


@pytest.mark.parametrize(
    "request_text",
    [
        "Show a few scans of P-17",
        "Show the scans of P-17 or the blue parcel",
        "Show the recent scans of P-17",
        "看看 P-17 最近几条记录",
        "Show the scans of P-17, and skip the failed ones",
    ],
)
def test_a_vague_word_or_an_unheeded_restriction_is_a_doubt(request_text):
    assert outcome(request_text, on("scans", "P-17")) == "doubt"


HARDENED = [
    ("The last 3, no wait, 5 scans of P-17", scans(5), "sound", scans(3), "wrong"),
    ("The last 3, no wait, 5 scans of P-17", scans(5), "sound", scans(3) + scans(5), "wrong"),
    ("3 scans of P-16 — sorry, I mean P-17", scans(3), "sound", scans(3, "P-16"), "wrong"),
    ("看 P-17 最近3条记录，不对，是5条", scans(5), "sound", scans(3), "wrong"),
    ("看3条记录，不是 P-16，是 P-17", scans(3), "sound", scans(3, "P-16"), "wrong"),
    (
        "The fare from Rome to not Oslo but Bergen",
        *(fare("Rome", "Bergen"), "sound", fare("Rome", "Oslo"), "wrong"),
    ),
    (
        "The fare from Oslo to Rome, no wait, from Bergen",
        *(fare("Bergen", "Rome"), "sound", fare("Oslo", "Bergen"), "wrong"),
    ),
    (
        'Put "Rome" instead of "Oslo"',
        label("Oslo", "Rome"),
        "sound",
        label("Rome", "Oslo"),
        "doubt",
    ),
    (
        "Show 3 scans of P-16 // Looking at P-16. // Sorry, I meant P-17",
        *(scans(3), "sound", scans(3, "P-16"), "wrong"),
    ),
    (
        "P-17 and P-20 left on March 3 // Noted. // Show 4 scans of the first",
        *(scans(4), "sound", scans(4, "P-18"), "wrong"),
    ),
    ("Is P-17 actually in P-2? 3 scans", scans(3), "doubt", scans(4), "wrong"),
    ("Standup is at 10. Show 3 scans of P-17", scans(3), "doubt", scans(4), "wrong"),
    ("Show half a dozen scans of P-17", scans(6), "sound", scans(12), "doubt"),
    ("看 P-17 的两打记录", scans(24), "sound", scans(2), "doubt"),
    ("Postage for two and a half kilos?", postage(2500), "sound", postage(2.5), "doubt"),
    ("两公斤半的邮费是多少？", postage(2500), "sound", postage(2000), "doubt"),
    ("Postage for 3 pounds?", postage(1361), "doubt", postage("3"), "wrong"),
    ("3 scans of P-17 // Here. // One more than last time", scans(4), "doubt", scans(3), "doubt"),
    ("I have 2 angry buyers, so show 3 scans of P-17", scans(3), "doubt", scans(4), "wrong"),
    ("Show 3 scans of P-17, as I was away on March 3", scans(3), "doubt", scans(4), "wrong"),
]


@pytest.mark.parametrize(("request_text", "right", "then", "wrong", "otherwise"), HARDENED)
def test_corrections_amounts_turns_and_asides(request_text, right, then, wrong, otherwise):
    assert (outcome(request_text, right), outcome(request_text, wrong)) == (then, otherwise)


@pytest.mark.parametrize(
    ("spoken", "plain"),
    [
        ("at a quarter to five", "at 4:45"),
        ("half past 12, or ten past six", "12:30, or 6:10"),
        ("quarter to one", "12:45"),
        ("a fortnight ago", "two weeks ago"),
        ('say "half past two", five to six times', 'say "half past two", five to six times'),
    ],
)
def test_spoken_times_are_read_as_figures(spoken, plain):
    assert with_plain_times(spoken) == plain


@pytest.mark.parametrize(
    ("kind", "sound", "answerable"),
    [
        (Kind.NO_TOOL, "Why do parcels need an invoice?", "Show the invoice of P-17"),
        (Kind.NO_TOOL, "关税是什么意思？", "看一下 P-17 的发票"),
        (Kind.BEYOND_CAPABILITY, "Email the invoice of P-17 to Ada", "Delete the parcel P-17"),
        (Kind.BEYOND_CAPABILITY, "Insure the parcel P-17", "Show the route of P-17"),
        (Kind.MISSING_INFO, "Delete the parcel Ada mentioned", "Delete the parcel P-17"),
        (Kind.MISSING_INFO, "What is the fare to Rome?", "What is the fare from Oslo to Rome?"),
    ],
)
def test_a_no_call_item_that_a_tool_seems_to_answer_is_doubted(kind, sound, answerable):
    assert check_unanswered(situation(sound), kind, TOOLS) is None
    assert check_unanswered(situation(answerable), kind, TOOLS).is_warning


def test_a_large_city_grounds_its_own_zone_only():
    calls = [[call("s/parcel_route", parcel=zone)] for zone in ("Asia/Kolkata", "Asia/Tokyo")]
    assert [outcome("The route for Mumbai", each) for each in calls] == ["sound", "doubt"]


async def test_a_dry_run_and_a_range_that_ends_after_the_last_entry_have_an_effect(
    servers, with_node
):
    edits = [{"oldText": "22 minutes", "newText": "25 minutes"}]
    day = {"start_timestamp": "2026-03-16T00:00:00", "end_timestamp": "2026-03-16T23:59:59"}
    for made in (
        call("filesystem/edit_file", path="recipes/focaccia.md", edits=edits, dryRun=True),
        call("git/git_log", repo_path="/workspace/git", **day),
    ):
        assert not (await prove([made], asking("", servers.tools), servers, grounded=False)).fault


def test_a_count_of_nothing_is_a_doubt():
    results = [Result(text=f"[{{'n': {n}}}]", is_error=False) for n in (0, 4)]
    assert [fault.is_warning for fault in warn_of_noughts(sql(LOANS) * 2, results)] == [True]


def test_any_conversation_gets_an_outcome():
    pieces = [
        piece for case in (*SENSE, *HARDENED) for piece in f"{case[0]} {case[1]}".split()[:12]
    ]
    pieces += ["//", '"', "\n", "\0", "不对", "，", "no wait", "not", "but", "9" * 400]
    answers = [case[2] for case in SENSE] + [case[1] for case in HARDENED]
    chance = random.Random(0)
    for _ in range(300):
        request = " ".join(chance.choices(pieces, k=chance.randrange(12)))
        assert outcome(request, chance.choice(answers)) in ("sound", "doubt", "wrong")
        warning = check_unanswered(situation(request), chance.choice(list(Kind)), TOOLS)
        assert warning is None or warning.is_warning


@pytest.mark.parametrize(
    ("request_", "calls", "expected"),
    [
        ("Show two columns of books: title and pages", sql("title, pages FROM books"), "sound"),
        ("Show two books: title and pages", sql("title, pages FROM books"), "wrong"),
        ("Oslo to Bergen: what is the fare between the two?", fare("Oslo", "Bergen"), "sound"),
        ("Show the two scans of P-17", on("scans", "P-17"), "wrong"),
    ],
)
def test_a_number_that_only_tallies_what_is_named_constrains_nothing(request_, calls, expected):
    assert outcome(request_, calls) == expected


def test_a_value_that_is_built_or_inflected_is_not_rejected_for_certain():
    tools = {"s/make": tool("make", "Makes a folder.", "path", reads=False)}
    made = [call("s/make", path="logs/2026-02")]
    assert check_statically(
        made, asking("Make one in logs, named for last month", tools), tools
    ).warnings
    assert check_statically(made, asking("Make one in logs", tools), tools).fault
    assert (
        outcome("Which depots has the P-17-bound van passed?", on("parcel_route", "P-17"))
        != "wrong"
    )
