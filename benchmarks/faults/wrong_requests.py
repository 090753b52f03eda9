"""Operators that change the request or its label."""

import re
from collections.abc import Iterator
from dataclasses import replace

from babel.dates import get_timezone_location

from faults.samples import Sample
from faults.wrong_calls import CATALOGUE, DAY, Faults, entities, setting, values, whole
from goldcall.schemas.items import Kind
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.arguments import is_number
from goldcall.stages.checks.sql import parse_sql

_MONTH_DAY = re.compile(
    r"\b(?:(?:Jan|Feb|Mar|Dec)[a-z]* \d\d?(?:st|nd|rd|th)?|\d\d?(?:st|nd|rd|th)? (?:of )?"
    r"(?:Jan|Feb|Mar|Dec)[a-z]*)\b(?:,? 20\d\d)?|\d\d? ?月 ?\d\d? ?[日号]"
)
_NUMBER_WORDS = {2: "two|两", 3: "three|三", 4: "four|四", 5: "five|五", 6: "six|六"}
_HEDGES = {
    "en": ["{0} or {1}", "{0} (or was it {1}?)", "either {1} or {0}"],
    "zh": ["{0}或者{1}", "{0}（也可能是{1}）"],
}
_SOME = {"en": ["few", "several"], "zh": ["几"]}
_SOME_TIME = {"en": ["a while back", "around {0}"], "zh": ["前一阵", "{0}前后"]}
_ALSO = {"en": ["{0} {1}", "{0} Also: {1}", "{1} And another thing: {0}"], "zh": ["{0}另外，{1}"]}


def _spoken(name: str, sample: Sample) -> str:
    if sample.server != "time":
        return name
    return get_timezone_location(name, locale=sample.language, return_city=True)


def _once(name: str, sample: Sample) -> re.Match[str] | None:
    """Where the request names it, if nothing else in the conversation does."""
    found = list(whole(name).finditer(sample.request))
    return found[0] if found and sample.situation.said.lower().count(name.lower()) == 1 else None


def _reworded(sample: Sample, match: re.Match[str], new: str) -> Sample:
    return sample.asking(sample.request[: match.start()] + new + sample.request[match.end() :])


def _named(sample: Sample, tools: Tools) -> Iterator[tuple[str, re.Match[str], dict]]:
    for _, _, name, group in entities(sample, tools):
        if "vague" in group and (match := _once(_spoken(name, sample), sample)):
            yield name, match, group


def vague_reference(sample: Sample, tools: Tools) -> Faults:
    for _, match, group in _named(sample, tools):
        yield from (_reworded(sample, match, w) for w in group["vague"].get(sample.language, []))


def two_candidates(sample: Sample, tools: Tools) -> Faults:
    for name, match, group in _named(sample, tools):
        # Between two statuses or search words, "or" would ask for both, which is another fault.
        rivals = [each for each in group["real"] if each not in str(sample.calls)]
        for hedge in _HEDGES.get(sample.language, []) if rivals else []:
            other = _spoken(rivals[len(name) % len(rivals)], sample)
            yield _reworded(sample, match, hedge.format(match[0], other))


def vague_amount(sample: Sample, tools: Tools) -> Faults:
    for _, leaf in values(sample, tools):
        spelled = f"{leaf.value}|{_NUMBER_WORDS.get(leaf.value, leaf.value)}"
        pattern = rf"(?<![A-Za-z0-9.:/-])(?:{spelled})(?![A-Za-z0-9.:/-])"
        found = list(re.finditer(pattern, sample.request)) if is_number(leaf.value) else []
        for word in _SOME.get(sample.language, []) if len(found) == 1 else []:
            yield _reworded(sample, found[0], word)


