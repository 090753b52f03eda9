"""Score the reference's real servers, and variants of them, on their own creation items.

python benchmarks/server_variants.py OUT [VARIANT ...]

Each variant is the real server behind a proxy, and is written to OUT/VARIANT.json for
`goldcall eval --candidate`. The exit status is 1 if one falls at another level than it should.
No judge is named, so the renamed variant must be undecided.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import yaml
from doubles.tables import read_creation

import goldcall
from goldcall.runtime.locate import locate
from goldcall.runtime.servers.catalogues import creation_servers

HERE = Path(__file__).resolve().parent
FALLS_AT = {
    "real": "",
    "renamed": "undecided",
    "no_start": "L1",
    "wrong_schema": "L2",
    "constant": "L3",
    "never_refuses": "L3",
}


def entry_of(server, variant, facts):
    entry = server.entry.model_dump(exclude_defaults=True)
    entry["goldcall"] = {"install": str(server.folder / server.options.install), "sandbox": True}
    if variant == "real":
        return entry
    program = shutil.which(entry["command"]) or entry["command"]
    proxy = [str(HERE / "variant_proxy" / "proxy.py"), variant, str(facts)]
    entry["args"] = ["-I", *proxy, program, *entry.get("args", [])]
    return entry | {"command": os.path.realpath(sys.executable)}


def write_variants(items, out):
    names = yaml.safe_load((HERE / "fair_renames.yaml").read_text("utf-8"))
    out.mkdir(parents=True, exist_ok=True)
    for item in items:
        refusals = [step.result for test in item.tests for step in test.steps if step.refused]
        facts = {"names": names[item.server], "refusals": refusals}
        (out / f"{item.server}.facts").write_text(json.dumps(facts), encoding="utf-8")
    servers = creation_servers(items, None)
    for variant in FALLS_AT:
        entries = {s.name: entry_of(s, variant, out / f"{s.name}.facts") for s in servers}
        (out / f"{variant}.json").write_text(json.dumps({"mcpServers": entries}), encoding="utf-8")


def main(out, variants, dataset=Path(__file__).parents[1] / "tests/formats/reference-1"):
    write_variants(read_creation(locate(dataset)), out)
    files = [out / f"{variant}.json" for variant in variants]
    result = goldcall.evaluate(dataset, candidate=files, out=out / "eval")
    attempts, wrong = result.attempts.to_pandas(), 0
    print(*result.notes, sep="\n")
    for variant in variants:
        own = attempts[attempts["maker"] == f"{variant}.json"]
        is_open = (own["fell_at"] == "") & (own["undecided"].map(len) > 0)
        ends = own["fell_at"].mask(is_open, "undecided")
        right = (ends == FALLS_AT[variant]) & (own["outcome"] == "scored")
        spans = (
            f"{score} {own[score].min():.2f} to {own[score].max():.2f}"
            for score in ("schema_f1", "soft", "hard", "refusals")
        )
        print(f"{variant}: {right.sum()} of {len(own)} as they should;", ", ".join(spans))
        for row in own[~right].itertuples():
            print(f"  {row.server}: {row.fell_at or row.outcome}: {row.detail[:300]}")
        wrong += (~right).sum()
    return int(wrong > 0)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= FALLS_AT.keys():
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:] or list(FALLS_AT)))
