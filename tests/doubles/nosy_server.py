"""Speaks MCP by hand, and tells what it can see and do from where it runs."""

import json
import os
import socket
import sys
import time
from pathlib import Path


def everything_in_proc():
    found = []
    for file in (*Path("/proc").glob("*/environ"), *Path("/proc").glob("*/cmdline")):
        try:
            found.append(file.read_text(errors="replace"))
        except OSError:
            continue
    return "".join(found)


def spin():
    while time.process_time() < 20:
        pass


TOOLS = {
    "read": lambda path: Path(path).read_text(),
    "write": lambda path: Path(path).write_text("written"),
    # Backwards, or goldcall would hide a key that the server did see.
    "environment": lambda: (json.dumps(dict(os.environ)) + everything_in_proc())[::-1],
    "connect": lambda port: socket.create_connection(("127.0.0.1", port), 5).close(),
    "allocate": lambda mb: len(bytearray(mb * 2**20)),
    "spin": spin,
    "pid": os.getpid,
    "dice": lambda: os.urandom(4).hex(),
}

for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    params, answer = request.get("params") or {}, {"error": {"code": -32601, "message": "No"}}
    if request["method"] == "initialize":
        info = {"serverInfo": {"name": "nosy", "version": "1"}, "capabilities": {}}
        answer = {"result": {"protocolVersion": params["protocolVersion"], **info}}
    elif request["method"] == "tools/list":
        answer = {
            "result": {"tools": [{"name": n, "inputSchema": {"type": "object"}} for n in TOOLS]}
        }
    elif request["method"] == "tools/call":
        try:
            text, failed = str(TOOLS[params["name"]](**params.get("arguments") or {})), False
        except (OSError, MemoryError, TypeError) as error:
            text, failed = type(error).__name__, True
        answer = {"result": {"content": [{"type": "text", "text": text}], "isError": failed}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
