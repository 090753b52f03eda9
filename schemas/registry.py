"""What an MCP Registry says of a server: the parts of its API and `server.json` that we read."""

from typing import Any, Literal

from pydantic import AliasPath, AwareDatetime, BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from goldcall.schemas.records import Record

NAME_PATTERN = r"^[a-zA-Z0-9.-]+/[a-zA-Z0-9._-]+$"
MAX_NAME_LENGTH = 200
OFFICIAL = "io.modelcontextprotocol.registry/official"
INCOMPLETE = "listing_incomplete"


class Published(BaseModel):
    # The format grows, and registries add keys of their own.
    model_config = ConfigDict(
        extra="ignore", frozen=True, alias_generator=to_camel, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {key: value for key, value in given.items() if value is not None}
        return given


class Input(Published):
    """An argument, a header, an environment variable, or a variable inside one of those."""

    type: str = ""
    name: str = ""
    value_hint: str = ""
    value: str | None = None
    default: str | None = None
    format: str = "string"
    is_required: bool = False
    is_secret: bool = False
    variables: dict[str, "Input"] = {}


class Connection(Published):
    type: str
    url: str = ""
    headers: list[Input] = []
    variables: dict[str, Input] = {}


class Package(Published):
    """`runtimeHint` and `runtimeArguments` are left unread: an entry does not pick the program."""

    registry_type: str
    registry_base_url: str = ""
    identifier: str
    version: str = ""
    transport: Connection = Connection(type="stdio")
    package_arguments: list[Input] = []
    environment_variables: list[Input] = []


class Described(Published):
    name: str = Field(pattern=NAME_PATTERN, max_length=MAX_NAME_LENGTH)
    description: str = ""
    version: str = Field(max_length=255)
    packages: list[Package] = []
    remotes: list[Connection] = []


class Standing(Published):
    status: Literal["active", "deprecated", "deleted"] = "active"
    status_message: str = ""
    published_at: AwareDatetime | None = None
    is_latest: bool = True


class Entry(Published):
    server: Described
    standing: Standing = Field(default=Standing(), validation_alias=AliasPath("_meta", OFFICIAL))


class Listing(Record):
    url: str
    entries: list[Entry]
    malformed: dict[str, str]
    """What is wrong with each entry that could not be read, by its name."""
    incomplete: str = ""
    """Why the listing stopped before its end."""


class Pin(Record):
    """A name and a version that were checked, so that a package manager reads them as no more."""

    index: Literal["pypi", "npm"]
    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.index}:{self.name}@{self.version}"
