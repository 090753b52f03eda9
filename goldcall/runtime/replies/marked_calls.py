"""Calls whose tool is named in a marker of its own, ahead of the arguments."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from goldcall.runtime.files import within_limits
from goldcall.runtime.models.messages import RawCall
from goldcall.runtime.replies.json_calls import broken_call, raw_call
from goldcall.runtime.replies.python_calls import literal
from goldcall.schemas.records import Json

SchemaOf = Callable[[str], Json]
"""A tool's schema, empty if it is not known."""

NAME = r"[^\W\d][\w./-]{0,200}+"
_SPACE = r"(?:\w{1,20}+:)?"
_OUTER = rf"{_SPACE}(?:tool_calls?|function_calls)>"
MARKERS = (
    rf"(?:<{_OUTER}\s*+)?(?:<function=(?P<function>[^<>\s]{{1,200}}+)>"
    rf"|<{_SPACE}invoke name=[\"'](?P<invoke>[^<>\"']{{1,200}}+)(?:[\"']>(?=\s*+(?:<|\Z))|.?\Z))"
    rf"|\[TOOL_CALLS\]\s*+(?P<mistral>{NAME})(?:\[CALL_ID\]\w*+)?(?:\[ARGS\]|(?=\{{))"
    rf"|(?:<\|start\|>assistant ?)?(?:<\|channel\|>\w++ )?\bto=functions\.(?P<harmony>{NAME})"
    r"(?:\s|<\|(?:channel|constrain)\|>|commentary|json|code)*+(?:<\|message\|>|(?=\{|<\||\Z))"
    rf"|^[ \t]*+Action:[ \t]*+(?!(?i:none|n/a|finish)\s)(?P<react>{NAME})\s*+(?:Action Input:|\Z)"
    r"|^[ \t]*+`?(?:<?tool_code>? ?)?(?:print\(\s*+)?"
    rf"default_api\.(?P<gemini>{NAME})(?=\()"
)
_PARSERS: tuple[Callable[[str], Any], ...] = (json.loads, literal)
PARAMETER = re.compile(rf"\s*+<{_SPACE}parameter(=| name=)[\"']?([^<>\"']{{1,200}}+)[^<>]*+>")
_END_OF_VALUE = re.compile(rf"</{_SPACE}parameter>")
_END_OF_CALL = re.compile(rf"\s*+</{_SPACE}(?:function|invoke)>(?:\s*+</{_OUTER})?")


def xml_call(name: str, text: str, start: int, schema: Json) -> tuple[RawCall, int]:
    """The call whose `<parameter>` elements begin at `start`, and where it ends."""
    arguments: Json = {}
    place, properties = start, schema.get("properties")
    while opened := PARAMETER.match(text, place):
        closed = _END_OF_VALUE.search(text, opened.end())
        if not closed:
            return broken_call(name, text[start:]), len(text)
        key, value, place = opened[2], text[opened.end() : closed.start()], closed.end()
        if opened[1] == "=":  # Qwen puts each value on lines of its own.
            value = value.removeprefix("\n").removesuffix("\n")
        arguments[key] = _typed(value, properties.get(key) if isinstance(properties, dict) else {})
    if end := _END_OF_CALL.match(text, place):
        return raw_call(name, arguments), end.end()
    return broken_call(name, text[start : start + 500]), place


def _typed(value: str, schema: Any) -> Any:
    """XML has no types, so only the schema tells the postcode 10115 from a number."""
    types = _types(schema)
    if types - {"null"} == {"string"} and not ("null" in types and value in ("null", "None")):
        return value
    for parse in _PARSERS:
        with suppress(ValueError, RecursionError):
            if within_limits([parsed := parse(value.strip())]):
                return parsed
    return value


def _types(schema: Any) -> set[str]:
    if isinstance(schema, list):
        return {kind for each in schema for kind in _types(each)}
    if isinstance(schema, dict):
        members = schema.get("enum")
        if isinstance(members, list) and all(isinstance(each, str) for each in members):
            return {"string"}
        return _types([schema.get(key) for key in ("type", "anyOf", "oneOf", "allOf")])
    return {schema} if isinstance(schema, str) else set()
