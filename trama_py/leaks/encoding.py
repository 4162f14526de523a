"""`codificacao`: among the rows that share a value of a column, the response's mean gives that very value."""

from collections.abc import Iterator
from functools import cached_property
from math import comb, log
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import shown
from ..language import say
from .leak import Leak, quoted
from .table import FLOAT32_ERROR, SearchedTable, centred, float_error, precision, present

_MOST_LEVELS = 40
_MOST_LEVELS_IF_LONG = 10  # Each costs a pass over the column.
_LEAST_SURPRISE = log(1e6)
# Categories of equal size and mean get one value, so a level may be several of them.
_CATEGORIES_IN_A_LEVEL = np.arange(1, 9)[:, None]
_USUAL_SMOOTHINGS = (1, 5, 10, 20, 100)
_LEVELS_TO_SOLVE_FROM = 8
_ENCODER = '(TargetEncoder(), make_column_selector(dtype_exclude="number"))'


class Target:
    """What an encoder may have averaged: the response as a number, or whether it is `of_class`."""

    def __init__(self, table: SearchedTable, of_class: float | None = None) -> None:
        self._table = table
        self._of_class = of_class
        self.sample = self._from(table.sample_responses)
        self.is_binary = of_class is not None or len(table.classes) == 2

    def _from(self, responses: np.ndarray) -> np.ndarray:
        if self._of_class is None:
            return responses
        return np.where(np.isnan(responses), np.nan, responses == self._of_class)

    @cached_property
    def values(self) -> np.ndarray:
        return self._from(self._table.all_responses)

    @cached_property
    def overall(self) -> tuple[float, float]:
        return _mean_and_variance(self.values)


def _mean_and_variance(values: np.ndarray) -> tuple[float, float]:
    known = present(values)
    return known.mean(), known.var()


class Levels(NamedTuple):
    """Some values of a column, and the target among the rows of each; then the target among all rows."""

    values: np.ndarray
    sizes: np.ndarray
    means: np.ndarray
    variances: np.ndarray
    overall_mean: float
    overall_variance: float

    @classmethod
    def of(cls, values: np.ndarray, codes: np.ndarray, target: np.ndarray, overall: tuple[float, float]) -> "Levels":
        """`codes` has each row's place in `values`, or -1."""
        known = (codes >= 0) & ~np.isnan(target)
        codes, target = codes[known], target[known]
        sizes = np.bincount(codes, minlength=len(values))
        means = np.bincount(codes, target, len(values)) / sizes
        variances = np.bincount(codes, (target - means[codes]) ** 2, len(values)) / sizes
        return cls(values, sizes, means, variances, *overall)

    @property
    def is_pure(self) -> np.ndarray:
        """Whether all of a level's rows have one target."""
        return ~(self.variances > 1e-12 * self.overall_variance)


def target_encodings(table: SearchedTable) -> Iterator[Leak]:
    places = np.flatnonzero(table.repeats >= 4)
    if not len(places):
        return
    columns, means = centred(table.sample[places])
    left = np.ones(len(places), bool)
    for of_class in (None, *table.classes):
        target = Target(table, of_class)
        for index in np.flatnonzero(left & _could_encode(columns, means, target.sample)):
            if count := _proved_levels(table, places[index], target):
                left[index] = False
                yield _leak(table.names[places[index]], table.response, count)


