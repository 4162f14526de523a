"""R's CART: grow, cross-validate each complexity, prune. scikit-learn's tree prunes by another rule."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
import pandas as pd

from ...display.report import Block
from ...parallel import run_all, threads_for
from ...rows.stream import Stream
from ...splitting.r_rules import deal
from ..problem import Problem
from ..settings import Settings
from .growing import grow
from .orders import sorted_once
from .pruning import Prunable
from .reading import Names, outline
from .tree import Tree

# Trees are grown side by side up to this many values, so that NumPy does not wait for Python. Batches take threads.
_BATCH_CELLS = 1_000_000
INNER_FOLDS = 10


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
        """As R prints it: relative to the root's risk."""
        return pd.DataFrame(self.pruning)

    @property
    def values(self) -> list[float] | list[str]:
        """Each node's mean, or its class."""
        return [self.levels[int(value)] for value in self.tree.value] if self.levels else self.tree.value.tolist()

    @property
    def nodes(self) -> pd.DataFrame:
        """Numbered as in R: the children of i are 2i and 2i + 1, and the first has the lower mean."""
        tree, values, rows = self.tree, self.values, []
        for node, number, _ in tree.walk():
            is_split = tree.predictor[node] >= 0
            name, is_less = (self.names.terms[tree.predictor[node]], not tree.swaps(node)) if is_split else (None, None)
            rows.append((number, tree.rows[node], name, tree.cut[node], is_less, values[node]))
        return pd.DataFrame(rows, columns=["node", "n", "var", "cut", "left_is_less", "value"])

    def blocks(self) -> list[Block]:
        return [
            f"Árvore com {self.splits + 1} folha(s):",
            *outline([self.tree], [self.values], self.names, "previsão"),
        ]

    def __repr__(self) -> str:
        return self.nodes.to_string(index=False)


def fit_cart(problem: Problem, settings: Settings) -> Cart:
    y, levels = problem.y, problem.levels
    alpha = settings.cp * (len(y) - np.bincount(y).max() if levels else y.var() * len(y))
    # The first tree has every row. Each of the others leaves out a fold.
    kept = np.ones((1, len(y)), bool)
    if settings.poda != "nenhuma" and len(y) >= 2 * settings.min_n:
        kept = _inner_folds(len(y), settings.seed) != np.arange(-1, min(INNER_FOLDS, len(y)))[:, None]
    cells, table = len(kept) * problem.x.size, sorted_once(problem.x)
    batches = np.array_split(kept, min(len(kept), max(threads_for(cells), cells // _BATCH_CELLS + 1)))

    def prunable(masks: np.ndarray) -> Prunable:
        grown = grow(problem, table, masks, alpha * masks.mean(axis=1), settings.max_depth, settings.min_n)
        return Prunable.of(problem, grown, ~masks)

    results: list[Prunable] = run_all([partial(prunable, masks) for masks in batches], cells)
    grown, complexity = results[0].grown, results[0].complexity
    splits = np.flatnonzero((grown.owner == 0) & (complexity > alpha))
    splits = splits[np.argsort(-complexity[splits], kind="stable")]
    candidates = np.unique(np.r_[complexity[splits], alpha])[::-1]
    counts = np.searchsorted(-complexity[splits], -candidates)
    gains = np.r_[0, np.cumsum(grown.risk[splits] - grown.risk[grown.trees.children[splits]].sum(axis=1))]
    columns = {"CP": candidates, "nsplit": counts, "rel error": grown.risk[0] - gains[counts]}
    chosen = len(candidates) - 1
    if settings.poda != "nenhuma" and not len(splits):
        columns["xerror"] = columns["xstd"] = np.zeros(1)  # With nothing to prune, R does not cross-validate.
    elif settings.poda != "nenhuma":
        errors, spread = columns["xerror"], columns["xstd"] = _cross_validate(results, batches, candidates)
        best = errors.argmin()
        chosen = int((errors <= errors[best] + (settings.poda == "1ep") * spread[best]).argmax())
    with np.errstate(invalid="ignore"):
        pruning = {name: values if name == "nsplit" else values / grown.risk[0] for name, values in columns.items()}
    tree, nodes = grown.trees.pruned(splits[: counts[chosen]])
    classes = np.unique(tree.leaves(problem.x) * len(levels) + y, return_counts=True) if levels else None
    return Cart(tree, grown.risk[nodes], pruning, float(pruning["CP"][chosen]), Names.of(problem), levels, classes)


@lru_cache(maxsize=64)  # A trial has one seed for all the folds of a search, and most of those have one size.
def _inner_folds(rows: int, seed: int) -> np.ndarray:
    return deal(rows, min(INNER_FOLDS, rows), Stream(seed)).astype(np.int8)


def _cross_validate(
    results: list[Prunable], batches: list[np.ndarray], candidates: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's total loss on held-out rows, and its standard error."""
    thresholds = np.r_[10 * candidates[0], np.sqrt(candidates[1:] * candidates[:-1])]
    pairs = zip(results, batches, strict=True)
    losses = [result.loss_changes(thresholds * masks.mean(axis=1)[:, None]) for result, masks in pairs]
    errors, squares = np.concatenate(losses).sum(axis=0).cumsum(axis=1)[:, :-1]
    return errors, np.sqrt(np.maximum(squares - errors**2 / batches[0].shape[1], 0))
