"""Audit a build's rejects: marimo edit notebooks/audit_rejects.py -- out"""

import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Audit the rejects")

with app.setup:
    import re
    import sys

    import marimo as mo
    import pandas as pd

    import goldcall

    ADVICE = {
        "malformed no_call unknown_tool schema": "The model breaks the format. Try another.",
        "names_tool templated unnatural off_brief": "The wording failed. Try a stronger writer.",
        "ungrounded unused_constraint": "Request and call disagree. Is the fact in the context?",
        "not_runnable": "Give the server a workspace or a reset command, or allow the tool.",
        "tool_error no_effect": "Does the seed workspace hold what these calls ask for?",
        "volatile dependent_calls": "The result varies, so it cannot prove an answer.",
        "wrong_kind round_trip ambiguous content answerable": "The label was in doubt. Read some.",
        "needs_review": "Only a judge could settle these. Name one that qualifies.",
        "replaced": "No loss: a harder version took its place.",
        "surplus": "Sound, and not needed: a spare that saved the build a round.",
        "duplicate": "The scenarios are running out. Add servers or seed data.",
        "drift": "The server changed after the item was made.",
        "rejected disputed": "A reviewer found a fault. Which check should have caught it?",
        "infrastructure budget waiting": "No label was given. Run the build again.",
    }


@app.function
def section(title: str, note: str, *frames: pd.DataFrame) -> mo.Html:
    """Tools and models wrote the values, so they are escaped and never pass through Markdown."""
    style = 'style="text-align: left; vertical-align: top"'
    pages = [each.to_html(index=False, border=0, na_rep="") for each in frames if len(each)]
    tables = [mo.Html(re.sub("<(t[dh])>", rf"<\1 {style}>", page)) for page in pages]
    return mo.vstack([mo.md(f"## {title}\n\n{note}"), *(tables or [mo.md("*None.*")])])


@app.cell
def _():
    folder = sys.argv[1] if len(sys.argv) > 1 else "out"

    def sql(query: str) -> pd.DataFrame:
        return goldcall.sql(query, on=folder)

    mo.vstack([mo.md("# Audit the rejects"), mo.plain_text(folder)])
    return (sql,)


@app.cell
def _(sql):
    _funnel = sql("SELECT stage, entered, dropped, passed FROM funnel ORDER BY step")
    section(
        "Funnel",
        f"{_funnel.passed.iloc[-1]} of {_funnel.entered.iloc[0]} candidates became items. "
        "Parked ones had a call go unanswered, which says nothing about them.",
        _funnel,
    )
    return


@app.cell
def _(sql):
    _advice = {reason: text for reasons, text in ADVICE.items() for reason in reasons.split()}
    reasons = sql("""
        SELECT reason, string_agg(DISTINCT stage, ', ' ORDER BY stage) AS stages,
            count(*) AS rejects, round(count(*) / sum(count(*)) OVER (), 2) AS share
        FROM rejects GROUP BY reason ORDER BY rejects DESC, reason
    """)
    section(
        "Reasons",
        "Start at the top: that is where a change wins the most items.",
        reasons.assign(advice=reasons.reason.map(_advice)),
    )
    return (reasons,)


@app.cell
def _(sql):
    _yield = """
        SELECT {by}, count(*) FILTER (reason IS NULL) AS items, count(reason) AS rejects,
            round(items / count(*), 2) AS kept, mode(reason ORDER BY reason) AS commonest_reason
        FROM (
            SELECT kind, server, tool, NULL AS reason FROM items UNION ALL
            SELECT kind, server, tool, reason FROM rejects
            WHERE stage <> 'parked' AND reason <> 'replaced'
        )
        GROUP BY {by} HAVING rejects > 0 ORDER BY kept, rejects DESC, {by} LIMIT 20
    """
    section(
        "What the checks thin out",
        "The kinds, then the 20 tools, that lose the largest share of their candidates. The "
        "benchmark leans away from these. Parked and replaced candidates are left out.",
        sql(_yield.format(by="kind")),
        sql(_yield.format(by="server, tool")),
    )
    return


@app.cell
def _(sql):
    section(
        "Scenarios that gave nothing",
        "The 20 that were tried most. One that fails each time may ask for what cannot be done.",
        sql("""
            SELECT s.server, s.tool, s.goal, count(*) AS tries,
                string_agg(DISTINCT reason, ', ' ORDER BY reason) AS reasons
            FROM rejects AS r JOIN scenarios AS s ON s.id = r.scenario_id
            WHERE stage <> 'parked' AND s.id NOT IN (SELECT scenario_id FROM items)
            GROUP BY ALL ORDER BY tries DESC, s.server, s.tool, s.goal LIMIT 20
        """),
    )
    return


@app.cell
def _(reasons):
    reason = mo.ui.dropdown(
        list(reasons.reason), value=next(iter(reasons.reason), None), label="Read the rejects for"
    )
    mo.vstack([reason])
    return (reason,)


@app.cell
def _(reason, sql):
    _rejects = sql("SELECT * FROM rejects ORDER BY hash(id), id")
    sample = _rejects[_rejects.reason == reason.value].head(20).reset_index(drop=True)
    section(
        "A sample",
        "Up to 20, in no chosen order. If sound requests are among them, the check is too strict "
        "for these tools.",
        sample[["id", "kind", "tool", "request", "detail"]],
    )
    return (sample,)


@app.cell
def _(sample):
    # Two rejects can have the same request, so each gets a number.
    _options = {f"{row.Index + 1}. {row.request}": row.Index for row in sample.itertuples()}
    chosen = mo.ui.dropdown(_options, value=next(iter(_options), None), full_width=True)
    mo.vstack([chosen])
    return (chosen,)


@app.cell
def _(chosen, sample):
    _steps = [
        step
        for row in sample[sample.index == chosen.value].itertuples()
        for step in [*row.trail, {"stage": row.stage, "detail": f"{row.reason}: {row.detail}"}]
    ]
    section("One reject", "Each step, from its scenario to its end.", pd.DataFrame(_steps))
    return


if __name__ == "__main__":
    app.run()
