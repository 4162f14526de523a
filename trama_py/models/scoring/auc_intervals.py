"""The AUC, with the jackknife's limits."""

import numpy as np

from ...language import say
from .estimate import Estimate
from .jackknife import NO_SPREAD, Spread, share_limits
from .metrics import ratio
from .ranking import AucInterval
from .units import Units


def auc_estimate(real: np.ndarray, scores: dict[int, np.ndarray], units: Units, confidence: float) -> Estimate:
    """One level's scores give its AUC against the rest. Those of several give Hand and Till's mean over their pairs."""
    classes = {level: real == level for level in scores}
    # A contest is a level, and the rows among which its scores are ranked.
    if len(scores) == 1:
        [(level, is_positive)] = classes.items()
        sides = [is_positive, ~is_positive]
        contests = [(level, np.ones(len(real), bool))]
    else:
        sides = list(classes.values())
        contests = [(one, classes[one] | classes[other]) for one in scores for other in scores if other != one]
    units = units.needing_each(*sides)
    numbers = units.numbers(len(real))

    aucs, left_out, row_shares = [], [], np.zeros(len(real))
    for level, rows in contests:
        pairs = _OrderedPairs(scores[level][rows], classes[level][rows])
        aucs.append(pairs.auc)
        row_shares[rows] += pairs.row_shares() - pairs.auc
        if not units.lack:
            left_out.append(pairs.without_each(numbers[rows], int(numbers.max()) + 1))
    auc = float(np.mean(aucs))
    units = units.with_memory_of(row_shares, sides[0])
    if units.lack:
        return Estimate(auc, units=units)

    mean_left_out, level_asked = np.mean(left_out, axis=0), units.level(confidence)
    fewest = min(map(units.count_with, sides))
    low, high = share_limits(np.array(auc), Spread.of(mean_left_out).margin(level_asked), np.array(fewest), level_asked)
    return Estimate(auc, float(low), float(high), units, mean_left_out, fewest)


def auc_interval(
    auc: float, scores: np.ndarray, is_positive: np.ndarray, units: Units, confidence: float
) -> AucInterval:
    """For a curve whose area is `auc`. Like R's, it is withheld if it has no spread."""
    estimate = auc_estimate(is_positive, {True: scores}, units, confidence).around(auc, 0, 1)
    if estimate.left_out is None:
        return AucInterval(note=estimate.note)
    error = float(Spread.of(estimate.left_out).error)
    if error < NO_SPREAD:
        return AucInterval(0, note=say("IC degenerado: o erro-padrão é zero. Use um teste maior."))
    return AucInterval(estimate.units.widening * error, estimate.low, estimate.high)


class _OrderedPairs:
    """The pairs of a positive and a negative row that are in the right order, ties counting half."""

    def __init__(self, scores: np.ndarray, is_positive: np.ndarray) -> None:
        self._order = np.argsort(scores)
        self._scores, self._is_positive = scores[self._order], is_positive[self._order]
        self._positives = np.count_nonzero(is_positive)
        self._negatives = len(scores) - self._positives
        self._of_row = _pairs_in_order(self._scores[1:] != self._scores[:-1], self._is_positive)
        self._total = self._of_row.sum() / 2
        self.auc = self._total / self._positives / self._negatives

    def row_shares(self) -> np.ndarray:
        """For each row, the share of its pairs that are in order."""
        shares = np.empty(len(self._order))
        shares[self._order] = self._of_row / np.where(self._is_positive, self._negatives, self._positives)
        return shares

    def without_each(self, units: np.ndarray, count: int) -> np.ndarray:
        """The AUC without each unit. Pairs within the unit are taken away once for each row, so they are put back."""
        units = units[self._order]
        positives = np.bincount(units, self._is_positive, count)
        negatives = np.bincount(units, minlength=count) - positives
        within = self._within(units, count) - positives * (negatives.cumsum() - negatives)
        left = self._total - np.bincount(units, self._of_row, count) + within
        return ratio(left, (self._positives - positives) * (self._negatives - negatives))

    def _within(self, units: np.ndarray, count: int) -> np.ndarray:
        """Ranked unit by unit, a positive row is above some negatives of its own, and all those of the units before."""
        by_unit = np.argsort(units.astype(np.min_scalar_type(count)), kind="stable")  # Small integers sort by radix.
        units, scores, is_positive = units[by_unit], self._scores[by_unit], self._is_positive[by_unit]
        pairs = _pairs_in_order((scores[1:] != scores[:-1]) | (units[1:] != units[:-1]), is_positive)
        return np.bincount(units, np.where(is_positive, pairs, 0), count)


def _pairs_in_order(rises: np.ndarray, is_positive: np.ndarray) -> np.ndarray:
    """For each row, the rows of the other class that it is in the right order with.

    The rows are sorted, and `rises` says of each but the first whether it ranks above the one before.
    """
    ranks = np.r_[0, rises.cumsum()]
    positives, negatives = np.bincount(ranks, is_positive), np.bincount(ranks, ~is_positive)
    negatives_below = negatives.cumsum() - negatives / 2
    positives_above = positives.sum() - positives.cumsum() + positives / 2
    return np.where(is_positive, negatives_below[ranks], positives_above[ranks])
