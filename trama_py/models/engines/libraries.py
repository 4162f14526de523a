"""The forest, the boosted trees and the SVM, which scikit-learn and XGBoost fit."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import ml_extra
from ..problem import Problem
from ..settings import Settings


def fit_forest(problem: Problem, settings: Settings) -> Any:
    count = len(problem.predictors)
    ensemble = ml_extra("sklearn.ensemble")
    return (ensemble.RandomForestClassifier if problem.levels else ensemble.RandomForestRegressor)(
        n_estimators=settings.trees,
        max_features=min(settings.mtry, count) or math.isqrt(count),  # A fold may lack a level, and so its dummy.
        min_samples_split=settings.min_n + 1,  # ranger leaves a node of `min_n` rows unsplit.
        max_depth=settings.max_depth,
        random_state=settings.seed,
    ).fit(problem.x.T, problem.y)


def fit_xgboost(problem: Problem, settings: Settings) -> Any:
    ml_extra("sklearn")
    xgboost = ml_extra("xgboost")
    return (xgboost.XGBClassifier if problem.levels else xgboost.XGBRegressor)(
        n_estimators=settings.nrounds,
        max_depth=settings.max_depth,
        learning_rate=settings.eta,
        n_jobs=1,
        random_state=settings.seed,
    ).fit(problem.x.T, problem.y)


@dataclass(frozen=True)
class Svm:
    """LIBSVM on standardised values. scikit-learn's scaler divides by n, where R's divides by n - 1."""

    machine: Any
    x_scale: tuple[np.ndarray, np.ndarray]
    y_scale: tuple[Any, Any]

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.machine.predict(_standardised(x, self.x_scale)) * self.y_scale[1] + self.y_scale[0]

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        return self.machine.predict_proba(_standardised(x, self.x_scale))


def fit_svm(problem: Problem, settings: Settings) -> Svm:
    svm = ml_extra("sklearn.svm")
    kernel = {"radial": "rbf", "polynomial": "poly"}.get(settings.kernel, settings.kernel)
    options = {"C": settings.cost, "gamma": settings.gamma, "kernel": kernel}
    x_scale = _scale(problem.x.T)
    x, y = _standardised(problem.x.T, x_scale), problem.y
    if problem.levels is None:
        y_scale = _scale(y)
        return Svm(svm.SVR(**options).fit(x, _standardised(y, y_scale)), x_scale, y_scale)
    count = min(5, np.bincount(y).min())
    everything = np.arange(len(y))
    shuffled = ml_extra("sklearn.model_selection").StratifiedKFold
    folds = shuffled(count, shuffle=True, random_state=settings.seed) if count > 1 else [(everything, everything)]
    platt = ml_extra("sklearn.calibration").CalibratedClassifierCV(svm.SVC(**options), cv=folds, ensemble=False)
    return Svm(platt.fit(x, y), x_scale, (0, 1))


def _scale(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A constant column is left as it is."""
    varies = np.ptp(values, axis=0) > 0
    spread = values.std(axis=0, ddof=min(1, len(values) - 1))
    return np.where(varies, values.mean(axis=0), 0), np.where(varies, spread, 1)


def _standardised(values: np.ndarray, scale: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    return (values - scale[0]) / scale[1]
