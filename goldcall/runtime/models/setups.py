"""What may be written down of a set-up: a hash for the ledger, and an outline for the manifest."""

import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from goldcall.runtime.secrets import MASK, SECRET_NAME, Secrets
from goldcall.schemas.config import Config, Setup
from goldcall.schemas.records import Json, digest

# A new key must not make old answers void. Any other value may change an answer.
CREDENTIAL = re.compile(
    r"(?i)api.?key|access.?key|authorization|secret|passw|credential|^(key|token)$"
    r"|(auth|access|session|_ad|bearer).?token"
)
_PATH = re.compile(r"[/~]|\.\.?[/\\]|[A-Za-z]:[/\\]|\\\\|file:")


def address(url: str) -> str:
    """With no user, password or query."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}".rstrip("/")


def fingerprint(setup: Setup, endpoint: str) -> str:
    """All that affects an answer, but for the system prompt, which is among the messages."""
    query = dict(parse_qsl(urlsplit(endpoint).query))
    return digest(setup.model, address(endpoint), _keyless(query), _keyless(setup.params))


def _keyless(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {str(k): _keyless(v) for k, v in value.items() if not CREDENTIAL.search(str(k))}


def credentials(setup: Setup) -> list[str]:
    url = urlsplit(setup.api_base or "")
    named = _private_values([dict(parse_qsl(url.query)), setup.params])
    key = os.environ.get(setup.api_key_env or "")
    return [*filter(None, [key, url.password or url.username]), *named]


def _is_private(name: str) -> bool:
    return bool(CREDENTIAL.search(name) or SECRET_NAME.search(name) or name.endswith("headers"))


def _private_values(value: Any, *, private: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _private_values(each, private=private or _is_private(str(name)))
    elif isinstance(value, list):
        for each in value:
            yield from _private_values(each, private=private)
    elif private:
        yield str(value)


def _shown(value: Any, secrets: Secrets) -> Any:
    if isinstance(value, dict):
        return {k: MASK if _is_private(str(k)) else _shown(v, secrets) for k, v in value.items()}
    if isinstance(value, list):
        return [_shown(each, secrets) for each in value]
    if not isinstance(value, str):
        return value
    if _PATH.match(value):
        return "[path]"
    return secrets.hide(address(value) if re.match(r"https?://[^\[\]]+$", value) else value)


def published(config: Config) -> dict[str, Json]:
    """The set-ups that have a role in the build. One that only `eval` uses is no reader's."""
    outlines = {}
    for name in config.model_names:
        if name not in config.setups:
            continue
        setup = config.setups[name]
        secrets = Secrets(credentials(setup))
        system = setup.system if name in (*config.panel, *config.task_panel) else None
        # A local server names a model by its file.
        route, _, model = setup.model.partition("/")
        outlines[name] = {
            "model": f"{route}/[path]" if _PATH.match(model) else setup.model,
            "api_base": setup.api_base and secrets.hide(address(setup.api_base)),
            "system": system and secrets.hide(system),
            "params": _shown(setup.params, secrets),
            "hash": digest(fingerprint(setup, setup.api_base or ""), system)[:12],
        }
    return outlines
