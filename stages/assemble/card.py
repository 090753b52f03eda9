"""The dataset card."""

import json
import re
from collections.abc import Iterator

import pyarrow.parquet as pq
import yaml
from jinja2 import Environment, StrictUndefined, Template

from goldcall.runtime.folders import DATA
from goldcall.runtime.releases import Release, frozen_servers
from goldcall.runtime.servers.programs import NODE, programs_of
from goldcall.schemas.config import language_name
from goldcall.schemas.records import Json
from goldcall.schemas.servers import ServerEntry
from goldcall.stages.report.panel import panel_pairs, panel_results, track_sizes
from goldcall.stages.tracks import folders, side_tables
from goldcall.stages.views import connect

_LOADING = re.compile(r"^## Load it\n.*?(?=^## )", re.MULTILINE | re.DOTALL)
# A card that was fetched from the Hub names its earlier home.
_SCORED = re.compile(r"(?<=^goldcall eval )\S+(?= --track )", re.MULTILINE)
_CITED = re.compile(r"^(?:  url = .*\n)?(?=  version = \{)", re.MULTILINE)
_SIZES = {10**3: "n<1K", 10**4: "1K<n<10K", 10**5: "10K<n<100K", 10**6: "100K<n<1M"}


def _cell(value: object) -> str:
    """Names come from servers and providers, and must stay text in Markdown."""
    return re.sub(r"([\\`*\[\]<>|&~]|\b_|_\b)", r"\\\1", " ".join(str(value).split()))


def _template() -> Template:
    jinja = Environment(
        undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True, finalize=_cell
    )
    return jinja.from_string((DATA / "card.md.jinja").read_text("utf-8"))


def _configs(release: Release) -> Iterator[tuple[Json, int]]:
    """Each with its number of rows. `datasets` refuses a config that has none."""
    files = {name: release.files([name]) for name in folders()}
    files |= {name: list(release.folder.glob(f"{name}.parquet")) for name in side_tables()}
    for name, found in files.items():
        if rows := sum(pq.read_metadata(file).num_rows for file in found):
            paths = [file.relative_to(release.folder) for file in found]
            splits = [
                {"split": path.stem if path.parent.name else "train", "path": path.as_posix()}
                for path in paths
            ]
            yield {"config_name": name, "data_files": splits}, rows


def _programs(release: Release) -> dict[str, list[str]]:
    """What must be installed, each with the servers that need it."""
    found: dict[str, list[str]] = {}
    frozen = frozen_servers(release.manifest)
    bundle = json.loads((release.folder / "servers" / "mcp.json").read_text("utf-8"))
    for name, fields in bundle["mcpServers"].items():
        entry = ServerEntry.model_validate(fields)
        is_npm = f"servers/{entry.goldcall.install}/package.json" in release.manifest["files"]
        needed = ["Node.js" if each in NODE else each for each in programs_of(entry, is_npm=is_npm)]
        needed += ["bubblewrap"] if entry.goldcall.sandbox else []
        for program in dict.fromkeys([*needed, *(["libfaketime"] if name in frozen else [])]):
            found.setdefault(program, []).append(name)
    return found


def write_card(release: Release, tables_digest: str = "") -> str:
    manifest, found = release.manifest, list(_configs(release))
    configs, rows = [c for c, _ in found], {c["config_name"]: count for c, count in found}
    configs[0]["default"] = True
    licence = manifest["config"].get("licence", "")
    languages = manifest["counts"].get("languages") or ["en"]
    size = sum(count for name, count in rows.items() if name in folders())
    metadata = {
        "pretty_name": f"goldcall {manifest['version']}",
        "license": licence or "unknown",
        # The Hub takes only bare ISO 639 codes here.
        "language": list(dict.fromkeys(code.split("-")[0] for code in languages)),
        "annotations_creators": ["machine-generated"],
        "language_creators": ["machine-generated"],
        "size_categories": [next((v for k, v in _SIZES.items() if size < k), "1M<n<10M")],
        "task_categories": ["text-generation"],
        "tags": ["function-calling", "tool-use", "mcp", "synthetic"],
        "configs": configs,
    }
    # `datasets` caches a local folder by its name and its configs, and `latest` keeps its name.
    for config in configs:
        config["description"] = f"Version {manifest['version']}, with the tables {tables_digest}."
    with connect(release.folder) as views:
        sizes, results, pairs = track_sizes(views), panel_results(views), panel_pairs(views)
    body = _template().render(
        dict.fromkeys(("canary", "changes", "panel", "hardening", "shortcut")) | manifest,
        languages=[language_name(code) for code in languages],
        track=configs[0]["config_name"],
        rows=rows,
        sizes=sizes,
        results=results,
        pairs=pairs,
        programs=_programs(release),
        licence=licence,
        repo=None,
    )
    return f"---\n{yaml.safe_dump(metadata, sort_keys=False)}---\n\n{body}"


def card_for_hub(card: str, track: str, repo: str, version: str) -> str:
    """The same card, with snippets that load, score and cite this version in `repo`."""
    template = _template()
    context = template.new_context({"track": track, "repo": repo, "version": version})
    loading = "".join(template.blocks["loading"](context))
    card = _SCORED.sub(lambda _: f"{repo}@{version}", card, count=1)
    address = f"  url = {{https://huggingface.co/datasets/{repo}/tree/{version}}},\n"
    card = _CITED.sub(lambda _: address, card, count=1)
    return _LOADING.sub(lambda _: loading, card, count=1)
