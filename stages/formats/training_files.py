"""Write training rows so that `load_dataset` gives back each value as it was."""

import io
import json
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any

from goldcall.runtime.outputs import write_files
from goldcall.schemas.records import Json


def stored(row: Json) -> Json | None:
    """With each message and tool as JSON text. None if `datasets` would change a value."""
    try:
        texts = {key: [_spelt(each) for each in row[key]] for key in row if key != "id"}
        same = all(list(map(_decoded, texts[key])) == row[key] for key in texts)
    except ValueError:
        return None
    return {"id": row["id"], **texts} if same else None


def _decoded(text: str) -> Any:
    import datasets  # type: ignore[import-untyped]

    return datasets.Json().decode_example(text)


def _spelt(value: Any) -> str:
    if isinstance(value, dict):
        members = (f"{_spelt(key)}:{_spelt(each)}" for key, each in value.items())
        return f"{{{','.join(members)}}}"
    if isinstance(value, list):
        return f"[{','.join(map(_spelt, value))}]"
    return _number(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


@lru_cache(maxsize=4096)
def _number(value: float) -> str:
    """The parser of `datasets` reads 0.3 as 0.30000000000000004, but 0.30 as 0.3."""
    exact = Decimal(repr(value))
    for shift in sorted(range(-20, 21), key=abs):
        for exponent in (shift, shift + exact.adjusted()):
            digits = format(exact.scaleb(-exponent), "f")
            for zeros in range(1 - ("." in digits), 8):
                text = f"{digits}{'' if '.' in digits else '.'}{'0' * zeros}"
                text += f"e{exponent}" if exponent else ""
                if len(digits) < 20 and _decoded(text) == value:
                    return text
    raise ValueError(f"{value} has no exact spelling")


def write_parquet(rows: list[Json], path: Path) -> None:
    """`rows` come from `stored`. Whole or not at all."""
    import datasets
    import pyarrow as pa
    import pyarrow.parquet as pq

    # As structs, the arguments of all tools would share one type, padded with nulls.
    columns = {key: datasets.List(datasets.Json()) for key in rows[0] if key != "id"}
    schema = datasets.Features({"id": datasets.Value("string"), **columns}).arrow_schema
    table, file = pa.Table.from_pylist(rows).cast(schema), io.BytesIO()
    pq.write_table(table, file, row_group_size=1000)
    write_files({path: file.getvalue()})
