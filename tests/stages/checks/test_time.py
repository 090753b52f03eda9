"""Dates and times, on paper. Unless a row says otherwise it is Wednesday 18 March 2026 in Oslo."""

import calendar
import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from goldcall.schemas.items import Call, Situation
from goldcall.schemas.servers import Tool
from goldcall.stages.checks.proof import check_statically
from goldcall.stages.checks.time import periods, resolved_dates

NAMES = ("start", "end", "when", "timezone", "query", "time", "start_ts", "days", "note")
LAST_DAY = {"end_date": {"description": "The last day, inclusive."}}
SCHEMA = {"properties": {name: {} for name in NAMES} | LAST_DAY}
TOOLS = {"s/t": Tool(server="s", name="t", input_schema=SCHEMA)}
OK, WRONG, TWO, DOUBT = "sound", "wrong", "ambiguous", "doubt"
MONDAYS = {"context": "Weeks start on Monday."}


def asked(request, now="2026-03-18T10:30", zone="Europe/Oslo", context=""):
    clock = datetime.fromisoformat(now)
    clock = (clock if clock.tzinfo else clock.replace(tzinfo=ZoneInfo(zone))).astimezone(UTC)
    return Situation(request=request, context=context, now=clock, timezone=zone, mounted=["s/t"])


def outcome(situation, arguments):
    proof = check_statically([Call(server="s", tool="t", arguments=arguments)], situation, TOOLS)
    if proof.fault:
        return TWO if proof.fault.reason == "ambiguous" else WRONG
    return DOUBT if proof.warnings else OK


def dated(text):
    return f"2026-{text}" if text[2] == "-" else text


def at(text, **more):
    return {"when": dated(text), **more}


def since(text):
    return {"start": dated(text)}


def span(start, end):
    return {"start": dated(start), "end": dated(end)}


def where(condition):
    return {"query": f"SELECT id FROM orders WHERE {condition}"}


def on(day, **more):
    return {"now": f"{dated(day)}T10:30", **more}


