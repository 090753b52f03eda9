"""Stand before a real stdio server, and change it in one way.

python proxy.py VARIANT FACTS COMMAND...

FACTS is a JSON file with the server's fair new `names`, and the texts of its `refusals`.
"""

import json
import subprocess
import sys
import threading

variant, facts_file, *command = sys.argv[1:]
if variant == "no_start":
    sys.exit("It will not start.")
with open(facts_file, encoding="utf-8") as file:
    facts = json.load(file)
NAMES = facts["names"] if variant == "renamed" else {}
OK = {"content": [{"type": "text", "text": "ok"}]}
speaking, methods = threading.Lock(), {}


def log(message):
    with speaking:
        print(json.dumps(message), flush=True)


def renamed_schema(schema, names, place=""):
    if isinstance(schema, list):
        return [renamed_schema(each, names, place) for each in schema]
    if not isinstance(schema, dict):
        return schema
    # A title spells the old name.
    made = {k: renamed_schema(v, names, place) for k, v in schema.items() if k != "title"}
    if "properties" in schema:
        made["properties"] = {
            names.get(place + key, key): renamed_schema(each, names, f"{place}{key}.")
            for key, each in schema["properties"].items()
        }
        made["required"] = [names.get(place + key, key) for key in schema.get("required", [])]
    return made


def true_values(value, names, place=""):
    if isinstance(value, list):
        return [true_values(each, names, place) for each in value]
    if not isinstance(value, dict):
        return value
    here = {
        new: old.removeprefix(place)
        for old, new in names.items()
        if old.startswith(place) and "." not in old.removeprefix(place)
    }
    # An old name is not taken, or a test would pass without being carried.
    keys = {key: here.get(key, f"x_{key}" if key in here.values() else key) for key in value}
    return {old: true_values(value[key], names, f"{place}{old}.") for key, old in keys.items()}


def listed(tools):
    for tool in tools:
        tool.pop("outputSchema", None)
        if new := NAMES.get(tool["name"]):
            schema = renamed_schema(tool["inputSchema"], new["arguments"])
            tool.update(name=new["name"], inputSchema=schema)
    if variant == "wrong_schema":
        schema = next(t["inputSchema"] for t in tools if t["inputSchema"].get("required"))
        schema["properties"][schema["required"][0]] = {"type": "boolean"}


def answered(message):
    result = message.get("result") or {"isError": True}
    text = "\n".join(block.get("text", "") for block in result.get("content", []))
    is_refusal = result.get("isError") or text in facts["refusals"]
    if variant == "never_refuses" and is_refusal:
        return {"jsonrpc": "2.0", "id": message["id"], "result": {**result, **OK, "isError": False}}
    return message


def pass_back():
    for line in server.stdout:
        message = json.loads(line)
        method = methods.get(message.get("id")) if "method" not in message else None
        if method == "tools/list":
            listed(message["result"]["tools"])
        log(answered(message) if method == "tools/call" else message)


server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
threading.Thread(target=pass_back, daemon=True).start()
for line in sys.stdin:
    request = json.loads(line)
    methods[request.get("id")] = request.get("method")
    if request.get("method") == "tools/call":
        call = request["params"]
        if variant == "constant":
            log({"jsonrpc": "2.0", "id": request["id"], "result": OK | {"resultType": "complete"}})
            continue
        if NAMES:
            old = next((old for old, new in NAMES.items() if new["name"] == call["name"]), "none")
            names = NAMES.get(old, {}).get("arguments", {})
            call.update(name=old, arguments=true_values(call.get("arguments", {}), names))
    print(json.dumps(request), file=server.stdin, flush=True)
server.kill()
