"""The command line, derived from the API's signatures. Data goes to stdout, progress to stderr."""

import argparse
import atexit
import gc
import inspect
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import FrameType
from typing import Any, get_args, get_origin

import goldcall
from goldcall.cli import building, evaluating, formats, printing, releases, serving
from goldcall.cli.printing import BAD_INPUT, FOUND_FAILURES, INTERRUPTED
from goldcall.options import Argument, Flag
from goldcall.runtime.collector import rarer_collections
from goldcall.runtime.consent import CONSENT_VARIABLE

DEFAULT_CONFIG = Path("goldcall.yaml")
COMMANDS = building.COMMANDS | releases.COMMANDS | evaluating.COMMANDS
COMMANDS |= serving.COMMANDS | formats.COMMANDS


def _add(parser: argparse.ArgumentParser, name: str, annotation: object, is_required: bool) -> None:
    """A parameter with no `Flag` is for Python alone."""
    if not (flags := [each for each in get_args(annotation) if isinstance(each, Flag)]):
        return
    kind, flag = get_args(annotation)[0], flags[0]
    is_several = any(get_origin(each) is Sequence for each in get_args(kind))
    how: dict[str, Any] = {"help": flag.help, "default": argparse.SUPPRESS}
    if kind is bool:
        how["action"] = "store_true"
    else:
        how |= {"metavar": flag.metavar, "choices": flag.choices}
        how["type"] = int if kind is int else str.lower if flag.choices else str
    if isinstance(flag, Argument):
        needed, optional = ("+", "*") if is_several else (None, "?")
        how["nargs"] = needed if is_required or flag.choices else optional
        how["metavar"] = flag.metavar or name.upper()
        parser.add_argument(name, **how)
    else:
        how |= {"action": "append"} if is_several else {}
        names = [f"--{name.replace('_', '-')}"]
        parser.add_argument(
            *(["-c"] if name == "config" else []), *names, required=is_required, **how
        )


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # It is slow to import.

        print(f"goldcall {version('goldcall')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    about = (goldcall.__doc__ or "").splitlines()[0]
    parser = argparse.ArgumentParser(prog="goldcall", description=about, allow_abbrev=False)
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (function, _, more) in COMMANDS.items():
        summary = (function.__doc__ or "").splitlines()[0].removesuffix(".")
        summary = summary[0].lower() + summary[1:]
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(command=name)
        for parameter, annotation in more.items():
            _add(command, parameter, annotation, is_required=False)
        for each in inspect.signature(function).parameters.values():
            _add(command, each.name, each.annotation, is_required=each.default is each.empty)
    return parser


def _dispatch(given: dict[str, Any]) -> int:
    function, run, _ = COMMANDS[given.pop("command")]
    if given.pop("allow_unsandboxed", False):
        # By the environment, so that worker processes have it too.
        os.environ[CONSENT_VARIABLE] = "1"
    # We report failures ourselves; Prefect would add a traceback for each.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    # NumPy's idle threads would otherwise spin for longer than a short command works.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    takes = inspect.signature(function).parameters
    if "config" in takes:
        usual = DEFAULT_CONFIG if DEFAULT_CONFIG.exists() else None
        given["config"] = Path(given["config"]) if given.get("config") else usual
    if "progress" in takes:
        given["progress"] = printing.Progress()
    return run(**given)


@contextmanager
def _terminated_as_interrupted() -> Iterator[None]:
    """A scheduler's SIGTERM lets servers end and batch files be saved, as Ctrl-C does."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        own = signal.getsignal(signal.SIGINT)
        (own if callable(own) else signal.default_int_handler)(number, frame)

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            earlier = signal.signal(signal.SIGTERM, interrupt) or signal.SIG_DFL
            stack.callback(signal.signal, signal.SIGTERM, earlier)
        yield


def main(argv: list[str] | None = None) -> int:
    given = vars(_parser().parse_args(argv))
    del given["version"]
    # The last collection would walk every module, only to free what the exit frees anyway.
    atexit.register(gc.freeze)
    try:
        with rarer_collections(), _terminated_as_interrupted():
            return _dispatch(given)
    except goldcall.GoldcallError as error:
        printing.show(f"goldcall: {error}", sys.stderr)
        return BAD_INPUT if isinstance(error, goldcall.InputError) else FOUND_FAILURES
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FOUND_FAILURES
    except OSError as error:
        printing.show(f"goldcall: {error}. Correct that, and run the command again.", sys.stderr)
        return FOUND_FAILURES
    except MemoryError:
        printing.show("goldcall: out of memory. Allow it more, or split the input.", sys.stderr)
        return FOUND_FAILURES
    except BaseException as error:
        # Prefect turns SIGTERM into an exception of its own, and is too slow to import here.
        if type(error).__name__ not in ("KeyboardInterrupt", "TerminationSignal"):
            raise
        printing.show("\nStopped. No answered call is lost: the same command goes on.", sys.stderr)
        return INTERRUPTED
