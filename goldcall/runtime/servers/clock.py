"""Freeze a server's clock with libfaketime, where the machine has it."""

import glob
import sys
from functools import cache
from zoneinfo import ZoneInfo

from goldcall.schemas.servers import Server, World

LIBRARY_PATTERNS = (
    "/usr/lib/*/faketime/libfaketime.so.1",
    "/usr/lib*/faketime/libfaketime.so.1",
    "/usr/lib*/libfaketime/libfaketime.so.1",
    "/usr/local/lib/faketime/libfaketime.so.1",
)


@cache
def faketime_library() -> str | None:
    # macOS strips injected libraries from protected programs, so a freeze there cannot be trusted.
    if sys.platform != "linux":
        return None
    return next((path for pattern in LIBRARY_PATTERNS for path in sorted(glob.glob(pattern))), None)


def can_freeze(server: Server) -> bool:
    return bool(server.entry.command and server.options.clock == "frozen" and faketime_library())


def missing_clock(server: Server) -> str:
    """Empty unless libfaketime is all that keeps this server's clock from being frozen."""
    lacks = server.entry.command and server.options.clock == "frozen" and not faketime_library()
    return "freezing it needs libfaketime, on Linux (apt install faketime)" if lacks else ""


def clock_env(server: Server, world: World) -> dict[str, str]:
    env = {"TZ": world.timezone}
    if can_freeze(server):
        local = world.now.astimezone(ZoneInfo(world.timezone))
        env |= {
            "LD_PRELOAD": str(faketime_library()),
            "FAKETIME": local.strftime("%Y-%m-%d %H:%M:%S"),
            # Event loops time themselves by the monotonic clock, and hang if it stands still.
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            # Or each timed wait ends at once, and a server with threads spins on its locks.
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
            "NO_FAKE_STAT": "1",
            # Its shared memory would be left behind by a server that is killed.
            "FAKETIME_DISABLE_SHM": "1",
        }
    return env