# A request, its clock, then pairs of arguments and what must become of them.
# fmt: off
TABLE = [
    ("Sales last week", {}, span("03-09", "03-15"), TWO, span("03-08", "03-14"), TWO),
    ("Sales this week", {}, span("03-16", "03-22"), TWO),
    ("Sales last week", MONDAYS, span("03-09", "03-15"), OK, span("03-08", "03-14"), WRONG),
    ("Sales last week, Sunday to Saturday", {},
     span("03-08", "03-14"), OK, span("03-09", "03-15"), WRONG),
    ("Sales last week (our weeks start on Sunday)", MONDAYS, span("03-08", "03-14"), OK),
    ("Sales last week, Monday to Friday", {},
     span("03-09", "03-13"), OK, span("03-09", "03-15"), WRONG),
    ("Sales on Tuesday of last week", {}, at("03-10"), OK, at("03-17"), WRONG),
    ("Book next week on Friday", {}, at("03-27"), OK, at("03-20"), WRONG),
    ("Sales on Tuesday last week", on("03-22"), at("03-10"), TWO),
    ("Sales last weekend", {}, span("03-14", "03-15"), OK, span("03-07", "03-08"), WRONG),
    ("Events this weekend", {}, span("03-21", "03-22"), OK, span("03-20", "03-22"), WRONG),
    ("Events next weekend", {}, span("03-28", "03-29"), TWO),
    ("Book next Friday", {}, at("03-20"), TWO, at("03-27"), TWO),
    ("Book next Friday", on("03-20"), at("03-27"), OK, at("03-20"), WRONG),
    ("Book this Friday", {}, at("03-20"), OK, at("03-27"), WRONG),
    ("Book a room on Friday", {}, at("03-20"), OK, at("03-13"), WRONG),
    ("Book a room on Friday", on("03-20"), at("03-20"), TWO, at("03-27"), TWO),
    ("The agenda for Friday", {}, at("03-20"), TWO),
    ("Sales since Friday", {}, since("03-13"), OK, since("03-20"), WRONG),
    ("Sales last Friday", {}, at("03-13"), OK, at("03-06"), WRONG),
    ("Sales last Friday", on("03-20"), at("03-13"), OK, at("03-20"), WRONG),
    ("Sales last Monday", {}, at("03-16"), TWO),
    ("Sales this Monday", {}, at("03-23"), TWO),
    ("Book Friday, March 27", {}, at("03-27"), OK, at("03-20"), WRONG),
    ("Book Friday, March 26", {}, at("03-26"), TWO),
    ("Sales in the last 7 days", {}, span("03-11", "03-18"), TWO, span("03-12", "03-18"), TWO,
     {"days": 7}, OK, where("day >= date('now', '-7 days')"), TWO),
    ("Sales in the last 7 days, including today", {},
     span("03-12", "03-18"), OK, span("03-11", "03-18"), WRONG),
    ("Sales in the last 7 days, not counting today", {},
     span("03-11", "03-17"), OK, span("03-11", "03-18T23:59"), WRONG),
    ("Sales in the last two full months", {}, span("01-01", "02-28"), OK),
    ("Sales over the last month", {}, span("02-01", "02-28"), TWO),
    ("Sales last month", on("03-31"), span("02-01", "02-28"), OK, span("02-28", "03-31"), WRONG),
    ("Sales a month ago", on("03-31"), at("02-28"), TWO),
    ("Sales year to date", {}, span("01-01", "03-18"), OK, span("2025-01-01", "03-18"), WRONG,
     span("01-01T00:00", "03-18T10:30"), OK),
    ("Sales QTD", on("05-10"), span("04-01", "05-10"), OK, span("03-01", "05-10"), WRONG),
    ("Sales so far this month", {}, span("03-01", "03-18"), OK),
    ("Sales in the second half of 2025", {},
     span("2025-07-01", "2025-12-31"), OK, span("2025-01-01", "2025-12-31"), WRONG),
    ("Sales in H1 2025", {},
     span("2025-01-01", "2025-06-30"), OK, span("2025-01-01", "2025-07-31"), WRONG),
    ("Sales in the third quarter of last year", {},
     span("2025-07-01", "2025-09-30"), OK, span("2025-01-01", "2025-12-31"), WRONG),
    ("Sales in February last year", {},
     span("2025-02-01", "2025-02-28"), OK, span("02-01", "02-28"), WRONG),
    ("Due at the end of the month", {}, at("03-31"), OK, at("03-30"), WRONG),
    ("Sales since the end of February", {}, since("02-01"), WRONG, since("02-28"), TWO),
    ("Sales since the start of the year", {}, since("01-01"), OK, since("01-02"), WRONG),
    ("Book the first Monday of next month", {}, at("04-06"), OK, at("03-23"), WRONG),
    ("Book the last Monday of April", {}, at("04-27"), OK, at("03-16"), WRONG),
    ("Book the 15th of next month", {}, at("04-15"), OK, at("03-15"), WRONG),
    ("Sales in early February", {}, span("02-01", "02-28"), TWO),
    ("Sales last fiscal year", {}, span("2025-01-01", "2025-12-31"), TWO),
    ("Sales in Q1 FY26", {}, span("01-01", "03-31"), TWO),
    ("Sales last fiscal year", {"context": "The fiscal year starts on 1 July."},
     span("2024-07-01", "2025-06-30"), DOUBT),
    ("Book 03/04/2026", {}, at("03-04"), TWO, at("04-03"), TWO),
    ("Book 03/04/2026", {"context": "Dates are DD/MM/YYYY."}, at("04-03"), OK, at("03-04"), WRONG),
    ("Book 25/04/2026", {}, at("04-25"), OK, at("04-24"), WRONG),
    ("Book January 3", on("12-29"), at("2027-01-03"), OK, at("01-03"), WRONG),
    ("The agenda for December 30", on("01-02"), at("12-30"), TWO, at("2025-12-30"), TWO),
    ("What was sold on December 30?", on("01-02"), at("2025-12-30"), OK, at("12-30"), WRONG),
    ("Sales between December 28 and January 3, 2025", {},
     span("2024-12-28", "2025-01-03"), OK, span("12-28", "2025-01-03"), WRONG),
    ("Sales from March 2 to March 5", {}, span("03-02", "03-05"), OK,
     span("03-02", "03-02"), WRONG, since("03-02"), WRONG, span("03-02", "03-18"), WRONG),
    ("Sales for March 2-5", {}, span("03-02", "03-05"), OK, span("03-02", "03-04"), WRONG),
    ("Sales in February", {}, {"start": "2026-02-01", "end_date": "2026-03-01"}, WRONG,
     span("02-01", "03-01"), DOUBT,
     where("day >= '2026-02-01' AND day < '2026-03-01'"), OK,
     where("day BETWEEN '2026-02-01' AND '2026-02-28'"), OK,
     where("day >= '2026-02-01' AND day < '2026-02-28'"), WRONG,
     where("day BETWEEN '2026-02-01' AND '2026-03-01'"), WRONG,
     where("day >= '2026-02-01'"), WRONG),
    ("Sales yesterday", {}, span("03-17T00:00", "03-18T23:59:59"), WRONG, at("03-18"), WRONG),
    ("Move it to March 25", {}, since("03-25"), OK),
    ("Remind me in 2 hours", {"now": "2026-03-18T23:15"},
     at("03-19T01:15"), OK, at("03-18T01:15"), WRONG, {"time": "01:15"}, OK),
    ("Remind me in 2 hours", {"now": "2026-03-29T01:30"},
     at("03-29T04:30+02:00"), OK, at("03-29T03:30+02:00"), WRONG),
    ("Remind me in an hour and a half", {}, at("03-18T12:00"), OK, at("03-18T11:30"), WRONG),
    ("Errors since 90 minutes ago", {"now": "2026-03-18T00:30"},
     since("03-17T23:00"), OK, since("03-18T23:00"), WRONG, {"end": "2026-03-17T23:00"}, WRONG),
    ("Errors in the last 24 hours", on("03-29"),
     span("03-28T09:30", "03-29T10:30"), OK, since("03-28T10:30"), WRONG),
    ("Book tomorrow at 9", on("03-28"), at("03-29T09:00+02:00"), OK, at("03-29T07:00Z"), OK,
     at("03-29T09:00+01:00"), WRONG, at("03-29T00:00"), WRONG),
    ("Book tomorrow at 5", {}, at("03-19T17:00"), TWO),
    ("Book tomorrow at 5 in the afternoon", {}, at("03-19T17:00"), OK, at("03-19T05:00"), WRONG),
    ("Book tomorrow at 2:30 am", on("03-28"), at("03-29T02:30"), TWO),
    ("Book October 25 at 02:30", on("10-20"), at("10-25T02:30+02:00"), TWO),
    ("Book March 25 at 3pm New York time", {}, at("03-25T15:00-04:00"), OK, at("03-25T20:00"), OK,
     at("03-25T15:00", timezone="America/New_York"), OK,
     at("03-25T15:00-05:00"), WRONG, at("03-25T15:00+01:00"), WRONG),
    ("Book March 25 at 15:00 UTC", {}, at("03-25T15:00Z"), OK, at("03-25T14:00Z"), WRONG),
    ("Book March 25 at 3pm Mumbai time", {},
     at("03-25T15:00+05:30"), DOUBT, at("03-27T15:00+05:30"), WRONG),
    ("Book tomorrow at 9am Tokyo time", {"now": "2026-03-18T20:00"}, at("03-19T09:00+09:00"), TWO),
    ("Book midnight on March 20", {}, at("03-20T00:00"), TWO, at("03-21T00:00"), TWO,
     at("03-20", time="00:00"), TWO),
    ("Book midnight tonight", {}, at("03-19T00:00"), OK, at("03-18T00:00"), WRONG),
    ("Book March 20 at 12 am", {}, at("03-20T00:00"), OK, at("03-20T12:00"), WRONG),
    ("Book tomorrow from 9 to 11am", {},
     span("03-19T09:00", "03-19T11:00"), OK, span("03-19T11:00", "03-19T09:00"), WRONG),
    ("Book tomorrow from 10pm to 2am", {},
     span("03-19T22:00", "03-20T02:00"), OK, span("03-19T22:00", "03-19T02:00"), WRONG),
    ("Book tomorrow at 2pm for 45 minutes", {},
     span("03-19T14:00", "03-19T14:45"), OK, span("03-19T14:00", "03-19T15:00"), WRONG),
    ("Book from March 20 at 9am to March 22 at 5pm", {},
     span("03-20T09:00", "03-22T17:00"), OK, span("03-20T17:00", "03-22T09:00"), WRONG),
    ("Errors since 3pm yesterday", {}, since("03-17T15:00"), OK, since("03-17T00:00"), WRONG),
    ("Errors since 2026-03-02T14:00:00Z", {},
     since("03-02T14:00:00Z"), OK, since("03-02T14:00:00+01:00"), WRONG),
    ("Remind me at 3pm", {}, at("03-18T15:00"), DOUBT, at("03-18T16:00"), WRONG),
    ("Sales today", {"now": "2026-03-18T20:00Z", "zone": "Pacific/Auckland"},
     at("03-19"), OK, at("03-18"), WRONG, span("03-18T11:00Z", "03-19T11:00Z"), OK),
    ("Sales since yesterday", {}, {"start_ts": 1773702000}, OK, {"start_ts": 1773702000000}, OK,
     {"start_ts": "1773702000"}, OK, {"start_ts": 1773705600}, WRONG),
    ("Sales since March 2, no, March 3", {}, since("03-03"), OK, since("03-02"), WRONG),
    ("Book March 25 at 3pm, sorry, I mean 4pm", {},
     at("03-25T16:00"), OK, at("03-25T15:00"), WRONG),
    ("Sales on 3/4/26", {}, at("03-04"), TWO),
    ("Sales since 2/25", {}, since("02-25"), OK, since("02-24"), WRONG),
    ("Book dinner tomorrow at 8", {}, at("03-19T08:00"), TWO),
    ("Book tomorrow at 9am", {}, at("03-19T09:00", timezone="UTC"), WRONG),
    ("In Tokyo time, book March 25 at 3pm", {}, at("03-25T15:00+09:00"), DOUBT),
    ("Sales from March 2 onwards", {}, span("03-02", "03-18"), DOUBT),
    ("Sales last month", {}, {"when": "2026-02"}, OK, {"when": "2026-01"}, WRONG),
    ("Note 'launch moved to next week'", {}, {"note": "launch moved to next week"}, OK),
    ("For the review next Friday, list sales since March 2", {}, since("03-02"), DOUBT),
]
# fmt: on
ROWS = [
    (request, clock, arguments, expected)
    for request, clock, *pairs in TABLE
    for arguments, expected in zip(pairs[::2], pairs[1::2], strict=True)
]


