"""What a node predicts and what each cut of it would gain, for all the nodes of one depth at once."""

from collections.abc import Callable

import numpy as np

from .runs import Runs

# Gains closer than this share of the node's spread are tied, so rounding cannot choose between them.
TIE = 1e-12
_WHOLE = 2.0**62
# Up to here, a pass for each class is quicker than the one pass whose cost does not grow with the classes.
_FEW_CLASSES = 5

# Given the items of the chosen nodes in some predictors' orders, it writes what `gains` needs of a cut after each.
Scorer = Callable[[np.ndarray, np.ndarray], None]


class SquaredError:
    """For numbers, and for two classes coded 0 and 1, whose Gini index is twice their variance."""

    SCORE = np.int64

    def __init__(self, y: np.ndarray, items: np.ndarray, nodes: Runs, classes: int) -> None:
        residuals = y.take(items)
        if classes:
            second = nodes.sums(residuals)
            self.mean, self.risk = second / nodes.sizes, np.minimum(second, nodes.sizes - second)
            self.value, squares = self.mean > 0.5, second * (1 - self.mean)
            residuals -= nodes.each_row(self.mean)
        else:
            first = residuals.take(nodes.starts)
            residuals -= nodes.each_row(first)  # The mean is then exact where all are equal.
            shift = nodes.sums(residuals) / nodes.sizes
            residuals -= nodes.each_row(shift)
            self.value = self.mean = first + shift
            self.risk = squares = nodes.sums(np.square(residuals))
        self.slack = TIE * np.square(_WHOLE / nodes.sizes)
        self._length, self._items, self._nodes = len(y), items, nodes
        self._residuals, self._most = residuals, np.sqrt(squares) * np.sqrt(nodes.sizes)

    def scorer(self, chosen: np.ndarray, nodes: Runs) -> Scorer:
        # Whole numbers add up seven times as fast, and alike in any order. Each node's are scaled to fill 62 bits and
        # sum to exactly 0, so one running sum serves all the nodes.
        scale = _WHOLE / np.where(chosen, self._most, np.inf)
        whole = (self._residuals * self._nodes.each_row(scale)).astype(np.int64)
        whole[self._nodes.starts] -= self._nodes.sums(whole)
        by_item = np.empty(self._length, np.int64)
        by_item[self._items] = whole

        def score(items: np.ndarray, out: np.ndarray) -> None:
            np.abs(_running_sums(by_item, items, out), out=out)

        return score

    @staticmethod
    def gains(scores: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """`pairs` is the rows below the cut times the rows above it."""
        return np.square(scores, dtype=float) / pairs


class Gini:
    """For three classes or more. A node's items must be in class order."""

    SCORE = np.float64

    def __init__(self, y: np.ndarray, items: np.ndarray, nodes: Runs, classes: int) -> None:
        levels = y.take(items)
        is_first = np.r_[True, levels[1:] != levels[:-1]]
        is_first[nodes.starts] = True
        firsts = np.flatnonzero(is_first)
        self._y, self._items, self._nodes, self._classes = y, items, nodes, classes
        # One count for each class that a node has.
        self._counts, self._levels = np.diff(firsts, append=len(items)), levels.take(firsts)
        self._by_node = Runs(np.diff(firsts.searchsorted(nodes.starts), append=len(firsts)))
        most = np.maximum.reduceat(self._counts * classes + (classes - 1 - self._levels), self._by_node.starts)
        self.value, self.risk = classes - 1 - most % classes, (nodes.sizes - most // classes).astype(float)
        self.mean = self._by_node.sums(self._counts * self._levels) / nodes.sizes
        self.slack = TIE * (self.risk + nodes.sizes / 500)  # The terms of a gain are as large as the node.

    def scorer(self, chosen: np.ndarray, nodes: Runs) -> Scorer:
        return (self._class_by_class if self._classes <= _FEW_CLASSES else self._all_at_once)(chosen, nodes)

    def _class_by_class(self, chosen: np.ndarray, nodes: Runs) -> Scorer:
        # Gini's drop is the drop in the squared error of the class indicators. Times n, their residuals are whole.
        sizes, residuals = self._nodes.each_row(self._nodes.sizes), np.empty((self._classes, len(self._y)), np.int64)
        levels = self._levels.repeat(self._counts)
        for level, by_item in enumerate(residuals):
            totals = self._by_node.sums(self._counts * (self._levels == level))
            by_item[self._items] = (levels == level) * sizes - self._nodes.each_row(totals)
        weights = nodes.each_row(1 / nodes.sizes)

        def score(items: np.ndarray, out: np.ndarray) -> None:
            sums, out[:] = np.empty(items.shape, np.int64), 0
            for by_item in residuals:
                out += np.square(_running_sums(by_item, items, sums), dtype=float)
            out *= weights

        return score

    def _all_at_once(self, chosen: np.ndarray, nodes: Runs) -> Scorer:
        # The gain needs only each side's sum of squared class counts. The row that is the k-th of its class adds
        # 2k - 1 to the sum below, and the k-th from the end takes as much from the sum above.
        squares, kept = self._by_node.sums(np.square(self._counts))[chosen], self._by_node.each_row(chosen)
        through, after = Runs(self._counts[kept][self._levels[kept].argsort(kind="stable")]).counts
        below, above = nodes.counts
        terms = (
            ((2 * through - 1).astype(np.int64), -np.r_[0, squares[:-1]], above),
            ((-2 * after - 1).astype(np.int64), squares, below),
        )
        uncut = nodes.each_row(squares / nodes.sizes) * below * above

        def score(items: np.ndarray, out: np.ndarray) -> None:
            places = self._y.take(items).argsort(axis=1, kind="stable")
            places += np.arange(0, items.size, items.shape[1])[:, None]
            sums, out[:] = np.empty(items.shape, np.int64), -uncut
            for steps, resets, weights in terms:
                sums.ravel()[places] = steps
                sums[:, nodes.starts] += resets
                out += sums.cumsum(axis=1, out=sums) * weights

        return score

    @staticmethod
    def gains(scores: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        return scores / pairs


def _running_sums(by_item: np.ndarray, items: np.ndarray, out: np.ndarray) -> np.ndarray:
    return by_item.take(items, out=out, mode="clip").cumsum(axis=1, out=out)  # The default mode would copy `out`.
