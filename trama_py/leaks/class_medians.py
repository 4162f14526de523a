"""For `imputacao`: each class has a spike of its own at its median.

A median is also a real value, and real data have spikes, so no one sign settles it. The signs earn points. Their
weights were fitted on public tables, and the bar is above all but 1 in 10,000 of their honest columns.
"""

from math import ceil, log, sqrt

import numpy as np

from .class_counts import FEWEST_KNOWN, Counts, Fill

_LEAST_POINTS = 13
_FEWEST_VALUES = 8


def filled_medians(counts: Counts) -> list[Fill]:
    """The spikes of the best three quarters of the classes, if they earn enough points on average."""
    if len(counts.values) < _FEWEST_VALUES:
        return []
    classes = np.flatnonzero(counts.sizes >= FEWEST_KNOWN + 4).tolist()
    medians = {of_class: _median_place(counts.table[of_class]) for of_class in classes}
    needed = ceil(0.75 * len(classes))
    spiked = [of_class for of_class in classes if _stands_out(counts.table[of_class], medians[of_class])]
    if len(spiked) < needed or len(set(medians.values())) < 2:
        return []
    judged = sorted((_judged(counts, of_class, medians) for of_class in spiked), reverse=True)
    points, fills = zip(*judged[:needed], strict=True)
    differ_by_class = len({fill.value for fill in fills}) >= 2
    return list(fills) if differ_by_class and sum(points) / needed >= _LEAST_POINTS else []


def _median_place(own: np.ndarray) -> int:
    reached = own.cumsum()
    return int(reached.searchsorted(reached[-1] / 2))


def _stands_out(own: np.ndarray, place: int) -> bool:
    """A quick look, which spares most columns the rest."""
    around = own[max(place - 2, 0) : place + 3]
    return bool(own[place] >= 2 and own[place] > 1.15 * around.mean())


def _judged(counts: Counts, of_class: int, medians: dict[int, int]) -> tuple[float, Fill]:
    own, size, place = counts.table[of_class], counts.sizes[of_class], medians[of_class]
    usual = _usual_rows(counts, of_class, medians)
    excesses = own - usual
    rows, excess = own[place], max(excesses[place], 0)
    rival = max(np.delete(excesses, place).max(), 1)
    # Filling with the median leaves as many rows above it as below, but for those that truly had that value.
    below, above = own[:place].sum(), own[place + 1 :].sum()
    imbalance = max(abs(above - below) - counts.slack[of_class] * (below + above), 0)
    points = [
        0.7 * _log_within((below + above + 1) / (imbalance + 1), 1, 400),  # It halves the other rows,
        -2.7 * _log_within(imbalance / (usual[place] + 1), 1, 20),  # as nearly as a fill must.
        1.2 * min(excess / sqrt(rows + usual[place] + 1), 3),  # It is taller than chance makes one,
        70 * min(excess / size, 0.06),  # holds a fair share of the class,
        1.5 * _log_within(excess / rival, 0.2, 6),  # and dwarfs the class's other spikes,
        0.7 * _log_within(int(np.count_nonzero(own)), 1, 30),  # among many values.
    ]
    return sum(points), Fill(of_class, counts.values[place], rows, usual[place])


def _log_within(value: float, least: float, most: float) -> float:
    return log(min(max(value, least), most))


def _usual_rows(counts: Counts, of_class: int, medians: dict[int, int]) -> np.ndarray:
    """How many rows of the class each value should have: as the values beside it, or as in the other classes.

    The latter accounts for a heap that the classes share, which is a round number or one fill for all rows.
    """
    own, place = counts.table[of_class], medians[of_class]
    places = np.arange(len(own))
    beside = _sum_around(own, 2, [place]) / _sum_around(np.ones(len(own)), 2, [place]).clip(min=1)

    spikes = list(medians.values())
    elsewhere = counts.totals - own
    proportion = (_sum_around(own, 5, spikes) + 0.5) / (_sum_around(elsewhere, 5, spikes) + 1)
    is_anothers_spike = np.isin(places, spikes) & (places != place)
    return np.where(is_anothers_spike, beside, np.maximum(beside, proportion * elsewhere))


def _sum_around(rows: np.ndarray, reach: int, left_out: list[int]) -> np.ndarray:
    """For each value, the rows of the `reach` values to each side."""
    rows = rows.astype(float)
    rows[left_out] = 0
    return np.convolve(rows, np.ones(2 * reach + 1))[reach:-reach] - rows
