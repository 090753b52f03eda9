"""Loaded by Python servers whose clock is frozen.

libfaketime 0.9.10 breaks the absolute sleep that `time.sleep` uses since Python 3.11.
"""

import select
import time


def _sleep(seconds: float) -> None:
    select.select([], [], [], seconds)


setattr(time, "sleep", _sleep)  # noqa: B010
