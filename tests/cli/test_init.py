import json
import sys
import tempfile
from pathlib import Path

import pytest
from doubles.setups import projects, servers_file, unruly

import goldcall
from goldcall.cli import main
from goldcall.runtime.config_file import read_config, write_template
from goldcall.runtime.servers.entries import read_servers
from goldcall.schemas.errors import InputError

OWN, CLIENT = Path("goldcall-servers.jsonc"), Path(".cursor/mcp.json")
INIT = ["init", "--servers", str(CLIENT)]


@pytest.fixture(autouse=True)
def client(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CLIENT.parent.mkdir()
    entry = projects(tmp_path, "--all", "plain-password") | {"env": {"KEY": "another-password"}}
    servers_file(CLIENT.parent, notes=entry, broken=unruly("crash"))


def extend(**entries):
    OWN.write_text(json.dumps({"goldcallExtends": str(CLIENT), "mcpServers": entries}))


def shown(capsys):
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_a_proposal_counts_only_once_it_is_confirmed(capsys):
    before = CLIENT.read_bytes()
    assert main(INIT) == 0
    lines = shown(capsys)
    assert "notes: 0 of 6 tools may run" in lines
    assert "get_note no: nothing says that it only reads" in lines
    assert any(line.startswith("broken: failed") for line in lines)
    assert read_config(Path("goldcall.yaml"), {}).servers == OWN
    assert read_servers(OWN) == read_servers(CLIENT)
    reads, others = OWN.read_text().split('"allow"')
    assert '// "get_note",' in reads and '// "find_and_delete",' in others
    assert "password" not in OWN.read_text() + Path("goldcall.yaml").read_text()

    OWN.write_text(confirmed := OWN.read_text().replace('// "get_note"', '"get_note"'))
    assert main(INIT) == 0
    assert {"notes: 1 of 6 tools may run", "get_note yes, as a read"} <= set(shown(capsys))
    assert (OWN.read_text(), CLIENT.read_bytes()) == (confirmed, before)


def test_files_that_are_there_are_left_as_they_are(capsys):
    Path("goldcall.yaml").write_text("items: 3")
    goldcall.init(servers=CLIENT, progress=print)
    assert f'servers: "{OWN}"' in shown(capsys)
    OWN.write_text("{}")
    assert main(INIT) == 2
    assert (Path("goldcall.yaml").read_text(), OWN.read_text()) == ("items: 3", "{}")


def test_our_file_adds_to_the_clients_with_paths_of_its_own(capsys):
    servers_file(CLIENT.parent, notes=projects("real", "--all", writes=["a"]), off={"command": "x"})
    Path("data").mkdir()
    options = {"workspace": "data", "writes": ["b"], "reset": ["touch", "was-reset"]}
    args = projects("${workspace}", "--all")["args"]
    extend(notes={"args": args, "goldcall": options}, off={"disabled": True})
    (server,) = read_servers(OWN)
    assert server.options.writes == ["a", "b"]
    assert (server.folder / server.options.workspace).samefile("data")
    assert main(INIT) == 0
    assert "notes: 6 of 6 tools may run" in shown(capsys)
    assert Path("was-reset").exists()


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"ntoes": {}}, "Did you mean 'notes'"),
        ({"notes": []}, "write it as"),
        ({"notes": {"read_only": []}}, "'read_only' is not read there"),
        ({"notes": {"goldcall": 3}}, "goldcall"),
        ({"notes": {"goldcall": {"workspace": "."}}}, "never uses"),
    ],
)
def test_a_mistake_in_our_file_is_named(entries, message):
    extend(**entries)
    with pytest.raises(goldcall.InputError, match=f"{OWN}.*{message}"):
        read_servers(OWN)


def test_a_server_that_refuses_its_workspace_is_told_where_that_is(capsys):
    Path("data").mkdir()
    refuse = "import sys; sys.exit(f'{sys.argv[1]} is a system folder')"
    entry = {"command": sys.executable, "args": ["-c", refuse, "${workspace}"]}
    servers_file(CLIENT.parent, notes=entry | {"goldcall": {"workspace": "../data"}})
    main(INIT)
    out = capsys.readouterr().out
    assert f"/workspace/notes stands for a copy of the seed under {tempfile.gettempdir()}" in out
    assert "set TMPDIR" in out and "Next: goldcall build" not in out


def test_a_section_from_the_manual_can_be_pasted_under_the_template(tmp_path):
    template = write_template(path := tmp_path / "pasted.yaml").read_text()
    for text in (f"{template}\nlimits:\n  rounds: 3\n", f"limits:\n  rounds: 3\n{template}"):
        path.write_text(text)
        assert read_config(path, {}).limits.rounds == 3
    path.write_text("limits:\n  rounds: 3\nlimits:\n  retries: 1\n")
    with pytest.raises(InputError, match="given twice"):
        read_config(path, {})
