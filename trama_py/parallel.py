"""Threads for the steps in which NumPy and Arrow release the interpreter lock."""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

# Below this, starting threads costs more than they save.
_WORTHWHILE_CELLS = 400_000
# The hashing loop holds the lock, so more threads than this only wait for it.
_MOST_THREADS = 4

_this_thread = threading.local()


def threads_for(cells: int) -> int:
    """`cells` is the size of the table that is worked on."""
    if cells < _WORTHWHILE_CELLS:
        return 1
    if getattr(_this_thread, "is_queued", False):  # It runs one of a long queue of jobs, which keep every core busy.
        return 1
    return min(os.cpu_count() or 1, _MOST_THREADS)


def run_all(jobs: Sequence[Callable[[], Any]], cells: int) -> list[Any]:
    """The jobs' results, in order."""
    threads = min(len(jobs), threads_for(cells))
    if threads <= 1:
        return [job() for job in jobs]
    results: list[Any] = [None] * len(jobs)
    waiting = enumerate(jobs)  # All the threads take their next job from this one iterator.

    def work() -> None:
        _this_thread.is_queued = len(jobs) > 2 * threads
        try:
            for position, job in waiting:
                results[position] = job()
        finally:
            _this_thread.is_queued = False
            deque(waiting, maxlen=0)  # Empty the queue, so that no job starts after an error or Ctrl-C.

    # The caller works too, since each new thread keeps memory of its own. Its context holds the language.
    with ThreadPoolExecutor(threads - 1) as pool:
        helpers = [pool.submit(copy_context().run, work) for _ in range(threads - 1)]
        work()
    for helper in helpers:
        helper.result()
    return results
