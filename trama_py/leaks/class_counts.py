"""For `imputacao`: how often each class has each value of a predictor."""

from typing import NamedTuple

import numpy as np

from .table import present

FEWEST_KNOWN = 8  # Rows of a class that were not filled.


class Fill(NamedTuple):
    """A value that may have filled a class's gaps."""

    of_class: int
    value: float
    rows: int
    usual_rows: float | None = None  # For a median: about how many would have had it anyway.


class Counts:
    """`table` has a row for each class, and a column for each of the predictor's sorted `values`.

    A sample's centre is only near the table's, so `slack` is the room that it gets, in standard deviations.
    """

    def __init__(self, column: np.ndarray, responses: np.ndarray, classes: np.ndarray, is_a_sample: bool) -> None:
        self.values = np.unique(present(column))
        self.table = np.array([self._counted(column[responses == value]) for value in classes])
        self.totals = self.table.sum(axis=0)
        self.sizes = self.table.sum(axis=1)
        self.is_a_sample = is_a_sample
        self.slack = 4 / np.sqrt(self.sizes) if is_a_sample else np.zeros(len(classes))

    def _counted(self, column: np.ndarray) -> np.ndarray:
        rows_up_to_each_value = np.sort(column).searchsorted(self.values, side="right")
        return np.ediff1d(rows_up_to_each_value, to_begin=rows_up_to_each_value[:1])
