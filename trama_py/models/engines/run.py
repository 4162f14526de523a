"""From a problem and its settings to a fitted engine, and from an engine to predictions."""

from typing import Any

import numpy as np
import pandas as pd

from ...errors import ml_extra
from ..problem import Problem
from ..settings import Settings
from .cart import fit_cart
from .libraries import fit_forest, fit_svm, fit_xgboost
from .linear import fit_linear


def fit_engine(problem: Problem, settings: Settings) -> Any:
    """Something with scikit-learn's `predict` and, for classes, `predict_proba`. Classes are numbered from 0."""
    if settings.modelo == "linear":
        return fit_linear(problem)
    if isinstance(settings.modelo, str):
        fits = {"cart": fit_cart, "forest": fit_forest, "svm": fit_svm, "xgboost": fit_xgboost}
        return fits[settings.modelo](problem, settings)
    estimator = ml_extra("sklearn.base").clone(settings.modelo)
    unseeded = [
        name for name, value in estimator.get_params().items() if name.endswith("random_state") and value is None
    ]
    estimator.set_params(**dict.fromkeys(unseeded, settings.seed))
    return estimator.fit(pd.DataFrame(problem.x.T, columns=problem.predictors), problem.y)


def run_engine(
    engine: Any, settings: Settings, predictors: list[str], levels: list[str] | None, x: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """The predictions (for classes, positions in `levels`) and the probabilities, if the engine gives any."""
    has_shares = levels is not None and hasattr(engine, "predict_proba")
    if not x.shape[1]:
        return np.empty(0, int if levels else float), np.empty((0, len(levels or ()))) if has_shares else None
    ours = isinstance(settings.modelo, str)
    rows = x.T if ours else pd.DataFrame(x.T, columns=predictors)
    shares = np.asarray(engine.predict_proba(rows), float) if has_shares else None
    if shares is None or not ours:
        return np.ravel(engine.predict(rows)).astype(int if levels else float), shares
    if shares.shape[1] == 2 and settings.modelo in ("linear", "xgboost"):
        return (shares[:, 1] >= (settings.corte if settings.modelo == "linear" else 0.5)).astype(int), shares
    return shares.argmax(axis=1), shares
