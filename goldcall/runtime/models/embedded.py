"""The local default models, run by llama.cpp in a process each."""

import asyncio
import os
import secrets
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from goldcall.runtime.files import suggestion
from goldcall.runtime.models import prompted, signatures
from goldcall.runtime.models.messages import ModelRequest, RawCall, Reply
from goldcall.runtime.models.setups import fingerprint
from goldcall.runtime.process_scope import ProcessScope
from goldcall.runtime.replies.text import read_calls
from goldcall.runtime.retries import Retryable
from goldcall.schemas.config import OUTPUT_CAPS, Config
from goldcall.schemas.errors import ContextOverflow, InfrastructureFailure, InputError
from goldcall.schemas.records import Json, fraction, to_json

if TYPE_CHECKING:
    import httpx

REPOSITORIES = {
    "embedded/smollm2-135m": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "embedded/smollm2-360m": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "embedded/smollm2-1.7b": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "embedded/smollm3-3b": "HuggingFaceTB/SmolLM3-3B",
}
OUTPUT_TOKENS, LONG_OUTPUT_TOKENS = 120, 900
# Left free, the models spend up to half their tokens on indentation.
ONE_LINE = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
TRACE_CHARACTERS, ERROR_CHARACTERS = 150, 400


def is_embedded(model: str) -> bool:
    return model.startswith("embedded/")


def embedded_among(names: Iterable[str], config: Config) -> list[str]:
    """The embedded model behind each of these names that has one."""
    return [model for name in names if is_embedded(model := config.setup(name).model)]


def download(model: str) -> Path:
    from goldcall.runtime.models.weights import gguf_file

    return gguf_file(REPOSITORIES[model])


def _with_short_traces(messages: list[Json]) -> list[Json]:
    """A repair needs the error, which ends the last trace. A long result takes a minute to read."""

    def short(message: Json, is_last: bool) -> Json:
        text, end = message["content"], ERROR_CHARACTERS if is_last else 0
        if message["role"] != "tool" or len(text) <= TRACE_CHARACTERS + end:
            return message
        return message | {"content": f"{text[:TRACE_CHARACTERS]}…{text[len(text) - end :]}"}

    following = [*(each["role"] for each in messages[1:]), None]
    return [short(each, after != "tool") for each, after in zip(messages, following, strict=True)]


class EmbeddedModels:
    def __init__(self, config: Config, scope: ProcessScope) -> None:
        self._config, self._scope = config, scope
        self._key = secrets.token_hex(16)
        self._running: dict[str, tuple[asyncio.subprocess.Process, str]] = {}
        # One call takes every core.
        self._turn = asyncio.Lock()
        self._http: httpx.AsyncClient | None = None

    def check(self, model: str) -> None:
        if (model := self._config.setup(model).model) not in REPOSITORIES:
            raise InputError(f"Unknown model {model!r}. {suggestion(model, REPOSITORIES)}")

    def fingerprint(self, model: str) -> str:
        return fingerprint(self._config.setups[model], "") if model in self._config.setups else ""

    def usd(self, model: str, input_tokens: int, output_tokens: int) -> float:
        price = self._config.price(model)
        return price.usd(input_tokens, output_tokens) if price else 0

    most_usd = usd

    def max_output_tokens(self, model_request: ModelRequest) -> int:
        usual = LONG_OUTPUT_TOKENS if model_request.long else OUTPUT_TOKENS
        return self._config.setup(model_request.model).max_tokens or usual

    async def send(self, model_request: ModelRequest) -> Reply:
        import httpx

        self._http = self._http or httpx.AsyncClient(
            headers={"Authorization": f"Bearer {self._key}"}, timeout=1800, trust_env=False
        )
        model = self._config.setup(model_request.model).model
        async with self._turn:
            address = await self._address(model)
            start = time.monotonic()
            try:
                response = await self._http.post(
                    f"{address}/v1/chat/completions", json=self._request(model_request)
                )
            except httpx.TransportError as error:
                raise Retryable(f"llama.cpp stopped answering ({error!r})") from None
        if response.is_error and "context size" in response.text:
            raise ContextOverflow(f"{model_request.model} cannot read it: {response.text[:300]}")
        if response.is_error:
            raise InfrastructureFailure(
                f"{model_request.model} refused a call: {response.text[:300]}"
            )
        body = response.json()
        text = body["choices"][0]["message"]["content"] or ""
        calls: list[RawCall] = []
        if model_request.tools:
            text, calls = read_calls(text)
        given, made = body["usage"]["prompt_tokens"], body["usage"]["completion_tokens"]
        return Reply(
            text=text,
            calls=calls,
            mode="prompt" if model_request.tools else "native",
            served_by=f"{REPOSITORIES[model]} (quantised)",
            input_tokens=given,
            output_tokens=made,
            usd=self.usd(model_request.model, given, made),
            seconds=time.monotonic() - start,
        )

    def _request(self, model_request: ModelRequest) -> Json:
        messages, shape = model_request.messages, model_request.shape
        if model_request.tools:
            functions = [tool["function"] for tool in model_request.tools]
            messages = _with_short_traces(messages) if model_request.expects_call else messages
            messages = prompted.with_tools(messages, signatures.listing(functions))
            shape = signatures.reply_shape(functions, may_decline=not model_request.expects_call)
        request: Json = {
            "messages": messages,
            "temperature": model_request.temperature,
            "max_tokens": model_request.max_tokens or self.max_output_tokens(model_request),
            "seed": int(fraction(model_request) * 2**31),
        }
        params = self._config.setup(model_request.model).params
        request |= {name: value for name, value in params.items() if name not in OUTPUT_CAPS}
        if shape:
            # Through `response_format`, llama.cpp would allow any white space. With a schema
            # that nothing can fit, it leaves the reply free.
            schema = shape | {"x-guidance": ONE_LINE | {"lenient": True}}
            request["grammar"] = f"%llguidance {{}}\nstart: %json {to_json(schema)}"
        return request

    async def _address(self, model: str) -> str:
        if model not in self._running or self._running[model][0].returncode is not None:
            log = self._scope.scratch / "llama.log"
            with log.open("wb") as errors:
                process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", Path(__file__).with_name("llama_server.py")),
                    download(model),
                    stdin=asyncio.subprocess.PIPE,
                    stdout=asyncio.subprocess.PIPE,
                    stderr=errors,
                    env={**os.environ, **self._scope.env},
                    start_new_session=True,
                )
            assert process.stdin and process.stdout
            process.stdin.write(f"{self._key}\n".encode())
            address = (await process.stdout.readline()).decode().strip()
            self._running[model] = (process, address)
            if not address.startswith("http"):
                raise InputError(
                    f"llama.cpp could not load {download(model)}. Delete that file to convert it "
                    "again, or name a model with --model.\n"
                    f"{log.read_text(errors='replace')[-600:]}"
                )
        return self._running[model][1]

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()
        for process, _ in self._running.values():
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
