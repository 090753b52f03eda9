"""The dataset card."""

import re

import yaml
from jinja2 import Environment, StrictUndefined, Template

from goldcall.runtime.folders import DATA
from goldcall.schemas.config import language_name
from goldcall.schemas.creation import CREATION
from goldcall.schemas.records import Json
from goldcall.schemas.tables import CREATION_SIDE_TABLES, SIDE_TABLES, TASK_SIDE_TABLES

_LOADING = re.compile(r"^## Load it\n.*?(?=^## )", re.MULTILINE | re.DOTALL)
_SIZES = {10**3: "n<1K", 10**4: "1K<n<10K", 10**5: "10K<n<100K", 10**6: "100K<n<1M"}


def _cell(value: object) -> str:
    """Names come from servers and providers, and must stay text in Markdown."""
    return re.sub(r"([\\`*\[\]<>|&~]|\b_|_\b)", r"\\\1", " ".join(str(value).split()))


def _template() -> Template:
    jinja = Environment(
        undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True, finalize=_cell
    )
    return jinja.from_string((DATA / "card.md.jinja").read_text("utf-8"))


def _files(track: str, counts: Json) -> list[Json]:
    return [{"split": split, "path": f"{track}/{split}.parquet"} for split in counts["splits"]]


def write_card(manifest: Json, track: str, tables_digest: str = "") -> str:
    counts = manifest["counts"]
    # `datasets` refuses a config with no rows.
    sides = (*SIDE_TABLES, *TASK_SIDE_TABLES, *CREATION_SIDE_TABLES)
    tables = [table for table in sides if counts.get(table)]
    tracks = counts.get("tracks", {})
    creation = counts[CREATION] if counts.get(CREATION, {}).get("items") else None
    licence = manifest["config"].get("licence", "")
    languages = counts.get("languages", ["en"])
    configs: list[Json] = [
        {"config_name": track, "default": True, "data_files": _files(track, counts)},
        *(
            {"config_name": name, "data_files": _files(name, own)}
            for name, own in (tracks | ({CREATION: creation} if creation else {})).items()
        ),
        *(
            {"config_name": name, "data_files": [{"split": "train", "path": f"{name}.parquet"}]}
            for name in tables
        ),
    ]
    metadata = {
        "pretty_name": f"goldcall {manifest['version']}",
        "license": licence or "unknown",
        # The Hub takes only bare ISO 639 codes here.
        "language": list(dict.fromkeys(code.split("-")[0] for code in languages)),
        "annotations_creators": ["machine-generated"],
        "language_creators": ["machine-generated"],
        "size_categories": [
            next((v for k, v in _SIZES.items() if counts["items"] < k), "1M<n<10M")
        ],
        "task_categories": ["text-generation"],
        "tags": ["function-calling", "tool-use", "mcp", "synthetic"],
        "configs": configs,
    }
    # `datasets` caches a local folder by its name and its configs, and `latest` keeps its name.
    for config in configs:
        config["description"] = f"Version {manifest['version']}, with the tables {tables_digest}."
    body = _template().render(
        dict.fromkeys(("canary", "changes", "panel", "hardening", "shortcut")) | manifest,
        languages=[language_name(code) for code in languages],
        track=track,
        tracks=tracks,
        creation=creation,
        tables=tables,
        licence=licence,
        repo=None,
    )
    return f"---\n{yaml.safe_dump(metadata, sort_keys=False)}---\n\n{body}"


def card_for_hub(card: str, track: str, repo: str, version: str) -> str:
    """The same card, with snippets that load this version from `repo`."""
    template = _template()
    context = template.new_context({"track": track, "repo": repo, "version": version})
    loading = "".join(template.blocks["loading"](context))
    return _LOADING.sub(lambda _: loading, card, count=1)
