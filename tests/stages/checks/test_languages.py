"""Requests as people type them in Chinese, Bengali and Tamil, with right gold and wrong."""

import random

import pytest
from doubles.setups import asking, call

from goldcall.schemas.items import Reason
from goldcall.stages.checks.grading import _ASKING
from goldcall.stages.checks.proof import check_statically
from goldcall.stages.checks.time import resolved_dates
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
        proof = check_statically(calls, asking(request, servers.tools, context), servers.tools)
        return proof.fault.reason if proof.fault else "doubt" if proof.warnings else "sound"

    return of


# A request, its gold, and wrong gold.
VALUES = [
    ("给我看一下最近三条提交", last(3), last(5), git("log")),
    ("最近１５次提交都是啥？", last(15), last(5)),
    ("看一看最新的两个提交", last(2), last(3)),
    ("提交历史给我拉一百二十条出来", last(120), last(100), last(20)),
    ("最近一次提交是谁做的", last(1), last(4)),
    (
        "帮我切到feature/export分支",
        git("checkout", branch_name="feature/export"),
        git("checkout", branch_name="feature/import"),
    ),
    (
        "新建一个叫hotfix-2的分支",
        git("create_branch", branch_name="hotfix-2"),
        git("create_branch", branch_name="hotfix-3"),
    ),
    (
        "把暂存的改动提交了，说明写「Fix the rounding of totals」",
        git("commit", message="Fix the rounding of totals"),
        git("commit", message="Fix the rounding"),
    ),
    ("提交一下，备注写 Fix the totals 就行", git("commit", message="Fix the totals")),
    (
        "提交吧，信息是“修复合计的舍入问题”",
        git("commit", message="修复合计的舍入问题"),
        git("commit", message="修复合计"),
    ),
    (
        "把README.md和app.py加到暂存区",
        git("add", files=["README.md", "app.py"]),
        git("add", files=["app.py"]),
    ),
    ("本地都有哪些分支？", git("branch", branch_type="local")),
    ("东京现在几点了？", clocks(TOKYO), clocks("Asia/Seoul"), clocks("UTC")),
    ("北京时间现在几点", clocks("Asia/Shanghai"), clocks(TOKYO)),
    ("東京和紐約現在幾點？", clocks(TOKYO, "America/New_York"), clocks(TOKYO)),
    (
        "伦敦、加尔各答、悉尼现在分别几点",
        clocks("Europe/London", "Asia/Kolkata", "Australia/Sydney"),
        clocks("Europe/London", "Australia/Sydney"),
    ),
    ("notes/trip.md里写了啥", read("notes/trip.md"), read("notes/kitchen.md")),
    (
        "看下logs/backup.log最后五行",
        read("logs/backup.log", tail=5),
        read("logs/backup.log"),
        read("logs/backup.log", tail=10),
    ),
    (
        "notes/trip.md、notes/reading.md及recipes/dal.md这三个文件都打开看看",
        read("notes/trip.md", "notes/reading.md", "recipes/dal.md"),
        read("notes/trip.md", "notes/reading.md"),
    ),
    (
        "把inbox/quote.txt移到money/quote.txt",
        move("inbox/quote.txt", "money/quote.txt"),
        move("money/quote.txt", "inbox/quote.txt"),
    ),
    (
        "inbox/scan.txt 改名为 inbox/bill.txt 吧",
        move("inbox/scan.txt", "inbox/bill.txt"),
        move("inbox/bill.txt", "inbox/scan.txt"),
    ),
    (
        "住在Lisbon的客户有哪些",
        query("customers WHERE city = 'Lisbon'"),
        query("customers WHERE city = 'Porto'"),
    ),
    (
        "里斯本的客户有哪些",
        query("customers WHERE city = 'Lisbon'"),
        query("customers WHERE city = 'Oslo'"),
    ),
    (
        "库存少于二十的商品列一下",
        query("products WHERE stock < 20"),
        query("products WHERE stock < 12"),
        query("products"),
    ),
    (
        "价格超过12.5的商品有哪些",
        query("products WHERE price > 12.5"),
        query("products WHERE price > 12"),
    ),
    (
        "Maya Chen和Tom Okafor的情况你都记得些什么？",
        nodes("Maya Chen", "Tom Okafor"),
        nodes("Maya Chen"),
        nodes("Tom Okafor"),
    ),
    ("শেষ ৩টি কমিট দেখাও", last(3), last(5), git("log")),
    ("শেষ পাঁচটি কমিট দেখাও", last(5), last(3)),
    ("টোকিওতে এখন কয়টা বাজে?", clocks(TOKYO), clocks(OSLO)),
    (
        "notes/trip.md এবং notes/reading.md-এ কী লেখা আছে?",
        read("notes/trip.md", "notes/reading.md"),
        read("notes/reading.md"),
    ),
    (
        "inbox/quote.txt থেকে money/quote.txt-এ সরাও",
        move("inbox/quote.txt", "money/quote.txt"),
        move("money/quote.txt", "inbox/quote.txt"),
    ),
    ("கடைசி மூன்று கமிட்களைக் காட்டு", last(3), last(4)),
    ("லண்டனில் இப்போது மணி என்ன?", clocks("Europe/London"), clocks(TOKYO)),
    (
        "logs/backup.logஇன் கடைசி ௫ வரிகளைக் காட்டு",
        read("logs/backup.log", tail=5),
        read("logs/backup.log", tail=6),
    ),
]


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


