"""What a request asks for and what a tool is about, in the terms of data/senses.yaml."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from goldcall.runtime.files import read_yaml
from goldcall.runtime.folders import DATA
from goldcall.runtime.servers.observers import is_write, name_words
from goldcall.schemas.servers import Tool
from goldcall.stages.checks.scripts import has_han
from goldcall.stages.checks.words import Span, stem, stems

_FILLER = frozenset(
    stems(
        "the and for with from that this what which how are was can could would you your please "
        "not all any has have its into about there their them get use show list give tell need "
        "want only one each when will tool specific return new name between yet just like but "
        "within where work first last also than then these those been being does did some more"
    )
)
_BREAK = re.compile(
    r"[.?!;:](?=\s|$)|[。？！；：，\n—–]|,(?!\d)|\b(?:and|then|but|so|because|plus)\b"
    r"|并且?|然后|同时",
    re.IGNORECASE,
)
_POLITE = re.compile(
    r"(?i)\W*(?:(?:please|pls|kindly|just|also|now|first|next|ok(?:ay)?|[a-z]{4,}ly|go ahead|let.s"
    r"|(?:could|can|would|will) (?:you|we|i)|help me|let me|time to"
    r"|(?:i|we)(?: need| want| would like|.d like| have)(?: you)? to)\s+)*"
)
_QUESTION = re.compile(r"(?i)(?:what|which|who|whose|when|where|how|why)\b")
_HAN_QUESTION = re.compile(
    "^(?!.*(?:不管|无论|不论)).*(?:哪|什么|多少|几[点个笔条位家次]|谁|怎么|多大)"
)
_NOUNS = re.compile(r"(?i)(?<= )(?:note|link|log|record|branch|store)\b")
_HAN_REFUSAL = re.compile("(?:不要|不用|别|先不|没有?|已经|刚)[^，。]{0,2}$")


@dataclass(frozen=True)
class Clause:
    span: Span
    text: str
    verb: str
    """The first word after any courtesies, in English."""
    actions: frozenset[str]
    """The changes that it tells someone to make."""
    is_question: bool
    is_read: bool


def _pattern(words: str) -> re.Pattern[str]:
    listed = re.sub(r"\|\s+", "|", words)
    # Letters, and not \b, since Chinese stands right against English words.
    edge = r"(?:(?<![a-z])|(?![a-z]))"
    return re.compile(rf"{edge}(?:{listed}){edge}", re.IGNORECASE)


@cache
def _lexicon(part: str) -> dict[str, re.Pattern[str]]:
    entries = read_yaml(DATA / "senses.yaml")[part]
    named = entries if isinstance(entries, dict) else {part: entries}
    return {name: _pattern(words) for name, words in named.items()}


def named_in(part: str, text: str) -> frozenset[str]:
    return frozenset(name for name, pattern in _lexicon(part).items() if pattern.search(text))


def cities_in(zone: str, text: str) -> list[Span]:
    cities = _lexicon("zones").get(zone)
    return [match.span() for match in cities.finditer(text)] if cities else []


@lru_cache(maxsize=20_000)
def topics(text: str) -> frozenset[str]:
    found, rest = set(), text
    for name, pattern in _lexicon("topics").items():
        # "Not staged" says nothing for "staged".
        if pattern.search(rest if name == "staged" else text):
            found.add(stem(name))
            rest = pattern.sub(" ", rest)
    others = {word for word in stems(rest) if len(word) > 2 or not word.isascii()}
    return frozenset(found | (others - _FILLER))


def _clause(text: str, span: Span) -> Clause:
    own = text[slice(*span)]
    polite = _POLITE.match(own)
    head = own[polite.end() if polite else 0 :]

    def commanded(part: str) -> frozenset[str]:
        return frozenset(
            name
            for name, pattern in _lexicon(part).items()
            for match in pattern.finditer(head)
            if (
                not _HAN_REFUSAL.search(head[: match.start()])
                if has_han(match[0])
                else match.start() == 0
            )
        )

    is_question = bool(_QUESTION.match(head) or _HAN_QUESTION.search(head))
    actions = frozenset() if is_question else commanded("actions")
    verb = re.match("[A-Za-z]*", head)
    is_read = is_question or bool(commanded("reads"))
    return Clause(span, own, verb[0].lower() if verb else "", actions, is_question, is_read)


def clauses(text: str, start: int = 0) -> list[Clause]:
    edges = [start, *(at for m in _BREAK.finditer(text, start) for at in m.span()), len(text)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [_clause(text, span) for span in spans if text[slice(*span)].strip()]


def summary(tool: Tool) -> str:
    return _first_sentence(tool.description)


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=[.。])\s|\n", text.strip())[0]


def name_topics(tool: Tool) -> frozenset[str]:
    return _topics_of_tool(tool.server, tool.name, "")


def tool_topics(tool: Tool) -> frozenset[str]:
    return _topics_of_tool(tool.server, tool.name, tool.description)


# Each call that is proved is weighed against each mounted tool.
@lru_cache(maxsize=20_000)
def _topics_of_tool(server: str, name: str, description: str) -> frozenset[str]:
    described = topics(_first_sentence(description)) if description else frozenset()
    return (topics(name_words(name)) - {stem(server)}) | described


def tool_actions(tool: Tool) -> frozenset[str]:
    may_write = tool.read_only is None or is_write(tool)
    return _actions_of_tool(tool.name, tool.description) if may_write else frozenset()


@lru_cache(maxsize=20_000)
def _actions_of_tool(name: str, description: str) -> frozenset[str]:
    """Descriptions say "Switches", where a request says "switch"."""
    said = re.sub(r"(?i)^(\w+?)(?:(?<=[sc]h)es|s)\b", r"\1", _first_sentence(description))
    return named_in("actions", _NOUNS.sub("", f"{name_words(name)}\n{said}"))
