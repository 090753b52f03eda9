"""Python's garbage collector, set for work that holds many objects and frees few."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

YOUNG_OBJECTS = 50_000


@contextmanager
def rarer_collections() -> Iterator[None]:
    """At Python's threshold, modules and calls in flight are scanned again and again."""
    young, *older = gc.get_threshold()
    if not 0 < young < YOUNG_OBJECTS:
        yield
        return
    gc.set_threshold(YOUNG_OBJECTS, *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)
