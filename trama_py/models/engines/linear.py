"""R's `lm` and binomial `glm`. scikit-learn drops no collinear column, and stops elsewhere on separable classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...errors import error, listed, warn
from ..problem import Problem

_MOST_ITERATIONS = 25
_EPSILON = 2.0**-52


@dataclass(frozen=True)
class Linear:
    coefficients: pd.Series  # The intercept first; NaN for a dropped column.
    deviance: float
    iterations: int = 1
    converged: bool = True

    def predict(self, x: np.ndarray) -> np.ndarray:
        weights = self.coefficients.fillna(0).to_numpy()
        return weights[0] + x @ weights[1:]

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        second = _probability(self.predict(x))
        return np.column_stack([1 - second, second])


def fit_linear(problem: Problem) -> Linear:
    design = np.vstack([np.ones(len(problem.y)), problem.x])
    names, y = ["(Intercept)", *problem.predictors], problem.y
    if problem.levels is None:
        weights = _least_squares(np.vstack([design, y]))
        return Linear(pd.Series(weights, names), float(((y - np.nan_to_num(weights) @ design) ** 2).sum()))
    if len(problem.levels) > 2:
        message = (
            f"O modelo linear só classifica duas classes, e há {listed(problem.levels)}. "
            "Use cart, forest, svm ou xgboost."
        )
        raise error("binary_only", message)
    mu = (y + 0.5) / 2
    eta, deviance = np.log(mu / (1 - mu)), _deviance(y, mu)
    iterations, converged = 0, False
    while not converged and iterations < _MOST_ITERATIONS:
        odds = np.exp(np.clip(eta, -30, 30))
        slope = np.where(np.abs(eta) > 30, _EPSILON, odds / (1 + odds) ** 2)
        weights = _least_squares(np.vstack([design, eta + (y - mu) / slope]) * (slope / np.sqrt(mu * (1 - mu))))
        eta = np.nan_to_num(weights) @ design
        mu = _probability(eta)
        previous, deviance = deviance, _deviance(y, mu)
        iterations, converged = iterations + 1, abs(deviance - previous) / (abs(deviance) + 0.1) < 1e-8
    if not converged:
        warn(
            "A regressão logística não convergiu em 25 iterações; as classes podem ser separáveis. "
            "Use menos preditores."
        )
    return Linear(pd.Series(weights, names), deviance, iterations, converged)


def _least_squares(columns: np.ndarray) -> np.ndarray:
    """Regress the last of `columns` on the others. Left to right, one that the kept ones explain is dropped."""
    reduced: Any = np.linalg.qr(columns.T, mode="r")
    norms = np.linalg.norm(reduced, axis=0)
    kept = list(range(len(columns) - 1))
    while True:
        triangle: Any = np.linalg.qr(reduced[:, [*kept, -1]], mode="r")
        rank = min(len(kept), len(triangle))
        explained = np.abs(np.diag(triangle)[:rank]) <= 1e-7 * norms[kept[:rank]]
        if not explained.any():
            break
        del kept[explained.argmax()]
    weights = np.full(len(columns) - 1, np.nan)
    weights[kept[:rank]] = np.linalg.solve(triangle[:rank, :rank], triangle[:rank, -1])
    return weights


def _probability(eta: np.ndarray) -> np.ndarray:
    odds = np.where(eta < -30, _EPSILON, np.where(eta > 30, 1 / _EPSILON, np.exp(np.clip(eta, -30, 30))))
    return odds / (1 + odds)


def _deviance(y: np.ndarray, mu: np.ndarray) -> float:
    return float(-2 * np.log(np.where(y == 1, mu, 1 - mu)).sum())
