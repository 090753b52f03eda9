"""An MCP server of lookups that starts in milliseconds: `server.py [TOPIC...]`.

STORE ends its tools' and products' names, and tells it from other stores.
With STORE_EXTRA_TOOLS set, it lists so many more, which may not run.
"""

import json
import os
import sys
import zlib

# What each tool gives, how it is described, and how a user asks for it.
TOPICS = {
    "price": ("Retail cost in euros, tax included.", "How much is the {}?"),
    "discount": ("Current rebate for club members.", "What comes off the {}?"),
    "weight": ("Mass in grams, without packaging.", "How heavy is the {}?"),
    "height": ("Upright size in millimetres.", "How tall is the {}?"),
    "shelf": ("Place in the warehouse.", "Where do we keep the {}?"),
    "supplier": ("Account number of its maker.", "Who sends us the {}?"),
    "colour": ("Paint code from the catalogue.", "What shade is the {}?"),
    "barcode": ("Digits printed on its label.", "What do I scan for the {}?"),
}
ENDING, STORE = "ex", os.environ.get("STORE", "")
PRODUCT = {"type": "string", "description": "The product's name, as the catalogue spells it."}
SCHEMA = {"type": "object", "properties": {"product": PRODUCT}, "required": ["product"]}


def reply(method, parameters):
    if method == "initialize":
        return {
            "protocolVersion": parameters["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "store", "version": "1"},
        }
    if method == "tools/list":
        shared = {"inputSchema": SCHEMA, "annotations": {"readOnlyHint": True}}
        topics = sys.argv[1:] or TOPICS
        tools = [{"name": f"{t}_of{STORE}", "description": TOPICS[t][0], **shared} for t in topics]
        for n in range(int(os.environ.get("STORE_EXTRA_TOOLS", 0))):
            about = f"Files form {n} with the head office, which answers within a working day. " * 4
            tools.append({"name": f"file_form_{n}", "description": about, "inputSchema": SCHEMA})
        return {"tools": tools}
    if method == "tools/call":
        topic, product = parameters["name"], str(parameters["arguments"].get("product"))
        topic, known = topic.partition("_")[0], product.endswith(ENDING + STORE)
        text = f"{topic} {zlib.crc32(f'{topic}{product}'.encode())}" if known else "No such product"
        return {"content": [{"type": "text", "text": text}], "isError": not known}
    return None


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if "id" in message:
            result = reply(message["method"], message.get("params", {}))
            unknown = {"error": {"code": -32601, "message": "Method not found"}}
            body = unknown if result is None else {"result": result}
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **body}), flush=True)
