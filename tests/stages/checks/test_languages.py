"""Requests as people type them in Chinese, Bengali and Tamil, with right gold and wrong."""

import pytest
from doubles.setups import asking, call

from goldcall.schemas.items import Reason
from goldcall.stages.checks.proof import prove_on_paper
from goldcall.stages.checks.wording import check_wording
from goldcall.stages.checks.words import numbers, words

REPO, FILES = "/workspace/git", "/workspace/filesystem"
CONTEXT = "The repository's path is /workspace/git. Weeks start on Monday."
TOKYO, OSLO = "Asia/Tokyo", "Europe/Oslo"


def git(tool, **arguments):
    return [call(f"git/git_{tool}", repo_path=REPO, **arguments)]


def last(count):
    return git("log", max_count=count)


def clocks(*zones):
    return [call("time/get_current_time", timezone=zone) for zone in zones]


def convert(time, source=TOKYO, target=OSLO):
    return [call("time/convert_time", time=time, source_timezone=source, target_timezone=target)]


def read(*paths, **arguments):
    return [call("filesystem/read_text_file", path=f"{FILES}/{p}", **arguments) for p in paths]


def move(source, destination):
    paths = {"source": f"{FILES}/{source}", "destination": f"{FILES}/{destination}"}
    return [call("filesystem/move_file", **paths)]


def query(text):
    return [call("sqlite/read_query", query=f"SELECT * FROM {text}")]


def nodes(*names):
    return [call("memory/open_nodes", names=list(names))]


@pytest.fixture
def outcome(servers, with_node):
    def of(request, calls, context=CONTEXT):
        proof = prove_on_paper(calls, asking(request, servers.tools, context), servers.tools)
        return proof.fault.reason if proof.fault else "doubt" if proof.doubts else "sound"

    return of


# A request, its gold, and wrong gold.
VALUES = [
    ("给我看一下最近三条提交", last(3), last(5), git("log")),
    ("最近１５次提交都是啥？", last(15), last(5)),
    ("看一看最新的两个提交", last(2), last(3)),
    ("提交历史给我拉一百二十条出来", last(120), last(100), last(20)),
    ("最近一次提交是谁做的", last(1), last(4)),
    ("帮我切到feature/export分支", git("checkout", branch_name="feature/export"), git("checkout", branch_name="feature/import")),
    ("新建一个叫hotfix-2的分支", git("create_branch", branch_name="hotfix-2"), git("create_branch", branch_name="hotfix-3")),
    ("把暂存的改动提交了，说明写「Fix the rounding of totals」", git("commit", message="Fix the rounding of totals"), git("commit", message="Fix the rounding")),
    ("提交一下，备注写 Fix the totals 就行", git("commit", message="Fix the totals")),
    ("提交吧，信息是“修复合计的舍入问题”", git("commit", message="修复合计的舍入问题"), git("commit", message="修复合计")),
    ("把README.md和app.py加到暂存区", git("add", files=["README.md", "app.py"]), git("add", files=["app.py"])),
    ("本地都有哪些分支？", git("branch", branch_type="local")),
    ("东京现在几点了？", clocks(TOKYO), clocks("Asia/Seoul"), clocks("UTC")),
    ("北京时间现在几点", clocks("Asia/Shanghai"), clocks(TOKYO)),
    ("東京和紐約現在幾點？", clocks(TOKYO, "America/New_York"), clocks(TOKYO)),
    ("伦敦、加尔各答、悉尼现在分别几点", clocks("Europe/London", "Asia/Kolkata", "Australia/Sydney"), clocks("Europe/London", "Australia/Sydney")),
    ("notes/trip.md里写了啥", read("notes/trip.md"), read("notes/kitchen.md")),
    ("看下logs/backup.log最后五行", read("logs/backup.log", tail=5), read("logs/backup.log"), read("logs/backup.log", tail=10)),
    ("notes/trip.md、notes/reading.md及recipes/dal.md这三个文件都打开看看", read("notes/trip.md", "notes/reading.md", "recipes/dal.md"), read("notes/trip.md", "notes/reading.md")),
    ("把inbox/quote.txt移到money/quote.txt", move("inbox/quote.txt", "money/quote.txt"), move("money/quote.txt", "inbox/quote.txt")),
    ("inbox/scan.txt 改名为 inbox/bill.txt 吧", move("inbox/scan.txt", "inbox/bill.txt"), move("inbox/bill.txt", "inbox/scan.txt")),
    ("住在Lisbon的客户有哪些", query("customers WHERE city = 'Lisbon'"), query("customers WHERE city = 'Porto'")),
    ("里斯本的客户有哪些", query("customers WHERE city = 'Lisbon'"), query("customers WHERE city = 'Oslo'")),
    ("库存少于二十的商品列一下", query("products WHERE stock < 20"), query("products WHERE stock < 12"), query("products")),
    ("价格超过12.5的商品有哪些", query("products WHERE price > 12.5"), query("products WHERE price > 12")),
    ("Maya Chen和Tom Okafor的情况你都记得些什么？", nodes("Maya Chen", "Tom Okafor"), nodes("Maya Chen"), nodes("Tom Okafor")),
    ("শেষ ৩টি কমিট দেখাও", last(3), last(5), git("log")),
    ("শেষ পাঁচটি কমিট দেখাও", last(5), last(3)),
    ("টোকিওতে এখন কয়টা বাজে?", clocks(TOKYO), clocks(OSLO)),
    ("notes/trip.md এবং notes/reading.md-এ কী লেখা আছে?", read("notes/trip.md", "notes/reading.md"), read("notes/reading.md")),
    ("inbox/quote.txt থেকে money/quote.txt-এ সরাও", move("inbox/quote.txt", "money/quote.txt"), move("money/quote.txt", "inbox/quote.txt")),
    ("கடைசி மூன்று கமிட்களைக் காட்டு", last(3), last(4)),
    ("லண்டனில் இப்போது மணி என்ன?", clocks("Europe/London"), clocks(TOKYO)),
    ("logs/backup.logஇன் கடைசி ௫ வரிகளைக் காட்டு", read("logs/backup.log", tail=5), read("logs/backup.log", tail=6)),
]  # fmt: skip


@pytest.mark.parametrize("row", VALUES, ids=range(len(VALUES)))
def test_right_gold_passes_with_no_doubt_and_wrong_gold_is_rejected(row, outcome):
    request, right, *wrong = row
    assert outcome(request, right) == "sound", request
    for calls in wrong:
        assert outcome(request, calls) in ("ungrounded", "unused_constraint"), (request, calls)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("看一下，一些一起看一看，十分感谢，千万别删，万一周三的三明治", []),
        (
            "三条，两个，十五，一百二十，一百零二行，一百二，两千零五",
            [3, 2, 15, 120, 102, 120, 2005],
        ),
        ("3万，1.5万，三点五元，３，４００，第3-5行", [30000, 15000, 3.5, 3, 400, 3, 5]),
        ("১২টি, দুটো, பத்து, ௧௫", [12, 2, 10, 15]),
    ],
)
def test_numbers_are_read_and_idioms_are_not(text, values):
    assert [number.value for number in numbers(text)] == values


def test_words_are_pairs_of_characters_or_keep_their_vowel_signs():
    assert words("打开plan.md看") == ["打开", "plan", "md", "看"]
    assert words("最近提交") == ["最近", "近提", "提交"]
    assert words("কমিট দেখাও, காட்டு") == ["কমিট", "দেখাও", "காட்டு"]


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
