"""From servers to a release."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from goldcall.api.arguments import optional_path, run, silent
from goldcall.options import (
    Catalogue,
    ConfigFile,
    Flag,
    Out,
    PathLike,
    Progress,
    ServersFile,
)
from goldcall.schemas.errors import InputError

if TYPE_CHECKING:
    from goldcall.runtime.folder_settings import Settings
    from goldcall.schemas.reports import BuildResult, Estimate
    from goldcall.schemas.servers import CrawledServer


def _build_settings(config: PathLike | None, given: dict[str, Any]) -> "Settings":
    from goldcall.runtime.folder_settings import Settings

    settings = Settings(optional_path(config), given)
    settings = settings if settings.names_all else settings.recalled()
    settings.refuse_a_slip()
    return settings


def init(
    path: PathLike = "goldcall.yaml",
    *,
    servers: Annotated[
        PathLike | None,
        Flag("an mcp.json: start its servers, and propose settings", "FILE"),
    ] = None,
    progress: Progress = silent,
) -> Path:
    """Write a commented goldcall.yaml, and the settings for your servers.

    With `servers`, it tells `progress` which tools may run, and writes `goldcall-servers.jsonc`
    beside `path`. An existing file is never overwritten.
    """
    from goldcall.runtime.config_file import write_template

    if not servers:
        progress(f"Wrote {write_template(Path(path))}. Edit it, then run: goldcall build")
        return Path(path)

    from goldcall.stages.crawl.init import init_servers

    run(init_servers(Path(path), Path(servers), progress))
    return Path(path)


def crawl(
    servers: ServersFile = None,
    out: Out = None,
    *,
    config: ConfigFile = None,
    registry: Annotated[
        str | None, Flag("an MCP Registry; only what registry.start allows is run", "URL")
    ] = None,
    catalogue: Catalogue = None,
    progress: Progress = silent,
) -> "list[CrawledServer]":
    """Start servers, or list a registry, and try their tools.

    It writes `tools.parquet` and `servers.parquet` in `out`.
    """
    from goldcall.runtime.config_file import read_config

    if servers and catalogue:
        raise InputError("Both servers and a catalogue are named. Give one of them.")
    given = {"servers": optional_path(servers), "out": out, "catalogue": catalogue}
    settings: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    settings |= {"servers": None} if catalogue else {}
    settings |= {"registry": {"url": registry}} if registry else {}
    settled = read_config(optional_path(config), settings)

    from goldcall.stages.crawl.run import run_crawl

    return run(run_crawl(settled, progress))


def build(
    config: ConfigFile = None, *, progress: Progress = silent, **settings: Any
) -> "BuildResult":
    """Build a release, resume a build, or rebuild.

    `settings` are config keys, and override those in the `config` file. A call that does not name
    both its servers and its models goes on with the folder's settings.
    """
    given = _build_settings(config, settings)
    progress(f"building in {given.config.out}")

    from goldcall.flows.build import run_build

    return run(run_build(given, progress))


def estimate(
    config: ConfigFile = None, *, progress: Progress = silent, **settings: Any
) -> "Estimate":
    """The model calls and cost that `build` would need. It starts servers, and calls no model."""
    from goldcall.stages.estimate import estimate

    return run(estimate(_build_settings(config, settings).config, progress))
