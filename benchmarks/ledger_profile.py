"""Where a build's model time went: `ledger_profile.py OUT`."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

QUERY = """
SELECT question ->> 'role', question ->> 'model', count(*), sum(answer ->> 'input_tokens'),
       sum(answer ->> 'output_tokens'), total(answer ->> 'seconds') AS seconds
FROM calls WHERE kind = 'model' AND answer IS NOT NULL GROUP BY 1, 2 ORDER BY seconds DESC
"""

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    address = f"{Path(sys.argv[1], 'ledger.sqlite').resolve().as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True)) as ledger:
        rows = ledger.execute(QUERY).fetchall()
    whole = sum(row[-1] for row in rows) or 1
    for role, model, calls, read, written, seconds in rows:
        print(
            f"{role:10} {model:24} {calls:5} calls {read:8} in {written:6} out "
            f"{seconds:5.0f} s {seconds / whole:4.0%}"
        )
