"""The findings as Markdown."""

from collections import Counter
from collections.abc import Iterable

from faults.checking import CHECKS, Finding


def _share(hits: Iterable[object]) -> str:
    counted = [bool(hit) for hit in hits]
    if not counted:
        return "–"
    return f"{sum(counted)} of {len(counted)} ({sum(counted) / len(counted):.1%})"


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n"


def _groups(faults: list[Finding], good: list[Finding]) -> dict[str, list[Finding]]:
    kinds = dict.fromkeys(each.sample.fault for each in faults)
    groups = {" ".join(k.replace("|", "/").split()): _of_kind(faults, k) for k in kinds}
    return groups | {"**All faults**": faults} | ({"**Good items**": good} if good else {})


def _of_kind(faults: list[Finding], kind: str) -> list[Finding]:
    return [each for each in faults if each.sample.fault == kind]


def by_kind(faults: list[Finding], good: list[Finding]) -> str:
    rows = [
        [name, _share(each.stops for each in group), _share(each.certain for each in group)]
        for name, group in _groups(faults, good).items()
    ]
    return _table(["Fault", "Stopped", "For certain"], rows)


def by_check(faults: list[Finding], good: list[Finding]) -> str:
    rows = []
    for name, group in _groups(faults, good).items():
        firsts = Counter(each.first for each in group)
        rows.append([name, *(str(firsts[check] or "") for check in (*CHECKS, ""))])
    return _table(["First stopped by", *CHECKS, "none"], rows)


def with_judge(faults: list[Finding], good: list[Finding]) -> str:
    rows = [
        [name, _share(e.stops for e in group), _share(e.ruling == "stopped" for e in group)]
        for name, group in _groups(faults, good).items()
    ]
    return _table(["Fault", "Code alone", "Code and judge"], rows)