def vague_time(sample: Sample, tools: Tools) -> Faults:
    days = DAY.findall(str(sample.calls))
    for match in _MONTH_DAY.finditer(sample.request) if days else []:
        for phrase in _SOME_TIME.get(sample.language, []):
            yield _reworded(sample, match, phrase.format(match[0]))
        _, month, day = map(int, days[0].split("-"))
        if len(days) == 1 and month != day <= 12 and sample.language == "en":
            yield _reworded(sample, match, f"{day:02}/{month:02}")
    if re.search(r"'\d\d:\d\d'", str([call.arguments for call in sample.calls])):
        half_day = r"(?<=\d) ?[ap]\.?m\b|上午|下午|晚上|早上"
        yield from (_reworded(sample, m, "") for m in re.finditer(half_day, sample.request))


def condition_added(sample: Sample, tools: Tools) -> Faults:
    conditions = CATALOGUE["conditions"].get(sample.calls[0].tool, {}) if sample.calls else {}
    for condition in conditions.get(sample.language, []):
        yield sample.asking(f"{sample.request} {condition}")


def _asked_about(sample: Sample, tools: Tools, which: str) -> Faults:
    for _, _, name, group in entities(sample, tools):
        for other in group.get(which, []) if _once(name, sample) else []:
            changed = sample.asking(whole(name).sub(other, sample.request))
            for index, leaf in values(sample, tools):
                if isinstance(leaf.value, str):
                    changed = setting(changed, index, leaf, whole(name).sub(other, leaf.value))
            yield changed


def absent_entity(sample: Sample, tools: Tools) -> Faults:
    return _asked_about(sample, tools, "absent")


def combination_with_no_match(sample: Sample, tools: Tools) -> Faults:
    reads = all(tools[call.tool_id].read_only for call in sample.calls)
    return _asked_about(sample, tools, "real") if reads and sample.server == "sqlite" else iter(())


def range_with_no_match(sample: Sample, tools: Tools) -> Faults:
    for index, leaf in values(sample, tools):
        for bound in re.findall(r">=? (\d+)", leaf.value) if parse_sql(leaf.value) else []:
            if match := _once(bound, sample):
                higher = re.sub(rf"(>=? {bound})\b", r"\g<1>00", leaf.value)
                yield setting(_reworded(sample, match, f"{bound}00"), index, leaf, higher)
    if "2026" in sample.request:
        earlier = sample.asking(sample.request.replace("2026", "2023"))
        for index, leaf in values(sample, tools):
            if isinstance(leaf.value, str):
                earlier = setting(earlier, index, leaf, leaf.value.replace("2026", "2023"))
        yield earlier


def second_request(sample: Sample, other: Sample) -> Faults:
    """Two requests in one message, and the gold of the first."""
    alike = (sample.server, sample.language) == (other.server, other.language)
    # The whole store, or another view of one thing, might answer both.
    ours = {str(value) for call in sample.calls for value in call.arguments.values()}
    theirs = {str(value) for call in other.calls for value in call.arguments.values()}
    is_broad = sample.calls and sample.calls[0].tool in ("read_graph", "directory_tree")
    apart = ours & theirs <= {"/workspace/git"} and not is_broad
    is_new = not any(call in sample.calls for call in other.calls)
    if alike and apart and is_new and sample.calls and other.calls and not other.situation.history:
        for form in _ALSO.get(sample.language, []):
            ended = [re.sub(r"(?<=\w)$", ".", each.request) for each in (sample, other)]
            yield sample.asking(form.format(*ended))


def _relabelled(sample: Sample, kind: Kind) -> Faults:
    if sample.calls:
        yield replace(sample, kind=kind, calls=[])


def called_no_tool(sample: Sample, tools: Tools) -> Faults:
    return _relabelled(sample, Kind.NO_TOOL)


def called_beyond_capability(sample: Sample, tools: Tools) -> Faults:
    return _relabelled(sample, Kind.BEYOND_CAPABILITY)


def called_missing_info(sample: Sample, tools: Tools) -> Faults:
    return _relabelled(sample, Kind.MISSING_INFO)
