"""Growing a batch of trees together, a depth at a time."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...problem import Problem
from ...settings import Settings
from ..runs import Runs
from .cuts import Cuts, best_cuts
from .draws import Draws


@dataclass(frozen=True, eq=False)
class Ranked:
    """Each predictor's values, numbered upwards from 0."""

    ranks: np.ndarray  # Shaped like the problem's x.
    examples: np.ndarray  # For each predictor and rank, a row that has it.
    distinct: np.ndarray  # How many values each predictor has.

    @classmethod
    def of(cls, x: np.ndarray) -> Self:
        ranks, examples = np.zeros((2, *x.shape), np.min_scalar_type(x.shape[1]))
        for predictor, values in enumerate(x):
            own = np.unique(values, return_inverse=True)[1]
            ranks[predictor] = own
            examples[predictor, own] = np.arange(len(own))
        return cls(ranks, examples, ranks.max(axis=1).astype(np.intp) + 1)

    def of_rows(self, rows: np.ndarray, nodes: Runs, predictors: np.ndarray) -> np.ndarray:
        """Each row's rank in the predictor of its node."""
        places = nodes.each_row(predictors * self.ranks.shape[1])
        places += rows
        return self.ranks.take(places)


class Depth(NamedTuple):
    """The nodes of one depth, tree after tree. The next depth has the two children of each split, in this order."""

    rows: np.ndarray
    means: np.ndarray  # A row for each node: its mean response, or its class shares.
    predictor: np.ndarray  # -1 at a leaf.
    cut: np.ndarray
    gain: np.ndarray


def grow(problem: Problem, ranked: Ranked, draws: Draws, settings: Settings) -> list[Depth]:
    rows = draws.rows(len(problem.y)).ravel()
    nodes = Runs(np.full(draws.trees, len(problem.y)))
    owners = np.arange(draws.trees)
    depths: list[Depth] = []
    while True:
        y = problem.y.take(rows)
        totals = _totals(y, nodes, problem.levels)
        is_pure = np.minimum.reduceat(y, nodes.starts) == np.maximum.reduceat(y, nodes.starts)
        means = totals / nodes.sizes[:, None]
        if not problem.levels:
            means[is_pure, 0] = y.take(nodes.starts[is_pure])
        depth = Depth(nodes.sizes, means, np.full(len(owners), -1), *np.full((2, len(owners)), np.nan))
        depths.append(depth)
        is_open = (nodes.sizes > settings.min_n) & ~is_pure
        if len(depths) > settings.max_depth or not is_open.any():
            return depths

        candidates = draws.candidates(owners)[is_open]  # The leaves draw too.
        nodes, rows, y = nodes.only(is_open, rows, y)
        predictors, cuts = _best_of(candidates, ranked, rows, y, nodes, totals[is_open])
        is_cut = cuts.score >= 0
        if not is_cut.any():
            return depths

        split = np.flatnonzero(is_open)[is_cut]
        nodes, rows = nodes.only(is_cut, rows)
        predictors, scores, below, above = (values[is_cut] for values in (predictors, *cuts))
        low, high = problem.x[predictors, ranked.examples[predictors, [below, above]]]
        middle = low / 2 + high / 2
        depth.predictor[split] = predictors
        depth.cut[split] = np.where(middle < high, middle, low)
        depth.gain[split] = scores - np.square(totals[split]).sum(axis=1) / nodes.sizes
        goes_left = ranked.of_rows(rows, nodes, predictors) <= nodes.each_row(below.astype(ranked.ranks.dtype))
        nodes, rows = _children(nodes, rows, goes_left)
        owners = owners[split].repeat(2)


def _totals(y: np.ndarray, nodes: Runs, levels: list[str] | None) -> np.ndarray:
    """A row for each node: its sum of the response, or its count of each class."""
    if not levels:
        return nodes.sums_in_order(y)[:, None]
    cells = nodes.each_row(np.arange(len(nodes.sizes)) * len(levels)) + y
    return np.bincount(cells, minlength=len(nodes.sizes) * len(levels)).reshape(-1, len(levels))


def _best_of(
    candidates: np.ndarray, ranked: Ranked, rows: np.ndarray, y: np.ndarray, nodes: Runs, totals: np.ndarray
) -> tuple[np.ndarray, Cuts]:
    """Each node's best candidate, and its cut. Of equals, the first that was drawn."""
    found = [
        best_cuts(ranked.of_rows(rows, nodes, predictors), ranked.distinct.take(predictors), y, nodes, totals)
        for predictors in candidates.T
    ]
    scores, below, above = map(np.column_stack, zip(*found, strict=True))
    best = np.arange(len(candidates)), scores.argmax(axis=1)
    return candidates[best], Cuts(scores[best], below[best], above[best])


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
