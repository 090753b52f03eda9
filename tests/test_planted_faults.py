import json
import sys
from pathlib import Path

import pytest
from doubles.batch import serve, waiting

from goldcall.schemas.errors import InputError

sys.path.insert(0, str(Path(__file__).parent.parent / "benchmarks"))

import planted_faults
from faults.checking import check
from faults.planting import OPERATORS, candidates, plant
from faults.samples import read_samples

COUNT = "SELECT COUNT(*) FROM customers WHERE city = "


def samples(folder, servers, *items, **options):
    rows = [
        {"id": str(n), "request": request, "server": "sqlite", **more}
        | {"gold": [{"tool": "read_query", "arguments": {"query": query}}]}
        for n, (request, query, more) in enumerate(items)
    ]
    (path := folder / "items.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return read_samples(path, servers, **options)


async def test_faults_are_seeded_and_differ_from_their_item(servers, tmp_path):
    (item,) = samples(tmp_path, servers, ("How many customers in Oslo?", f"{COUNT}'Oslo'", {}))
    for kind in OPERATORS:
        first, again = (candidates(kind, [item], servers.tools, seed=1) for _ in range(2))
        assert first == again
    planted = await plant([item], servers, total=6, seed=1)
    assert len({each.fault for each in planted}) >= 6
    assert all((each.request, each.calls) != (item.request, item.calls) for each in planted)
    (empty,) = [each for each in planted if each.fault == "empty result"]
    assert (await check(empty, servers)).first == "effect"
    assert not (await check(item, servers)).stops


def test_a_file_of_faults_must_say_what_each_is(servers, tmp_path):
    with pytest.raises(InputError, match="add `fault`"):
        samples(tmp_path, servers, ("How many?", f"{COUNT}'Oslo'", {}), faulty=True)


async def test_the_judge_gets_through_batch_files_what_is_not_stopped_for_certain(
    servers, tmp_path
):
    faults = samples(
        tmp_path,
        servers,
        ("How many customers in Oslo?", f"{COUNT}'Bergen'", {"fault": "entity"}),
        ("How many customers in Oslo pay late?", f"{COUNT}'Oslo'", {"fault": "dropped"}),
        faulty=True,
    )
    findings = [await check(each, servers) for each in faults]
    asked = planted_faults.options(["--judge", "openai/judge", "--batch", str(tmp_path / "out")])
    assert "1 rulings" in await planted_faults.add_judge(findings, [], servers.tools, asked)
    serve(asked.batch, waiting(asked.batch), lambda body: {"reason": "late", "correct": False})
    table = await planted_faults.add_judge(findings, [], servers.tools, asked)
    assert "| **All faults** | 1 of 2 (50.0%) | 2 of 2 (100.0%) |" in table
