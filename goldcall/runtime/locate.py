"""Find what is named: a path, a version in `out`, `reference`, or a dataset on the Hub."""

import re
from pathlib import Path

from goldcall.runtime.config_file import out_of
from goldcall.runtime.folders import DATA
from goldcall.runtime.releases import VERSION, version_numbers
from goldcall.schemas.errors import InputError

_HUB_ID = re.compile(r"(?P<owner>\w[\w.-]*)/\w[\w.-]*(@[\w.]+)?")


def _released(name: str, releases: Path) -> Path:
    if (releases / name).exists():
        return releases / name
    names = [path.name for path in releases.glob("*") if VERSION.fullmatch(path.name)]
    fix = (
        f"Its newest release is {max(names, key=version_numbers)}."
        if names
        else "Run `goldcall build` first, or give a release folder or `reference`."
    )
    raise InputError(f"{releases} has no {name}. {fix}")


def locate(name: str, config: Path | None = None) -> Path:
    """`latest` and versions are those in the `out` of this config file."""
    path = Path(name).expanduser()
    if path.exists():
        return path
    if name == "reference":
        return DATA / "reference"
    if name == "latest" or VERSION.fullmatch(name):
        return _released(name, out_of(config) / "releases")
    hub_id = _HUB_ID.fullmatch(name)
    # A mistyped path must not be sent to the Hub.
    is_file = path.suffix.lower() in (".parquet", ".pq", ".json", ".jsonl")
    if not hub_id or is_file or hub_id["owner"] == "out" or Path(hub_id["owner"]).exists():
        return path

    from goldcall.runtime.hub import fetch_release

    if fetched := fetch_release(name):
        return fetched
    raise InputError(
        f"{name}: not found here, and no release on the Hub. Check the name, and for a private "
        "dataset set HF_TOKEN."
    )
