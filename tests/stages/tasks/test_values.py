import random

import pytest

from goldcall.stages.tracks.tasks.values import gives_answer, holds

REQUEST = "Which one was it in 2026?"
RIGHT = [
    ("4100", "Answer: 4,100"),
    ("4100", "It is not 4107.\n\n**Answer:** `4100`"),
    ("4100", "Answer: 4107\nSorry, I misread.\nFinal answer: 4100."),
    ("4100", "Answer:\n4100"),
    ("4100", "**Answer:**\n4100"),
    ("4100", "The number is 4100."),
    ("342.5", "Answer: 342.50 NOK"),
    ("289.0", "Answer: $289"),
    ("34", "Answer: 34kg"),
    ("-12", "Answer: −12"),
    ("Kivu Peaberry", "Answer: kivu  peaberry (9 kg left)"),
    ("Oslo", "### Answer: **Oslo**"),
    ("Oslo", "Answer: _Oslo_"),
    ("Oslo", 'Answer: "Oslo".'),
    ("Do not disturb", "Answer: Do not disturb"),
    ("Salt, Fat and Heat", "Answer: Salt, Fat and Heat"),
    ("trip.md", "Answer: notes/trip.md"),
    ("__init__.py", "Answer: __init__.py"),
    ("2026-03-10", "Answer: 2026-03-10"),
    ("17:00", "Answer: 17:00 JST"),
]
WRONG = [
    ("4100", ""),
    ("4100", "Answer: 41000"),
    ("4100", "Answer: -4100"),
    ("4100", "Answer: 4100.5"),
    ("200", "Answer: 1,200"),
    ("4100", "Answer: 4100 or 4107"),
    ("4100", "Answer: 4100 (or 4107)"),
    ("4100", "Answer: 4100, 4107"),
    ("4100", "Answer: 4107 (not 4100)"),
    ("4100", "Answer: 4100\nAnswer: 4107"),
    ("4100", "Answer: more than 4100"),
    ("Oslo", "Answer: not Oslo"),
    ("Oslo", "Answer: it isn't Oslo"),
    ("Oslo", "Answer: Oslo (or maybe Bergen)"),
    ("Oslo", "Answer: Bergen, Oslo"),
    ("Oslo", "Answer: Oslo, Bergen"),
    ("Oslo", "Answer: Oslo and Bergen"),
    ("Oslo", "Answer: Oslofjord"),
    ("dal.md", "Answer: dal.md, focaccia.md"),
    ("main", "Answer: main and develop"),
    ("main", "Answer: main-backup"),
    ("trip.md", "Answer: old-trip.md"),
    ("trip.md", "Answer: trip.md.bak"),
    ("2026-03-10", "Answer: 2026-03-10, 2026-03-12"),
    ("09:00", "Answer: 09:00 PM"),
    ("Oslo", f"Answer: {[{'city': 'Oslo', 'name': 'kaia bakeri and some more'}] * 3}"),
]


def test_a_right_answer_passes_in_any_dress():
    assert [case for case in RIGHT if not gives_answer(case[1], case[0], REQUEST)] == []


def test_a_hedge_a_list_and_a_near_miss_fail():
    assert [case for case in WRONG if gives_answer(case[1], case[0], REQUEST)] == []


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("rent,1200,340", "340", True),
        ('{"price": 289.0}', "289", True),
        ('"Kept by\\nAmara"', "amara", True),
        ("2026-03-18T17:00:00+09:00", "17:00", True),
        ("2026-03-18T17:00:00+09:00", "09:00", False),
        ("2026-03-18", "18", False),
        ("commit 7b3cbf9bf64c", "7b3cbf9", True),
        ("Amaranth", "Amara", False),
        ("anything", " ", False),
    ],
)
def test_a_value_is_found_only_whole(text, value, expected):
    assert holds(text, value) is expected


def test_any_value_passes_alone_and_never_with_another_or_for_another():
    chance = random.Random(7)
    makers = [
        lambda: str(chance.randint(-999, 1999)),
        lambda: f"{chance.uniform(0, 999):.2f}",
        lambda: "".join(chance.choices("bdgklmprsuv", k=6)).title(),
        lambda: f"2025-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
    ]
    for _ in range(400):
        make = chance.choice(makers)
        truth, other = make(), make()
        dress = chance.choice(
            ["Answer: {}", "So.\n**Answer: {}**", "answer: `{}`.", "- Answer: {}"]
        )
        assert gives_answer(dress.format(truth), truth, ""), (dress, truth)
        assert holds(f"[{other!r}, {truth!r}]", truth)
        for guess in (other, f"{truth} or {other}", f"{other}, {truth}", f"{truth}; {other}"):
            assert truth == other or not gives_answer(dress.format(guess), truth, ""), guess


def test_no_text_breaks_the_reading():
    chance = random.Random(7)
    for _ in range(1000):
        text, value = ("".join(chance.choices("a1 .,:-()*\\\n[或", k=n)) for n in (20, 3))
        assert not gives_answer(f"Answer: {text}", f"z{value}", text)
        assert not holds(text, f"z{value}")


@pytest.mark.parametrize(
    ("said", "truth", "is_right"),
    [
        ("10651.09", "$10,651.09", True),
        ("8400", "8,400", True),
        ("$21,942", "21,942.00", True),
        ("18.64 %", "18.64%", True),
        ("8.4", "8,400", False),
        ("10651.9", "$10,651.09", False),
    ],
)
def test_a_figure_is_right_however_it_is_dressed(said, truth, is_right):
    assert gives_answer(f"Answer: {said}", truth, "") is is_right
