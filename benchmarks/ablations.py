"""What a release would be without the judge, and without hardening. See docs/audit.md."""

import argparse
import tempfile
from pathlib import Path

import goldcall
from goldcall.runtime.locate import locate
from goldcall.runtime.releases import open_release
from goldcall.schemas.items import Reason
from goldcall.schemas.records import to_json
from goldcall.stages.checks.judge import tool_card
from goldcall.stages.rebuild.earlier import read_harvest


def without_content(harvest):
    """The judge has the last word, so what it refused had passed every other check."""
    refused = [each for each in harvest.rejects if each.reason is Reason.CONTENT]
    replaced = sum(each.reason in (Reason.REPLACED, Reason.DUPLICATE) for each in harvest.rejects)
    heard = len(harvest.items) + replaced + len(refused)
    print(f"Without the judge: {len(refused)} of {heard} wordings more would have passed")


def without_hardening(figures):
    first, last = figures["screened_reached_at_first"], figures["screened_reached"]
    print(f"At their target, of {figures['screened']}: {first} as first written, {last} in the end")


def on_another_model(harvest, model, count):
    """Both wordings of each hardened item, put to a model that had no part in choosing them."""
    first = {each.detail.split()[-1]: each for each in harvest.rejects if each.stage == "harden"}
    hardened = sorted((item for item in harvest.items if item.id in first), key=lambda i: i.id)
    rows = []
    for item in sorted(hardened[:count], key=lambda item: item.server):
        tools = [tool_card(harvest.tools[t]) | {"server": item.server} for t in item.mounted]
        row = item.model_dump(mode="json", exclude_none=True) | {"tools": tools}
        easier = {"id": f"first {item.id}", "request": first[item.id].request, "history": []}
        rows += [row | easier, row | {"id": f"hardened {item.id}"}]
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "pairs.jsonl")).write_text("\n".join(map(to_json, rows)), "utf-8")
        results = goldcall.evaluate(file, model, out=Path(folder, "out")).results.to_pylist()
    for wording in ("first", "hardened"):
        own = [r["outcome"] for r in results if not r["baseline"] and r["id"].startswith(wording)]
        counts = {outcome: own.count(outcome) for outcome in sorted(set(own))}
        print(f"{model}, {wording} wording: {counts}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", nargs="?", default="reference")
    parser.add_argument("--model", help="also put both wordings of hardened items to this model")
    parser.add_argument("--pairs", type=int, default=30)
    asked = parser.parse_args()
    release = open_release(locate(asked.release))
    harvest = read_harvest(release)
    without_content(harvest)
    without_hardening(release.manifest["hardening"])
    if asked.model:
        on_another_model(harvest, asked.model, asked.pairs)
