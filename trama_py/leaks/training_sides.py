"""The training sides that this process drew, known by the pattern of their classes.

SMOTE returns a plain table, with no mark, that has the training side's rows and then its own.
"""

from collections import deque

import numpy as np
import pandas as pd

from ..table.column import Column
from ..table.kinds import CLASSES

_POINTS = 256
_recent: deque[tuple[int, np.ndarray]] = deque(maxlen=64)


def note_training_side(response: Column, rows: np.ndarray) -> None:
    if response.kind not in {"number", *CLASSES}:
        return
    pattern = _pattern(response, rows)
    is_the_tables_own = np.array_equal(pattern, _pattern(response, np.arange(len(rows))))  # As after a cut in time.
    has_few_classes = pattern.max() < len(pattern) / 4
    if has_few_classes and not is_the_tables_own:
        _recent.append((len(rows), pattern))


def is_a_training_side(response: Column) -> bool:
    """Also with rows added at the end, if those lack a class: a test would have them all."""
    for size, pattern in list(_recent):
        if size <= len(response) and np.array_equal(pattern, _pattern(response, np.arange(size))):
            added = _pattern(response, np.arange(size, len(response)))
            if added.max(initial=0) < pattern.max():
                return True
    return False


def _pattern(response: Column, rows: np.ndarray) -> np.ndarray:
    """The classes of some of the rows, numbered as they appear, so that their names do not matter."""
    sample = response.take(rows[:: len(rows) // _POINTS + 1])
    return pd.factorize(sample.numbers() if sample.kind == "number" else sample.encoded()[0])[0]
