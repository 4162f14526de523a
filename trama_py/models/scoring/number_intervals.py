"""Mean errors and r2, with their limits."""

import math

import numpy as np

from .estimate import Estimate
from .jackknife import Spread, loss_limits
from .metrics import error_terms, number_scores, ratio, regression_metrics
from .units import Units

# The heaviest tail of squared errors that is allowed for. A steeper fall only means that most errors are near 0.
_HEAVIEST_TAIL = 1.5


def number_estimates(real: np.ndarray, predicted: np.ndarray, units: Units, confidence: float) -> dict[str, Estimate]:
    """Of mae, rmse and r2."""
    values = {name: float(value) for name, value in regression_metrics(real, predicted).items()}
    terms = error_terms(real, predicted)
    _, absolute, squared, _, _ = terms
    with np.errstate(invalid="ignore"):
        units = units.with_memory_of(real - predicted, absolute)
    if units.lack:
        return {name: Estimate(value, units=units) for name, value in values.items()}

    totals = np.column_stack([units.totals(term) for term in terms])
    with np.errstate(invalid="ignore", over="ignore"):
        left_out = number_scores(totals.sum(axis=0) - totals)
        absolute_rise = _unseen_excess(absolute, confidence, _HEAVIEST_TAIL / 2) / len(real)
        squared_growth = ratio(np.array(_unseen_excess(squared, confidence, _HEAVIEST_TAIL)), squared.sum())
    growth = float(np.nan_to_num(squared_growth))

    rmse_rise = values["rmse"] * (math.sqrt(1 + growth) - 1)
    unexplained = 1 - values["r2"]
    # An r2 also depends on how far the response itself moves in this period.
    rest = loss_estimate(unexplained, 1 - left_out["r2"], unexplained * growth, units.with_memory_of(real), confidence)
    return {
        "mae": loss_estimate(values["mae"], left_out["mae"], absolute_rise, units, confidence),
        "rmse": loss_estimate(values["rmse"], left_out["rmse"], rmse_rise, units, confidence),
        "r2": Estimate(values["r2"], 1 - rest.high, 1 - rest.low, rest.units, left_out["r2"]),
    }


def loss_estimate(value: float, left_out: np.ndarray, unseen_rise: float, units: Units, confidence: float) -> Estimate:
    if units.lack:
        return Estimate(value, units=units)
    margin = Spread.of(left_out).margin(units.level(confidence))
    low, high = loss_limits(np.array(value), margin, np.array(unseen_rise))
    return Estimate(value, float(low), float(high), units, left_out)


def _unseen_excess(losses: np.ndarray, confidence: float, heaviest_tail: float) -> float:
    """What a row would add if it were 20 times rarer than the worst one, at 95%, by Hill's estimate of the tail."""
    count = min(max(3, math.isqrt(len(losses))), len(losses) - 1)
    threshold, *tail = np.sort(np.partition(losses, -count - 1)[-count - 1 :])
    if not tail or threshold == 0:
        index = heaviest_tail
    else:
        index = min(float(np.log(np.array(tail) / threshold).mean()), heaviest_tail)
    return losses.max() / (1 - confidence) ** index - losses.mean()
