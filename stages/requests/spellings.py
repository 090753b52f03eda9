"""Find values again in any letter case, and however they are spaced or punctuated."""

import re
from collections.abc import Iterable, Iterator

_PIECE = re.compile(r"[一-鿿]|[^\W_一-鿿]+")


def key_of(value: str) -> str:
    return "".join(_PIECE.findall(value)).casefold()


class Spellings:
    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = set(keys)
        self._starts = {key[:size] for key in self._keys for size in range(1, len(key) + 1)}

    def within(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each key that whole words spell, with its start and end."""
        begun: list[tuple[str, int]] = []
        for piece in _PIECE.finditer(text):
            longer = ((key + piece[0].casefold(), at) for key, at in (*begun, ("", piece.start())))
            begun = [(key, start) for key, start in longer if key in self._starts]
            yield from ((key, start, piece.end()) for key, start in begun if key in self._keys)
