"""Score predictions that were made elsewhere. It is quick, and never loads Prefect."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from goldcall.flows.bench import Bench, Rules, open_bench
from goldcall.flows.results import open_results, settled
from goldcall.flows.task_score import score_trajectories
from goldcall.flows.workshop import Log
from goldcall.runtime.concurrency import gather
from goldcall.runtime.mounting import Mount
from goldcall.runtime.replies.providers import MAX_TOKENS
from goldcall.runtime.result_folders import ResultFolder, evaluation_folder
from goldcall.runtime.task_tables import holds_tasks
from goldcall.schemas.config import Config
from goldcall.schemas.errors import InputError
from goldcall.schemas.evaluation import Evaluation, Finding, Grade, Mistake
from goldcall.schemas.servers import Tool
from goldcall.stages.checks.bfcl_rules import grade_as_bfcl
from goldcall.stages.checks.cases import Case
from goldcall.stages.checks.grading import grade_in_code
from goldcall.stages.formats.predictions import Prediction, read_predictions
from goldcall.stages.score.notes import id_note
from goldcall.stages.tracks.routing.results import Answer, usage_of
from goldcall.stages.tracks.tasks.trajectory_files import holds_trajectories

RULES: dict[str, Rules] = {"default": grade_in_code, "bfcl": grade_as_bfcl}
AT_ONCE = 256


async def run_score(
    path: Path,
    files: Sequence[Path],
    rules: str,
    servers: Path | None,
    judges: Sequence[str],
    config: Config,
    out: Path | None,
    log: Log,
) -> Evaluation:
    if rules not in RULES:
        raise InputError(f"There are no rules {rules!r}. Use {' or '.join(RULES)}.")
    if rules == "bfcl" and (servers or judges):
        raise InputError("BFCL's rules run and judge nothing. Leave out --servers and --judge.")
    if not files:
        raise InputError("Give a file of predictions.")
    for file in (file for file in files if not file.exists()):
        raise InputError(f"{file}: not found. Give a JSONL file with a prediction on each line.")
    files = list(dict.fromkeys(files))
    played = [file for file in files if holds_tasks(path) or holds_trajectories(file)]
    predicted = [file for file in files if file not in played]
    if played and rules == "bfcl":
        raise InputError(f"{played[0]}: BFCL's rules score no trajectories. Leave out --rules.")
    run, tracks = (
        (path.resolve(), files, rules),
        {"routing": bool(predicted), "tasks": bool(played)},
    )
    results = open_results(evaluation_folder(out), run, **tracks) if out else None
    found = None
    if predicted:
        found = await _score_items(path, predicted, rules, servers, judges, config, results, log)
    if played:
        found = await score_trajectories(path, played, servers, config, results, log, found)
    assert found
    return settled(found, results)


async def _score_items(
    path: Path,
    files: Sequence[Path],
    rules: str,
    servers: Path | None,
    judges: Sequence[str],
    config: Config,
    results: ResultFolder | None,
    log: Log,
) -> Evaluation:
    distinct = len({file.stem for file in files}) == len(files)
    async with open_bench(path, servers, [], judges, config, results, log) as bench:
        unread = {file.stem if distinct else str(file): read_predictions(file) for file in files}
        twice = {
            model: [i for i, each in given.items() if each[1:]] for model, given in unread.items()
        }
        missing: dict[str, list[str]] = {model: [] for model in unread}
        while cases := list(islice(bench.cases, AT_ONCE)):
            for model, given in unread.items():
                missing[model] += [c.item.id for c in cases if _absent(given.get(c.item.id, []))]
                answers = [_in_code(c, given.pop(c.item.id, []), RULES[rules]) for c in cases]
                if bench.servers or bench.judges:
                    answers = await gather(map(partial(_settled, bench), cases, answers))
                for case, answer in zip(cases, answers, strict=True):
                    bench.results.add(model, "", case, answer, baseline=False)
            for case in cases:
                bench.add_baselines(case, "", case.tools, RULES[rules])
        for model, unknown in unread.items():
            bench.notes += id_note(model, "not in the dataset, and ignored", list(unknown))
            bench.notes += id_note(model, "given more than once", twice[model])
            bench.notes += id_note(model, "with no prediction, and so failed", missing[model])
        return bench.conclude()


async def _settled(bench: Bench, case: Case, answer: Answer) -> Answer:
    if answer.turn is None:
        return answer
    return replace(await bench.graded(case, answer.turn), facts=answer.facts)


def _absent(given: list[Prediction]) -> bool:
    return all(each.absent and not each.failure for each in given)


def _gold_tools(case: Case) -> Iterator[Tool]:
    """What the gold tells of tools that nothing describes."""
    for call in (call for answer in case.answers for call in answer):
        texts = {k: {"type": "string"} for k, v in call.arguments.items() if isinstance(v, str)}
        yield Tool(server=call.server, name=call.tool, input_schema={"properties": texts})


def _in_code(case: Case, given: list[Prediction], rules: Rules) -> Answer:
    if _absent(given):
        return Answer(
            None, Grade("fail", (Finding(Mistake.NO_PREDICTION, "there is none"),), False)
        )
    failure = max(each.failure for each in given)
    # A retry's answer stands. BFCL grades its own failures, as replies with no call.
    given = [each for each in given if not (each.failure or each.absent)] or [
        each for each in given if each.failed_in_bfcl and rules is grade_as_bfcl
    ]
    if not given:
        return Answer(None, Grade("unanswered", (Finding(Mistake.INFRASTRUCTURE, failure),)))
    mount = Mount(case.tools.values(), lenient=True, gold=_gold_tools(case))
    turns = [each.turn(mount) for each in given]
    grades = {rules(case, turn) for turn in turns}
    # Taking the first or the last would let the order of the rows decide.
    if len(grades) > 1:
        clash = Finding(Mistake.DUPLICATE_PREDICTION, f"{len(given)} predictions that differ")
        return Answer(None, Grade("fail", (clash,)))
    usage = {name: total for name, total in usage_of(*given).items() if total <= MAX_TOKENS}
    return Answer(min(turns, key=repr) if turns[1:] else turns[0], grades.pop(), None, usage)
