"""How much of the reference build's prompts lies in a prefix that was sent before.

A prompt is read as providers cache it: tools, the reply's schema, then the messages. Requests go
in the order of their batch files, and nothing expires, so the shares are the most that a cache
could give.
"""

import json
import re
import tarfile
from bisect import bisect_left
from collections import Counter, defaultdict
from itertools import accumulate
from os.path import commonprefix

from goldcall.runtime.files import read_yaml
from goldcall.runtime.folders import DATA
from goldcall.runtime.models.cache_marks import CacheMarks
from goldcall.schemas.records import to_json

# The 1,024 tokens below which OpenAI and most Claude models cache nothing.
SHORTEST_CACHED = 4096
WRITE, READ = 1.25, 0.1
TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}")


def requests():
    for archive in sorted((DATA / "reference_build").glob("*requests.tar.xz")):
        with tarfile.open(archive) as files:
            for name in sorted(files.getnames()):
                for line in files.extractfile(name):
                    yield name.split("-")[-2], json.loads(line)["body"]


def templates():
    return {
        path.stem: [text for each in read_yaml(path) for text in each.values()]
        for path in sorted((DATA / "prompts").glob("*.yaml"))
    }


def blocks(body):
    """Each part's text, and whether a cache mark follows it."""
    schema = [body["response_format"]] if "response_format" in body else []
    return [
        (to_json({k: v for k, v in part.items() if k != "cache_control"}), "cache_control" in part)
        for part in (*body.get("tools", []), *schema, *body["messages"])
    ]


def already_sent(text, sent):
    place = bisect_left(sent, text)
    neighbours = sent[max(place - 1, 0) : place + 1]
    sent.insert(place, text)
    shared = (commonprefix([text, other]) for other in neighbours)  # noqa: RUF071
    return max(map(len, shared), default=0)


def claude_bill(parts, cached):
    """In characters at the plain price."""
    prefixes = list(accumulate(text for text, _ in parts))
    marked = [
        prefix
        for prefix, (_, mark) in zip(prefixes, parts, strict=True)
        if mark and len(prefix) >= SHORTEST_CACHED
    ]
    end = len(marked[-1]) if marked else 0
    read = max((len(each) for each in prefixes if len(each) <= end and each in cached), default=0)
    cached.update(marked)
    return READ * read + WRITE * (end - read) + len(prefixes[-1]) - end


def table(title, totals):
    print(
        f"{title:20}{'calls':>7}{'mean size':>11}{'shared':>8}{'cacheable':>11}{'Claude bill':>13}"
    )
    for name, total in sorted(totals.items()):
        shared, long, bill = (total[key] / total["size"] for key in ("shared", "long", "bill"))
        calls, mean = total["calls"], total["size"] // total["calls"]
        print(f"{name:20}{calls:7}{mean:11}{shared:8.0%}{long:11.0%}{bill:13.0%}")
    print()


def main():
    prompts = templates()
    openings = {name: TAG.split(texts[0])[0].strip() for name, texts in prompts.items()}
    roles, by_prompt = defaultdict(Counter), defaultdict(Counter)
    sent, cached, marks = defaultdict(list), defaultdict(set), CacheMarks()
    for role, body in requests():
        parts = blocks(marks.added(body, now=0))
        text, first = "".join(text for text, _ in parts), body["messages"][0]["content"]
        shared = already_sent(text, sent[body["model"]])
        fitting = [name for name, opening in openings.items() if first.startswith(opening)]
        prompt = max(fitting, key=lambda name: len(openings[name]), default="other")
        for total in (roles[role], roles["(all)"], by_prompt[prompt]):
            total.update(calls=1, size=len(text), shared=shared)
            total["long"] += shared if shared >= SHORTEST_CACHED else 0
        bill = claude_bill(parts, cached[body["model"]])
        for total in (roles[role], roles["(all)"], by_prompt[prompt]):
            total["bill"] += bill
    table("role", roles)
    table("prompt", by_prompt)
    print("Fixed characters that come after the first varying part, in lines that are always sent:")
    for name, texts in prompts.items():
        depth, varied, late = 0, False, 0
        for line in "\n".join(texts).splitlines():
            depth += len(re.findall(r"\{%-? (if|for) ", line)) - line.count("{% end")
            varied = varied or bool(TAG.search(line))
            late += len(TAG.sub("", line)) if varied and not depth else 0
        if late >= 150:
            print(f"{name:20}{late:7}")


if __name__ == "__main__":
    main()
