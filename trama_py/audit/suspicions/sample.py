"""Rows of the training side, with each column as levels and the response as scores."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...rows.hashes import sampled_rows
from ...table.column import Column
from ...table.frames import Columns
from ...table.kinds import NUMERIC
from .finding import AuditedSplit
from .statistics import Effect, best_by_chance, between_pairs, level_means, variance, within_levels

_ALL_ROWS_UP_TO = 10_000
_CLASSES = 8  # The commonest stand for the rest.
_ADJUSTERS = 6


def sample_size(rows: int) -> int:
    """It grows with the root of the rows, so that it holds as many pairs of one individual in a table of any size."""
    return min(rows, max(_ALL_ROWS_UP_TO, int(25 * rows**0.5)))


def some_rows(rows: int) -> np.ndarray:
    size = sample_size(rows)
    return np.sort(sampled_rows(rows, size))


def some_rows_of(side: Columns) -> np.ndarray:
    return some_rows(len(next(iter(side.values()))))


def seen_in(train: Column, test: Column) -> np.ndarray:
    """Which of the test's values are in training. A missing one is not."""
    present = ~test.missing()
    if train.kind == test.kind == "number":
        if train.values.dtype.kind in "iu" and test.values.dtype.kind in "iu":
            return np.asarray(pd.Series(test.values).isin(train.values), bool) & present
        return pd.Index(test.numbers()).isin(train.numbers()) & present
    wanted, known = test.text(), train.text()
    known = known.filter(pc.is_in(known, wanted))  # The set to look in stays small.
    return pc.is_in(wanted, known).to_numpy(zero_copy_only=False) & present


def numbers_of(column: Column) -> np.ndarray | None:
    """The values along their axis, NaN where missing. None for a column of names."""
    if column.kind in NUMERIC:
        return column.numbers()
    if isinstance(column.values.dtype, pd.PeriodDtype):
        return np.where(column.missing(), np.nan, column.values.asi8)
    return None


class Variable:
    """A column's levels, in the order of their values if they are numbers. Missing rows have one more."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self.present = ~column.missing()
        self.numbers = numbers_of(column)
        known = column if self.present.all() else column.take(self.present)
        if not len(known):
            codes = np.empty(0, np.intp)
        elif self.numbers is None:
            codes = pd.factorize(known.encoded()[0])[0]
        elif known.kind == "number" and known.values.dtype.kind in "iu":
            codes = np.unique(known.exact(), return_inverse=True)[1]  # As doubles, long ids would merge.
        else:
            codes = np.unique(self.numbers[self.present], return_inverse=True)[1]
        self.sizes = np.bincount(codes)
        self.count = len(self.sizes)
        self.codes = np.full(len(column), self.count)
        self.codes[self.present] = codes

    @cached_property
    def values(self) -> np.ndarray:
        """The distinct numbers, ascending."""
        return np.empty(0) if self.numbers is None else np.unique(self.numbers[self.present])

    @cached_property
    def is_whole(self) -> bool:
        return self.column.kind == "number" and bool((self.values == np.floor(self.values)).all())

    @cached_property
    def in_runs(self) -> bool:
        """Whether the rows of a level mostly come together in the table."""
        codes = self.codes[self.present]
        return bool(np.count_nonzero(codes[1:] == codes[:-1]) >= 0.75 * (len(codes) - self.count))

    @cached_property
    def ranks(self) -> np.ndarray:
        """From 0 to 1. A missing value is in the middle."""
        of_level = (np.cumsum(self.sizes) - self.sizes / 2) / max(self.sizes.sum(), 1)
        return np.append(of_level, 0.5)[self.codes]

    @cached_property
    def bins(self) -> np.ndarray:
        """Few enough levels that each has rows to average."""
        most = max(int(1.5 * len(self.codes) ** 0.5), 2)
        if self.numbers is None or self.count <= 2 * most:
            return self.codes
        return np.where(self.present, (self.ranks * most).astype(np.intp), most)

    def name_of(self, level: int) -> str:
        return self.column.take(np.flatnonzero(self.codes == level)[:1]).text()[0].as_py()

    def commonest_levels(self) -> list[int]:
        return np.argsort(-self.sizes, kind="stable")[:_CLASSES].tolist()

    def indicators(self) -> np.ndarray:
        """A column for each of the commonest levels."""
        return (self.codes[:, None] == np.array(self.commonest_levels())).astype(float)


class Sample:
    """`rows` of the training side, less those with no response. The test plays no part."""

    def __init__(self, split: AuditedSplit, rows: np.ndarray) -> None:
        self.split = split
        self.rows = rows = rows[~split.train[split.response].take(rows).missing()]
        self.predictors = {name: Variable(column.take(rows)) for name, column in split.train.items()}
        self.response = response = self.predictors.pop(split.response)
        self.scores = response.indicators() if response.numbers is None else response.ranks[:, None]
        self.units = split.units[0][rows] if split.units else None
        self._shuffled = np.random.default_rng(0).permutation(len(rows))

    def __len__(self) -> int:
        return len(self.rows)

    def independent(self, codes: np.ndarray, present: np.ndarray) -> np.ndarray:
        """The rows that have a value, shuffled. A unit that repeats a value counts for it once."""
        rows = self._shuffled[present[self._shuffled]]
        if self.units is None:
            return rows
        unit_and_value = self.units[rows].astype(np.int64) * (len(codes) + 1) + codes[rows]
        return rows[~pd.Index(unit_and_value).duplicated()]

    def neighbours(self, codes: np.ndarray, present: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The pairs of rows, of different units, that are next to each other in the order of `codes`."""
        rows = self.independent(codes, present)
        rows = rows[np.argsort(codes[rows].astype(np.min_scalar_type(len(codes))), kind="stable")]
        first, second = rows[:-1], rows[1:]
        if self.units is None:
            return first, second
        apart = self.units[first] != self.units[second]
        return first[apart], second[apart]

    def alike(self, codes: np.ndarray, present: np.ndarray, scores: np.ndarray) -> Effect:
        return between_pairs(scores, *self.neighbours(codes, present))

    @cached_property
    def strongest(self) -> list[Variable]:
        """The few predictors that tell the most, each by itself."""
        effects = {
            variable: within_levels(self.scores, variable.bins)
            for name, variable in self.predictors.items()
            if name not in self.split.design and variable.bins.max() < len(self) / 2.5
        }
        telling = [variable for variable, effect in effects.items() if effect.z > best_by_chance(len(effects)) + 1]
        return sorted(telling, key=lambda variable: -effects[variable].size)[:_ADJUSTERS]

    def adjusted(self, codes: np.ndarray) -> np.ndarray:
        """The scores less what strong predictors tell: those that vary within the levels of `codes`.

        Growth with age can dwarf the differences between individuals, which show once it is taken out.
        """
        scores = self.scores
        for variable in self.strongest:
            fitted = level_means(scores, variable.bins)[variable.bins]
            if variance(fitted) > 0.1 * variance(scores) and within_levels(fitted, codes).size < 0.2:
                # Levels that lost different rows to the test would otherwise bend the predictor's means.
                own = level_means(scores - fitted, codes)[codes]
                scores = scores - level_means(scores - own, variable.bins)[variable.bins]
        return scores
