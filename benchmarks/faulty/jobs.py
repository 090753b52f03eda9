"""A build and an evaluation on each track, and what must come of each."""

import json
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

import duckdb
from doubles import larder, tracker
from doubles.depot import Depot, Steady
from doubles.setups import ROLES

from goldcall.runtime.files import read_yaml
from goldcall.runtime.folders import DATA

HERE, NOW = Path(__file__).parent, "2026-03-18T10:30:00Z"
FIRST_KIND = read_yaml(DATA / "task_kinds.yaml")["rules"]["brief"][:40]
LIMITS = {"limits": {"concurrency": 4}}
TASKS = {
    "items": 0,
    "probes": 1,
    "tracks": {"steps": 4, "per_family": 2, "sizes": ["small", "medium"]},
}


class Job(NamedTuple):
    name: str
    folder: str
    command: str
    model: object
    outcome: str
    """A query on its output. No id that a server draws is in it."""

    def rows(self, out):
        with duckdb.connect() as database:
            return sorted(database.sql(self.outcome.format(out=out)).fetchall(), key=str)


class Families(tracker.Tracker):
    """Its answer depends on the prompt alone, so that a resumed build gets the same."""

    def __call__(self, body):
        system, user = (message.get("content") or "" for message in body["messages"][:2])
        if system.startswith("You write a family"):
            return tracker.FAMILIES["close" if FIRST_KIND in system + user else "name"]
        return super().__call__(body)


def _behind_proxy(path, weather, **env):
    entries = json.loads(Path(path).read_text())["mcpServers"]
    for entry in entries.values():
        entry["args"] = [
            "-S",
            str(HERE / "proxy.py"),
            str(weather),
            entry["command"],
            *entry["args"],
        ]
        entry |= {"command": sys.executable, "env": {"SHOP_TOKEN": "${SHOP_TOKEN}", **env}}
    Path(path).write_text(json.dumps({"mcpServers": entries}))


def jobs(root, weather):
    def project(name, write, settings, **env):
        (folder := root / name).mkdir()
        _behind_proxy(servers := write(folder), weather, **env)
        usual = {"servers": str(servers), "models": ROLES, "now": NOW}
        (folder / "goldcall.yaml").write_text(json.dumps(usual | LIMITS | settings))

    def steady_depot(folder):
        (depot := Depot(folder)).servers["scale"]["tools"]["weight_of"]["stamp"] = False
        return depot.save()

    project(
        "routing", steady_depot, {"items": 2, "kinds": {"single": 1}, "difficulty": {"easy": 1}}
    )
    project("files", tracker.servers, TASKS)
    project("replayed", tracker.servers, TASKS, LEAVE_KEY="1")
    project("creation", larder.larder, larder.SETTINGS | {"items": 0})
    released = "SELECT {} FROM '{{out}}/releases/latest/{}/*.parquet'".format
    tasks = released("id, request, answer, size, difficulty", "steps")
    trials = "SELECT task_id, model, right_decision FROM '{out}/trajectories.parquet'"
    evaluate = "eval unbroken/releases/latest --servers mcp.json"
    agent = shlex.quote(shlex.join([sys.executable, str(HERE / "agent.py")]))
    makers = larder.LarderScript(good=[larder.SOURCE], bad=["def broken(:\n"])
    items = released("id, request, difficulty, gold", "routing")
    made = released("id, requirement, len(tests), len(tasks)", "creation")
    attempts = "SELECT maker, outcome, fell_at FROM '{out}/attempts.parquet'"
    models = "--model openai/{} --model openai/{}".format
    return [
        Job("build routing items", "routing", "build", Steady(), items),
        Job("build tasks on worlds in files", "files", "build", Families(), tasks),
        Job("build tasks on replayed worlds", "replayed", "build", Families(), tasks),
        Job("build a creation item", "creation", "build", makers, made),
        Job("eval tasks", "files", f"{evaluate} {models('careful', 'hasty')}", Families(), trials),
        Job("eval --agent", "replayed", f"{evaluate} --agent {agent}", Families(), trials),
        Job("eval creation", "creation", f"{evaluate} {models('good', 'bad')}", makers, attempts),
    ]
