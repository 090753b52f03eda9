"""Servers as `mcp.json` names them, and what crawling and running them gives."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from goldcall.schemas.errors import InfrastructureFailure, MissingProgram
from goldcall.schemas.records import Json, Record, digest

VIRTUAL_ROOT = "/workspace"
NEEDS_PROGRAM = "needs_program"
MAX_SETUP_CALLS = 50

Transport = Literal["stdio", "http", "sse"]
Reached = Literal["listed", "installable", "starts", "has_tools", "trial_works"]
HeldBack = Literal["unmarked", "writes", "reaches_outside", "setup", "wrote", "skipped", "namesake"]


class Sandbox(Record):
    """What a sandboxed server gets beside its workspace and its own program."""

    network: bool = False
    read: list[str] = []
    memory_mb: int = Field(default=2048, ge=64)
    cpu_seconds: int = Field(default=600, ge=1)


class OAuth(Record):
    """All is optional: a server that takes new clients needs none of it."""

    client_id: str | None = None
    client_secret: str | None = None
    scope: str | None = None
    redirect_port: int = Field(default=0, ge=0, le=65535)


class SetupCall(Record):
    tool: str = Field(min_length=1)
    arguments: Json = {}


class ServerOptions(Record):
    """The `goldcall` key of a server's entry. Paths are relative to the file."""

    workspace: str | None = None
    recipe: str | None = None
    reset: list[str] | None = Field(default=None, min_length=1)
    grow: bool | None = None
    setup: list[SetupCall] = Field(default=[], max_length=MAX_SETUP_CALLS)
    read_only: list[str] = []
    writes: list[str] = []
    allow: list[str] = []
    contained: list[str] = []
    context: str = ""
    weight: float = Field(default=1, ge=0, le=1000)
    calls_per_minute: float | None = Field(default=None, gt=0)
    clock: Literal["frozen", "real"] = "frozen"
    install: str | None = None
    map: str | None = None
    domain: str = ""
    licence: str = ""
    share_workspace: bool = False
    sandbox: Sandbox | None = None
    trials: str | None = None
    needs: list[str] = []
    package: str = ""
    oauth: OAuth | None = None
    public_only: bool = False

    @property
    def setup_tools(self) -> list[str]:
        return list(dict.fromkeys(call.tool for call in self.setup))

    @field_validator("sandbox", "oauth", mode="before")
    @classmethod
    def _takes_a_switch(cls, given: object) -> object:
        return ({} if given else None) if isinstance(given, bool) else given


class ServerEntry(BaseModel):
    # Other clients add keys of their own to the same file.
    model_config = ConfigDict(extra="ignore", frozen=True, coerce_numbers_to_str=True)

    type: Transport | None = None
    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str | None = None
    headers: dict[str, str] = {}
    # In the clients' spelling, so that an entry can be written out and read again.
    includeTools: list[str] | None = None
    excludeTools: list[str] = []
    goldcall: ServerOptions = ServerOptions()

    def offers(self, tool: str) -> bool:
        """Gemini CLI also takes `name(arguments)` for a tool that it includes."""
        wanted = self.includeTools
        is_wanted = wanted is None or any(tool in (n, n.partition("(")[0]) for n in wanted)
        return is_wanted and tool not in self.excludeTools

    @property
    def for_keys(self) -> Json:
        """What the ledger's keys hold of it. A field that is added must leave them as they were."""
        unset = () if self.goldcall.setup else ("setup",)
        # The tools that are left after filtering are in those keys by themselves.
        filters = {"includeTools": True, "excludeTools": True}
        others: Json = {**filters, "goldcall": {"weight", "grow", *unset}}
        return self.model_dump(mode="json", exclude=others)

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('give either "command" (stdio) or "url" (streamable HTTP or SSE)')
        if self.url and self.goldcall.sandbox:
            raise ValueError('a server behind "url" runs elsewhere, so it cannot have a sandbox')
        if self.url and (self.goldcall.workspace or self.goldcall.recipe):
            raise ValueError('a server behind "url" cannot use a workspace; give it "reset"')
        own = self.goldcall
        if own.grow and not (own.workspace or own.recipe or own.reset or own.sandbox):
            raise ValueError('"grow" writes to the server, so give it "workspace" or "reset" too')
        return self


