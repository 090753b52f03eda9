"""An MCP server with one tool, that fails by seed: `counter_server.py TOPIC WORKSPACE FAULTS`.

FAULTS is a folder. While it holds plan.json, that share of the calls fails, each noted in its log.
"""

import json
import os
import random
import sys
import time
from pathlib import Path

topic, workspace, faults = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
GOODS = ["Kettle", "Teapot", "Ladle", "Sieve", "Whisk", "Grater"]
TOOL = {
    "name": "add_order" if topic == "order" else f"{topic}_of",
    "description": f"The {topic}.",
    "inputSchema": {
        "type": "object",
        "properties": {"product": {"type": "string"}},
        "required": ["product"],
    },
    "annotations": {"readOnlyHint": topic != "order"},
}


def fault_for(product):
    if not (faults / "plan.json").exists():
        return None
    plan, log = json.loads((faults / "plan.json").read_text()), faults / "log"
    # Crawl's test write has a random name.
    call = f"{topic}/{product if product in GOODS else 'other'}"
    dice = random.Random(f"{plan['seed']} {call} {log.read_text().count(call)}")
    fault = dice.choice(plan["faults"]) if dice.random() < plan["share"] else None
    fault = "crash" if call in plan["doomed"] else fault
    with log.open("a") as file:
        file.write(f"{call} {fault}\n")
    return fault


def called(product):
    if product in GOODS and topic == "order":
        with (workspace / "orders.txt").open("a") as file:
            file.write(f"{product}\n")
    fault = fault_for(product)
    if fault == "crash":
        os._exit(1)
    if fault == "hang":
        time.sleep(120)
    if fault == "100 MB":
        return "x" * 10**8
    return f"{topic} {GOODS.index(product) + 1}" if product in GOODS else "Error: not found"


def reply(method, parameters):
    if method == "initialize":
        return {
            "protocolVersion": parameters["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": topic, "version": "1"},
        }
    if method == "tools/call":
        return {"content": [{"type": "text", "text": called(parameters["arguments"]["product"])}]}
    return {"tools": [TOOL]} if method == "tools/list" else None


for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        result = reply(message["method"], message.get("params", {}))
        unknown = {"error": {"code": -32601, "message": "Method not found"}}
        body = unknown if result is None else {"result": result}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **body}), flush=True)
