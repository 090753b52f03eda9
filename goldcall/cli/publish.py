"""`goldcall publish`."""

import argparse

import goldcall
from goldcall.cli import printing
from goldcall.cli.shared import config_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("release", metavar="RELEASE", help="a release folder, such as out/releases/latest")
    add("--repo", required=True, metavar="OWNER/NAME", help="the dataset repository on the Hub")
    add("--public", action="store_true", help="let anyone read it (default: private)")
    add("--dry-run", action="store_true", help="make every check, and write nothing")
    add(
        "--allow",
        action="append",
        default=[],
        metavar="TEXT",
        help="a harmless text that the scan matches; may be given several times",
    )
    add(
        "--include",
        action="append",
        default=[],
        metavar="PART",
        help="what a public upload may hold: requests, results or reviewers; several, with commas",
    )


def run(arguments: argparse.Namespace) -> int:
    done = goldcall.publish(
        arguments.release,
        arguments.repo,
        public=arguments.public,
        dry_run=arguments.dry_run,
        allow=arguments.allow,
        include=arguments.include,
        config=config_of(arguments),
        progress=printing.Progress(),
    )
    for verb, names in (("upload", done.uploaded), ("delete", done.deleted), ("keep", done.kept)):
        for name in names:
            printing.show(f"  {verb:6}  {name}")
    for what in done.holds.values():
        printing.show(f"It holds {what}.")
    where = f"{done.repo} ({'private' if done.private else 'public'})"
    summaries = {
        "published": f"Published {done.version} to {where}: {done.url}",
        "unchanged": f"{where} already has {done.version}, so nothing was done: {done.url}",
        "dry_run": f"Would publish {done.version} to {where}. Nothing was written.",
    }
    printing.show(summaries[done.status])
    if arguments.public and done.private:
        printing.show("It was private before, and stays so. Change that in its Hub settings.")
    return 0
