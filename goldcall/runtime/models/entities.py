"""A local model that tells the names of people, places and firms from other words."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from safetensors import safe_open
from scipy.special import softmax
from tokenizers import BertWordPieceTokenizer

from goldcall.runtime.models.bert import THREADS, load_bert
from goldcall.runtime.models.downloads import download

# It reads all text in lower case, so it is as good in any letter case.
REPOSITORY = "dslim/bert-base-NER-uncased"
# A request's id is made from its masked text, so every machine must have the same weights.
REVISION = "301540b48433e31000058882c971ddd7bc726547"
WINDOW, OVERLAP = 128, 32
TEXTS_IN_HAND = 256


class Chances(NamedTuple):
    """In the order of the model's labels, which after "no name" has two for each."""

    other: float = 0
    person: float = 0
    firm: float = 0
    place: float = 0


def entity_chances(texts: list[str]) -> Iterator[dict[int, Chances]]:
    """For each token of each text, by the place where it starts."""
    read = partial(_chances, *_model())
    with ThreadPoolExecutor(THREADS) as threads:
        for start in range(0, len(texts), TEXTS_IN_HAND):
            yield from threads.map(read, texts[start : start + TEXTS_IN_HAND])


def _chances(tokenizer: Any, labels: Callable[[list[int]], Any], text: str) -> dict[int, Chances]:
    encoded, found = tokenizer.encode(text), {}
    for number, window in enumerate((encoded, *encoded.overflowing)):
        rows = labels(window.ids)[:, 1:].reshape(-1, 4, 2).sum(axis=2).tolist()
        # The window before saw more of what leads up to the first tokens.
        first = 1 + (OVERLAP // 2 if number else 0)
        for (start, _), row in list(zip(window.offsets, rows, strict=True))[first:-1]:
            found[start] = Chances(*row)
    return found


def model_files() -> list[Path]:
    advice = "build without --requests. No request is sent unmasked"
    names = ("config.json", "vocab.txt", "model.safetensors")
    return [download(REPOSITORY, name, advice, revision=REVISION) for name in names]


@cache
def _model() -> tuple[Any, Callable[[list[int]], Any]]:
    config, vocabulary, weights = model_files()
    tokenizer = BertWordPieceTokenizer(str(vocabulary))
    tokenizer.enable_truncation(WINDOW, stride=OVERLAP)
    with safe_open(weights, "np") as file:
        weight, bias = file.get_tensor("classifier.weight"), file.get_tensor("classifier.bias")
    states = load_bert(config, weights, "int8")
    return tokenizer, lambda ids: softmax(states(ids) @ weight.T + bias, axis=1)
