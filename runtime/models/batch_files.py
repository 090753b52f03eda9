"""A folder of OpenAI Batch files: requests that we write, and results that the user brings."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from math import ceil
from pathlib import Path
from typing import NamedTuple

from goldcall.runtime.files import json_rows
from goldcall.runtime.models.flaws import ASKINGS
from goldcall.schemas.config import Config
from goldcall.schemas.errors import InputError
from goldcall.schemas.records import Json, to_json

# OpenAI's limit on one file.
MAX_BYTES = 200 * 10**6
EXPIRED = 408
_FAMILY: ContextVar[str | None] = ContextVar("family", default=None)


@contextmanager
def one_family(name: str) -> Iterator[None]:
    """The model calls made in here, by whatever stage, are about one family."""
    token = _FAMILY.set(name)
    try:
        yield
    finally:
        _FAMILY.reset(token)


class BatchResult(NamedTuple):
    status: int
    body: Json

    @property
    def is_passing_failure(self) -> bool:
        is_empty = self.status == 200 and not self.body.get("choices")
        return is_empty or self.status in (EXPIRED, 409, 429) or self.status >= 500


def _result(place: str, row: object) -> tuple[str, BatchResult]:
    if not isinstance(row, dict) or not isinstance(row.get("custom_id"), str):
        raise InputError(f"{place}: no custom_id, so this is no batch result. Take the file away.")
    if row.keys().isdisjoint(("response", "error")):
        raise InputError(f"{place}: this is a request. Put only the provider's results there.")
    response = row.get("response")
    if not isinstance(response, dict) or not isinstance(response.get("body"), dict):
        return row["custom_id"], BatchResult(EXPIRED, {})
    status = response.get("status_code")
    return row["custom_id"], BatchResult(status if type(status) is int else 200, response["body"])


class BatchFolder:
    """Request files never change, so a call that was sent is not written, or paid for, twice."""

    def __init__(self, folder: Path, config: Config) -> None:
        self._apart, self._most = config.families_apart, config.limits.batch_calls
        self._families: dict[str, set[str]] = defaultdict(set)
        self._requests, self._results = folder / "requests", folder / "results"
        self._answers: dict[str, BatchResult] = {}
        for file in sorted(self._results.glob("[!.]*")):
            for id_, result in (_result(*each) for each in json_rows(file)):
                # A file may have been sent twice, and failed once.
                if id_ not in self._answers or self._answers[id_].status != 200:
                    self._answers[id_] = result
        self._written = {
            file: {str(row.get("custom_id")) for _, row in json_rows(file) if isinstance(row, dict)}
            for file in sorted(self._requests.glob("*.jsonl"))
        }
        self._sent = {id_ for ids in self._written.values() for id_ in ids}
        self._new: dict[str, dict[str, Json]] = defaultdict(dict)
        self._waiting: set[str] = set()

    def knows(self, key: str) -> bool:
        return f"{key}-0" in self._answers or f"{key}-0" in self._sent

    def result(
        self, key: str, group: str, body: Json, is_flawed: Callable[[BatchResult], bool]
    ) -> BatchResult | None:
        """None where the call has to wait. One that failed in passing gets a new id."""
        flawed = 0
        for attempt in count():
            found = self._answers.get(id_ := f"{key}-{attempt}")
            if found is not None and found.is_passing_failure:
                continue
            flawed += 1
            if found is None or flawed == ASKINGS or not is_flawed(found):
                break
        if found is None:
            self._waiting.add(id_)
            if self._apart and (family := _FAMILY.get()):
                self._families[id_].add(family)
            if id_ not in self._sent:
                self._new[re.sub(r"[^\w.]+", "-", group, flags=re.ASCII)][id_] = body
        return found

    def save(self) -> str:
        """Write the new requests and drop those that are answered. Says what the user is to do."""
        numbers = [int(m[0]) for file in self._written if (m := re.match(r"\d+", file.name))]
        # Each trip leaves a result file at least, which keeps the numbers rising.
        number = max([*numbers, len(list(self._results.glob("*")))]) + 1
        for file, ids in self._written.items():
            if ids <= self._answers.keys():
                file.unlink()
        fresh = [
            file
            for group, bodies in sorted(self._new.items())
            for file in self._write(f"{number:03}-{group}", bodies)
        ]
        if not self._waiting:
            return ""
        self._results.mkdir(exist_ok=True)
        lines = [f"{len(self._waiting):,} model calls wait for a batch."]
        lines += [f"Send {file}" for file in fresh]
        lines += [f"Still out: {f}" for f, ids in self._written.items() if ids & self._waiting]
        lines.append(f"Put the results in {self._results}, and run the same command again.")
        return "\n".join(lines)

    def _dealt(self, ids: list[str]) -> list[list[str]]:
        """As few piles as keep each family's calls apart, of about one size."""
        sizes = Counter(family for id_ in ids for family in self._families[id_])
        fewest = max([*sizes.values(), ceil(len(ids) / self._most)])
        piles: list[list[str]] = [[] for _ in range(fewest)]
        taken: dict[str, set[int]] = defaultdict(set)
        for id_ in ids:
            barred = {pile for family in self._families[id_] for pile in taken[family]}
            if len(barred) == len(piles):
                piles.append([])
            pile = min(set(range(len(piles))) - barred, key=lambda n: (len(piles[n]), n))
            piles[pile].append(id_)
            for family in self._families[id_]:
                taken[family].add(pile)
        return piles

    def _write(self, name: str, bodies: dict[str, Json]) -> list[Path]:
        parts: list[list[bytes]] = []
        for pile in self._dealt(sorted(bodies)):
            parts, size = [*parts, []], 0
            for id_ in pile:
                row = {"custom_id": id_, "method": "POST", "url": "/v1/chat/completions"}
                line = (to_json(row | {"body": bodies[id_]}) + "\n").encode(errors="replace")
                if parts[-1] and (len(parts[-1]) == self._most or size + len(line) > MAX_BYTES):
                    parts, size = [*parts, []], 0
                parts[-1].append(line)
                size += len(line)
        self._requests.mkdir(parents=True, exist_ok=True)
        files = [self._requests / f"{name}-{n}.jsonl" for n in range(1, len(parts) + 1)]
        for file, lines in zip(files, parts, strict=True):
            (partial := file.with_suffix(".partial")).write_bytes(b"".join(lines))
            partial.replace(file)
        return files
