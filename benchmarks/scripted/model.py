"""A model that plays every role on the store servers, and errs at the rates below."""

import json
import random
import re
from collections import Counter

from doubles.script import EMPTY_MAP, Script, after_a_turn

from scripted.server import ENDING, TOPICS

# Shares of the writer's requests: with a fault that code sees, and with one that it takes a model
# to see.
NAMES_THE_TOOL, ASKS_FOR_ANOTHER_THING = 0.08, 0.08
# Shares of a generator's turns, and of the sound answers that the judge refuses.
WRONG_PROPOSAL, HARSH_RULING = 0.15, 0.02
# Panels fail together: so many requests are tricky, as first written and once hardened.
TRICKY, TRICKY_HARDENED = 0.25, 0.6
# How often each model fails on a plain request, and on a tricky one.
FAILS = {"small": (0.05, 0.8), "medium": (0.02, 0.6), "large": (0.01, 0.4)}

HARDENED = "A customer is waiting. "
LOOK_ALIKES = {"price": "discount", "discount": "price", "weight": "height", "height": "weight"}
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
THINGS = (  # noqa: SIM905
    "anchors apples bees bridges cactuses camels candles castles cellos cheeses comets corals "
    "crows deserts drums eagles engines ferns flutes forests glaciers goats harbours helmets "
    "islands kites ladders lemons magnets maps mirrors monks mushrooms onions operas owls pearls "
    "pianos pirates poems rivers robots saddles sailors spiders statues storms tents tigers "
    "trains tulips tunnels turtles violins volcanoes wagons whales windmills wolves zebras"
).split()
NO_CALL = {
    "general knowledge answers": "Why are {}, {}, {} and {} sold apart?",
    "none of the tools can do it": "Paint me {} with {}, {} and {}.",
    "leaves out": "Look up that thing for {}, {}, {} and {}.",
}
TOOL = re.compile(rf"({'|'.join(TOPICS)})_of(\w*)")
CALL = re.compile(r'^(?:Call: )?([a-z]+)_of\w*\(product="(\w+)"\)', re.MULTILINE)
ASKING = {
    topic: re.compile(re.escape(question).replace(r"\{\}", r"(\w+)"))
    for topic, (_, question) in TOPICS.items()
}


def asked_in(request):
    return sorted((topic, name) for topic, ask in ASKING.items() for name in ask.findall(request))


def asking(lookups):
    return " ".join(TOPICS[topic][1].format(product) for topic, product in lookups)


def tool_for(topic, product):
    return f"{topic}_of{product.rpartition(ENDING)[2]}"


def calling(lookups):
    return [(tool_for(topic, product), {"product": product}) for topic, product in lookups]


def request_in(prompt):
    return json.loads(re.search("^Request: (.*)", prompt, re.MULTILINE)[1])


def mistaken(topic):
    return LOOK_ALIKES.get(topic, "price")


class Storekeeper(Script):
    def __init__(self, seed):
        super().__init__()
        self._seed, self._asked = seed, Counter()

    def __call__(self, body):
        # As under a temperature, a prompt that is asked again gets another answer.
        prompt = hash(json.dumps([body["model"], body["messages"]]))
        self._asked[prompt] += 1
        self.dice = random.Random(f"{self._seed} {prompt} {self._asked[prompt]}")
        self.offered = [each["function"]["name"] for each in body.get("tools", [])]
        return super().__call__(body)

    def chance(self, share):
        return self.dice.random() < share

    def product(self, store):
        return "".join(self.dice.choices(SYLLABLES, k=4)).title() + ENDING + store

    def map(self, tool):
        topic, store = TOOL.match(tool).groups()
        alike = [f"{LOOK_ALIKES[topic]}_of{store}"] if topic in LOOK_ALIKES else []
        return EMPTY_MAP | {
            "look_alikes": alike,
            "triggers": [
                {
                    "intent": why,
                    "goal": f"know a {topic} to {why}",
                    "combines": True,
                    "timed": False,
                }
                for why in ("buy", "sell", "pack")
            ],
            "no_tool": [f"learn what {topic} means"],
            "other_tool": [{"goal": f"check on a {topic}", "neighbour": each} for each in alike],
            "beyond_capability": [f"change a {topic}"],
            "missing_info": [{"goal": f"ask vaguely for a {topic}", "missing": "product"}],
        }

    def lookups(self, tools, prompt):
        times = 1 + ("two or three" in prompt)
        return [(topic, self.product(store)) for topic, store in tools * times]

    def draft(self, prompt):
        return calling(self.lookups(TOOL.findall(" ".join(self.offered)), prompt))

    def write(self, prompt):
        task = prompt.partition("\nVoice: ")[0]
        frame = next((frame for marker, frame in NO_CALL.items() if marker in task), None)
        topics = TOOL.findall(task.partition("\nWord it")[0])
        lookups = CALL.findall(task) or self.lookups(topics, task)
        request = frame.format(*self.dice.sample(THINGS, 4)) if frame else asking(lookups)
        roll = self.dice.random()
        if roll < NAMES_THE_TOOL:
            return f"{request} Use {'_of'.join(topics[0])}."
        if roll < NAMES_THE_TOOL + ASKS_FOR_ANOTHER_THING:
            return asking([(mistaken(topic), product) for topic, product in lookups])
        return request

    def harden(self, prompt):
        return after_a_turn(HARDENED + request_in(prompt), request_in(prompt))

    def offering(self, request):
        return [each for each in asked_in(request) if tool_for(*each) in self.offered]

    def propose(self, model, request, turn, last_message):
        lookups = self.offering(request)
        if lookups and self.chance(WRONG_PROPOSAL):
            topic, product = lookups[0]
            others = [t for t in TOPICS if t != topic and tool_for(t, product) in self.offered]
            another = topic, self.product(product.rpartition(ENDING)[2])
            lookups[0] = (self.dice.choice(others), product) if others else another
        return calling(lookups) or "None of these tools does that."

    def refute(self, request):
        return calling(self.offering(request)) or "The claim is true."

    def judge(self, prompt):
        if "\nGold: " in prompt:
            return False
        is_right = asked_in(request_in(prompt)) == sorted(CALL.findall(prompt))
        return is_right and not self.chance(HARSH_RULING)

    def probe(self, model, request):
        share = TRICKY_HARDENED if request.startswith(HARDENED) else TRICKY
        is_tricky = random.Random(request).random() < share
        lookups = asked_in(request)
        if self.chance(FAILS.get(model, FAILS["medium"])[is_tricky]):
            # One wrong answer to each request, as models tend to fall into the same trap.
            topic, store = TOOL.match(self.offered[0]).groups()
            lookups = [(mistaken(t), n) for t, n in lookups] or [(topic, f"Bo{ENDING}{store}")]
        return calling(lookups) or "I can only answer that in words. Which product is it about?"
