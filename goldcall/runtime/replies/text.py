"""Find the calls that a reply has written as text, in one pass over it."""

import builtins
import json
import re
from contextlib import suppress
from typing import Any

from goldcall.runtime.models.messages import RawCall
from goldcall.runtime.replies.endings import END_OF_THOUGHT, THOUGHT
from goldcall.runtime.replies.json_calls import (
    CUT_OFF,
    Offered,
    broken_call,
    call_of,
    calls_in,
    raw_call,
)
from goldcall.runtime.replies.marked_calls import MARKERS, NAME, PARAMETER, SchemaOf, xml_call
from goldcall.runtime.replies.python_calls import closing, keywords, literal

MAX_FALSE_STARTS = 20
"""Of brackets that never close. Each costs a pass over the rest of the text."""

_START = re.compile(
    rf"(?P<think>{THOUGHT})|{MARKERS}"
    r"|(?P<unopened></(?:think|thinking)>)"
    r"|(?P<tag><(?:tool_call|tool_calls|function_call|TOOLCALL)>|\[TOOL_CALLS\])"
    r"|(?P<object>\{\s*+[\"'])"
    rf"|(?<![\w\])])(?P<list>\[)\s*+{NAME}\("
    rf"|^[ \t]*+`?(?P<line>{NAME})\(",
    re.MULTILINE,
)
_CALL = re.compile(rf"\s*+({NAME})(?=\()")
_AFTER_CALL = re.compile(r"\s*+[,;]?\s*+")
_PART_OF_NAME = re.compile(r"[\w./-]*+\s*+\Z")
_KEYWORD = re.compile(r"\(\s*+[\w$@.-]++\s*+=(?!=)")
_LINE_END = re.compile(r"[ \t`;,]*+$", re.MULTILINE)
_WRAPPING = re.compile(r"(?:\s++|```[\w-]*+|[`;,]|<\|\w++\|>)*+")
_THOUGHT_ENDS_LINE = re.compile(r"\n</think>|</think>\n")
_END_OF_TAG = re.compile(r"</?(?:tool_calls?|function_call|TOOLCALL|function)>|\Z")
_BODY = re.compile(r"\s*+(?=[{\[])")
_MARKED_BODY = re.compile(r"\s*+(?:```\w*+\s*+)?(?=\{)")
_END_OF_MARKED = re.compile(r"\)|<\|call\|>|")
_Q = "[\"']"
_NAMED = re.compile(rf"{_Q}(?:tool|name|tool_name){_Q}\s*+:\s*+{_Q}([^\"']{{0,200}})")
_CALL_KEYS = re.compile(
    rf"{_Q}(?:(?:tool_|function_)?calls{_Q}\s*+:\s*+(?:\[\s*+(?:\{{|\Z)|\Z)|tool{_Q}\s*+:"
    rf"|(?:arguments|parameters){_Q}\s*+:\s*+(?:[{{\"]|\Z))"
)
_DECODER = json.JSONDecoder(strict=False)


def _never(name: str) -> bool:
    return False


def read_calls(
    text: str, offered: Offered = _never, schema_of: SchemaOf = lambda name: {}
) -> tuple[str, list[RawCall]]:
    """A reply's words and calls. A call that is cut off still counts as an attempt to call."""
    reader = _Reader(text, offered, schema_of)
    # Some chat templates open the thought in the prompt, so its end is all that there is to see.
    end = _THOUGHT_ENDS_LINE.search(text)
    if end and "<think" not in text[: end.start()]:
        reader = _Reader(text[end.end() :].lstrip(), offered, schema_of)
    found = reader.read()
    if reader.thought_end:
        return _Reader(reader.text[reader.thought_end :].lstrip(), offered, schema_of).read()
    return found


