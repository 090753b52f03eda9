"""Speaks MCP by hand over stdio. A tool's name says what it does."""

import json
import sys
from pathlib import Path


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    params = request.get("params") or {}
    if request["method"] == "initialize":
        offered, info = params["capabilities"], {"name": "loud", "version": "1"}
        result = {"protocolVersion": params["protocolVersion"], "capabilities": {}}
        send(id=request["id"], result=result | {"serverInfo": info})
        continue
    if request["method"] != "tools/call":
        send(id=request["id"], error={"code": -32601, "message": "Method not found"})
        continue
    if params["name"] == "flood":
        for megabytes in range(100):
            Path("sent").write_text(str(megabytes))
            print("x" * 2**20, end="", flush=True)
    if params["name"] == "shout":
        for _ in range(50):
            print("x" * 2**20, file=sys.stderr)
        sys.exit("last words")
    text = "cut \ud83d"
    if params["name"] == "repeat":
        text = "x" * params["arguments"]["times"]
    if params["name"] == "ask":
        send(id="asked", **params["arguments"])
        text = json.dumps({"offered": offered, "reply": json.loads(next(sys.stdin))})
    send(id=request["id"], result={"content": [{"type": "text", "text": text}]})
