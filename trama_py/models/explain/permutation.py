"""Importance by permutation: how much more a model errs, on rows that it did not see, once a predictor is shuffled."""

import numpy as np
import pandas as pd

from ..engines.forest.draws import Draws, seeded_states
from ..engines.forest.fit import Forest
from ..model import Model


def out_of_bag_rises(model: Model) -> pd.Series:
    """The mean over a forest's trees, each judged on the rows that it did not draw."""
    forest: Forest = model.ajuste
    problem, rng = model.problem, np.random.default_rng(model.seed)
    predictors, rows = problem.x.shape
    rises = []
    for position, state in enumerate(seeded_states(model.seed, len(forest.roots)).T):
        drawn = Draws(state[:, None], predictors, forest.mtry).rows(rows).ravel()
        unseen = np.flatnonzero(np.bincount(drawn, minlength=rows) == 0)
        if len(unseen):
            x, y = problem.x.take(unseen, axis=1), problem.y.take(unseen)
            rises.append(_rises_of_tree(forest, position, x, y, rng))
    return pd.Series(np.mean(rises, axis=0) if rises else np.nan, problem.predictors)


def _rises_of_tree(forest: Forest, position: int, x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    def loss() -> float:
        means = forest.means[forest.nodes.leaves_from(x, np.arange(len(y)), np.full(len(y), forest.roots[position]))]
        return np.square(y - means[:, 0] if means.shape[1] == 1 else 1 - means[np.arange(len(y)), y]).mean()

    before, rises = loss(), np.zeros(len(x))
    for predictor in range(len(x)):
        column = x[predictor].copy()
        x[predictor] = rng.permutation(column)
        rises[predictor], x[predictor] = loss() - before, column
    return rises
