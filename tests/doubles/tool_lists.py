"""MCP servers on loopback that only list tools, exactly as given: one address for each list."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PAGE = 10


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "id" not in message:
            return self._send(202)
        answer = {"error": {"code": -32601, "message": "Method not found"}}
        if message["method"] == "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "lists", "version": "1"}}
            answer = {"result": {"protocolVersion": "2025-06-18", **about}}
        elif message["method"] == "tools/list":
            tools = self.server.lists[int(self.path[1:])]
            start = int((message.get("params") or {}).get("cursor") or 0)
            more = {"nextCursor": str(start + PAGE)} if start + PAGE < len(tools) else {}
            answer = {"result": {"tools": tools[start : start + PAGE], **more}}
        self._send(200, json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}).encode())

    def do_GET(self):
        self._send(405)

    def _send(self, status, payload=b""):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def serving(lists, folder):
    """`lists` has each server's tools by its name. Gives the path of their mcp.json."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.lists = list(lists.values())
        address = f"http://127.0.0.1:{server.server_port}"
        entries = {name: {"url": f"{address}/{number}"} for number, name in enumerate(lists)}
        (path := folder / "mcp.json").write_text(json.dumps({"mcpServers": entries}))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield path
        finally:
            server.shutdown()
