"""`goldcall export`."""

import argparse

import goldcall
from goldcall.cli import printing
from goldcall.cli.shared import config_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", metavar="DATASET", help="a release, `reference`, a Hub id, Parquet or JSONL")
    add("--to", required=True, choices=["bfcl", "inspect", "sft", "preference"], help="the format")
    add(
        "--out",
        metavar="PATH",
        help="a folder (default: exports/FORMAT); for training also a .parquet or .jsonl file",
    )
    add("--include-test", action="store_true", help="put the test split into training data too")


def run(arguments: argparse.Namespace) -> int:
    done = goldcall.export(
        arguments.dataset,
        arguments.to,
        arguments.out,
        include_test=arguments.include_test,
        config=config_of(arguments),
    )
    unit = "pair" if arguments.to == "preference" else "item"
    printing.show(f"Wrote {done.count:,} {unit}{'s' * (done.count != 1)} to {done.path}.")
    for note in done.notes:
        printing.show(note)
    return 0