def since(day):
    return git("log", start_timestamp=stamp(day))


def until(day):
    return git("log", end_timestamp=stamp(day, "23:59:59"))


def during(first, last=None, **more):
    ends = {"start_timestamp": stamp(first), "end_timestamp": stamp(last or first, "23:59:59")}
    return git("log", **ends, **more)


def stamp(day, clock="00:00:00"):
    dated = f"2026-{day}" if day[2] == "-" else day
    return dated if "T" in day else f"{dated}T{clock}"


def ordered(first, last):
    return query(f"orders WHERE ordered_on BETWEEN '{first}' AND '{last}'")


# It is 10:30 UTC on Wednesday 18 March 2026.
TIMES = [
    ("2026年3月2日以来有哪些提交", since("03-02"), since("03-03"), until("03-02"), git("log")),
    ("从3月2号开始的提交都列一下", since("03-02"), since("2025-03-02")),
    ("自 2026-03-02 起的提交", since("03-02"), until("03-02")),
    ("二〇二六年三月二日之后的提交", since("03-03"), since("03-02")),
    ("3月2日（含）之后的提交", since("03-02"), since("03-03")),
    ("3月5日之前的提交", until("03-04"), until("03-05"), since("03-05")),
    ("截至3月5日的提交", until("03-05"), until("03-04")),
    ("12月1日以来的提交", since("2025-12-01"), since("12-01")),
    ("二月的提交记录", during("02-01", "02-28"), since("02-01"), git("log")),
    ("看一下昨天都提交了啥", during("03-17"), during("03-18")),
    ("大前天的提交", during("03-15"), during("03-16")),
    ("三天前那天提交了什么", during("03-15"), during("03-14")),
    ("从两周前到现在的提交", since("03-04"), since("03-11")),
    ("上周三有哪些提交", during("03-11"), during("03-18")),
    ("上周一共有哪些提交", during("03-09", "03-15"), during("03-09"), during("03-08", "03-14")),
    ("查一下上上周的提交", during("03-02", "03-08"), during("03-09", "03-15")),
    ("查一下周一以来的提交", since("03-16"), since("03-23")),
    ("本周的提交", during("03-16", "03-22"), during("03-09", "03-15")),
    ("上周一到周五的提交", during("03-09", "03-13"), during("03-09", "03-15")),
    ("上周的提交（周日为一周的开始）", during("03-08", "03-14"), during("03-09", "03-15")),
    ("上週末的提交", during("03-14", "03-15"), during("03-07", "03-08")),
    ("上个月最后3条提交", during("02-01", "02-28", max_count=3), during("02-01", "02-28")),
    ("上个月15号的提交", during("02-15"), during("03-15")),
    ("二月下旬的提交", during("02-21", "02-28"), during("02-01", "02-28")),
    ("一月上半月的提交", during("01-01", "01-15"), during("01-01", "01-31")),
    ("本月至今的提交", during("03-01", "03-18"), during("02-18", "03-18")),
    ("年初以来的提交", since("01-01"), since("03-01")),
    ("截至上个月底的提交", until("02-28"), until("01-31")),
    ("3月2日到5日的提交", during("03-02", "03-05"), since("03-02"), during("03-02", "03-06")),
    ("3月2日至3月5日（不含）的提交", during("03-02", "03-04"), during("03-02", "03-05")),
    ("去年12月20日到1月5日的提交", during("2025-12-20", "01-05"), during("12-20", "01-05")),
    ("2026-03-02和2026-03-05之间的提交", during("03-02", "03-05"), during("03-05", "03-02")),
    ("过去七天（包括今天）的提交", during("03-12", "03-18"), during("03-11", "03-17")),
    ("最近两周的提交，不含今天", during("03-04", "03-17"), during("03-05", "03-18")),
    ("3月2日，哦不对，3号以来的提交", since("03-03"), since("03-02")),
    ("过去24小时的提交", since("03-17T10:30:00"), since("03-17")),
    ("从一个半小时前开始的提交", since("03-18T09:00:00"), since("03-18T09:30:00")),
    ("昨天下午两点半以后的提交", since("03-17T14:30:00"), since("03-17T02:30:00")),
    ("昨晚8点15分之前的提交", until("03-17T20:15:00"), until("03-17T08:15:00")),
    ("昨天下午2点到4点的提交", during("03-17T14:00", "03-17T16:00"), during("03-17")),
    (
        "3月2日9点到3月5日18:00的提交",
        during("03-02T09:00", "03-05T18:00"),
        during("03-02", "03-05"),
    ),
    ("3月2日晚上12点之前的提交", until("03-03T00:00:00"), until("03-02T12:00:00")),
    ("北京时间3月2日上午9点以来的提交", since("03-02T01:00:00Z"), since("03-02T09:00:00Z")),
    ("3月2日下午3点（东京时间）以后的提交", since("03-02T06:00:00Z"), until("03-02T06:00:00Z")),
    ("3月2日15:00 UTC之前的提交", until("03-02T15:00:00Z"), since("03-02T15:00:00Z")),
    ("昨天9:00-11:30的提交", during("03-17T09:00", "03-17T11:30"), during("03-17")),
    ("2026/3/2以来的提交", since("03-02"), since("02-03")),
    ("What did 张伟 commit since March 2?", since("03-02"), until("03-02")),
    ("上个季度的订单", ordered("2025-10-01", "2025-12-31"), ordered("2026-01-01", "2026-03-31")),
    (
        "今年第一季度下了哪些订单",
        ordered("2026-01-01", "2026-03-31"),
        query("orders WHERE ordered_on < '2026-04-01'"),
    ),
    (
        "去年第四季度的订单",
        ordered("2025-10-01", "2025-12-31"),
        ordered("2026-10-01", "2026-12-31"),
    ),
    ("去年下半年的订单", ordered("2025-07-01", "2025-12-31"), ordered("2025-01-01", "2025-12-31")),
    (
        "去年3月到5月的订单",
        ordered("2025-03-01", "2025-05-31"),
        ordered("2025-03-01", "2026-05-31"),
    ),
    (
        "2月份有多少订单",
        query("orders WHERE ordered_on LIKE '2026-02%'"),
        query("orders WHERE ordered_on LIKE '2026-03%'"),
    ),
    (
        "东京时间下午三点一刻是奥斯陆几点",
        convert("15:15"),
        convert("03:15"),
        convert("15:15", OSLO, TOKYO),
    ),
    (
        "把 09:00 从东京时间换算成奥斯陆时间",
        convert("09:00"),
        convert("21:00"),
        convert("09:00", OSLO, TOKYO),
    ),
    ("东京中午的时候奥斯陆是几点？", convert("12:00"), convert("00:00")),
    ("东京凌晨１：３０，奥斯陆那边几点", convert("01:30"), convert("13:30")),
    ("东京晚上差一刻九点是奥斯陆几点", convert("20:45"), convert("21:15")),
    ("টোকিওতে ১৫:৩০ হলে অসলোতে কয়টা বাজে?", convert("15:30")),
]
AMBIGUOUS = [
    ("过去七天的提交", during("03-12", "03-18")),
    ("最近两周的提交", since("03-04")),
    ("最近一个月的提交", during("02-01", "02-28")),
    ("周五的提交", during("03-13")),
    ("上个周一的提交", during("03-16")),
    ("二月中的提交", during("02-01", "02-28")),
    ("这一个月的提交", during("03-01", "03-31")),
    ("2月10日到3月初的提交", during("02-10", "03-01")),
    ("三月初的提交", during("03-01", "03-10")),
    ("二月第一周的提交", during("02-01", "02-07")),
    ("上个财年的提交", during("2025-01-01", "2025-12-31")),
    ("3月2日（周三）的提交", during("03-02")),
    ("03/02/2026以来的提交", since("03-02")),
    ("3月20日前的提交", until("03-19")),
    ("3月2日午夜以后的提交", since("03-02T00:00:00")),
    ("东京3点是奥斯陆几点", convert("15:00")),
]
# Code cannot tell the first answer, which is right, from the second.
UNREAD = [
    ("春节以来的提交", since("02-17"), since("02-01")),
    ("3月2日的前一天的提交", during("03-01"), during("03-02")),
    ("3月2日那一周的提交", during("03-02", "03-08"), during("03-02")),
    ("二月的前三天的提交", during("02-01", "02-03"), during("02-01", "02-28")),
    ("3月2日起的7天里的提交", during("03-02", "03-08"), since("03-02")),
    ("农历一月一日的提交", during("02-17"), during("01-01")),
    ("去年的今天有哪些提交", during("2025-03-18"), during("03-18")),
    ("本月的提交，不含今天", during("03-01", "03-17"), during("03-01", "03-31")),
    ("看下周一的提交", during("03-16"), during("03-23")),
    ("২ মার্চ ২০২৬ থেকে কমিটগুলো দেখাও", since("03-02"), since("03-03"), git("log")),
    ("2026-03-02 এর আগের কমিট দেখাও", until("03-01"), since("03-02")),
    ("গত সপ্তাহের শেষ ৩টি কমিট", during("03-09", "03-15", max_count=3), last(3)),
    ("গত ৭ দিনের কমিট", since("03-12"), git("log")),
    ("টোকিওতে রাত ৯টা হলে অসলোতে কয়টা?", convert("21:00"), convert("09:00")),
    ("மார்ச் 2 முதல் 5 வரை உள்ள கமிட்கள்", during("03-02", "03-05"), during("03-02")),
    ("நேற்றைய கமிட்களைக் காட்டு", during("03-17"), during("03-18"), git("log")),
    ("பிப்ரவரியில் எத்தனை ஆர்டர்கள்?", query("orders WHERE ordered_on LIKE '2026-02%'"), query("orders")),
]


