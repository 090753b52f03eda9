"""The Python twins of the commands. Each imports what it needs only when called."""

from __future__ import annotations

import os
from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import pandas as pd

    from goldcall.flows.export import Export
    from goldcall.runtime.folder_settings import Settings
    from goldcall.schemas.diffs import Diff
    from goldcall.schemas.evaluation import Evaluation
    from goldcall.schemas.publication import Publication
    from goldcall.schemas.reports import BuildResult, Estimate, Verdict
    from goldcall.schemas.reviews import ReviewSummary
    from goldcall.schemas.servers import CrawledServer

PathLike = str | os.PathLike[str]
Progress = Callable[[str], None]
T = TypeVar("T")


def _silent(message: str) -> None:
    return None


def _run(work: Coroutine[Any, Any, T]) -> T:
    import asyncio
    import contextvars
    from concurrent.futures import ThreadPoolExecutor

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # A notebook's loop is already running on this thread.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(contextvars.copy_context().run, asyncio.run, work).result()
    return asyncio.run(work)


def _path(path: PathLike | None) -> Path | None:
    return Path(path) if path else None


def _paths(given: PathLike | Sequence[PathLike]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def _several(given: str | int | Sequence[str | int]) -> list[str]:
    return [str(given)] if isinstance(given, str | int) else list(map(str, given))


def _located(name: PathLike, config: PathLike | None) -> Path:
    from goldcall.runtime.locate import locate

    return locate(name, _path(config)) if isinstance(name, str) else Path(name)


def _build_settings(config: PathLike | None, given: dict[str, Any]) -> Settings:
    from goldcall.runtime.folder_settings import Settings

    settings = Settings(_path(config), given)
    settings = settings if settings.names_all else settings.recalled()
    settings.refuse_a_slip()
    return settings


def init(path: PathLike = "goldcall.yaml") -> Path:
    """Write a commented config file. An existing file is never overwritten."""
    from goldcall.runtime.config_file import write_template

    return write_template(Path(path))


def crawl(
    servers: PathLike | None = None,
    out: PathLike | None = None,
    *,
    config: PathLike | None = None,
    registry: str | None = None,
    catalogue: str | None = None,
    progress: Progress = _silent,
) -> list[CrawledServer]:
    """Start servers, try their tools, and write `tools.parquet` and `servers.parquet` in `out`.

    Of a `registry`'s entries, only those that `registry.start` allows in `config` are started.
    """
    from goldcall.runtime.config_file import read_config
    from goldcall.schemas.errors import InputError

    if servers and catalogue:
        raise InputError("Both servers and a catalogue are named. Give one of them.")
    given = {"servers": _path(servers), "out": out, "catalogue": catalogue}
    settings: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    settings |= {"servers": None} if catalogue else {}
    settings |= {"registry": {"url": registry}} if registry else {}
    settled = read_config(_path(config), settings)

    from goldcall.flows.crawl import run_crawl

    return _run(run_crawl(settled, progress))


def build(
    config: PathLike | None = None, *, progress: Progress = _silent, **settings: Any
) -> BuildResult:
    """Build a release. `settings` are config keys, and override those in the `config` file.

    A call that does not name both its servers and its models goes on with the folder's settings.
    """
    given = _build_settings(config, settings)

    from goldcall.flows.build import run_build

    return _run(run_build(given, progress))


def estimate(
    config: PathLike | None = None, *, progress: Progress = _silent, **settings: Any
) -> Estimate:
    """The model calls and cost that `build` would need. It starts servers, and calls no model."""
    from goldcall.flows.quick import run_estimate

    settled = _build_settings(config, settings).config
    if not settled.requests:
        return _run(run_estimate(settled, progress))

    from goldcall.runtime.servers.catalogues import servers_of
    from goldcall.stages.requests.masking import mask
    from goldcall.stages.requests.reading import read_requests

    file, servers = read_requests(settled.requests), servers_of(settled.servers, settled.catalogue)
    file = mask(file, servers, settled.out, remember=False)
    progress(file.summary)
    # Each is labelled whatever the quota, at about the cost of an item that is written.
    items = max(settled.items, len(file.requests) * len(settled.languages))
    found = _run(run_estimate(settled.model_copy(update={"items": items}), progress))
    return found.model_copy(update={"requests": file.requests})


def verify(
    dataset: PathLike,
    servers: PathLike | None = None,
    *,
    config: PathLike | None = None,
    progress: Progress = _silent,
) -> list[Verdict]:
    """Make every check that needs no model, and run each gold call again."""
    from goldcall.flows.quick import run_verify

    return _run(run_verify(_located(dataset, config), _path(servers), progress))


def diff(before: PathLike, after: PathLike, *, config: PathLike | None = None) -> Diff:
    """What changed between two releases, and whether their scores are comparable."""
    from goldcall.flows.quick import run_diff

    return run_diff(_located(before, config), _located(after, config))


def review(
    config: PathLike | None = None,
    *,
    reviewer: str = "",
    by: str = "",
    ids: str | Sequence[str] = (),
    export: PathLike | None = None,
    sheet: PathLike | None = None,
    ask: Callable[[str], str] | None = None,
    progress: Progress = _silent,
    **settings: Any,
) -> ReviewSummary:
    """Write a sheet, take one in, or put each item to `ask`. With none, say where review stands."""
    from goldcall.flows.review import run_review
    from goldcall.runtime.config_file import read_config

    return run_review(
        read_config(_path(config), settings),
        reviewer,
        by,
        ids=_several(ids),
        export=_path(export),
        sheet=_path(sheet),
        ask=ask,
        log=progress,
    )


def publish(
    release: PathLike,
    repo: str,
    *,
    public: bool = False,
    dry_run: bool = False,
    allow: Sequence[str] = (),
    include: str | Sequence[str] = (),
    config: PathLike | None = None,
    progress: Progress = _silent,
) -> Publication:
    """Check a release, and put it on the Hugging Face Hub as one tagged commit."""
    from goldcall.flows.publish import run_publish

    return run_publish(
        _located(release, config),
        repo,
        public=public,
        dry_run=dry_run,
        allow=allow,
        include=_several(include),
        log=progress,
    )


def sql(query: str, on: PathLike | None = None, *, config: PathLike | None = None) -> pd.DataFrame:
    """Run a DuckDB query on the views of a release or a build folder."""
    from goldcall.runtime.config_file import out_of
    from goldcall.stages.query import run_query

    return run_query(_located(on or out_of(_path(config)), config), query)


def evaluate(
    dataset: PathLike,
    model: str | Sequence[str] = (),
    *,
    track: str | Sequence[str] = (),
    trials: int = 1,
    user: str | None = None,
    setting: str | Sequence[str] = "oracle",
    method: str | Sequence[str] = "direct",
    fixes: int = 3,
    agent: str | None = None,
    candidate: PathLike | Sequence[PathLike] = (),
    only: str | Sequence[str] = (),
    mount: str | int | Sequence[str | int] = "oracle",
    distractors: PathLike | None = None,
    through_prompt: bool = False,
    seed: int = 0,
    batch: bool = False,
    servers: PathLike | None = None,
    judge: str | Sequence[str] = (),
    out: PathLike | None = None,
    config: PathLike | None = None,
    progress: Progress = _silent,
) -> Evaluation:
    """Run models on a dataset: its routing items, or each `track` that is named.

    On the `creation` track, a `candidate` is a ready server that stands in for a model.
    The `config` file gives only `out`, `setups`, `limits`, `rates`, `prices` and `families_apart`.
    """
    from goldcall.runtime.config_file import read_config

    settled, path = read_config(_path(config), {"batch": batch}), _located(dataset, config)

    from goldcall.flows.creation_plan import CreationPlan
    from goldcall.flows.eval_plan import Plan
    from goldcall.flows.evaluate import run_eval

    plan = Plan(
        models=_several(model),
        mounts=_several(mount),
        judges=_several(judge),
        servers=_path(servers),
        distractors=_path(distractors),
        through_prompt=through_prompt,
        seed=seed,
        tracks=_several(track),
        trials=trials,
        user=user or "",
        creation=CreationPlan(
            _several(setting),
            _several(method),
            fixes,
            agent or "",
            _paths(candidate),
            _several(only),
        ),
    )
    return _run(run_eval(path, plan, settled, Path(out or settled.out / "eval"), progress))


def score(
    dataset: PathLike,
    predictions: PathLike | Sequence[PathLike],
    *,
    rules: str = "default",
    servers: PathLike | None = None,
    judge: str | Sequence[str] = (),
    out: PathLike | None = None,
    config: PathLike | None = None,
    progress: Progress = _silent,
) -> Evaluation:
    """Score predictions, from a file for each model, or the trajectories of tasks."""
    from goldcall.flows.score import run_score
    from goldcall.runtime.config_file import read_config

    return _run(
        run_score(
            _located(dataset, config),
            _paths(predictions),
            rules,
            _path(servers),
            _several(judge),
            read_config(_path(config), {"batch": False}),
            _path(out),
            progress,
        )
    )


def export(
    dataset: PathLike,
    to: str,
    out: PathLike | None = None,
    *,
    include_test: bool = False,
    config: PathLike | None = None,
) -> Export:
    """Write a dataset as `bfcl`, `inspect`, `sft` or `preference`."""
    from goldcall.flows.export import run_export

    return run_export(_located(dataset, config), to, _path(out), include_test=include_test)


def import_bfcl(questions: PathLike, answers: PathLike | None = None, *, out: PathLike) -> int:
    """Write BFCL's questions as plain items, and give their number."""
    from goldcall.stages.formats import bfcl

    return bfcl.import_bfcl(Path(questions), _path(answers), Path(out))


def inspect_task(folder: PathLike, split: str = "") -> Any:
    """The Inspect `Task` for a folder that `export` wrote. It needs inspect-ai."""
    from goldcall.stages.formats.inspect_task import routing_task

    return routing_task(str(Path(folder).absolute()), split)
