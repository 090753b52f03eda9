"""The table of an evaluation's figures on tasks."""

from goldcall.schemas.tables import METRICS

TASK_METRICS = METRICS
"""A row per model, mount, group and metric. `dimension` is all, track, level or kind."""
