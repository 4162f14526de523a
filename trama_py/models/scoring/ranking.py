"""ROC and precision-recall numbers for one class against the rest, on plain arrays."""

from itertools import permutations
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from ...language import say


class AucInterval(NamedTuple):
    error: float = np.nan
    low: float = np.nan
    high: float = np.nan
    note: str | None = None  # Why there are no limits.


class Ranking:
    """At each distinct score, from the highest: the positives and negatives that reach it."""

    def __init__(self, scores: np.ndarray, is_positive: np.ndarray) -> None:
        ranked, positives = np.sort(scores), np.sort(scores.compress(is_positive))
        starts = np.flatnonzero(np.r_[True, ranked[1:] != ranked[:-1]])
        thresholds = ranked[starts]
        self.positives, self.negatives = len(positives), len(ranked) - len(positives)
        self.thresholds = thresholds[::-1]
        self.true = (self.positives - np.searchsorted(positives, thresholds))[::-1]
        self.false = (len(ranked) - starts)[::-1] - self.true
        self.new_true, self.new_false = np.diff(self.true, prepend=0), np.diff(self.false, prepend=0)

    def auc(self) -> float:
        """The share of positive-negative pairs in the right order, ties counting half."""
        return float((self.new_false * (self.true - self.new_true / 2)).sum() / self.positives / self.negatives)

    def delong(self, confidence: float) -> AucInterval:
        """For independent rows."""
        if min(self.positives, self.negatives) < 2:
            return AucInterval(note=say("IC de DeLong indisponível: é preciso ter ao menos 2 linhas de cada classe."))
        auc = self.auc()
        error = self._delong_error(auc)
        if error == 0:
            return AucInterval(0, note=say("IC de DeLong degenerado: o erro-padrão é zero. Avalie em mais linhas."))
        margin = NormalDist().inv_cdf((1 + confidence) / 2) * error
        return AucInterval(error, max(auc - margin, 0.0), min(auc + margin, 1.0))

    def roc(self) -> dict[str, np.ndarray]:
        return {
            "limiar": np.r_[np.inf, self.thresholds],
            "fpr": np.r_[0, self.false / self.negatives],
            "tpr": np.r_[0, self.true / self.positives],
        }

    def _delong_error(self, auc: float) -> float:
        """From each row's share of the other class's rows that it is in the right order with."""

        def variance_of_mean(shares: np.ndarray, rows: np.ndarray, count: int) -> float:
            return (rows * (shares - auc) ** 2).sum() / (count - 1) / count

        negatives_below = 1 - (self.false - self.new_false / 2) / self.negatives
        positives_above = (self.true - self.new_true / 2) / self.positives
        from_positives = variance_of_mean(negatives_below, self.new_true, self.positives)
        from_negatives = variance_of_mean(positives_above, self.new_false, self.negatives)
        return float(np.sqrt(from_positives + from_negatives))

    def precision_recall(self) -> dict[str, Any]:
        flagged = self.true + self.false
        precision = self.true / flagged
        return {
            "limiar": self.thresholds,
            "recall": self.true / self.positives,
            "precision": precision,
            "ap": (precision * self.new_true).sum() / self.positives,
            "area": self._precision_area(),
            "prevalencia": self.positives / flagged[-1],
        }

    def _precision_area(self) -> float:
        """Between two thresholds precision is not linear in recall: this is its exact integral."""
        steps = np.flatnonzero(self.new_true)
        gained = self.new_true[steps]
        added = gained + self.new_false[steps]
        true_before = self.true[steps] - gained
        flagged_before = self.true[steps] + self.false[steps] - added
        rows_per_positive = added / gained
        growth = np.log1p(added / np.where(flagged_before > 0, flagged_before, np.inf))
        head_start = true_before - flagged_before / rows_per_positive
        return (gained / rows_per_positive + head_start / rows_per_positive * growth).sum() / self.positives


def hand_till(real: np.ndarray, scores: dict[int, np.ndarray]) -> float:
    """The mean, over ordered pairs of levels, of the AUC of the first one's score on the rows of the two."""
    aucs = []
    for level, other in permutations(scores, 2):
        rows = (real == level) | (real == other)
        aucs.append(Ranking(scores[level][rows], real[rows] == level).auc())
    return float(np.mean(aucs))
