"""What programmers mean by words that an embedder takes for alike, or for unrelated."""


def _sets(*groups: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(each.split()) for each in groups)


_FIRST, _LAST, _LEAST, _MOST, _NEGATIVE, _TIME = _sets(
    "source src from origin base baseline start starting begin beginning since old original "
    "previous prev initial first head open opening left input sender",
    "target destination dest dst to end ending stop until till finish new current final last "
    "tail close closing right output recipient replacement insertion",
    "min minimum lower lowest low least",
    "max maximum upper highest high most",
    "not no non without exclude excluded excluding skip ignore omit except lacking",
    "time timestamp date datetime day since until",
)
_SYNONYMS = _sets(
    "text string str content contents input haystack original body",
    "substring needle phrase query keyword term pattern regex glob search find",
    "n nth occurrence",
    "n k count limit number num",
    "path location file filename directory dir folder root",
    "id identifier key",
    "name label title",
    "type kind category",
    "index position offset idx pos",
)
_ACTIONS = _sets(
    "get list read show find search fetch open describe view lookup inspect count dump",
    "add create insert append new register make",
    "delete remove clear drop erase forget",
)


def leaning(first: str, second: str, *, of_time: bool) -> int:
    """1 where two names are at one end (source, start, least), -1 at opposite ends, or else 0."""
    (way, bound), (other_way, other_bound) = _ends(first, of_time), _ends(second, of_time)
    if like := [each for each in (way * other_way, bound * other_bound) if each]:
        return min(like)
    # "min" may be renamed "from", and yet "max count" is not opposed to "first n".
    return int(way * other_bound + bound * other_way > 0)


def _ends(words: str, of_time: bool) -> tuple[int, int]:
    own = words.split()
    # "after" starts a span of time, but is the later of two values.
    earlier, later = ("after", "before") if of_time else ("before", "after")
    # The "to" of "text to add" points nowhere.
    found = {word for at, word in enumerate(own) if word != "to" or at in (0, len(own) - 1)}
    way = bool(found & {*_LAST, later}) - bool(found & {*_FIRST, earlier})
    return way, bool(found & _MOST) - bool(found & _LEAST)


def is_of_time(words: str) -> bool:
    return not _TIME.isdisjoint(words.split())


def is_negated(words: str) -> bool:
    return not _NEGATIVE.isdisjoint(words.split())


def are_synonyms(first: str, second: str) -> bool:
    return any(first in group and second in group for group in _SYNONYMS)


def share_said(words: str, text: str) -> float:
    """How much of a name is in a text, where "lon" is as good as "longitude"."""
    own, others = words.split(), text.split()
    said = sum(any(_abbreviates(*sorted((a, b), key=len)) for b in others) for a in own)
    return said / max(len(own), 1)


def _abbreviates(short: str, long: str) -> bool:
    return short == long or (len(short) >= 3 and long.startswith(short))


def action(words: str) -> int | None:
    """Whether a tool's name says that it reads, adds or removes, as a number."""
    found = (n for word in words.split()[:2] for n, verbs in enumerate(_ACTIONS) if word in verbs)
    return next(found, None)
