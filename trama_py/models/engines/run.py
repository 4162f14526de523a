"""From a sample and its settings to a fitted engine, and from that to predictions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from ...errors import ml_extra
from ...table.levels import recoded
from ..encoding import Encoding
from ..problem import Problem
from ..sample import Sample, chosen
from ..settings import Settings
from .cart import fit_cart
from .figs import fit_figs
from .libraries import fit_forest, fit_svm, fit_xgboost
from .linear import fit_linear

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

    @classmethod
    def of(cls, sample: Sample, settings: Settings) -> Self:
        if isinstance(settings.modelo, str):
            engine = _FITS[settings.modelo](sample.problem, settings)
            return cls(engine, settings, sample.predictors, sample.encoding, sample.levels)
        estimator = ml_extra("sklearn.base").clone(settings.modelo)
        unseeded = [n for n, value in estimator.get_params().items() if n.endswith("random_state") and value is None]
        estimator.set_params(**dict.fromkeys(unseeded, settings.seed))
        y = sample.y if sample.original is None else sample.original
        classes = pd.Index(np.asarray(y)[np.unique(sample.y, return_index=True)[1]]) if sample.levels else None
        fit = cls(estimator, settings, sample.predictors, sample.encoding, sample.levels, classes)
        try:
            estimator.fit(fit._frame(sample.table), y)
        except (ValueError, TypeError) as cause:
            if not sample.prepare:
                cause.add_note("O estimador recebe as colunas como estão. Se há texto ou ausentes, use preparar=True.")
            raise
        return fit

    @property
    def has_shares(self) -> bool:
        return self.levels is not None and hasattr(self.engine, "predict_proba")

    def predict(self, table: pd.DataFrame) -> Predictions:
        if not len(table):
            shares = np.empty((0, len(self.levels or ()))) if self.has_shares else None
            return Predictions(np.empty(0, int if self.levels else float), shares)
        model = self.settings.modelo
        if self.encoding is None or not isinstance(model, str):
            return self._by_estimator(self._frame(table))
        x = self.encoding.apply(table).T
        if not self.levels:
            return Predictions(np.asarray(self.engine.predict(x), float), None)
        shares = np.asarray(self.engine.predict_proba(x), float)
        if len(self.levels) == 2 and model in ("linear", "xgboost"):
            return Predictions(
                (shares[:, 1] >= (self.settings.corte if model == "linear" else 0.5)).astype(int), shares
            )
        return Predictions(shares.argmax(axis=1), shares)

    def predict_among(self, table: pd.DataFrame, levels: list[str] | None) -> Predictions:
        """In the `levels` of a whole sample, of which a fold may lack some."""
        values, shares = self.predict(table)
        if not (levels and self.levels) or levels == self.levels:
            return Predictions(values, shares)
        positions = recoded(np.arange(len(self.levels)), self.levels, levels)
        return Predictions(positions[values], None if shares is None else shares @ np.eye(len(levels))[positions])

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
