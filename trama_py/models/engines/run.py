"""From a sample and its settings to a fitted engine, and from that to predictions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from ...errors import ml_extra
from ...language import say
from ...table.levels import recoded
from ..cut import check_cut, folds_for_cut, youden_cut
from ..encoding import Encoding
from ..problem import Problem
from ..sample import Sample, chosen
from ..settings import DEFAULT_CUT, YOUDEN, Settings
from .boosting import fit_xgboost
from .cart import fit_cart
from .figs import fit_figs
from .forest.fit import fit_forest
from .linear import fit_linear
from .svm import fit_svm

# Each gives something with scikit-learn's `predict` and, for classes numbered from 0, `predict_proba`.
_FITS: dict[str, Callable[[Problem, Settings], Any]] = {
    "linear": lambda problem, _: fit_linear(problem),
    "cart": fit_cart,
    "figs": fit_figs,
    "forest": fit_forest,
    "svm": fit_svm,
    "xgboost": fit_xgboost,
}


class Predictions(NamedTuple):
    values: np.ndarray  # Numbers, or positions in the levels.
    shares: np.ndarray | None  # A column for each level, if the engine gives probabilities.


@dataclass(frozen=True, eq=False)
class Fit:
    engine: Any
    settings: Settings
    predictors: list[str]
    encoding: Encoding | None  # None for an estimator that takes the columns as they are.
    levels: list[str] | None
    classes: pd.Index | None = None  # What an estimator calls each level.
    cut: float | None = None  # The probability from which the second of two levels is predicted.

    @classmethod
    def of(cls, sample: Sample, settings: Settings) -> Self:
        check_cut(sample, settings)
        return replace(cls._without_cut(sample, settings), cut=_cut_of(sample, settings))

    @classmethod
    def _without_cut(cls, sample: Sample, settings: Settings) -> Self:
        if isinstance(settings.modelo, str):
            engine = _FITS[settings.modelo](sample.problem, settings)
            return cls(engine, settings, sample.predictors, sample.encoding, sample.levels)
        estimator = ml_extra("sklearn.base").clone(settings.modelo)
        parameters = estimator.get_params()
        unseeded = [name for name, value in parameters.items() if name.endswith("random_state") and value is None]
        estimator.set_params(**dict.fromkeys(unseeded, settings.seed))
        y = sample.y if sample.original is None else sample.original
        classes = None
        if sample.levels:
            first_row_of_each = np.unique(sample.y, return_index=True)[1]
            classes = pd.Index(np.asarray(y)[first_row_of_each])
        fit = cls(estimator, settings, sample.predictors, sample.encoding, sample.levels, classes)
        try:
            estimator.fit(fit._frame(sample.table), y)
        except (ValueError, TypeError) as cause:
            if not sample.prepare:
                note = say("O estimador recebe as colunas como estão. Se há texto ou ausentes, use preparar=True.")
                cause.add_note(note)
            raise
        return fit

    @property
    def has_shares(self) -> bool:
        return self.levels is not None and hasattr(self.engine, "predict_proba")

    def predict(self, table: pd.DataFrame) -> Predictions:
        values, shares = self._by_engine(table)
        if self.cut is not None and shares is not None:
            values = (shares[:, 1] >= self.cut).astype(int)
        return Predictions(values, shares)

    def _by_engine(self, table: pd.DataFrame) -> Predictions:
        if not len(table):
            shares = np.empty((0, len(self.levels or ()))) if self.has_shares else None
            return Predictions(np.empty(0, int if self.levels else float), shares)
        if self.encoding is None or self.settings.is_estimator:
            return self._by_estimator(self._frame(table))
        x = self.encoding.apply(table).T
        if not self.levels:
            return Predictions(np.asarray(self.engine.predict(x), float), None)
        shares = np.asarray(self.engine.predict_proba(x), float)
        return Predictions(shares.argmax(axis=1), shares)

    def predict_among(self, table: pd.DataFrame, levels: list[str] | None) -> Predictions:
        """In the `levels` of a whole sample, of which a fold may lack some."""
        values, shares = self.predict(table)
        if levels is None or self.levels is None or levels == self.levels:
            return Predictions(values, shares)
        positions = recoded(np.arange(len(self.levels)), self.levels, levels)
        if shares is not None:
            shares = shares @ np.eye(len(levels))[positions]  # A column of zeros for each level that it lacks.
        return Predictions(positions[values], shares)

    def _frame(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.encoding is None:
            return chosen(table, self.predictors)
        return pd.DataFrame(self.encoding.apply(table).T, table.index, list(self.encoding.terms))

    def _by_estimator(self, frame: pd.DataFrame) -> Predictions:
        predicted = np.ravel(self.engine.predict(frame))
        if self.classes is None:
            return Predictions(predicted.astype(float), None)
        values = self.classes.get_indexer(pd.Index(predicted))
        if not self.has_shares:
            return Predictions(values, None)
        order = pd.Index(getattr(self.engine, "classes_", self.classes)).get_indexer(self.classes)
        return Predictions(values, np.asarray(self.engine.predict_proba(frame), float)[:, order])


def _cut_of(sample: Sample, settings: Settings) -> float | None:
    """None leaves the class to the engine, which gives a tie to the first level."""
    if settings.corte == YOUDEN:
        return youden_cut(*_out_of_fold(sample, settings))
    if settings.has_cut:
        return float(settings.corte)
    ties_go_to_second = settings.modelo in ("linear", "xgboost")  # As in R.
    if ties_go_to_second and len(sample.levels or ()) == 2:
        return DEFAULT_CUT
    return None


def _out_of_fold(sample: Sample, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """Each validated row's probability of the second level, by a fit that did not see it, and whether it has it."""
    scores, real = [], []
    for training, validation in folds_for_cut(sample, settings):
        shares = Fit._without_cut(sample.subset(training), settings).predict(sample.table.take(validation)).shares
        scores.append(np.asarray(shares)[:, 1])
        real.append(sample.y[validation])
    return np.concatenate(scores), np.concatenate(real) == 1
