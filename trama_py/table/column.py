"""A column as R would hold it: doubles or texts, and the groups that R would see in them."""

from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .arrow import whole_array
from .kinds import DURATIONS, NUMERIC, TIMES, classify
from .printing import printed

MISSING_TEXT = "\x1eNA"
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_NOT_A_TIME = np.iinfo(np.int64).min


class Column:
    """A column's values, with the R kind that they stand for.

    `kind`, when given, is the one decided at the split; it holds for as long as the values still fit it.
    """

    __slots__ = ("kind", "values")

    def __init__(self, values: Any, kind: str | None = None) -> None:
        self.values, self.kind = classify(values)
        if kind is None:
            if self.kind == "datetime" and _all_midnight(self.values):
                self.kind = "date"
        elif kind != self.kind:
            self._keep(kind)

    def _keep(self, kind: str) -> None:
        """Take on `kind`, if the values still fit it."""
        both = {self.kind, kind}
        differs_in_unit = both <= TIMES or both <= DURATIONS.keys()
        was_factor = kind == "factor" and self.kind != "other"
        if self.kind == "factor" and kind != "text":
            levels = Column(self.values.categories.array, kind)
            if levels.kind == kind:
                self.values = pd.api.extensions.take(levels.values, self.values.codes, allow_fill=True)
                self.kind = kind
        elif differs_in_unit or was_factor:
            self.kind = kind
        elif self.missing().all():
            if kind in NUMERIC:
                self.values, self.kind = np.full(len(self), np.nan), "number"
            else:
                self.values, self.kind = np.full(len(self), None), "text"

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray | slice) -> "Column":
        taken = object.__new__(Column)
        taken.values, taken.kind = self.values[rows], self.kind
        return taken

    def missing(self) -> np.ndarray:
        if self.kind == "number" and self.values.dtype.kind == "f":
            return np.isnan(self.numbers())  # Nullable floats can hold NaN beside their own missing value.
        return np.asarray(pd.isna(self.values))

    def numbers(self) -> np.ndarray:
        """The doubles that R holds for a numeric kind; NaN where missing."""
        if self.kind != "number":
            return self._time_as_numbers()
        if not isinstance(self.values, np.ndarray):
            return self.values.to_numpy(np.float64, na_value=np.nan)
        if self.values.dtype != object:
            return self.values.astype(np.float64, copy=False)
        values = np.where(pd.isna(self.values), np.nan, self.values)
        # Through Decimal, an integer too large for a double becomes Inf instead of an error.
        return np.array([Decimal(value) if type(value) is int else value for value in values], np.float64)

    def _time_as_numbers(self) -> np.ndarray:
        ticks, per_second = self.values.asi8, _TICKS_PER_SECOND[self.values.unit]
        seconds = ticks // per_second
        fraction = ticks - seconds * per_second
        # Dividing the ticks at once rounds twice, and misses R's double for a fifth of fractional times.
        result = seconds + fraction / per_second if fraction.any() else seconds.astype(np.float64)
        if self.kind in DURATIONS:
            # A short duration divides exactly, which gives the 1.14 that R reads, where 1 + 0.14 does not.
            result = np.where(np.abs(seconds) < 2**53 // 10**9, ticks / per_second, result) / DURATIONS[self.kind]
        elif self.kind == "date":
            result /= 86400
        result[ticks == _NOT_A_TIME] = np.nan
        return result

    def exact(self) -> np.ndarray:
        """Like `numbers` for a column with nothing missing, but whole numbers keep every digit."""
        if self.kind == "number" and self.values.dtype.kind in "iu":
            return np.asarray(self.values, dtype=self.values.dtype.kind + "8")
        if isinstance(self.values.dtype, pd.PeriodDtype):
            return self.values.asi8
        doubles = self.numbers()
        if self.values.dtype == object and 2**53 <= np.abs(doubles).max() < np.inf:
            return np.array([int(v) if v == int(v) else float(v) for v in self.values], dtype=object)
        return doubles

    def logicals(self) -> pa.Array:
        """0 and 1, as R holds a logical; null where missing."""
        return whole_array(pa.array(self.values, pa.bool_(), from_pandas=True)).cast(pa.int32())

    def text(self) -> pa.Array:
        """The texts that R holds, as an Arrow array; null where missing."""
        values = self.values
        if isinstance(values, pd.Categorical):
            texts = Column(values.categories.array).text()
            return texts.take(pa.array(values.codes, mask=values.codes < 0))
        if self.kind == "logical":
            return pa.array(["FALSE", "TRUE"], pa.large_string()).take(self.logicals())
        if self.kind == "text" and values.dtype != object:
            return whole_array(pa.array(values)).cast(pa.large_string())
        if self.kind == "text":
            try:
                if pd.api.types.infer_dtype(values) == "string":
                    return whole_array(pa.array(values, pa.large_string(), from_pandas=True))
            except UnicodeEncodeError:
                pass  # Lone surrogates: they are escaped below.
        return self._printed_one_by_one()

    def _printed_one_by_one(self) -> pa.Array:
        values = self.values
        if self.kind == "date":
            values = np.asarray(values.tz_localize(None)).astype("M8[D]")
        cells = [
            None if is_missing else printed(value).encode(errors="backslashreplace")
            for value, is_missing in zip(values, self.missing(), strict=True)
        ]
        return pa.array(cells, pa.large_string())

    def encoded(self) -> tuple[np.ndarray, pa.Array]:
        """Each row's position in an array of distinct texts, in which a missing value is a text too."""
        if isinstance(self.values, pd.Categorical) and len(self.values.categories) <= len(self):
            texts = Column(self.values.categories.array).text()
            found = pa.concat_arrays([texts, pa.array([MISSING_TEXT], texts.type)]).dictionary_encode()
            return found.indices.to_numpy()[self.values.codes], found.dictionary
        found = filled(self.text()).dictionary_encode()
        return found.indices.to_numpy(), found.dictionary

    def groups(self) -> tuple[np.ndarray, int]:
        """Each row's group, numbered by first appearance, and how many there are. Nothing may be missing."""
        if self.kind not in NUMERIC:
            codes, texts = self.encoded()
            if not isinstance(self.values, pd.Categorical):
                return codes, len(texts)
            values = codes
        elif self.kind in TIMES:
            # R compares what it prints: the day, or the local clock to the microsecond.
            clock = self.values.tz_localize(None)
            values = np.asarray(clock).astype("M8[D]") if self.kind == "date" else clock.round("us").asi8
        else:
            values = self.exact()
        codes, distinct = pd.factorize(values)
        if distinct.dtype.kind == "f" and (distinct != np.floor(distinct)).any():
            # R tells fractions apart by the 15 digits that it prints.
            rounded = [value if value.is_integer() else float(f"{value:.14e}") for value in distinct.tolist()]
            merged, distinct = pd.factorize(np.array(rounded))
            codes = merged[codes]
        return codes, len(distinct)


def filled(text: pa.Array) -> pa.Array:
    """With the text that stands for a missing value in R's fingerprints."""
    return text.fill_null(MISSING_TEXT) if text.null_count else text


def _all_midnight(times: Any) -> bool:
    if times.tz is not None:
        return False
    ticks, per_day = times.asi8, _TICKS_PER_SECOND[times.unit] * 86400
    for part in (ticks[:64], ticks[64:]):  # The first rows settle most columns of clock times.
        is_midnight = part // per_day * per_day == part  # Quicker than the remainder.
        if not (is_midnight | (part == _NOT_A_TIME)).all():
            return False
    return True
