"""The best cut of each node by one predictor.

In a small node two predictors often cut the rows alike, and then rounding chooses between them. So every sum of a
numeric response is made in ranger's order.
"""

import numpy as np

from ..runs import Runs

# Up to this many cells a row, counting into all the cells is quicker than sorting the rows.
_CELLS_WORTH_COUNTING = 4


class Tally:
    """Rows grouped by their cell, which is a node and a value of its predictor. Only cells with rows are kept.

    `cells` has those, rising, and `rows_through` the count of the rows up to and with each.
    """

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

    A score is left / left rows + right / right rows, where each side has its squared sum, or squared class counts.
    `ranks` and `y` have an element for each row of the `nodes`; `distinct` bounds each node's ranks.
    `totals` has a row for each node: its sum of the response, or its count of each class.
    """
    possible = Runs(distinct)  # Each node's cells, with rows or without.
    cells = nodes.each_row(possible.starts) + ranks
    tally = Tally(cells, int(possible.ends[-1]))
    values = Runs(possible.count_in_each(tally.cells))  # Each node's cells that have rows.
    left_rows = tally.rows_through - values.each_row(nodes.starts)
    right_rows = values.each_row(nodes.ends) - tally.rows_through
    if totals.shape[1] > 2:
        left, right = _squared_counts(cells, y, tally, values, totals)
    else:  # The sum of a number, or the count of the second of two classes.
        left_sum = _running_sums(tally.sums(y), values)
        right_sum = values.each_row(totals[:, -1]) - left_sum
        left, right = left_sum**2, right_sum**2
        if totals.shape[1] == 2:  # The first class has the other rows.
            left += (left_rows - left_sum) ** 2
            right += (right_rows - right_sum) ** 2
    lasts = values.ends - 1  # No cut follows a node's last value.
    right_rows[lasts] = 1  # Only so as not to divide by 0.
    scores = left / left_rows + right / right_rows
    scores[lasts] = -1
    best = values.first_best(scores)
    return scores.take(best), tally.cells.take(best) - possible.starts


def _running_sums(sums: np.ndarray, values: Runs) -> np.ndarray:
    """Within each node. Its last term, which no cut needs, is made to bring the sum back to exactly 0."""
    lasts = values.ends - 1
    sums[lasts] = 0
    sums[lasts] = -values.sums_in_order(sums)
    return sums.cumsum()


def _squared_counts(
    cells: np.ndarray, y: np.ndarray, tally: Tally, values: Runs, totals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each side's sum of squared class counts, in a time that does not grow with the classes.

    The row that is the k-th of its class in the node adds 2k - 1 to the left, and the k-th from the end takes as much
    from the right.
    """
    span = int(tally.cells[-1]) + 1
    class_by_class, _ = _sorted_stably(y.astype(np.int64) * span + cells, totals.shape[1] * span)
    through, after = np.empty((2, len(y)))
    through[class_by_class], after[class_by_class] = Runs(totals.T.ravel()).counts()
    left = _running_sums(tally.sums(2 * through - 1), values)
    taken = _running_sums(tally.sums(2 * after + 1), values)
    return left, values.each_row(np.square(totals).sum(axis=1)) - taken
