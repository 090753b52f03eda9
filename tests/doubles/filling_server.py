"""Saves as many MiB as a file says, and gives a failure as plain text: `filling_server.py FILE`."""

import json
import sys
from pathlib import Path


def save():
    try:
        Path("saved").write_bytes(b"x" * 2**20 * int(Path(sys.argv[1]).read_text()))
    except OSError:
        return "Error: that cannot be saved"
    return "Saved."


for line in sys.stdin:
    request = json.loads(line)
    answer = {"error": {"code": -32601, "message": "No"}}
    if request["method"] == "initialize":
        info = {"serverInfo": {"name": "filler", "version": "1"}, "capabilities": {}}
        answer = {"result": {"protocolVersion": request["params"]["protocolVersion"], **info}}
    elif request["method"] == "tools/list":
        answer = {"result": {"tools": [{"name": "save", "inputSchema": {"type": "object"}}]}}
    elif request["method"] == "tools/call":
        answer = {"result": {"content": [{"type": "text", "text": save()}]}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
