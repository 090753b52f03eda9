"""Ties child processes and scratch files to this process, however it ends."""

import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from goldcall.runtime.disk import DiskFull, require_room, writing_in

MARK_VARIABLE = "GOLDCALL_OWNER"


@dataclass(frozen=True)
class ProcessScope:
    scratch: Path
    env: dict[str, str]
    """A process that has this in its environment is ended with the scope."""


@contextmanager
def process_scope() -> Iterator[ProcessScope]:
    mark = uuid.uuid4().hex
    with writing_in():
        scratch = Path(tempfile.gettempdir()).resolve() / f"goldcall-{uuid.uuid4().hex[:12]}"
    program = Path(__file__).with_name("reaper.py")
    # -P keeps this folder, with its secrets.py, from shadowing the standard library.
    command = [sys.executable, "-P", str(program), MARK_VARIABLE, mark, str(scratch)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
        # Only now, so that no kill can leave it behind.
        with writing_in():
            scratch.mkdir(0o700)
        try:
            with writing_in():
                yield ProcessScope(scratch, {MARK_VARIABLE: mark})
        except Exception as error:
            # Servers, llama.cpp and SQLite each fail in a way of their own.
            if not isinstance(error, DiskFull):
                require_room(scratch)
            raise
