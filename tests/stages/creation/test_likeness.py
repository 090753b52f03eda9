import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldcall.schemas.servers import Tool
from goldcall.stages.tracks.creation.leaks import barred_names, leaked
from goldcall.stages.tracks.creation.likeness import Comparison, Habits, softly
from goldcall.stages.tracks.creation.making import code_in

QUICK = settings(max_examples=150, derandomize=True, deadline=None)
LEAVES = st.one_of(st.booleans(), st.integers(), st.floats(allow_nan=False), st.text(max_size=8))
VALUES = st.recursive(
    LEAVES | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=8,
)


def difference(real, made, arguments=None, others=(), made_others=()):
    habits = Habits.of([real, *others]), Habits.of([made, *made_others])
    return Comparison(arguments or {}, *habits).difference(real, made)


@pytest.mark.parametrize(
    ("real", "made"),
    [
        ('{"total": 12.50, "paid": true}', "{'paid': True, 'total': 12.5}"),
        ('{"monthly_payment": 1473.81}', '{"monthlyPayment": 1473.81, "currency": "USD"}'),
        ('{"monthly_payment": 1473.81}', '{"instalment": 1473.81}'),
        ('{"x": 0.30000000000000004}', '{"x": 0.3}'),
        ('[{"id": 1}, {"id": 2}]', '{"id": 2}\n{"id": 1}'),
        ('[{"id": 1}, {"id": 2}]', '{"result": [{"id": 1}, {"id": 2}]}'),
        ("[2, 7, 8]", "2\n7\n8"),
        ("No matches found", "[]"),
        ("[]", "No items."),
        ("[]", "0 results"),
        ("true", "True"),
        ("Value: 1e-05", "Value: 0.00001"),
        ("Size: 7.5KB of 1,000", "Size: 7.50 KB of 1000"),
        ("-1", '{"index": -1}'),
        ("[FILE] a.md\n[DIR] notes", "[DIR] notes\n[FILE] a.md"),
    ],
)
def test_another_layout_passes(real, made):
    assert not difference(real, made)


@pytest.mark.parametrize(
    ("real", "made"),
    [
        ('{"total": 12.5}', '{"total": 12.51}'),
        ('{"paid": true}', '{"paid": 1}'),
        ('{"from": "Oslo", "to": "Lima"}', '{"from": "Lima", "to": "Oslo"}'),
        ('[{"id": 1}]', '[{"id": 1}, {"id": 2}]'),
        ('[{"id": 1, "n": 5}, {"id": 2, "n": 6}]', '[{"id": 1, "n": 6}, {"id": 2, "n": 5}]'),
        ("[2, 7, 8]", "[7, 2, 8]"),
        ("-1.5", "15"),
        ("-1", "1"),
        ("10:30", "1030:"),
        ("007", "7"),
        ("4", "[1, 2, 3, 4, 5]"),
        ("12345678901234567890", "12345678901234567891"),
        ("[]", '[{"id": 1}]'),
        ("[FILE] a.md\n[DIR] notes", "[DIR] notes"),
        ('{"total": 12.5}', "ok"),
        ("Date: 2026-03-04", "Date: 2026-04-03"),
        ("Alice owes 10, Bob owes 20", "Alice owes 20, Bob owes 10"),
        ("-old\n+new", "+old\n-new"),
        ("x + 1", "x - 1"),
        ("HELLO WORLD", "hello world"),
        ('{"min": 1, "max": 9}', '{"minimum": 9, "maximum": 1}'),
        ('{"result": 5}', "{}"),
        ("5", '{"result": 6, "a": 5}'),
        ("---", ""),
        ("[]", "ok"),
        ("[]", "3"),
    ],
)
def test_another_value_fails(real, made):
    assert difference(real, made)


def test_a_tools_own_words_may_differ_but_not_what_it_found():
    real, others = "Commits:\nfix tax", ["Commits:\nadd refunds"]
    assert not difference(real, "History\nfix tax", {}, others, ["History\nadd refunds"])
    assert difference(real, "History\nfix tax\nadd refunds", {}, others, ["History\nold"])
    # A constant that holds every answer has no frame to hide them in.
    everything = "Commits:\nfix tax\nadd refunds"
    assert difference(real, everything, {}, others, [everything])


@pytest.mark.parametrize("form", ['{{"message": "It is {}prime"}}', "It is {}prime: 7"])
def test_a_constant_does_not_pass_for_both_yes_and_no(form):
    yes, no = form.format(""), form.format("not ")
    assert difference(yes, no, {}, [no], [no.replace("It", "That")])


def test_a_result_that_equals_an_argument_is_still_needed():
    assert difference('{"result": 5}', '{"value": 999}', {"a": 5, "b": 0}, ['{"result": 7}'])


def test_a_key_that_never_varies_may_go():
    assert not difference('{"ok": true, "n": 5}', '{"n": 5}', {}, ['{"ok": true, "n": 7}'])


def test_a_result_made_of_its_arguments_must_be_exact():
    arguments = {"text": "red green", "word": "green"}
    assert difference("green red", "red green", arguments, ["one two"])


@QUICK
@given(VALUES, VALUES)
def test_a_value_equals_itself_in_any_layout_and_nothing_raises(first, second):
    text = json.dumps([first])
    assert not difference(text, json.dumps([first], indent=2, sort_keys=True))
    assert isinstance(difference(json.dumps(first), json.dumps(second)), str)


@QUICK
@given(st.dictionaries(st.sampled_from("abcdef"), st.integers(1, 10**12), min_size=1), st.data())
def test_one_changed_figure_is_seen(record, data):
    key = data.draw(st.sampled_from(sorted(record)))
    assert difference(json.dumps(record), json.dumps(record | {key: record[key] + 1}))


def test_the_soft_score_falls_with_keys_and_words():
    real = '{"city": "Oslo", "degrees": 4}'
    near, far = softly(real, '{"city": "Oslo", "degrees": 5}'), softly(real, "ok")
    assert 1 == softly(real, "{'city': 'Oslo', 'degrees': 4}") > near > 0.5 > far


NESTED = {"type": "array", "items": {"$ref": "#/$defs/E"}}
SCHEMA = {
    "properties": {"repo_path": {}, "to": {}, "entities": NESTED},
    "$defs": {"E": {"properties": {"entityType": {}}}},
}
NAMES = barred_names([Tool(server="s", name="git_log", input_schema=SCHEMA)])


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Call GIT_LOG.", ["git_log"]),
        ("Show the git log of the repoPath", ["git_log", "repo_path"]),
        ("Each has an entity-type, as in my_gitlog", ["entityType", "git_log"]),
        ("Entities are kept.", ["entities"]),
        ("It is meant to show a git history, and the digit logs.", []),
    ],
)
def test_names_are_found_in_any_spelling(text, found):
    assert leaked(text, NAMES) == found


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("So:\n```bash\npip install mcp mcp mcp\n```\n```python\nx = 1\n```", "x = 1\n"),
        ("```Python\r\nx = 1\r\n```\r\n", "x = 1\r\n"),
        ("```py\ntext = '''\n  ```diff\n'''\n```", "text = '''\n  ```diff\n'''\n"),
        ("```python\nx = (", "x = ("),
        ("1. So:\n  ```python\n  import a\n  ```\nDone", "import a\n"),
        ("import os\n", "import os\n"),
        ("I cannot help.", ""),
    ],
)
def test_the_program_is_found_in_a_reply(reply, code):
    assert code_in(reply) == code
