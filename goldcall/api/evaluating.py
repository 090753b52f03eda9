"""Scores for models, agents and predictions."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from goldcall.api.arguments import located, optional_path, paths, run, several, silent
from goldcall.options import (
    Argument,
    Batch,
    ConfigFile,
    Dataset,
    Flag,
    Judges,
    LiveServers,
    PathLike,
    Progress,
    Several,
)

if TYPE_CHECKING:
    from goldcall.schemas.comparisons import Comparison
    from goldcall.schemas.evaluation import Evaluation

FailUnder = Annotated[float | str | None, Flag("fail below this score, such as 0.9", "RATE")]
Baseline = Annotated[
    PathLike | None, Flag("fail on a drop since this evaluation that is more than noise", "DIR")
]
Junit = Annotated[PathLike | None, Flag("write each verdict there, as JUnit XML", "FILE")]


def evaluate(
    dataset: Dataset,
    model: Annotated[Several, Flag("such as openai/gpt-6.1-sol; repeat to compare")] = (),
    *,
    track: Annotated[Several, Flag("routing (default), steps, dialogue, creation or all")] = (),
    trials: Annotated[int, Flag("trials of each task, for pass^k", "K")] = 1,
    user: Annotated[
        str | None, Flag("plays the user (default: the first judge, else the first model)", "MODEL")
    ] = None,
    setting: Annotated[
        Several, Flag("creation: oracle (default; the interface is given) or cascaded")
    ] = "oracle",
    method: Annotated[
        Several, Flag("creation: direct (default) or agent (it runs and fixes its code)")
    ] = "direct",
    fixes: Annotated[int, Flag("creation: the agent's rounds of fixing (default: 3)", "N")] = 3,
    agent: Annotated[
        str | Callable[..., Any] | None,
        Flag("your program, in place of a model; for creation, the model of L4", "COMMAND"),
    ] = None,
    agent_seconds: Annotated[int, Flag("your program's time for a turn (default: 300)", "N")] = 300,
    candidate: Annotated[
        PathLike | Sequence[PathLike],
        Flag("creation: a ready server in place of a model, as an mcp.json or a .py file", "FILE"),
    ] = (),
    only: Annotated[Several, Flag("creation: make only this server", "SERVER")] = (),
    mount: Annotated[
        str | int | Sequence[str | int],
        Flag(
            "oracle (default), standard, max, retrieval or a number; 10,100 gives a curve", "MODE"
        ),
    ] = "oracle",
    distractors: Annotated[
        PathLike | None, Flag("tool lists to widen the pool with", "FILE")
    ] = None,
    through_prompt: Annotated[bool, Flag("offer tools in the prompt, not natively")] = False,
    lookups: Annotated[
        int | None,
        Flag("turns of reads to answer before the move; 0 is one shot (default: 5)", "N"),
    ] = None,
    tools: Annotated[
        str | None,
        Flag("whose tools to show, where today's differ", None, ("release", "live")),
    ] = None,
    seed: Annotated[int, Flag("picks the pools", "N")] = 0,
    batch: Batch = False,
    servers: LiveServers = None,
    judge: Judges = (),
    fail_under: FailUnder = None,
    baseline: Baseline = None,
    junit: Junit = None,
    out: Annotated[PathLike | None, Flag("default: eval in the config's out", "DIR")] = None,
    config: ConfigFile = None,
    progress: Progress = silent,
) -> "Evaluation":
    """Run models on a dataset, and say why they fail.

    The `config` file gives only `out`, `setups`, `limits`, `rates`, `prices` and `families_apart`.
    """
    from goldcall.runtime.config_file import read_config
    from goldcall.schemas.evaluation import EvalPlan

    settled, path = read_config(optional_path(config), {"batch": batch}), located(dataset, config)
    plan = EvalPlan(
        model=several(model),
        mount=several(mount),
        judge=several(judge),
        servers=optional_path(servers),
        distractors=optional_path(distractors),
        through_prompt=through_prompt,
        lookups=lookups,
        tools=tools or "",
        seed=seed,
        track=several(track),
        trials=trials,
        user=user or "",
        setting=several(setting or "oracle"),
        method=several(method or "direct"),
        fixes=fixes,
        agent=agent if isinstance(agent, str) else "",
        agent_function=agent if callable(agent) else None,
        agent_seconds=agent_seconds,
        candidate=paths(candidate),
        only=several(only),
    )

    from goldcall.stages.changes.gate import GatePlan
    from goldcall.stages.evaluate import evaluate

    if gate := GatePlan.read(fail_under, optional_path(baseline), optional_path(junit)):
        gate.check_eval(path, plan, settled.limits)
    work = partial(evaluate, path, plan, settled, Path(out or settled.out / "eval"), progress)
    if url := os.environ.get("PREFECT_API_URL"):
        from goldcall.flows.recording import as_flow

        evaluation = run(as_flow("goldcall eval", work, url))
    else:
        evaluation = run(work())
    return gate.apply(evaluation) if gate else evaluation


def score(
    dataset: Dataset,
    predictions: Annotated[
        PathLike | Sequence[PathLike],
        Argument("a JSONL file for each model, or the trajectories of tasks"),
    ],
    *,
    rules: Annotated[str, Flag("whose rules to score by", None, ("default", "bfcl"))] = "default",
    servers: LiveServers = None,
    judge: Judges = (),
    fail_under: FailUnder = None,
    baseline: Baseline = None,
    junit: Junit = None,
    out: Annotated[
        PathLike | None, Flag("also write the tables and the report there", "DIR")
    ] = None,
    config: ConfigFile = None,
    progress: Progress = silent,
) -> "Evaluation":
    """Score predictions that were made elsewhere."""
    from goldcall.runtime.config_file import read_config
    from goldcall.schemas.evaluation import EvalPlan
    from goldcall.stages.changes.gate import GatePlan
    from goldcall.stages.evaluate import score

    plan = EvalPlan(rules=rules, servers=optional_path(servers), judge=several(judge))
    path, settled = located(dataset, config), read_config(optional_path(config), {"batch": False})
    files = paths(predictions)
    if gate := GatePlan.read(fail_under, optional_path(baseline), optional_path(junit)):
        gate.check_score(files, plan)
    evaluation = run(score(path, files, plan, settled, optional_path(out), progress))
    return gate.apply(evaluation) if gate else evaluation


def compare(
    before: Annotated["PathLike | Evaluation", Argument("an evaluation's folder")],
    after: Annotated["PathLike | Evaluation", Argument("another, such as out/eval")],
    *,
    fail_on_drop: Annotated[bool, Flag("fail on a drop that is more than noise")] = False,
) -> "Comparison":
    """Test whether a change helped, and list the items that it won and lost.

    Each side is a folder, or what `evaluate` or `score` returned.
    """
    from goldcall.schemas.evaluation import Evaluation
    from goldcall.stages.changes.gate import compare

    old, new = (each if isinstance(each, Evaluation) else Path(each) for each in (before, after))
    return compare(old, new, is_gate=fail_on_drop)
