"""The metrics, on plain arrays. NaN means undefined."""

import numpy as np


def regression_metrics(real: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    with np.errstate(invalid="ignore", over="ignore"):
        errors = real - predicted
        squared, total = (errors**2).sum(), ((real - real.mean()) ** 2).sum()
        r2 = 1 - squared / total if np.ptp(real) > 0 else np.nan
        return {"mae": np.abs(errors).mean(), "rmse": np.sqrt(squared / len(real)), "r2": r2}


class ClassScores:
    """Metrics for each level, and their averages over the levels that were observed."""

    def __init__(self, real: np.ndarray, predicted: np.ndarray, levels: int) -> None:
        self.support = np.bincount(real, minlength=levels)
        self.flagged = np.bincount(predicted, minlength=levels)
        self.hits = np.bincount(real[real == predicted], minlength=levels)
        self.rows = len(real)
        self.precision = ratio(self.hits, self.flagged)
        self.recall = ratio(self.hits, self.support)
        self.f1 = ratio(2 * self.hits, self.support + self.flagged)

    def overall(self) -> dict[str, float]:
        seen = self.support > 0
        accuracy = float(ratio(self.hits.sum(), self.rows))
        chance = float(ratio((self.support * self.flagged.astype(float)).sum(), self.rows**2))
        return {
            "accuracy": accuracy,
            "balanced_accuracy": _average(self.recall, seen),
            "macro_f1": _average(self.f1, seen),
            "kappa": float(ratio(accuracy - chance, 1 - chance)),
            "macro_precision": _average(self.precision, seen),
            "macro_recall": _average(self.recall, seen),
            "weighted_precision": _average(self.precision, self.support),
            "weighted_recall": _average(self.recall, self.support),
            "weighted_f1": _average(self.f1, self.support),
        }

    def specificity(self, level: int) -> float:
        negatives = self.rows - self.support[level]
        return float(ratio(negatives - (self.flagged[level] - self.hits[level]), negatives))


def ratio(part: np.ndarray | float, whole: np.ndarray | float) -> np.ndarray:
    return np.divide(part, np.where(whole == 0, np.nan, whole))


def _average(values: np.ndarray, weights: np.ndarray) -> float:
    """An undefined value leaves the average."""
    defined = ~np.isnan(values)
    return float(ratio((values * weights)[defined].sum(), weights[defined].sum()))
