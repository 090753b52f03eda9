"""How long `goldcall crawl` takes to list an unsteady loopback registry, and to list it again."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from doubles.registry import Registry, crowd, unsteady

if __name__ == "__main__":
    entries = int(sys.argv[1]) if sys.argv[1:] else 10_000
    with Registry(crowd(entries)) as registry, tempfile.TemporaryDirectory() as out:
        registry.fault = unsteady
        command = [sys.executable, "-m", "goldcall", "crawl", "--registry", registry.url]
        for crawl in ("first", "second"):
            registry.queries.clear()
            start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
            subprocess.run([*command, "--out", out], cwd=out, check=True, capture_output=True)
            seconds, used = (
                time.perf_counter() - start,
                resource.getrusage(resource.RUSAGE_CHILDREN),
            )
            cpu = used.ru_utime + used.ru_stime - before.ru_utime - before.ru_stime
            rows = pq.read_metadata(Path(out, "servers.parquet")).num_rows
            print(
                f"{crawl} crawl: {rows:,} rows of {entries:,}, {len(registry.queries)} requests, "
                f"{seconds:.1f} s ({cpu:.1f} s of CPU), peak {used.ru_maxrss / 2**10:.0f} MiB"
            )
