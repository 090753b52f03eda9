"""The dataset card."""

import re

import yaml
from jinja2 import Environment, StrictUndefined

from goldcall.runtime.folders import DATA
from goldcall.schemas.records import Json

SIDE_TABLES = ("tools", "servers", "scenarios", "probes", "rejects")


def _cell(value: object) -> str:
    """Names come from servers and providers, and must stay text in a Markdown table."""
    return re.sub(r"([\\`*\[\]<>|&])", r"\\\1", " ".join(str(value).split()))


def write_card(manifest: Json, track: str) -> str:
    splits = [
        {"split": split, "path": f"{track}/{split}.parquet"}
        for split in manifest["counts"]["splits"]
    ]
    metadata = {
        "pretty_name": f"goldcall {manifest['version']}",
        "language": ["en"],
        "task_categories": ["text-generation"],
        "tags": ["function-calling", "tool-use", "mcp", "synthetic"],
        "configs": [
            {"config_name": track, "default": True, "data_files": splits},
            *(
                {
                    "config_name": table,
                    "data_files": [{"split": "train", "path": f"{table}.parquet"}],
                }
                for table in SIDE_TABLES
                if manifest["counts"][table]
            ),
        ],
    }
    jinja = Environment(
        undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True, finalize=_cell
    )
    body = jinja.from_string((DATA / "card.md.jinja").read_text("utf-8")).render(
        manifest, track=track
    )
    return f"---\n{yaml.safe_dump(metadata, sort_keys=False)}---\n\n{body}"
