import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldcall.schemas.errors import InputError
from goldcall.stages.requests import reading
from goldcall.stages.requests.reading import read_requests

ASKED = ['Is the "café" open, or not?', "查一下库存; 谢谢", "List parcels\nin bay 2"]


def sheet(mark=",", header=("id", "request"), asked=ASKED):
    text = io.StringIO()
    rows = [header, *([number, each][-len(header) :] for number, each in enumerate(asked))]
    csv.writer(text, delimiter=mark, lineterminator="\n").writerows(rows)
    return text.getvalue()


def read(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_requests(folder / name)


def chat(*turns):
    return {"messages": [{"role": role, "content": content} for role, content in turns]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", sheet()),
        ("a.CSV", sheet().replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.txt", sheet("\t").encode("utf-16")),
        ("a.csv", "sep=;\n" + sheet(";", ("ID", " User Query ")) + ";\n\n"),
        ("a.csv", "Requests,\n,\n" + sheet()),
        ("a.csv", "Export of May, all teams\n\n" + sheet(header=("REQUEST",))),
        ("a.csv", "```csv\n" + sheet(header=("编号", "问题")) + "```\n"),
        ("a.tsv", sheet("\t") + sheet("\t")),
        ("a.jsonl", "\n\n".join(json.dumps({"Prompt": each}) for each in ASKED)),
        ("a.log", "\n".join(json.dumps({"body": chat(("user", each))}) for each in ASKED)),
        ("a.json", json.dumps(ASKED, indent=2).encode("utf-16")),
        ("a.json", json.dumps({"requests": ASKED}, indent=2)),
    ],
    ids=lambda value: value if len(value) < 8 else "",
)
def test_every_way_of_saving_gives_the_same_requests(tmp_path, name, content):
    assert [each.request for each in read(tmp_path, name, content).requests] == ASKED


def test_parquet_gives_its_languages(tmp_path):
    table = pa.table({"Question": [*ASKED, None], "lang": ["English", "zh_cn", None, None]})
    pq.write_table(table, tmp_path / "a.parquet")
    file = read_requests(tmp_path / "a.parquet")
    found = [(each.request, each.language) for each in file.requests]
    assert found == list(zip(ASKED, ["en", "zh-CN", ""], strict=True))
    assert file.left_out == {"empty": ["row 4"]}


def test_repeats_are_dropped_and_counted(tmp_path):
    file = read(tmp_path, "a.txt", "Open bay 2, please\n\nopen  BAY 2, please \nShut it\n")
    assert file.summary == "real requests: 2; left out 1 repeated (line 3)"


def test_each_user_turn_of_a_chat_is_a_request_and_logged_calls_are_dropped(tmp_path):
    first = [("system", "Be brief"), ("user", "Where is P1?")]
    parts = [{"type": "text", "text": "Move it"}]
    more = [("assistant", None), ("tool", "bay 2"), ("assistant", "In bay 2"), ("user", parts)]
    logs = [chat(*first), chat(*first, *more, ("user", "to bay 3"))]
    logs[1]["messages"][2]["tool_calls"] = [{"function": {"name": "find", "arguments": "{}"}}]
    logs += [chat(("user", [*parts, {"type": "image_url"}])), chat(("system", "Hi"))]
    file = read(tmp_path, "a.jsonl", "\n".join(map(json.dumps, logs)))
    turns = [each.turns for each in file.requests]
    assert turns == [["Where is P1?"], ["Where is P1?", "In bay 2", "Move it\nto bay 3"]]
    assert list(file.left_out) == ["repeated", "with an attachment", "with no user turn"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "request\ncafé".encode("cp1252"), "line 2: not UTF-8"),
        ("a.txt", "查一下库存".encode("gbk"), "line 1: not UTF-8"),
        ("a.txt", "Open it".encode("utf-16-le"), "no byte order mark"),
        ("a.csv", "Open it\nShut it", "no header"),
        ("a.csv", "query,prompt\na,b", "line 1: both 'query' and 'prompt'"),
        ("a.csv", "id,request\n1,Open it, please", "line 2: more cells"),
        ("a.csv", 'id,request\n1,"Open it\n2,Shut it', "line 2: not valid CSV"),
        ("a.csv", "request,lang\nOpen it,python", "line 2: 'lang' names no language"),
        ("a.jsonl", '{"id": 1}', "line 1: no key names a request"),
        ("a.jsonl", json.dumps(chat(("human", "Hi"))), "line 1: give message 1 a role"),
        ("a.parquet", "PAR1", "not readable as Parquet"),
        ("a.xlsx", "PK", "Save or unpack"),
        ("a.txt", "\n", "holds no request"),
        ("a.txt", "a\nb\nc\nd", "over 3 requests"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(reading, "MAX_REQUESTS", 3)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path, name, content)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.text('ab库,;|\t"\n', max_size=8), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_any_cell_survives_a_sheet(tmp_path_factory, cells, mark):
    asked = [f"{n}{cell}.".replace("\t\n", "\t.\n") for n, cell in enumerate(cells)]
    file = read(tmp_path_factory.mktemp("sheet"), "a.csv", sheet(mark, asked=asked))
    assert [each.request for each in file.requests] == asked
