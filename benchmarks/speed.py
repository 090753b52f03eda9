"""Speed beside commit 75cf74e and peers, as ratios in one run: `speed.py [GROUP...]`.

With no group it runs them all, in about 40 minutes on 2 cores. BEFORE may name a checkout of that
commit which is set up already. Except in the default build, models are scripted, on loopback.
"""

import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
# Many containers set this, and every command would then compile its libraries again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

from speed_rows import builds, commands, throughput, trials
from speed_rows.checkouts import before_and_now

GROUPS = {
    "throughput": throughput.rows,
    "calls": builds.call_rows,
    "commands": commands.short_rows,
    "score": commands.score_rows,
    "rebuild": builds.rebuild_rows,
    "verify": commands.verify_rows,
    "trials": trials.rows,
    "default": builds.default_rows,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - GROUPS.keys():
        sys.exit(f"There is no group {unknown.pop()}. Use: {', '.join(GROUPS)}")
    print("| Measure | Ours | Beside | Ratio | Target |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or GROUPS:
        for row in GROUPS[name](*before_and_now()):
            print(row, flush=True)
