"""Fitting a CART: grow it, cross-validate each complexity, and prune."""

import weakref
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
import pandas as pd

from ....display.report import Block
from ....language import say
from ....parallel import run_all
from ....rows.stream import Stream
from ....splitting.r_rules import deal
from ...problem import Problem
from ...settings import Settings
from ..reading import Names, outline
from ..tree import Tree
from .growing import Predictors, grow
from .pruning import Prunable

# Trees are grown side by side up to this many rows in all, so that NumPy does not wait for Python.
_BATCH_ROWS = 100_000
# Trees of more rows are grown two at a time, however many cores there are, to bound the memory.
_LARGE_TREE = 200_000
_INNER_FOLDS = 10


@dataclass(frozen=True, repr=False, eq=False)
class Cart:
    tree: Tree
    risk: np.ndarray  # Each node's squared error, or misclassified count.
    pruning: dict[str, np.ndarray]  # The columns of `cptable`.
    cp: float
    names: Names
    levels: list[str] | None
    classes: tuple[np.ndarray, np.ndarray] | None  # Each class that a leaf has, as leaf x levels + level; and its rows.

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.tree.value.take(self.tree.leaves(x.T)).astype(int if self.levels else float)

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        assert self.levels and self.classes
        cells, counts = self.classes
        shares = np.zeros((len(self.risk), len(self.levels)))
        shares.put(cells, counts / self.tree.rows.take(cells // len(self.levels)))
        return shares.take(self.tree.leaves(x.T), axis=0)

    @property
    def splits(self) -> int:
        return len(self.risk) // 2

    @cached_property
    def cptable(self) -> pd.DataFrame:
        """As R prints it: relative to the root's risk.

        `xerror` only chooses the pruning. Its folds are random rows under any design, so it is no estimate of the
        error on new groups, places or times.
        """
        return pd.DataFrame(self.pruning)

    @property
    def values(self) -> list[float] | list[str]:
        """Each node's mean, or its class."""
        if self.levels:
            return [self.levels[int(value)] for value in self.tree.value]
        return self.tree.value.tolist()

    @property
    def nodes(self) -> pd.DataFrame:
        """Numbered as in R: the children of i are 2i and 2i + 1, and the first has the lower mean."""
        tree, values = self.tree, self.values
        rows = []
        for node, number, _ in tree.walk():
            term = left_is_less = None
            if tree.predictor[node] >= 0:
                term, left_is_less = self.names.terms[tree.predictor[node]], not tree.swaps(node)
            rows.append((number, tree.rows[node], term, tree.cut[node], left_is_less, values[node]))
        return pd.DataFrame(rows, columns=["node", "n", "var", "cut", "left_is_less", "value"])

    def blocks(self) -> list[Block]:
        heading = say("Árvore com {count} folha(s):", count=self.splits + 1)
        return [heading, *outline([self.tree], [self.values], self.names, say("previsão"))]

    def __repr__(self) -> str:
        return self.nodes.to_string(index=False)


def fit_cart(problem: Problem, settings: Settings) -> Cart:
    y, levels = problem.y, problem.levels
    root_risk = len(y) - np.bincount(y).max() if levels else y.var() * len(y)
    alpha = settings.cp * root_risk
    batches = _grown_batches(problem, settings, alpha)
    grown, complexity = batches[0].grown, batches[0].complexity

    # The splits of the tree that has every row, from the last to be pruned to the first.
    splits = np.flatnonzero((grown.owner == 0) & (complexity > alpha))
    splits = splits[np.argsort(-complexity[splits], kind="stable")]
    candidates = np.unique(np.append(complexity[splits], alpha))[::-1]
    counts = np.searchsorted(-complexity[splits], -candidates)
    gains = grown.risk[splits] - grown.risk[grown.trees.children[splits]].sum(axis=1)
    risks = grown.risk[0] - np.append(0, gains.cumsum())[counts]
    columns = {"CP": candidates, "nsplit": counts, "rel error": risks}

    chosen = len(candidates) - 1
    if settings.poda != "nenhuma":
        columns["xerror"], columns["xstd"] = _cross_validate(problem, batches, candidates)
        chosen = _simplest_good_enough(columns["xerror"], columns["xstd"], settings.poda)
    with np.errstate(invalid="ignore"):
        pruning = {name: values if name == "nsplit" else values / grown.risk[0] for name, values in columns.items()}
    tree, nodes = grown.trees.pruned(splits[: counts[chosen]])
    classes = np.unique(tree.leaves(problem.x) * len(levels) + y, return_counts=True) if levels else None
    return Cart(tree, grown.risk[nodes], pruning, float(pruning["CP"][chosen]), Names.of(problem), levels, classes)


def _grown_batches(problem: Problem, settings: Settings, alpha: float) -> list[Prunable]:
    """The first tree has every row. If it is to be pruned, each of the others leaves out a fold."""
    rows = len(problem.y)
    folds, trees = np.zeros(rows, np.int8), 1
    if settings.poda != "nenhuma" and rows >= 2 * settings.min_n:
        folds, trees = _inner_folds(rows, settings.seed), 1 + min(_INNER_FOLDS, rows)
    left_out = np.arange(-1, trees - 1, dtype=np.int8)  # No row is in fold -1.
    predictors = _predictors_of(problem)

    def grow_batch(numbers: np.ndarray) -> Prunable:
        kept = folds != numbers[:, None]
        return Prunable.of(problem, grow(problem, predictors, kept, alpha * kept.mean(axis=1), settings), kept)

    jobs = [partial(grow_batch, own) for own in np.array_split(left_out, min(trees, trees * rows // _BATCH_ROWS + 1))]
    at_once = 2 if rows > _LARGE_TREE else len(jobs)
    batches = []
    for start in range(0, len(jobs), at_once):
        batches += run_all(jobs[start : start + at_once], trees * predictors.sorted.order.size)
    return batches


def sorted_cells(problem: Problem) -> int:
    """How many values a fit keeps in order. Only that work gains from threads; counting loses."""
    return (_INNER_FOLDS + 1) * _predictors_of(problem).sorted.order.size


_READY: dict[int, Predictors] = {}


def _predictors_of(problem: Problem) -> Predictors:
    """Remembered for as long as the problem lives, so the trials of a search prepare each fold only once."""
    if id(problem) not in _READY:
        _READY[id(problem)] = Predictors.of(problem)
        weakref.finalize(problem, _READY.pop, id(problem), None)
    return _READY[id(problem)]


@lru_cache(maxsize=64)  # A trial has one seed for all the folds of a search, and most of those have one size.
def _inner_folds(rows: int, seed: int) -> np.ndarray:
    return deal(rows, min(_INNER_FOLDS, rows), Stream(seed)).astype(np.int8)


def _cross_validate(problem: Problem, batches: list[Prunable], candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's total loss on held-out rows, and its standard error."""
    if len(candidates) == 1:  # With nothing to prune, R does not cross-validate.
        return np.zeros(1), np.zeros(1)
    thresholds = np.append(10 * candidates[0], np.sqrt(candidates[1:] * candidates[:-1]))
    errors, squares = np.sum([batch.held_out_losses(thresholds) for batch in batches], axis=0)
    return errors, np.sqrt(np.maximum(squares - errors**2 / len(problem.y), 0))


def _simplest_good_enough(errors: np.ndarray, standard_errors: np.ndarray, poda: str) -> int:
    best = errors.argmin()
    allowed = errors[best] + standard_errors[best] if poda == "1ep" else errors[best]
    return int(np.argmax(errors <= allowed))
