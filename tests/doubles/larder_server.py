"""Speaks MCP by hand, and keeps grain in one file. Made servers are edits of this text."""

import json
import os
import sys


def stock():
    with open("stock.json", encoding="utf-8") as file:
        return json.load(file)


def count_stock(grain_label):
    return {"grain": grain_label, "grams": stock()[grain_label]}


def list_grains(least_grams=0):
    return sorted(grain for grain, grams in stock().items() if grams >= least_grams)


def take_stock(grain_label, gram_amount):
    held = stock()
    if not 0 < gram_amount <= held[grain_label]:
        raise ValueError("that much cannot be taken")
    held[grain_label] -= gram_amount
    with open("stock.json", "w", encoding="utf-8") as file:
        json.dump(held, file)
    return "Taken"


def roll_dice():
    """For `--dice`."""
    return os.urandom(4).hex()


GRAIN = {"grain_label": {"type": "string", "description": "The grain."}}
LEAST = {"least_grams": {"type": "integer", "description": "The smallest stock to list."}}
AMOUNT = {"gram_amount": {"type": "integer", "description": "How many grams to take."}}
TOOLS = {
    "count_stock": (count_stock, "Tell how many grams of a grain are in stock.", GRAIN),
    "list_grains": (list_grains, "List the grains in the larder.", LEAST),
    "take_stock": (take_stock, "Take some grams of a grain out of stock.", GRAIN | AMOUNT),
}
if "--dice" in sys.argv:
    TOOLS["roll_dice"] = (roll_dice, "Roll the dice.", {})


def cards():
    return [
        {
            "name": name,
            "description": description,
            "inputSchema": {
                "type": "object",
                "properties": properties,
                "required": [each for each in properties if each not in LEAST],
            },
            "annotations": {"readOnlyHint": work is not take_stock},
        }
        for name, (work, description, properties) in TOOLS.items()
    ]


def called(name, arguments):
    try:
        return json.dumps(TOOLS[name][0](**arguments), ensure_ascii=False), False
    except (KeyError, TypeError, ValueError):
        return f"{name} refuses this", True


def serve():
    for line in sys.stdin:
        request = json.loads(line)
        if "id" not in request:
            continue
        params, answer = request.get("params") or {}, {"error": {"code": -32601, "message": "No"}}
        if request["method"] == "initialize":
            info = {"serverInfo": {"name": "larder", "version": "1"}, "capabilities": {}}
            answer = {"result": {"protocolVersion": params["protocolVersion"], **info}}
        elif request["method"] == "tools/list":
            answer = {"result": {"tools": cards()}}
        elif request["method"] == "tools/call":
            text, failed = called(params["name"], params.get("arguments") or {})
            answer = {"result": {"content": [{"type": "text", "text": text}], "isError": failed}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)


if __name__ == "__main__":
    serve()
