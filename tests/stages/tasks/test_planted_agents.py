import runpy
from pathlib import Path

from doubles.task_script import append, on_desk, read, write

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "planted_agents.py"))


async def test_only_the_reference_and_other_valid_paths_pass(shop, tasks):
    paths = [[write("log", "Opened\nFax 4101")], [read("log"), append("log", "Fax 4100")]]
    other = tasks["conversion"].model_copy(update={"alternatives": list(map(on_desk, paths))})
    chosen = [other, tasks["lookup"], tasks["policy"], tasks["change_of_mind"]]
    damage = {"desk": on_desk([("delete_note", {"name": "Hilde"})])}
    verdicts = await BENCHMARK["planted"](chosen, shop.servers, damage)
    counted = BENCHMARK["counted"](verdicts)
    assert {agent: each[:2] for agent, each in counted.items()} == {
        "reference": (4, 0),
        "idle": (1, 3),
        "idle, with no answer": (0, 4),
        "half-done": (1, 3),
        "half-done, with no answer": (0, 4),
        "duplicate-write": (0, 3),
        "extra-damage": (0, 4),
        "alternative, with other tools": (1, 0),
        "alternative, with the same tools in order": (0, 1),
    }
