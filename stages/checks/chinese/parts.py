"""Chinese words that narrow a period (月底, 上旬), or move it to where code cannot follow."""

import re

from goldcall.stages.checks.chinese.phrases import DIGIT, WEEK, weekday_of
from goldcall.stages.checks.days import DAY, Readings, single
from goldcall.stages.checks.numerals import chinese_value

NAME = f"{WEEK}([一二三四五六日天])"
PART = re.compile(
    rf"的?(?:(?P<end>[月年]?[底末]|最后一天)|(?P<start>[月年]?初(?![始步稿])|第一天)"
    rf"|(?P<third>[上中下])旬"
    rf"|(?P<half>[上下前后])半个?月|(?:第(?P<place>[1-5一二三四五])|最后一)个{NAME}"
    rf"|(?P<vague>(?:第{DIGIT}|最后一|头一)个?{WEEK}|左右|前后|[月年]中|(?<=[月年])中|[早晚]些时候))"
)
SAME_DAY = re.compile(rf"[ ,]?\(?{NAME}\)?")
# A day that is counted from the phrase, and a weekday that may be a count: 上周三条.
MOVED = re.compile(
    rf"的?(?:[之以]?[前后]|最后|头|再?往[前后][推数]?)的?第? ?(?:{DIGIT}+|几|半) ?个?"
    rf"(?:天|{WEEK}|月|季度|工作日)"
    rf"|的?(?:[之以]?[前后]的?)?(?:第{DIGIT}+个?(?:天|月|工作日)|次日"
    rf"|(?:那一?个?|所在的?那?一?|当)(?:{WEEK}|月)|同期|工作日|这个?时候)"
    rf"|的?[之以]?[前后]的?那?个?{WEEK}.|的(?:今天|{WEEK}[一二三四五六日天末])|以外|之外|除外"
    rf"|(?:起|开始)的?那?{DIGIT}* ?个?(?:天|{WEEK}|月)"
    rf"|(?<=[周期拜][一二三四五六])(?:[个条次笔份项位名件]|[十百](?![一二]?点))"
)
UNSURE_LEAD = re.compile(
    rf"(?:农历|阴历|每个?[年月]?|除了|不含|不包[括含]"
    rf"|[节旦][之以]?[前后]?的?那?个?|[同当那次]年的?|{DIGIT}年)$"
)
UNREAD = re.compile(
    rf"春节|元旦|除夕|清明|端午|中秋|国庆|圣诞|五一|双十一|[寒暑]假|假期"
    rf"|[春夏秋冬][天季]|工作日|[上中下]旬|[同当次]月"
    rf"|(?:[前近]|(?<![日号])这|过去)[几些两][天日周年]|几个?(?:天|{WEEK}|月|年|小时)"
    rf"|前一?阵|前段时间|半个多?月|同期"
    rf"|每个?(?:天|{WEEK}.?|月)|(?<![a-z\d/.-])\d\d?/\d\d?(?![\d/.])"
    rf"|(?<!{DIGIT}){DIGIT}{{1,3}} ?(?:月{DIGIT}+[日号]|[日号](?=[的以之起到至那当]))"
)


def narrowed(part: re.Match[str], readings: Readings, preposition: str) -> Readings:
    found: Readings = []
    for first, last in readings:
        every = [first + DAY * step for step in range((last - first).days + 1)]
        is_month = 28 <= len(every) <= 31
        if edge := part["end"] or part["start"]:
            # 月底 is some days, unless a range stops there.
            is_bound = preposition not in ("", "after") and len(every) > 7
            found += single(last if part["end"] else first) * ("天" in edge or is_bound)
            found += single(last + DAY) * bool(part["end"] and preposition in ("since", "from"))
        elif part["third"] and is_month:
            place = "上中下".index(part["third"])
            found.append((every[10 * place], last if place == 2 else every[10 * place + 9]))
        elif part["half"] and is_month:
            for cut in (15, len(every) // 2):
                found.append(
                    (first, every[cut - 1]) if part["half"] in "上前" else (every[cut], last)
                )
        elif part[6]:
            named = [day for day in every if day.weekday() == weekday_of(part[6])]
            found += single(*named[chinese_value(part["place"] or "0") - 1 :][:1])
    return found
