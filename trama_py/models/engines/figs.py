"""R's FIGS: a sum of small trees, grown one split at a time on what the sum has not yet explained."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...display.report import Block
from ...language import say
from ..problem import Problem
from ..settings import Settings
from .linear import check_binary
from .reading import Names, outline
from .tree import TIE, Tree

_MOST_CUTS = 30
_SHARES = 0.05 + np.arange(_MOST_CUTS) * ((0.95 - 0.05) / (_MOST_CUTS - 1))
_LEAST_GAIN = 1e-6
_LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True, repr=False, eq=False)
class Figs:
    trees: list[Tree]  # Their nodes are numbered as they were made.
    gains: list[np.ndarray]  # For each tree, each node's fall in the sum of squares; NaN at a leaf.
    mean: float  # The prediction if there is no tree.
    names: Names
    levels: list[str] | None

    def predict(self, x: np.ndarray) -> np.ndarray:
        if not self.trees:
            return np.full(len(x), self.mean)
        columns = np.ascontiguousarray(x.T)
        return np.sum([tree.value.take(tree.leaves(columns)) for tree in self.trees], axis=0)

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        second = np.clip(self.predict(x), _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        return np.column_stack([1 - second, second])

    @property
    def meaning(self) -> str:
        """How the trees make a prediction, in words."""
        if self.trees and self.levels:
            return say(
                "A probabilidade de {level} é a soma das contribuições de {count} árvore(s), uma folha de cada, "
                "limitada a ficar entre 0 e 1.",
                level=self.levels[1],
                count=len(self.trees),
            )
        if self.trees:
            return say(
                "A previsão é a soma das contribuições de {count} árvore(s), uma folha de cada.", count=len(self.trees)
            )
        mean = f"{self.mean:.6g}"
        if self.levels:
            return say(
                "Nenhum corte melhora o ajuste. A probabilidade de {level} é sempre a média, {mean}.",
                level=self.levels[1],
                mean=mean,
            )
        return say("Nenhum corte melhora o ajuste. A previsão é sempre a média, {mean}.", mean=mean)

    def blocks(self) -> list[Block]:
        if not self.trees:
            return [self.meaning]
        values = [tree.value.tolist() for tree in self.trees]
        return [self.meaning, *outline(self.trees, values, self.names, say("contribuição"))]


class _Bins(NamedTuple):
    """Each has a row for each predictor."""

    cuts: np.ndarray  # Padded with infinity.
    of_row: np.ndarray  # How many cuts lie below each row's value.
    weights: np.ndarray  # What turns a cut's squared sum into its gain. It is 0 if a side has too few rows.


@dataclass(eq=False)
class _Splittable:
    """Rows that may be split. Their cuts never change, so each row's place among them is found once."""

    x: np.ndarray
    rows: np.ndarray
    min_n: int

    @cached_property
    def bins(self) -> _Bins:
        cuts = np.full((len(self.x), _MOST_CUTS), np.inf)
        below = np.empty(cuts.shape)
        of_row = np.empty((len(self.x), len(self.rows)), np.uint8)
        for predictor, column in enumerate(self.x):
            values = column.take(self.rows)
            ranked = np.sort(values)
            own = _cuts(ranked)
            cuts[predictor, : len(own)] = own
            below[predictor] = ranked.searchsorted(cuts[predictor], "right")
            of_row[predictor] = (values > own[:, None]).sum(axis=0, dtype=np.uint8)
        above = len(self.rows) - below
        pairs = np.where(np.minimum(below, above) >= self.min_n, below * above, np.inf)
        return _Bins(cuts, of_row, len(self.rows) / pairs)

    def gains(self, residuals: np.ndarray) -> np.ndarray:
        """For each predictor and each of its cuts."""
        own = residuals.take(self.rows)
        own -= own.mean()
        sums = np.array([np.bincount(bins, own, _MOST_CUTS + 1)[:-1] for bins in self.bins.of_row])
        return np.square(sums.cumsum(axis=1)) * self.bins.weights


@dataclass(eq=False)
class _Node:
    rows: int
    value: float
    splittable: _Splittable | None  # None once it is split.
    predictor: int = -1
    cut: float = np.nan
    gain: float = np.nan
    children: list[int] = field(default_factory=lambda: [0, 0])


def fit_figs(problem: Problem, settings: Settings) -> Figs:
    check_binary(problem, "FIGS")
    residuals = problem.y.astype(float)
    every_row = _Splittable(problem.x, np.arange(len(residuals)), settings.min_n)
    trees: list[list[_Node]] = []
    for _ in range(settings.max_splits):
        new_tree = [_Node(len(residuals), 0.0, every_row)]  # The split may start a tree, or go to any leaf.
        leaves = [
            (tree, node, node.splittable)
            for tree in (new_tree, *trees)
            for node in tree
            if node.splittable and node.rows >= 2 * settings.min_n
        ]
        gains = np.array([splittable.gains(residuals) for _, _, splittable in leaves])
        if not gains.max(initial=0) > _LEAST_GAIN:
            break
        leaf, predictor, position = np.argwhere(gains >= gains.max() * (1 - TIE))[0].tolist()
        tree, node, splittable = leaves[leaf]
        node.predictor = predictor
        node.cut = splittable.bins.cuts[predictor, position]
        node.gain = gains[leaf, predictor, position]
        _add_children(tree, node, splittable, residuals)
        if tree is new_tree:
            trees.append(new_tree)
    each_gain = [np.array([node.gain for node in tree]) for tree in trees]
    return Figs([_tree(tree) for tree in trees], each_gain, problem.y.mean(), Names.of(problem), problem.levels)


def _add_children(tree: list[_Node], node: _Node, splittable: _Splittable, residuals: np.ndarray) -> None:
    """Each child takes its mean off the `residuals` of its rows."""
    node.splittable = None
    node.children = [len(tree), len(tree) + 1]
    is_below = splittable.x[node.predictor].take(splittable.rows) <= node.cut
    for rows in (splittable.rows.compress(is_below), splittable.rows.compress(~is_below)):
        step = residuals.take(rows).mean()
        residuals[rows] -= step
        tree.append(_Node(len(rows), node.value + step, _Splittable(splittable.x, rows, splittable.min_n)))


def _cuts(ranked: np.ndarray) -> np.ndarray:
    """The midpoints of the distinct values or, if those are too many, quantiles."""
    rises = np.flatnonzero(ranked[1:] != ranked[:-1])
    if len(rises) <= _MOST_CUTS:
        return ranked[rises] / 2 + ranked[rises + 1] / 2
    fraction, position = np.modf(1 + (len(ranked) - 1) * _SHARES)  # NumPy's quantile rounds otherwise than R's.
    low, high = ranked[position.astype(np.intp) - 1], ranked[position.astype(np.intp)]
    return np.sort(np.where(low == high, low, (1 - fraction) * low + fraction * high))


def _tree(nodes: list[_Node]) -> Tree:
    columns = zip(*((node.rows, node.value, node.predictor, node.cut, node.children) for node in nodes), strict=True)
    rows, value, predictor, cut, children = map(np.array, columns)
    return Tree(rows, value, predictor, cut, children, cut_is_below=True)
