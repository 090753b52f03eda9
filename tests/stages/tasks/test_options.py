"""An optional argument that a real request leaves open is for a judge."""

from datetime import UTC, datetime

import pytest

from goldcall.runtime.prompts import render
from goldcall.runtime.servers.facts import MAX_FACT, text_facts
from goldcall.schemas.items import Fault, Reason
from goldcall.schemas.tasks import Change, Task, ToolCall, Trajectory, TrialMessage, UserBrief
from goldcall.stages.tracks.tasks.environment import TIMED_OUT
from goldcall.stages.tracks.tasks.judging import _cases, judged, transcript
from goldcall.stages.tracks.tasks.outcome import _DUTIES
from goldcall.stages.tracks.tasks.programs import Run
from goldcall.stages.tracks.tasks.proofs import disagreement

TAG = {"file": "dal.md", "tag": "recipe"}


class Ruling:
    model = "judge"

    def __init__(self, fault):
        self.fault = fault

    async def rule(self, *_, **__):
        return self.fault


def tagged(**arguments):
    change = Change(added=[f"notes/dal.md :: {sorted(arguments.items())}"])
    return ToolCall(server="notes", tool="tag", arguments=arguments, result="Done", change=change)


async def verdict(wanted, given, judge=None, kind="real"):
    own = {"kind": kind, "request": "tag dal.md recipe, in red", "steps": [tagged(**wanted)]}
    task: Task = _cases("tasks")[0].task.model_copy(update=own | {"answer": "", "milestones": []})
    moves = [TrialMessage(role="assistant", acts=[tagged(**given)])]
    trial = Trajectory(task_id=task.id, model="m", moves=moves, ending="finished")
    return (await judged(judge, task, trial)).score.passed


@pytest.mark.parametrize(
    ("wanted", "given"), [(TAG, TAG | {"place": "header"}), (TAG | {"place": "header"}, TAG)]
)
async def test_a_judge_rules_on_an_option_that_the_user_left_open(wanted, given):
    assert await verdict(wanted, given) is None
    assert await verdict(wanted, given, Ruling(None)) is True
    assert await verdict(wanted, given, Ruling(Fault(reason=Reason.CONTENT, detail="no"))) is False
    assert await verdict(wanted, given, Ruling(None), kind="lookup") is False


@pytest.mark.parametrize(
    ("wanted", "given"),
    [(TAG | {"colour": "red"}, TAG), (TAG, TAG | {"tag": "food", "place": "header"})],
)
async def test_no_judge_can_pass_a_write_that_lacks_what_was_asked(wanted, given):
    assert await verdict(wanted, given, Ruling(None)) is False


def moved(tool, card="doing", *, edits=True):
    log = f"board/b.db/history#new :: by {tool}"
    edit = Change(
        added=[f"board/b.db/cards#7 :: {card}", log], removed=["board/b.db/cards#7 :: todo"]
    )
    change = edit if edits else Change(added=[log])
    return ToolCall(server="board", tool=tool, arguments={}, result="Done", change=change)


@pytest.mark.parametrize(
    ("wanted", "given", "unjudged", "ruled"),
    [
        (moved("set"), moved("advance"), None, True),
        (moved("set"), moved("advance", "review"), False, False),
        (moved("set"), moved("advance").model_copy(update={"tool": "set"}), False, False),
        (moved("credit", edits=False), moved("debit", edits=False), False, False),
    ],
    ids=["another tool", "another edit", "the same tool", "no edit"],
)
async def test_a_judge_rules_where_only_the_log_of_an_edit_differs(wanted, given, unjudged, ruled):
    task = _cases("tasks")[0].task.model_copy(
        update={"steps": [wanted], "answer": "", "milestones": []}
    )
    moves = [TrialMessage(role="assistant", acts=[given])]
    trial = Trajectory(task_id=task.id, model="m", moves=moves, ending="finished")
    assert (await judged(None, task, trial)).score.passed is unjudged
    assert (await judged(Ruling(None), task, trial)).score.passed is ruled


def task_of(*steps):
    fields = {"steps": list(steps), "answer": "", "milestones": []}
    return _cases("tasks")[0].task.model_copy(update=fields)


def filed_and_moved(tool, title="Crash"):
    def card(status):
        return f"board/b.db/cards#new :: {title} {status}"

    log = "board/b.db/history#new :: "
    filed = Change(added=[card("backlog"), f"{log}filed"])
    end = Change(added=[card("todo"), f"{log}by {tool}", f"{log}filed"])
    return [
        ToolCall(server="board", tool=name, arguments={}, result="Done", change=change)
        for name, change in (("file", filed), (tool, end))
    ]


@pytest.mark.parametrize(("title", "passed"), [("Crash", True), ("Hang", False)])
async def test_a_new_record_may_be_in_the_log_too(title, passed):
    moves = [TrialMessage(role="assistant", acts=filed_and_moved("advance", title))]
    trial = Trajectory(task_id="", model="m", moves=moves, ending="finished")
    ruled = await judged(Ruling(None), task_of(*filed_and_moved("set")), trial)
    assert ruled.score.passed is passed


def test_a_second_program_may_make_the_same_edit_with_another_tool():
    task, dated = task_of(moved("set")), moved("lend until 2027-02-01")
    dated = dated.model_copy(update={"arguments": {"due": "2027-02-01"}})
    assert not disagreement(task, Run([moved("advance")]))
    assert disagreement(task, Run([moved("advance", "review")]))
    assert disagreement(task, Run([moved("advance")], value="an answer"))
    assert disagreement(task, Run([dated]))


