"""What several commands have in common."""

import argparse
import os
from pathlib import Path

from goldcall.runtime.consent import CONSENT_VARIABLE

DONE, FOUND_FAILURES, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
DEFAULT_CONFIG = Path("goldcall.yaml")


def add_config(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument("-c", "--config", metavar="FILE", help=purpose)


def add_batch(parser: argparse.ArgumentParser) -> None:
    summary = "write model calls as batch files, and go on once their results are there"
    parser.add_argument("--batch", action="store_true", default=None, help=summary)


def add_unsandboxed(parser: argparse.ArgumentParser) -> None:
    summary = "where there is no sandbox, run servers that ask for one with your own rights"
    parser.add_argument("--allow-unsandboxed", action="store_true", help=summary)


def pass_on_consent(arguments: argparse.Namespace) -> None:
    """By the environment, so that worker processes have it too."""
    if getattr(arguments, "allow_unsandboxed", False):
        os.environ[CONSENT_VARIABLE] = "1"


def config_of(arguments: argparse.Namespace) -> Path | None:
    if arguments.config:
        return Path(arguments.config)
    return DEFAULT_CONFIG if DEFAULT_CONFIG.exists() else None


def silence_prefect() -> None:
    """We report failures ourselves; Prefect would add a traceback for each."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
