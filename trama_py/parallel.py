"""Threads for the steps in which NumPy and Arrow release the interpreter lock."""

import os
from collections import deque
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
    results: list[Any] = [None] * len(jobs)
    waiting = enumerate(jobs)

    def work() -> None:
        try:
            for position, job in waiting:
                results[position] = job()
        finally:
            deque(waiting, maxlen=0)  # After an error or Ctrl-C, no other job starts.

    # The caller works too: each new thread keeps memory of its own.
    with ThreadPoolExecutor(threads - 1) as pool:
        helpers = [pool.submit(work) for _ in range(threads - 1)]
        work()
    for helper in helpers:
        helper.result()
    return results
