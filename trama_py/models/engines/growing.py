"""Growing CART trees as R's rpart does: a whole depth at a time, and several trees side by side."""

from dataclasses import dataclass

import numpy as np

from ..problem import Problem
from .impurity import Gini, SquaredError
from .orders import Orders, Sorted
from .runs import Runs
from .tree import Tree

_DROPPED = 2  # An item's side, beside 0 for below the cut and 1 for above it.


@dataclass(frozen=True, eq=False)
class Grown:
    """Trees before pruning. Nodes are numbered a depth at a time, so the roots come first."""

    trees: Tree
    risk: np.ndarray  # The squared error, or the misclassified count.
    owner: np.ndarray  # Each node's root.
    alpha: np.ndarray  # For each root, the risk that a node must pass to be split.
    splits: list[np.ndarray]  # The nodes that were split, at each depth.


def grow(problem: Problem, table: Sorted, kept: np.ndarray, alpha: np.ndarray, max_depth: int, min_n: int) -> Grown:
    """A tree for each row of `kept`, which is a mask of the problem's rows."""
    count, rows = kept.shape
    classes = len(problem.levels or ())
    impurity = Gini if classes > 2 else SquaredError
    y = np.tile(problem.y.astype(np.min_scalar_type(classes) if classes > 2 else float), count)
    items, sizes, owner = np.flatnonzero(kept), kept.sum(axis=1), np.arange(count)
    if classes > 2:
        items = np.concatenate([own[y[own].argsort(kind="stable")] for own in np.split(items, sizes.cumsum()[:-1])])
    orders, side = Orders(table, count), (~kept).ravel() * np.int8(_DROPPED)
    depths, splits, numbered, below_count = [], [], 0, count
    for depth in range(max_depth + 1):
        nodes = Runs(sizes)
        fit = impurity(y, items, nodes, classes)
        predictor, cut, children = np.full(len(sizes), -1), np.full(len(sizes), np.nan), np.zeros((len(sizes), 2), int)
        depths.append((sizes, fit.value, predictor, cut, children, fit.mean, fit.risk, owner))
        is_open = (sizes >= 2 * min_n) & (fit.risk > alpha.take(owner))
        if depth == max_depth or not is_open.any():
            break
        if not is_open.all():
            side[items.compress(nodes.each_row(~is_open))] = _DROPPED
            nodes = Runs(sizes[is_open])
        if depth or side.any():
            orders.regroup(side, [part.sum() for part in np.split(sizes * is_open, [below_count])])
        cuttable, best, places = _best_cuts(fit, orders, is_open, nodes, min_n)
        if not len(best):
            break
        split = np.flatnonzero(is_open)[cuttable]
        low, high = problem.x[best, orders.items[best, places + [[0], [1]]] % rows]
        predictor[split], cut[split] = best, np.maximum(low / 2 + high / 2, np.nextafter(low, high))
        splits.append(numbered + split)
        numbered += len(sizes)
        children[split] = numbered + np.arange(2 * len(split)).reshape(2, -1).T

        sizes = _take_sides(side, orders.items, nodes, cuttable, best, places)
        sides = side.take(items)
        items = np.concatenate([items.compress(sides == 0), items.compress(sides == 1)])
        owner, below_count = np.concatenate([owner[split]] * 2), len(split)
    sizes, value, predictor, cut, children, mean, risk, owner = map(np.concatenate, zip(*depths, strict=True))
    return Grown(Tree(sizes, value, predictor, cut, children, rank=mean), risk, owner, alpha, splits)


def _best_cuts(
    fit: SquaredError | Gini, orders: Orders, is_open: np.ndarray, nodes: Runs, min_n: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The open nodes that a cut improves, with its predictor and the last place below it. Ties go to the first."""
    width, score = orders.items.shape[1], fit.scorer(is_open, nodes)
    scores = orders.spare(width).view(fit.SCORE)
    for block in orders.blocks():
        score(orders.items[block], scores[block])
        if orders.ranks is not None:
            scores[block, :-1] *= orders.ranks[block, 1:] != orders.ranks[block, :-1]
    below, above = nodes.counts
    pairs = below * above
    pairs[(below < min_n) | (above < min_n)] = np.inf
    tops = fit.gains(scores.max(axis=0), pairs)
    enough = np.maximum.reduceat(tops, nodes.starts) - fit.slack[is_open]
    enough = nodes.each_row(np.where(enough > 0, enough, np.inf))
    places = np.flatnonzero(tops >= enough)
    predictors = (fit.gains(scores[:, places], pairs[places]) >= enough[places]).argmax(axis=0)
    cuttable, firsts = np.unique(nodes.starts.searchsorted(places, "right") - 1, return_index=True)
    best, places = np.divmod(np.minimum.reduceat(predictors * width + places, firsts), width)
    return cuttable, best, places


def _take_sides(
    side: np.ndarray, items: np.ndarray, nodes: Runs, cuttable: np.ndarray, best: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """Write each item's side. Returns the children's sizes: all those below a cut, then all those above."""
    offsets, parts = np.zeros(len(nodes.sizes), np.intp), np.zeros((len(nodes.sizes), 3), np.intp)
    offsets[cuttable] = best * items.shape[1]
    parts[cuttable, 0] = places + 1 - nodes.starts[cuttable]
    parts[cuttable, 1] = nodes.sizes[cuttable] - parts[cuttable, 0]
    parts[:, _DROPPED] = nodes.sizes - parts.sum(axis=1)
    in_best_order = items.take(nodes.each_row(offsets) + np.arange(items.shape[1]))
    side[in_best_order] = (np.arange(parts.size) % 3).astype(np.int8).repeat(parts.ravel())
    return parts[cuttable, :2].T.ravel()
