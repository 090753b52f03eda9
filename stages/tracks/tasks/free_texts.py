"""Text whose wording a real request leaves open: "add a note that we refunded her".

Code compares the state around such a text, and a judge reads the text itself.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from goldcall.runtime.servers.facts import text_facts, unpadded
from goldcall.schemas.items import Fault, Reason
from goldcall.schemas.records import to_json
from goldcall.schemas.tasks import Change, Task
from goldcall.stages.checks.words import UNSPACED

MARK, SEPARATOR = "<own words>", " :: "
SHORTEST = 8
"""A shorter text may stand in a fact by chance, as another field's value."""
# In a row it ends with its string, so that it cannot swallow another cell.
_IN_A_STRING = r'(?:[^"\\]|\\.)+'
_BLANK = ("", "None")
_PROSE = re.compile(rf"\S+\s+\S+\s+\S|[{UNSPACED}]{{6}}")


def _marked(fact: str, texts: tuple[str, ...]) -> str:
    for text in sorted(texts, key=len, reverse=True):
        tidied = next(text_facts("", text)).removeprefix(SEPARATOR)
        for form in (tidied, unpadded(tidied)):
            fact = fact.replace(to_json(form)[1:-1], MARK).replace(form, MARK)
    return fact


def check_free_texts(task: Task) -> Fault | None:
    """Each must be new, and seen in the state, or it would leave open what is not."""
    for text in task.free_texts:
        if len(text) < SHORTEST:
            detail = f"the free text {text!r} has under {SHORTEST} characters"
            return Fault(reason=Reason.MALFORMED, detail=detail)
        was, now = (
            any(_marked(fact, (text,)) != fact for fact in facts)
            for facts in (task.change.removed, task.change.added)
        )
        is_sent = any(to_json(text)[1:-1] in to_json(step.arguments) for step in task.steps)
        if was or not (now and is_sent):
            detail = f"the end state does not show {text!r} as new text that a call wrote"
            return Fault(reason=Reason.UNGROUNDED, detail=detail)
    return None


def _matches(template: str, text: str, wildcard: str = ".+") -> bool:
    return bool(re.fullmatch(wildcard.join(map(re.escape, template.split(MARK))), text, re.DOTALL))


def cells_of(content: str) -> dict[str, str]:
    with suppress(ValueError):
        if content.startswith('{"'):
            return {key: str(value) for key, value in json.loads(content).items()}
    return {}


def _is_same_record(wanted: dict[str, str], found: dict[str, str]) -> bool:
    """Whether a title has a description beside it is a matter of wording too."""

    def fits(key: str) -> bool:
        template, value = wanted.get(key, ""), found.get(key, "")
        if template in _BLANK:
            return value in _BLANK or bool(_PROSE.search(value))
        return _matches(template, value) or (template == MARK and value in _BLANK)

    has_text = any(MARK in t and found.get(key, "") not in _BLANK for key, t in wanted.items())
    return has_text and all(map(fits, {*wanted, *found}))


def _is_reworded(template: str, fact: str) -> bool:
    (place, _, content), (own_place, _, own) = (x.partition(SEPARATOR) for x in (template, fact))
    if not _matches(place, own_place, r"[^/\n]+"):
        return False
    wildcard = _IN_A_STRING if content.startswith(('{"', '["')) else ".+"
    return _matches(content, own, wildcard) or _is_same_record(cells_of(content), cells_of(own))


@lru_cache(maxsize=64)
def _templates(facts: frozenset[str], texts: tuple[str, ...]) -> list[str]:
    """The one that leaves least open comes first."""
    marked = {each for fact in facts if (each := _marked(fact, texts)) != fact}
    return sorted(marked, key=lambda each: (-len(each), each))


def in_any_wording(change: Change, task: Task, steady: Callable[[Change], Change]) -> Change:
    """A fact that is the reference's but for the wording gets `MARK` for its text."""
    if not task.free_texts:
        return change
    own = frozenset(fact for step in task.steps for fact in steady(step.change).added)
    templates = _templates(own, tuple(task.free_texts))

    def opened(fact: str) -> str:
        if fact in own:
            return _marked(fact, tuple(task.free_texts))
        return next((each for each in templates if _is_reworded(each, fact)), fact)

    return Change(added=sorted(map(opened, change.added)), removed=change.removed)
