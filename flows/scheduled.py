"""The flows that `prefect.yaml` deploys."""

import asyncio
import os
from collections import Counter
from functools import partial
from pathlib import Path

from prefect import flow, get_run_logger
from prefect.blocks.system import Secret

from goldcall.flows.artifacts import post_verdicts
from goldcall.flows.build import run_build
from goldcall.flows.recording import as_task
from goldcall.runtime.concurrency import Log
from goldcall.runtime.config_file import DEFAULT_CONFIG
from goldcall.runtime.folder_settings import Settings
from goldcall.runtime.hub import fetch_release
from goldcall.runtime.releases import adopt, latest_release, open_release
from goldcall.schemas.errors import GoldcallError, InputError
from goldcall.stages.publish.run import run_publish
from goldcall.stages.verify import verify


@flow(name="goldcall-rebuild", flow_run_name="rebuild", persist_result=False)
async def rebuild(
    config: str = "",
    repo: str = "",
    public: bool = False,
    allow: list[str] | None = None,
    secrets: dict[str, str] | None = None,
    include: list[str] | None = None,
) -> str:
    """Rebuild the benchmark, and publish the release if a repository is named.

    Args:
        config: The config file. Left empty: goldcall.yaml, if it is there.
        repo: OWNER/NAME on the Hugging Face Hub. Left empty, nothing is published.
        public: Whether the repository may be public.
        allow: Matches of the scan for secrets and local paths that are harmless.
        secrets: Environment variables to set, each to the name of a Secret block.
        include: What a public upload may hold: requests, results or reviewers.
    """
    given, log = await _prepare(config, repo, secrets)
    given.refuse_a_slip()
    result = await run_build(given, log, in_flow=True)
    if result.release is None:
        raise GoldcallError(f"No release was written ({result.stop}). The log above says why.")
    log(f"{'wrote' if result.changed else 'nothing changed since'} {result.release.name}")
    if result.held:
        get_run_logger().warning(
            f"{len(result.held)} items or tasks were not run: their server is down"
        )
    if repo:
        # Also when nothing changed, which finishes a publish that was interrupted.
        send = partial(
            run_publish,
            result.release,
            repo,
            public=public,
            dry_run=False,
            allow=allow or [],
            include=include or [],
            log=log,
        )
        publication = await as_task(f"publish to {repo}", partial(asyncio.to_thread, send))
        log(f"{publication.status}: {publication.url}")
    return result.release.name


@flow(name="goldcall-drift-check", flow_run_name="drift check", persist_result=False)
async def drift_check(
    config: str = "", repo: str = "", secrets: dict[str, str] | None = None
) -> None:
    """Run the latest release's gold calls, tasks and unit tests again, and fail if one is off.

    Args:
        config: The config file. Left empty: goldcall.yaml, if it is there.
        repo: OWNER/NAME on the Hugging Face Hub, for a worker that has no release on its disk.
        secrets: Environment variables to set, each to the name of a Secret block.
    """
    given, log = await _prepare(config, repo, secrets)
    settings = given.config
    latest = latest_release(settings.out)
    if latest is None:
        raise InputError(f"{settings.out} has no release to check. Run the rebuild first.")
    check = partial(verify, latest.folder, settings.servers, log)
    verdicts = await as_task(f"verify {latest.version}", check)
    await post_verdicts(verdicts)
    counts = Counter(verdict.verdict for verdict in verdicts)
    summary = f"{counts['pass']} pass, {counts['fail']} fail, {counts['undecided']} undecided"
    if any(verdict.is_alarm for verdict in verdicts):
        raise GoldcallError(f"{latest.version} has drifted, or a server is down: {summary}.")
    log(summary)


async def _prepare(config: str, repo: str, secrets: dict[str, str] | None) -> tuple[Settings, Log]:
    # Parameters are stored and shown in the clear, so they hold only the blocks' names.
    for variable, block in (secrets or {}).items():
        try:
            secret: Secret[str] = await Secret.aload(block)
        except ValueError:
            raise InputError(
                f"secrets.{variable} names no Secret block. Give a block's name, not its value."
            ) from None
        os.environ[variable] = str(secret.get())
    path = Path(config) if config else DEFAULT_CONFIG if DEFAULT_CONFIG.exists() else None
    given, log = Settings(path, {}).recalled(), get_run_logger().info
    settings = given.config
    if repo and latest_release(settings.out) is None and (published := fetch_release(repo)):
        release = open_release(published).intact()
        adopt(release, settings.out)
        log(f"going on from {repo} {release.version}")
    return given, log
