from datetime import date, timedelta

import pytest
from doubles.setups import asking, call
from hypothesis import given, settings
from hypothesis import strategies as st

from goldcall.schemas.servers import Tool
from goldcall.stages.checks.constraints import check_grounding
from goldcall.stages.checks.proof import check_statically
from goldcall.stages.checks.time import periods
from goldcall.stages.checks.words import find, numbers

REPO = "/workspace/git"


def log(**arguments):
    return [call("git/git_log", repo_path=REPO, **arguments)]


def clocks(*zones):
    return [call("time/get_current_time", timezone=zone) for zone in zones]


def query(text):
    return [call("sqlite/read_query", query=text)]


def commit(message):
    return [call("git/git_commit", repo_path=REPO, message=message)]


def convert(time):
    zones = {"source_timezone": "Asia/Tokyo", "target_timezone": "Europe/Oslo"}
    return [call("time/convert_time", time=time, **zones)]


def branch(name):
    return [call("git/git_create_branch", repo_path=REPO, branch_name=name)]


def february(start="2026-02-01T00:00:00", end="2026-02-28T23:59:59"):
    return log(start_timestamp=start, end_timestamp=end)


def outcome(request, calls, servers):
    proof = check_statically(calls, asking(request, servers.tools), servers.tools)
    return proof.fault.reason if proof.fault else "doubt" if proof.warnings else "sound"


CASES = [
    ("Show commits down to the fourth", log(max_count=4), "doubt"),
    ("Show the last commit", log(), "doubt"),
    ("Commits since December 1", log(start_timestamp="2025-12-01T00:00:00"), "sound"),
    ("Commits since December 1", log(start_timestamp="2026-12-01T00:00:00"), "ungrounded"),
    ("Commits since March 2", log(start_timestamp="2026-03-02T10:30:00"), "ungrounded"),
    ("Commits since March 2", log(start_timestamp="2026-03-02T00:00:00+14:00"), "ungrounded"),
    ("Commits since 2 weeks ago", log(start_timestamp="2026-03-04T10:30:00"), "sound"),
    ("Commits before March 2 at 14:00", log(start_timestamp="2026-03-02T14:00"), "ungrounded"),
    ("Commits before March 2 at 14:00", log(end_timestamp="2026-03-02T14:00"), "sound"),
    ("Convert 09:00 from Oslo to Tokyo", convert("09:00"), "ungrounded"),
    ("What time is it in Tokyo?", clocks("UTC"), "unused_constraint"),
    ("what time is it in tokyo?", clocks("UTC"), "doubt"),
    ("Commit with the message Fix the rounding of totals", commit("Fix the rounding"), "doubt"),
    (
        "Orders in February?",
        query("SELECT id FROM orders WHERE ordered_on LIKE '2026%'"),
        "ungrounded",
    ),
    ("Show the last 3 commits", log(max_count=3), "sound"),
    ("Show the last three commits", log(max_count=3.0), "sound"),
    ("Show the last 10 commits", log(), "sound"),
    ("What was the latest commit?", log(max_count=1), "sound"),
    ("Show the last 3 commits", log(max_count=10), "unused_constraint"),
    ("Show the last 3 commits", log(max_count=5), "ungrounded"),
    ("Show the last 3 commits", log(limit=3), "schema"),
    ("Show the last 3 commits", log(max_count=True), "schema"),
    ("Commits since March 3", log(start_timestamp="2026-03-03", max_count=3), "ungrounded"),
    ("Commits since March 3", log(start_timestamp="2026-03-03T00:00:00"), "sound"),
    ("Commits since March 3", log(end_timestamp="2026-03-03"), "ungrounded"),
    ("Commits since March 3", log(start_timestamp="2026-03-04"), "ungrounded"),
    ("Commits since March 3", log(), "unused_constraint"),
    ("Commits from last month", february(), "sound"),
    ("Commits in February", february(end="2026-03-01T00:00:00"), "sound"),
    ("Commits in February", february(end="2026-02-28T00:00:00"), "ungrounded"),
    ("Commits in February", log(start_timestamp="2026-02-01T00:00:00"), "unused_constraint"),
    ("Commits until next Friday", log(end_timestamp="2026-03-20"), "ambiguous"),
    ("The time in Oslo and Lima?", clocks("America/Lima", "Europe/Oslo"), "sound"),
    ("The time in New York?", clocks("America/New_York"), "sound"),
    ("The time in Jaipur?", clocks("Asia/Kolkata"), "doubt"),
    ("The time in Tokyo?", clocks("Asia/Seoul"), "unused_constraint"),
    (
        "The time in Oslo, Lima, Perth and Cairo",
        clocks("Europe/Oslo", "America/Lima", "Australia/Perth"),
        "unused_constraint",
    ),
    ("What is 2:30 pm Tokyo time in Oslo?", convert("14:30"), "sound"),
    ("What is 2:30 pm Tokyo time in Oslo?", convert("02:30"), "ungrounded"),
    ('Commit with "Fix the typo."', commit("Fix the typo"), "sound"),
    ('Commit with "Fix the typo in the README"', commit("Fix the typo"), "unused_constraint"),
    ("Commit, saying that I mended a typo", commit("Fix the typo"), "doubt"),
    ("Start a branch fix/Totals", branch("fix/totals"), "doubt"),
    ("Start a branch release-1.2.1", branch("release-1.2"), "ungrounded"),
    ("Start branches fix/a and fix/b", branch("fix/a"), "unused_constraint"),
    (
        "How many customers in Bergen?",
        query("SELECT count(*) FROM customers WHERE city = 'Bergen'"),
        "sound",
    ),
    (
        "How many customers in Bergen?",
        query("SELECT count(*) FROM customers WHERE city = 'Oslo'"),
        "ungrounded",
    ),
    ("Which products cost over 300?", query("SELECT name FROM products"), "unused_constraint"),
    (
        "Orders in February?",
        query("SELECT id FROM orders WHERE ordered_on LIKE '2026-02%'"),
        "sound",
    ),
    (
        "Orders in February?",
        query("SELECT id FROM orders WHERE ordered_on LIKE '2026-01%'"),
        "ungrounded",
    ),
    ("Orders in February?", query("SELECT id FROM orders"), "unused_constraint"),
]


