"""R's FIGS: a sum of small trees, grown one split at a time on what the sum has not yet explained."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...display.report import Block
from ..problem import Problem
from ..settings import Settings
from .impurity import TIE
from .linear import check_binary
from .reading import Names, outline
from .tree import Tree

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
        values = np.ascontiguousarray(x.T)
        parts = [tree.value.take(tree.leaves(values)) for tree in self.trees]
        return np.sum(parts, axis=0) if parts else np.full(len(x), self.mean)

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        second = np.clip(self.predict(x), _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        return np.column_stack([1 - second, second])

    @property
    def meaning(self) -> str:
        what = f"A probabilidade de {self.levels[1]}" if self.levels else "A previsão"
        if not self.trees:
            return f"Nenhum corte melhora o ajuste. {what} é sempre a média, {self.mean:.6g}."
        limits = ", limitada a ficar entre 0 e 1" if self.levels else ""
        return f"{what} é a soma das contribuições de {len(self.trees)} árvore(s), uma folha de cada{limits}."

    def blocks(self) -> list[Block]:
        values = [tree.value.tolist() for tree in self.trees]
        return [self.meaning, *(outline(self.trees, values, self.names, "contribuição") if self.trees else ())]


@dataclass(eq=False)
class _Candidate:
    """Rows that may be split. Their cuts never change, so each row's place among them is found once."""

    x: np.ndarray
    rows: np.ndarray
    min_n: int

    @cached_property
    def _binned(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        cuts, below = np.full((len(self.x), _MOST_CUTS), np.inf), np.empty((len(self.x), _MOST_CUTS))
        bins = np.empty((len(self.x), len(self.rows)), np.uint8)
        for predictor, column in enumerate(self.x):
            values = column.take(self.rows)
            ranked = np.sort(values)
            own = _cuts(ranked)
            cuts[predictor, : len(own)] = own
            below[predictor] = ranked.searchsorted(cuts[predictor], "right")
            bins[predictor] = (values > own[:, None]).sum(axis=0, dtype=np.uint8)
        above = len(self.rows) - below
        pairs = np.where(np.minimum(below, above) >= self.min_n, below * above, np.inf)
        return cuts, bins, len(self.rows) / pairs

    def gains(self, residuals: np.ndarray) -> np.ndarray:
        """For each predictor and each of its cuts."""
        _, bins, weights = self._binned
        own = residuals.take(self.rows)
        own -= own.mean()
        sums = np.array([np.bincount(row, own, _MOST_CUTS + 1)[:-1] for row in bins])
        return np.square(sums.cumsum(axis=1)) * weights

    def cut(self, predictor: int, position: int) -> float:
        return self._binned[0][predictor, position]


@dataclass(eq=False)
class _Node:
    rows: int
    value: float
    candidate: _Candidate | None  # None once it is split.
    predictor: int = -1
    cut: float = np.nan
    gain: float = np.nan
    children: list[int] = field(default_factory=lambda: [0, 0])


def fit_figs(problem: Problem, settings: Settings) -> Figs:
    check_binary(problem, "FIGS")
    x, residuals = problem.x, problem.y.astype(float)
    everything = _Candidate(x, np.arange(len(residuals)), settings.min_n)
    trees: list[list[_Node]] = []
    for _ in range(settings.max_splits):
        new = [_Node(len(residuals), 0.0, everything)]
        leaves = [
            (tree, node, node.candidate)
            for tree in (new, *trees)
            for node in tree
            if node.candidate and node.rows >= 2 * settings.min_n
        ]
        gains = np.array([candidate.gains(residuals) for _, _, candidate in leaves])
        if not gains.max(initial=0) > _LEAST_GAIN:
            break
        first = np.unravel_index((gains >= gains.max() * (1 - TIE)).argmax(), gains.shape)
        tree, node, candidate = leaves[first[0]]
        node.predictor, node.gain, node.children = int(first[1]), gains.item(first), [len(tree), len(tree) + 1]
        node.cut, node.candidate = candidate.cut(node.predictor, int(first[2])), None
        below = x[node.predictor].take(candidate.rows) <= node.cut
        for rows in (candidate.rows.compress(below), candidate.rows.compress(~below)):
            step = residuals.take(rows).mean()
            residuals[rows] -= step
            tree.append(_Node(len(rows), node.value + step, _Candidate(x, rows, settings.min_n)))
        if tree is new:
            trees.append(new)
    each_gain = [np.array([node.gain for node in tree]) for tree in trees]
    return Figs([_tree(tree) for tree in trees], each_gain, problem.y.mean(), Names.of(problem), problem.levels)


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
