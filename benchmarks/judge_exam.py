"""Give a model the judge's test on calls, whole: a build stops it at the first missed fault."""

import argparse
import asyncio
import time
from collections import Counter

import goldcall.runtime  # noqa: F401  It switches off the telemetry of what the others import.
from goldcall.runtime.ledger import open_ledger
from goldcall.runtime.models.client import open_models
from goldcall.runtime.process_scope import process_scope
from goldcall.schemas.config import Config
from goldcall.stages.checks.judge import Judge
from goldcall.stages.qualify import CALLS, qualify_judge


async def main(model):
    cases, right, start = Counter(), Counter(), time.monotonic()
    with process_scope() as scope, open_ledger(None) as ledger:
        async with open_models(Config(model=model), ledger, scope, [model]) as models:
            for case in CALLS.cases():
                fault = await CALLS.ask(Judge(models, model, {}), case)
                is_faulty, is_junk = bool(case.fault), bool(fault and fault.is_warning)
                is_right = not is_junk and bool(fault) == is_faulty
                cases[is_faulty] += 1
                right[is_faulty] += is_right
                outcome = "junk" if is_junk else "right" if is_right else "wrong"
                print(f"{outcome}: {case.fault or 'sound'}: {case.request}", flush=True)
            standing = await qualify_judge(models, model)
    print(f"Faults caught: {right[True]} of {cases[True]}")
    print(f"Sound cases passed: {right[False]} of {cases[False]}")
    print(f"{'Qualified' if standing.qualified else 'No vote'}: {standing.detail}")
    print(f"{time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    asyncio.run(main(parser.parse_args().model))
