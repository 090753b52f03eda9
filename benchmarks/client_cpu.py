"""Client CPU for one model call, beside inspect-ai and distilabel: `client_cpu.py [CLIENT...]`.

Each client runs in a process of its own and sends the same requests, with real tools, to an
endpoint in another. Imports and the first calls are left out. `client_cpu.py profile` says where
ours goes.
"""

import asyncio
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CALLS, IN_FLIGHT, TOOLS = 640, 64, 8
LATENCY_SECONDS = 0.25
OWN_SHARE_MS = 3
DISTILABEL = "1.5.3"
MODEL, MAX_TOKENS = "m", 4096
CALL = {"name": "get_current_time", "arguments": '{"timezone": "Europe/Oslo"}'}


def serve(descriptor):
    from aiohttp import web

    async def complete(request):
        tools = (await request.json())["tools"]
        assert len(tools) == TOOLS
        await asyncio.sleep(LATENCY_SECONDS * random.uniform(0.5, 1.5))
        function = CALL | {"name": tools[0]["function"]["name"]}
        calls = [{"id": "call1", "type": "function", "function": function}]
        message = {"role": "assistant", "content": "On it.", "tool_calls": calls}
        return web.json_response(
            {
                "id": "1",
                "object": "chat.completion",
                "created": 1,
                "model": MODEL,
                "choices": [{"index": 0, "finish_reason": "tool_calls", "message": message}],
                "usage": {"prompt_tokens": 1000, "completion_tokens": 20, "total_tokens": 1020},
            }
        )

    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    web.run_app(app, sock=socket.socket(fileno=descriptor), print=None)


def requests():
    """The reference release's requests, each with some of its tools."""
    import pyarrow.parquet as pq

    from goldcall.runtime.folders import DATA
    from goldcall.runtime.mounting import Mount
    from goldcall.schemas.servers import Tool

    tools = [
        Tool(
            **{key: row[key] for key in ("server", "name", "description")},
            input_schema=json.loads(row["input_schema"]),
        )
        for row in pq.read_table(DATA / "reference" / "tools.parquet").to_pylist()
    ]
    items = pq.read_table(DATA / "reference" / "routing" / "test.parquet").to_pylist()
    rng = random.Random(0)
    for number in range(IN_FLIGHT + CALLS):
        item, offered = rng.choice(items), rng.sample(tools, TOOLS)
        yield {
            "messages": [
                {"role": "system", "content": f"Call {number}. {item['context']}"},
                {"role": "user", "content": item["request"]},
            ],
            "tools": [tool.model_dump() for tool in offered],
            "functions": Mount(offered).functions,
        }


async def cpu_seconds(send, work):
    """Of all threads, for the calls after the first `IN_FLIGHT`."""

    async def worker(queue):
        for each in queue:
            await send(each)

    for queue in (iter(work[:IN_FLIGHT]), iter(work[IN_FLIGHT:])):
        start = time.process_time()
        await asyncio.gather(*(worker(queue) for _ in range(IN_FLIGHT)))
        # Some clients log after they have answered.
        await asyncio.sleep(0.3)
    return time.process_time() - start


async def ours(work, folder):
    from goldcall.runtime.agent import one_turn
    from goldcall.runtime.ledger import open_ledger
    from goldcall.runtime.models.client import open_models
    from goldcall.runtime.models.messages import ModelRequest
    from goldcall.runtime.process_scope import process_scope
    from goldcall.schemas.config import Config
    from goldcall.schemas.servers import Tool

    name = f"openai/{MODEL}"
    config = Config(
        model=name,
        prices={name: {"input": 1, "output": 4}},
        rates={name: {"requests_per_minute": 1e6, "tokens_per_minute": 1e9}},
        limits={"concurrency": IN_FLIGHT, "spend_usd": 1000},
    )
    for each in work:
        each["tools"] = {tool.id: tool for tool in map(Tool.model_validate, each["tools"])}

    async def send(each):
        question = ModelRequest(role="panel", model=name, messages=each["messages"])
        assert (await one_turn(models, question, each["tools"])).calls

    with process_scope() as scope, open_ledger(Path(tempfile.mkdtemp(dir=folder))) as ledger:
        async with open_models(config, ledger, scope) as models:
            seconds = await cpu_seconds(send, work)
        assert ledger.accounts()[0].calls == len(work)
    return seconds


async def litellm_untuned(work, folder):
    from goldcall.runtime.quiet import turn_off_telemetry

    turn_off_telemetry()
    import litellm

    async def send(each):
        response = await litellm.acompletion(
            model=f"openai/{MODEL}",
            messages=each["messages"],
            tools=each["functions"],
            temperature=0.7,
            max_tokens=MAX_TOKENS,
            timeout=300,
            max_retries=0,
            drop_params=True,
        )
        assert response.choices[0].message.tool_calls

    try:
        return await cpu_seconds(send, work)
    finally:
        await litellm.close_litellm_async_clients()


async def litellm_tuned(work, folder):
    """As we run it, so that our tuning of it does not hide our own share."""
    from goldcall.runtime.collector import rarer_collections
    from goldcall.runtime.models.hosted import unlogged

    with rarer_collections(), unlogged():
        return await litellm_untuned(work, folder)


