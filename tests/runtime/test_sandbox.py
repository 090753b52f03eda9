import json
import os
import socket
import subprocess
from pathlib import Path

import psutil
import pytest
from doubles.setups import call, crawled, nosy, servers_file

from goldcall.cli import main
from goldcall.runtime.concurrency import gather
from goldcall.runtime.servers.workspace import state_of
from goldcall.schemas.errors import InfrastructureFailure

KEY = "sk-provider-0123456789"


async def said(ctx, tool_id, **arguments):
    run = await ctx.servers.run([call(tool_id, **arguments)], ctx.world)
    return run.results[0].text


async def test_a_sandboxed_server_sees_its_workspace_and_nothing_else(
    tmp_path, monkeypatch, with_sandbox
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    named = {"env": {"MINE": "${OPENAI_API_KEY}"}}
    path = servers_file(
        tmp_path,
        held=nosy({}, workspace="seed"),
        free=nosy(workspace="seed") | named,
        online=nosy({"network": True}, workspace="seed"),
    )
    (tmp_path / "seed" / "own.txt").write_text("mine")
    (private := tmp_path / "private.txt").write_text("diary")
    async with crawled(path) as (ctx, found):
        assert {name: s.sandboxed for name, s in found.items()} == {
            "held": True,
            "free": False,
            "online": True,
        }
        assert await said(ctx, "held/read", path="/workspace/held/own.txt") == "mine"
        for outside in (private, Path("/etc/passwd"), Path(__file__)):
            assert await said(ctx, "held/read", path=str(outside)) == "FileNotFoundError"
        assert await said(ctx, "free/read", path=str(private)) == "diary"
        assert await said(ctx, "held/write", path="/usr/planted") == "OSError"
        assert KEY[::-1] not in await said(ctx, "held/environment")
        assert KEY[::-1] in await said(ctx, "free/environment")
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
            assert await said(ctx, "held/connect", port=port) == "ConnectionRefusedError"
            assert await said(ctx, "online/connect", port=port) == "None"


async def test_memory_and_time_are_capped(tmp_path, with_sandbox):
    path = servers_file(tmp_path, held=nosy({"memory_mb": 128, "cpu_seconds": 1}))
    async with crawled(path) as (ctx, _):
        assert await said(ctx, "held/allocate", mb=32) == str(32 * 2**20)
        assert await said(ctx, "held/allocate", mb=256) == "MemoryError"
        with pytest.raises(InfrastructureFailure, match="died in spin"):
            await said(ctx, "held/spin")


def test_with_no_sandbox_nothing_starts_without_the_flag(tmp_path, without_sandbox, capsys):
    started = tmp_path / "started"
    entry = nosy({})
    script = f'touch {started}; exec "$0" "$@"'
    entry |= {"command": "sh", "args": ["-c", script, entry["command"], *entry["args"]]}
    command = [
        "crawl",
        "--servers",
        str(servers_file(tmp_path, held=entry)),
        "--out",
        str(tmp_path),
    ]
    assert main(command) == 1
    refusal = capsys.readouterr().err
    assert "No permissions" in refusal and "--allow-unsandboxed" in refusal
    assert not started.exists()

    assert main([*command, "--allow-unsandboxed"]) == 0
    assert started.exists()
    assert main(["sql", "--on", str(tmp_path), "--json", "FROM servers"]) == 0
    row = json.loads(capsys.readouterr().out.splitlines()[-1])
    # Nothing would undo its writes, so none was tried.
    assert (row["sandboxed"], row["reason"]) == (False, "no_safe_trial")


async def test_idle_servers_give_way_so_that_few_are_alive(tmp_path):
    names = [f"s{number}" for number in range(5)]
    path = servers_file(tmp_path, **{name: nosy(read_only=["pid"]) for name in names})
    async with crawled(path, limits={"live_servers": 2}) as (ctx, _):
        pids = await gather(said(ctx, f"{name}/pid") for name in names)
        assert len(set(pids)) == 5
        assert sum(psutil.pid_exists(int(pid)) for pid in pids) == 2


@pytest.mark.parametrize("confined", [True, False])
def test_settings_that_a_server_leaves_in_a_repository_start_no_program(
    tmp_path, confined, with_sandbox
):
    workspace, ran = tmp_path / "workspace", tmp_path / "ran"
    subprocess.run(["git", "init", "-q", workspace], check=True)
    (workspace / ".git/refs/heads/lost").write_text("1" * 40)
    (workspace / ".git/config").write_text(
        "[core]\nrepositoryformatversion = 1\n[extensions]\npartialClone = origin\n"
        f'[remote "origin"]\npromisor = true\nurl = {workspace}\nuploadpack = touch {ran}\n'
    )
    state_of(workspace, confined=confined)
    assert not ran.exists()


def test_an_odd_workspace_is_read_or_refused_and_never_hangs(tmp_path, monkeypatch):
    monkeypatch.setattr("goldcall.runtime.servers.workspace.GIT_SECONDS", 0.5)
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/HEAD").write_bytes(b"\xff")
    before = state_of(tmp_path)
    (tmp_path / "link").symlink_to(tmp_path.parent)
    assert state_of(tmp_path) != before
    with (tmp_path / "sparse").open("wb") as file:
        file.truncate(2**31)
    with pytest.raises(OSError, match="twice the limit"):
        state_of(tmp_path)
    (tmp_path / "sparse").unlink()
    (tmp_path / ".git/HEAD").unlink()
    os.mkfifo(tmp_path / ".git/HEAD")
    with pytest.raises(OSError, match="hangs"):
        state_of(tmp_path)


async def test_a_sandboxed_server_finds_its_own_script_and_is_told_of_what_it_lacks(
    tmp_path, with_sandbox
):
    (tmp_path / "mine.py").write_text(Path(nosy()["args"][1]).read_text())
    (tmp_path / "parted.py").write_text("import mine")
    entries = {
        name: nosy() | {"args": ["-S", f"{name}.py"], "goldcall": {"sandbox": True}}
        for name in ("mine", "parted")
    }
    async with crawled(servers_file(tmp_path, **entries)) as (ctx, found):
        beside = str(tmp_path / "parted.py")
        assert await said(ctx, "mine/read", path=beside) == "FileNotFoundError"
    assert '"sandbox": {"read": [...]}' in found["parted"].detail
