"""How often the 95% intervals hold the truth. `python -m tests.models.scoring.coverage` prints the manual's table."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from trama_py.models.scoring.intervals import auc_interval, class_limits, number_limits
from trama_py.models.scoring.metrics import OVERALL_METRICS, ClassScores, regression_metrics
from trama_py.models.scoring.ranking import Ranking
from trama_py.models.scoring.units import Units, stretches

MEASURES = [(name, None) for name in OVERALL_METRICS] + [(n, 1) for n in ("recall", "specificity", "precision", "f1")]
NAMES = ["mae", "rmse", "r2", "auc", *(name for name, _ in MEASURES)]


def independent(rng, size):
    """Like each design below: a predictor and an error, both standard normal, and each row's unit."""
    return rng.normal(size=(2, size)), None


def grouped(rng, size, unequal=False):
    units = np.repeat(np.arange(size), rng.geometric(0.1, size) if unequal else 10)
    return (rng.normal(size=(2, size))[:, units] + rng.normal(size=(2, len(units)))) / np.sqrt(2), units


def autocorrelated(rng, size, lag_one):
    series = lfilter([np.sqrt(1 - lag_one**2)], [1, -lag_one], rng.normal(size=(2, size + 200)))
    return series[:, 200:], stretches(np.arange(size))


def outcomes(rng, design, size, class_by_unit):
    """The true and predicted numbers, then classes. A quarter or so of the rows are positive."""
    (x, noise), units = design(rng, size)
    y = x + 0.8 * noise
    real, scores = y > 0.8, x
    if class_by_unit:
        real = (rng.random(size) < 0.3)[units]
        scores = x + 1.2 * real
    return y, x, real.astype(int), (scores > 0.7).astype(int), scores, units


TESTS = {
    "100 independent rows": (independent, 100, False),
    "300 independent rows": (independent, 300, False),
    "15 groups of 10 rows": (grouped, 15, False),
    "40 groups of 10 rows": (grouped, 40, False),
    "40 groups of unequal size": (partial(grouped, unequal=True), 40, False),
    "40 groups, each of one class": (grouped, 40, True),
    "200 instants, autocorrelation 0.5": (partial(autocorrelated, lag_one=0.5), 200, False),
    "365 instants, autocorrelation 0.8": (partial(autocorrelated, lag_one=0.8), 365, False),
    "1,000 instants, autocorrelation 0.9": (partial(autocorrelated, lag_one=0.9), 1000, False),
}


def coverage(test, times, follow_design=True, population=3_000_000):
    """Each metric's percentage of intervals that hold its value in a huge table of the same kind."""
    design, size, class_by_unit = TESTS[test]
    rng = np.random.default_rng(0)
    y, x, real, predicted, scores, _ = outcomes(
        rng, design, population // (10 if "group" in test else 1), class_by_unit
    )
    classes = ClassScores.of(real, predicted, 2).values(MEASURES)
    truth = np.r_[list(regression_metrics(y, x).values()), Ranking(scores, real == 1).auc(), classes]
    held = []
    for _ in range(times):
        y, x, real, predicted, scores, units = outcomes(rng, design, size, class_by_unit)
        units = units if follow_design else None
        auc = auc_interval(Ranking(scores, real == 1), scores, real == 1, Units(units), 0.95)
        numbers, classes = number_limits(y, x, units, 0.95), class_limits(real, predicted, 2, MEASURES, units, 0.95)
        low, high = np.c_[np.array(numbers), [auc.low, auc.high], np.array(classes)]
        held.append(np.where(np.isnan(low), np.nan, (low <= truth) & (truth <= high)))
    return pd.Series(100 * np.nanmean(held, axis=0), NAMES)


if __name__ == "__main__":
    shown = ["auc", "accuracy", "recall", "rmse", "r2"]
    print("| Test | AUC | accuracy | sensitivity | rmse | r2 | All metrics | AUC, taking rows as independent |")
    print("|---" + "|--:" * 7 + "|")
    for test in TESTS:
        found, naive = coverage(test, 4000), coverage(test, 4000, follow_design=False)["auc"]
        cells = [*map("{:.1f}".format, found[shown]), f"{found.min():.1f} to {found.max():.1f}", f"{naive:.1f}"]
        print(f"| {test} | {' | '.join(cells)} |", flush=True)
