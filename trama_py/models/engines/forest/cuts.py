"""The best cut of each node by one predictor.

In a small node two predictors often cut the rows alike, and then rounding chooses between them. So every sum of a
numeric response is made in ranger's order.
"""

import numpy as np

from ..runs import Runs

# Up to this many cells a row, counting into all the cells is quicker than sorting the rows.
_CELLS_WORTH_COUNTING = 4


class Tally:
    """Rows grouped by their cell, which is a node and a value of its predictor. Only cells with rows are kept."""

    def __init__(self, cells: np.ndarray, possible: int) -> None:
        self._order: np.ndarray | None = None
        if possible <= _CELLS_WORTH_COUNTING * len(cells):
            counts = np.bincount(cells)
            self.cells = np.flatnonzero(counts > 0)
            self.rows_through = counts.take(self.cells).cumsum()
            self._bins = cells
            return
        self._order, cells = _sorted_stably(cells, possible)
        is_last = np.append(cells[1:] != cells[:-1], True)
        lasts = np.flatnonzero(is_last)
        self.cells = cells.take(lasts)
        self.rows_through = lasts + 1
        self._bins = np.append(0, is_last[:-1]).cumsum()

    def sums(self, values: np.ndarray) -> np.ndarray:
        """For each cell, added in the order of its rows."""
        if self._order is None:
            return np.bincount(self._bins, values).take(self.cells)
        return np.bincount(self._bins, values.take(self._order))


def _sorted_stably(cells: np.ndarray, possible: int) -> tuple[np.ndarray, np.ndarray]:
    """The order, and the cells in it. Sorting each cell with its position in the low bits is the quickest way."""
    bits = len(cells).bit_length()
    if possible.bit_length() + bits > 63:
        order = cells.argsort(kind="stable")
        return order, cells.take(order)
    keys = cells << bits
    keys |= np.arange(len(cells))
    keys.sort()
    return keys & (2**bits - 1), keys >> bits


def best_cuts(
    ranks: np.ndarray, distinct: np.ndarray, y: np.ndarray, nodes: Runs, totals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's best score, negative if it has no cut, and the rank of the last value that goes left.

    `ranks` and `y` have an element for each row of the `nodes`; `distinct` bounds each node's ranks.
    `totals` has a row for each node: its sum of the response, or its count of each class.
    """
    possible = Runs(distinct)
    tally = Tally(nodes.each_row(possible.starts) + ranks, int(possible.ends[-1]))
    values = Runs(possible.count_in_each(tally.cells))
    lasts = values.ends - 1
    left_rows = tally.rows_through - values.each_row(nodes.starts)
    right_rows = values.each_row(nodes.ends) - tally.rows_through
    right_rows[lasts] = 1  # No cut follows a node's last value. This only avoids a division by zero.
    if totals.shape[1] == 1:
        left, right = _squared_sums(tally.sums(y), values, totals[:, 0])
    else:
        left, right = _squared_counts(tally, y, values, totals, left_rows, right_rows)
    left /= left_rows
    right /= right_rows
    scores = np.add(left, right, out=left)
    scores[lasts] = -1
    best = values.first_best(scores)
    return scores.take(best), tally.cells.take(best) - possible.starts


def _squared_sums(sums: np.ndarray, values: Runs, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The square of each side's sum, for a cut after each value."""
    # One running sum serves all the nodes, since each node's last term is made to bring it back to exactly 0.
    lasts = values.ends - 1
    sums[lasts] = 0
    sums[lasts] = -values.sums_in_order(sums)
    left = sums.cumsum()
    right = values.each_row(totals)
    right -= left
    return np.square(left, out=left), np.square(right, out=right)


def _squared_counts(
    tally: Tally, y: np.ndarray, values: Runs, totals: np.ndarray, left_rows: np.ndarray, right_rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each side's sum of squared class counts, for a cut after each value."""
    left_squares, right_squares = np.zeros((2, len(left_rows)), np.int64)
    left_rest, right_rest = left_rows, right_rows  # The first class is what the others leave.
    for level in range(1, totals.shape[1]):
        counts = tally.sums((y == level).astype(float)).astype(np.int64)
        counts[values.starts[1:]] -= totals[:-1, level]
        left = counts.cumsum()
        right = values.each_row(totals[:, level]) - left
        left_rest, right_rest = left_rest - left, right_rest - right
        left_squares += left * left
        right_squares += right * right
    left_squares += left_rest * left_rest
    right_squares += right_rest * right_rest
    return left_squares.astype(float), right_squares.astype(float)
