"""Speaks MCP by hand, and keeps a note per file. `--tickets` adds tools that give random values."""

import json
import os
import sys


def read_note(name):
    with open(name) as file:
        return file.read()


def write_note(name, text):
    with open(name, "w") as file:
        file.write(text)
    return f"Saved {name}"


def append_line(name, line):
    return write_note(name, f"{read_note(name)}\n{line}")


def delete_note(name):
    os.remove(name)
    return f"Deleted {name}"


def open_ticket(title):
    write_note(ticket := os.urandom(16).hex(), title)
    return f"Opened {ticket}"


READS = {"list_notes": lambda: json.dumps(sorted(os.listdir())), "read_note": read_note}
WRITES = {"write_note": write_note, "append_line": append_line, "delete_note": delete_note}
if "--tickets" in sys.argv:
    READS["roll_dice"] = lambda: os.urandom(4).hex()
    WRITES["open_ticket"] = open_ticket
TOOLS = READS | WRITES


def card(name):
    code = TOOLS[name].__code__
    names = code.co_varnames[: code.co_argcount]
    properties = {each: {"type": "string"} for each in names}
    return {
        "name": name,
        "description": f"{name.replace('_', ' ').capitalize()}.",
        "inputSchema": {"type": "object", "properties": properties, "required": names},
        "annotations": {"readOnlyHint": name in READS},
    }


def called(name, arguments):
    if "/" in str(arguments.get("name")):
        return "Error: a name holds no slash", True
    try:
        return TOOLS[name](**arguments), False
    except OSError:
        return "Error: there is no such note", True
    except (TypeError, KeyError):
        return "Error: wrong arguments", True


for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    params, answer = request.get("params") or {}, {"error": {"code": -32601, "message": "No"}}
    if request["method"] == "initialize":
        info = {"serverInfo": {"name": "desk", "version": "1"}, "capabilities": {}}
        answer = {"result": {"protocolVersion": params["protocolVersion"], **info}}
    elif request["method"] == "tools/list":
        answer = {"result": {"tools": [card(name) for name in TOOLS]}}
    elif request["method"] == "tools/call":
        text, failed = called(params["name"], params.get("arguments") or {})
        answer = {"result": {"content": [{"type": "text", "text": text}], "isError": failed}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
