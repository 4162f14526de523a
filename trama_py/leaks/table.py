"""The table as the proofs see it. They screen a sample of its rows, and read a whole column only to prove."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..rows.hashes import sampled_rows
from ..table.frames import Columns

ALL_ROWS = slice(None)
# The relative error of a value that was computed or stored as a float32.
FLOAT32_ERROR = 3e-7

_SAMPLE_ROWS = 5000
_MOST_CLASSES = 20
_DECIMAL_STEPS = 10.0 ** -np.arange(9)


class SearchedTable:
    """`sample` has a row for each numeric predictor of `names`, and a column for each of `sample_rows`."""

    def __init__(
        self, columns: Columns, response: str, order: str, groups: tuple[str, ...], held_out: np.ndarray | None
    ) -> None:
        self.columns = columns
        self.response = response
        self.order = order
        self.groups = groups
        self.size = len(columns[response])
        self.has_sides = held_out is not None
        # Before the split, any row may end up in the test.
        self.held_out = np.ones(self.size, bool) if held_out is None else held_out
        self.names = [name for name, column in columns.items() if column.kind == "number" and name != response]
        self.is_sampled = self.size > _SAMPLE_ROWS
        self.sample_rows = np.sort(sampled_rows(self.size, _SAMPLE_ROWS))

    def numbers(self, name: str, rows: np.ndarray | slice = ALL_ROWS) -> np.ndarray:
        """NaN where a value is missing or infinite."""
        values = self.columns[name].take(rows).numbers()
        infinite = np.isinf(values)
        return np.where(infinite, np.nan, values) if infinite.any() else values

    def predictors(self, rows: np.ndarray) -> np.ndarray:
        """As `sample`, for other rows."""
        if not self.is_sampled:
            return self.sample[:, rows]
        return np.array([self.numbers(name, rows) for name in self.names])

    @cached_property
    def sample(self) -> np.ndarray:
        return np.array([self.numbers(name, self.sample_rows) for name in self.names])

    @cached_property
    def repeats(self) -> np.ndarray:
        """For each predictor, how many sampled rows repeat an earlier value."""
        ranked = np.sort(self.sample, axis=1)
        return (ranked[:, 1:] == ranked[:, :-1]).sum(axis=1)

    @cached_property
    def distinct(self) -> np.ndarray:
        """For each predictor, how many values its sampled rows have."""
        return np.count_nonzero(~np.isnan(self.sample), axis=1) - self.repeats

    @cached_property
    def is_whole(self) -> np.ndarray:
        """For each predictor, whether its sampled values have no fractions."""
        has_a_fraction = np.abs(self.sample - np.rint(self.sample)) > 0  # A gap has none.
        return ~has_a_fraction.any(axis=1)

    @property
    def response_is_a_number(self) -> bool:
        return self.columns[self.response].kind == "number"

    @cached_property
    def _levels(self) -> pa.Array:
        return self.columns[self.response].take(self.sample_rows).text().unique().drop_null().sort()

    def responses(self, rows: np.ndarray | slice = ALL_ROWS) -> np.ndarray:
        """The response as numbers, NaN where missing. A text counts as its place among the sorted classes."""
        if self.response_is_a_number:
            return self.numbers(self.response, rows)
        codes, texts = self.columns[self.response].take(rows).encoded()
        return pc.index_in(texts, self._levels).to_numpy(zero_copy_only=False).astype(float)[codes]

    @cached_property
    def sample_responses(self) -> np.ndarray:
        return self.responses(self.sample_rows)

    @cached_property
    def all_responses(self) -> np.ndarray:
        return self.responses() if self.is_sampled else self.sample_responses

    @cached_property
    def _distinct_responses(self) -> np.ndarray:
        return np.unique(present(self.sample_responses))

    @property
    def response_varies(self) -> bool:
        return len(self._distinct_responses) > 1

    @property
    def classes(self) -> np.ndarray:
        """The values of `responses`, if they are few enough to be classes; or else none."""
        distinct = self._distinct_responses
        return distinct if len(distinct) <= _MOST_CLASSES else distinct[:0]

    def class_name(self, value: float) -> object:
        if self.response_is_a_number:
            return int(value) if value.is_integer() else float(value)
        return self._levels[int(value)].as_py()


def present(values: np.ndarray) -> np.ndarray:
    missing = np.isnan(values)
    return values[~missing] if missing.any() else values.ravel()


def centred(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row of `values` less its mean, with 0 for a gap; and those means."""
    known = ~np.isnan(values)
    means = np.where(known, values, 0).sum(axis=-1) / known.sum(axis=-1)
    return np.where(known, values - means[..., None], 0), means


def float_error(values: np.ndarray) -> float:
    return FLOAT32_ERROR * float(np.abs(present(values)).max(initial=0))


def precision(values: np.ndarray) -> float:
    """How far these values may be from what was computed: half of their last decimal, plus a float32's error."""
    values = present(values)
    values = values[:: len(values) // 300 + 1, None]
    misses = np.abs(values - np.rint(values / _DECIMAL_STEPS) * _DECIMAL_STEPS)
    steps = _DECIMAL_STEPS[(misses <= FLOAT32_ERROR / 3 * np.abs(values)).all(axis=0)]
    return float(steps.max(initial=0)) / 2 + float_error(values)
