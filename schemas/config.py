"""The keys of `goldcall.yaml`, each described once."""

from collections.abc import Container
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from babel.core import Locale, UnknownLocaleError, get_locale_identifier, parse_locale
from pydantic import (
    AfterValidator,
    Field,
    JsonValue,
    NonNegativeFloat,
    field_validator,
    model_validator,
)

from goldcall.schemas.items import Difficulty, Kind
from goldcall.schemas.records import Record
from goldcall.schemas.tasks import Size

EMBEDDED_PANEL = ["embedded/smollm2-135m", "embedded/smollm2-360m", "embedded/smollm2-1.7b"]
EMBEDDED_DEFAULT = EMBEDDED_PANEL[-1]
MOST_LOOKUPS = 100
OUTPUT_CAPS = ("max_tokens", "max_completion_tokens")
# These would change what is asked, or who is asked and paid, behind goldcall's back.
_NO_PARAMS = (
    *("model", "api_base", "base_url", "custom_llm_provider", "fallbacks", "model_list"),
    *("messages", "tools", "response_format", "stream", "n", "num_retries", "max_retries"),
    *("max_output_tokens", "num_predict"),
)


def _known_timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not an IANA timezone; write it like Europe/Oslo") from None
    return name


def language_name(code: str) -> str:
    try:
        name = None if code.lower()[:3] == "und" else Locale.parse(code, sep="-").english_name
    except (UnknownLocaleError, ValueError):
        name = None
    if not name:
        raise ValueError(f"{code!r} is not a language code; write it like zh or pt-BR")
    return name


def _known_language(code: str) -> str:
    language_name(code := code.strip().replace("_", "-"))
    return get_locale_identifier(parse_locale(code, sep="-"), sep="-")


Timezone = Annotated[str, AfterValidator(_known_timezone)]
Language = Annotated[str, AfterValidator(_known_language)]


class Roles(Record):
    writer: str | None = Field(default=None, description="Maps tools and writes requests.")
    generators: list[str] = Field(
        default=[], description="Propose calls and refute negatives. A lone one is asked twice."
    )
    judge: str | None = Field(default=None, description="Says whether a result answers a request.")
    panel: list[str] = Field(default=[], description="Is probed to find each item's difficulty.")
    task_panel: list[str] = Field(
        default=[], description="Is probed on `steps` and `dialogue` tasks. Left out, the panel is."
    )
    user: str | None = Field(
        default=None, description="Plays the user in `dialogue` tasks. Left out, the writer does."
    )


class Tracks(Record):
    steps: int = Field(default=0, ge=0, le=100_000, description="Tasks of several dependent calls.")
    dialogue: int = Field(default=0, ge=0, le=100_000, description="Tasks with a user in the loop.")
    creation: Annotated[int, Field(ge=0, le=100_000)] | list[str] = Field(
        default=0, description="Servers that a model must make anew: how many, or their names."
    )
    per_family: int = Field(default=3, ge=1, le=1000, description="Tasks that a family gives.")
    sizes: list[Size] = Field(
        default=["small", "medium", "large"],
        min_length=1,
        description="Of the worlds, which a family's tasks take in turn.",
    )


