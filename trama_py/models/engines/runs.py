"""Groups of rows that lie end to end in one array, as the nodes of one depth do."""

from typing import Any

import numpy as np


class Runs:
    def __init__(self, sizes: np.ndarray) -> None:
        self.sizes = sizes
        self.ends = sizes.cumsum()
        self.starts = self.ends - sizes

    def each_row(self, values: np.ndarray) -> np.ndarray:
        """Each run's value, repeated for its rows."""
        return values.repeat(self.sizes)

    def only(self, chosen: np.ndarray, *columns: np.ndarray) -> tuple[Any, ...]:
        """The chosen runs, and then each column's elements for their rows."""
        if chosen.all():
            return self, *columns
        places = np.flatnonzero(self.each_row(chosen))
        return Runs(self.sizes[chosen]), *(column.take(places) for column in columns)

    def pick(self, table: np.ndarray, predictors: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """From a table of predictors by rows, each row's value in the predictor of its run."""
        places = self.each_row(predictors * table.shape[1])
        places += rows
        return table.take(places)

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts)

    def sums_in_order(self, values: np.ndarray) -> np.ndarray:
        """Rounded as by a loop that adds one value at a time. `sums` adds in pairs."""
        terms = -values
        terms[self.starts] *= -1
        return np.subtract.reduceat(terms, self.starts)  # NumPy cannot reorder subtractions.

    def count_in_each(self, positions: np.ndarray) -> np.ndarray:
        """How many of these rising positions lie in each run."""
        return positions.searchsorted(self.ends) - positions.searchsorted(self.starts)

    def first_best(self, scores: np.ndarray) -> np.ndarray:
        """The position of each run's highest score. Of equals, the first."""
        highest = np.maximum.reduceat(scores, self.starts)
        places = np.flatnonzero(scores == self.each_row(highest))
        return places.take(places.searchsorted(self.starts))

    def backwards(self) -> np.ndarray:
        """The positions that reverse each run."""
        mirrors = self.each_row(self.starts + self.ends - 1)
        return mirrors - np.arange(len(mirrors))

    def counts(self) -> tuple[np.ndarray, np.ndarray]:
        """For each row, how many of its run come up to and with it, and how many after it."""
        through = np.arange(1.0, self.sizes.sum() + 1)
        through -= self.each_row(self.starts.astype(float))
        after = self.each_row(self.sizes.astype(float))
        after -= through
        return through, after
