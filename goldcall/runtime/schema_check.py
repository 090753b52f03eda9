"""Check a value against a tool's own schema, in the draft that it names."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import regex
from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from referencing import Registry

from goldcall.runtime.schema_drafts import modern
from goldcall.schemas.records import Json

PATTERN_SECONDS = 1


def _pattern(_: Validator, pattern: str, value: Any, schema: Json) -> Iterator[ValidationError]:
    """`regex` reads JavaScript's `\\p{L}` and `(?<name>...)`. What it cannot read bars nothing."""
    with suppress(regex.error):
        if isinstance(value, str) and not regex.search(pattern, value, timeout=PATTERN_SECONDS):
            yield ValidationError(f"{value!r} does not match {pattern!r}")


@cache
def _with_patterns(kind: type[Validator]) -> Any:
    return validators.extend(kind, {"pattern": _pattern})  # type: ignore[no-untyped-call]


def schema_fault(schema: Json) -> str:
    """Why its own draft refuses a schema. Patterns are JavaScript's, and are not read."""
    try:
        kind: Any = validators.validator_for(schema, Draft202012Validator)
        kind.check_schema(schema, format_checker=None)
    except SchemaError as error:
        return error.message
    except (AttributeError, TypeError, ValueError, OverflowError, RecursionError):
        return "it cannot be read"
    return ""


@lru_cache(maxsize=4096)
def _as_written(text: str) -> Validator | None:
    """None where its draft would refuse the schema, or pass over OpenAPI's `nullable`."""
    schema = json.loads(text)
    if '"nullable": true' in text or not isinstance(schema.get("$schema", ""), str):
        return None
    try:
        kind = validators.validator_for(schema, Draft202012Validator)
        kind.check_schema(schema)
    except (SchemaError, ValueError, OverflowError, RecursionError):
        return None
    # An empty registry never fetches a remote reference.
    validator: Validator = _with_patterns(kind)(schema, registry=Registry())
    return validator


@lru_cache(maxsize=4096)
def _as_meant(text: str) -> Validator:
    kind = _with_patterns(Draft202012Validator)
    validator: Validator = kind(modern(json.loads(text)), registry=Registry())
    return validator


def _first_error(value: Any, text: str) -> Any:
    if written := _as_written(text):
        # A valid schema may still refer to what is not there.
        with suppress(Exception):
            return best_match(written.iter_errors(value))
    return best_match(_as_meant(text).iter_errors(value))


def violation(value: Any, schema_text: str) -> str | None:
    """What is wrong with the value, if anything."""
    try:
        error = _first_error(value, schema_text)
    except Exception as broken:  # A schema from the field can be wrong in any way.
        return f"its own schema cannot be applied ({str(broken)[:200]})"
    if error is None:
        return None
    where = ".".join(map(str, error.absolute_path))
    return f"{where}: {error.message[:300]}".removeprefix(": ")
