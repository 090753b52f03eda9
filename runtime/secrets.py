"""Keep secrets out of prompts, the ledger, logs and releases."""

import os
import re
from collections.abc import Iterable

SECRET_NAME = re.compile(
    r"(?i)(api.?key|(^|[^a-z])(key|pat|auth|pwd)$|token$|secret|passw|credential$|authorization|cookie)"
)
# Shorter values, such as "1" or "true", would be found all over ordinary text.
MIN_LENGTH = 8
MASK = "[secret]"


class Secrets:
    def __init__(self, values: Iterable[str] = ()) -> None:
        ambient = [
            value
            for name, value in os.environ.items()
            if SECRET_NAME.search(name) and name != "PWD"
        ]
        self.values: list[str] = []
        self.add([*values, *ambient])

    def add(self, values: Iterable[str]) -> None:
        """For those that come while a command runs, as OAuth tokens do."""
        found = {
            part
            for value in values
            for part in (value, value.split(" ")[-1])
            if len(part) >= MIN_LENGTH
        }
        self.values = sorted(found.union(self.values), key=len, reverse=True)

    def hide(self, text: str) -> str:
        for value in self.values:
            text = text.replace(value, MASK)
        return text
