"""Hosted models through batch files. It needs no key, and opens no connection."""

from typing import Any

import litellm
from litellm.types.utils import ModelResponse

from goldcall.runtime.models.batch_files import BatchFolder, BatchResult
from goldcall.runtime.models.hosted import HostedModels
from goldcall.runtime.models.messages import Question, Reply
from goldcall.schemas.errors import InputError, Waiting
from goldcall.schemas.records import Json, digest

_SETTINGS = ("temperature", "max_tokens")
_AS_WRITTEN = ("messages", "tools", "response_format")


class Refused(Exception):
    def __init__(self, status_code: int, body: Json) -> None:
        super().__init__(str(body.get("error") or body))
        self.status_code = status_code


def _key(question: Question, *, native: bool) -> str:
    return digest(question.model_dump(), native)


class BatchModels(HostedModels):
    def __init__(self, folder: BatchFolder) -> None:
        super().__init__(timeout_seconds=0)
        self._folder = folder

    def check(self, model: str) -> None:
        if not all(model.partition("/")):
            raise InputError(f"Name the model {model!r} as PROVIDER/MODEL, such as openai/gpt-5.")

    def has_written(self, question: Question) -> bool:
        return any(self._folder.knows(_key(question, native=each)) for each in (True, False))

    def _offers(self, model: str, feature: str) -> bool:
        return True

    def _takes_marks(self, model: str) -> bool:
        return False

    async def send(self, question: Question) -> Reply:
        # How long a batch took says nothing of the model.
        return (await super().send(question)).model_copy(update={"seconds": None})

    async def _complete(self, question: Question, native: bool) -> Any:
        request, model = self._request(question, native), question.model.partition("/")[2]
        # Some of OpenAI's models take no temperature, or name the limit on tokens otherwise.
        settings = litellm.utils.get_optional_params(
            model=model,
            custom_llm_provider="openai",
            drop_params=True,
            **{name: request[name] for name in _SETTINGS},
        )
        body = {"model": model} | {name: request[name] for name in _AS_WRITTEN if name in request}
        body |= {k: v for k, v in settings.items() if k in (*_SETTINGS, "max_completion_tokens")}
        group = f"{question.model}-{question.role}"

        def is_flawed(result: BatchResult) -> bool:
            try:
                flaw = self._read(question, ModelResponse(**result.body), native).flaw
            except Exception:
                return False
            return result.status == 200 and flaw is not None and not flaw.may_be_own

        result = self._folder.result(_key(question, native=native), group, body, is_flawed)
        if result is None:
            raise Waiting("its model call waits for a batch")
        if result.status != 200:
            raise Refused(*result)
        try:
            return ModelResponse(**result.body)
        except Exception as error:
            raise Refused(400, {"error": f"a result that cannot be read: {error}"}) from None
