"""Export: write a dataset in another tool's format."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goldcall.runtime.files import suggestion
from goldcall.runtime.folders import DATA
from goldcall.runtime.outputs import refuse_release, write_files
from goldcall.schemas.errors import GoldcallError, InputError
from goldcall.schemas.records import Json
from goldcall.stages.checks.cases import Case, case_of
from goldcall.stages.formats import inspect, training_files
from goldcall.stages.formats.bfcl import export_bfcl
from goldcall.stages.formats.bfcl.layout import json_lines
from goldcall.stages.formats.datasets import read_dataset
from goldcall.stages.formats.packed import INDEX, packed
from goldcall.stages.selection import select
from goldcall.stages.tracks import PLAIN, TrackInfo

FORMATS = ("bfcl", "inspect", "verifiers", "sft", "preference")
TRAINING_FILE = "train.parquet"
ENVIRONMENT = "goldcall_env.py"
IN_TEST = "they are in the test split, and --include-test adds them"
NO_TOOLS = 'nothing describes their tools, which go under "tools"'
NOT_CHAT = "their messages are not all plain text"
ONE_TURN = "this format holds one turn, and `sft` holds a whole conversation"
NO_FORMAT = "no format holds them, and `goldcall eval` runs them"
INEXACT = "`datasets` would change a value in them, which a .jsonl file keeps"


@dataclass(frozen=True)
class Export:
    path: Path
    count: int
    """Of items and tasks, or for `preference` of pairs."""
    notes: list[str]


def run_export(path: Path, to: str, out: Path | None, *, include_test: bool) -> Export:
    if to not in FORMATS:
        raise InputError(f"{to!r} is no format to export to. {suggestion(to, FORMATS)}")
    out = out or Path("exports", to)
    is_file = to in ("sft", "preference") and out.suffix in (".parquet", ".jsonl")
    _check_target(out, path, to, is_file=is_file)
    chosen = select(path)
    release, tools = chosen.release and chosen.release.intact(), chosen.tools
    loaded = {info: info.table.load(chosen) for info in chosen.files if info is not PLAIN}
    if not release and loaded:
        raise InputError(f"{path}: these need their release's tools. Give the release folder.")
    plain = read_dataset(path).items if PLAIN in chosen.files else []
    cases, loaded = [case_of(item, tools) for item in plain], {PLAIN: plain, **loaded}
    left_out = {info: Counter[str]() for info in loaded}
    others = [info for info in loaded if info is not PLAIN]

    def keep(reason: str, wanted: Callable[[Case], bool]) -> None:
        before, cases[:] = len(cases), filter(wanted, cases)
        left_out[PLAIN][reason] += before - len(cases)

    def notes(count: int) -> list[str]:
        said = [
            f"Left out {n:,} of {len(loaded[info]):,} {info.table.noun}s: {why}."
            for info, reasons in left_out.items()
            for why, n in reasons.items()
            if n
        ]
        if not count:
            error = GoldcallError if plain else InputError
            raise error("\n".join([f"{path}: nothing to export.", *said]))
        return said

    talks: list[Json] = []
    live: dict[TrackInfo, list[Any]] = {}
    for info in others:
        assert release
        items, left = loaded[info], left_out[info]
        if not info.table.has_conversations:
            left[NO_FORMAT] = len(items)
        elif to in ("inspect", "verifiers"):
            is_whole = include_test or to == "inspect"
            live[info] = [item for item in items if is_whole or item.split != "test"]
            left[IN_TEST] = len(items) - len(live[info])
        elif to != "sft":
            left[ONE_TURN] = len(items)
        else:
            wanted = {item.id for item in items if include_test or item.split != "test"}
            rows, unfit = info.table.conversations(release, wanted)
            talks += rows
            left.update({IN_TEST: len(items) - len(wanted), **unfit})
    if to == "bfcl":
        said = notes(len(cases))
        return Export(out, len(cases), [*export_bfcl(cases, out), *said])
    keep(IN_TEST, lambda case: to == "inspect" or include_test or case.item.split != "test")
    keep(NO_TOOLS, lambda c: bool(c.tools) and all(call.tool_id in c.tools for call in c.gold))
    has_own = any(not each.get("builtin") for each in chosen.manifest.get("servers", []))
    if to == "inspect":
        keep(NOT_CHAT, inspect.is_plain_chat)
        said = notes(count := len(cases) + sum(map(len, live.values())))
        files = inspect.inspect_files(cases, chosen.builtin, out) if cases else {}
        if live:
            files |= packed(chosen, live, out)
            files[out / inspect.TRIALS] = (DATA / "inspect_trials.py").read_bytes()
        write_files(files)
        for what, name in (("it", inspect.TASK), ("its tasks", inspect.TRIALS)):
            command = f"cd {shlex.quote(str(out))} && inspect eval {name} --model MODEL"
            command += " -T servers=MCP_JSON" if has_own and name == inspect.TRIALS else ""
            said += [f"To run {what}: {command}"] if out / name in files else []
        return Export(out, count, said)
    if to == "verifiers":
        live = ({PLAIN: [case.item for case in cases]} if cases else {}) | live
        said = notes(count := sum(map(len, live.values())))
        program = {out / ENVIRONMENT: (DATA / "verifiers_env.py").read_bytes()}
        write_files(packed(chosen, live, out) | program)
        command = f"cd {shlex.quote(str(out))} && PYTHONPATH=. vf-eval goldcall-env --no-push"
        command += " --env.taskset.servers MCP_JSON" if has_own else ""
        return Export(out, count, [*said, f"To run it: {command} --model MODEL"])
    if to == "preference" and not release:
        raise InputError(f"{path}: only a release has the panel's mistakes. Give its folder.")
    from goldcall.stages.formats.trl import training_examples  # It loads all of the grading.

    probes = release.table("probes") if release else []
    rows, unfit = training_examples(cases, probes, pairs=to == "preference")
    rows, left_out[PLAIN] = [*rows, *talks], left_out[PLAIN] + unfit
    if out.suffix == ".jsonl":
        said = notes(len(rows))
        write_files({out: json_lines(rows)})
    else:
        ids = {row["id"] for row in rows}
        rows = list(filter(None, map(training_files.stored, rows)))
        lost = ids - {row["id"] for row in rows}
        for info, items in loaded.items():
            left_out[info][INEXACT] = sum(item.id in lost for item in items)
        said = notes(len(rows))
        training_files.write_parquet(rows, out if is_file else out / TRAINING_FILE)
    return Export(out, len(rows), [*said, *_cautions({row["id"] for row in rows}, loaded)])


def _cautions(ids: set[str], loaded: dict[TrackInfo, list[Any]]) -> Iterator[str]:
    written = {info: [item for item in own if item.id in ids] for info, own in loaded.items()}
    for info, items in written.items():
        if tested := sum(item.split == "test" for item in items):
            held = f"{tested:,} test {info.table.noun}s"
            yield f"It holds {held}: a model trained on it cannot be scored on them."
    if worded := sum(not item.gold for item in written.pop(PLAIN)):
        yield f"Replies in words ({worded:,}) are the panel's, and their facts are unchecked."
    for info, items in written.items():
        if items:
            held = f"{info.table.noun.capitalize()}s ({len(items):,})"
            yield f"{held} are whole conversations, from trials that passed."


def _check_target(out: Path, source: Path, to: str, *, is_file: bool) -> None:
    target, given = out.resolve(), source.resolve()
    refuse_release(out)
    patterns = {
        "bfcl": ("BFCL_v4_*.json", "*/BFCL_v4_*.json"),
        "inspect": (inspect.TASK, inspect.ITEMS, inspect.TOOLS, INDEX),
        "verifiers": (INDEX,),
    }.get(to, (TRAINING_FILE,))
    replaced = [target, *(each.resolve() for name in patterns for each in target.glob(name))]
    if given in replaced and given.is_file():
        raise InputError(f"{out}: this would overwrite the dataset. Give another --out.")
    if target.exists() and target.is_dir() == is_file:
        wanted = "a file" if is_file else "a folder"
        raise InputError(f"{out}: this export needs {wanted} there. Give another --out.")