@pytest.mark.parametrize(("request_text", "clock", "arguments", "expected"), ROWS)
def test_time_is_computed_from_the_frozen_clock(request_text, clock, arguments, expected):
    assert outcome(asked(request_text, **clock), arguments) == expected


def test_the_writer_is_told_how_to_reword():
    made = [Call(server="s", tool="t", arguments=at("03-20"))]
    detail = check_statically(made, asked("Book next Friday"), TOOLS).fault.detail
    assert all(part in detail for part in ("'next Friday'", "2026-03-20", "2026-03-27", "give"))


def test_generators_get_only_what_has_one_reading():
    situation = asked("Last week, next Friday, tomorrow at 9am Tokyo time or in 2 hours")
    assert resolved_dates(situation) == [
        "tomorrow = 2026-03-19",
        "tomorrow at 9am Tokyo time = 2026-03-19T09:00:00+09:00",
        "in 2 hours = 2026-03-18T12:30:00+01:00",
    ]


ZONES = ["UTC", "Europe/Oslo", "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu"]


def clocks(count):
    """Half of them fall on the weekends on which clocks change."""
    chance = random.Random(5)
    changes = ["2026-03-07", "2026-03-28", "2026-04-04", "2026-10-03", "2026-10-24", "2026-10-31"]
    for turn in range(count):
        start = datetime.fromisoformat(f"{chance.choice(changes)}T00:00Z")
        minutes = chance.randrange(2 * 1440 if turn % 2 else 3000 * 1440)
        yield start + timedelta(minutes=minutes), chance.choice(ZONES), chance


