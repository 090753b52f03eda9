"""Replace personal details, the same way in every request."""

from collections import Counter
from functools import cache
from itertools import chain

from goldcall.runtime.secrets import Secrets
from goldcall.schemas.requests import RealRequest, RequestFile
from goldcall.stages.requests.details import Detail, find_again, find_details
from goldcall.stages.requests.people import find_people, full_names, name_words
from goldcall.stages.requests.stand_ins import StandIns

# Chinese keyboards give full-width digits and signs, and word processors give other dashes.
_PLAIN = {code: code - 0xFEE0 for code in map(ord, "＠．＋－（）０１２３４５６７８９")}
_PLAIN |= dict.fromkeys(range(0x2010, 0x2014), ord("-"))


def mask(file: RequestFile, stand_ins: StandIns, secrets: Secrets) -> RequestFile:
    # A chat's turns come again in the history of each later one.
    turns = {turn for request in file.requests for turn in request.turns}
    plain = {turn: turn.translate(_PLAIN) for turn in turns}
    names = {name for text in plain.values() for name in full_names(text)}
    formed = {turn: list(find_details(text, secrets.values)) for turn, text in plain.items()}
    known = {each.value: each.what for turn in sorted(turns) for each in formed[turn]}
    words_of = cache(name_words)

    @cache
    def details(text: str, words: frozenset[str]) -> list[Detail]:
        kept, taken = [], bytearray(len(text))
        others = chain(find_again(plain[text], known), find_people(plain[text], names, words))
        for each in chain(formed[text], others):
            if not any(taken[each.start : each.end]):
                taken[each.start : each.end] = b"\1" * (each.end - each.start)
                kept.append(each)
        return sorted(kept, key=lambda each: each.start)

    def found(request: RealRequest) -> list[tuple[str, list[Detail]]]:
        words = frozenset(word for turn in request.turns for word in words_of(turn))
        return [(turn, details(turn, words)) for turn in request.turns]

    findings = [found(request) for request in file.requests]
    stand_ins.avoid({t[d.start : d.end] for each in findings for t, spans in each for d in spans})
    requests = []
    for request, finding in zip(file.requests, findings, strict=True):
        *earlier, last = (_replaced(text, spans, stand_ins) for text, spans in finding)
        history = [
            turn.model_copy(update={"content": text})
            for turn, text in zip(request.history, earlier, strict=True)
        ]
        requests.append(request.model_copy(update={"request": last, "history": history}))
    return _without_repeats(file, requests, dict(Counter(stand_ins.used.values())))


def _replaced(text: str, details: list[Detail], stand_ins: StandIns) -> str:
    parts, done = [], 0
    for detail in details:
        parts += [text[done : detail.start], stand_ins.of(detail)]
        done = detail.end
    return "".join([*parts, text[done:]])


def _without_repeats(
    file: RequestFile, requests: list[RealRequest], masked: dict[str, int]
) -> RequestFile:
    """Two ways of writing one phone number are one request now."""
    kept: dict[str, RealRequest] = {}
    left_out = {reason: list(places) for reason, places in file.left_out.items()}
    for request in requests:
        if kept.setdefault(request.id, request) is not request:
            left_out.setdefault("repeated", []).append(request.place)
    return RequestFile(requests=list(kept.values()), left_out=left_out, masked=masked)
