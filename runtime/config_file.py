"""Read `goldcall.yaml`, and write a commented one from the config's own descriptions."""

import os
import textwrap
from collections.abc import Iterator
from pathlib import Path

import yaml
from pydantic import BaseModel

from goldcall.runtime.files import parse_as, read_yaml
from goldcall.runtime.outputs import refuse_release
from goldcall.schemas.config import Config
from goldcall.schemas.errors import InputError
from goldcall.schemas.records import Json

DEFAULT_CONFIG = Path("goldcall.yaml")
PATH_KEYS = ("servers", "requests", "out")


def written_in(path: Path | None, *, nulls: bool = False) -> Json:
    written = (read_yaml(path) if path else None) or {}
    if not isinstance(written, dict):
        parse_as(Config, written, path)
    # A section whose keys are all commented out reads as null.
    return {key: value for key, value in written.items() if nulls or value is not None}


def read_config(path: Path | None, overrides: Json) -> Config:
    written = written_in(path)
    if path:
        parse_as(Config, written, path)
        for key in PATH_KEYS:
            if key in written:
                if "\0" in written[key]:
                    raise InputError(f"{path}: {key}: a path cannot hold a NUL. Take it out.")
                # Path's own method raises for a `~name` that is no user's.
                written[key] = path.parent / os.path.expanduser(written[key])
    for key, value in overrides.items():
        is_section = key in ("limits", "models", "registry", "tracks") and isinstance(value, dict)
        written[key] = {**written.get(key, {}), **value} if is_section else value
    return parse_as(Config, written, "options")


def out_of(config: Path | None) -> Path:
    return read_config(config, {}).out


def _lines(section: BaseModel, indent: str) -> Iterator[str]:
    values = section.model_dump(mode="json")
    for name, field in type(section).model_fields.items():
        comment = f"{indent}# "
        yield from textwrap.wrap(
            str(field.description), 98, initial_indent=comment, subsequent_indent=comment
        )
        if isinstance(inner := getattr(section, name), BaseModel):
            yield f"{name}:"
            yield from _lines(inner, "  ")
        else:
            text = yaml.safe_dump(
                [values[name]], default_flow_style=True, sort_keys=False, width=999
            )
            yield f"{indent}# {name}: {text.strip()[1:-1]}"
        if not indent:
            yield ""


def write_template(path: Path) -> Path:
    heading = "# Each key is shown with its default. Paths are relative to this file.\n\n"
    refuse_release(path)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(heading + "\n".join(_lines(Config(), "")))
    except FileExistsError:
        raise InputError(f"{path} exists already. Edit it, or remove it first.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Choose another place.") from None
    return path
