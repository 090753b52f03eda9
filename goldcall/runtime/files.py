"""Read users' files as they really save them, and say where one is wrong."""

import codecs
import difflib
import hashlib
import io
import json
import re
import typing
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from goldcall.schemas.errors import InputError

MAX_SETTINGS_BYTES = 8 * 2**20
MAX_DATA_BYTES = 1024 * 2**20
MAX_DEPTH = 64
MAX_NODES = 1_000_000
_TO_NEXT_COMMA = re.compile(r'(?:[^",]++|"(?:[^"\\]++|\\.)*+")*+,')

Model = TypeVar("Model", bound=BaseModel)


def read_lines(path: Path, limit: int) -> Iterator[str]:
    too_large = InputError(f"{path}: larger than the limit of {limit // 2**20} MiB. Split it.")
    number = 1
    try:
        if path.stat().st_size > limit:
            raise too_large
        with path.open("rb") as file:
            wide = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            text = io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig", "surrogateescape")
            while line := text.readline(limit + 1):
                # A pipe has no size, so what is read is counted too.
                if (limit := limit - len(line.encode())) < 0:
                    raise too_large
                yield line
                number += 1
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except UnicodeError:
        raise InputError(f"{path}, line {number}: not UTF-8. Save the file as UTF-8.") from None


def read_text(path: Path, limit: int = MAX_SETTINGS_BYTES) -> str:
    return "".join(read_lines(path, limit))


def json_rows(path: Path, read: Iterable[str] | None = None) -> Iterator[tuple[str, Any]]:
    """Each value of a JSONL file or of a JSON array, with its place."""
    lines, started = read_lines(path, MAX_DATA_BYTES) if read is None else iter(read), False
    for number, line in enumerate(lines, 1):
        if not started and line.lstrip().startswith("["):
            rows = parse_json(line + "".join(lines), path, number, limited=False)
            for position, row in enumerate(rows, 1):
                if not within_limits(row):
                    raise _too_deep(f"{path}, item {position}")
                yield f"{path}, item {position}", row
        elif line.strip():
            started = True
            yield f"{path}, line {number}", parse_json(line.rstrip("\n"), path, number)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def within_limits(value: Any) -> bool:
    """Counts aliases each time that they are used, so a small YAML file cannot expand."""
    level, seen = [value], 0
    for _ in range(MAX_DEPTH):
        following: list[Any] = []
        for node in level:
            if isinstance(node, dict | list):
                following.extend(node.values() if isinstance(node, dict) else node)
                if seen + len(following) > MAX_NODES:
                    return False
        if not following:
            return True
        level, seen = following, seen + len(following)
    return False


def _too_deep(place: object) -> InputError:
    return InputError(
        f"{place}: nested deeper than {MAX_DEPTH} levels or more than {MAX_NODES:,} values. "
        "Flatten it."
    )


def refuse_many_values(text: str, place: object) -> None:
    """Before JSON is parsed, since its values take some thirty times the memory of its text."""
    if text.count(",") <= MAX_NODES:
        return
    position = 0
    for _ in range(MAX_NODES + 1):
        if not (match := _TO_NEXT_COMMA.match(text, position)):
            return
        position = match.end()
    raise _too_deep(place)


def parse_json(text: str, path: Path, first_line: int = 1, *, limited: bool = True) -> Any:
    if limited and len(text) > MAX_NODES:
        refuse_many_values(text, f"{path}, line {first_line}")
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {error.lineno + first_line - 1}, column {error.colno}"
        raise InputError(f"{place}: not valid JSON ({error.msg}). Fix it there.") from None
    except RecursionError:
        raise _too_deep(f"{path}, line {first_line}") from None
    except ValueError:
        raise InputError(f"{path}, line {first_line}: a number is too long. Quote it.") from None
    except MemoryError:
        raise InputError(f"{path}: too large for the memory. Write one value a line.") from None
    # Short text with few brackets cannot pass the limits, and walking it is the slow part.
    plain = len(text) < MAX_NODES and text.count("{") + text.count("[") < MAX_DEPTH - 1
    if limited and not plain and not within_limits(value):
        raise _too_deep(f"{path}, line {first_line}")
    return value


