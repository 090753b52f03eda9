"""Two sentence embedders that run here, each loaded on first use."""

import atexit
import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goldcall.runtime.folders import cache_folder
from goldcall.runtime.models.downloads import download
from goldcall.schemas.records import digest, storable

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_WEIGHTS = "model.safetensors"
LANGUAGES = frozenset(
    re.findall(
        r"\w+",
        "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn "
        "mr ms my nb nl pl pt ro ru sk sl sq sr sv th tr uk ur vi zh",
    )
)
"""Those that the multilingual model was taught. In others, unrelated texts can lie close."""
WIDTH = 384
MAX_TOKENS = 96

Vectors = NDArray[np.float32]
States = Callable[[list[int]], Vectors]


def embed(texts: Sequence[str], *, multilingual: bool = False) -> Vectors:
    """A row of length one for each text, so that a dot product is a cosine."""
    rows = [_remembered(text, multilingual) for text in texts]
    return np.array(rows, np.float32).reshape(-1, WIDTH)


@lru_cache(maxsize=20_000)
def _remembered(text: str, multilingual: bool) -> Vectors:
    model = (MULTILINGUAL, MULTILINGUAL_WEIGHTS) if multilingual else (REPOSITORY, WEIGHTS)
    key = digest(*model, MAX_TOKENS, text)
    # The store only saves time, so one that is read-only, full or damaged is done without.
    with suppress(sqlite3.Error, OSError):
        if row := _store().execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone():
            return np.frombuffer(row[0], np.float32)
    vector = _computed(text, multilingual)
    with suppress(sqlite3.Error, OSError):
        _store().execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", [key, vector.tobytes()])
    return vector


@cache
def _store() -> sqlite3.Connection:
    path = cache_folder("models") / "embeddings.v1.sqlite"
    store = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    atexit.register(store.close)
    store.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
        "CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)"
    )
    return store


def _computed(text: str, multilingual: bool = False) -> Vectors:
    # One text at a time: 8-bit layers scale by their whole input, so a batch would change it.
    tokenizer, states = _multilingual_model() if multilingual else _model()
    mean = states(tokenizer.encode(storable(text[:4000])).ids).mean(axis=0)
    return np.asarray(mean / np.linalg.norm(mean), np.float32)


@cache
def _model() -> tuple[Any, States]:
    import onnxruntime

    tokenizer = _tokenizer(REPOSITORY)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(
        _fetch(REPOSITORY, WEIGHTS), options, providers=["CPUExecutionProvider"]
    )

    def states(tokens: list[int]) -> Vectors:
        ids = np.array([tokens], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return np.asarray(session.run(None, inputs)[0][0])

    return tokenizer, states


@cache
def _multilingual_model() -> tuple[Any, States]:
    from goldcall.runtime.models.bert import load_bert

    config, weights = (_fetch(MULTILINGUAL, name) for name in ("config.json", MULTILINGUAL_WEIGHTS))
    return _tokenizer(MULTILINGUAL), load_bert(config, weights, "float32")


def _tokenizer(repository: str) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(_fetch(repository, "tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def _fetch(repository: str, name: str) -> Path:
    return download(repository, name, "use --mount oracle, which needs no embeddings")