class _Reader:
    """Each method takes what starts at one place, and gives the place to go on from."""

    def __init__(
        self, text: str, offered: Offered, schema_of: SchemaOf, *, tagged: bool = False
    ) -> None:
        self.text, self.offered, self.schema_of, self.tagged = text, offered, schema_of, tagged
        self.calls: list[RawCall] = []
        self.declined: str | None = None
        self.false_starts = self.thought_end = 0
        self.opening = self._past_wrapping(0)

    def read(self) -> tuple[str, list[RawCall]]:
        text, place, kept, words = self.text, 0, 0, []
        while self.false_starts < MAX_FALSE_STARTS and (found := _START.search(text, place)):
            before = len(self.calls)
            if found["think"]:
                end = END_OF_THOUGHT.search(text, found.end())
                place = end.end() if end else len(text)
                if found.start() == self.opening:
                    self.thought_end = place
                    break
            elif found["unopened"]:
                place = self.thought_end = found.end()
            elif name := found["invoke"] or (
                PARAMETER.match(text, found.end()) and found["function"]
            ):
                call, place = xml_call(name, text, found.end(), self.schema_of(name))
                self.calls.append(call)
            elif found.lastgroup in ("mistral", "harmony", "react", "gemini"):
                place = self._marked(found.lastgroup, found[found.lastgroup], found.end())
            elif found["tag"] or found["function"]:
                place = found.end() if self.tagged else self._tag(found)
            elif found["object"]:
                place = self._object(found.start())
            else:
                place = self._python(found)
            if found["think"] or len(self.calls) > before:
                words.append(text[kept : found.start()])
                kept = place
        if self.declined is not None and not self.calls:
            return self.declined, []
        said = "".join([*words, text[kept:]])
        if self.calls and not re.search(r"\w", re.sub(r"```\w*+|<[^<>]*+>", "", said)):
            said = ""
        return said.strip() if kept else said, self.calls

    def _past_wrapping(self, place: int) -> int:
        found = _WRAPPING.match(self.text, place)
        return found.end() if found else place

    def _tag(self, found: re.Match[str]) -> int:
        # An argument may well hold the closing tag.
        body = _BODY.match(self.text, found.end())
        end = _END_OF_TAG.search(self.text, (body and self._closing(body.end())) or found.end())
        assert end
        inside = self.text[found.end() : end.start()].strip()
        quoted = self.text.endswith("`", 0, found.start())
        reopened = bool(end[0]) and not end[0].startswith("</")
        if found["function"]:
            self.calls.append(raw_call(found["function"], inside if inside or end[0] else "{"))
        elif calls := _Reader(inside, lambda name: True, self.schema_of, tagged=True).read()[1]:
            self.calls += calls
        elif inside[:1].isalpha() and not end[0] and found.start() != self.opening:
            self.false_starts += 1
            return found.end()  # Prose that mentions the tag.
        elif inside != "[]" and not quoted and (inside or not reopened):
            self.calls.append(broken_call("", inside, "not a call"))
        return end.start() if reopened else end.end()

    def _marked(self, form: str, name: str, start: int) -> int:
        text = self.text
        if body := _MARKED_BODY.match(text, start):
            start = body.end()
        elif form != "gemini":
            # "Action: wait" may well be advice.
            if form != "react" or self.offered(name):
                self.calls.append(broken_call(name, text[start : start + 500], "not valid JSON"))
            return start
        end = self._closing(start)
        source = text[start:end]
        if form == "gemini" or not end:
            self.calls.append(_python_call(name, source, bool(end)))
        else:
            with suppress(ValueError):
                if source[1:].lstrip()[0] == "'":
                    source = json.dumps(literal(source))
            self.calls.append(raw_call(name, source))
        after = _END_OF_MARKED.match(text, end or len(text))
        assert after
        return after.end()

    def _object(self, start: int) -> int:
        text, value = self.text, None
        end = self._closing(start)
        source = text[start:end]
        try:
            if end:
                value = (
                    literal(source) if source[1:].lstrip()[0] == "'" else _DECODER.decode(source)
                )
        except ValueError:
            pass
        if isinstance(value, dict):
            self._take(value)
            return end or start + 1
        name = named[1] if (named := _NAMED.search(source)) else ""
        key = _CALL_KEYS.search(source)
        meant = key and (name or "calls" in key[0] or "tool" in key[0])
        if meant or self.tagged or (name and self.offered(name)):
            self.calls.append(broken_call(name, source, "not valid JSON" if end else CUT_OFF))
            return end or len(text)
        return end or start + 1

    def _take(self, value: dict[str, Any]) -> None:
        calls = calls_in(value, self.offered)
        if not calls and self.tagged:
            calls = [call_of(value)]
        elif not calls and value.keys() <= {"calls", "no_call"}:
            entries, words = value.get("calls"), value.get("no_call")
            if isinstance(entries, list) and entries and self.text.startswith("{", self.opening):
                calls = [call_of(each) for each in entries]
            elif self.declined is None and (entries == [] or isinstance(words, str)):
                self.declined = str(words or "")
        self.calls += calls

    def _closing(self, start: int) -> int | None:
        end = closing(self.text, start)
        self.false_starts += end is None
        return end

    def _python(self, found: re.Match[str]) -> int:
        """A run of calls, in a list or on lines of their own."""
        text, listed = self.text, bool(found["list"])
        start = found.start("list" if listed else "line")
        place = after = start + listed
        run: list[tuple[str, str, bool]] = []
        while head := _CALL.match(text, after):
            end = self._closing(head.end())
            run.append((head[1], text[head.end() : end], end is not None))
            place = after = end or len(text)
            if gap := _AFTER_CALL.match(text, place):
                after = gap.end()
        cut = not run[-1][2]
        if not listed:
            ends = bool(_LINE_END.match(text, place))
        elif ends := text.startswith("]", after):
            place = after + 1
        elif ends := bool(_PART_OF_NAME.match(text, after)):
            if not cut:
                run.append((text[after:].strip(), "", False))
            place = len(text)
        alone = start == self.opening and self._past_wrapping(place) == len(text)
        calls = [_python_call(*each) for each in run]
        if ends and (self.tagged or self._is_meant(run, calls, listed, alone, start)):
            self.calls += calls
            return place
        return found.end() if cut else place

    def _is_meant(
        self,
        run: list[tuple[str, str, bool]],
        calls: list[RawCall],
        listed: bool,
        alone: bool,
        start: int,
    ) -> bool:
        name, source, closed = run[0]
        # `x = [f(a=1)]` is a line of a program.
        if self.text[max(0, start - 3) : start].rstrip().endswith(("=", "(")):
            return False
        if not hasattr(builtins, name):
            named = bool(_KEYWORD.match(source))
            literals = calls[0].arguments.startswith("{")
            if alone and (named or source == "()" or (listed and not closed)):
                return True
            if listed and named and (literals or not closed) and not self._indented(start):
                return True
        return any(self.offered(name) for name, _, _ in run)

    def _indented(self, start: int) -> bool:
        return self.text[max(0, start - 2) : start] == "  " or self.text.endswith(
            "return ", 0, start
        )


def _python_call(name: str, source: str, closed: bool) -> RawCall:
    name = name.removeprefix("default_api.")
    if not closed:
        return broken_call(name, source)
    try:
        return raw_call(name, keywords(source))
    except ValueError as error:
        return broken_call(name, source, str(error))
