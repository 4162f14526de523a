"""The rows of a table that have an identical one."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..table.column import Column
from ..table.kinds import NUMERIC
from .hashes import cell_hashes, mix, row_hashes

_SAMPLE = 2000  # Enough rows to tell a continuous column from a rounded one, however long the table.


class Twins(NamedTuple):
    """The rows that have an identical one, ascending, and a code that identical rows share."""

    rows: np.ndarray
    codes: np.ndarray


def repeated_rows(columns: Iterable[Column], rows: int) -> Twins:
    """A row that is alone on a few columns is alone on all, so most tables never have their text read."""
    ordered = sorted(columns, key=_cheap_and_varied_first)
    positions: np.ndarray | slice = slice(None)  # The rows that may still have a twin.
    hashes, done = np.ones(rows, np.uint64), 0
    while done < len(ordered):
        stop = 4 * done + 1  # One column, then 5, then 21.
        for column in ordered[done:stop]:
            mix(hashes, cell_hashes(column.take(positions)))
        done = stop
        ranked = np.sort(hashes)
        is_repeat = ranked[1:] == ranked[:-1]
        repeats = np.count_nonzero(is_repeat)
        if not repeats:
            return Twins(np.empty(0, np.intp), np.empty(0, np.intp))
        if repeats < len(hashes) // 2:
            kept = pd.Index(hashes).isin(pd.unique(ranked[1:][is_repeat]))
            positions, hashes = np.arange(rows)[positions][kept], hashes[kept]
    return _without_lone_rows(np.arange(rows)[positions], pd.factorize(hashes)[0])


def _cheap_and_varied_first(column: Column) -> tuple[bool, bool]:
    is_slow_to_hash = column.kind not in NUMERIC and column.kind != "factor"
    has_no_fractions = column.values.dtype.kind != "f"
    return is_slow_to_hash, has_no_fractions


def _without_lone_rows(rows: np.ndarray, codes: np.ndarray) -> Twins:
    is_repeated = np.bincount(codes) > 1
    if is_repeated.all():
        return Twins(rows, codes)
    kept = is_repeated[codes]
    new_codes = np.cumsum(is_repeated) - 1
    return Twins(rows[kept], new_codes[codes[kept]])


def are_continuous(columns: Iterable[Column]) -> bool:
    """Whether two different rows of these columns could never be equal."""
    sample = [column.take(slice(_SAMPLE)) if len(column) > _SAMPLE else column for column in columns]
    value_counts = []  # The distinct values of each column that has fractions.
    for column in sample:
        if column.kind != "number":
            continue
        values = column.numbers()
        if not (values > np.floor(values)).any():
            continue
        value_counts.append(len(pd.unique(values)))
        if rules.rows_cannot_coincide(len(values), value_counts.count(len(values))):
            return True  # With no row repeated, which is the common case, two columns settle it.
    if len(value_counts) < 2:
        return False
    distinct_rows = len(pd.unique(row_hashes(sample, len(sample[0]))))
    return rules.rows_cannot_coincide(distinct_rows, value_counts.count(distinct_rows))
