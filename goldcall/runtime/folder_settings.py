"""A build folder remembers what its last build was told, so that a forgotten flag does no harm."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic_core import to_jsonable_python

from goldcall.runtime.config_file import read_config, written_in
from goldcall.runtime.disk import write_atomically
from goldcall.runtime.files import parse_as, parse_json, read_text
from goldcall.runtime.releases import Release, latest_release
from goldcall.schemas.config import EMBEDDED_DEFAULT, Config
from goldcall.schemas.errors import InputError
from goldcall.schemas.records import Json, Record, digest, pretty_json

FILE = "goldcall-settings.json"
SERVERS, MODELS = {"servers", "catalogue"}, {"model", "models"}
PATHS = ("servers", "requests")
# These say how one run goes, or can hold credentials.
NOT_KEPT = ("out", "batch", "dask", "setups")


class Remembered(Record):
    """Paths are relative to the folder, so that a project can be moved."""

    config: str | None = None
    given: Json = {}
    overridden: dict[str, str] = {}
    """For each key in `given`, a digest of what the config file said of it then."""


def _remembered(out: Path) -> Remembered | None:
    path = out / FILE
    return parse_as(Remembered, parse_json(read_text(path), path), path) if path.is_file() else None


def _rivals(key: str) -> set[str]:
    return next((group for group in (SERVERS, MODELS) if key in group), {key})


def _said(written: Json, key: str) -> str:
    return digest({name: written[name] for name in _rivals(key) if name in written})


@dataclass(frozen=True)
class Settings:
    """A config file, and the flags or keywords that override it."""

    file: Path | None
    given: Json

    @property
    def config(self) -> Config:
        return read_config(self.file, self.given)

    @property
    def names_all(self) -> bool:
        """Whether it names both servers and models, and so leans on no earlier build."""
        keys = written_in(self.file).keys() | self.given.keys()
        return bool(keys & SERVERS and keys & MODELS)

    def recalled(self) -> Self:
        """With what was given before. That holds until it is given anew, or edited in the file."""
        out = self.config.out.resolve()
        if not (known := _remembered(out)):
            return self
        file = self.file or (Path(os.path.normpath(out / known.config)) if known.config else None)
        if file and not file.exists():
            raise InputError(
                f"{self.config.out} was built with {file}, which is gone. Give a config with -c, "
                f"or delete {out / FILE}."
            )
        written = written_in(file)
        kept = {
            key: os.path.normpath(out / value) if key in PATHS and value else value
            for key, value in known.given.items()
            if known.overridden.get(key) == _said(written, key)
            and _rivals(key).isdisjoint(self.given)
        }
        return type(self)(file, kept | self.given | {"out": self.config.out})

    def remember(self) -> None:
        out, written = self.config.out.resolve(), written_in(self.file)

        def relative(path: str | Path) -> str:
            return os.path.relpath(Path(path).absolute().parent.resolve() / Path(path).name, out)

        given = {
            key: relative(value) if key in PATHS and value else to_jsonable_python(value)
            for key, value in self.given.items()
            if key not in NOT_KEPT
        }
        known = Remembered(
            config=relative(self.file) if self.file else None,
            given=given,
            overridden={key: _said(written, key) for key in given},
        )
        write_atomically(out / FILE, pretty_json(known.model_dump()).encode())

    def refuse_a_slip(self) -> None:
        """A default must not stand in for what the folder's last release was made with."""
        config = self.config
        if not (latest := latest_release(config.out)):
            return
        named = written_in(self.file, nulls=True).keys() | self.given.keys()
        # A key that has left the config file was taken out on purpose, and a flag was forgotten.
        known = _remembered(config.out)
        for keys, problem in _slips(
            latest, config, set(known.given if known else Config.model_fields)
        ):
            if not keys & named:
                raise InputError(f"{latest.folder} {problem} For another benchmark, give --out.")


def _slips(latest: Release, config: Config, flags: set[str]) -> list[tuple[set[str], str]]:
    manifest, slips = latest.manifest, []
    earlier = manifest["config"]
    own = [each["name"] for each in manifest["servers"] if not each["builtin"]]
    if own or earlier.get("catalogue", "default") != "default":
        servers = ", ".join(own[:5]) or "servers of the wide catalogue"
        fix = "Name the servers with --servers FILE or --catalogue NAME."
        slips.append((SERVERS, f"was made from {servers}, and this build names none. {fix}"))
    if earlier["model"] or any(earlier["models"].values()):
        fix = f"Name one with --model; the default is {EMBEDDED_DEFAULT}."
        slips.append((MODELS, f"was made with models that this build does not name. {fix}"))
    if "seed" in flags and earlier["seed"] != config.seed:
        fix = f"Pass --seed {earlier['seed']}, or another to start afresh."
        slips.append(({"seed"}, f"was made with another seed. {fix}"))
    if "requests" in flags and latest.real:
        fix = "Pass --requests FILE, or --requests '' to take them out."
        slips.append(({"requests"}, f"holds real requests, and this build names none. {fix}"))
    if lost := sorted(
        set(earlier.get("setups") or ()) & set(config.model_names) - set(config.setups)
    ):
        fix = "Give it again under `setups`, or `setups: {}` for the model's usual endpoint."
        slips.append(({"setups"}, f"was made with the set-up {lost[0]!r}, which is gone. {fix}"))
    return slips
