"""The two statistics behind the suspicions. Each says how much of the response's variation something accounts for.

`scores` has a row for each of the table's: the response's rank, or an indicator for each of its classes.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

_TINY = 1e-12
_JUMPS = 3  # One odd value of a measure, such as its zero, spoils this many contrasts.


class Effect(NamedTuple):
    size: float = 0.0  # 0 if rows are no more alike than any two, and 1 if they are the same.
    z: float = 0.0  # How far that is from chance, in standard deviations.

    def reaches(self, least: "Effect") -> bool:
        return self.size >= least.size and self.z >= least.z


def _squares(values: np.ndarray) -> float:
    return float(np.einsum("i,i", values.ravel(), values.ravel()))  # `vdot` would wake BLAS's threads for so little.


def variance(scores: np.ndarray) -> float:
    totals, rows = scores.sum(axis=0), max(len(scores), 2)
    return float(_squares(scores) - totals @ totals / rows) / (rows - 1)


def informative_rows(scores: np.ndarray) -> float:
    """How many rows carry the variation: with a rare class, about its own, however long the table is."""
    squares = ((scores - scores.mean(axis=0)) ** 2).sum(axis=1)
    return float(squares.sum() ** 2 / max(_squares(squares), _TINY))


def between_pairs(scores: np.ndarray, first: np.ndarray, second: np.ndarray) -> Effect:
    """How alike paired rows are: one minus Geary's ratio, near the lag-1 autocorrelation for neighbours in time."""
    spread = variance(scores)
    if not len(first) or spread < _TINY:
        return Effect()
    steps = scores[first] - scores[second]
    size = 1 - _squares(steps) / len(first) / (2 * spread)
    informative_pairs = len(first) * min(1.0, 2 * informative_rows(scores) / len(scores))
    return Effect(size, size * informative_pairs**0.5)


def level_means(scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    sums = np.column_stack([np.bincount(codes, column) for column in scores.T])
    return sums / np.maximum(np.bincount(codes), 1)[:, None]


def within_levels(scores: np.ndarray, codes: np.ndarray, beyond_trend: bool = False) -> Effect:
    """The intraclass correlation, by a one-way analysis of variance.

    With `beyond_trend` a level counts only for how it departs from the two beside it. That leaves nothing of a smooth
    effect, such as age's, and all of the effect of an id, whose order means nothing.
    """
    means, sizes = level_means(scores, codes), np.bincount(codes)
    residuals = scores - means[codes]
    # A measure's rare values lie apart from its repeated ones, and vary otherwise.
    fewest_rows, fewest_levels = (2, 5) if beyond_trend else (1, 2)
    means, sizes = means[sizes >= fewest_rows], sizes[sizes >= fewest_rows]
    rows, levels = int(sizes.sum()), len(sizes)
    if levels < fewest_levels or rows - levels < 4 or variance(scores) < _TINY:
        return Effect()
    within = max(_squares(residuals) / (rows - levels), _TINY)
    if beyond_trend:
        between, freedom, component = _between_adjacent_levels(means, sizes, within)
        size = component / variance(scores)
    else:
        freedom = levels - 1
        between = _squares((means - scores.mean(axis=0)) * np.sqrt(sizes)[:, None]) / freedom
        component = (between - within) * freedom / (rows - sizes @ sizes / rows)
        size = component / max(component + within, _TINY)
    z = z_of_ratio(between / within, freedom, rows - levels)
    if z > 2:
        # A few equal pairs among rows that stand alone, or a few rows of a rare class, must not pass for certainty.
        z = min(z, (2 * (rows - levels)) ** 0.5)
        informative = informative_rows(scores)
        if informative < len(scores) / 5:
            z = min(z, informative**0.5)
    return Effect(min(float(size), 1.0), z)


def _between_adjacent_levels(means: np.ndarray, sizes: np.ndarray, within: float) -> tuple[float, float, float]:
    """The mean square of each level against the two beside it, its degrees of freedom, and the levels' variance."""
    contrasts = ((means[1:-1] - (means[:-2] + means[2:]) / 2) ** 2).sum(axis=1)
    noise = 1 / sizes[1:-1] + (1 / sizes[:-2] + 1 / sizes[2:]) / 4
    usual = np.argsort(contrasts / noise)[: len(noise) - min(_JUMPS, len(sizes) // 12)]
    between = float((contrasts / noise)[usual].mean())
    return between, len(usual) / 2, (between - within) / float((1.5 / noise[usual]).mean())


def z_of_ratio(ratio: float, above: float, below: float) -> float:
    """An F ratio with these degrees of freedom as a normal deviate, by Paulson's approximation."""
    a, b, root = 2 / (9 * above), 2 / (9 * below), ratio ** (1 / 3)
    return float(((1 - b) * root - (1 - a)) / (b * root**2 + a) ** 0.5)


def best_by_chance(tries: int) -> float:
    """About the largest z among so many columns of noise."""
    return NormalDist().inv_cdf(tries / (tries + 1)) if tries else 0
