"""R's `lm` and binomial `glm`. scikit-learn drops no collinear column, and stops elsewhere on separable classes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...display.report import Block
from ...errors import error, listed, warn
from ...language import say, to_say
from ..problem import Problem
from .squares import least_squares

INTERCEPT = "(Intercept)"
_MOST_ITERATIONS = 25
_MOST_PRINTED = 25
_EPSILON = 2.0**-52


@dataclass(frozen=True, eq=False)
class Linear:
    coefficients: pd.Series  # The intercept first; NaN for a dropped column.
    covariance_root: np.ndarray  # Times its transpose, it is the kept ones' covariance for a unit variance.
    freedom: float  # Of Student's t. It is infinite for the logistic, whose errors are normal.
    deviance: float
    last_step: np.ndarray  # How far the logistic's last iteration moved each coefficient.
    levels: list[str] | None = None
    iterations: int = 1
    converged: bool = True

    @property
    def errors(self) -> np.ndarray:
        """R's standard errors, which take the rows to be independent."""
        errors = np.full(len(self.coefficients), np.nan)
        if self.freedom:
            dispersion = 1 if self.levels else self.deviance / self.freedom
            errors[self.coefficients.notna()] = np.linalg.norm(self.covariance_root, axis=1) * np.sqrt(dispersion)
        return errors

    def working_values(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights of the last least-squares step, and the residuals on the scale of the coefficients."""
        eta = self.predict(x.T)
        if not self.levels:
            return np.ones(len(y)), y - eta
        return _slope(eta - _combined(self.last_step, x)), (y - _probability(eta)) / _slope(eta)

    def predict(self, x: np.ndarray) -> np.ndarray:
        return _combined(self.coefficients.to_numpy(), x.T)

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        second = _probability(self.predict(x))
        return np.column_stack([1 - second, second])

    def blocks(self) -> list[Block]:
        kept = self.coefficients.dropna()
        heading = say("Coeficientes:")
        if self.levels:
            first, second = self.levels
            heading = say(
                "Coeficientes, no logaritmo da chance de {second} contra {first}:", first=first, second=second
            )
        rows = [[term, f"{value:.6g}"] for term, value in kept.head(_MOST_PRINTED).items()]
        blocks: list[Block] = [heading, [[say("termo"), say("estimativa")], *rows]]
        if rest := len(kept) - len(rows):
            blocks.append(say("Há mais {count} termo(s). tr_models_coefficients(modelo) dá todos.", count=rest))
        if dropped := listed(self.coefficients.index[self.coefficients.isna()]):
            message = to_say("Sem coeficiente, por serem constantes ou combinações dos anteriores: {terms}.")
            blocks.append(say(message, terms=dropped))
        return blocks


def fit_linear(problem: Problem, quietly: bool = False) -> Linear:
    check_binary(problem, "linear")
    fit = _fit_logistic(problem) if problem.levels else _fit_least_squares(problem)
    if not fit.converged and not quietly:
        message = say(
            "A regressão logística não convergiu em 25 iterações; as classes podem ser separáveis. "
            "Use menos preditores."
        )
        warn(message)
    return fit


def _fit_least_squares(problem: Problem) -> Linear:
    coefficients, root = least_squares(problem.x, problem.y)
    residuals = problem.y - _combined(coefficients, problem.x)
    named = pd.Series(coefficients, [INTERCEPT, *problem.predictors])
    return Linear(named, root, len(residuals) - len(root), float(residuals @ residuals), np.zeros(len(named)))


def _fit_logistic(problem: Problem) -> Linear:
    """Reweighted least squares, with R's start and R's rule for stopping."""
    x, y = problem.x, problem.y
    mu = (y + 0.5) / 2
    eta = np.log(mu / (1 - mu))
    deviance = _deviance(y, mu)
    coefficients = np.zeros(len(x) + 1)
    iterations, converged = 0, False
    while not converged and iterations < _MOST_ITERATIONS:
        earlier_coefficients, earlier_deviance = coefficients, deviance
        slope = _slope(eta)
        coefficients, root = least_squares(x, eta + (y - mu) / slope, slope / np.sqrt(mu * (1 - mu)))
        eta = _combined(coefficients, x)
        mu = _probability(eta)
        deviance = _deviance(y, mu)
        converged = abs(deviance - earlier_deviance) / (abs(deviance) + 0.1) < 1e-8
        iterations += 1
    named = pd.Series(coefficients, [INTERCEPT, *problem.predictors])
    last_step = np.nan_to_num(coefficients) - np.nan_to_num(earlier_coefficients)
    return Linear(named, root, np.inf, deviance, last_step, problem.levels, iterations, converged)


def check_binary(problem: Problem, model: str) -> None:
    if problem.levels and len(problem.levels) > 2:
        message = to_say(
            "O modelo {model} só classifica duas classes, e há {levels}. Use cart, forest, svm ou xgboost."
        )
        raise error("binary_only", say(message, model=model, levels=listed(problem.levels)))


def _combined(coefficients: np.ndarray, x: np.ndarray) -> np.ndarray:
    return coefficients[0] + np.nan_to_num(coefficients[1:]) @ x


def _probability(eta: np.ndarray) -> np.ndarray:
    """Beyond log odds of 30, R jumps to the most extreme odds that a double can tell."""
    odds = np.select([eta < -30, eta > 30], [_EPSILON, 1 / _EPSILON], np.exp(np.clip(eta, -30, 30)))
    return odds / (1 + odds)


def _slope(eta: np.ndarray) -> np.ndarray:
    """Of the probability. It is also the row's weight."""
    odds = np.exp(np.clip(eta, -30, 30))
    return np.where(np.abs(eta) > 30, _EPSILON, odds / (1 + odds) ** 2)


def _deviance(y: np.ndarray, mu: np.ndarray) -> float:
    return float(-2 * np.log(np.where(y == 1, mu, 1 - mu)).sum())
