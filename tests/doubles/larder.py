"""The creation track on the larder server, and a model that plays each of its roles.

    build(LarderScript(), servers=larder(tmp_path), **SETTINGS)

The desk server stands beside it, for the one routing item that a build needs. Under `eval`,
`LarderScript(good=[SOURCE])` has the model "good" reply with these programs in turn.
"""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

import goldcall
from doubles import larder_server, task_script
from doubles.setups import HERE
from doubles.tables import creation_row, read_creation
from goldcall.runtime.releases import open_release
from goldcall.runtime.tables import write_table
from goldcall.schemas import tables
from goldcall.stages.tracks.creation import judging

SETTINGS = task_script.SETTINGS | {"tracks": {"creation": ["larder"]}}
SOURCE = (HERE / "larder_server.py").read_text()
STOCK = {"barley": 4127, "millet": 9034, "oats": 0, "rye": 615, "spelt": 2280, "żyto": 58}
RENAMES = {
    "count_stock": "get_stock",
    "list_grains": "show_grains",
    "take_stock": "withdraw_stock",
    "grain_label": "grain_name",
    "least_grams": "min_grams",
    "gram_amount": "grams",
}
REQUIREMENT = (
    "Keep a larder in a JSON file. Tell how much of a grain is left, name those with at least some "
    "weight, and remove a weight. Refuse an unknown grain, and a weight that is not there."
)


def count(grain):
    return "count_stock", {"grain_label": grain}


def listed(least):
    return "list_grains", {"least_grams": least}


def take(grain, grams):
    return "take_stock", {"grain_label": grain, "gram_amount": grams}


TRIALS = [count("barley"), listed(100), take("rye", 15)]
TESTS = [
    *(("ordinary", [call]) for call in (count("millet"), count("rye"), listed(3000), listed(700))),
    *(("boundary", [call]) for call in (count("oats"), count("żyto"), listed(99999))),
    *(("negative", [call]) for call in (count("gravel"), count("sand"), take("rye", 616))),
    ("sequence", [take("millet", 34), count("millet")]),
    ("sequence", [take("barley", 1000), count("barley")]),
]
TASK = "I used 77 grams of spelt. Note that. How much is left?"
TASK_CALLS, ANSWER = [take("spelt", 77), count("spelt")], "2203"
OBJECTION = {"number": 1, "reason": "scripted"}
JUDGE = {"judge": "openai/judge"}
RULINGS = (
    "You check a benchmark item in which",
    "You pair the",
    "You compare the results",
    "You read an assistant's answer to a q",
)
FAIR = {"false_statements": [], "unfair_tests": [], "faulty_tasks": []}


def larder(folder, *arguments, script=HERE / "larder_server.py", **stock):
    """Gives a servers file. Called again with another `stock`, it makes the server drift."""
    path = task_script.desk(folder)
    (folder / "larder").mkdir(exist_ok=True)
    (folder / "larder" / "stock.json").write_text(json.dumps(STOCK | stock))
    trials = {tool: {"arguments": values} for tool, values in TRIALS}
    (folder / "larder.yaml").write_text(json.dumps({"format_version": 1, "tools": trials}))
    servers = json.loads(path.read_text())
    servers["mcpServers"]["larder"] = {
        "command": sys.executable,
        "args": ["-S", str(script), *arguments],
        "cwd": "${workspace}",
        "goldcall": {"workspace": "larder", "trials": "larder.yaml"},
    }
    path.write_text(json.dumps(servers))
    return path


def renamed(text):
    return re.sub("|".join(RENAMES), lambda name: RENAMES[name[0]], text)


def edited(old, new, source=SOURCE):
    assert source.count(old) == 1, old
    return source.replace(old, new)


def on_call(statement, source=SOURCE):
    """The server, with this run first in each call."""
    start = "def called(name, arguments):\n"
    return edited(start, f"{start}    {statement}\n", source)


def planned(calls):
    return [{"tool": tool, "arguments_json": json.dumps(values)} for tool, values in calls]