@pytest.mark.parametrize(("request_text", "calls", "expected"), CASES)
def test_grounding_runs_both_ways(request_text, calls, expected, servers):
    assert outcome(request_text, calls, servers) == expected


@pytest.mark.parametrize(
    ("phrase", "first", "last"),
    [
        ("last quarter", "2025-10-01", "2025-12-31"),
        ("last week", "2026-03-09", "2026-03-15"),
        ("yesterday", "2026-03-17", "2026-03-17"),
        ("two weeks ago", "2026-03-04", "2026-03-04"),
        ("the past 30 days", "2026-02-16", "2026-03-18"),
        ("Q2 2025", "2025-04-01", "2025-06-30"),
        ("3rd of May 2025", "2025-05-03", "2025-05-03"),
        ("last Wednesday", "2026-03-11", "2026-03-11"),
    ],
)
def test_code_resolves_phrases_of_time(phrase, first, last):
    (period,) = periods(f"You may list what happened {phrase}.", date(2026, 3, 18))
    assert (str(period.first), str(period.last)) == (first, last)


def test_a_path_is_grounded_whole(servers, with_node):
    def move(destination):
        calls = [call("filesystem/move_file", source="inbox/a.txt", destination=destination)]
        return outcome("Move inbox/a.txt to money/a.txt", calls, servers)

    assert (move("money/a.txt"), move("a.txt")) == ("sound", "ungrounded")


def test_a_range_holds_two_numbers_and_a_date_none():
    assert [n.value for n in numbers("lines 2-4 of 2026-03-04 in v1-2")] == [2, 4]


def test_the_numbers_of_a_formula_are_matched():
    schema = {"properties": {"expression": {"type": "string"}}}
    tools = {"c/calc": Tool(server="c", name="calc", input_schema=schema)}
    situation = asking("1,375 labels at $0.087 each?", tools)
    right, wrong = (
        check_statically([call("c/calc", expression=text)], situation, tools)
        for text in ("1375*0.087", "1375*0.87")
    )
    assert (right.fault, right.warnings, wrong.fault.reason) == (None, [], "unused_constraint")


def test_an_old_schema_and_a_broken_number_do_not_crash():
    schema = {"properties": {"a": {"type": "object", "required": True}, "q": {}}}
    tools = {"s/t": Tool(server="s", name="t", input_schema=schema)}
    made = call("s/t", a={"b": 7}, q="SELECT a FROM t WHERE a = 1e")
    assert check_grounding([made], asking("Anything", tools), tools)[-1].reason == "ungrounded"


quick = settings(derandomize=True, max_examples=150, deadline=None)


@quick
@given(st.dates(date(1990, 1, 1), date(2090, 1, 1)))
def test_last_month_ends_the_day_before_this_one_starts(today):
    last, this = periods("last month and this month", today)
    assert last.last + timedelta(days=1) == this.first <= today <= this.last


@quick
@given(st.integers(-(10**9), 10**9))
def test_a_number_is_found_however_it_is_grouped(value):
    assert [n.value for n in numbers(f"set {value} or {value:,}.")] == [value, value]


@quick
@given(st.from_regex(r"[a-z]{1,5}([./-][a-z0-9]{1,3}){0,2}", fullmatch=True))
def test_a_value_is_found_only_whole(value):
    assert find(value, f"0 {value}.") == [(2, 2 + len(value))]
    assert find(value, f"0/{value} {value}.9 {value}9") == []


PIECES = st.sampled_from(
    [
        "March 31",
        "Feb 30",
        "in 9999 years",
        '"',
        "'",
        "25:61",
        "²",
        "٣",
        " ",
        "and",
        "1e999",
        "\n",
        "Oslo",
        "0000-00-00",
        "SELECT 1 FROM t WHERE a = '",
    ]
)


@quick
@given(st.lists(PIECES | st.text(max_size=4)).map(" ".join), PIECES | st.text(max_size=8))
def test_any_text_gets_an_outcome(servers, request_text, value):
    expected = {"sound", "doubt", "ambiguous", "ungrounded", "unused_constraint"}
    assert outcome(request_text, log(start_timestamp=value), servers) in expected


def test_a_wrong_city_fails_whatever_the_parameter_is_called():
    tools = {"s/t": Tool(server="s", name="t", input_schema={"properties": {"tz": {}}})}
    proof = check_statically(
        [call("s/t", tz="Asia/Seoul")], asking("The time in Tokyo?", tools), tools
    )
    assert proof.fault.reason == "unused_constraint"
