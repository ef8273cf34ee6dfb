"""Keeping Python's collector of cycles away from what holds none."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_PER_COLLECTION = 500_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """Answers and vocabularies are millions of small objects, which it would keep walking."""
    before = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*before)
