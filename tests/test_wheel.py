"""goldcall as pip installs it, outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from doubles.script import Script
from doubles.setups import TIME_SERVER, servers_file
from uv import find_uv_bin

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def tracked():
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    return run("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]


@pytest.fixture(scope="module")
def wheel(tracked, tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in tracked:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name, follow_symlinks=False)
    run(find_uv_bin(), "build", "--wheel", cwd=source)
    return next(source.glob("dist/*.whl"))


def test_it_holds_every_data_file(wheel, tracked):
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name.removeprefix("goldcall/") for name in archive.namelist()}
    assert {name for name in tracked if name.startswith("data/")} - shipped == set()


def test_it_builds_verifies_and_evaluates(wheel, tmp_path, endpoint, prefect_url):
    uv, home = find_uv_bin(), tmp_path / "environment"
    run(uv, "venv", "--python", sys.executable, home)
    run(uv, "pip", "install", "--no-deps", "--python", home / "bin" / "python", wheel)
    # The dependencies are ours, without the link that leads back to the checkout.
    site = next(home.glob("lib/*/site-packages"))
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    env = os.environ | {"PREFECT_API_URL": prefect_url}

    def goldcall(*arguments):
        return run(home / "bin" / "goldcall", *arguments, cwd=tmp_path, env=env)

    where = "import goldcall; print(goldcall.__file__)"
    assert run(home / "bin" / "python", "-c", where, cwd=tmp_path).startswith(str(site))
    time = site / "goldcall" / "data" / "catalogues" / "default" / "time"
    servers_file(tmp_path, time=TIME_SERVER | {"goldcall": {"install": str(time)}})
    (tmp_path / "goldcall.yaml").write_text("kinds: {single: 1}\ndifficulty: {easy: 1}")
    endpoint.answer = Script()
    goldcall("build", "--servers", "mcp.json", "--model", "openai/scripted", "--items", "1")
    assert " 0 fail" in goldcall("verify", "latest", "--servers", "mcp.json")
    assert "100.0%" in goldcall("eval", "latest", "--model", "openai/scripted")
