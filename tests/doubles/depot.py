"""Two drifting servers, and a scripted model that reads their tools from each prompt."""

import json
import re
import sys
from collections import Counter

from doubles.script import EMPTY_MAP, Script
from doubles.setups import HERE, servers_file
from goldcall.runtime.releases import open_release

GOODS = ["Kettle", "Teapot", "Ladle", "Sieve", "Whisk", "Grater"]
QUESTIONS = {
    "price": "How much is the {}?",
    "weight": "How heavy is the {}?",
    "shelf": "Where do we keep the {}?",
}
NO_CALL = {
    "general knowledge answers": "Why do so many labels end in nines?",
    "leaves out": "How much is that thing?",
}


def tool(topic, **options):
    values = {name: f"{topic} {number}" for number, name in enumerate(GOODS, 1)}
    return {"description": f"The {topic}.", "parameter": "product", "values": values, **options}


def rows_of(folder):
    return {row["id"]: row for row in open_release(folder).items}


class Depot:
    def __init__(self, folder):
        self.folder = folder
        self.servers = {
            "till": {"tools": {"price_of": tool("price")}},
            "scale": {"tools": {"weight_of": tool("weight", stamp=True)}},
        }
        self.price = self.servers["till"]["tools"]["price_of"]

    def save(self):
        entries = {}
        for name, settings in self.servers.items():
            (self.folder / f"{name}.json").write_text(json.dumps(settings))
            arguments = [str(HERE / "depot_server.py"), str(self.folder / f"{name}.json")]
            entries[name] = {"command": sys.executable, "args": arguments}
            entries[name] |= settings.get("entry", {})
        return servers_file(self.folder, **entries)


class Clerk(Script):
    def __init__(self):
        super().__init__()
        self._asked = Counter()

    def __call__(self, body):
        system, user = (message["content"] for message in body["messages"][:2])
        if system.startswith("You choose"):
            (function,) = (each["function"] for each in body["tools"])
            return self.calling(function, self.next_good(function["description"]))
        if system.startswith(("Make the fewest", "Make all")):
            return self.answer(body["model"], user, [each["function"] for each in body["tools"]])
        return super().__call__(body)

    def next_good(self, text):
        topic = re.search("|".join(QUESTIONS), text)[0]
        with self._lock:
            self._asked[topic] += 1
            return GOODS[(self._asked[topic] - 1) % len(GOODS)]

    def calling(self, function, good):
        return [(function["name"], dict.fromkeys(function["parameters"]["properties"], good))]

    def answer(self, model, request, functions):
        for function in functions:
            topic = re.search("|".join(QUESTIONS), function["description"])[0]
            for good in GOODS:
                if request == QUESTIONS[topic].format(good):
                    return self.calling(function, good)
        return "Let me answer that in words, or is more needed?"

    def map(self, tool):
        trigger = {"intent": "ask", "goal": f"know the {tool}", "combines": False, "timed": False}
        missing = {"goal": "ask vaguely", "missing": "product"}
        negatives = {"no_tool": ["learn about labels"], "missing_info": [missing]}
        return EMPTY_MAP | {"triggers": [trigger]} | (negatives if "price" in tool else {})

    def write(self, prompt):
        for marker, request in NO_CALL.items():
            if marker in prompt:
                return request
        given = re.search("|".join(GOODS), prompt.partition("Make it unlike")[0])
        topic = re.search("|".join(QUESTIONS), prompt)[0]
        return QUESTIONS[topic].format(given[0] if given else self.next_good(topic))


class Steady(Clerk):
    """Gives one answer to one prompt, whatever the order of asking."""

    def next_good(self, text):
        return "Kettle"
