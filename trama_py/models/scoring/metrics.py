"""The metrics, as functions of totals over rows. NaN means undefined.

Totals may have a leading axis, one entry for each set of rows, and every metric then has it too.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

Measure = tuple[str, int | None]  # A metric, and its level if it has one.

NUMBER_METRICS = ("mae", "rmse", "r2")
OVERALL_METRICS = (
    *("accuracy", "balanced_accuracy", "macro_f1", "kappa", "macro_precision", "macro_recall"),
    *("weighted_precision", "weighted_recall", "weighted_f1"),
)


def error_terms(real: np.ndarray, predicted: np.ndarray) -> list[np.ndarray]:
    """What each row adds to the totals of `number_scores`."""
    with np.errstate(invalid="ignore", over="ignore"):
        errors, centred = real - predicted, (real - real.mean()) * (np.ptp(real) > 0)
        return [np.ones(len(real)), np.abs(errors), errors**2, centred, centred**2]


def number_scores(totals: np.ndarray) -> dict[str, np.ndarray]:
    rows, absolute, squared, centred, spread = totals.T
    with np.errstate(invalid="ignore", over="ignore"):
        r2 = 1 - ratio(squared, spread - centred**2 / rows)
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
        return cls(*(np.bincount(codes, minlength=levels) for codes in (real, predicted, real[real == predicted])))

    def values(self, measures: Sequence[Measure]) -> np.ndarray:
        return np.array([self.overall(name) if n is None else self.by_level(name).T[n] for name, n in measures]).T

    def fraction(self, metric: str) -> tuple[np.ndarray, np.ndarray]:
        """The numerator and the denominator of a metric that each level has."""
        if metric == "specificity":
            return self.rows - self.support - self.flagged + self.hits, self.rows - self.support
        if metric == "f1":
            return 2 * self.hits, self.support + self.flagged
        return self.hits, self.flagged if metric == "precision" else self.support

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
        average, name = ("macro_recall" if metric == "balanced_accuracy" else metric).split("_")
        values = self.by_level(name)
        weights = (self.support if average == "weighted" else self.support > 0) * ~np.isnan(values)
        return ratio(np.where(weights, values * weights, 0).sum(axis=-1), weights.sum(axis=-1))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, np.where(whole == 0, np.nan, whole))
