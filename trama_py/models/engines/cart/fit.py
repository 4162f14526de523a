"""Fitting a CART: grow it, cross-validate each complexity, and prune."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from weakref import WeakKeyDictionary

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
from .pruning import Prunable, cross_validate

# Trees are grown side by side up to this many rows in all, so that NumPy does not wait for Python.
_BATCH_ROWS = 100_000
# Trees of more rows are grown two at a time, however many cores there are, to bound the memory.
_LARGE_TREE = 200_000
_INNER_FOLDS = 10
_PREPARED: WeakKeyDictionary[Problem, Predictors] = WeakKeyDictionary()


@dataclass(frozen=True, repr=False, eq=False)
class Cart:
    tree: Tree
    risk: np.ndarray  # Each node's squared error, or misclassified count.
    pruning: dict[str, np.ndarray]  # The columns of `cptable`.
    cp: float
    names: Names
    levels: list[str] | None
    # For classes: the cells of the table of nodes by levels that hold rows, as flat positions; and their rows.
    leaf_counts: tuple[np.ndarray, np.ndarray] | None

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.tree.value.take(self.tree.leaves(x.T)).astype(int if self.levels else float)

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        assert self.levels and self.leaf_counts
        cells, counts = self.leaf_counts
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
    alpha = settings.cp * root_risk  # The risk that a split must save.
    batches = _grown_batches(problem, settings, alpha)
    first = batches[0]  # Its first tree has every row.
    grown, sequence = first.grown, first.pruning_sequence(alpha)

    columns = {"CP": sequence.complexities, "nsplit": sequence.sizes, "rel error": sequence.risks}
    chosen = len(sequence.sizes) - 1
    if settings.poda != "nenhuma":
        columns["xerror"], columns["xstd"] = cross_validate(batches, sequence.complexities, len(y))
        chosen = _simplest_good_enough(columns["xerror"], columns["xstd"], settings.poda)
    with np.errstate(invalid="ignore"):  # A constant response has no risk to divide by.
        pruning = {name: values if name == "nsplit" else values / grown.risk[0] for name, values in columns.items()}
    cp = float(pruning["CP"][chosen])

    tree, nodes = grown.trees.pruned(sequence.splits[: sequence.sizes[chosen]])
    leaf_counts = np.unique(tree.leaves(problem.x) * len(levels) + y, return_counts=True) if levels else None
    return Cart(tree, grown.risk[nodes], pruning, cp, Names.of(problem), levels, leaf_counts)


def _grown_batches(problem: Problem, settings: Settings, alpha: float) -> list[Prunable]:
    """The first tree has every row. If it is to be pruned, each of the others leaves out a fold."""
    rows = len(problem.y)
    folds, trees = np.zeros(rows, np.int8), 1
    if settings.poda != "nenhuma" and rows >= 2 * settings.min_n:
        folds, trees = _inner_folds(rows, settings.seed), 1 + min(_INNER_FOLDS, rows)
    left_out = np.arange(-1, trees - 1, dtype=np.int8)  # No row is in fold -1.
    predictors = _predictors_of(problem)

    def grow_batch(own_left_out: np.ndarray) -> Prunable:
        kept = folds != own_left_out[:, None]
        return Prunable.of(problem, grow(problem, predictors, kept, alpha * kept.mean(axis=1), settings), kept)

    batch_count = min(trees, trees * rows // _BATCH_ROWS + 1)
    jobs = [partial(grow_batch, own) for own in np.array_split(left_out, batch_count)]
    at_once = 2 if rows > _LARGE_TREE else len(jobs)
    batches = []
    for start in range(0, len(jobs), at_once):
        batches += run_all(jobs[start : start + at_once], trees * predictors.sorted.order.size)
    return batches


def sorted_cells(problem: Problem) -> int:
    """How many values a fit keeps in order. Only that work gains from threads; counting does not."""
    return (_INNER_FOLDS + 1) * _predictors_of(problem).sorted.order.size


def _predictors_of(problem: Problem) -> Predictors:
    """Remembered for as long as the problem lives, so that the trials of a search prepare each fold only once."""
    if problem not in _PREPARED:
        _PREPARED[problem] = Predictors.of(problem)
    return _PREPARED[problem]


@lru_cache(maxsize=64)  # A trial has one seed for all the folds of a search, and most of those have one size.
def _inner_folds(rows: int, seed: int) -> np.ndarray:
    return deal(rows, min(_INNER_FOLDS, rows), Stream(seed)).astype(np.int8)


def _simplest_good_enough(errors: np.ndarray, standard_errors: np.ndarray, poda: str) -> int:
    best = errors.argmin()
    allowed = errors[best] + standard_errors[best] if poda == "1ep" else errors[best]
    return int(np.argmax(errors <= allowed))
