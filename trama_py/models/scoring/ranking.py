"""ROC and precision-recall numbers for one class against the rest, on plain arrays."""

from itertools import permutations
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np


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
            return AucInterval(note="IC de DeLong indisponível: é preciso ter ao menos 2 linhas de cada classe.")
        auc = self.auc()
        if not (error := self._delong(auc)):
            return AucInterval(0, note="IC de DeLong degenerado: o erro-padrão é zero. Avalie em mais linhas.")
        margin = NormalDist().inv_cdf((1 + confidence) / 2) * error
        return AucInterval(error, max(auc - margin, 0.0), min(auc + margin, 1.0))

    def roc(self) -> dict[str, np.ndarray]:
        return {
            "limiar": np.r_[np.inf, self.thresholds],
            "fpr": np.r_[0, self.false / self.negatives],
            "tpr": np.r_[0, self.true / self.positives],
        }

    def _delong(self, auc: float) -> float:
        """From each row's share of the other class's rows that it is in the right order with."""
        shares = (
            1 - (self.false - self.new_false / 2) / self.negatives,
            (self.true - self.new_true / 2) / self.positives,
        )
        sides = zip(shares, (self.new_true, self.new_false), (self.positives, self.negatives), strict=True)
        return float(
            np.sqrt(sum((rows * (share - auc) ** 2).sum() / (count - 1) / count for share, rows, count in sides))
        )

    def precision_recall(self) -> dict[str, Any]:
        flagged = self.true + self.false
        precision = self.true / flagged
        # Between two thresholds precision is not linear in recall: this is its exact integral.
        steps = np.flatnonzero(self.new_true)
        gained, added = self.new_true[steps], (self.new_true + self.new_false)[steps]
        rate, before = added / gained, flagged[steps] - added
        growth = np.log1p(added / np.where(before > 0, before, np.inf))
        area = gained / rate + (self.true[steps] - gained - before / rate) / rate * growth
        return {
            "limiar": self.thresholds,
            "recall": self.true / self.positives,
            "precision": precision,
            "ap": (precision * self.new_true).sum() / self.positives,
            "area": area.sum() / self.positives,
            "prevalencia": self.positives / flagged[-1],
        }


def hand_till(real: np.ndarray, scores: dict[int, np.ndarray]) -> float:
    """The mean, over ordered pairs of levels, of the AUC of the first one's score on the rows of the two."""
    pairs = ((one, (real == one) | (real == other)) for one, other in permutations(scores, 2))
    return float(np.mean([Ranking(scores[one][rows], real[rows] == one).auc() for one, rows in pairs]))
