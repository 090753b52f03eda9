"""What all records share: strictness, and one stable way to hash them."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict
from pydantic_core import to_jsonable_python

Json = dict[str, Any]


class Record(BaseModel):
    # A command uses few of our records, and to build all their validators would slow its start.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


@cache
def _names_of(kind: type[BaseModel]) -> set[str]:
    return set(kind.model_fields)


class Numerous(Record):
    """All fields count as set: each record's own set of names would be two fifths of its memory."""

    def model_post_init(self, context: Any, /) -> None:
        object.__setattr__(self, "__pydantic_fields_set__", _names_of(type(self)))

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copied = super().model_copy(update=update, deep=deep)
        copied.model_post_init(None)
        return copied


_ENCODERS = {
    sort: json.JSONEncoder(ensure_ascii=False, sort_keys=sort, default=to_jsonable_python)
    for sort in (False, True)
}


def to_json(value: Any, *, sort: bool = False) -> str:
    return _ENCODERS[sort].encode(value)


def storable(text: str) -> str:
    """JSON can hold half a surrogate pair, and UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def tally(values: Iterable[object]) -> dict[str, int]:
    return dict(Counter(map(str, values)).most_common())


def pretty_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def digest(*parts: Any) -> str:
    """Ids, splits and ledger keys rest on this, so it must never change."""
    return hashlib.sha256(to_json(parts, sort=True).encode(errors="replace")).hexdigest()[:24]


def fraction(*parts: Any) -> float:
    """A number in [0, 1) that is random across inputs and fixed for each."""
    return int(digest(*parts)[:12], 16) / 16**12


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: map_strings(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [map_strings(each, change) for each in value]
    return change(value) if isinstance(value, str) else value
