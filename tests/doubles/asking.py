"""Short ways to open models, and to put a question to them."""

from contextlib import asynccontextmanager

from goldcall.runtime.agent import run_agent
from goldcall.runtime.ledger import open_ledger
from goldcall.runtime.models.client import open_models
from goldcall.runtime.models.messages import ModelRequest
from goldcall.runtime.mounting import Mount
from goldcall.runtime.process_scope import process_scope
from goldcall.schemas.config import Config
from goldcall.schemas.servers import Tool

MEMBERS = {"city": {"type": "string"}, "unit": {"type": "string"}}
SCHEMA = {"type": "object", "properties": MEMBERS, "required": ["city"]}
MOUNT = Mount([Tool(server="sky", name="weather", description="Now.", input_schema=SCHEMA)])


@asynccontextmanager
async def opened(model, folder=None, **settings):
    config = Config(model=model, **settings)
    with process_scope() as scope, open_ledger(folder) as ledger:
        async with open_models(config, ledger, scope, batch=folder) as models:
            yield models, ledger


def question(model, text="Oslo?", role="eval", **fields):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": text}]
    return ModelRequest(role=role, model=model, messages=messages, temperature=0, **fields)


async def ask(model, folder=None, *, text="Oslo?", tools=(), **settings):
    async with opened(model, folder, **settings) as (models, _):
        return await models.ask(question(model, text, tools=list(tools)))


async def converse(model, folder=None, turns=2, **settings):
    """The loop of repair rounds and of tasks: a call, its result, and the reply to that."""

    async def respond(turn):
        return ["rain"] if turn.calls else None

    async with opened(model, folder, **settings) as (models, _):
        return await run_agent(models, question(model), MOUNT, respond, turns)
