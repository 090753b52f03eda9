import sqlite3

import pytest

from goldcall.runtime.ledger import ATTEMPT, open_ledger
from goldcall.schemas.errors import InputError, Parked
from goldcall.schemas.items import WrittenRequest
from goldcall.schemas.records import digest


async def test_a_parked_call_keeps_its_question_and_takes_an_answer_given_later(tmp_path):
    async def park():
        raise Parked("no answer yet")

    with open_ledger(tmp_path) as ledger, pytest.raises(Parked):
        await ledger.once("model", {"ask": "what?"}, WrittenRequest, park)
    with sqlite3.connect(tmp_path / "ledger.sqlite") as database:
        waiting = database.execute("SELECT question FROM calls WHERE answer IS NULL").fetchall()
        database.execute("""UPDATE calls SET answer = '{"request": "this"}'""")
    assert waiting == [('{"ask": "what?"}',)]
    with open_ledger(tmp_path) as ledger:
        assert (
            await ledger.once("model", {"ask": "what?"}, WrittenRequest, park)
        ).request == "this"


def test_the_hash_behind_keys_ids_and_splits_is_pinned():
    assert digest(1, "model", {"b": [1.5, None], "a": "ø"}) == "d9ca8ebd763321256c8966b6"


def test_two_builds_cannot_share_a_folder(tmp_path):
    with open_ledger(tmp_path), pytest.raises(InputError, match="in use"), open_ledger(tmp_path):
        pass


def test_a_damaged_ledger_is_named_and_left_alone(tmp_path):
    (tmp_path / "ledger.sqlite").write_text("not a database" * 100)
    with pytest.raises(InputError, match="Move it away"), open_ledger(tmp_path):
        pass
    assert (tmp_path / "ledger.sqlite").read_text() == "not a database" * 100


async def test_the_claim_of_a_write_waits_for_the_disk_where_other_rows_need_not(monkeypatch):
    async def answer():
        return WrittenRequest(request="a")

    monkeypatch.setattr("goldcall.runtime.ledger.SYNC_SECONDS", 3600)
    with open_ledger(None) as ledger:
        statements = []
        ledger._database.set_trace_callback(statements.append)
        for number, kind in enumerate(["model", "model", ATTEMPT, "execution"]):
            await ledger.once(kind, {"number": number}, WrittenRequest, answer)
    modes = [each.split()[-1] for each in statements if "synchronous" in each]
    assert modes == ["FULL", "NORMAL", "FULL", "NORMAL"]
