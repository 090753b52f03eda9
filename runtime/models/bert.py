"""BERT's forward pass, for an embedder that is published without ONNX weights."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from scipy.special import erf, softmax

Floats = NDArray[np.float32]

# Four fifths of the weights, of which a text needs a few rows.
_WORDS = "embeddings.word_embeddings.weight"


class Bert:
    def __init__(self, weights: Path, *, layers: int, heads: int) -> None:
        file: Any = safe_open(weights, "np")
        names = set(file.keys()) - {_WORDS}
        self._weights: dict[str, Floats] = {name: file.get_tensor(name) for name in names}
        self._file, self._layers, self._heads = file, layers, heads

    def states(self, ids: list[int]) -> Floats:
        """A row for each token."""
        words = self._file.get_slice(_WORDS)
        states = (
            np.concatenate([words[id_ : id_ + 1] for id_ in ids])
            + self._weights["embeddings.position_embeddings.weight"][: len(ids)]
            + self._weights["embeddings.token_type_embeddings.weight"][0]
        )
        states = self._normed("embeddings", states)
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            seen = self._dense(f"{layer}.attention.output.dense", self._attended(layer, states))
            states = self._normed(f"{layer}.attention.output", states + seen)
            wide = self._dense(f"{layer}.intermediate.dense", states)
            narrow = self._dense(f"{layer}.output.dense", wide * (1 + erf(wide / 2**0.5)) / 2)
            states = self._normed(f"{layer}.output", states + narrow)
        return np.asarray(states, np.float32)

    def _attended(self, layer: str, states: Floats) -> Floats:
        query, key, value = (
            self._dense(f"{layer}.attention.self.{name}", states)
            .reshape(len(states), self._heads, -1)
            .swapaxes(0, 1)
            for name in ("query", "key", "value")
        )
        shares = softmax(query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5, axis=-1)
        return np.asarray((shares @ value).swapaxes(0, 1).reshape(states.shape), np.float32)

    def _dense(self, name: str, states: Floats) -> Floats:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normed(self, name: str, states: Floats) -> Floats:
        centred = states - states.mean(axis=1, keepdims=True)
        scaled = centred / np.sqrt(centred.var(axis=1, keepdims=True) + 1e-12)
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return np.asarray(scaled * gain + bias, np.float32)