@pytest.mark.parametrize("row", VALUES + TIMES, ids=range(len(VALUES + TIMES)))
def test_right_gold_passes_with_no_doubt_and_wrong_gold_is_rejected(row, outcome):
    request, right, *wrong = row
    assert outcome(request, right) == "sound", request
    for calls in wrong:
        assert outcome(request, calls) in ("ungrounded", "unused_constraint"), (request, calls)


@pytest.mark.parametrize("row", AMBIGUOUS, ids=range(len(AMBIGUOUS)))
def test_a_phrase_with_two_readings_is_ambiguous(row, outcome):
    assert outcome(*row) == "ambiguous", row[0]


def test_a_week_needs_its_first_day(outcome):
    week = during("03-09", "03-15")
    assert outcome("上周的提交", week, REPO) == "ambiguous"
    assert outcome("上周（周一到周日）的提交", week, REPO) == "sound"
    assert outcome("上周的提交", week, f"{REPO} 每周从周一开始。") == "sound"


@pytest.mark.parametrize("row", UNREAD, ids=range(len(UNREAD)))
def test_time_that_code_cannot_read_goes_to_the_judge_and_is_not_resolved(row, outcome):
    request, *answers = row
    assert [outcome(request, calls) for calls in answers] == ["doubt"] * len(answers), request
    assert resolved_dates(asking(request, [], CONTEXT)) == []


