"""Today's providers on loopback. Each refuses, cuts or bills a request as the real one does.

The rules come from the makers' SDKs, guides and error messages, and share no code with goldcall.
Their model calls the first tool for Oslo, and says "Rain." once it has a result or has no tools.
"""

import json
import re
import secrets
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module

GPT, CLAUDE = "openai/gpt-6.1-sol", "anthropic/claude-sonnet-5-5"
GEMINI, VLLM, OLLAMA = "gemini/gemini-3.5-flash", "hosted_vllm/qwen3", "ollama_chat/qwen3"
NEW_CLAUDE = "anthropic/claude-sonnet-5-6"
ARGUMENTS = {"city": "Oslo"}
ANTHROPIC_FIELDS = {
    *("model", "max_tokens", "messages", "system", "tools", "tool_choice", "thinking"),
    *("output_config", "metadata", "stop_sequences", "temperature", "top_p", "top_k"),
}
RESPONSES_FIELDS = {
    *("model", "input", "instructions", "tools", "tool_choice", "text", "reasoning", "include"),
    *("store", "max_output_tokens", "temperature", "top_p", "service_tier"),
}


class Refused(Exception):
    def __init__(self, message, status=400, kind="invalid_request_error", **more):
        self.status = status
        self.body = {"type": "error", "error": {"type": kind, "message": message, **more}}


def require(holds, message, *rest, **more):
    if not holds:
        raise Refused(message, *rest, **more)


def tokens_in(*parts):
    return len(json.dumps(parts)) // 4


