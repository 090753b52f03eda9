"""The keys of `goldcall.yaml`, each described once."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from babel.core import Locale, UnknownLocaleError, get_locale_identifier, parse_locale
from pydantic import AfterValidator, Field, NonNegativeFloat, field_validator

from goldcall.schemas.items import Difficulty, Kind
from goldcall.schemas.records import Record

EMBEDDED_PANEL = ["embedded/smollm2-135m", "embedded/smollm2-360m", "embedded/smollm2-1.7b"]
EMBEDDED_DEFAULT = EMBEDDED_PANEL[-1]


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
    user: str | None = Field(
        default=None, description="Plays the user in `dialogue` tasks. Left out, the writer does."
    )


class Tracks(Record):
    steps: int = Field(default=0, ge=0, le=100_000, description="Tasks of several dependent calls.")
    dialogue: int = Field(default=0, ge=0, le=100_000, description="Tasks with a user in the loop.")
    creation: Annotated[int, Field(ge=0, le=100_000)] | list[str] = Field(
        default=0, description="Servers that a model must make anew: how many, or their names."
    )


class Price(Record):
    input: NonNegativeFloat
    output: NonNegativeFloat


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
        default=1, ge=0, le=10, description="Rewrites of an item that is easy."
    )
    steps: int = Field(default=30, ge=1, le=1000, description="Tool calls in one trial of a task.")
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
    catalogue: Literal["default", "wide"] = Field(
        default="default", description="The built-in servers to use where `servers` is left out."
    )
    requests: Path | None = Field(
        default=None, description="Real requests to label first: text, CSV, JSONL or Parquet."
    )
    out: Path = Field(default=Path("out"), description="Folder for the ledger and the releases.")
    items: int = Field(default=16, ge=1, le=1_000_000, description="How many items to aim for.")
    tracks: Tracks = Field(default=Tracks(), description="How many tasks to aim for beside them.")
    model: str | None = Field(
        default=None,
        description="LiteLLM name for each role that `models` leaves out, such as openai/gpt-5. "
        "Left out, the embedded model is used.",
    )
    models: Roles = Field(default=Roles(), description="A model per role.")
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
    def model_names(self) -> list[str]:
        named = [self.writer, *self.generators, self.judge, *self.panel, self.user]
        return list(dict.fromkeys(named))