class Server(Record):
    name: str
    entry: ServerEntry
    folder: Path
    reset_folder: Path | None = None
    """That of the file which gives `reset`, where it is not `folder`."""
    builtin: bool = False
    instructions: str = ""
    """What it says of its own use. Known once it has been crawled."""
    takes_paths: bool = False
    """Whether a tool is told which file to work on. Known once it has been crawled."""

    @property
    def options(self) -> ServerOptions:
        return self.entry.goldcall

    @property
    def slug(self) -> str:
        """The name in a form that is safe as one part of a path."""
        safe = re.sub(r"[^\w-]", "_", self.name, flags=re.ASCII)[:60]
        return safe if safe == self.name else f"{safe}-{digest(self.name)[:6]}"

    @property
    def root(self) -> str:
        return f"{VIRTUAL_ROOT}/{self.slug}"

    @property
    def transport(self) -> Transport:
        if not self.entry.url:
            return "stdio"
        return "sse" if self.entry.type == "sse" else "http"

    @property
    def has_seed(self) -> bool:
        return bool(self.options.workspace or self.options.recipe)

    @property
    def has_workspace(self) -> bool:
        """A sandbox with no network gets an empty one: its state can be nowhere else."""
        sandbox = self.options.sandbox
        return self.has_seed or bool(sandbox and not sandbox.network)

    @property
    def resettable(self) -> bool:
        return self.has_workspace or bool(self.options.reset)

    @property
    def context(self) -> str:
        default = "The user's files are in ${workspace}." if self.has_seed else ""
        given = self.options.context or (default if self.takes_paths else "")
        given = given.replace("${workspace}", self.root)
        # With no arguments, which may be a password.
        made = ", ".join(self.options.setup_tools)
        ready = made and (
            f"The {self.name} server is set up for this session. These calls have been made "
            f"already, and need not be repeated: {made}."
        )
        return "\n".join(filter(None, (given, ready)))

    @property
    def full_context(self) -> str:
        """What models are told of it in a new item."""
        own = self.instructions and f"The {self.name} server's instructions:\n{self.instructions}"
        return "\n".join(filter(None, (self.context, own)))


class Tool(Record):
    server: str
    name: str
    description: str = ""
    input_schema: Json
    read_only: bool | None = None
    """None where neither the server nor the user says."""
    runnable: bool = False
    repeatable: bool = False
    """Whether running it again is harmless: it only reads, or the server is reset each time."""

    @property
    def id(self) -> str:
        return f"{self.server}/{self.name}"

    @cached_property
    def digest(self) -> str:
        return digest(self.name, self.description, self.input_schema)

    @cached_property
    def schema_text(self) -> str:
        return json.dumps(self.input_schema)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copied = super().model_copy(update=update, deep=deep)
        for cached in ("digest", "schema_text"):
            vars(copied).pop(cached, None)
        return copied

    @property
    def parameters(self) -> Json:
        properties = self.input_schema.get("properties")
        return properties if isinstance(properties, dict) else {}

    @property
    def required(self) -> list[str]:
        required = self.input_schema.get("required")
        return required if isinstance(required, list) else []


Tools = dict[str, Tool]


class Trial(Record):
    """What a real call to one tool showed. None is "not measured"."""

    works: bool
    detail: str = ""
    writes: bool | None = None
    repeats: bool | None = None


class CrawledServer(Record):
    name: str
    status: Literal["ok", "failed", "skipped"]
    detail: str = ""
    transport: Transport
    version: str = ""
    domain: str = ""
    licence: str = ""
    builtin: bool = False
    clock: Literal["frozen", "real"] = "real"
    isolation: Literal["proved", "untested", "leaks", "none"] = "none"
    reached: Reached = "has_tools"
    reason: str = ""
    """Why it went no further down the funnel, in a word that can be counted."""
    package: str = ""
    fork_of: str = ""
    sandboxed: bool = False
    tools: list[Tool] = []
    trials: dict[str, Trial] | None = None
    held_back: dict[str, HeldBack] = Field(default={}, exclude=True)
    """Why each tool that may not run may not, by its name. No release holds this."""

    @property
    def failure(self) -> InfrastructureFailure:
        """Why nothing can be run on it."""
        if self.reason == NEEDS_PROGRAM:
            return MissingProgram(f"{self.name} cannot start: {self.detail}")
        return InfrastructureFailure(f"{self.name} is down: {self.detail}")

    @property
    def tools_called(self) -> int | None:
        return None if self.trials is None else sum(each.works for each in self.trials.values())


class Growth(Record):
    """What a world's program added to one server: as files, or else as calls to make again."""

    server: str
    files: str = ""
    """A zip archive in base64, of what differs from the seed."""
    calls: str = ""
    """As JSON, each with its result."""


class World(Record):
    """The clock and the workspace that an execution meets."""

    now: datetime
    timezone: str
    thinned: bool = False
    """The second workspace: a third of each database's rows are gone."""
    grown: str = Field(default="", exclude_if=lambda id_: not id_)
    """The digest of `growths`."""
    growths: tuple[Growth, ...] = Field(default=(), exclude=True, repr=False)

    def with_growths(self, growths: tuple[Growth, ...]) -> "World":
        grown = digest(growths)[:16] if growths else ""
        return self.model_copy(update={"grown": grown, "growths": growths})

    def growth(self, server: str) -> Growth:
        return next((g for g in self.growths if g.server == server), Growth(server=server))


class Result(Record):
    text: str
    is_error: bool
    changed: bool = False
    frozen: bool = False
    real_clock: bool = False
    """Whether the text seems to show the machine's own time."""


class Run(Record):
    results: list[Result]
    state: str
