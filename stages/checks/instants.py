"""Ground a date or time argument: it must follow from every fair reading of a phrase."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta

from goldcall.schemas.items import Reason, Situation
from goldcall.stages.checks import dates
from goldcall.stages.checks.dates import OPEN_AT_END, OPEN_AT_START, Side
from goldcall.stages.checks.days import DAY, Days
from goldcall.stages.checks.periods import Period
from goldcall.stages.checks.stamps import Stamp
from goldcall.stages.checks.timeline import Moment, Timeline, show
from goldcall.stages.checks.words import Span, find, numbers

_NO_SOURCE = "does not follow from the request's dates"
_REWORDINGS = {
    r"(?i)fiscal|financial|\bfy|财年|财政年度|财季": "give its first and last day",
    r"(?i)midnight|[午半]夜": "say 23:59 or 00:00, and the date",
    r"(?i)\b(last|past|next) \w+ days": 'add "including today" or "not counting today"',
    "(过去|近|前|未来|接下来).+[天周月年]": "add 包括今天 or 不含今天",
    "(周|星期|礼拜)$": "add 周一到周日, or give the dates",
    "点": "give the date, 上午 or 下午, and a time that no clock change hits",
    r"(?i)\bweek\b": 'add "Monday to Sunday", or give the dates',
    r"(?i)\d:\d|\d ?[ap]m|\bat \d": "give the date, am or pm, and a time that no clock change hits",
    "": "give the date in full, with the month's name and the year",
}
_MEANS_NOW = re.compile(r"(?i)\b(now|current|currently|so far|to date)\b|现在|目前|当前|至今")
_UNREAD = Reason.NEEDS_REVIEW, "rests on words of time that code cannot read"

Objection = tuple[Reason, str]


@dataclass
class Dating:
    timeline: Timeline
    situation: Situation
    used: list[Span]
    sides: dict[Period, set[Side]] = field(default_factory=dict)

    def ambiguity(self, phrase: Period | Moment) -> Objection:
        text = self.timeline.request[slice(*phrase.span)]
        is_fiscal = re.search(next(iter(_REWORDINGS)), text)
        if is_fiscal and re.search(r"(?i)(fiscal|financial) year|财年", self.situation.context):
            return Reason.NEEDS_REVIEW, f"rests on what the context means by {text!r}"
        shown = " or ".join(show(each, self.timeline.now.tzinfo) for each in phrase.readings[:3])
        advice = next(advice for cue, advice in _REWORDINGS.items() if re.search(cue, text))
        meaning = f"may mean {shown}" if shown else "names no certain day"
        return Reason.AMBIGUOUS, f"rests on {text!r}, which {meaning}; in the request, {advice}"

    def check(self, stamp: Stamp) -> Objection | None:
        try:
            objection = self._check(stamp)
        except OverflowError:
            return Reason.UNGROUNDED, _NO_SOURCE
        return self._allowing_for_unread(objection)

    def _allowing_for_unread(self, objection: Objection | None) -> Objection | None:
        line = self.timeline
        if not objection or objection[0] is Reason.AMBIGUOUS or not (line.unread or line.is_unread):
            return objection
        self.used += line.unread
        # Any number may belong to those words. One that is used whole can still be a count.
        self.used += [number.span for number in numbers(line.request)]
        return _UNREAD

    def _check(self, stamp: Stamp) -> Objection | None:
        phrases = list(self._fitting(stamp))
        for phrase, _ in phrases:
            self.used += phrase.spans if isinstance(phrase, Moment) else [phrase.span]
            if isinstance(phrase, Period):
                self.sides.setdefault(phrase, set()).add(stamp.side)
            elif phrase.zone and isinstance(stamp.value, datetime):
                self.used.append(phrase.zone.span)
        if not phrases:
            return self._unexplained(stamp)
        sure = [phrase for phrase, fits in phrases if all(fits)]
        if not sure:
            return self.ambiguity(phrases[0][0])
        if any(isinstance(p, Moment) and p.zone and not p.zone.rules for p in sure):
            return Reason.NEEDS_REVIEW, "is in a zone that code does not know"
        is_open = stamp.side == "end" and stamp.bare_time is None and type(stamp.value) is date
        if is_open and all(isinstance(p, Period) and p.last < stamp.value for p in sure):
            return Reason.NEEDS_REVIEW, "is right only if the tool leaves that day out"
        return None

    def _fitting(self, stamp: Stamp) -> Iterator[tuple[Period | Moment, list[bool]]]:
        line = self.timeline
        moments = list(line.moments)
        for period in line.periods:
            own = [moment for moment in line.moments if moment.period == period]
            # "Tomorrow at 9" is not all of tomorrow, but "tomorrow after 9" ends with the day.
            free = {"start": OPEN_AT_START, "end": OPEN_AT_END}.get(stamp.side, ())
            is_free = all(m.preposition in free and m.preposition != "since" for m in own)
            fits = [self._fits_days(period, days, stamp) for days in period.readings]
            if any(fits) and (is_free or type(stamp.value) is date):
                yield period, fits
            moments += [line.moment(period, clock) for clock in line.loose]
        for moment in moments:
            fits = [self._fits_instant(moment, instant, stamp) for instant in moment.readings]
            if any(fits) and dates.allows(moment.preposition, stamp.side):
                yield moment, fits
            elif stamp.side == "end" and moment.preposition not in OPEN_AT_START:
                for each in line.durations:
                    ends = [instant + each.length for instant in moment.readings]
                    if any(fits := [self._fits_instant(moment, end, stamp) for end in ends]):
                        yield replace(moment, spans=(*moment.spans, each.span)), fits

    def _fits_days(self, period: Period, days: Days, stamp: Stamp) -> bool:
        value, now = stamp.value, self.timeline.now
        if not isinstance(value, datetime):
            return dates.fits(days, period.preposition, stamp.side, value, stamp.bare_time)
        named = self.timeline.zone_beside(period)
        if value.tzinfo:
            is_stated = named and not self.timeline.request.startswith(" in ", period.span[1])
            value = value.astimezone(
                (named and is_stated and named.rules) or stamp.zone or now.tzinfo
            )
        day, minute = value.date(), time(value.hour, value.minute)
        if minute == time(now.hour, now.minute) and (period.rolling or day == now.date()):
            ends = {"start": days[:1], "end": days[1:]}.get(stamp.side, days)
            if day in ends and (period.rolling or stamp.side == "end"):
                return dates.allows(period.preposition, stamp.side)
        return dates.fits(days, period.preposition, stamp.side, day, minute)

    def _fits_instant(self, moment: Moment, instant: datetime, stamp: Stamp) -> bool:
        value, here = stamp.value, self.timeline.now.tzinfo
        if not isinstance(value, datetime):
            zone = stamp.zone or (moment.zone and moment.zone.rules) or here
            return instant.astimezone(zone).date() == value
        if moment.zone and not moment.zone.rules:
            # All that can be known is that the offset is some zone's.
            return abs(value.replace(tzinfo=value.tzinfo or here) - instant) < DAY
        # "At 9", with a zone beside it in the call, is 9 in that zone: another check grounds it.
        if stamp.zone not in (None, UTC) and moment.period and not moment.zone:
            instant = instant.astimezone(here).replace(tzinfo=stamp.zone)
        given = value.replace(tzinfo=value.tzinfo or stamp.zone or here)
        return instant.timestamp() // 60 == given.timestamp() // 60

    def _unexplained(self, stamp: Stamp) -> Objection:
        line, value = self.timeline, stamp.value
        for period in line.periods:
            if not period.readings:
                return self.ambiguity(period)
        if isinstance(value, datetime) and not value.tzinfo and not stamp.zone:
            for moment in line.moments:
                as_there = replace(stamp, zone=moment.zone.rules if moment.zone else None)
                fits = [self._fits_instant(moment, each, as_there) for each in moment.readings]
                if as_there.zone and fits == [True]:
                    return Reason.NEEDS_REVIEW, "is another zone's time, and does not say so"
        local = (
            value.astimezone(line.now.tzinfo)
            if isinstance(value, datetime) and value.tzinfo
            else value
        )
        day = date(local.year, local.month, local.day)
        if not line.periods and not line.moments:
            return self._without_a_day(local, stamp)
        # "Since March" ends today without saying so.
        leads = {each.preposition for each in line.periods} | {m.preposition for m in line.moments}
        is_open = leads & {*OPEN_AT_END} - {"from"} and not leads & {*OPEN_AT_START}
        is_running = any(p.first < line.now.date() <= p.last for p in line.periods)
        is_today = timedelta() <= day - line.now.date() <= DAY
        may_be_now = (stamp.side in ("end", "either") and (is_open or is_running)) or (
            day == line.now.date() and _MEANS_NOW.search(line.request) and not line.moments
        )
        return Reason.NEEDS_REVIEW if is_today and may_be_now else Reason.UNGROUNDED, _NO_SOURCE

    def _without_a_day(self, local: date | datetime, stamp: Stamp) -> Objection:
        """The day may be in words that code cannot read. The time of day is still known."""
        clocks = self.timeline.loose
        if isinstance(local, datetime) and clocks and not any(clock.zone for clock in clocks):
            assert isinstance(stamp.value, datetime)
            wanted = {local.time(), stamp.value.time()}
            self.used += (spans := [c.span for c in clocks if wanted & set(c.readings)])
            is_bounded = any(c.preposition in (*OPEN_AT_END, *OPEN_AT_START) for c in clocks)
            if not spans and stamp.side != "end" and not is_bounded:
                return Reason.UNGROUNDED, "is not at a time that the request names"
        return Reason.NEEDS_REVIEW, _NO_SOURCE

    def check_clock(self, wanted: time) -> Objection | None:
        """For an argument that holds a time of day alone."""
        line = self.timeline
        # No word beside 15:30 can make it another time.
        if line.is_unread and wanted.hour > 12 and (spans := find(f"{wanted:%H:%M}", line.request)):
            self.used += spans
            return None
        return self._allowing_for_unread(self._check_clock(wanted))

    def _check_clock(self, wanted: time) -> Objection | None:
        line = self.timeline
        clocks = [clock for clock in line.clocks if wanted in clock.readings]
        self.used += (spans := [clock.span for clock in clocks])
        for moment in line.moments:
            local = [each.astimezone(line.now.tzinfo) for each in moment.readings]
            is_stated = moment.spans[-1] in spans
            times = {each.astimezone(UTC).time() for each in local}
            if is_stated and len(local) > 1 and (len(times) > 1 or wanted == dates.MIDNIGHT):
                return self.ambiguity(moment)
            if not is_stated and any(time(each.hour, each.minute) == wanted for each in local):
                self.used += moment.spans[-1:]
                if not moment.period:
                    return None
                return Reason.NEEDS_REVIEW, "is the request's time, in the item's zone"
        if clocks and all(len(clock.readings) > 1 for clock in clocks):
            return Reason.AMBIGUOUS, "may be morning or afternoon; in the request, say am or pm"
        if clocks:
            return None
        is_known = (line.clocks or line.moments) and not line.durations
        return (
            Reason.UNGROUNDED if is_known else Reason.NEEDS_REVIEW,
            "is not stated in the request",
        )