@pytest.mark.parametrize(
    ("reply", "asks"),
    [
        ("请告诉我要切换到哪个分支。", True),
        ("好的，已经切换完成。", False),
        ("কোন ফাইলটি খুলব জানান।", True),
        ("কাজটি হয়ে গেছে।", False),
        ("எந்த கிளை என்று சொல்லுங்கள்.", True),
        ("முடிந்தது.", False),
    ],
)
def test_a_reply_may_ask_with_no_question_mark(reply, asks):
    assert bool(_ASKING.search(reply)) is asks


def test_any_jumble_of_time_words_is_read_without_a_crash():
    pieces = (
        "上 下 本 个 周 月 年 日 号 天 季度 一 两 十 百 零 半 0 3 31 99 2026 点 : 分 刻 差 "
        "到 从 前 后 "
        "以来 过去 今天 不含 （ ） ， 不对 底 初 "
        "旬 末 小时 晚上 东京 时间 UTC +9 万 ৩ মার্চ 2026-03-02"
    )
    chance = random.Random(5)
    for _ in range(1500):
        request = "".join(chance.choices(pieces.split(), k=chance.randint(2, 9)))
        resolved_dates(asking(request, []))
        assert all(0 <= each.span[0] < each.span[1] <= len(request) for each in numbers(request))
