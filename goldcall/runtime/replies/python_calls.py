"""Calls in Python's syntax. They are parsed and never run: only literals are read."""

import ast
import json
import re
import warnings
from typing import Any

from goldcall.runtime.files import MAX_DEPTH
from goldcall.schemas.records import Json

MAX_SOURCE = 200_000
# A string that is cut off takes the rest of the text, so that nothing is scanned twice.
_STRING = "|".join(
    rf"{q}(?:[^{q[0]}\\]++|\\.?|(?!{q}){q[0]})*+(?:{q})?" for q in ('"""', "'''", '"', "'")
)
_TOKEN = re.compile(rf"{_STRING}|[()\[\]{{}}]", re.DOTALL)
_KEY = re.compile(rf"{_STRING}|(?<=[(,])\s*+([\w$@.-]++)\s*+=(?!=)", re.DOTALL)
_WORDS = {"true": True, "false": False, "null": None}


def closing(text: str, start: int) -> int | None:
    """Where the bracket at `start` ends. None if it never does, or is nested too deeply."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        mark = text[token.start()]
        depth += (mark in "([{") - (mark in ")]}")
        if depth == 0:
            return token.end()
        if depth > MAX_DEPTH:
            break
    return None


def _parsed(source: str) -> ast.expr:
    if len(source) > MAX_SOURCE:
        raise ValueError("too long")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError("not valid Python") from None


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=None | str() | int() | float() as value):
            return value
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, ast.Constant(int() | float() as number)):
            return -number if isinstance(sign, ast.USub) else number
        case ast.Name(id=word) if word in _WORDS:
            return _WORDS[word]
        case ast.List(elts=elements) | ast.Tuple(elts=elements):
            return [_value(each) for each in elements]
        case ast.Dict(keys=keys, values=values) if all(isinstance(k, ast.Constant) for k in keys):
            return {str(_value(k)): _value(v) for k, v in zip(keys, values, strict=True)}
    raise ValueError("not a literal value")


def literal(source: str) -> Any:
    """Raises ValueError unless the source is plain data."""
    value = _value(_parsed(source))
    json.dumps(value)  # In hex, a number may have more digits than Python will write.
    return value


def keywords(source: str) -> Json:
    """The arguments in `(a=1, b="x")`. Raises ValueError, which says what is wrong with them."""
    names: list[str] = []

    def renamed(found: re.Match[str]) -> str:
        """Tools have parameters that Python would refuse, such as `from` and `max-count`."""
        if not found[1]:
            return found[0]
        names.append(found[1])
        return f"_{len(names)}="

    call = _parsed(f"f{_KEY.sub(renamed, source)}")
    if not isinstance(call, ast.Call) or call.args or any(not k.arg for k in call.keywords):
        raise ValueError("arguments without names")
    values = [_value(each.value) for each in call.keywords]
    if len(set(names)) != len(values):
        raise ValueError("an argument given twice")
    return dict(zip(names, values, strict=True))
