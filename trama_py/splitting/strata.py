"""Strata: of the response, or of any columns, numbers included."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ..language import say
from ..table.column import Column
from ..table.kinds import NUMERIC
from ..table.levels import few_whole_values, first_rows
from ..table.spellings import near_identical

_QUARTILES = 4


class Strata(NamedTuple):
    codes: np.ndarray  # Each row's stratum, numbered by first appearance.
    sizes: np.ndarray
    merged: int = 0  # The strata of one row that were joined to others.

    @classmethod
    def of(cls, columns: Iterable[Column]) -> "Strata":
        """One for each combination. Those of one row become one, which joins the smallest if it is still alone."""
        codes, *others = map(_levels, columns)
        for more in others:
            codes = pd.factorize(codes.astype(np.int64) * (more.max() + 1) + more)[0]
        sizes = np.bincount(codes)
        alone = np.flatnonzero(sizes == 1)
        if not len(alone) or len(sizes) == 1:
            return cls(codes, sizes)
        joined = np.arange(len(sizes))
        if len(alone) > 1:
            joined[alone] = alone[0]
        else:
            joined[alone] = np.where(sizes > 1, sizes, np.inf).argmin()
        codes = pd.factorize(joined[codes])[0]
        return cls(codes, np.bincount(codes), len(alone))

    def notes(self) -> list[str]:
        if not self.merged:
            return []
        note = say(
            "{merged} estrato(s) de uma só linha, pequenos demais para os dois lados, foram juntados a outro; "
            "ficaram {count}.",
            merged=self.merged,
            count=len(self.sizes),
        )
        return [note]


@dataclass(frozen=True)
class Response:
    """The response, with what every draw would otherwise work out again."""

    column: Column

    def __len__(self) -> int:
        return len(self.column)

    @cached_property
    def classes(self) -> Strata:
        codes, count = self.column.groups()
        compact = codes.astype(np.min_scalar_type(count))  # They stay in memory for the whole split.
        return Strata(compact, np.bincount(codes, minlength=count))

    @cached_property
    def levels(self) -> pa.Array:
        """The text of each of `classes`."""
        return self.column.take(first_rows(self.classes.codes)).text()

    @cached_property
    def near_identical(self) -> list[list[str]]:
        if self.column.kind not in ("text", "factor"):
            return []
        return near_identical(self.levels.drop_null(), self.classes.sizes[np.asarray(self.levels.is_valid())])

    @cached_property
    def strata(self) -> Strata:
        return Strata.of([self.column])


def quantiles(values: np.ndarray, bins: int) -> np.ndarray:
    """At 0, 1/bins, ..., 1: R's type 7, with R's rounding, and with no NaN beside an infinity."""
    places = (len(values) - 1) * np.linspace(0, 1, bins + 1)
    ranked, weights = np.sort(values), places % 1
    low, high = ranked[np.floor(places).astype(int)], ranked[np.ceil(places).astype(int)]
    with np.errstate(invalid="ignore"):
        between = (1 - weights) * low + weights * high
    return np.where((low == high) | np.isnan(between), low, between)


def bins_of(values: np.ndarray, inner_cuts: np.ndarray) -> np.ndarray:
    """Closed on the right. For so few cuts, comparing is much faster than searching."""
    bins = np.zeros(len(values), np.int8)
    for cut in inner_cuts:
        bins += values > cut  # A value's bin is the count of cuts below it.
    return bins


def _levels(column: Column) -> np.ndarray:
    """Numbered by first appearance. A gap is a level."""
    if column.kind not in NUMERIC:
        return pd.factorize(column.encoded()[0])[0]
    values = column.numbers()
    present = ~np.isnan(values)
    known = column if present.all() else column.take(present)
    # Codes such as 0/1 are classes: their quartiles would put a rare one together with the rest.
    if len(known) and not few_whole_values(known):
        values = np.where(present, bins_of(values, quantiles(known.numbers(), _QUARTILES)[1:-1]), np.int8(-1))
    return pd.factorize(values, use_na_sentinel=False)[0]
