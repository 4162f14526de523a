"""What can be told of an estimator from its parts, before or after a fit."""

from collections.abc import Iterator

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags

from ..mark.carrier import LEARNT, SUPERVISED
from .delegate import Delegate


def bare(estimator: object) -> BaseEstimator:
    return bare(estimator._inner) if isinstance(estimator, Delegate) else estimator


def parts_of(estimator: BaseEstimator) -> list[BaseEstimator]:
    """The estimators one level down that a fit reaches, in the order of a pipeline."""
    values = () if isinstance(estimator, FrozenEstimator) else estimator.get_params(deep=False).values()
    return [bare(part) for value in values for part in _estimators_in(value)]


def remarks_by(estimator: BaseEstimator, has_y: bool) -> dict[str, str]:
    """The remarks on the rows that a step was fitted on, once it has rewritten them."""
    remarks = {}
    if learns(estimator):
        remarks[LEARNT] = type(estimator).__name__
    if has_y and learns_response(estimator):
        remarks[SUPERVISED] = type(estimator).__name__
    return remarks


def learns(estimator: BaseEstimator) -> bool:
    """False for a step that keeps nothing of the rows, such as a logarithm or a choice of columns."""
    if isinstance(estimator, FrozenEstimator):
        return False
    if parts := parts_of(estimator):
        return any(map(learns, parts))
    only_holds_steps = hasattr(estimator, "steps") or hasattr(estimator, "transformers")
    return not only_holds_steps and get_tags(estimator).requires_fit and not _only_drops_rows(estimator)


def learns_response(estimator: BaseEstimator) -> bool:
    """Whether what the step gives depends on y. A pipeline hands y to every step, and most ignore it."""
    if not learns(estimator) or _draws_rows(estimator):
        return False
    if parts := parts_of(estimator):
        return is_sampler(estimator) or any(map(learns_response, parts))
    return get_tags(estimator).target_tags.required or hasattr(estimator, "score_func")


def is_sampler(estimator: BaseEstimator) -> bool:
    return hasattr(estimator, "fit_resample") and not hasattr(estimator, "steps")


def added_rows(sampler: BaseEstimator) -> bool:
    drawn = getattr(sampler, "sample_indices_", None)
    return drawn is None or not pd.Index(drawn).is_unique


def stopped_early(estimator: BaseEstimator) -> bool:
    """False where the fitted estimator shows that it only watched its validation tables."""
    estimator = bare(estimator)
    if hasattr(estimator, "best_estimator_"):
        return stopped_early(estimator.best_estimator_)
    if hasattr(estimator, "steps"):
        return stopped_early(estimator.steps[-1][1])
    if hasattr(estimator, "evals_result_"):  # XGBoost, and then LightGBM.
        return hasattr(estimator, "best_iteration") or bool(getattr(estimator, "best_iteration_", 0))
    return getattr(estimator, "do_early_stopping_", True)


def _draws_rows(estimator: BaseEstimator) -> bool:
    """Whether it gives rows as they came, chosen at random within each class."""
    return _only_drops_rows(estimator) or (type(estimator).__name__ == "RandomOverSampler" and not estimator.shrinkage)


def _only_drops_rows(estimator: BaseEstimator) -> bool:
    return type(estimator).__name__ == "RandomUnderSampler" and not estimator.replacement


def _estimators_in(value: object) -> Iterator[BaseEstimator]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _estimators_in(item)
    elif hasattr(value, "fit") and hasattr(value, "get_params") and not isinstance(value, type):
        yield value
