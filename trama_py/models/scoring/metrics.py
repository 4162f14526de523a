"""The metrics, as functions of totals over rows. NaN means undefined.

Totals may have a leading axis, one entry for each set of rows, and every metric then has it too.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

Measure = tuple[str, int | None]  # A metric, and its level if it has one.

NUMBER_METRICS = ("mae", "rmse", "r2")
OVERALL_METRICS = (
    "accuracy",
    "balanced_accuracy",
    "macro_f1",
    "kappa",
    "macro_precision",
    "macro_recall",
    "weighted_precision",
    "weighted_recall",
    "weighted_f1",
)
_RANGES = {"mae": (0, np.inf), "rmse": (0, np.inf), "r2": (-np.inf, 1), "kappa": (-1, 1)}


def range_of(metric: str) -> tuple[float, float]:
    """The least and the most that it can be."""
    return _RANGES.get(metric, (0, 1))


def error_terms(real: np.ndarray, predicted: np.ndarray) -> list[np.ndarray]:
    """What each row adds to the totals of `number_scores`."""
    with np.errstate(invalid="ignore", over="ignore"):
        errors = real - predicted
        # The mean of a constant may differ from it by rounding, and r2 would then seem to be defined.
        centred = real - real.mean() if np.ptp(real) > 0 else np.zeros(len(real))
        return [np.ones(len(real)), np.abs(errors), errors**2, centred, centred**2]


def number_scores(totals: np.ndarray) -> dict[str, np.ndarray]:
    rows, absolute, squared, centred, centred_squared = totals.T
    with np.errstate(invalid="ignore", over="ignore"):
        r2 = 1 - ratio(squared, centred_squared - centred**2 / rows)
        return {"mae": absolute / rows, "rmse": np.sqrt(squared / rows), "r2": r2}


def regression_metrics(real: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    return number_scores(np.array([term.sum() for term in error_terms(real, predicted)]))


class ClassScores:
    """From each level's true, predicted and rightly predicted rows. Averages cover the levels that were observed."""

    def __init__(self, support: np.ndarray, flagged: np.ndarray, hits: np.ndarray) -> None:
        self.support, self.flagged, self.hits = support, flagged, hits
        self.rows = support.sum(axis=-1, keepdims=True)
        self._by_level: dict[str, np.ndarray] = {}

    @classmethod
    def of(cls, real: np.ndarray, predicted: np.ndarray, levels: int) -> Self:
        support = np.bincount(real, minlength=levels)
        flagged = np.bincount(predicted, minlength=levels)
        return cls(support, flagged, np.bincount(real[real == predicted], minlength=levels))

    def values(self, measures: Sequence[Measure]) -> np.ndarray:
        """The measures, along the last axis."""
        return np.array([self._value(metric, level) for metric, level in measures]).T

    def _value(self, metric: str, level: int | None) -> np.ndarray:
        return self.overall(metric) if level is None else self.by_level(metric)[..., level]

    def fraction(self, metric: str) -> tuple[np.ndarray, np.ndarray]:
        """The numerator and the denominator of a metric that each level has."""
        if metric == "specificity":
            return self.rows - self.support - self.flagged + self.hits, self.rows - self.support
        if metric == "f1":
            return 2 * self.hits, self.support + self.flagged
        if metric == "precision":
            return self.hits, self.flagged
        return self.hits, self.support

    def by_level(self, metric: str) -> np.ndarray:
        if metric not in self._by_level:
            self._by_level[metric] = ratio(*self.fraction(metric))
        return self._by_level[metric]

    def overall(self, metric: str) -> np.ndarray:
        rows = self.rows[..., 0]
        if metric == "accuracy":
            return ratio(self.hits.sum(axis=-1), rows)
        if metric == "kappa":
            chance = ratio((self.support * self.flagged.astype(float)).sum(axis=-1), rows**2)
            return ratio(self.overall("accuracy") - chance, 1 - chance)
        if metric == "balanced_accuracy":
            return self.overall("macro_recall")
        average, name = metric.split("_")
        values = self.by_level(name)
        is_counted = (self.support > 0) & ~np.isnan(values)
        weights = np.where(is_counted, self.support if average == "weighted" else 1, 0)
        return ratio(np.nansum(values * weights, axis=-1), weights.sum(axis=-1))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, np.where(whole == 0, np.nan, whole))
