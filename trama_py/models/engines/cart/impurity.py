"""What a cut gains, as a share of its node's spread.

A scorer's `scores` takes the nodes' items (see `ordered.py`) in the orders of several predictors, a row for each, and
scores the cut after each item. A score's gain also depends on its place, but not on its predictor. So `gains` need
only be asked of the highest score at each place.
"""

import numpy as np

from ..runs import Runs
from .nodes import Nodes, class_counts

_WHOLE = 2.0**62


def whole_residuals(nodes: Nodes) -> np.ndarray:
    """Each node's, scaled to fill 62 bits and to sum to exactly 0.

    Whole numbers add up seven times as fast, and alike in any order: predictors that part the rows alike are tied.
    """
    runs = nodes.runs
    scale = _WHOLE / (np.sqrt(nodes.summary.spread) * np.sqrt(runs.sizes))
    whole = (nodes.targets * runs.each_row(scale)).astype(np.int64)
    whole[runs.starts] -= runs.sums(whole)
    return whole


def unit_gains(nodes: Nodes) -> np.ndarray:
    """For each node. A cut gains this x (the sum of the `whole_residuals` below it)² / `pairs`."""
    return np.square(nodes.runs.sizes / _WHOLE)


def pairs(below: np.ndarray, above: np.ndarray, min_n: int) -> np.ndarray:
    """Rows below a cut times rows above, which divides its gain. It is infinite if a side has too few."""
    products = below * above
    products[(below < min_n) | (above < min_n)] = np.inf
    return products


class SquaredError:
    """For a number, or two classes."""

    def __init__(self, nodes: Nodes, items: np.ndarray, item_count: int, min_n: int) -> None:
        self._weights = nodes.runs.each_row(unit_gains(nodes)) / pairs(*nodes.runs.counts(), min_n)
        self._by_item = np.empty(item_count, np.int64)
        self._by_item[items] = whole_residuals(nodes)

    def scores(self, items: np.ndarray) -> np.ndarray:
        # The sum is back at 0 after each node, so one serves all the nodes and predictors. It is flat, and not made
        # in place, since only then does NumPy let other threads run.
        sums = self._by_item.take(items).cumsum().reshape(items.shape)
        return np.abs(sums, out=sums)

    def gains(self, scores: np.ndarray, places: np.ndarray | slice) -> np.ndarray:
        gains = np.square(scores, dtype=float)
        gains *= self._weights[places]
        return gains


class Gini:
    """For three classes or more, in a time that does not grow with their number.

    With Q for a sum of squared class counts, a cut gains Q below / rows below + Q above / rows above - Q / rows, and
    its score is that times rows below x rows above. The row that is the k-th of its class in the node adds 2k - 1 to
    Q below, and the k-th from the end takes as much from Q above. Only the places of these steps vary by predictor.
    """

    def __init__(self, nodes: Nodes, items: np.ndarray, item_count: int, min_n: int) -> None:
        runs = nodes.runs
        counts, levels, by_node = class_counts(nodes.targets, runs)
        self._starts = runs.starts
        self._squares = by_node.sums(np.square(counts))  # Each node's Q.
        # The steps are listed class by class, and in a class node by node.
        through, after = Runs(counts[levels.argsort(kind="stable")]).counts()
        self._steps_below = (2 * through - 1).astype(np.int64)
        self._steps_above = (-2 * after - 1).astype(np.int64)
        self._below, self._above = runs.counts()
        self._uncut = runs.each_row(self._squares / runs.sizes) * self._below * self._above
        self._divisor = pairs(self._below, self._above, min_n) * runs.each_row(nodes.summary.spread)
        self._by_item = np.empty(item_count, nodes.targets.dtype)
        self._by_item[items] = nodes.targets

    def scores(self, items: np.ndarray) -> np.ndarray:
        places = self._by_item.take(items).argsort(axis=1, kind="stable")
        places += np.arange(0, items.size, items.shape[1])[:, None]  # As flat positions.
        # Q below ends at the node's Q, which the next node must take off. Q above starts at it, and ends at 0.
        scores = self._running_sums(places, self._steps_below, -np.append(0, self._squares[:-1])) * self._above
        scores -= self._uncut
        scores += self._running_sums(places, self._steps_above, self._squares) * self._below
        return scores

    def gains(self, scores: np.ndarray, places: np.ndarray | slice) -> np.ndarray:
        return scores / self._divisor[places]

    def _running_sums(self, places: np.ndarray, steps: np.ndarray, at_each_start: np.ndarray) -> np.ndarray:
        terms = np.empty(places.shape, np.int64)
        terms.ravel()[places] = steps
        terms[:, self._starts] += at_each_start
        return terms.cumsum(axis=1, out=terms)