class LarderScript(task_script.TaskScript):
    tests = TESTS

    def __init__(self, **programs):
        super().__init__()
        self.programs = programs

    def __call__(self, body):
        messages = [{"content": ""} | message for message in body["messages"]]
        system, user = messages[0]["content"], messages[1]["content"]
        turn = sum(message["role"] == "assistant" for message in messages)
        roles = {
            "You write unit tests": lambda: {"tests": self.unit_tests(user)},
            "You write tasks for": lambda: {"tasks": self.tasks()},
            "You write the requirement": lambda: {"requirement": self.requirement(user)},
            "You check a benchmark item in which": lambda: FAIR | self.item_ruling(user),
            "You pair the interface": lambda: self.pairs(user),
            "You compare the results": lambda: self.result_ruling(user),
            "You read an assistant's answer to a question": lambda: self.answer_ruling(user),
            "You design the interface": lambda: self.interface(body["model"]),
            "You write an MCP server": lambda: self.program(body["model"], turn),
        }
        if user == TASK:
            return self.question(body, turn)
        play = next((play for opening, play in roles.items() if system.startswith(opening)), None)
        return play() if play else super().__call__(body | {"messages": messages})

    def unit_tests(self, prompt):
        tests = self.tests if "count_stock" in prompt else []
        return [{"kind": kind, "about": "a case", "calls": planned(calls)} for kind, calls in tests]

    def tasks(self):
        return [{"request": TASK, "calls": planned(TASK_CALLS), "answer": ANSWER}]

    def requirement(self, prompt):
        return REQUIREMENT

    def ruling(self, prompt):
        return {}

    def item_ruling(self, prompt):
        for case in judging.ITEMS.cases():
            if case.requirement in prompt:
                found = "It is false." if case.fault == "false_statements" else OBJECTION
                return {case.fault: [found]} if case.fault else {}
        return self.ruling(prompt)

    def pairs(self, prompt):
        real, made = (re.findall(rf'(?m)^{side}: "(.*?)"', prompt) for side in ("Real", "Made"))
        pairs = {name: RENAMES[name] for name in real if RENAMES.get(name) in made}
        for case in judging.ATTEMPTS.cases():
            if case.ask == "pairs" and case.given["real"][0]["name"] in real and not case.fault:
                pairs = case.pairs
        return {"reason": "scripted", "pairs": [{"real": a, "made": b} for a, b in pairs.items()]}

    def result_ruling(self, prompt):
        """A result is right if it has the real one's figures and grains."""
        real, made = map(json.loads, re.findall(r"(?m)^\w+ result: (.*)", prompt))
        facts = [re.findall(rf"\b(?:\d+|{'|'.join(STOCK)})\b", text) for text in (real, made)]
        return self.ruled(made, facts[0] == facts[1])

    def answer_ruling(self, prompt):
        said = json.loads(prompt.rpartition("Reply: ")[2])
        return self.ruled(
            said, ANSWER in said and ANSWER in prompt.split("Result: ", 1)[1].split("Reply: ")[0]
        )

    def ruled(self, text, correct):
        for case in judging.ATTEMPTS.cases():
            if text in (case.given.get("made"), case.given.get("said")):
                correct = not case.fault
        return {"reason": "count_stock gave another result", "correct": correct}

    def interface(self, model):
        cards = json.loads(renamed(json.dumps(larder_server.cards())))
        tools = [
            {
                "name": card["name"],
                "description": card["description"],
                "input_schema_json": json.dumps(card["inputSchema"]),
            }
            for card in cards
        ]
        return {"tools": tools}

    def program(self, model, turn):
        """What is no program is said as it is."""
        text = self.programs[model][min(turn, len(self.programs[model]) - 1)]
        return f"Here it is.\n```python\n{text}```\n" if "\n" in text else text

    def question(self, body, turn):
        """It knows the answer whatever the server says, as a strong agent may."""
        if turn:
            return f"Answer: {ANSWER}"
        calls = json.dumps(TASK_CALLS)
        return json.loads(calls if "count_stock" in json.dumps(body["tools"]) else renamed(calls))


_built = {}


@pytest.fixture
def item(build, tmp_path, tmp_path_factory, monkeypatch):
    """The larder's item. The current folder has its release in `out`, and mcp.json."""
    monkeypatch.chdir(tmp_path)
    servers = larder(tmp_path)
    if not _built:
        out = tmp_path_factory.mktemp("larder") / "out"
        build(LarderScript(), servers=servers, out=out, **SETTINGS)
        _built["releases"] = out / "releases"
    shutil.copytree(_built["releases"], "out/releases", symlinks=True)
    (found,) = read_creation(open_release(Path("out")).folder)
    return found


def file_of(item, **fields):
    path = Path("creation", "test.parquet").absolute()
    write_table(path, [creation_row(item.model_copy(update=fields))], tables.CREATION_ITEMS)
    return path


@pytest.fixture
def evaluate(endpoint):
    """Each of the script's makers is a model under test."""

    def run(dataset, script=None, limits=None, **options):
        endpoint.answer = script = script or LarderScript()
        endpoint.requests.clear()
        Path("goldcall.yaml").write_text(json.dumps({"limits": {"retries": 0, **(limits or {})}}))
        usual = {
            "model": [f"openai/{name}" for name in script.programs],
            "track": "creation",
            "servers": "mcp.json",
            "config": "goldcall.yaml",
        }
        return goldcall.evaluate(dataset, **usual | options)

    return run


def by_maker(evaluation):
    return {row["maker"].removeprefix("openai/"): row for row in evaluation.attempts.to_pylist()}
