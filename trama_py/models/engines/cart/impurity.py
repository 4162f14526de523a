"""What a cut after each row would gain, given the rows of the open nodes in some predictors' orders.

A scorer's `scores` has a row for each predictor. `gains` keeps their order, so it need only be applied to the best
score at each place. Its `spread` is each node's, on the scale of those gains.
"""

import numpy as np

from ..runs import Runs
from .nodes import OpenNodes, class_counts

_WHOLE = 2.0**62


class SquaredError:
    """For a number, or two classes."""

    def __init__(self, nodes: OpenNodes, items: np.ndarray, item_count: int) -> None:
        # Whole numbers add up seven times as fast, and alike in any order. Each node's residuals are scaled to fill
        # 62 bits and to sum to exactly 0, so one running sum serves all the nodes and predictors.
        runs = nodes.runs
        self._pairs = nodes.pairs(*runs.counts())
        scale = _WHOLE / (np.sqrt(nodes.spread) * np.sqrt(runs.sizes))
        whole = (nodes.targets * runs.each_row(scale)).astype(np.int64)
        whole[runs.starts] -= runs.sums(whole)
        self._by_item = np.empty(item_count, np.int64)
        self._by_item[items] = whole
        self.spread = np.square(_WHOLE / runs.sizes)

    def scores(self, items: np.ndarray) -> np.ndarray:
        # NumPy lets other threads run during a flat running sum, but not one along an axis or in place.
        sums = self._by_item.take(items, mode="wrap").cumsum().reshape(items.shape)
        return np.abs(sums, out=sums)

    def gains(self, scores: np.ndarray, places: np.ndarray | slice) -> np.ndarray:
        gains = np.square(scores, dtype=float)
        gains /= self._pairs[places]
        return gains


class Gini:
    """For three classes or more, in a time that does not grow with their number.

    A gain needs only each side's sum of squared class counts. The row that is the k-th of its class in the node adds
    2k - 1 to the sum below the cut, and the k-th from the end takes as much from the sum above.
    """

    def __init__(self, nodes: OpenNodes, items: np.ndarray, item_count: int) -> None:
        runs = nodes.runs
        counts, levels, by_node = class_counts(nodes.targets, runs)
        squares = by_node.sums(np.square(counts))
        through, after = Runs(counts[levels.argsort(kind="stable")]).counts()
        below, above = runs.counts()
        # For each side: the rows' steps, class by class; what a node adds to start its own sum; the other side's rows.
        self._sides = (
            ((2 * through - 1).astype(np.int64), -np.append(0, squares[:-1]), above),
            ((-2 * after - 1).astype(np.int64), squares, below),
        )
        self._uncut = runs.each_row(squares / runs.sizes) * below * above
        self._starts = runs.starts
        self._by_item = np.empty(item_count, nodes.targets.dtype)
        self._by_item[items] = nodes.targets
        self._pairs = nodes.pairs(below, above)
        self.spread = nodes.spread

    def scores(self, items: np.ndarray) -> np.ndarray:
        class_by_class = self._by_item.take(items).argsort(axis=1, kind="stable")
        class_by_class += np.arange(0, items.size, items.shape[1])[:, None]
        sums = np.empty(items.shape, np.int64)
        scores = np.tile(-self._uncut, (len(items), 1))
        for steps, restarts, other_rows in self._sides:
            sums.ravel()[class_by_class] = steps
            sums[:, self._starts] += restarts
            scores += sums.cumsum(axis=1, out=sums) * other_rows
        return scores

    def gains(self, scores: np.ndarray, places: np.ndarray | slice) -> np.ndarray:
        return scores / self._pairs[places]
