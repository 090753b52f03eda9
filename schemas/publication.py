"""What a repository on the Hub holds, and what publishing did to it."""

from typing import Literal

from goldcall.schemas.records import Json, Record


class Revision(Record):
    commit: str
    private: bool
    files: dict[str, str]
    """Each file's id: the SHA-256 of a large file, or git's hash of a small one."""
    manifest: Json | None
    """None where the revision holds no release."""


class Publication(Record):
    repo: str
    version: str
    url: str
    status: Literal["published", "unchanged", "dry_run"]
    private: bool
    uploaded: list[str] = []
    """The files that differed from those on the Hub. A dry run lists those that it would send."""
    deleted: list[str] = []
    kept: list[str] = []
    """Files that someone else put beside the releases."""
    holds: dict[str, str] = {}
    """What is private in the release, by the name that `include` takes."""
