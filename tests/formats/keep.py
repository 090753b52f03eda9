"""Keep a small build of today's formats: `python tests/formats/keep.py NAME`.

Run it once when a format gains tables or columns. An archive that is here is never made again.
"""

import os
import sys
import tarfile
import tempfile
from itertools import product
from pathlib import Path

HERE = Path(__file__).parent
KEPT = ("releases", "ledger.sqlite", "reviews.json")
sys.path.insert(0, str(HERE.parent))

from doubles import tracker  # noqa: E402
from doubles.endpoint import Endpoint  # noqa: E402
from doubles.helpdesk import Helper, helpdesk  # noqa: E402
from doubles.larder import SETTINGS, LarderScript, larder  # noqa: E402
from doubles.task_script import tracks  # noqa: E402

import goldcall  # noqa: E402


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    endpoint = Endpoint()
    endpoint.answer = LarderScript()
    os.environ |= {"OPENAI_BASE_URL": endpoint.url, "OPENAI_API_KEY": "sk-test-0123456789"}
    with tempfile.TemporaryDirectory() as folder:
        servers, out = larder(Path(folder)), Path(folder, "out")
        settings = SETTINGS | {"servers": servers, "out": out, "now": "2026-03-18T10:30:00Z"}
        goldcall.build(**settings | {"tracks": (tasks := tracks(steps=2, dialogue=1))})
        goldcall.review(out=out, reviewer="script", by="model", ask=lambda page: "a")
        goldcall.build(**settings | {"tracks": tasks | {"creation": ["larder"]}})
        worlds = {"items": 0, "tracks": {"steps": 2, "per_family": 2, "sizes": ["small"]}}
        lookups = {"items": 3, "kinds": {"lookup": 2, "missing_info": 1}, "tracks": {}}
        for name, script, write, own in (
            ("worlds", tracker.Tracker(), tracker.servers, worlds),
            ("lookups", Helper(), helpdesk, lookups),
        ):
            (place := Path(folder, name)).mkdir()
            endpoint.answer = script
            goldcall.build(**settings | own | {"servers": write(place), "out": out / name})
            goldcall.review(out=out / name, reviewer="script", by="model", ask=lambda page: "a")
            goldcall.build(**settings | own | {"servers": write(place), "out": out / name})
        with tarfile.open(HERE / f"{sys.argv[1]}.tar.xz", "x:xz") as archive:
            for part in product(("", "worlds", "lookups"), KEPT):
                archive.add(out / Path(*part), Path(*part), filter=anonymous)
