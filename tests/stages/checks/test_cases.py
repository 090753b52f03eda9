"""What a model under test is told when its set-up has a system prompt."""

import pytest

from goldcall.schemas.datasets import StoredItem
from goldcall.stages.checks.cases import case_of

ITEM = {"id": "a", "request": "Hi", "gold": [], "context": "The shop is in Oslo."}
ASKED = {"role": "user", "content": "Hi"}


@pytest.mark.parametrize("is_stored", [False, True])
def test_it_replaces_our_instructions_and_keeps_the_clock_and_context(is_stored):
    item = StoredItem(**ITEM, now="2026-03-18T10:30:00Z")
    plain = case_of(item, {}).messages
    case = case_of(item.model_copy(update={"messages": plain}) if is_stored else item, {})
    system, asked = case.messages_under("Be {{ kind }}.")
    _, clock, context = plain[0]["content"].split("\n")
    assert (system["content"], asked) == (f"Be {{{{ kind }}}}.\n{clock}\n{context}", ASKED)
    assert case.messages_under(None) == plain


@pytest.mark.parametrize("own", [[], [{"role": "system", "content": "Use metres."}]])
def test_an_items_own_messages_are_kept_whole(own):
    case = case_of(StoredItem(id="a", request="Hi", gold=[], messages=[*own, ASKED]), {})
    system, asked = case.messages_under("Be kind.")
    assert system["content"].split("\n") == ["Be kind.", *(each["content"] for each in own)]
    assert asked == ASKED