def _could_encode(columns: np.ndarray, means: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Which centred columns have about the target's mean, and are followed by it with a slope of 1 or more."""
    target, target_mean = centred(target)
    spread = target.std()
    squares = np.einsum("cr,cr->c", columns, columns)
    follows = columns @ target >= 0.9 * squares - 4 * np.sqrt(squares) * spread
    return follows & (np.abs(means - target_mean) <= spread / 2) & (squares > 0)


def _proved_levels(table: SearchedTable, place: int, target: Target) -> int:
    """How many levels prove that the predictor is an encoding, or 0."""
    sampled = table.sample[place]
    values = _telling_values(sampled, target.sample, table.held_out[table.sample_rows])
    values = values[: _MOST_LEVELS_IF_LONG if table.size > 100_000 else _MOST_LEVELS]
    if len(values) < 2 or (not target.is_binary and _is_a_grid(sampled)):
        return 0
    column, tolerance = table.columns[table.names[place]].numbers(), precision(sampled)
    rows_of_level = [np.flatnonzero(column == value) for value in values]
    rows = np.concatenate(rows_of_level)
    codes = np.repeat(np.arange(len(values)), list(map(len, rows_of_level)))
    levels = Levels.of(values, codes, target.values[rows], target.overall)
    surprise, count = _best_formula(levels, tolerance, target.is_binary)
    if surprise < _LEAST_SURPRISE:
        return 0
    if table.has_sides:
        codes[table.held_out[rows]] = -1
        training = Levels.of(values, codes, target.values[rows], _mean_and_variance(target.values[~table.held_out]))
        if _best_formula(training, tolerance, target.is_binary)[1] >= count:
            return 0
    return count


def _telling_values(column: np.ndarray, target: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """The values that reach the test, the rarest first, but for those that only restate the target."""
    codes, values = pd.factorize(column)
    levels = Levels.of(values, codes, target, _mean_and_variance(target))
    in_test = np.bincount(codes[held_out & (codes >= 0)], minlength=len(values)) > 0
    restates = levels.is_pure & ((levels.sizes < 2) | (np.abs(levels.means - values) <= precision(values)))
    telling = np.flatnonzero(in_test & ~restates)
    return values[telling[np.argsort(levels.sizes[telling], kind="stable")]]


def _is_a_grid(column: np.ndarray) -> bool:
    """Whether its values are evenly spaced, as those of a designed experiment are and means are not."""
    steps = np.diff(np.unique(present(column)))
    return len(steps) > 1 and bool(np.ptp(steps) <= 4 * float_error(column))


def _weights(levels: Levels) -> Iterator[tuple[np.ndarray, int]]:
    """The weights that encoders give to a category's own mean, and how many levels were spent to guess them."""
    sizes = np.where(levels.sizes % _CATEGORIES_IN_A_LEVEL == 0, levels.sizes / _CATEGORIES_IN_A_LEVEL, np.nan)
    yield np.ones_like(sizes), 0  # pandas' groupby.
    yield sizes / (sizes + levels.variances / levels.overall_variance), 0  # scikit-learn's default.
    yield 1 / (1 + np.exp((20 - sizes) / 10)), 0  # That of category_encoders.
    for smoothing in _USUAL_SMOOTHINGS:
        yield sizes / (sizes + smoothing), 0

    # Other settings of the last two are solved for, from the weights that some levels show.
    shown_weights = (levels.values - levels.overall_mean) / (levels.means - levels.overall_mean)
    usable = np.flatnonzero((shown_weights > 0) & (shown_weights < 1))[:_LEVELS_TO_SOLVE_FROM]
    odds, counts = shown_weights[usable] / (1 - shown_weights[usable]), levels.sizes[usable]
    for smoothing in counts / odds:
        yield sizes / (sizes + smoothing), 2
    for first in range(len(usable) // 2):
        last = -1 - first
        slope = np.log(odds[last] / odds[first]) / (counts[last] - counts[first])
        yield 1 / (1 + np.exp(slope * (counts[first] - sizes)) / odds[first]), 3


def _best_formula(levels: Levels, tolerance: float, is_binary: bool) -> tuple[float, int]:
    """Minus the logarithm of the chance that a formula fits so well by luck, and the levels that it fits."""
    best = (0.0, 0)
    is_pure, departures = levels.is_pure, levels.means - levels.overall_mean
    for weights, spent in _weights(levels):
        misses = np.fmin.reduce(np.abs(levels.overall_mean + weights * departures - levels.values))
        fits = misses <= tolerance
        count = int(np.count_nonzero(fits))
        if 2 * count < len(fits):
            continue
        # A level's chance to fit by luck is the `width` of what counts as a fit, over the `spread` of its mean.
        width = np.full(len(fits), 2 * tolerance)
        if is_binary:
            # Shares such as 0.3 are exact, not rounded; but simple fractions also meet by chance.
            cases = np.rint(np.nan_to_num(levels.means) * levels.sizes).astype(int)
            fractions = np.where(weights[0] < 1, 0, np.gcd(levels.sizes, cases) / levels.sizes**2)
            width = np.maximum(2 * misses[fits].max() + FLOAT32_ERROR, fractions)
        # A guessed formula could fit any column that restates the target, so there a pure level proves nothing.
        variances = np.where(is_pure, 0 if spent else levels.overall_variance, levels.variances)
        spread = weights[0] * np.sqrt(2 * np.pi * variances / levels.sizes)
        surprises = np.sort(np.fmax(np.log(spread / width)[fits], 0))[::-1]
        ways_to_choose_the_levels = comb(len(fits), count)
        best = max(best, (float(surprises[spent:].sum()) - log(ways_to_choose_the_levels), count))
    return best


def _leak(name: str, response: str, count: int) -> Leak:
    message = say(
        "{column} é a média de {response} por categoria, tirada também das linhas do teste: {count} dos seus valores "
        "saem exatamente da resposta das linhas que os têm. Divida a tabela com a categoria original, como "
        "texto, e ponha o codificador no modelo: {code}.",
        code=f"proteger(make_pipeline(make_column_transformer({_ENCODER}, remainder={quoted('passthrough')}), modelo))",
        column=shown(name),
        response=shown(response),
        count=count,
    )
    return Leak("codificacao", (name,), message)