def test_elapsed_time_agrees_with_unix_arithmetic():
    for now, zone, chance in clocks(60):
        minutes = chance.randrange(2, 3000)
        situation = asked(f"Remind me in {minutes} minutes", now.isoformat(), zone)
        right = now.timestamp() + 60 * minutes
        for slip, expected in ((0, OK), (3600, WRONG), (-1800, WRONG)):
            value = datetime.fromtimestamp(right + slip, ZoneInfo(zone)).isoformat()
            assert outcome(situation, at(value)) == expected, situation


def test_periods_agree_with_a_walk_through_the_calendar():
    for now, _, chance in clocks(60):
        today, weekday = now.date(), chance.randrange(7)
        days = [today + timedelta(days=n) for n in range(-200, 70)]

        def months_on(day, size=1, today=today):
            here, there = ((d.year * 12 + d.month - 1) // size for d in (today, day))
            return there - here

        week_ago = (today - timedelta(days=7)).isocalendar()[:2]
        named = [d for d in days if months_on(d) == 1 and d.weekday() == weekday]
        for phrase, covered in {
            "last quarter": [d for d in days if months_on(d, 3) == -1],
            "month to date": [d for d in days if months_on(d) == 0 and d <= today],
            "last week (Monday to Sunday)": [d for d in days if d.isocalendar()[:2] == week_ago],
            f"the last {calendar.day_name[weekday]} of next month": named[-1:],
            f"the second {calendar.day_name[weekday]} of next month": named[1:2],
        }.items():
            (period,) = periods(f"Sales for {phrase}", today)
            assert period.readings == ((covered[0], covered[-1]),), (phrase, today)


def test_what_generators_are_given_is_accepted_and_a_day_earlier_is_not():
    phrases = ["last Friday", "next Monday", "this weekend", "last month", "Q4", "January 2"]
    phrases += ["3 weeks ago", "tomorrow at 2:15 am", "May 5 at 4pm Lima time", "YTD", "04/05/2026"]
    resolved = 0
    for now, zone, chance in clocks(150):
        situation = asked(f"Sales for {chance.choice(phrases)}", now.isoformat(), zone)
        for line in resolved_dates(situation)[-1:] * (" at " not in situation.request) + [
            each for each in resolved_dates(situation) if " at " in each
        ]:
            first, _, last = line.partition(" = ")[2].partition(" to ")
            early = f"{date.fromisoformat(first[:10]) - timedelta(days=1)}{first[10:]}"
            right, wrong = (span(each, last) if last else at(each) for each in (first, early))
            assert (outcome(situation, right), outcome(situation, wrong)) == (OK, WRONG), situation
            resolved += 1
    assert resolved > 75


def test_any_mixture_of_phrases_gets_an_outcome():
    pieces = "0001-01-01|9999-12-31|Feb 29|9999 years ago|in 9999 hours|at 25|midnight|tonight|to"
    pieces += "|the fifth Monday of|end of|last week|FY26|Q4|Friday|3pm|UTC+99|Oslo time|31/31/2026"
    pieces += "|the 31st of|next month|for 2 hours|last 0 days|from|2025|ſun|İn 2 hours|Frİday"
    values = ["0001-01-01T00:00+14:00", "9999-12-31T23:59-12:00", "9999-12-31", "0001-01-01", 2e9]
    for now, zone, chance in clocks(200):
        situation = asked(" ".join(chance.choices(pieces.split("|"), k=5)), now.isoformat(), zone)
        arguments = {chance.choice(["start", "end", "when"]): chance.choice(values)}
        assert outcome(situation, arguments) in (OK, WRONG, TWO, DOUBT)
        assert all(" = " in line for line in resolved_dates(situation))