class Services:
    thinks = 50
    """Tokens of reasoning before each reply."""
    context = 8192
    """Of the vLLM server, and the most that Ollama's model can have."""
    usage = None
    refusal = None
    has_responses = True

    def __init__(self):
        self.seen, self.headers, self.refused, self.signed = [], [], [], {}
        self.cut_prompts = 0

    @property
    def bodies(self):
        return [body for _, body in self.seen]

    def answer(self, path, body):
        self.seen.append((path, body))
        routes = {
            "/openai/v1/chat/completions": self.openai_chat,
            "/openai/v1/responses": self.responses,
            "/anthropic/v1/messages": self.anthropic,
            "/gemini/": self.gemini,
            "/vllm/v1/chat/completions": self.vllm,
            "/azure/": lambda body: self.chat(body, 999),
            "/groq/": lambda body: self.chat(body, 999),
            "/api/chat": self.ollama,
            "/v1/chat/completions": self.ollama_as_openai,
        }
        try:
            if self.refusal:
                raise self.refusal
            route = next((route for start, route in routes.items() if path.startswith(start)), None)
            require(route, "Not Found", 404)
            return 200, route(body)
        except Refused as refused:
            self.refused.append(refused.body)
            return refused.status, refused.body

    def sign(self):
        """A call's id, and the signature of the reasoning that led to it."""
        id_ = f"call_{secrets.token_hex(6)}"
        self.signed[id_] = secrets.token_hex(24)
        return id_, self.signed[id_]

    def spend(self, cap):
        """The output tokens, and whether reasoning took them all."""
        return (cap, True) if cap <= self.thinks else (self.thinks + 10, False)

    def chat(self, body, cap, **reasoning):
        made, is_cut = self.spend(cap)
        message = {"role": "assistant", "content": None if is_cut else "Rain.", **reasoning}
        if body.get("tools") and body["messages"][-1]["role"] != "tool" and not is_cut:
            name = body["tools"][0]["function"]["name"]
            call = {"name": name, "arguments": json.dumps(ARGUMENTS)}
            calls = [{"id": self.sign()[0], "type": "function", "function": call}]
            message |= {"content": None, "tool_calls": calls}
        choice = {"index": 0, "finish_reason": "length" if is_cut else "stop", "message": message}
        usage = {"prompt_tokens": 100, "completion_tokens": made} | (self.usage or {})
        return {"id": "1", "model": body["model"], "choices": [choice], "usage": usage}

    def openai_chat(self, body):
        require(
            not (body.get("tools") and self.has_responses),
            f"Function tools with reasoning_effort are not supported for {body['model']} in "
            "/v1/chat/completions. Please use /v1/responses instead.",
        )
        require(
            "max_tokens" not in body,
            "Unsupported parameter: 'max_tokens' is not supported with this model. Use "
            "'max_completion_tokens' instead.",
        )
        self.no_temperature(body)
        return self.chat(body, body["max_completion_tokens"])

    def no_temperature(self, body):
        message = "Unsupported parameter: 'temperature' is not supported with this model."
        require("temperature" not in body, message)

    def responses(self, body):
        require(self.has_responses, "Not Found", 404)
        require(body.keys() <= RESPONSES_FIELDS, f"Unknown: {body.keys() - RESPONSES_FIELDS}")
        self.no_temperature(body)
        items = body["input"]
        for before, item in zip([{}, *items], items, strict=False):
            if item.get("type") == "function_call":
                signature = self.signed.get(item["call_id"], "none")
                require(before.get("encrypted_content") == signature, "no 'reasoning' item")
        (made, is_cut), (id_, signature) = self.spend(body["max_output_tokens"]), self.sign()
        output = [{"type": "reasoning", "id": f"rs_{id_}", "summary": []}]
        if "reasoning.encrypted_content" in body.get("include", []):
            output[0]["encrypted_content"] = signature
        if body.get("tools") and items[-1].get("type") != "function_call_output":
            tool = body["tools"][0]
            # Unless told otherwise it is strict, and a strict call has every argument.
            forced = [] if tool.get("strict") is False else tool["parameters"]["properties"]
            arguments = json.dumps(dict.fromkeys(forced, "") | ARGUMENTS)
            item = {"type": "function_call", "call_id": id_, "name": tool["name"]}
            item |= {"arguments": arguments}
        else:
            part = {"type": "output_text", "text": "Rain.", "annotations": []}
            item = {"type": "message", "role": "assistant", "content": [part]}
        return {
            "id": "resp_1",
            "object": "response",
            "created_at": 1,
            "model": body["model"],
            "status": "incomplete" if is_cut else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if is_cut else None,
            "output": output if is_cut else [*output, item | {"id": "it_1", "status": "completed"}],
            "usage": {"input_tokens": 100, "output_tokens": made, "total_tokens": 100 + made},
        }

    def anthropic(self, body):
        require(body.keys() <= ANTHROPIC_FIELDS, f"Extra: {body.keys() - ANTHROPIC_FIELDS}")
        require("temperature" not in body, "`temperature` is deprecated for this model.")
        require(all(m["role"] != "system" for m in body["messages"]), 'Unexpected role "system"')
        blocks = []
        for message in body["messages"]:
            blocks = message["content"]
            for use in (block for block in blocks if block["type"] == "tool_use"):
                signature = self.signed.get(use["id"], "none")
                require(blocks[0].get("signature") == signature, "Expected `thinking` first")
        (made, is_cut), (id_, signature) = self.spend(body["max_tokens"]), self.sign()
        content, stop = [{"type": "thinking", "thinking": "", "signature": signature}], "max_tokens"
        if body.get("tools") and blocks[-1]["type"] != "tool_result" and not is_cut:
            name, stop = body["tools"][0]["name"], "tool_use"
            content.append({"type": "tool_use", "id": id_, "name": name, "input": ARGUMENTS})
        elif not is_cut:
            has_shape = "format" in body.get("output_config", {})
            text, stop = '{"request": "Rain?"}' if has_shape else "Rain.", "end_turn"
            content.append({"type": "text", "text": text})
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": content,
            "stop_reason": stop,
            "usage": {"input_tokens": 100, "output_tokens": made} | (self.usage or {}),
        }

    def gemini(self, body):
        parts = [part for content in body["contents"] for part in content["parts"]]
        for part in (part for part in parts if part.keys() & {"functionCall", "function_call"}):
            # The real one also takes a placeholder, and answers worse.
            require(part.get("thoughtSignature") in self.signed.values(), "It lacks its signature.")
        made, is_cut = self.spend(body["generationConfig"]["max_output_tokens"])
        part = {"text": "Rain."}
        if body.get("tools") and not parts[-1].keys() & {"functionResponse", "function_response"}:
            call = {"name": "weather", "args": ARGUMENTS}
            part = {"functionCall": call, "thoughtSignature": self.sign()[1]}
        content = {"role": "model"} | ({} if is_cut else {"parts": [part]})
        usage = {"promptTokenCount": 100, "thoughtsTokenCount": made, "totalTokenCount": 100 + made}
        ending = "MAX_TOKENS" if is_cut else "STOP"
        return {
            "candidates": [{"content": content, "finishReason": ending}],
            "usageMetadata": usage,
        }

    def vllm(self, body):
        room = self.context - tokens_in(body["messages"], body.get("tools"))
        cap = body.get("max_tokens", max(room, 1))
        require(
            cap <= room,
            f"This model's maximum context length is {self.context} tokens. However, you "
            f"requested {cap} output tokens and your prompt contains more than the rest.",
        )
        for message in (message for message in body["messages"] if message.get("tool_calls")):
            require(message.get("reasoning_content") == "Hm.", "It must be passed back.")
        return self.chat(body, cap, reasoning_content="Hm.")

    def ollama(self, body):
        context = min(body["options"].get("num_ctx", 4096), self.context)
        if tokens_in(body["messages"], body.get("tools")) > context:
            if body.get("truncate") is False and body.get("shift") is False:
                refused = Refused("")
                refused.body = {"error": "the input length exceeds the context length"}
                raise refused
            self.cut_prompts += 1
        message = {"role": "assistant", "content": "Rain."}
        counts = {"prompt_eval_count": 100, "eval_count": 10}
        return {"model": body["model"], "message": message, "done_reason": "stop", **counts}

    def ollama_as_openai(self, body):
        self.cut_prompts += tokens_in(body["messages"]) > 4096
        return self.chat(body, 4096)

    def run_batches(self, out):
        """Answers each request file as its provider would. Gives the lines that it read."""
        read, results = [], out / "batch" / "results"
        for file in sorted((out / "batch" / "requests").iterdir()):
            lines = list(map(json.loads, file.read_text().splitlines()))
            assert len({line.get("url") for line in lines}) == 1, "a batch is for one endpoint"
            assert all(re.fullmatch(r"[\w-]{1,64}", line["custom_id"]) for line in lines)
            answers = [{"custom_id": line["custom_id"], **self._result(line)} for line in lines]
            (results / file.name).write_text("\n".join(map(json.dumps, answers)))
            read += lines
        return read

    def _result(self, line):
        if "claude" not in (line.get("params") or line["body"])["model"]:
            assert line.keys() == {"custom_id", "method", "url", "body"}
            status, body = self.answer(f"/openai{line['url']}", line["body"])
            return {"response": {"status_code": status, "body": body}, "error": None}
        assert line.keys() == {"custom_id", "params"}
        status, body = self.answer("/anthropic/v1/messages", line["params"])
        if status == 200:
            return {"result": {"type": "succeeded", "message": body}}
        return {"result": {"type": "errored", "error": body}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        services = self.server.services
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        services.headers.append(dict(self.headers))
        status, reply = services.answer(self.path, body)
        payload = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.services = services = Services()
        services.port = server.server_port
        services.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield services
        finally:
            server.shutdown()


def point_at(services, monkeypatch):
    for name, path in {
        "OPENAI_BASE_URL": "/openai/v1",
        "ANTHROPIC_API_BASE": "/anthropic",
        "GEMINI_API_BASE": "/gemini",
        "HOSTED_VLLM_API_BASE": "/vllm/v1",
        "OLLAMA_API_BASE": "",
        "AZURE_API_BASE": "/azure",
        "GROQ_API_BASE": "/groq",
    }.items():
        monkeypatch.setenv(name, services.url + path)
    for maker in ("OPENAI", "ANTHROPIC", "GEMINI", "AZURE", "GROQ"):
        monkeypatch.setenv(f"{maker}_API_KEY", f"key-of-{maker.lower()}-0123")


def as_the_providers_own(services, monkeypatch):
    """So that LiteLLM and goldcall choose the route that they would for the real address."""
    from goldcall.runtime.models.routes import OWN_ADDRESSES

    bridge = import_module("litellm.responses.bridge_check")
    monkeypatch.setattr(bridge, "_OPENAI_API_HOST", "127.0.0.1")
    for maker, path in {"openai": "/v1", "anthropic": "", "gemini": ""}.items():
        monkeypatch.setitem(OWN_ADDRESSES, maker, f"{services.url}/{maker}{path}")
