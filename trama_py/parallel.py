"""Threads for the steps in which NumPy and Arrow release the interpreter lock."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

# Below this, starting threads costs more than they save.
_WORTHWHILE_CELLS = 400_000
# The hashing loop holds the lock, so more threads than this only wait for it.
_MOST_THREADS = 4


def run_all(jobs: Sequence[Callable[[], Any]], cells: int) -> list[Any]:
    """The jobs' results, in order. `cells` is the size of the table that they work on."""
    threads = min(len(jobs), os.cpu_count() or 1, _MOST_THREADS) if cells >= _WORTHWHILE_CELLS else 1
    if threads <= 1:
        return [job() for job in jobs]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(lambda job: job(), jobs))
