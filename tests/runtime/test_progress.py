import asyncio
from types import SimpleNamespace

from goldcall.runtime import progress


async def test_the_time_left_follows_the_pace_once_there_is_one(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(progress, "time", clock)
    meter = progress.Meter("verify", 12)
    await meter.count(asyncio.sleep(0))
    assert str(meter) == "verify: 1 of 12 done"
    for _ in range(3):
        await meter.count(asyncio.sleep(0))
    for passed, left in ((20, "40 s"), (300, "10 min")):
        clock.monotonic = lambda passed=passed: passed
        assert str(meter) == f"verify: 4 of 12 done, about {left} left at this pace"


async def test_it_speaks_while_work_is_silent_and_not_after(monkeypatch):
    monkeypatch.setattr(progress, "FIRST_SECONDS", 0)
    lines = []
    with progress.metered("round 1", 2, lines.append):
        await asyncio.sleep(0.01)
    told = len(lines)
    await asyncio.sleep(0.01)
    assert (lines[0], len(lines)) == ("round 1: 0 of 2 done", told)
