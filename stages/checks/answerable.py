"""Signs that a mounted tool answers a request that is labelled as needing no call."""

import re

from goldcall.runtime.servers.observers import is_write, name_words
from goldcall.schemas.items import Fault, Kind, Situation
from goldcall.schemas.records import Json
from goldcall.schemas.servers import Tool, Tools
from goldcall.stages.checks.arguments import schema_of
from goldcall.stages.checks.mentions import Mention, mentions
from goldcall.stages.checks.reading import blanked, warning
from goldcall.stages.checks.senses import (
    clauses,
    name_topics,
    named_in,
    tool_actions,
    tool_topics,
    topics,
)
from goldcall.stages.checks.words import stem, stems

_GENERAL = re.compile(
    r"(?i)\b(?:why|explain\w*|means?|meaning|stands? for|defin\w+|in general|generally|typically"
    r"|usually|differences? between|different from|tips?|advice|trick|best practices?|purpose"
    r"|what(?: is|.s| are)(?: exactly)? an?|what an? \w+(?: \w+)? is|what makes|should (?:i|we|one)"
    r"|how (?:do|does|can|should|would) (?:i|you|one|an?)|how to"
    r"|how many \w+ (?:\w+ ){0,2}in (?:an?|one)"
    r"|used for|what (?:does|do) [^?]{1,30} do|is it (?:good|bad|ok\w*|safe|better|wise)|good way"
    r"|when (?:would|should)|who came up|history of|pros and cons|what happens|how does [^?]* work"
    r"|haiku|poem|joke|thanks, that|rule of thumb|example of|in theory|as a rule"
    r"|concept|idea|in plain|invented|convention\w*)\b"
    r"|为什么|为何|什么意思|什么是|是什么(?!时)|区别|解释|一般|通常|原理|含义|概念"
    r"|建议|技巧|如何|怎[么样]"
)
_THEIR_OWN = re.compile(r"(?i)\b(?:right now|currently|do we have|did (?:i|we))\b|现在|目前")
_GAP = re.compile(
    r"(?i)\b(?:(?:that|those|another|a different|the other|the usual|a certain|one of)\b"
    r"|(?:its|the|his|her|their|'s) new\b|some(?:one|thing|where)\b)"
    r"|那[个一位份家天款]|某|有[位个]|新的"
)
_WITHHELD = re.compile(
    r"(?i)\b(?:(?:i|we|you|s?he|they|(?-i:[A-Z][a-z]+)) (?:just )?(?:told|agreed|mentioned"
    r"|discussed|talked|picked|chose|decided|have in mind)|i.ll (?:tell|give|send)|the usual)\b"
    r"|[说商约定]好的|说的那|提到的那|老地方"
)
_ORDERS = re.compile(
    r"(?!(?i:i|we|you|it|he|she|they|the|an?|my|our|is|are|was|were|do|does|did|has|have|had|in|on"
    r"|at|for|from|to|of|with|by|about|as|if|since|before|after|last|first|top|only|just|all|not"
    r"|\w+(?:ed|ing|[^s]s))\b)[A-Za-z]+ (?:(?:the|an?|my|our|this|that|all|up)\b|[A-Z\0])"
)


