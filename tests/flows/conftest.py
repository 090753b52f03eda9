import shutil

import pytest
from doubles.depot import Clerk, Depot, rows_of
from doubles.setups import ROLES, TIME_SERVER, servers_file

import goldcall

SETTINGS = {"items": 6, "kinds": {"single": 4, "no_tool": 1, "missing_info": 1}}


@pytest.fixture
def settings(tmp_path):
    return {
        "servers": str(servers_file(tmp_path, time=TIME_SERVER)),
        "out": str(tmp_path / "out"),
        "models": ROLES,
        "now": "2026-03-18T10:30:00Z",
        "items": 1,
        "kinds": {"single": 1},
        "difficulty": {"easy": 1},
    }


@pytest.fixture
def build(settings, endpoint):
    def run(script, **overrides):
        endpoint.answer = script
        return goldcall.build(**settings | overrides)

    return run


@pytest.fixture(scope="session")
def built_once():
    return {}


@pytest.fixture
def depot(tmp_path):
    return Depot(tmp_path)


@pytest.fixture
def first(built_once, build, depot, tmp_path, tmp_path_factory):
    """The first release's rows by id. Its folder is in place, and its model goes on from it."""
    if not built_once:
        out, clerk = tmp_path_factory.mktemp("first") / "out", Clerk()
        build(clerk, servers=depot.save(), out=out, validation_share=0.5, **SETTINGS)
        built_once.update(out=out, asked=clerk._asked)
    shutil.copytree(built_once["out"], tmp_path / "out", symlinks=True)
    return rows_of(tmp_path / "out")


@pytest.fixture
def rebuild(first, built_once, build, depot, endpoint):
    def run(model=Clerk, **overrides):
        clerk = model()
        clerk._asked.update(built_once["asked"])
        endpoint.requests.clear()
        return build(clerk, servers=depot.save(), **SETTINGS | overrides)

    return run
