"""The boosted trees, which XGBoost fits."""

from typing import Any

from ...errors import ml_extra
from ..problem import Problem
from ..settings import Settings


def fit_xgboost(problem: Problem, settings: Settings) -> Any:
    ml_extra("sklearn")
    xgboost = ml_extra("xgboost")
    booster = xgboost.XGBClassifier if problem.levels else xgboost.XGBRegressor
    return booster(
        n_estimators=settings.nrounds,
        max_depth=settings.max_depth,
        learning_rate=settings.eta,
        n_jobs=1,
        random_state=settings.seed,
    ).fit(problem.x.T, problem.y)
