"""rpart's importance: a split's gain goes to its predictor, and in part to those that could have stood in for it."""

import numpy as np

from ..engines.orders import Sorted
from ..engines.tree import Tree
from ..problem import Problem

_MOST_SURROGATES = 5


def cart_earnings(tree: Tree, problem: Problem) -> np.ndarray:
    """For each predictor."""
    x, table = problem.x, Sorted.of(problem.x)
    earned, goes_below = np.zeros(len(x)), np.empty(len(problem.y), bool)
    waiting = [(0, table.order, table.ranks)]
    while waiting:
        node, order, ranks = waiting.pop()
        if (predictor := tree.predictor[node]) < 0:
            continue
        below, above = np.split(order[predictor], [tree.rows[tree.children[node, 0]]])
        goes_below[below], goes_below[above] = True, False
        sides, gain = goes_below.take(order), _gain(problem, below, above)
        # A surrogate must do better than sending every row to the larger side.
        beyond = _agreements(sides, ranks) - max(len(below), len(above))
        beyond[predictor] = 0
        best = np.argsort(-beyond, kind="stable")[:_MOST_SURROGATES]
        earned[best] += gain * beyond[best].clip(0) / min(len(below), len(above))
        earned[predictor] += gain
        for child, mask in zip(tree.children[node], (sides, ~sides), strict=True):
            if tree.predictor[child] >= 0:
                places = np.flatnonzero(mask).reshape(len(x), -1)
                waiting.append((child, order.take(places), None if ranks is None else ranks.take(places)))
    return earned


def _gain(problem: Problem, below: np.ndarray, above: np.ndarray) -> float:
    """The fall in the sum of squares, or in rows times Gini."""
    one, other = (
        np.bincount(y, minlength=len(problem.levels)) / len(y) if problem.levels else y.mean()
        for y in (problem.y.take(below), problem.y.take(above))
    )
    return np.square(one - other).sum() * len(below) * len(above) / (len(below) + len(above))


def _agreements(sides: np.ndarray, ranks: np.ndarray | None) -> np.ndarray:
    """For each predictor, the most rows that a cut of it, leaving two on each side, sends the split's way."""
    rows = sides.shape[1]
    same = 2 * sides.cumsum(axis=1)[:, 1:-2] - np.arange(2, rows - 1) + (rows - sides[0].sum())
    agreeing = np.maximum(same, rows - same)
    if ranks is not None:
        agreeing *= ranks[:, 1:-2] != ranks[:, 2:-1]
    return agreeing.max(axis=1, initial=0)
