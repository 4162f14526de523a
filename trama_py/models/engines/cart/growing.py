"""Growing trees as rpart does: a whole depth at a time, and several trees side by side."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...problem import Problem
from ...settings import Settings
from ..runs import Runs
from ..tree import TIE, Tree
from .counted import Pack, counted_cuts, packs_of, with_few_values
from .nodes import Cuts, Nodes, Response
from .ordered import Ordered, Sorted


@dataclass(frozen=True, eq=False)
class Predictors:
    """Each predictor, made ready for the search that is quicker for it. Both find the same cuts."""

    packs: list[Pack]
    sorted: Sorted

    @classmethod
    def of(cls, problem: Problem) -> Self:
        few = with_few_values(problem.x) if len(problem.levels or ()) <= 2 else {}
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


class _Depth(NamedTuple):
    """What is kept of its nodes. They start as leaves, and those that get a cut are then filled in."""

    sizes: np.ndarray
    value: np.ndarray
    mean: np.ndarray
    risk: np.ndarray
    owner: np.ndarray
    predictor: np.ndarray
    cut: np.ndarray

    @classmethod
    def of(cls, nodes: Nodes) -> "_Depth":
        value, mean, risk, _ = nodes.summary
        return cls(nodes.runs.sizes, value, mean, risk, nodes.owner, np.full(len(risk), -1), np.full(len(risk), np.nan))


def grow(problem: Problem, predictors: Predictors, kept: np.ndarray, alpha: np.ndarray, settings: Settings) -> Grown:
    """A tree for each row of `kept`, which is a mask of the problem's rows."""
    response = Response(problem.y, problem.levels)
    ordered = Ordered(problem.x, predictors.sorted, len(kept), response.classes, settings.min_n)
    nodes = response.roots(kept)
    depths = [_Depth.of(nodes)]
    for _ in range(settings.max_depth):
        is_open = (nodes.runs.sizes >= 2 * settings.min_n) & (nodes.summary.risk > alpha.take(nodes.owner))
        if not is_open.any():
            break
        nodes = nodes.only(is_open)
        found = ordered.cuts(nodes) + counted_cuts(predictors.packs, nodes, settings.min_n)
        if not found:  # Every predictor is constant.
            break
        gain, predictor, low = _best_of(found)
        is_cut = gain > TIE
        if not is_cut.any():
            break

        nodes = nodes.only(is_cut)
        nodes, cut = _split(problem.x, response, nodes, predictor[is_cut], low[is_cut])
        split = np.flatnonzero(is_open)[is_cut]
        depths[-1].predictor[split] = predictor[is_cut]
        depths[-1].cut[split] = cut
        depths.append(_Depth.of(nodes))
    return _joined(depths, alpha)


def _best_of(found: list[Cuts]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's best gain, with its predictor and its `low`. Of tied cuts, the first predictor's."""
    gain, predictor, low = map(np.array, zip(*found, strict=True))
    is_tied = gain >= gain.max(axis=0) - TIE
    best = np.where(is_tied, predictor, np.inf).argmin(axis=0), np.arange(gain.shape[1])
    return gain[best], predictor[best], low[best]


def _split(
    x: np.ndarray, response: Response, nodes: Nodes, predictor: np.ndarray, low: np.ndarray
) -> tuple[Nodes, np.ndarray]:
    """The nodes' children, and each node's cut: halfway from `low` to its next value."""
    values = nodes.runs.pick(x, predictor, nodes.rows)
    is_below = values <= nodes.runs.each_row(low)
    below, above = np.flatnonzero(is_below), np.flatnonzero(~is_below)
    upper = Runs(nodes.runs.count_in_each(above))
    high = np.minimum.reduceat(values.take(above), upper.starts)
    cut = np.maximum(low / 2 + high / 2, np.nextafter(low, high))  # A midpoint may round down to `low`.

    runs = Runs(np.append(nodes.runs.sizes - upper.sizes, upper.sizes))
    rows = nodes.rows.take(np.append(below, above))
    del values, below, above  # At a million rows, each such array is a tenth of the table.
    return response.nodes(runs, rows, np.tile(nodes.owner, 2), is_above=np.repeat([False, True], len(low))), cut


def _joined(depths: list[_Depth], alpha: np.ndarray) -> Grown:
    sizes, value, mean, risk, owner, predictor, cut = map(np.concatenate, zip(*depths, strict=True))
    children = np.zeros((len(sizes), 2), int)
    splits = []
    first = 0  # The number of a depth's first node.
    for depth in depths[:-1]:
        split = first + np.flatnonzero(depth.predictor >= 0)
        first += len(depth.sizes)
        children[split, 0] = first + np.arange(len(split))
        children[split, 1] = children[split, 0] + len(split)
        splits.append(split)
    return Grown(Tree(sizes, value, predictor, cut, children, rank=mean), risk, owner, alpha, splits)
