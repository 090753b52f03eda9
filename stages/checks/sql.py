"""Tell SQL arguments from others, without the third of a second that their parser takes to load."""

import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from goldcall.stages.checks.statements import Statement

_STATEMENT = re.compile(
    r"(?is)\s*(select\b|with\b.+\bselect\b|insert\s+(or\s+\w+\s+)?into\b|update\s+\S+\s+set\b"
    r"|delete\s+from\b|(create|alter|drop)\s+(table|view|index)\b|pragma\b)"
)


def parse_sql(value: Any) -> "Statement | None":
    if not isinstance(value, str) or not _STATEMENT.match(value):
        return None
    from goldcall.stages.checks.statements import parse

    return parse(value)
