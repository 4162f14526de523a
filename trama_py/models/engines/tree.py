"""Growing a CART tree as R's rpart does, with each split's complexity."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..problem import Problem

# Gains closer than this share of the node's spread are tied, so rounding cannot choose between them.
_TIE = 1e-12


@dataclass(slots=True)
class Node:
    rows: int
    value: np.ndarray  # The mean, or the class shares.
    risk: float  # The squared error, or the misclassified count.
    complexity: float
    predictor: int = -1
    cut: float = np.nan
    children: "tuple[Node, ...]" = ()  # Below the cut, then from it on.

    def route(
        self, x: np.ndarray, rows: np.ndarray, above: float = np.inf
    ) -> Iterator[tuple["Node", np.ndarray, float]]:
        """Every node that the rows reach, with those rows and its parent's complexity."""
        yield self, rows, above
        if self.children:
            below = x[self.predictor].take(rows) < self.cut
            for child, mask in zip(self.children, (below, ~below), strict=True):
                if mask.any():
                    yield from child.route(x, rows.compress(mask), self.complexity)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


class Grower:
    """Sorts each predictor once, for the tree and for all the trees of its cross-validation."""

    def __init__(self, problem: Problem, max_depth: int, min_n: int) -> None:
        self.x, self.y, self.max_depth, self.min_n = problem.x, problem.y, max_depth, min_n
        self.classes = len(problem.levels or ())
        self.order = np.argsort(self.x, axis=1)
        ranked = np.take_along_axis(self.x, self.order, axis=1)
        self._tied = np.flatnonzero((ranked[:, 1:] == ranked[:, :-1]).any(axis=1))
        self._goes_below = np.empty(len(self.y), bool)

    def grow(self, alpha: float, kept: np.ndarray | None = None) -> Node:
        order = self.order if kept is None else _where(self.order, kept.take(self.order))
        root = self._grow(order, 0, alpha)[0]
        for node in root.walk():
            for child in node.children:
                child.complexity = min(child.complexity, node.complexity)
        return root

    def leaf(self, rows: np.ndarray, alpha: float) -> Node:
        y = self.y.take(rows)
        if self.classes:
            counts = np.bincount(y, minlength=self.classes)
            return Node(len(y), counts / len(y), float(len(y) - counts.max()), alpha)
        mean = y[0] + (y - y[0]).sum() / len(y)  # Exact where all are equal.
        return Node(len(y), np.array([mean]), float(((y - mean) ** 2).sum()), alpha)

    def _grow(self, order: np.ndarray, depth: int, alpha: float) -> tuple[Node, float, int]:
        """The subtree, with the risk and the splits that count towards its parent's complexity."""
        node = self.leaf(order[0], alpha)
        splits = node.rows >= 2 * self.min_n and depth < self.max_depth and node.risk > alpha
        best = self._best_cut(order, node) if splits else None
        if best is None:
            return node, node.risk, 0
        predictor, size = best
        ranked = order[predictor]
        low, high = self.x[predictor, ranked[size - 1 : size + 1]]
        if depth + 1 == self.max_depth or node.rows < 3 * self.min_n:  # Both children are leaves.
            parts = ranked[None, :size], ranked[None, size:]
        else:
            self._goes_below[ranked[:size]], self._goes_below[ranked[size:]] = True, False
            below = self._goes_below.take(order)
            parts = _where(order, below), _where(order, ~below)
        grown = [self._grow(part, depth + 1, alpha) for part in parts]

        risks, counts = [risk for _, risk, _ in grown], [count for _, _, count in grown]
        for side in sorted((0, 1), key=lambda side: grown[side][0].complexity):
            child = grown[side][0]
            if child.complexity >= (node.risk - sum(risks)) / (sum(counts) + 1):
                break
            risks[side], counts[side] = child.risk, 0
        complexity = (node.risk - sum(risks)) / (sum(counts) + 1)
        if complexity <= alpha:
            return node, node.risk, 0
        node.complexity, node.predictor, node.children = complexity, predictor, (grown[0][0], grown[1][0])
        node.cut = max(low / 2 + high / 2, np.nextafter(low, high))
        return node, sum(risks), sum(counts) + 1

    def _best_cut(self, order: np.ndarray, node: Node) -> tuple[int, int] | None:
        """The predictor and the rows below the cut. Gini's drop is the drop in squared error of class indicators."""
        rows, least = node.rows, self.min_n
        y = self.y.take(order[:, : rows - least])
        present = np.flatnonzero(node.value) if self.classes else np.zeros(1, int)
        gains: np.ndarray | None = None
        for level in present[:1] if len(present) == 2 else present:  # Two classes mirror each other.
            sums = ((y == level) if self.classes else y) - node.value[level]
            np.square(np.cumsum(sums, axis=1, out=sums), out=sums)
            gains = sums if gains is None else np.add(gains, sums, out=gains)
        assert gains is not None
        gains = gains[:, least - 1 :]
        below = np.arange(least, rows - least + 1.0)
        gains *= rows / (below * (rows - below))
        if len(self._tied):
            values = self.x.take(order[self._tied, least - 1 : rows - least + 1] + self._tied[:, None] * len(self.y))
            gains[self._tied] *= values[:, 1:] != values[:, :-1]
        tops = gains.max(axis=1)
        good_enough = tops.max() - _TIE * node.risk
        if not good_enough > 0:
            return None
        predictor = int((tops >= good_enough).argmax())
        return predictor, int((gains[predictor] >= good_enough).argmax()) + least


def _where(order: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return order.compress(mask.ravel()).reshape(len(order), -1)
