"""The forest: its trees are grown in batches, kept in one set of arrays, and averaged."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from ....parallel import run_all
from ...problem import Problem
from ...settings import Settings
from ..tree import Tree
from .draws import BATCH_ROWS, Draws, batch_count, seeded_batches
from .growing import Depth, Ranked, grow


@dataclass(frozen=True, eq=False)
class Forest:
    nodes: Tree  # Those of all the trees. A row counts as often as it was drawn.
    roots: np.ndarray
    means: np.ndarray  # A row for each node: its mean response, or its class shares.
    gains: np.ndarray  # Each split's fall in the sum of squares, or in rows times Gini. NaN at a leaf.
    mtry: int

    def predict(self, x: np.ndarray) -> np.ndarray:
        return _predicted(self.predict_proba(x))

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        columns = np.ascontiguousarray(x.T)
        total = np.zeros((len(x), self.means.shape[1]))
        for roots in np.array_split(self.roots, batch_count(len(self.roots), len(x))):
            leaves = self.nodes.leaves_from(columns, np.tile(np.arange(len(x)), len(roots)), roots.repeat(len(x)))
            for own in leaves.reshape(len(roots), len(x)):  # In ranger's order, since rounding settles a tied vote.
                total += self.means.take(own, axis=0)
        return total / len(self.roots)

    def tree(self, position: int) -> tuple[Tree, np.ndarray]:
        """One tree by itself, and where its nodes stand among the forest's."""
        root = self.roots[position]
        own = np.concatenate(list(self.nodes.depths(root)))
        return self.nodes.pruned(own[self.nodes.predictor[own] >= 0], root)


def fit_forest(problem: Problem, settings: Settings) -> Forest:
    predictors, rows = problem.x.shape
    mtry = min(settings.mtry, predictors) or math.isqrt(predictors)  # A fold may lack a level, and so its dummy.
    ranked = Ranked(problem.x)

    def grow_batch(states: np.ndarray) -> list[Depth]:
        return grow(problem, ranked, Draws(states, predictors, mtry), settings)

    batches = seeded_batches(settings.seed, settings.trees, rows)
    # A growing tree takes 150 bytes a row, so those that overflow a batch are grown one at a time.
    if rows > BATCH_ROWS:
        return _joined([grow_batch(states) for states in batches], mtry)
    jobs = [partial(grow_batch, states) for states in batches]
    return _joined(run_all(jobs, cells=settings.trees * rows * mtry), mtry)


def _predicted(means: np.ndarray) -> np.ndarray:
    return means[:, 0] if means.shape[1] == 1 else means.argmax(axis=1)


def _joined(batches: list[list[Depth]], mtry: int) -> Forest:
    """Nodes are numbered batch by batch, and in a batch depth by depth."""
    depths = [depth for batch in batches for depth in batch]
    rows, means, predictor, cut, gains = map(np.concatenate, zip(*depths, strict=True))
    is_root = np.concatenate([np.full(len(depth.rows), depth is batch[0]) for batch in batches for depth in batch])
    children = np.zeros((len(rows), 2), np.intp)
    children[predictor >= 0] = np.flatnonzero(~is_root).reshape(-1, 2)  # They come in pairs, in their parents' order.
    nodes = Tree(rows, _predicted(means), predictor, cut, children, cut_is_below=True)
    return Forest(nodes, np.flatnonzero(is_root), means, gains, mtry)
