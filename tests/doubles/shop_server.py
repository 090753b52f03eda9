"""A small MCP server on the official SDK: `shop_server.py FOLDER [PORT]`."""

import os
import sys
import uuid
from pathlib import Path

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

folder = Path(sys.argv[1])
server = MCPServer("shop", version="1.0")
reads = ToolAnnotations(read_only_hint=True)
PRICES = {"kettle": 40, "teapot": 25, "mug": 8}
notes = folder / "notes.txt"


@server.tool(annotations=reads)
def price_of(product: str) -> str:
    """The price of one product."""
    return f"{PRICES[product]} EUR" if product in PRICES else '{"error": "not found"}'


@server.tool(annotations=reads)
def list_notes() -> str:
    """Every note."""
    return notes.read_text() if notes.exists() else ""


@server.tool(annotations=reads)
def ticket(product: str) -> str:
    """A price with a fresh id."""
    return f"{uuid.uuid4()}: {PRICES.get(product)}"


@server.tool(annotations=reads)
def setting(name: str) -> str:
    """One variable of the server's environment."""
    return os.environ.get(name, "unset")


@server.tool()
def add_note(text: str) -> str:
    """Keep a note."""
    with notes.open("a") as file:
        file.write(text + "\n")
    return "Noted."


@server.tool()
def make_folder(name: str) -> str:
    """Make a folder, and refuse one that exists."""
    (folder / name).mkdir()
    return f"Made {folder / name}"


if len(sys.argv) > 2:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2]))
else:
    server.run()
