"""Read files that are past the stated limits, under a cap on memory, and time each refusal."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from doubles.oversized import CAP_MIB, oversized, read_under_cap

LIMIT_SECONDS = 5

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        cases = list(oversized(Path(folder), every=True))
        found = list(zip(cases, read_under_cap(cases), strict=True))
    refused = sum(words in outcome["said"] for (*_, words), outcome in found)
    found.sort(key=lambda each: -each[1]["seconds"])
    for (kind, what, _, _), outcome in found[:5]:
        print(f"{outcome['seconds']:.2f} s of CPU: {kind}, {what}")
    print(
        f"{refused} of {len(found)} refused, with {CAP_MIB} MiB beyond the imports. The slowest "
        f"took {found[0][1]['seconds'] / LIMIT_SECONDS:.2f} of the limit of {LIMIT_SECONDS} s."
    )
    sys.exit(refused != len(found))
