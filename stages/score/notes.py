"""What a file of answers had too much or too little of."""

from collections.abc import Collection

from goldcall.schemas.records import storable

IDS_SHOWN = 5


def id_note(model: str, what: str, ids: Collection[str]) -> list[str]:
    shown = ", ".join(sorted(ids)[:IDS_SHOWN]) + (", …" if len(ids) > IDS_SHOWN else "")
    count = "1 id" if len(ids) == 1 else f"{len(ids):,} ids"
    return [storable(f"{model}: {count} {what}: {shown}")] if ids else []
