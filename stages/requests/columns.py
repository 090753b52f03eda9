"""Which column or key of a request file holds what."""

import re
from collections.abc import Iterable

from goldcall.schemas.errors import InputError

CONVERSATION = "messages"
# The first group that a file has a name from is used.
_REQUEST = (
    {CONVERSATION},
    {"request", "requests", "请求"},
    {"query", "queries", "question", "questions", "prompt", "prompts", "utterance", "问题", "提问"},
    {"text", "message", "input", "content", "内容", "消息"},
)
_LANGUAGE = ({"language", "语言"}, {"lang"}, {"locale"})


def plain(name: str) -> str:
    """`User Query` and `query_text` are both `query`."""
    return re.sub(r"^(user|customer|用户)|(?<=.)text$", "", re.sub(r"[\W_]", "", name).casefold())


def names_requests(name: str) -> bool:
    return any(plain(name) in group for group in _REQUEST) and not name.endswith(("?", "？"))


def _column(
    names: Iterable[str], groups: tuple[set[str], ...], best: str, place: str
) -> str | None:
    spelt = [(name, plain(name)) for name in names]
    for group in groups:
        match [name for name, meaning in spelt if meaning in group]:
            case [name]:
                return name
            case [first, second, *_]:
                raise InputError(
                    f"{place}: both {first!r} and {second!r} could be meant. "
                    f"Name only one of them {best!r}."
                )
    return None


def request_column(names: Iterable[str], place: str) -> str | None:
    return _column(names, _REQUEST, "request", place)


def language_column(names: Iterable[str], place: str) -> str | None:
    return _column(names, _LANGUAGE, "language", place)
