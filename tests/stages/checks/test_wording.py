import pytest
from doubles.setups import asking

from goldcall.schemas.items import Brief, Kind, Reason
from goldcall.stages.checks.brief import check_brief
from goldcall.stages.checks.wording import check_wording


@pytest.mark.parametrize(
    ("request_text", "expected"),
    [
        ("What changed since Monday?", None),
        ("Run git_log for me", "names_tool"),
        ("Give me the git status", "names_tool"),
        ("Whatever shows changes that are staged for commit", "names_tool"),
        ("Commits with max_count 3", "templated"),
        ("Make a branch called [branch name]", "templated"),
        ("Make a branch called {name}", "templated"),
        ("Make a branch for the note [[Lentil soup]]", None),
        ("Task: make a branch", "templated"),
        ("...", "malformed"),
    ],
)
def test_a_request_must_be_a_persons_own_words(request_text, expected, servers):
    fault = check_wording(asking(request_text, servers.tools), [], servers.tools)
    assert (fault and fault.reason) == expected


def brief(goal, cues, **facts):
    return Brief(goals=[goal], facts=[list(facts.items())], cues=cues, vocabulary="")


CONVERT = brief("convert a time", ["convert"], time="14:30", **{"from": "Lisbon", "to": "Tokyo"})
MOVE = brief("move a file", ["move"], file="a/x.txt", to="b/x.txt")
RENAME = brief("rename a file", ["rename"], file="a/x.txt")
FOLDER = brief("make a new folder", ["make"])
DELETE = brief("delete a branch", ["delete"], branch="fix/a")
COMMIT = brief("commit with a message", ["commit"], message="Add a guide")
CONCEPT = brief("know what a foreign key is", ["foreign key"])


@pytest.mark.parametrize(
    ("held_to", "kind", "request_text", "passes"),
    [
        (CONVERT, "multiple", "Could you convert 2:30 pm from Lisbon to Tokyo time?", True),
        (CONVERT, "multiple", "Convert 14:30 from Tokyo to Lisbon.", False),
        (CONVERT, "multiple", "Convert 14:30 to Lisbon from Tokyo.", False),
        (CONVERT, "multiple", "Convert the time from Lisbon to Tokyo.", False),
        (MOVE, "single", "Please move a/x.txt to b/x.txt.", True),
        (MOVE, "single", "Please move a/x.txt to b/x.txt and delete the rest.", False),
        (MOVE, "single", "Please do not move a/x.txt to b/x.txt.", False),
        (MOVE, "single", "How do I move a/x.txt to b/x.txt?", False),
        (MOVE, "single", "I moved a/x.txt to b/x.txt.", False),
        (MOVE, "single", "Can you check if a/x.txt was moved to b/x.txt?", False),
        (RENAME, "missing_info", "Can you rename a/x.txt?", True),
        (RENAME, "missing_info", "Can you rename a/x.txt to 'file'?", False),
        (RENAME, "missing_info", "Can you rename a/x.txt to notes.txt?", False),
        (RENAME, "missing_info", "Can you rename a/x.txt to 0?", False),
        (FOLDER, "missing_info", "Please make a new folder.", True),
        (FOLDER, "missing_info", "Please make a new folder named details.", False),
        (FOLDER, "missing_info", "Please make a folder new-folder.", False),
        (DELETE, "beyond_capability", "Could you delete the fix/a branch?", True),
        (DELETE, "beyond_capability", "Can you check if the branch fix/a is deleted?", False),
        (COMMIT, "single", "Commit with the message 'Add a guide'.", True),
        (COMMIT, "single", "Commit with the message Add a guide for me.", False),
        (CONCEPT, "no_tool", "What is a foreign key?", True),
        (CONCEPT, "no_tool", "What are my foreign keys?", False),
    ],
)
def test_with_no_judge_a_request_must_keep_to_its_brief(held_to, kind, request_text, passes):
    fault = check_brief(
        request_text, held_to, Kind(kind), is_action=held_to not in (CONVERT, CONCEPT)
    )
    assert (fault is None) == passes


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("用git_log看看提交", Reason.NAMES_TOOL),
        ("请调用提交日志工具看看", Reason.NAMES_TOOL),
        ("看看提交，max_count是3", Reason.TEMPLATED),
        ("切换到<分支名>", Reason.TEMPLATED),
        ("任务：查看提交", Reason.TEMPLATED),
        ("看提交历史一般用什么工具？", None),
        ("কমিট দেখাও", None),
    ],
)
def test_a_request_may_not_name_its_tool_in_any_language(text, reason, servers):
    fault = check_wording(asking(text, servers.tools), [], servers.tools)
    assert (fault and fault.reason) == reason
