import json
from pathlib import Path

import pytest
from doubles import tracker
from doubles.setups import crawled

from goldcall.schemas.errors import ProtocolError
from goldcall.schemas.items import Call
from goldcall.stages.tracks.tasks.environment import Environment

READ = Call(server="tracker", tool="list_bugs", arguments={"owner": "Ada", "page": 0})
WRITE = Call(server="tracker", tool="file_bugs", arguments={"new": 0})
SOUND = WRITE.with_arguments({"new": [{"owner": "Ada"}]})


async def test_a_trial_is_told_of_a_tools_bug_and_goes_on(tmp_path):
    async with crawled(tracker.servers(tmp_path)) as (ctx, _):
        trial = Environment(ctx.servers, ctx.world)
        acts = [act for call in (READ, WRITE, SOUND, READ) for act in await trial.act([call])]
    assert [act.failed for act in acts] == [True, True, False, True]
    assert "Internal error" in acts[0].result
    assert len(acts[-1].change.added) == 1


async def test_where_state_lies_elsewhere_it_may_be_an_outage(tmp_path):
    listed = json.loads((path := Path(tracker.servers(tmp_path))).read_text())
    listed["mcpServers"]["tracker"]["goldcall"]["reset"] = ["true"]
    path.write_text(json.dumps(listed))
    async with crawled(str(path)) as (ctx, _):
        with pytest.raises(ProtocolError):
            await Environment(ctx.servers, ctx.world).act([READ])
