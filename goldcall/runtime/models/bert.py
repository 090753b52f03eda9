"""Run a BERT checkpoint that is published without ONNX weights, on CTranslate2."""

import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2 import specs
from filelock import FileLock
from numpy.typing import NDArray
from safetensors.numpy import load_file

from goldcall.runtime.folders import cache_folder

THREADS = min(8, os.cpu_count() or 1)


def load_bert(config: Path, weights: Path, precision: str) -> Callable[[list[int]], NDArray[Any]]:
    """From token ids to a row of the last layer for each. The weights are converted once."""
    # The Hub's cache names a checkpoint's folder after its commit.
    target = cache_folder("models") / f"bert-{weights.parent.name}-{precision}.v1"
    with FileLock(f"{target}.lock"):
        if not target.exists():
            spec = _spec(json.loads(config.read_text()), load_file(weights))
            spec.validate()
            spec.optimize(precision)
            with tempfile.TemporaryDirectory(dir=target.parent) as folder:
                (partial := Path(folder, "model")).mkdir()
                spec.save(str(partial))
                partial.rename(target)
    # A text runs alone on one thread, so that nothing else can change its rounding.
    encoder = ctranslate2.Encoder(str(target), inter_threads=THREADS, intra_threads=1)
    return lambda ids: np.array(encoder.forward_batch([ids]).last_hidden_state)[0]


def _spec(config: dict[str, Any], tensors: dict[str, NDArray[Any]]) -> Any:
    """CTranslate2's own converter needs PyTorch."""
    named = {name.removeprefix("bert."): tensor for name, tensor in tensors.items()}

    def dense(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([named[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([named[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = named[f"{name}.LayerNorm.weight"], named[f"{name}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=specs.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = named["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = named["embeddings.token_type_embeddings.weight"]
    encoder.position_encodings.encodings = named["embeddings.position_embeddings.weight"]
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        parts = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        dense(attention.linear[0], *parts)
        dense(attention.linear[1], f"{name}.attention.output.dense")
        norm(attention.layer_norm, f"{name}.attention.output")
        dense(layer.ffn.linear_0, f"{name}.intermediate.dense")
        dense(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    # It is given ids, so its tokens need no spelling.
    spec.register_vocabulary(list(map(str, range(config["vocab_size"]))))
    spec.config.unk_token = "0"
    return spec
