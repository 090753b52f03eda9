"""The command line. Data goes to stdout and progress to stderr."""

import argparse
import os
import sys

import goldcall
from goldcall.cli import evaluating, export, importing, printing, publish, review, sql
from goldcall.cli.shared import (
    BAD_INPUT,
    DEFAULT_CONFIG,
    DONE,
    FOUND_FAILURES,
    INTERRUPTED,
    add_batch,
    add_config,
    add_unsandboxed,
    config_of,
    pass_on_consent,
    silence_prefect,
)

SERVERS_HELP = "an mcp.json (default: the built-in catalogue)"


def _init(arguments: argparse.Namespace) -> int:
    printing.show(f"Wrote {goldcall.init(DEFAULT_CONFIG)}. Edit it, then run: goldcall build")
    return DONE


def _crawl(arguments: argparse.Namespace) -> int:
    from goldcall.runtime.config_file import read_config
    from goldcall.schemas.registry import INCOMPLETE

    config = config_of(arguments)
    servers = goldcall.crawl(
        arguments.servers,
        arguments.out,
        config=config,
        registry=arguments.registry,
        catalogue=arguments.catalogue,
        progress=printing.Progress(),
    )
    written = read_config(config, {})
    printing.show_crawl(servers, arguments.out or str(written.out))
    if any(server.reason == INCOMPLETE for server in servers):
        return FOUND_FAILURES
    only_listed = (arguments.registry or written.registry.url) and not written.registry.start
    return DONE if any(only_listed or server.tools for server in servers) else FOUND_FAILURES


def _build(arguments: argparse.Namespace) -> int:
    from goldcall.runtime.folder_settings import Settings

    given = {
        key: getattr(arguments, key)
        for key in ("servers", "catalogue", "requests", "model", "items", "out", "seed", "batch")
    }
    settings = {key: value for key, value in given.items() if value is not None}
    if arguments.catalogue:
        # The flag outranks `servers` in the config file.
        settings["servers"] = None
    if arguments.requests == "":
        settings["requests"] = None
    recalled = Settings(config_of(arguments), settings).recalled()
    config, settings = recalled.file, recalled.given
    if arguments.dry_run:
        estimate = goldcall.estimate(config, progress=printing.Progress(), **settings)
        printing.show_estimate(estimate)
        return DONE if estimate.accounts else FOUND_FAILURES
    silence_prefect()
    result = goldcall.build(config, progress=printing.Progress(), **settings)
    printing.show_build(result)
    return DONE if result.release else FOUND_FAILURES


def _verify(arguments: argparse.Namespace) -> int:
    verdicts = goldcall.verify(
        arguments.dataset,
        arguments.servers,
        config=config_of(arguments),
        progress=printing.Progress(),
    )
    printing.show_verdicts(verdicts, as_json=arguments.json)
    return FOUND_FAILURES if any(verdict.is_alarm for verdict in verdicts) else DONE


def _diff(arguments: argparse.Namespace) -> int:
    found = goldcall.diff(arguments.before, arguments.after, config=config_of(arguments))
    printing.show_diff(found, as_json=arguments.json)
    return DONE


def _add_sources(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--servers", metavar="FILE", help=SERVERS_HELP)
    source.add_argument("--catalogue", metavar="NAME", help="built-in servers: default or wide")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="goldcall",
        description="Turn MCP servers into a tool-use benchmark "
        "whose answers were proven by running them.",
        allow_abbrev=False,
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, summary: str, run: object) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        added.set_defaults(run=run)
        return added

    command("init", "write a commented goldcall.yaml", _init)

    crawl = command("crawl", "start servers, or list a registry, and try their tools", _crawl)
    add_config(crawl, "default: goldcall.yaml, if there")
    _add_sources(crawl)
    crawl.add_argument(
        "--registry", metavar="URL", help="an MCP Registry; only what registry.start allows is run"
    )
    crawl.add_argument("--out", metavar="DIR", help="where to write (default: out)")

    build = command("build", "build a release, resume a build, or rebuild", _build)
    add_config(build, "default: goldcall.yaml, if there")
    _add_sources(build)
    build.add_argument(
        "--requests", metavar="FILE", help="real ones to label first: text, CSV, JSONL or Parquet"
    )
    build.add_argument(
        "--model", help="such as openai/gpt-6.1-sol (default: a small embedded model)"
    )
    build.add_argument("--items", type=int, metavar="N", help="how many to aim for (default: 16)")
    build.add_argument("--seed", type=int, metavar="N", help="another seed gives other items")
    build.add_argument("--out", metavar="DIR", help="for the ledger and releases (default: out)")
    add_batch(build)
    build.add_argument("--dry-run", action="store_true", help="show the calls and cost to expect")

    verify = command("verify", "check and run every gold call again, with no model", _verify)
    verify.add_argument("dataset", help="a release, `reference`, a Hub id, Parquet or JSONL")
    verify.add_argument("--servers", metavar="FILE", help=SERVERS_HELP)
    verify.add_argument("--json", action="store_true", help="print one JSON line per item")

    diff = command("diff", "show what changed between two releases", _diff)
    diff.add_argument(
        "before", metavar="A", help="a folder, a version in out, or OWNER/NAME@VERSION"
    )
    diff.add_argument("after", metavar="B", help="the same, or `latest`")
    diff.add_argument("--json", action="store_true", help="print one JSON object")

    review.add_arguments(command("review", "accept, fix or reject the latest items", review.run))
    publish.add_arguments(command("publish", "put a release on the Hugging Face Hub", publish.run))
    sql.add_arguments(command("sql", "query a release or a build with DuckDB", sql.run))
    evaluating.add_eval_arguments(
        command("eval", "run models on a dataset, and say why they fail", evaluating.run_eval)
    )
    evaluating.add_score_arguments(
        command("score", "score predictions that were made elsewhere", evaluating.run_score)
    )
    export.add_arguments(command("export", "write a dataset for BFCL, Inspect or TRL", export.run))
    importing.add_arguments(command("import", "read BFCL's questions as items", importing.run))
    for name in ("crawl", "build", "verify", "eval", "score", "review"):
        add_unsandboxed(commands.choices[name])
    for name in ("verify", "diff", "publish", "sql", "export"):
        add_config(commands.choices[name], "for its `out` (default: goldcall.yaml, if there)")
    return parser


def main(argv: list[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    pass_on_consent(arguments)
    try:
        return int(arguments.run(arguments))
    except goldcall.GoldcallError as error:
        printing.show(f"goldcall: {error}", sys.stderr)
        return BAD_INPUT if isinstance(error, goldcall.InputError) else FOUND_FAILURES
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FOUND_FAILURES
    except OSError as error:
        printing.show(f"goldcall: {error}. Mend that, and run the command again.", sys.stderr)
        return FOUND_FAILURES
    except MemoryError:
        printing.show("goldcall: out of memory. Allow it more, or split the input.", sys.stderr)
        return FOUND_FAILURES
    except BaseException as error:
        # Prefect turns SIGTERM into an exception of its own, and is too slow to import here.
        if type(error).__name__ not in ("KeyboardInterrupt", "TerminationSignal"):
            raise
        printing.show("\nStopped. No answered call is lost: the same command goes on.", sys.stderr)
        return INTERRUPTED
