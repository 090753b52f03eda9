"""The quality gate: Great Expectations, on the rows as they will be written."""

from collections import defaultdict

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import ProgressBarsConfig

from goldcall.schemas.errors import ReleaseBlocked
from goldcall.schemas.expectations import RULES, item_expectations
from goldcall.schemas.items import Check, Kind, calls_of
from goldcall.schemas.records import Json
from goldcall.schemas.servers import Tools
from goldcall.stages.checks.arguments import check_schema

# Each item must have passed one check of each group.
ALWAYS = [{Check.WORDING}, {Check.CONTENT, Check.BRIEF, Check.REVIEW}, {Check.PANEL}]
WITH_GOLD = [
    {Check.SCHEMA},
    {Check.GROUNDING},
    {Check.EXECUTION},
    {Check.EFFECT},
    {Check.ROUND_TRIP, Check.REVIEW},
]
WITHOUT_GOLD = [{Check.CONSTRUCTION, Check.REFUTATION}]


def _rules(row: Json, tools: Tools, splits: dict[str, set[str]]) -> dict[str, bool]:
    calls = calls_of(row["gold"])
    known = [call for call in calls if call.tool_id in tools]
    needed = [*ALWAYS, *(WITH_GOLD if calls else WITHOUT_GOLD)]
    return {
        "gold_fits_kind": row["kind"] in set(Kind) and Kind(row["kind"]).fits(len(calls)),
        "gold_is_mounted": {c.tool_id for c in calls} <= set(row["mounted"]) <= set(tools),
        "gold_fits_schema": not any(check_schema(call, tools[call.tool_id]) for call in known),
        "gold_was_run": all(each["digest"] for each in row["gold"]),
        "checks_are_complete": all(group & set(row["checks"]) for group in needed),
        "family_in_one_split": len(splits[row["family"]]) == 1,
        "difficulty_fits_pass_rate": row["difficulty"]
        == {0: "hard", 1: "easy"}.get(row["pass_rate"], "medium"),
    }


def check_quality(rows_by_split: dict[str, list[Json]], tools: Tools) -> int:
    """Raises ReleaseBlocked, naming the items at fault. Gives the number of expectations met."""
    splits = defaultdict(set)
    for split, rows in rows_by_split.items():
        for row in rows:
            splits[row["family"]].add(split)
    frame = pd.DataFrame(
        {name: value for name, value in row.items() if not isinstance(value, list)}
        # One request may follow two histories.
        | {"request": "\n".join([*(turn["content"] for turn in row["history"]), row["request"]])}
        | _rules(row, tools, splits)
        for rows in rows_by_split.values()
        for row in rows
    )
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("release").add_dataframe_asset("items")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame})
    suite = gx.ExpectationSuite("items", expectations=item_expectations())
    outcome = batch.validate(suite, result_format="SUMMARY")
    problems = []
    for result in outcome.results:
        if not result.success and result.expectation_config:
            settings = result.expectation_config.kwargs
            column = str(settings.get("column") or settings.get("column_list"))
            rule = RULES.get(column, f"{result.expectation_config.type} on {column}")
            places = result.result.get("partial_unexpected_index_list") or []
            problems.append(
                f"- {rule}: fails for {', '.join(frame['id'].iloc[places[:5]].astype(str))}"
            )
    if not outcome.success:
        raise ReleaseBlocked("The quality gate blocked the release:\n" + "\n".join(problems))
    return len(outcome.results)
