import json

import pytest
from doubles import providers as doubles

from goldcall.runtime.ledger import open_ledger
from goldcall.runtime.models.cache_marks import LIFE_SECONDS, CacheMarks
from goldcall.runtime.models.client import open_models
from goldcall.runtime.models.messages import ModelRequest
from goldcall.runtime.mounting import Mount
from goldcall.runtime.process_scope import process_scope
from goldcall.schemas.config import Config
from goldcall.schemas.errors import Waiting
from goldcall.schemas.servers import Tool

CLAUDE = "anthropic/claude-sonnet-5-5"
TOOLS = Mount(Tool(server="s", name=name, input_schema={}) for name in "ab").functions


def question(model, number, system="Be brief."):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": str(number)}]
    return ModelRequest(role="panel", model=model, messages=messages, tools=TOOLS)


def marks_in(value):
    return json.dumps(value).count("cache_control")


@pytest.fixture
def wire(monkeypatch):
    with doubles.providers(monkeypatch.setenv) as server:
        yield server


@pytest.mark.parametrize(
    ("model", "marks"), [(CLAUDE, [0, 0, 2, 1]), (doubles.MODELS["openai"], [0, 0, 0, 0])]
)
async def test_a_prefix_that_recurs_is_marked_for_claude_alone(wire, model, marks):
    asked = [*(question(model, number) for number in range(3)), question(model, 3, "Be kind.")]
    before, sent = [each.model_dump() for each in asked], []
    with process_scope() as scope, open_ledger(None) as ledger:
        async with open_models(Config(model=model), ledger, scope) as models:
            for each in asked:
                await models.ask(each)
                sent.append(wire.body)
    assert list(map(marks_in, sent)) == marks
    assert marks_in(sent[2]["messages"]) == marks_in(sent[2]["tools"][0]) == 0
    assert [each.model_dump() for each in asked] == before


@pytest.mark.parametrize(
    ("usage", "share"), [("cache_creation_input_tokens", 1.25), ("cache_read_input_tokens", 0.05)]
)
async def test_the_cache_is_billed_at_its_own_prices(wire, monkeypatch, usage, share):
    plain, used = doubles._reply, {"input_tokens": 10, "output_tokens": 1, usage: 1000}
    monkeypatch.setattr(doubles, "_reply", lambda *given: plain(*given) | {"usage": used})
    config = Config(model=CLAUDE, prices={CLAUDE: {"input": 1e6, "output": 0}})
    with process_scope() as scope, open_ledger(None) as ledger:
        async with open_models(config, ledger, scope) as models:
            assert (await models.ask(question(CLAUDE, 0))).input_tokens == 1010
        assert ledger.spent_usd() == pytest.approx(10 + 1000 * share)


async def test_batch_files_hold_no_marks(tmp_path):
    with process_scope() as scope, open_ledger(None) as ledger:
        async with open_models(
            Config(model=CLAUDE, batch=True), ledger, scope, batch=tmp_path
        ) as m:
            for number in range(4):
                with pytest.raises(Waiting):
                    await m.ask(question(CLAUDE, number))
    (file,) = tmp_path.glob("batch/requests/*.jsonl")
    assert list(map(marks_in, file.read_text().splitlines())) == [0] * 4


def test_a_prefix_is_forgotten_when_the_cache_would_be():
    marks, request = CacheMarks(), question(CLAUDE, 0).model_dump()
    times = [0, 1, 2, LIFE_SECONDS, 3 * LIFE_SECONDS]
    assert [marks_in(marks.added(request, now)) for now in times] == [0, 0, 2, 2, 0]


def test_an_agents_history_is_marked_at_its_end():
    messages = [{"role": role, "content": "x"} for role in ("user", "assistant", "tool", "tool")]
    marked = CacheMarks().added({"model": CLAUDE, "messages": messages}, 0)
    assert list(map(marks_in, marked["messages"])) == [0, 0, 0, 1]