class Setup(Record):
    model: str = Field(min_length=1, description="Its LiteLLM name.")
    api_base: str | None = Field(default=None, description="Its endpoint.")
    api_key_env: str | None = Field(default=None, description="The variable that holds its key.")
    system: str | None = Field(default=None, description="Replaces our instructions under test.")
    system_file: Path | None = Field(default=None, description="Or else a file with that text.")
    params: dict[str, JsonValue] = Field(default={}, description="Handed to LiteLLM.")

    @field_validator("api_base")
    @classmethod
    def _is_url(cls, url: str | None) -> str | None:
        with suppress(ValueError):
            parts = urlsplit(url or "")
            if url is None or (
                parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
            ):
                return url
        raise ValueError("this is no URL; write it like http://localhost:8000/v1")

    @field_validator("api_key_env")
    @classmethod
    def _is_variable(cls, name: str | None) -> str | None:
        if name is not None and not name.isidentifier():
            raise ValueError("give the name of a variable, such as PROD_KEY, and not the key")
        return name

    @field_validator("params")
    @classmethod
    def _only_tunes(cls, params: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := [name for name in _NO_PARAMS if name in params]:
            raise ValueError(f"goldcall sets {taken[0]} itself; take it out")
        for name in (name for name in OUTPUT_CAPS if name in params):
            if type(cap := params[name]) is not int or cap < 1:
                raise ValueError(f"{name} must be a whole number above 0")
        if not isinstance(params.get("extra_body", {}), dict):
            raise ValueError("extra_body must hold keys with values")
        return params

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        if self.system is not None and self.system_file:
            raise ValueError("both system and system_file are given; keep one of them")
        if self.model.startswith("embedded/") and (self.api_base or self.api_key_env):
            raise ValueError("an embedded model has no api_base or api_key_env; take it out")
        return self

    @property
    def max_tokens(self) -> int | None:
        caps = (self.params.get(name) for name in OUTPUT_CAPS)
        return next((cap for cap in caps if isinstance(cap, int)), None)


class Price(Record):
    input: NonNegativeFloat
    output: NonNegativeFloat

    def usd(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class Rate(Record):
    requests_per_minute: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    tokens_per_minute: float | None = Field(default=None, gt=0, allow_inf_nan=False)


class Limits(Record):
    spend_usd: float | None = Field(
        default=None, ge=0, description="Cap on the whole build's cost, resumed runs included."
    )
    minutes: float | None = Field(
        default=None, gt=0, description="No model call starts after this long in one run."
    )
    rounds: int = Field(
        default=12, ge=1, le=1000, description="Rounds of filling gaps in the grid."
    )
    repair_rounds: int = Field(
        default=2, ge=0, le=10, description="Further tries after a failed check."
    )
    hardening_rounds: int = Field(
        default=1, ge=0, le=10, description="Tries at a harder situation for an easy item."
    )
    steps: int = Field(
        default=30,
        ge=1,
        le=1000,
        description="Tool calls in one trial. A family's task gets at least 20 more than three "
        "times those of its reference.",
    )
    lookups: int = Field(
        default=5,
        ge=0,
        le=MOST_LOOKUPS,
        description="Turns of reads that are answered on a routing item. 0 is one shot. An "
        "embedded model in the panel gets 1 at most.",
    )
    mounted_tools: int = Field(
        default=64,
        ge=1,
        le=1024,
        description="Tools that a new routing item offers. Those of its answer always fit.",
    )
    concurrency: int = Field(default=8, ge=1, le=1024, description="Model calls in flight.")
    batch_calls: int = Field(
        default=50_000, ge=1, le=50_000, description="Calls in one batch file."
    )
    retries: int = Field(default=5, ge=0, le=20, description="Retries of a model call that fails.")
    model_seconds: float = Field(default=300, gt=0, description="Wait for one model call.")
    live_servers: int = Field(default=12, ge=2, le=1024, description="Servers running at once.")
    start_seconds: float = Field(default=60, gt=0, description="Wait for a server to start.")
    call_seconds: float = Field(default=30, gt=0, description="Wait for one tool call.")


class Registry(Record):
    url: str | None = Field(default=None, description="An MCP Registry for `crawl` to list.")
    start: list[str] = Field(
        default=[], description="Which of its servers may be installed and started, as io.acme/*."
    )
    network: list[str] = Field(default=[], description="Which of those may use the network.")
    private_addresses: bool = Field(
        default=False, description="Whether its remote servers may be on a private network."
    )


class Dask(Record):
    workers: int | None = Field(
        default=None, ge=1, le=256, description="Processes of a cluster on this machine."
    )
    address: str | None = Field(
        default=None,
        pattern=r"^((tcp|tls)://)?[\w.:\[\]-]+:\d{1,5}$",
        description="Or else a running scheduler, such as tcp://10.0.0.5:8786.",
    )


class Config(Record):
    servers: Path | None = Field(
        default=None, description="An mcp.json. Left out, the default catalogue is used."
    )
    catalogue: Literal["default", "wide"] | Annotated[list[str], Field(min_length=1)] = Field(
        default="default",
        description="The built-in servers to use where `servers` is left out: `default`, `wide`, "
        "or a list of names from those.",
    )
    requests: Path | None = Field(
        default=None, description="Real requests to label first: text, CSV, JSONL or Parquet."
    )
    out: Path = Field(default=Path("out"), description="Folder for the ledger and the releases.")
    items: int = Field(
        default=16, ge=0, le=1_000_000, description="How many routing items to aim for."
    )
    tracks: Tracks = Field(default=Tracks(), description="How many tasks to aim for beside them.")
    model: str | None = Field(
        default=None,
        description="LiteLLM name for each role that `models` leaves out, such as "
        "openai/gpt-6.1-sol. Left out, the embedded model is used.",
    )
    models: Roles = Field(default=Roles(), description="A model per role.")
    # They can hold credentials, so a manifest gets only an outline of them.
    setups: dict[str, Setup] = Field(
        default={},
        exclude=True,
        description="Names that stand wherever a model's can, as {NAME: {model: MODEL, api_base: "
        "URL, api_key_env: VARIABLE, system: TEXT, params: {max_tokens: 8000}}}. Only `model` is "
        "required, and `system_file` can stand for `system`.",
    )
    prices: dict[str, Price] = Field(
        default={}, description="USD per million tokens, as {MODEL: {input: 1, output: 4}}."
    )
    rates: dict[str, Rate] = Field(
        default={},
        description="As {MODEL: {requests_per_minute: 500, tokens_per_minute: 200000}}.",
    )
    batch: bool = Field(
        default=False, description="Write model calls as batch files, and wait for their results."
    )
    families_apart: bool = Field(
        default=False,
        description="No batch file gets two prompts of a family: for a model that reads it all.",
    )
    seed: int = Field(default=0, description="Another seed gives other items.")
    task_seed: int = Field(
        default=0, description="Another one gives each family new tasks, with no model call."
    )
    now: datetime | None = Field(
        default=None,
        description="The frozen clock. Left out: the catalogue's, or the first build's start.",
    )
    timezone: Timezone = Field(default="UTC", description="The user's timezone in every item.")
    kinds: dict[Kind, NonNegativeFloat] = Field(
        default={
            Kind.SINGLE: 3,
            Kind.MULTIPLE: 4,
            Kind.PARALLEL: 1,
            Kind.PARALLEL_MULTIPLE: 1,
            Kind.LOOKUP: 6,
            Kind.NO_TOOL: 2,
            Kind.OTHER_TOOL: 1,
            Kind.BEYOND_CAPABILITY: 2,
            Kind.MISSING_INFO: 2,
        },
        description="Weight of each kind. A kind that is left out is not made.",
    )
    difficulty: dict[Difficulty, NonNegativeFloat] = Field(
        default={Difficulty.EASY: 2, Difficulty.MEDIUM: 2, Difficulty.HARD: 1},
        description="Weight of each target difficulty.",
    )
    languages: list[Language] = Field(
        default=["en"],
        min_length=1,
        max_length=32,
        description="Each family is written in the first, and translated into the others.",
    )
    translation_share: float = Field(
        default=1, gt=0, le=1, description="Share of the scenarios whose items are translated."
    )
    time_share: float = Field(
        default=0, ge=0, le=1, description="Least share of candidates aimed at dates and times."
    )
    pair_share: float = Field(
        default=0,
        ge=0,
        le=1,
        description="Share of the items with a call that get a no-call twin: a minimal pair.",
    )
    probes: int = Field(
        default=2, ge=1, le=100, description="The most probes of each panel model per item."
    )
    validation_share: float = Field(
        default=0.2,
        ge=0,
        le=1,
        description="Share of families in the validation split; the rest is test.",
    )
    exclude: list[str] = Field(
        default=[], description="Ids of items and rejects to keep out of later releases."
    )
    licence: str = Field(
        default="",
        pattern=r"^[a-z0-9.-]*$",
        description="Your licence for the dataset, as the Hub names it, such as cc-by-4.0.",
    )
    notes: str = Field(
        default="", max_length=5000, description="What the card should add on how it was made."
    )
    registry: Registry = Field(
        default=Registry(), description="What `crawl` takes from a registry."
    )
    # Where a build ran changes no item, so it is in no manifest.
    dask: Dask = Field(
        default=Dask(), exclude=True, description="Spread the rounds of a build over a cluster."
    )
    limits: Limits = Field(default=Limits(), description="Budgets and timeouts.")

    @field_validator("kinds", "difficulty")
    @classmethod
    def _has_weight(cls, weights: dict[str, float]) -> dict[str, float]:
        if not any(weights.values()):
            raise ValueError("give at least one weight above 0")
        return weights

    @field_validator("languages")
    @classmethod
    def _once_each(cls, codes: list[str]) -> list[str]:
        return list(dict.fromkeys(codes))

    @field_validator("setups")
    @classmethod
    def _name_models(cls, setups: dict[str, Setup]) -> dict[str, Setup]:
        for name, setup in setups.items():
            if not name.strip() or name.startswith("embedded/"):
                raise ValueError(f"{name!r} cannot be a set-up's name; choose another")
            if setup.model != name and setup.model in setups:
                raise ValueError(f"the model of {name} is a set-up; give it as PROVIDER/MODEL")
        return setups

    def setup(self, name: str) -> Setup:
        return self.setups.get(name) or Setup.model_construct(model=name)

    def entry_for(self, name: str, table: Container[str]) -> str:
        """In `prices` and `rates`, a set-up with no entry of its own has its model's."""
        model = self.setup(name).model
        return model if name not in table and model in table else name

    def price(self, name: str) -> Price | None:
        return self.prices.get(self.entry_for(name, self.prices))

    @property
    def writer(self) -> str:
        return self.models.writer or self.model or EMBEDDED_DEFAULT

    @property
    def generators(self) -> list[str]:
        named = self.models.generators or [self.model or EMBEDDED_DEFAULT]
        return named if len(named) > 1 else named * 2

    @property
    def judge(self) -> str:
        return self.models.judge or self.model or EMBEDDED_DEFAULT

    @property
    def user(self) -> str:
        return self.models.user or self.writer

    @property
    def panel(self) -> list[str]:
        named = self.models.panel or ([self.model] if self.model else EMBEDDED_PANEL)
        return list(dict.fromkeys(named))

    @property
    def task_panel(self) -> list[str]:
        return list(dict.fromkeys(self.models.task_panel)) or self.panel

    @property
    def items_per_original(self) -> float:
        return 1 + self.translation_share * (len(self.languages) - 1)

    @property
    def model_names(self) -> list[str]:
        named = [
            self.writer,
            *self.generators,
            self.judge,
            *self.panel,
            *self.task_panel,
            self.user,
        ]
        return list(dict.fromkeys(named))