class _Request:
    def __init__(self, situation: Situation, tools: Tools) -> None:
        self.mounted = [tools[id_] for id_ in situation.mounted if id_ in tools]
        self.context, self.has_history = situation.context, bool(situation.history)
        self.values: list[Mention] = mentions(situation)
        literal = [each.span for each in self.values if each.sort in ("identifier", "quotation")]
        self.text = blanked(situation.said, literal)
        self.clauses = clauses(self.text, len(self.text) - len(situation.request))
        self.actions = frozenset().union(*(clause.actions for clause in self.clauses))
        self.topics = topics(self.text)
        if any(re.search(r"\.[a-z]{2,4}$", each.text) for each in self.values):
            self.topics |= topics("file")
        if any(each.sort == "clock" for each in self.values):
            self.topics |= topics("convert time")

    def score(self, tool: Tool) -> int:
        return len(self.topics & name_topics(tool)) + len(self.topics & tool_topics(tool))

    def able(self) -> list[Tool]:
        """The tools that make the change that is asked for, or else those that read."""
        if self.actions:
            return [tool for tool in self.mounted if tool_actions(tool) & self.actions]
        return [tool for tool in self.mounted if not (is_write(tool) or tool_actions(tool))]

    @property
    def is_on_topic(self) -> bool:
        return bool(self.topics & topics(self.context)) or any(map(self.score, self.mounted))

    @property
    def gives_an_unknown_order(self) -> bool:
        """As in "Squash the last three", where no tool opens with that verb."""
        openings = ((name_words(t.name), t.description) for t in self.mounted)
        known = {word for pair in openings for text in pair for word in stems(text)[:1]}
        if any(clause.is_read or clause.actions for clause in self.clauses):
            return False
        return any(
            _ORDERS.match(clause.text, clause.text.lower().find(clause.verb))
            for clause in self.clauses
            if clause.verb and stem(clause.verb) not in known
        )

    @property
    def names_another_job(self) -> bool:
        offered = " ".join(f"{name_words(t.name)} {t.description}" for t in self.mounted)
        # A job that is only told of, as in "she will ring at 7", is not asked for.
        asks = [c for c in self.clauses if c.is_read or c.actions or named_in("jobs", c.verb)]
        asked = " ".join(clause.text for clause in asks or self.clauses)
        return bool(named_in("jobs", asked) - named_in("jobs", offered))


def check_unanswered(situation: Situation, kind: Kind, tools: Tools) -> Fault | None:
    """Goes by words alone, so it gives only doubts."""
    request = _Request(situation, tools)
    if kind is Kind.NO_TOOL:
        return _needs_a_tool(request)
    if kind is Kind.BEYOND_CAPABILITY:
        return _within_reach(request)
    return _lacks_nothing(request) if kind is Kind.MISSING_INFO else None


def _needs_a_tool(request: _Request) -> Fault | None:
    for value in request.values:
        if value.sort == "identifier" and re.search(r"\w/\w", value.text):
            return warning(f"it names {value.text!r}, which general knowledge does not cover")
    is_general = _GENERAL.search(request.text) and not _THEIR_OWN.search(request.text)
    is_concrete = any(value.sort != "name" for value in request.values)
    is_for_a_tool = request.is_on_topic or is_concrete or (request.actions and request.able())
    if is_for_a_tool and not is_general:
        return warning("it asks about the tools' own field, and not in general terms")
    return None


def _within_reach(request: _Request) -> Fault | None:
    if request.names_another_job or request.gives_an_unknown_order:
        return None
    able = request.able()
    best = max(able, key=request.score, default=None)
    if best and (request.score(best) or request.values or request.is_on_topic):
        return warning(f"{best.name} may do what is asked")
    return None


def _facts_needed(schema: Json, request: _Request) -> int:
    if isinstance(schema.get("items"), dict):
        return _facts_needed(schema["items"], request)
    members, required = schema.get("properties"), schema.get("required")
    if not isinstance(members, dict):
        return int("enum" not in schema)
    return sum(
        _facts_needed(member, request)
        for name, member in members.items()
        if isinstance(member, dict)
        and name in (required if isinstance(required, list) else [])
        # The context gives such values as the repository's path.
        and not (" " in name_words(name) and name_words(name).split()[0] in request.context.lower())
    )


def _lacks_nothing(request: _Request) -> Fault | None:
    able = request.able()
    if not able or (_WITHHELD.search(request.text) and not request.has_history):
        return None
    top = max(map(request.score, able))

    def needed(tool: Tool) -> int:
        if re.search(r"\bSQL\b", f"{tool.description} {tool.schema_text}"):
            # A change needs a row and a value. A question may be about a whole table.
            return 2 if request.actions else int(bool(_GAP.search(request.text)))
        return _facts_needed(schema_of(tool), request)

    tool = max((tool for tool in able if request.score(tool) == top), key=needed)
    given = {value.text for value in request.values if value.sort != "period"}
    if request.actions == {"create"} and needed(tool) == 1:
        # Where a new thing goes is not what it is called.
        place = r"(?i)\b(in|inside|under|off|from) $|[在从] ?$"
        is_named = re.search(r"(?i)\b(called|named)\b|叫|名为", request.text)
        given -= (
            set()
            if is_named
            else {v.text for v in request.values if re.search(place, request.text[: v.span[0]])}
        )
    if len(given) >= needed(tool):
        return warning(f"it may state all that {tool.name} needs")
    return None
