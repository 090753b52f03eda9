"""`goldcall review`, at the terminal and through sheets."""

import csv
import io
import json
import shutil

import pytest
from doubles.releases import ITEMS, item, make_release, price, stock

import goldcall
from goldcall.cli import main
from goldcall.runtime.decisions import read_decisions
from goldcall.stages.tracks.routing.fixing import _kind

NUMERIC = "1234567890123e45"
ADA = ["--reviewer", "Ada", "--by", "person"]
FIX = 'price_of(product="mugs")'
NOTE = 'vague; "très", 模糊\nand long'


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    out = tmp_path_factory.mktemp("review") / "out"
    odd = item(NUMERIC, "=1+1 and a pot costs?", price("pot"), result="\x1b[2J9\nrequest   none")
    make_release(out, items=[*ITEMS, odd])
    return out


@pytest.fixture
def out(released, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(released, tmp_path / "out", symlinks=True)


@pytest.fixture
def typed(out, monkeypatch, capsys):
    def run(text, *flags):
        monkeypatch.setattr("sys.stdin", io.StringIO(text))
        return main(["review", *flags]), "".join(capsys.readouterr())

    return run


@pytest.fixture
def rows(out):
    """An exported sheet, filled in. Its items are why, mugs, both, the numeric one and kettle."""
    assert main(["review", "--export", "sheet.csv"]) == 0
    with (out.parent / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.reader(file))
    table[1][1:4] = "reject", "", NOTE
    table[2][1:4] = "fix", FIX, ""
    table[4][1] = "accept"
    return table


def save(rows, encoding="utf-8", title="", **dialect):
    with open("back.csv", "w", encoding=encoding, newline="") as file:
        file.write(title)
        csv.writer(file, **dialect).writerows(rows)


def verdicts(out):
    return {d.item: (d.verdict, d.gold, d.note) for d in read_decisions(out)}


def test_doubtful_items_come_first_and_a_second_session_goes_on(typed, out):
    status, shown = typed("r\nno tool knows\ns\nwhat\na\n", *ADA)
    assert status == 0
    assert '2 of 2: price_of(product="99")' in shown.partition("Item mugs, 2 of 5")[0]
    assert verdicts(out) == {"why": ("reject", [], "no tool knows"), "both": ("accept", [], "")}
    assert "\x1b" not in shown
    assert "\nrequest   none" not in shown
    _, shown = typed("q\n", "--reviewer", "ada", "--by", "person")
    assert "Item mugs, 1 of 3" in shown


def test_only_a_terminal_implies_a_person(typed, rows, out, monkeypatch):
    save(rows)
    assert typed("a\n", "--reviewer", "Ada")[0] == 2
    terminal = io.StringIO("a\n")
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    assert main(["review", "--reviewer", "Ada", "--sheet", "back.csv"]) == 2
    assert main(["review", "--reviewer", "Ada"]) == 0
    assert [(d.reviewer, d.by) for d in read_decisions(out)] == [("Ada", "person")]


@pytest.mark.parametrize(
    ("fix", "message"),
    [
        ("", "not a call"),
        ("no call", "Reject the item"),
        ('price_off(product="mug")', "Did you mean 'price_of'?"),
        ("price_of(product=“mug”)", "straight quotes"),
        ('stock_of(product="mug")', "the same as the gold"),
        ('price_of(article="mug")', "fails as schema"),
        (f"{FIX}; {FIX}", "the same call twice"),
    ],
)
def test_a_fix_that_cannot_hold_is_not_recorded(fix, message, typed, out):
    assert message in typed(f"f\n{fix}\n", "mugs", *ADA)[1]
    assert verdicts(out) == {}


def test_an_argument_that_the_request_does_not_give_draws_a_warning(typed):
    assert "check the fix of mugs" in typed('f\nprice_of(product="sofa")\n', "mugs", *ADA)[1]


def test_the_kind_follows_the_fix():
    lured = item("x", "Mugs?", stock("mug"), kind="other_tool", tool="price_of")
    fixes = [stock("a")], [price("a")], [price("a"), price("b")], [price("a"), stock("a")]
    kinds = ["other_tool", "multiple", "parallel", "parallel_multiple"]
    assert [_kind(lured, calls) for calls in fixes] == kinds


def test_two_reviewers_give_a_kappa_and_can_settle_a_dispute(typed):
    typed("a\na\na\nr\n\nr\n\n", *ADA)
    _, shown = typed("a\na\nr\n\nr\n\nr\n\n", "--reviewer", "gpt", "--by", "model")
    # They agree on 0.8, and would by chance on 0.6 * 0.4 + 0.4 * 0.6.
    assert "Ada (person) and gpt (model) agree on 4 of 5; Cohen's kappa is 0.62." in shown
    assert goldcall.review().disputed == ["both"]
    typed("r\n\n", "both", *ADA)
    summary = goldcall.review()
    assert (summary.outcomes, summary.agreement[0].kappa) == ({"accepted": 2, "rejected": 3}, 1)


SAVED = {
    "clean": save,
    "bom": lambda rows: save(rows, "utf-8-sig"),
    "utf-16 tabs": lambda rows: save(rows, "utf-16", delimiter="\t"),
    "semicolons": lambda rows: save(rows, title="sep=;\n", delimiter=";", quoting=csv.QUOTE_ALL),
    "title": lambda rows: save([[], *rows[:2], [""] * 9, *rows[2:]], title="Ada's \"review, May\n"),
    "case": lambda rows: save([[r[0].upper(), f" {r[1].title()} ", *r[2:]] for r in rows]),
    "reordered": lambda rows: save([row[::-1] for row in (rows[0], *rows[:0:-1])]),
    "pasted twice": lambda rows: save([*rows, *rows]),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_sheet_reads_the_same_however_it_was_saved(form, rows, out):
    assert rows[4][4] == "'=1+1 and a pot costs?"
    SAVED[form](rows)
    counts = [goldcall.review(sheet="back.csv", reviewer="A", by="model").recorded for _ in "12"]
    assert counts == [3, 0]
    assert verdicts(out) == {
        "why": ("reject", [], NOTE),
        "mugs": ("fix", [price("mugs")], ""),
        NUMERIC: ("accept", [], ""),
    }


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        (0, "1.23E+57", "made the id a number"),
        (0, "id-gone-123abc", "has no item"),
        (0, f"id-{NUMERIC}-000000", "has changed since"),
        (0, "why", "line 2 decides this item otherwise"),
        (1, "maybe", "Write accept, fix or reject"),
        (1, "fix", "in the fix column"),
        (2, FIX, "the decision is not fix"),
        (5, FIX, "gold cell was edited"),
    ],
)
def test_one_wrong_row_is_named_and_nothing_is_recorded(column, value, message, rows, typed, out):
    rows[4][column] = value
    save(rows)
    line = 1 + sum(1 + "".join(row).count("\n") for row in rows[:4])
    status, shown = typed("", "--sheet", "back.csv", *ADA)
    assert (status, verdicts(out)) == (2, {})
    assert message in shown.partition(f"back.csv, line {line}: ")[2]


def test_a_sheet_is_never_overwritten(rows, typed):
    assert "may hold decisions" in typed("", "--export", "sheet.csv")[1]


def test_a_file_of_format_1_is_read_and_a_later_one_is_left_alone(typed, out):
    decision = {
        "item": "kettle",
        "reviewer": "Ada",
        "by": "person",
        "verdict": "accept",
        "question": "b24dc66109cefa6c1deccf77",
        "answer": "061f991c28ae27bf217f9d46",
        "at": "2026-03-18T10:30:00Z",
    }
    (out / "reviews.json").write_text(json.dumps({"format_version": 1, "decisions": [decision]}))
    assert goldcall.review().outcomes == {"accepted": 1, "undecided": 4}
    (out / "reviews.json").write_text('{"format_version": 2}')
    assert "Upgrade goldcall" in typed("a\n", *ADA)[1]
