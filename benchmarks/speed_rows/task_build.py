"""Build tasks with a checkout's own scripted model: `task_build.py chains|families TRACKS`."""

import json
import os
import sys
from pathlib import Path

from doubles.endpoint import Endpoint

import goldcall

endpoint = Endpoint()
os.environ |= {"OPENAI_BASE_URL": endpoint.url, "OPENAI_API_KEY": "scripted-model"}
if sys.argv[1] == "chains":
    from doubles.task_script import TaskScript, desk

    endpoint.answer, servers = TaskScript(), desk(Path.cwd())
    # That version cannot build tasks alone.
    items = {"items": 1, "kinds": {"multiple": 1}, "difficulty": {"easy": 1}}
else:
    from doubles import tracker

    endpoint.answer, servers, items = tracker.Tracker(), tracker.servers(Path.cwd()), {"items": 0}
goldcall.build(servers=servers, model="openai/careful", tracks=json.loads(sys.argv[2]), **items)
