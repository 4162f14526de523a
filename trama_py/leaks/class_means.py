"""For `imputacao`: a repeated value that no other class has is the mean of its class's other rows."""

import numpy as np

from .class_counts import FEWEST_KNOWN, Counts, Fill
from .table import float_error, precision

_MOST_CHANCE = 1e-5
_MOST_CHANCE_OF_ONE_CLASS = 1e-3


def filled_means(counts: Counts) -> list[Fill]:
    is_private = (counts.table >= 2) & (counts.table == counts.totals)
    fills, chance_of_all = [], 1.0
    for of_class in np.flatnonzero(is_private.any(axis=1)).tolist():
        place, chance = _nearest_to_the_mean(counts, of_class, is_private[of_class])
        if chance < _MOST_CHANCE_OF_ONE_CLASS:
            fills.append(Fill(of_class, counts.values[place], counts.table[of_class, place]))
            chance_of_all *= chance
    return fills if chance_of_all <= _MOST_CHANCE else []


def _nearest_to_the_mean(counts: Counts, of_class: int, is_private: np.ndarray) -> tuple[int, float]:
    """That value's place, and the chance that it is the mean by luck: 1 if it is not the mean at all."""
    values, own, size = counts.values, counts.table[of_class], counts.sizes[of_class]
    distances = np.abs(values - own @ values / size)
    spread = np.sqrt(own @ distances**2 / size)
    near = np.flatnonzero(is_private & (distances <= spread * (0.02 + counts.slack[of_class])))
    if not len(near):
        return 0, 1
    place = near[own[near].argmax() if counts.is_a_sample else distances[near].argmin()]
    known = size - own[place]
    value, others = values[place], values[(own > 0) & (values != values[place])]
    tolerance = precision(np.array([_as_meant(value)])) + float_error(np.array([spread]))
    is_the_mean = counts.is_a_sample or distances[place] * size / known <= tolerance
    if known < FEWEST_KNOWN or not is_the_mean or _is_halfway(value, others):
        return place, 1
    is_off_the_grid = precision(others) > 5 * tolerance and tolerance < spread / 50
    nearly_as_common = np.count_nonzero(own >= max(own[place] / 2, 2))
    return place, 0 if is_off_the_grid else tolerance * nearly_as_common / spread


def _as_meant(value: float) -> float:
    """Arithmetic leaves 0.1999998 for 0.2, which is no finer for that."""
    short = float(f"{value:.3g}")
    return short if abs(short - value) < 1e-5 * abs(value) else value


def _is_halfway(value: float, others: np.ndarray) -> bool:
    """Whether it is midway between its neighbours, as the centre of a designed experiment is."""
    above = np.searchsorted(others, value)
    neighbours = others[max(above - 1, 0) : above + 1]
    return bool(abs(neighbours.mean() - value) <= float_error(neighbours))
