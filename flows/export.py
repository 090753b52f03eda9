"""Export: write a dataset in another tool's format. It is quick, and needs no Prefect."""

import shlex
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from goldcall.runtime.files import suggestion
from goldcall.runtime.outputs import refuse_release, write_files
from goldcall.runtime.releases import TRACK, Release, open_release
from goldcall.schemas.errors import GoldcallError, InputError
from goldcall.schemas.tables import TASK_TRACKS
from goldcall.schemas.tasks import Task
from goldcall.stages.checks.cases import Case, case_of
from goldcall.stages.formats import inspect, training_files
from goldcall.stages.formats.bfcl import export_bfcl
from goldcall.stages.formats.bfcl.layout import json_lines
from goldcall.stages.formats.task_datasets import read_with_tasks
from goldcall.stages.formats.trl import training_examples
from goldcall.stages.tracks.tasks.conversations import conversations

FORMATS = ("bfcl", "inspect", "sft", "preference")
TRAINING_FILE = "train.parquet"
IN_TEST = "they are in the test split, and --include-test adds them"
NO_TOOLS = 'nothing describes their tools, which go under "tools"'
NOT_CHAT = "their messages are not all plain text"
ONE_TURN = "this format holds one turn, and `sft` holds a whole conversation"
NO_FORMAT = "no format holds a server to make, and `goldcall eval` runs them"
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
    (dataset, tasks), release = read_with_tasks(path), _release_of(path)
    cases = [case_of(item, dataset.tools) for item in dataset.items]
    left_out: Counter[str] = Counter()
    tasks_out = Counter({ONE_TURN: 0 if to == "sft" else len(tasks)})
    to_make = len(release.creation) if release and path.is_dir() else 0

    def keep(reason: str, wanted: Callable[[Case], bool]) -> None:
        before, cases[:] = len(cases), filter(wanted, cases)
        left_out[reason] += before - len(cases)

    def notes(count: int) -> list[str]:
        said = _left_out(left_out, len(dataset.items), "items")
        said += _left_out(tasks_out, len(tasks), "tasks")
        said += _left_out(Counter({NO_FORMAT: to_make}), to_make, "creation items")
        if not count:
            raise GoldcallError("\n".join([f"{path}: nothing to export.", *said]))
        return said

    if to == "bfcl":
        said = notes(len(cases))
        return Export(out, len(cases), [*export_bfcl(cases, out), *said])
    keep(IN_TEST, lambda case: to == "inspect" or include_test or case.item.split != "test")
    keep(NO_TOOLS, lambda c: bool(c.tools) and all(call.tool_id in c.tools for call in c.gold))
    if to == "inspect":
        keep(NOT_CHAT, inspect.is_plain_chat)
        said = notes(len(cases))
        inspect.export_inspect(cases, out)
        command = f"cd {shlex.quote(str(out))} && inspect eval {inspect.TASK} --model MODEL"
        return Export(out, len(cases), [*said, f"To run it: {command}"])

    if to == "preference" and not release:
        raise InputError(f"{path}: only a release has the panel's mistakes. Give its folder.")
    probes = release.table("probes") if release else []
    rows, unfit = training_examples(cases, probes, pairs=to == "preference")
    left_out += unfit
    task_ids = {task.id for task in tasks}
    if to == "sft" and release and tasks:
        wanted = {task.id for task in tasks if include_test or task.split != "test"}
        chosen = [row for row in release.tasks if row["id"] in wanted]
        talks, unfit = conversations(chosen, release.table("trajectories"), release.tools)
        rows += talks
        tasks_out += Counter({IN_TEST: len(tasks) - len(wanted)}) + unfit
    if out.suffix == ".jsonl":
        said = notes(len(rows))
        write_files({out: json_lines(rows)})
    else:
        ids = {row["id"] for row in rows}
        rows = list(filter(None, map(training_files.stored, rows)))
        lost = ids - {row["id"] for row in rows}
        left_out[INEXACT] += len(lost - task_ids)
        tasks_out[INEXACT] += len(lost & task_ids)
        said = notes(len(rows))
        training_files.write_parquet(rows, out if is_file else out / TRAINING_FILE)
    return Export(out, len(rows), [*said, *_cautions({row["id"] for row in rows}, cases, tasks)])


def _left_out(reasons: Counter[str], total: int, unit: str) -> list[str]:
    return [f"Left out {n:,} of {total:,} {unit}: {why}." for why, n in reasons.items() if n]


def _cautions(written: set[str], cases: list[Case], tasks: list[Task]) -> list[str]:
    cases = [case for case in cases if case.item.id in written]
    tasks = [task for task in tasks if task.id in written]
    tested = {
        "items": sum(case.item.split == "test" for case in cases),
        "tasks": sum(task.split == "test" for task in tasks),
    }
    said = [
        f"It holds {count:,} test {unit}: a model trained on it cannot be scored on them."
        for unit, count in tested.items()
        if count
    ]
    if worded := sum(not case.gold for case in cases):
        said.append(
            f"Replies in words ({worded:,}) are the panel's, and their facts are unchecked."
        )
    if tasks:
        said.append(f"Tasks ({len(tasks):,}) are whole conversations, from trials that passed.")
    return said


def _release_of(path: Path) -> Release | None:
    if path.is_dir():
        return open_release(path).intact()
    folder = path.absolute().parent
    is_split = folder.name in (TRACK, *TASK_TRACKS) and (folder.parent / "manifest.json").is_file()
    return open_release(folder.parent).intact() if is_split else None


def _check_target(out: Path, source: Path, to: str, *, is_file: bool) -> None:
    target, given = out.resolve(), source.resolve()
    refuse_release(out)
    patterns = {
        "bfcl": ("BFCL_v4_*.json", "*/BFCL_v4_*.json"),
        "inspect": (inspect.TASK, inspect.ITEMS, inspect.TOOLS),
    }.get(to, (TRAINING_FILE,))
    replaced = [target, *(each.resolve() for name in patterns for each in target.glob(name))]
    if given in replaced and given.is_file():
        raise InputError(f"{out}: this would overwrite the dataset. Give another --out.")
    if target.exists() and target.is_dir() == is_file:
        wanted = "a file" if is_file else "a folder"
        raise InputError(f"{out}: this export needs {wanted} there. Give another --out.")
