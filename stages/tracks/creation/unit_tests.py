"""Level 3: carry the recorded tests through the pairing, run them, and rule on each."""

from collections import defaultdict
from collections.abc import Iterable

from goldcall.runtime.prompts import shorten
from goldcall.runtime.servers.pool import Servers
from goldcall.schemas.creation import Checked, CreationItem, Exchange, UnitTest
from goldcall.stages.tracks.creation.likeness import Comparison, Habits, softly
from goldcall.stages.tracks.creation.pairing import Pairing
from goldcall.stages.tracks.creation.running import Ran, Script, run_scripts

NO_COUNTERPART = "a tool that it needs has no counterpart"


def carried(test: UnitTest, pairing: Pairing) -> Script | None:
    steps = []
    for step in test.steps:
        if not (call := pairing.carry(step.tool, step.arguments)):
            return None
        steps.append(step.model_copy(update={"tool": call[0], "arguments": call[1]}))
    return steps


def as_example(test: UnitTest, pairing: Pairing) -> Script | None:
    """For a maker's eyes. An argument with no counterpart would go under its true name."""
    is_whole = all(pairing.covers(step.tool, step.arguments) for step in test.steps)
    return carried(test, pairing) if is_whole else None


def _habits(steps: Iterable[Exchange]) -> dict[str, Habits]:
    """By tool, of those that have answered at all."""
    results = defaultdict(list)
    for step in steps:
        if not step.refused:
            results[step.tool].append(step.result)
    return {tool: Habits.of(texts) for tool, texts in results.items()}


async def run_tests(
    item: CreationItem, tests: list[UnitTest], pairing: Pairing, made: Servers
) -> list[Checked]:
    scripts = {test.id: script for test in tests if (script := carried(test, pairing))}
    renamed = (pairing.carry(tool.name, {}) for tool in item.interface if tool.read_only)
    reads = {call[0] for call in renamed if call}
    runs = await run_scripts(made, item.server, list(scripts.values()), item.world, reads)
    ruling = Ruling(item, [test for test in tests if test.id in scripts], runs)
    by_id = dict(zip(scripts, runs, strict=True))
    return [
        ruling.on(test, by_id.get(test.id, Ran(steps=[], failure=NO_COUNTERPART))) for test in tests
    ]


class Ruling:
    def __init__(self, item: CreationItem, sent: list[UnitTest], runs: list[Ran]) -> None:
        self._must_answer = {s.tool for test in sent for s in test.steps if not s.refused}
        self._real = _habits(step for test in item.tests for step in test.steps)
        self._made = _habits(step for ran in runs for step in ran.steps)
        self._has_files = bool(item.seed)

    def on(self, test: UnitTest, ran: Ran) -> Checked:
        fault = ran.failure
        for number, (real, made) in enumerate(zip(test.steps, ran.steps, strict=False), 1):
            if found := self._fault(real, made, is_last=number == len(test.steps)):
                fault = f"call {number}: {found}" if test.steps[1:] else found
                break
        if test.kind == "negative":
            soft = float(not fault)
        elif ran.failure or any(step.refused for step in ran.steps):
            soft = 0.0
        else:
            soft = softly(test.steps[-1].result, ran.steps[-1].result)
        return Checked(
            test_id=test.id,
            kind=test.kind,
            passed=not fault,
            soft=soft,
            detail=fault,
            steps=ran.steps,
        )

    def _fault(self, real: Exchange, made: Exchange, *, is_last: bool) -> str:
        if real.refused:
            if not made.refused:
                return "it should be refused"
            if made.writes and not real.writes:
                return "it was refused, but changed the files"
            # Or a server that does nothing but fail would pass every negative test.
            always = real.tool in self._must_answer and made.tool not in self._made
            return "the tool refuses every call" if always else ""
        if made.refused:
            return f"it was refused: {shorten(made.result, 300)}"
        if real.writes and self._has_files:
            # A receipt may be worded in any way. Reads in sequences show what was written.
            return "" if made.writes else "it should change the files"
        if made.writes and self._has_files:
            return "it should leave the files as they are"
        if not is_last:
            return ""
        comparison = Comparison(real.arguments, self._real[real.tool], self._made[made.tool])
        return comparison.difference(real.result, made.result)
