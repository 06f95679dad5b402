"""Spreading work over cores. It pays only for NumPy and Arrow calls long enough to release the interpreter."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 4  # past this they mostly wait for the interpreter
LEAST_CASES_FOR_THREADS = 8000


def map_cases(work: Callable[[T], R], items: Sequence[T], cases: int) -> Iterator[R]:
    """Map in order, on several threads if there are enough cases to be worth it."""
    if cases < LEAST_CASES_FOR_THREADS:
        yield from map(work, items)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1)) as pool:
        yield from pool.map(work, items)
