"""An evaluation's summary for the terminal."""

from __future__ import annotations

import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TextIO

from goldcall.cli.printing import show

if TYPE_CHECKING:
    from goldcall.schemas.evaluation import Evaluation
    from goldcall.schemas.records import Json

    Metrics = dict[str, Json]

WIDTH = 100
LONGEST_NAME = 42
DECISIONS = {
    "right_need": "right need",
    "right_tools": "right tools",
    "right_arguments": "right arguments",
    "miss_rate": "miss rate",
    "over_recall": "over-recall",
    "lure_rate": "lure rate",
}
COSTS: dict[str, tuple[str, Callable[[float], str]]] = {
    "input_tokens": ("tokens in", "{:,.0f}".format),
    "output_tokens": ("tokens out", "{:,.0f}".format),
    "usd": ("USD", lambda usd: f"{usd:.6f}" if 0 < usd < 0.001 else f"{usd:.4f}"),
    "seconds": ("seconds", "{:.2f}".format),
}


def run_name(model: str, mount: str) -> str:
    """Shortened in the middle, since names differ at either end."""
    from rich.cells import cell_len

    name = " ".join((f"{model} ({mount})" if mount else model).split())
    name = "".join(each if each.isprintable() else "?" for each in name)
    short, half = name, LONGEST_NAME // 2
    while cell_len(short) > LONGEST_NAME:
        short, half = f"{name[: half - 1]}~{name[-half:]}", half - 1
    return short


def table(title: str, rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The first column holds labels. Columns that do not fit go on in a block below."""
    from rich.cells import cell_len, set_cell_size

    if len(rows) < 2 or len(rows[0]) < 2:
        return
    labels = [title, *(f"  {row[0]}" for row in rows[1:])]
    margin = max(map(cell_len, labels))
    lines = start = [set_cell_size(label, margin) for label in labels]
    for column in list(zip(*rows, strict=True))[1:]:
        width = max(map(cell_len, column)) + 2
        if cell_len(lines[0]) + width > WIDTH:
            yield from (*lines, "")
            lines = start
        cells = (" " * (width - cell_len(cell)) + cell for cell in column)
        lines = [line + cell for line, cell in zip(lines, cells, strict=True)]
    yield from (*lines, "")


def percent(cell: Json | None) -> str:
    return f"{cell['value']:.1%}" if cell else "-"


def _scores(runs: dict[tuple[str, str], Metrics]) -> Iterator[str]:
    def line(metrics: Metrics) -> dict[str, str]:
        cell, counts = metrics.get("accuracy"), ("undecided", "overflow", "unanswered")
        return {
            "accuracy": percent(cell) + (" (incomplete)" if metrics["unanswered"]["value"] else ""),
            "95% interval": f"{100 * cell['low']:.1f} to {100 * cell['high']:.1f}" if cell else "-",
            "ceiling": percent(metrics["ceiling"]) if metrics["undecided"]["value"] else "",
            "scored": f"{cell['n'] if cell else 0:,}",
            **{n: f"{metrics[n]['value']:,.0f}" if metrics[n]["value"] else "" for n in counts},
        }

    lines = {run: line(metrics) for run, metrics in runs.items()}
    columns = [name for name in lines[next(iter(runs))] if any(e[name] for e in lines.values())]
    rows = [[run_name(*run), *(each[name] for name in columns)] for run, each in lines.items()]
    return table("Scores", [["", *columns], *rows])


def rates(title: str, runs: dict[tuple[str, str], Metrics], names: dict[str, str]) -> Iterator[str]:
    used = [name for name in names if any(name in metrics for metrics in runs.values())]
    if len(runs) == 1:
        (metrics,) = runs.values()
        rows = [(names[n], percent(metrics[n]), f"{metrics[n]['n']:,}") for n in used]
        return table(title, [("", "rate", "of"), *rows])
    lines = [[run_name(*run), *(percent(each.get(n)) for n in used)] for run, each in runs.items()]
    return table(title, [["", *(names[name] for name in used)], *lines])


def _costs(runs: dict[tuple[str, str], Metrics]) -> Iterator[str]:
    rows = [
        [
            run_name(*run),
            *(form(m[n]["value"]) if n in m else "unknown" for n, (_, form) in COSTS.items()),
        ]
        for run, m in runs.items()
        if m.keys() & COSTS
    ]
    return table("Per item", [["", *(label for label, _ in COSTS.values())], *rows])


def paired_tests(pairs: list[Json], title: str = "Paired tests") -> Iterator[str]:
    rows = [("", "points", "95% interval", "p (Holm)", "verdict")]
    for pair in pairs:
        if pair["other_baseline"]:
            continue
        lead = "better" if pair["difference"] > 0 else "worse"
        rows += [
            (run_name(pair["model"], pair["mount"]), "", "", "", ""),
            (
                f"  vs {run_name(pair['other_model'], pair['other_mount'])}",
                f"{100 * pair['difference']:+.1f}",
                f"{100 * pair['low']:+.1f} to {100 * pair['high']:+.1f}",
                "<0.001" if pair["p_adjusted"] < 0.001 else f"{pair['p_adjusted']:.3f}",
                "undecided"
                if pair["hangs_on_undecided"]
                else lead
                if pair["significant"]
                else "unclear",
            ),
        ]
    # One heading serves all the pairs of a run.
    unique = [row for at, row in enumerate(rows) if row[1] or row not in rows[max(at - 2, 0) : at]]
    return table(title, unique)


def _lines(evaluation: Evaluation) -> Iterator[str]:
    import pyarrow.compute as pc

    from goldcall.schemas.evaluation import Mistake
    from goldcall.schemas.items import Difficulty, Kind

    runs: dict[tuple[str, str], Metrics] = defaultdict(dict)
    groups = {"kind": [*Kind], "difficulty": [*Difficulty]}
    wanted = pc.field("dimension").isin(list(groups)) & (pc.field("metric") == "accuracy")
    for cell in evaluation.metrics.filter(wanted | (pc.field("dimension") == "all")).to_pylist():
        group = f"{cell['dimension']} {cell['group']}"
        name = cell["metric"] if cell["dimension"] == "all" else group
        runs[cell["model"], cell["mount"]][name] = cell
    if not runs:
        yield from ("Nothing was scored.", "")
        return
    models = {run: metrics for run, metrics in runs.items() if not metrics["pass"]["baseline"]}
    made = [m for m in Mistake if any(e[m]["value"] for e in models.values() if m in e)]
    yield from _scores(runs)
    yield from rates("Decisions", runs, DECISIONS)
    yield from rates("Mistakes", models, {name: name for name in made})
    for dimension, names in groups.items():
        yield from rates(f"Accuracy by {dimension}", models, {f"{dimension} {n}": n for n in names})
    yield from _costs(models)
    yield from paired_tests(evaluation.comparisons.to_pylist())


def show_evaluation(
    evaluation: Evaluation, file: TextIO | None = None, on_other_tracks: Sequence[str] = ()
) -> None:
    from rich.cells import chop_cells

    on_items = _lines(evaluation) if evaluation.results or not on_other_tracks else ()
    lines = [line.rstrip() for line in (*on_items, *on_other_tracks)]
    for note in evaluation.notes:
        wrapped = textwrap.wrap(
            f"Note: {note}", WIDTH, subsequent_indent="  ", break_on_hyphens=False
        )
        lines += [part for line in wrapped for part in chop_cells(line, WIDTH)]
    show("\n".join(lines).rstrip(), file)