def _is_section(key: yaml.Node, value: yaml.Node) -> bool:
    return isinstance(key, yaml.ScalarNode) and isinstance(value, yaml.MappingNode)


class _UniqueKeyLoader(yaml.SafeLoader):
    """PyYAML would keep the last of two equal keys and silently lose the other."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen: set[str] = set()
        # The template's sections are empty until a key is uncommented, and may be pasted again.
        filled = {key.value for key, value in node.value if _is_section(key, value)}
        node.value = [
            (key, value)
            for key, value in node.value
            if not isinstance(key, yaml.ScalarNode) or value.value != "" or key.value not in filled
        ]
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _refuse_expansion(events: Iterable[yaml.Event], path: Path) -> None:
    """Before YAML is loaded, since a merge key copies what its aliases stand for."""
    values = characters = 0
    opened: list[tuple[str | None, int, int]] = []
    anchored: dict[str | None, tuple[int, int]] = {}
    for event in events:
        if isinstance(event, yaml.AliasEvent):
            more_values, more_characters = anchored.get(event.anchor, (1, 0))
            values, characters = values + more_values, characters + more_characters
        elif isinstance(event, yaml.ScalarEvent):
            values, characters = values + 1, characters + len(event.value)
            anchored[event.anchor] = 1, len(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, characters))
            # Until it is closed, an alias of it would hold itself.
            values, anchored[event.anchor] = values + 1, (MAX_NODES, 0)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = opened.pop()
            anchored[anchor] = values - values_before, characters - characters_before
        if values > MAX_NODES or len(opened) > MAX_DEPTH:
            raise _too_deep(path)
        if characters > MAX_SETTINGS_BYTES:
            raise InputError(
                f"{path}: its aliases make it larger than the limit of "
                f"{MAX_SETTINGS_BYTES // 2**20} MiB. Use fewer."
            )


def _load_yaml(text: str, path: Path) -> Any:
    # The parser in C is far faster, but it is not always there and it accepts a little less.
    try:
        _refuse_expansion(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)), path)
    except yaml.YAMLError:
        _refuse_expansion(yaml.parse(text, yaml.SafeLoader), path)
    return yaml.load(text, _UniqueKeyLoader)


def read_yaml(path: Path) -> Any:
    try:
        value = _load_yaml(read_text(path), path)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}, line {line}: not valid YAML ({error.problem}). Fix it there."
        ) from None
    except RecursionError:
        raise _too_deep(path) from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not valid YAML ({error}).") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError):
        # PyYAML fails in all these ways on a value that does not fit its tag.
        raise InputError(f"{path}: not valid YAML (a value is not of its type).") from None
    if not within_limits(value):
        raise _too_deep(path)
    return value


def suggestion(wrong: str, known: Iterable[str]) -> str:
    known = list(known)
    close = difflib.get_close_matches(wrong.lower(), known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Use one of: {', '.join(known)}."


def parse_as(model: type[Model], value: Any, place: object) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        problems = []
        for problem in error.errors()[:5]:
            where = [str(part) for part in problem["loc"] if part != "[key]"]
            message = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                message = f"unknown key. {suggestion(where[-1], _keys_at(model, where[:-1]))}"
            elif problem["type"] == "missing":
                message = "this key is required. Add it."
            elif problem["type"] == "model_type":
                message = "expected keys with values here."
            problems.append(": ".join(filter(None, [str(place), ".".join(where), message])))
        raise InputError("\n".join(problems)) from None


def _keys_at(model: type[BaseModel], path: list[str]) -> list[str]:
    for part in path:
        if field := model.model_fields.get(part):
            for kind in (field.annotation, *typing.get_args(field.annotation)):
                if isinstance(kind, type) and issubclass(kind, BaseModel):
                    model = kind
    return list(model.model_fields)
