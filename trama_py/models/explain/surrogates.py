"""rpart's importance: a split's gain goes to its predictor, and in part to those that could have stood in for it."""

import numpy as np

from ..engines.cart.ordered import Sorted
from ..engines.tree import Tree
from ..problem import Problem

_MOST_SURROGATES = 5


def cart_earnings(tree: Tree, problem: Problem) -> np.ndarray:
    """For each predictor."""
    count = len(problem.x)
    order = Sorted.of(problem.x, np.arange(count)).order
    earned = np.zeros(count)
    goes_below = np.empty(len(problem.y), bool)
    # A node, with its rows in each predictor's order and their values.
    waiting = [(0, order, np.array(list(map(np.take, problem.x, order))))]
    while waiting:
        node, order, values = waiting.pop()
        predictor = tree.predictor[node]
        if predictor < 0:
            continue
        below, above = np.split(order[predictor], [tree.rows[tree.children[node, 0]]])
        goes_below[below] = True
        goes_below[above] = False
        is_below = goes_below.take(order)
        gain = _gain(problem, below, above)
        earned[predictor] += gain

        # A surrogate must do better than sending every row to the larger side.
        beyond = _agreements(is_below, values) - max(len(below), len(above))
        beyond[predictor] = 0
        best = np.argsort(-beyond, kind="stable")[:_MOST_SURROGATES]
        earned[best] += gain * beyond[best].clip(0) / min(len(below), len(above))

        for child, is_in_child in zip(tree.children[node], (is_below, ~is_below), strict=True):
            if tree.predictor[child] >= 0:
                places = np.flatnonzero(is_in_child).reshape(count, -1)
                waiting.append((child, order.take(places), values.take(places)))
    return earned


def _gain(problem: Problem, below: np.ndarray, above: np.ndarray) -> float:
    """The fall in the sum of squares, or in rows times Gini."""

    def means(rows: np.ndarray) -> np.ndarray:
        y = problem.y.take(rows)
        return np.bincount(y, minlength=len(problem.levels)) / len(y) if problem.levels else y.mean()

    return np.square(means(below) - means(above)).sum() * len(below) * len(above) / (len(below) + len(above))


def _agreements(is_below: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each predictor, the most rows that a cut of it, leaving two on each side, sends the split's way."""
    rows = is_below.shape[1]
    before_cut = np.arange(2, rows - 1)
    below_in_both = is_below.cumsum(axis=1)[:, 1:-2]
    # Those above in both are the rest of the split's upper side.
    agreeing = 2 * below_in_both + (rows - np.count_nonzero(is_below[0]) - before_cut)
    agreeing = np.maximum(agreeing, rows - agreeing)  # A surrogate may also go the other way round.
    parts_values = values[:, 1:-2] != values[:, 2:-1]
    return agreeing.max(axis=1, initial=0, where=parts_values)
