"""Importance by permutation: how much more a model errs, on rows that it did not see, once a predictor is shuffled."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ...errors import TramaError, error
from ...language import say
from ..cross_validation import own_folds
from ..engines.forest.draws import Draws, seeded_batches
from ..engines.forest.fit import Forest
from ..engines.run import Fit
from ..engines.tree import Tree
from ..model import Model
from ..settings import DEFAULT_CUT

# From predictors by rows to a row for each row: its predicted number, or its class probabilities.
Predict = Callable[[np.ndarray], np.ndarray]

# A small fold's rows are repeated up to this many, so that the luck of one shuffle counts for little.
_LEAST_ROWS = 500


def out_of_bag_rises(model: Model) -> pd.Series:
    """The mean over a forest's trees, each judged on the rows that it did not draw."""
    forest: Forest = model.ajuste
    problem, rng = model.problem, np.random.default_rng(model.seed)
    predictors, rows = problem.x.shape
    batches = seeded_batches(model.seed, len(forest.roots), rows)
    drawn_by_tree = (drawn for states in batches for drawn in Draws(states, predictors, forest.mtry).rows(rows))
    rises = []
    for position, drawn in enumerate(drawn_by_tree):
        unseen = np.flatnonzero(np.bincount(drawn, minlength=rows) == 0)
        if len(unseen):
            tree, nodes = forest.tree(position)
            used = np.unique(tree.predictor[tree.predictor >= 0])
            predict = partial(_by_tree, tree, forest.means[nodes])
            x = problem.x.take(unseen, axis=1)
            rises.append(
                _rises(predict, x, problem.y.take(unseen), {predictor: x[predictor] for predictor in used}, rng)
            )
    return pd.Series(np.mean(rises, axis=0) if rises else np.nan, problem.predictors)


def unseen_unit_rises(model: Model) -> pd.Series:
    """The mean over the folds of the model's design, each judged by a model that was fitted without it."""
    if isinstance(model.design, TramaError):
        raise model.design
    sample, rng = model.sample, np.random.default_rng(model.seed)
    folds = own_folds(model.design, sample, model.seed)
    if sample.levels:
        folds = [(training, validation) for training, validation in folds if np.ptp(sample.y[training])]
    if not folds:
        raise error("not_applicable", say("Nenhum fold tem duas classes com que aprender."), "models")
    terms = sample.problem.predictors
    rises = []
    for training, validation in folds:
        fit = Fit.of(sample.subset(training), replace(model.settings, corte=DEFAULT_CUT))
        assert fit.encoding
        judged = np.tile(validation, _LEAST_ROWS // len(validation) + 1)
        x = fit.encoding.apply(sample.table)
        donors = {term: values[_donor_rows(values, training, judged)] for term, values in enumerate(x)}
        predict = partial(_by_fit, fit, sample.levels)
        own = _rises(predict, x.take(judged, axis=1), sample.y[judged], donors, rng)
        rises.append(pd.Series(own, list(fit.encoding.terms)).reindex(terms, fill_value=0))
    return pd.Series(np.average(rises, axis=0, weights=[len(validation) for _, validation in folds]), terms)


def _donor_rows(values: np.ndarray, training: np.ndarray, judged: np.ndarray) -> np.ndarray:
    """The rows whose values are shuffled: the judged ones, unless no tree could tell those apart.

    That is so of a trait of the fold's only unit, and of a date that lies beyond all of training's.
    """
    seen = values[judged].clip(values[training].min(), values[training].max())
    return judged if np.ptp(seen) else np.union1d(training, judged)


def _by_tree(tree: Tree, means: np.ndarray, x: np.ndarray) -> np.ndarray:
    return means.take(tree.leaves(x), axis=0)


def _by_fit(fit: Fit, levels: list[str] | None, x: np.ndarray) -> np.ndarray:
    """Probabilities are in all the `levels`, of which a fold may lack some."""
    if not (levels and fit.levels):
        return fit.engine.predict(x.T)[:, None]
    shares = np.zeros((x.shape[1], len(levels)))
    shares[:, [levels.index(level) for level in fit.levels]] = fit.engine.predict_proba(x.T)
    return shares


def _rises(
    predict: Predict, x: np.ndarray, y: np.ndarray, donors: dict[int, np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """For each predictor, once it takes its `donors`' values at random. It is 0 for one that has none."""
    before = _loss(predict(x), y)
    rises = np.zeros(len(x))
    for predictor, values in donors.items():
        original = x[predictor].copy()
        x[predictor] = np.resize(rng.permutation(values), len(y))
        rises[predictor] = _loss(predict(x), y) - before
        x[predictor] = original
    return rises


def _loss(predicted: np.ndarray, y: np.ndarray) -> float:
    """The mean squared error of a number, or of the true class's probability."""
    if predicted.shape[1] == 1:
        return np.square(y - predicted[:, 0]).mean()
    return np.square(1 - predicted[np.arange(len(y)), y]).mean()
