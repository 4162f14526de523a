"""R's CART: grow, cross-validate each complexity, prune. scikit-learn's tree prunes by another rule."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...rows.stream import Stream
from ...splitting.r_rules import deal
from ..problem import Problem
from ..settings import Settings
from .tree import Grower, Node


@dataclass(frozen=True, repr=False)
class Cart:
    root: Node
    cptable: pd.DataFrame  # As R prints it: relative to the root's risk.
    cp: float
    predictors: list[str]
    levels: list[str] | None

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        result = np.empty((len(x), len(self.root.value)))
        for node, rows, _ in self.root.route(x.T, np.arange(len(x))):
            if not node.children:
                result[rows] = node.value
        return result

    def predict(self, x: np.ndarray) -> np.ndarray:
        values = self.predict_proba(x)
        return values.argmax(axis=1) if self.levels else values[:, 0]

    @property
    def nodes(self) -> pd.DataFrame:
        """Numbered as in R: the children of i are 2i and 2i + 1, and the first has the lower mean."""
        return pd.DataFrame(self._listed(self.root, 1), columns=["node", "n", "var", "cut", "left_is_less", "value"])

    def _listed(self, node: Node, number: int) -> Iterator[tuple[Any, ...]]:
        value = self.levels[node.value.argmax()] if self.levels else node.value[0]
        if not node.children:
            yield number, node.rows, None, np.nan, None, value
            return
        weights = np.arange(len(self.levels)) if self.levels else 1
        below, above = ((child.value * weights).sum() for child in node.children)
        yield number, node.rows, self.predictors[node.predictor], node.cut, bool(below < above), value
        for side, child in enumerate(node.children if below < above else node.children[::-1]):
            yield from self._listed(child, 2 * number + side)

    def __repr__(self) -> str:
        return self.nodes.to_string(index=False)


def fit_cart(problem: Problem, settings: Settings) -> Cart:
    grower = Grower(problem, settings.max_depth, settings.min_n)
    alpha = settings.cp * grower.leaf(grower.order[0], 0).risk
    root = grower.grow(alpha)
    splits = sorted((node for node in root.walk() if node.children), key=lambda node: -node.complexity)
    complexities = np.array([node.complexity for node in splits])
    candidates = np.unique([*complexities, alpha])[::-1]
    counts = np.searchsorted(-complexities, -candidates)
    gains = np.cumsum([0, *(node.risk - sum(child.risk for child in node.children) for node in splits)])
    table = {"CP": candidates, "nsplit": counts, "rel error": root.risk - gains[counts]}
    chosen = len(candidates) - 1
    if settings.poda != "nenhuma" and not splits:
        table["xerror"] = table["xstd"] = np.zeros(1)  # With nothing to prune, R does not cross-validate.
    elif settings.poda != "nenhuma":
        errors, spread = table["xerror"], table["xstd"] = _cross_validate(grower, candidates, alpha, settings.seed)
        best = errors.argmin()
        chosen = int((errors <= errors[best] + (settings.poda == "1ep") * spread[best]).argmax())
    for node in splits[counts[chosen] :]:
        node.children = ()
    with np.errstate(invalid="ignore"):
        cptable = pd.DataFrame(
            {name: values / (1 if name == "nsplit" else root.risk) for name, values in table.items()}
        )
    return Cart(root, cptable, float(cptable["CP"][chosen]), problem.predictors, problem.levels)


def _cross_validate(grower: Grower, candidates: np.ndarray, alpha: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's total loss on held-out rows, and its standard error."""
    rows = len(grower.y)
    thresholds = np.r_[10 * candidates[0], np.sqrt(candidates[1:] * candidates[:-1])]
    fold_of = deal(rows, min(10, rows), Stream(seed))
    # A node is the leaf for a run of thresholds, so its losses are added where that run starts and taken where it ends.
    changes = np.zeros((len(candidates) + 1, 2))
    for fold in range(min(10, rows)):
        kept = fold_of != fold
        share = kept.sum() / rows
        rising = -thresholds * share
        for node, reached, above in grower.grow(alpha * share, kept).route(grower.x, np.flatnonzero(~kept)):
            start = np.searchsorted(rising, -above, "right") if above < np.inf else 0
            end = np.searchsorted(rising, -node.complexity, "right") if node.children else len(candidates)
            if start < end:
                y = grower.y.take(reached)
                losses = y != node.value.argmax() if grower.classes else (y - node.value[0]) ** 2
                totals = losses.sum(), (losses * losses).sum()
                changes[start] += totals
                changes[end] -= totals
    errors, squares = np.cumsum(changes[:-1], axis=0).T
    return errors, np.sqrt(np.maximum(squares - errors**2 / rows, 0))