def advanced(*cards):
    """Each call logs its stage."""
    logs = [f"board/b.db/history#new :: advanced to {n}" for n, _ in enumerate(cards)]
    acts = []
    for n, card in enumerate(cards, 1):
        change = moved("advance", card).change
        change = Change(added=[change.added[0], *logs[:n]], removed=change.removed)
        acts.append(moved("advance").model_copy(update={"change": change}))
    return acts


@pytest.mark.parametrize(
    ("stamp", "cards", "passed"),
    [
        ("{now}:00", ['{"stage": "done"}'], True),
        ("{now}:00", ['{"stage": "review"}', '{"stage": "done"}'], True),
        ("{now}:00", ['{"stage": "done"}', '{"stage": "closed"}'], False),
        ("2031-01-01 09:00:00", ['{"stage": "done"}'], False),
    ],
    ids=["no stamp", "stage by stage", "a stage too far", "a time that is no stamp"],
)
async def test_a_judge_rules_on_a_path_by_stages_or_with_no_time_stamp(stamp, cards, passed):
    stamp = stamp.format(now=f"{task_of().now:%Y-%m-%d %H:%M}")
    task = task_of(moved("set", f'{{"stage": "done", "until": "{stamp}"}}'))
    moves = [TrialMessage(role="assistant", acts=advanced(*cards))]
    trial = Trajectory(task_id="", model="m", moves=moves, ending="finished")
    assert (await judged(Ruling(None), task, trial)).score.passed is passed


@pytest.mark.parametrize("kind", _DUTIES)
def test_the_judge_is_told_each_duty_and_reads_free_text_beside_it(kind):
    own = {"kind": kind, "free_texts": ["A new note"], "user": UserBrief(goal="g", unknown="u")}
    task = _cases("tasks")[0].task.model_copy(update=own)
    lost = ToolCall(server="s", tool="t", arguments={}, result=TIMED_OUT, failed=True)
    trial = Trajectory(task_id="", model="", moves=[TrialMessage(role="assistant", acts=[lost])])
    told = {"now": "", "lines": transcript(trial), "is_open": False, "remarks": []}
    prompt = render("judge_words", task=task, **told)[-1]["content"]
    assert prompt.count("It must: ") == 2
    assert "Failed call" not in prompt


def ending_in(wanted, written, **fields):
    def wrote(cells):
        change = Change(added=[f"excel/a.xlsx/totals#new :: {cells}"])
        return ToolCall(server="excel", tool="write", arguments={}, result="Done", change=change)

    own = {"steps": [wrote(wanted)], "answer": "", "milestones": []} | fields
    task = _cases("tasks")[0].task.model_copy(update=own)
    moves = [TrialMessage(role="assistant", acts=[wrote(written)])]
    return task, Trajectory(task_id=task.id, model="m", moves=moves, ending="finished")


@pytest.mark.parametrize(
    ("row", "unjudged", "ruled"),
    [
        ('{"A": "Ada", "B": "=SUM(C#:D#)"}', None, True),
        ('{"A": "Bo", "B": "=SUM(C#:D#)"}', False, False),
        ('{"A": "Ada", "B": "13"}', False, False),
    ],
)
async def test_a_judge_rules_on_a_formula_in_place_of_its_value(row, unjudged, ruled):
    task, trial = ending_in('{"A": "Ada", "B": "12"}', row)
    assert (await judged(None, task, trial)).score.passed is unjudged
    assert (await judged(Ruling(None), task, trial)).score.passed is ruled


@pytest.mark.parametrize(
    ("written", "unjudged"), [("2.50", True), ("2.5", None), ("2.500", None), ("2.51", False)]
)
async def test_a_decimals_zeros_go_to_the_judge_in_a_text_too_long_to_keep(written, unjudged):
    def kept(price):
        return next(text_facts("", f"{'Rice ' * MAX_FACT}Dal {price}")).removeprefix(" :: ")

    task, trial = ending_in(kept("2.50"), kept(written))
    assert (await judged(None, task, trial)).score.passed is unjudged
    assert (await judged(Ruling(None), task, trial)).score.passed is (unjudged is not False)


TODAY = f"{datetime.now(UTC):%Y-%m-%d}"


@pytest.mark.parametrize(
    ("wanted", "written", "volatile", "unjudged"),
    [
        ("Python 3.10", "Python 3.1", False, None),
        ("Dal 2.5", "Dal 2.50", False, None),
        (r"Rice\n2.50", r"Rice\n2.5", False, None),
        ("Dal 2.50", "Dal 2.51", False, False),
        ("due 2026-03-04", "due 2026-03-06", True, None),
        ("due 2026-03-04T11:30:00Z", "due 2026-03-04T12:30:00Z", True, None),
        ("at 2026-03-04T11:30:07.5Z", "at 2026-03-04T11:31:00.2Z", True, True),
        (f"at {TODAY} 11:30:00", f"at {TODAY} 11:30:09", True, True),
    ],
)
async def test_a_decimal_or_a_date_that_differs_never_passes_in_code(
    wanted, written, volatile, unjudged
):
    task, trial = ending_in(f'{{"A": "{wanted}"}}', f'{{"A": "{written}"}}', volatile=volatile)
    against = Ruling(Fault(reason=Reason.CONTENT, detail="another value"))
    assert (await judged(None, task, trial)).score.passed is unjudged
    assert (await judged(against, task, trial)).score.passed is bool(unjudged)
    assert (await judged(Ruling(None), task, trial)).score.passed is (unjudged is not False)
