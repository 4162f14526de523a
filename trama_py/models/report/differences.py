"""The difference between two models in one metric, with its limits and its paired test."""

import math
from typing import NamedTuple

import numpy as np

from ..scoring.estimate import Estimate
from ..scoring.jackknife import NO_SPREAD, Spread, p_value, student_quantile
from .figures import SHARES_OF_TWO

_CHANCE = 0.5


class Difference(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan


def is_compared(metric: str, against_reference: bool) -> bool:
    """In calibration the nearer to the ideal wins, which a difference does not show. And the reference gives one
    answer, so its sensitivity and its specificity are 0 and 1 whatever the test."""
    if metric.startswith("calibration"):
        return False
    return not (against_reference and metric in SHARES_OF_TWO)


def difference(metric: str, one: Estimate, other: Estimate, confidence: float) -> Difference:
    """`one` less `other`. Each unit is left out of both at once, which pairs them."""
    value = one.value - other.value
    if one.left_out is None or other.left_out is None:
        return Difference(value)
    level = max(one.units, other.units, key=lambda units: units.widening).level(confidence)
    spread = Spread.of(one.left_out - other.left_out)
    observations = min(one.observations, other.observations)
    are_shares = math.isfinite(observations)
    other_is_constant = other.value == _CHANCE and np.ptp(other.left_out) < NO_SPREAD
    if metric == "roc_auc" and other_is_constant:
        down, up = one.value - one.low, one.high - one.value  # The AUC's own limits hold better than symmetric ones.
    elif spread.error >= NO_SPREAD:
        down = up = float(spread.margin(level))
    elif are_shares and spread.error < NO_SPREAD:
        # The difference was the same in every unit. As in Wilson's limits, a few more units might show another.
        down = up = level.unseen / (observations + level.unseen)
    elif value == 0:
        return Difference(0, 0, 0, 1)
    else:
        return Difference(value)

    # The statistic is scaled so that the test rejects just when the interval leaves out 0.
    towards_zero = down if value > 0 else up
    statistic = float(student_quantile((1 + confidence) / 2, spread.freedom)) * value / towards_zero
    bound = 1 if are_shares else math.inf
    return Difference(value, max(value - down, -bound), min(value + up, bound), p_value(statistic, spread.freedom))
