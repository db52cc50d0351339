"""Spread the passes over a long table across cores: NumPy's sorts and sums release the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Shorter tables gain nothing, and more threads would only wait for memory.
THREADED_ROWS, MOST_THREADS = 200_000, 4


def spread(job: Callable[[Item], Result], items: Iterable[Item], rows: int) -> list[Result]:
    """`map` for work on so many rows."""
    if rows < THREADED_ROWS:
        return list(map(job, items))
    with ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1)) as pool:
        return list(pool.map(job, items))
