"""The scripted model on loopback: `python -m scripted.endpoint`. It ends when its input closes."""

import asyncio
import socket
import sys
import time

from aiohttp import web
from doubles.endpoint import response_to

from scripted.model import Storekeeper

TOKENS = (100, 20)


class Endpoint:
    def __init__(self):
        self.latency, self.model, self.calls = 0, Storekeeper(0), []

    async def complete(self, request):
        start, body = time.time(), await request.json()
        answer = "Some words." if body["model"] == "peer" else self.model(body)
        status, reply = response_to(body, answer, TOKENS)
        await asyncio.sleep(start + self.latency - time.time())
        self.calls.append((start, time.time(), len(body.get("tools", []))))
        return web.json_response(reply, status=status)

    async def reset(self, request):
        """Gives the start, end and number of tools of each call since the last reset."""
        calls, self.calls = self.calls, []
        asked = await request.json()
        self.latency, self.model = asked["latency"], Storekeeper(asked["seed"])
        return web.json_response(calls)


async def serve():
    endpoint, application = Endpoint(), web.Application()
    application.router.add_post("/v1/chat/completions", endpoint.complete)
    application.router.add_post("/reset", endpoint.reset)
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    listener = socket.create_server(("127.0.0.1", 0))
    await web.SockSite(runner, listener).start()
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    await asyncio.to_thread(sys.stdin.read)
    await runner.cleanup()


if __name__ == "__main__":
    asyncio.run(serve())
