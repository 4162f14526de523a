"""Growing a batch of trees together, a depth at a time."""

from typing import NamedTuple

import numpy as np

from ...problem import Problem
from ...settings import Settings
from ..runs import Runs
from .cuts import best_cuts
from .draws import Draws


class Ranked:
    """Each predictor's values, numbered upwards from 0."""

    def __init__(self, x: np.ndarray) -> None:
        self.ranks = np.empty(x.shape, np.min_scalar_type(x.shape[1]))
        for predictor, values in enumerate(x):
            self.ranks[predictor] = np.unique(values, return_inverse=True)[1]
        self.distinct = self.ranks.max(axis=1).astype(np.intp) + 1


class Depth(NamedTuple):
    """The nodes of one depth, tree after tree. The next depth has the two children of each split, in this order."""

    rows: np.ndarray
    means: np.ndarray  # A row for each node: its mean response, or its class shares.
    predictor: np.ndarray  # -1 at a leaf.
    cut: np.ndarray
    gain: np.ndarray

    @classmethod
    def of_leaves(cls, rows: np.ndarray, means: np.ndarray) -> "Depth":
        """Those that get a cut are filled in later."""
        return cls(rows, means, np.full(len(rows), -1), np.full(len(rows), np.nan), np.full(len(rows), np.nan))


def grow(problem: Problem, ranked: Ranked, draws: Draws, settings: Settings) -> list[Depth]:
    rows = draws.rows(len(problem.y)).ravel()
    nodes = Runs(np.full(draws.trees, len(problem.y)))
    owners = np.arange(draws.trees)  # Each node's tree.
    depths: list[Depth] = []
    while True:
        y = problem.y.take(rows)
        totals = _totals(y, nodes, problem.levels)
        is_pure = np.minimum.reduceat(y, nodes.starts) == np.maximum.reduceat(y, nodes.starts)
        means = totals / nodes.sizes[:, None]
        if not problem.levels:  # A sum of equal values may round, so ranger takes the value itself.
            means[is_pure, 0] = y.take(nodes.starts[is_pure])
        depth = Depth.of_leaves(nodes.sizes, means)
        depths.append(depth)
        is_open = (nodes.sizes > settings.min_n) & ~is_pure
        if len(depths) > settings.max_depth or not is_open.any():
            return depths

        candidates = draws.candidates(owners)[is_open]  # The leaves draw too.
        nodes, rows, y = nodes.only(is_open, rows, y)
        predictors, scores, last_left = _best_of(candidates, ranked, rows, y, nodes, totals[is_open])
        is_cut = scores >= 0
        if not is_cut.any():
            return depths

        split, predictors = np.flatnonzero(is_open)[is_cut], predictors[is_cut]
        nodes, rows = nodes.only(is_cut, rows)
        depth.predictor[split] = predictors
        depth.gain[split] = scores[is_cut] - np.square(totals[split]).sum(axis=1) / nodes.sizes
        goes_left = nodes.pick(ranked.ranks, predictors, rows) <= nodes.each_row(last_left[is_cut])
        nodes, rows = _children(nodes, rows, goes_left)
        depth.cut[split] = _cuts_between(nodes, nodes.pick(problem.x, predictors.repeat(2), rows))
        owners = owners[split].repeat(2)


def _totals(y: np.ndarray, nodes: Runs, levels: list[str] | None) -> np.ndarray:
    """A row for each node: its sum of the response, or its count of each class."""
    if not levels:
        return nodes.sums_in_order(y)[:, None]
    cells = nodes.each_row(np.arange(len(nodes.sizes)) * len(levels)) + y
    return np.bincount(cells, minlength=len(nodes.sizes) * len(levels)).reshape(-1, len(levels))


def _best_of(
    candidates: np.ndarray, ranked: Ranked, rows: np.ndarray, y: np.ndarray, nodes: Runs, totals: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's best candidate, with what `best_cuts` gave for it. Of equals, the first that was drawn."""
    found = [
        best_cuts(nodes.pick(ranked.ranks, predictors, rows), ranked.distinct.take(predictors), y, nodes, totals)
        for predictors in candidates.T
    ]
    scores, last_left = map(np.column_stack, zip(*found, strict=True))
    best = np.arange(len(candidates)), scores.argmax(axis=1)
    return candidates[best], scores[best], last_left[best]


def _cuts_between(children: Runs, values: np.ndarray) -> np.ndarray:
    """The midpoint between each left child and its right, or the lower value if that rounds to the upper."""
    low = np.maximum.reduceat(values, children.starts)[0::2]
    high = np.minimum.reduceat(values, children.starts)[1::2]
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)


def _children(nodes: Runs, rows: np.ndarray, goes_left: np.ndarray) -> tuple[Runs, np.ndarray]:
    """Each node's left child and then its right, with their rows in the order that ranger leaves.

    It looks at a node's first unsettled row. One that goes left stays; another swaps with the last unsettled row.
    """
    left_sizes = nodes.count_in_each(np.flatnonzero(goes_left))
    children = Runs(np.column_stack([left_sizes, nodes.sizes - left_sizes]).ravel())
    in_right_part = children.each_row(np.tile([False, True], len(left_sizes)))

    # The left part's holes are filled, first to last, by the right part's strays, last to first.
    holes = np.flatnonzero(~goes_left & ~in_right_part)
    swaps = Runs(nodes.count_in_each(holes))
    strays = np.flatnonzero(goes_left & in_right_part).take(swaps.backwards())

    # The right part moves down one place. That leaves a gap at its end and one before each stray. They are
    # filled, last to first, by the rows from the holes, and then by the right part's own first row.
    gaps = np.insert(strays, swaps.starts, nodes.ends) - 1
    displaced = np.insert(holes, swaps.ends, nodes.starts + left_sizes)
    moved_down = np.roll(rows, -1)
    moved_down[gaps] = rows.take(displaced)
    settled = np.where(in_right_part, moved_down, rows)
    settled[holes] = rows.take(strays)
    return children, settled
