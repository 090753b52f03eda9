"""The Chinese phrases that name days, and the fair readings of each."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from goldcall.stages.checks import days
from goldcall.stages.checks.days import DAY, Days, Readings, on_or_after, shift, single, whole
from goldcall.stages.checks.numerals import chinese_value
from goldcall.stages.checks.phrases import Reader

DIGIT = r"[\d零〇一二两三四五六七八九十百]"
SMALL = r"(?:\d\d?|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九])"
COUNT = rf"(?<!{DIGIT})(?<![第.])(\d{{1,3}}|[零一二两三四五六七八九十百]{{1,5}}|半)"
WEEK = "(?:周|星期|礼拜)"
TO = " ?(?:一?直?到|至|[-–—~]{1,2}) ?"
NEAR = {"大前天": -3, "前天": -2, "前晚": -2, "后天": 2, "大后天": 3}
NEAR |= {a + b: step for a, step in (("昨", -1), ("今", 0), ("明", 1)) for b in "天日晚早夜儿"}
# Not the 一 of 上周一共 ("last week, in all"), nor the 日 of 上周日志 ("last week's logs").
_WEEKDAY = "(一(?![共般些样整]|直(?!到)|下(?!午))|[二三四五六]|日(?![志程历报记期均])|天(?![气天]))"
# Not the 下 of 查一下 ("have a look"), nor the 本 of 版本 ("version").
_STEP = "(上上|上一?|(?<!一)下下|(?<!一)下一?|(?<![版脚日文基成样账副])本|这一?|当前)"
_YEARS = {"大前": -3, "前": -2, "去": -1, "上一": -1, "今": 0, "本": 0, "明": 1, "下一": 1, "后": 2}
_A_YEAR = (
    r"((?<!\d)(?:19|20)\d\d|[一二][九〇零][〇零一二三四五六七八九]{2}|(?<![\d.])[12]\d(?=年\d\d?月)"
    r"|大前|(?<![目之以提当])前|(?<!过)去|上一|今|本|(?<!说)明|(?<!一)下一"
    r"|(?<![最然之以])后) ?年度?"
)
_YEAR = f"(?:{_A_YEAR}的? ?)?"
_MONTH = rf"(?<!{DIGIT})(?<![第每同这那前后])({SMALL}) ?月份?"
_DAY = rf"({SMALL}) ?(?:号|日(?!志))"
_UNIT = f"(天|日|{WEEK}|(?<=[个整然的])月|季度|年)"
_UNITS = {"天": "day", "日": "day", "月": "month", "季度": "quarter", "年": "year"}


def weekday_of(name: str) -> int:
    return "一二三四五六日".index(name.replace("天", "日"))


def _step(word: str) -> int:
    return word.count("下") - word.count("上")


def _no_certain_day(*_: str | None) -> Readings:
    return []


def _length(count: str, unit: str) -> tuple[str, int]:
    if count == "半" and unit != "年":
        raise ValueError("no whole number of days")
    return ("month", 6) if count == "半" else (_UNITS.get(unit, "week"), chinese_value(count))


@dataclass
class ChineseReader(Reader):
    with_today: bool | None = None
    """Whether the request counts today among the last few days, if it says."""
    earlier: Days | None = None
    """What the phrase is joined to, and takes its year, month or week from: 去年3月到5月."""
    closes_range: bool = False

    def year(self, text: str) -> int:
        if text in _YEARS:
            return self.today.year + _YEARS[text]
        number = chinese_value(text)
        return number if number > 99 else 2000 + number

    def _yearly(self, year: str | None, build: Callable[[int], Days]) -> Readings:
        if year or not self.earlier:
            return super()._yearly(year, build)
        start = self.earlier[0]
        is_over = self.closes_range and build(start.year)[1] < start
        return [build(start.year + is_over)]

    def _date(self, year: str | None, month: str, first: str, last: str | None = None) -> Readings:
        number, *ends = map(chinese_value, (month, first, last or first))
        if ends[0] > ends[1]:
            raise ValueError("not a range")
        return self._yearly(year, lambda y: (date(y, number, ends[0]), date(y, number, ends[1])))

    def _months(self, year: str | None, first: str, last: str | None = None) -> Readings:
        start, end = chinese_value(first), chinese_value(last or first)
        return self._yearly(
            year, lambda y: (date(y, start, 1), whole("month", date(y + (end < start), end, 1))[1])
        )

    def _share(self, year: str | None, unit: str, month: int) -> Readings:
        return self._yearly(year, lambda y: whole(unit, date(y, month, 1)))

    def _day_of_month(self, word: str | None, number: str) -> Readings:
        if word:
            month = shift(self.today, "month", _step(word))
        elif self.earlier:
            month = self.earlier[0]
        else:
            raise ValueError("no month")
        return single(month.replace(day=chinese_value(number)))

    def _counted(self, word: str, count: str, full: str | None, name: str) -> Readings:
        unit, number = _length(count, name)
        number *= 1 if re.match("未来|接下来|今后", word) else -1
        found = days.rolling_readings(self.today, unit, number, self.week_starts)
        if full:
            return found[3:]
        if self.with_today is None:
            return found + self._whole(unit) * (word == "这" and number == -1)
        return found[1:2] if self.with_today else found[2:3]

    def _ago(self, count: str, name: str, word: str) -> Readings:
        unit, number = _length(count, name)
        return self._moved(unit, number if word == "后" else -number)

    def _of_week(self, word: str, first: str, last: str | None = None) -> Readings:
        start = weekday_of(first)
        length = (weekday_of(last or first) - start) % 7
        weeks = self._whole("week", _step(word))
        # 周日到周六 also says where the week starts.
        agreeing = [week for week in weeks if length and week[0].weekday() == start]
        firsts = [on_or_after(day, start) for day, _ in agreeing or weeks]
        return [(day, day + DAY * length) for day in firsts]

    def _named_day(self, word: str | None, name: str) -> Readings:
        """上个周一 may be the latest Monday, where 上周一 is last week's."""
        weekday = weekday_of(name)
        if self.earlier and not word:
            day = self.earlier[0]
            starts = (
                [day]
                if self.closes_range
                else [whole("week", day, each)[0] for each in self.week_starts]
            )
            return single(*(on_or_after(start, weekday) for start in starts))
        if word and abs(_step(word)) > 1:
            return self._of_week(word, name)
        english = word and ("this", "next", "last")[_step(word)]
        return days.weekday_readings(self.today, weekday, english, self.direction, self.week_starts)

    def _weekend(self, word: str | None, is_loose: str) -> Readings:
        if word and _step(word) and (not is_loose or abs(_step(word)) > 1):
            last = whole("week", shift(self.today, "week", _step(word)))[1]
            return [(last - DAY, last)]
        english = ("this", "next", "last")[_step(word)] if word else "the"
        return days.weekend_readings(self.today, english, self.direction)

    def rules(self) -> list[tuple[str, Callable[..., Readings]]]:
        """Earlier rules win where two start at one place."""
        quarter = "第? ?[1-4一二三四] ?个?季度|q[1-4]"
        return [
            (
                rf"(?:\d{{2,4}} ?|{_STEP}个?)?(?:财年|财政年度|财季|学年)(?:的?(?:{quarter}))?",
                _no_certain_day,
            ),
            (r"(?<![a-z\d/._-])(20\d\d)[/.](\d\d?)[/.](\d\d?)(?!\d|[/._-][a-z\d])", self._date),
            (rf"{_YEAR}{_MONTH} ?({SMALL}){TO}{_DAY}", self._date),
            (rf"{_YEAR}{_MONTH}的? ?{_DAY}", self._date),
            (rf"{_YEAR}{_MONTH}({SMALL})(?=[的到至之以起,。?]|$)", self._date),
            (rf"{_YEAR}(?<!{DIGIT})({SMALL}){TO}({SMALL}) ?月份?", self._months),
            (rf"{_YEAR}{_MONTH}", self._months),
            (
                rf"{_YEAR}(?<![上下这前近去每]|{DIGIT})"
                rf"(?:第 ?([1-4一二三四]) ?个?|([1-4一二三四]) ?)季度",
                lambda y, *n: self._share(y, "quarter", 3 * chinese_value(n[0] or n[1])),
            ),
            (rf"{_A_YEAR}的? ?q([1-4])", lambda y, n: self._share(y, "quarter", 3 * int(n))),
            (rf"{_A_YEAR}的?最后一个?季度", lambda y: self._share(y, "quarter", 12)),
            (
                rf"{_YEAR}(上|(?<!一)下)半年",
                lambda y, half: self._share(y, "half", 1 if half == "上" else 7),
            ),
            (rf"{_A_YEAR}(?:全年|一整年)?", lambda y: self._share(y, "year", 1)),
            (
                rf"(过去|最近|近|前|(?<![日号])这(?!一[周星礼季])|未来|接下来|今后)的?这? ?"
                rf"{COUNT} ?个?(完整的?|整|自然)?个?{_UNIT}",
                self._counted,
            ),
            (rf"{COUNT} ?个?{_UNIT}[之以]?([前后])", self._ago),
            (rf"{COUNT} ?个?{_UNIT}[之以]?[内来]", _no_certain_day),
            (rf"{_STEP}个?月的? ?{_DAY}", self._day_of_month),
            (rf"{_STEP}个?月份?", lambda word: self._whole("month", _step(word))),
            (rf"{_STEP}个?季度", lambda word: self._whole("quarter", _step(word))),
            (
                rf"{_STEP}个?{WEEK}(?:[的,( ]{{0,2}}从?{WEEK})?{_WEEKDAY}{TO}{WEEK}?{_WEEKDAY}"
                rf"(?![点月个]|{DIGIT})\)?",
                self._of_week,
            ),
            (rf"{_STEP}个?{WEEK}的?{WEEK}{_WEEKDAY}", self._of_week),
            (rf"(?:{_STEP}(个?)(?:{WEEK}的?)?)?周末", self._weekend),
            (rf"{_STEP}{WEEK}{_WEEKDAY}", self._of_week),
            (rf"(?:{_STEP}个|(?<![每周])){WEEK}{_WEEKDAY}", self._named_day),
            (rf"{_STEP}个?{WEEK}(?!期)", lambda word: self._whole("week", _step(word))),
            (
                rf"(?<![目之以提当最然如])({'|'.join(NEAR)})"
                rf"|(?<=[目之以提当最然如])([今昨明][天晚])",
                lambda *word: self._moved("day", NEAR[word[0] or word[1]]),
            ),
            (rf"(?<!{DIGIT})(){_DAY}", self._day_of_month),
            ("([月年])(?=[初底末])", lambda unit: self._whole(_UNITS[unit])),
        ]
