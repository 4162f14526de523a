"""Mean errors and r2, with their limits."""

import math

import numpy as np

from .estimate import Estimate
from .jackknife import Spread
from .metrics import error_terms, number_scores, regression_metrics
from .units import Units

# The largest tail index that is allowed for. A larger one only means that most errors are nearly equal.
_HEAVIEST_TAIL = 0.75


def number_estimates(real: np.ndarray, predicted: np.ndarray, units: Units, confidence: float) -> dict[str, Estimate]:
    """Of mae, rmse and r2."""
    values = {name: float(value) for name, value in regression_metrics(real, predicted).items()}
    with np.errstate(invalid="ignore", over="ignore"):  # An infinite error leaves the limits undefined.
        errors = real - predicted
        units = units.with_memory_of(errors, np.abs(errors))
        if units.lack:
            return {name: Estimate(value, units=units) for name, value in values.items()}
        totals = np.column_stack([units.totals(term) for term in error_terms(real, predicted)])
        left_out = number_scores(totals.sum(axis=0) - totals)

        # How much worse each figure would be if a few rows had an error larger than any that was seen.
        unseen, mae, rmse = _unseen_error(errors, confidence), values["mae"], values["rmse"]
        share_of_rows = units.share_that_errs_together(len(errors))
        mae_rise = (unseen - mae) * share_of_rows
        squares_growth = ((unseen / rmse) ** 2 - 1) * share_of_rows if rmse else 0
        rmse_rise = rmse * (np.sqrt(1 + squares_growth) - 1)

    r2_units = units.with_memory_of(real)  # An r2 also depends on how far the response moves in this period.
    missed = 1 - values["r2"]
    unexplained = loss_estimate(missed, 1 - left_out["r2"], missed * squares_growth, r2_units, confidence)
    return {
        "mae": loss_estimate(mae, left_out["mae"], mae_rise, units, confidence),
        "rmse": loss_estimate(rmse, left_out["rmse"], rmse_rise, units, confidence),
        "r2": Estimate(values["r2"], 1 - unexplained.high, 1 - unexplained.low, r2_units, left_out["r2"]),
    }


def loss_estimate(value: float, left_out: np.ndarray, unseen_rise: float, units: Units, confidence: float) -> Estimate:
    """The limits are symmetric in the logarithm, but the upper one also allows for errors that were not seen."""
    if units.lack:
        return Estimate(value, units=units)
    margin = Spread.of(left_out).margin(units.level(confidence))
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        factor = np.exp(margin / value) if margin else 1
        rise = math.hypot(value * factor - value, unseen_rise, units.hidden_by_calm(value))
        return Estimate(value, float(value / factor), value + rise, units, left_out)


def _unseen_error(errors: np.ndarray, confidence: float) -> float:
    """The size of an error 20 times rarer than the worst one, at 95%.

    The tail is measured from the median, since skewed errors can look tame from 0.
    """
    median = np.median(errors)
    distances = np.abs(errors - median)
    return abs(median) + distances.max() / (1 - confidence) ** _tail_index(distances)


def _tail_index(distances: np.ndarray) -> float:
    """Hill's, over the largest distances and one more of the heaviest tail, as a few of them say little."""
    count = min(max(3, math.isqrt(len(distances))), len(distances) - 1)
    largest = np.sort(np.partition(distances, -count - 1)[-count - 1 :])
    if largest[0] == 0:
        return _HEAVIEST_TAIL
    excesses = np.log(largest[1:] / largest[0])
    return min(float(np.mean([*excesses, _HEAVIEST_TAIL])), _HEAVIEST_TAIL)
