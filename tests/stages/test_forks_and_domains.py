import random

import pytest

from goldcall.schemas.servers import CrawledServer, Tool, Trial
from goldcall.stages import funnel
from goldcall.stages.checks.neighbours import LOOK_ALIKE, likeness, look_alikes, nearest
from goldcall.stages.funnel import domain_of, merge_forks

NOTES = ["add_note", "get_note", "list_notes", "delete_note", "tag_note"]


def tool(server, name, description="", parameters=("id",)):
    schema = {"properties": {parameter: {} for parameter in parameters}}
    return Tool(server=server, name=name, description=description, input_schema=schema)


def server(name, names, *details):
    tools = [tool(name, each, *details) for each in names]
    trials = {each: Trial(works=True) for each in names}
    return CrawledServer(name=name, status="ok", transport="stdio", tools=tools, trials=trials)


def originals(*servers):
    return [each.fork_of for each in merge_forks(list(servers))]


def test_a_fork_keeps_its_row_and_loses_its_tools():
    first = server("notes", NOTES)
    kept, fork = merge_forks([first, server("notes-plus", ["addNote", *NOTES[1:], "pin_note"])])
    assert kept == first
    assert (fork.status, fork.reason, fork.fork_of) == ("skipped", "fork", "notes")
    assert (fork.tools, fork.trials) == ([], None)
    assert "5 of its 6 tools" in fork.detail


def test_other_parameters_or_many_more_tools_make_no_fork():
    others = server("b", NOTES, "", ["title"]), server("c", [*NOTES, "x", "y"]), server("d", [])
    assert originals(server("a", NOTES), *others, server("e", [])) == [""] * 5


def test_with_few_tools_the_descriptions_decide():
    texts = ["Search the web.", "Search recipes.", "Searches the web", "", ""]
    servers = [server(str(n), ["search"], text) for n, text in enumerate(texts)]
    assert originals(*servers) == ["", "", "0", "", ""]


@pytest.mark.parametrize("seed", range(5))
def test_the_index_finds_what_comparing_all_pairs_finds(seed):
    draw, kept, expected = random.Random(seed), {}, []
    sets = [set(draw.sample("abcdefghijkl", draw.randint(4, 11))) for _ in range(80)]
    for number, own in enumerate(sets):
        alike = [name for name, each in kept.items() if len(own & each) / len(own | each) >= 0.8]
        expected.append(alike[0] if alike else "")
        kept |= {} if alike else {str(number): own}
    assert any(expected)
    assert originals(*(server(str(n), sorted(own)) for n, own in enumerate(sets))) == expected


def test_tools_that_every_server_has_cause_no_comparisons(monkeypatch):
    compared = []
    monkeypatch.setattr(funnel, "overlap", lambda *pair: compared.append(pair) or 0)
    merge_forks([server(str(n), ["ping", "help", f"a{n}", f"b{n}", f"c{n}"]) for n in range(200)])
    assert not compared


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("io.github.ada/rain Forecasts for any city\nget_alerts", "weather"),
        ("GitHub\ncreate_issue", "code"),
        ("acme\nreadWorksheet Read the cells of a file\nwriteFormula", "spreadsheets"),
        ("sqlite\nread_query Query a table in a file\nlist_tables", "database"),
        ("查询城市天气", "weather"),
        ("io.github.ada/hello\ngreet Greets a person in a file", "other"),
        ("", "other"),
    ],
)
def test_a_domain_is_read_from_the_words(text, domain):
    assert domain_of(text) == domain


@pytest.mark.parametrize("seed", range(3))
def test_look_alikes_are_the_nearest_by_likeness(seed):
    draw, words = (
        random.Random(seed),
        ["read", "write", "file", "note", "list", "row", "to", "天气"],
    )

    def text(most):
        return " ".join(draw.sample(words, draw.randint(0, most)))

    tools = [tool(draw.choice(["note", "disk"]), f"{text(2)} {n}", text(5)) for n in range(70)]
    found = look_alikes(tools)
    assert any(found.values())
    for each in tools[::4]:
        near = nearest(each, tools)[:5]
        assert found[each.id] == [one.id for one in near if likeness(each, one) >= LOOK_ALIKE]


def test_tools_without_words_have_no_look_alikes():
    assert look_alikes([]) == {}
    assert look_alikes([tool("s", "a"), tool("s", "b")]) == {"s/a": [], "s/b": []}
