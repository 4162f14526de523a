"""R's `lm` and binomial `glm`. scikit-learn drops no collinear column, and stops elsewhere on separable classes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...display.report import Block
from ...errors import error, listed, warn
from ..problem import Problem
from .squares import least_squares

INTERCEPT = "(Intercept)"
_MOST_ITERATIONS = 25
_MOST_PRINTED = 25
_EPSILON = 2.0**-52


@dataclass(frozen=True, eq=False)
class Linear:
    coefficients: pd.Series  # The intercept first; NaN for a dropped column.
    errors: np.ndarray  # Their standard errors.
    freedom: float  # Of Student's t. It is infinite for the logistic, whose errors are normal.
    deviance: float
    levels: list[str] | None = None
    iterations: int = 1
    converged: bool = True

    def predict(self, x: np.ndarray) -> np.ndarray:
        return _combined(self.coefficients.to_numpy(), x.T)

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        second = _probability(self.predict(x))
        return np.column_stack([1 - second, second])

    def blocks(self) -> list[Block]:
        kept, dropped = self.coefficients.dropna(), self.coefficients.index[self.coefficients.isna()]
        scale = f", no logaritmo da chance de {self.levels[1]} contra {self.levels[0]}" if self.levels else ""
        rows = [[term, f"{value:.6g}"] for term, value in kept.head(_MOST_PRINTED).items()]
        blocks: list[Block] = [f"Coeficientes{scale}:", [["termo", "estimativa"], *rows]]
        if len(kept) > len(rows):
            blocks.append(f"Há mais {len(kept) - len(rows)} termo(s). tr_models_coefficients(modelo) dá todos.")
        if len(dropped):
            blocks.append(f"Sem coeficiente, por serem constantes ou combinações dos anteriores: {listed(dropped)}.")
        return blocks


def fit_linear(problem: Problem) -> Linear:
    names, x, y = [INTERCEPT, *problem.predictors], problem.x, problem.y
    if problem.levels is None:
        coefficients, errors = least_squares(x, y)
        residuals = y - _combined(coefficients, x)
        deviance, freedom = float(residuals @ residuals), len(y) - int(np.isfinite(coefficients).sum())
        errors *= np.sqrt(deviance / freedom) if freedom else np.nan
        return Linear(pd.Series(coefficients, names), errors, freedom, deviance)
    check_binary(problem, "modelo linear")
    mu = (y + 0.5) / 2
    eta, deviance = np.log(mu / (1 - mu)), _deviance(y, mu)
    iterations, converged = 0, False
    while not converged and iterations < _MOST_ITERATIONS:
        odds = np.exp(np.clip(eta, -30, 30))
        slope = np.where(np.abs(eta) > 30, _EPSILON, odds / (1 + odds) ** 2)
        coefficients, errors = least_squares(x, eta + (y - mu) / slope, slope / np.sqrt(mu * (1 - mu)))
        eta = _combined(coefficients, x)
        mu = _probability(eta)
        previous, deviance = deviance, _deviance(y, mu)
        iterations, converged = iterations + 1, abs(deviance - previous) / (abs(deviance) + 0.1) < 1e-8
    if not converged:
        warn(
            "A regressão logística não convergiu em 25 iterações; as classes podem ser separáveis. "
            "Use menos preditores."
        )
    return Linear(pd.Series(coefficients, names), errors, np.inf, deviance, problem.levels, iterations, converged)


def check_binary(problem: Problem, model: str) -> None:
    if problem.levels and len(problem.levels) > 2:
        message = f"O {model} só classifica duas classes, e há {listed(problem.levels)}."
        raise error("binary_only", f"{message} Use cart, forest, svm ou xgboost.")


def _combined(coefficients: np.ndarray, x: np.ndarray) -> np.ndarray:
    return coefficients[0] + np.nan_to_num(coefficients[1:]) @ x


def _probability(eta: np.ndarray) -> np.ndarray:
    odds = np.where(eta < -30, _EPSILON, np.where(eta > 30, 1 / _EPSILON, np.exp(np.clip(eta, -30, 30))))
    return odds / (1 + odds)


def _deviance(y: np.ndarray, mu: np.ndarray) -> float:
    return float(-2 * np.log(np.where(y == 1, mu, 1 - mu)).sum())
