"""Growing trees as rpart does: a whole depth at a time, and several trees side by side."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...problem import Problem
from ...settings import Settings
from ..runs import Runs
from ..tree import TIE, Tree
from .counted import MOST_VALUES, Pack, counted_cuts, packs_of
from .nodes import Cuts, OpenNodes, summary_of
from .ordered import Ordered, Sorted


@dataclass(frozen=True, eq=False)
class Predictors:
    """Each predictor, made ready for the search that suits it."""

    packs: list[Pack]
    sorted: Sorted

    @classmethod
    def of(cls, problem: Problem) -> Self:
        few = {}
        if len(problem.levels or ()) <= 2:
            for predictor, column in enumerate(problem.x):
                # The first rows settle it cheaply for a continuous predictor.
                if len(np.unique(column[:100])) <= MOST_VALUES and len(values := np.unique(column)) <= MOST_VALUES:
                    few[predictor] = values
        others = np.setdiff1d(np.arange(len(problem.x)), list(few))
        return cls(packs_of(problem.x, few), Sorted.of(problem.x, others))


@dataclass(frozen=True, eq=False)
class Grown:
    """Trees before pruning. Nodes are numbered a depth at a time, so the roots come first."""

    trees: Tree
    risk: np.ndarray  # The squared error, or the misclassified count.
    owner: np.ndarray  # Each node's root.
    alpha: np.ndarray  # For each root, the risk that a node must pass to be split.
    splits: list[np.ndarray]  # The nodes that were split, at each depth.


def grow(problem: Problem, predictors: Predictors, kept: np.ndarray, alpha: np.ndarray, settings: Settings) -> Grown:
    """A tree for each row of `kept`, which is a mask of the problem's rows.

    A depth has the children below their parents' cuts, and then those above, each in the order of the parents.
    """
    classes = len(problem.levels or ())
    y = problem.y.astype(np.min_scalar_type(classes)) if classes else problem.y
    if classes > 2:
        by_class = y.argsort(kind="stable")
        rows = np.concatenate([by_class[mask[by_class]] for mask in kept])
    else:
        rows = np.concatenate([np.flatnonzero(mask) for mask in kept])
    ordered = Ordered(problem.x, predictors.sorted, len(kept), classes)
    nodes, owner = Runs(kept.sum(axis=1)), np.arange(len(kept))
    below_count = len(kept)  # The roots count as lying below a cut.
    depths, splits = [], []
    numbered = 0  # The nodes of the depths above.
    while True:
        summary = summary_of(y.take(rows), nodes, classes)
        # Every node is recorded as a leaf. Those that get a cut are filled in below.
        predictor, cut = np.full(len(owner), -1), np.full(len(owner), np.nan)
        children = np.zeros((len(owner), 2), int)
        depths.append((nodes.sizes, summary.value, predictor, cut, children, summary.mean, summary.risk, owner))
        is_open = (nodes.sizes >= 2 * settings.min_n) & (summary.risk > alpha.take(owner))
        if len(depths) > settings.max_depth or not is_open.any():
            break

        nodes, rows, targets = nodes.only(is_open, rows, summary.targets)
        below_count = int(is_open[:below_count].sum())
        searched = OpenNodes(nodes, rows, targets, owner[is_open], summary.spread[is_open], below_count, settings.min_n)
        found = ordered.cuts(searched) + counted_cuts(predictors.packs, searched)
        if not found:  # Every predictor is constant.
            break
        cuts = _best_of(found)
        is_cut = cuts.gain > TIE
        if not is_cut.any():
            break

        split = np.flatnonzero(is_open)[is_cut]
        low, high = cuts.low[is_cut], cuts.high[is_cut]
        predictor[split] = cuts.predictor[is_cut]
        cut[split] = np.maximum(low / 2 + high / 2, np.nextafter(low, high))  # A midpoint may round down to `low`.
        splits.append(numbered + split)
        numbered += len(owner)
        children[split] = numbered + np.arange(2 * len(split)).reshape(2, -1).T
        nodes, rows = nodes.only(is_cut, rows)
        is_below = nodes.pick(problem.x, predictor[split], rows) < nodes.each_row(cut[split])
        nodes, rows = _children(nodes, rows, is_below)
        owner, below_count = np.tile(owner[split], 2), len(split)
    sizes, value, predictor, cut, children, mean, risk, owner = map(np.concatenate, zip(*depths, strict=True))
    return Grown(Tree(sizes, value, predictor, cut, children, rank=mean), risk, owner, alpha, splits)


def _best_of(found: list[Cuts]) -> Cuts:
    """For each node. Of tied cuts, the first predictor's."""
    gain, predictor, low, high = map(np.array, zip(*found, strict=True))
    is_tied = gain >= gain.max(axis=0) - TIE
    best = np.where(is_tied, predictor, np.inf).argmin(axis=0), np.arange(gain.shape[1])
    return Cuts(gain[best], predictor[best], low[best], high[best])


def _children(nodes: Runs, rows: np.ndarray, is_below: np.ndarray) -> tuple[Runs, np.ndarray]:
    below, above = np.flatnonzero(is_below), np.flatnonzero(~is_below)
    below_sizes = nodes.count_in_each(below)
    return Runs(np.append(below_sizes, nodes.sizes - below_sizes)), rows.take(np.append(below, above))
