"""A goldcall dataset as an Inspect task. It needs goldcall installed beside inspect-ai.

inspect eval goldcall_task.py --model openai/gpt-6.1-sol [-T split=test]
"""

from pathlib import Path

from inspect_ai import Task, task

import goldcall


@task
def goldcall_routing(split: str = "") -> Task:
    routing: Task = goldcall.inspect_task(Path(__file__).parent, split)
    return routing
