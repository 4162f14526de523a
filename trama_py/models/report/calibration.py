"""Whether predictions can be taken at their word: the calibration line, and observed against predicted."""

import math

import numpy as np
import pandas as pd

from ..scoring.estimate import Estimate
from ..scoring.jackknife import FEWEST_FOR_A_SPREAD, Spread, share_limits
from ..scoring.metrics import ratio
from ..scoring.units import Units

LEAST_PROBABILITY = float(np.finfo(float).eps)  # Keeps a logarithm finite, as in scikit-learn.
_MOST_BANDS = 10
_ROWS_FOR_A_BAND = 20
_MOST_STEPS = 100
_LONGEST_STEP = 2
_SETTLED = 1e-7


def calibration_line(
    is_positive: np.ndarray, probability: np.ndarray, units: Units, confidence: float
) -> dict[str, Estimate]:
    """Two logistic fits on the predicted log-odds: the intercept with the slope held at 1, and then the slope."""
    line = dict.fromkeys(["calibration_intercept", "calibration_slope"], Estimate(math.nan))
    if is_positive.all() or not is_positive.any():
        return line
    probability = probability.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    log_odds = np.log(probability / (1 - probability))
    units = units.needing_each(is_positive, ~is_positive).with_memory_of(is_positive - probability)
    ones = np.ones(len(log_odds))
    line["calibration_intercept"] = _last_coefficient(is_positive, ones[None], log_odds, units, confidence)
    positives, negatives = log_odds[is_positive], log_odds[~is_positive]
    classes_overlap = positives.min() < negatives.max() and negatives.min() < positives.max()
    if classes_overlap:  # Or else the slope is infinite, or has no meaning.
        line["calibration_slope"] = _last_coefficient(is_positive, np.array([ones, log_odds]), 0, units, confidence)
    return line


def _last_coefficient(
    y: np.ndarray, terms: np.ndarray, offset: np.ndarray | float, units: Units, confidence: float
) -> Estimate:
    """Of a logistic fit by Newton's method. One more step, without a unit, stands for the fit without it."""
    coefficients = np.zeros(len(terms))
    for _ in range(_MOST_STEPS):
        fitted = (1 + np.tanh((coefficients @ terms + offset) / 2)) / 2
        weighted, residuals = terms * (fitted * (1 - fitted)), y - fitted
        curvature = weighted @ terms.T
        step = np.linalg.pinv(curvature) @ (terms @ residuals)
        coefficients += step / max(1, np.abs(step).max() / _LONGEST_STEP)
        if np.abs(step).max() < _SETTLED:
            break
    else:
        return Estimate(math.nan)
    value = float(coefficients[-1])
    if units.lack:
        return Estimate(value, units=units)

    pulls = np.array([units.totals(term * residuals) for term in terms]).T
    rest = curvature - np.array([[units.totals(one * other) for one in weighted] for other in terms]).T
    if (np.linalg.det(rest) <= 0).any():
        return Estimate(value, units=units)
    left_out = value - np.linalg.solve(rest, pulls[..., None])[:, -1, 0]
    margin = float(Spread.of(left_out).margin(units.level(confidence)))
    return Estimate(value, value - margin, value + margin, units)


def calibration_bands(real: np.ndarray, predicted: np.ndarray, units: Units, confidence: float) -> pd.DataFrame:
    """The mean prediction and the mean outcome in up to ten bands of equally many rows. Ties share a band."""
    count = int(np.clip(len(real) // _ROWS_FOR_A_BAND, 2, _MOST_BANDS))
    edges = np.quantile(predicted, np.arange(1, count) / count, method="lower")
    band = np.searchsorted(edges, predicted)
    band = (np.bincount(band) > 0).cumsum()[band] - 1  # Without the empty ones.
    sizes, sums = np.bincount(band), np.bincount(band, real)
    bands = pd.DataFrame({"previsto": np.bincount(band, predicted) / sizes, "observado": sums / sizes})
    units = units.with_memory_of(real - predicted)
    if units.lack:
        return bands.assign(li=np.nan, ls=np.nan, n=sizes)

    numbers = units.numbers(len(real))
    cells, shape = numbers * len(sizes) + band, (int(numbers.max()) + 1, len(sizes))
    unit_sizes = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
    unit_sums = np.bincount(cells, real, math.prod(shape)).reshape(shape)
    level, observed = units.level(confidence), sums / sizes
    margin = Spread.of(ratio(sums - unit_sums, sizes - unit_sizes)).margin(level)
    observations = sizes if units.are_rows else np.count_nonzero(unit_sizes, axis=0)
    if real.dtype == bool:
        low, high = share_limits(observed, np.zeros(len(sizes)) if units.are_rows else margin, observations, level)
    else:
        margin = np.where(observations >= FEWEST_FOR_A_SPREAD, margin, np.nan)
        low, high = observed - margin, observed + margin
    return bands.assign(li=low, ls=high, n=sizes)
