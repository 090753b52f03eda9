"""A program that waits for its parent to end, then ends what the parent started.

It runs as its own process because a parent that gets SIGKILL can clean up nothing.
"""

import os
import select
import shutil
import signal
import sys
from contextlib import suppress

import psutil


def _kill_marked(variable: str, mark: str) -> None:
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get(variable) == mark:
                # A group's leader takes along the children that cleared their environment.
                if os.getpgid(process.pid) == process.pid:
                    os.killpg(process.pid, signal.SIGKILL)
                else:
                    process.kill()


if __name__ == "__main__":
    variable, mark, scratch = sys.argv[1:]
    sys.stdin.buffer.read()
    _kill_marked(variable, mark)
    # A child that was being started has no mark until it has called exec.
    select.select([], [], [], 0.05)  # time.sleep fails under libfaketime.
    _kill_marked(variable, mark)
    shutil.rmtree(scratch, ignore_errors=True)