def inspect_model():
    from inspect_ai.model import GenerateConfig, get_model

    return get_model(
        f"openai-api/local/{MODEL}",
        base_url=os.environ["OPENAI_BASE_URL"],
        api_key="none",
        config=GenerateConfig(max_connections=IN_FLIGHT, temperature=0.7, max_tokens=MAX_TOKENS),
    )


def inspect_inputs(work):
    from inspect_ai.model import ChatMessageSystem, ChatMessageUser
    from inspect_ai.tool import ToolInfo

    return [
        (
            [
                ChatMessageSystem(content=each["messages"][0]["content"]),
                ChatMessageUser(content=each["messages"][1]["content"]),
            ],
            [ToolInfo(**tool["function"]) for tool in each["functions"]],
        )
        for each in work
    ]


async def inspect_model_alone(work, folder):
    model = inspect_model()

    async def send(each):
        assert (await model.generate(*each)).message.tool_calls

    return await cpu_seconds(send, inspect_inputs(work))


async def inspect_with_its_log(work, folder):
    from inspect_ai import Task, eval_async
    from inspect_ai.dataset import Sample
    from inspect_ai.model import get_model
    from inspect_ai.solver import solver

    inputs = inspect_inputs(work)

    @solver
    def one_call():
        async def solve(state, generate):
            state.output = await get_model().generate(state.messages, inputs[state.sample_id][1])
            assert state.output.message.tool_calls
            return state

        return solve

    for ids in (range(IN_FLIGHT), range(IN_FLIGHT, len(work))):
        task = Task([Sample(inputs[id_][0], id=id_) for id_ in ids], solver=one_call())
        start = time.process_time()
        (log,) = await eval_async(task, model=inspect_model(), log_dir=str(folder / "logs"))
        assert log.status == "success", log.error
    return time.process_time() - start


async def distilabel_model_alone(work, folder):
    from distilabel.models import OpenAILLM

    model = OpenAILLM(model=MODEL)
    model.load()

    async def send(each):
        # It has no parameter for tools.
        reply = await model.agenerate(
            input=each["messages"],
            max_new_tokens=MAX_TOKENS,
            temperature=0.7,
            extra_body={"tools": each["functions"]},
        )
        assert reply["generations"][0]

    return await cpu_seconds(send, work)


CLIENTS = {
    client.__name__: client
    for client in (
        ours,
        litellm_tuned,
        litellm_untuned,
        inspect_with_its_log,
        inspect_model_alone,
        distilabel_model_alone,
    )
}


def distilabel_python():
    from uv import find_uv_bin

    from goldcall.runtime.folders import cache_folder

    home = cache_folder("peers") / f"distilabel-{DISTILABEL}"
    python, uv = home / "bin" / "python", find_uv_bin()
    if not (home / "installed").exists():
        subprocess.run([uv, "venv", "-q", "--clear", "--python", sys.executable, home], check=True)
        wanted = [f"distilabel[openai]=={DISTILABEL}", "requests"]
        subprocess.run([uv, "pip", "install", "-q", "--python", python, *wanted], check=True)
        (home / "installed").touch()
    return python


def run_client(name, folder):
    work = json.loads((folder / "requests.json").read_text())
    if name != "profile":
        print(1000 * asyncio.run(CLIENTS[name](work, folder)) / CALLS)
        return
    import cProfile
    import pstats

    asyncio.run(ours(json.loads(json.dumps(work[: IN_FLIGHT + 1])), folder))
    with cProfile.Profile(time.thread_time) as profile:
        asyncio.run(ours(work[: 4 * IN_FLIGHT], folder))
    pstats.Stats(profile, stream=sys.stderr).sort_stats("cumulative").print_stats(70)


def main(names):
    ms = {}
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as port:
        Path(folder, "requests.json").write_text(json.dumps(list(requests())))
        url = f"http://127.0.0.1:{port.getsockname()[1]}/v1"
        env = os.environ | {
            "OPENAI_BASE_URL": url,
            "OPENAI_API_KEY": "none",
            "INSPECT_DISPLAY": "none",
            "PYTHONWARNINGS": "ignore",
        }
        endpoint = subprocess.Popen(
            [sys.executable, __file__, "--serve", str(port.fileno())], pass_fds=[port.fileno()]
        )
        try:
            for name in names:
                python = distilabel_python() if name.startswith("distilabel") else sys.executable
                command = [python, __file__, "--client", name, folder]
                if said := subprocess.check_output(command, env=env, text=True).split():
                    ms[name] = float(said[-1])
                    ratio = f": ours is {ms['ours'] / ms[name]:.2f} of it" if "ours" in ms else ""
                    print(f"{name:24}{ms[name]:6.2f} ms a call{ratio}", flush=True)
        finally:
            endpoint.kill()
            endpoint.wait()
    if {"ours", "litellm_tuned"} <= ms.keys():
        share = ms["ours"] - ms["litellm_tuned"]
        print(f"our own share is {share:.2f} ms: {share / OWN_SHARE_MS:.2f} of the limit")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--serve", descriptor]:
            serve(int(descriptor))
        case ["--client", name, folder]:
            run_client(name, Path(folder))
        case names:
            main(names or CLIENTS)
