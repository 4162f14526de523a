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
    ordered = sorted(columns, key=lambda c: (c.kind not in NUMERIC and c.kind != "factor", c.values.dtype.kind != "f"))
    positions: np.ndarray | slice = slice(None)
    hashes, done = np.ones(rows, np.uint64), 0
    while done < len(ordered):
        for column in ordered[done : 4 * done + 1]:
            mix(hashes, cell_hashes(column.take(positions)))
        done = 4 * done + 1
        ranked = np.sort(hashes)
        repeats = np.count_nonzero(again := ranked[1:] == ranked[:-1])
        if not repeats:
            return Twins(np.empty(0, np.intp), np.empty(0, np.intp))
        if repeats < len(hashes) // 2:
            kept = pd.Index(hashes).isin(pd.unique(ranked[1:][again]))
            positions, hashes = np.arange(rows)[positions][kept], hashes[kept]
    found = Twins(np.arange(rows)[positions], pd.factorize(hashes)[0])
    if (copies := np.bincount(found.codes)).min(initial=2) > 1:
        return found
    kept = copies[found.codes] > 1
    return Twins(found.rows[kept], (np.cumsum(copies > 1) - 1)[found.codes[kept]])


def are_continuous(columns: Iterable[Column]) -> bool:
    """Whether two different rows of these columns could never be equal."""
    sample = [column.take(slice(_SAMPLE)) if len(column) > _SAMPLE else column for column in columns]
    numbers = (column.numbers() for column in sample if column.kind == "number")
    counts = []
    for values in (values for values in numbers if (values > np.floor(values)).any()):
        counts.append(len(pd.unique(values)))
        if rules.rows_cannot_coincide(len(values), counts.count(len(values))):
            return True  # With no row repeated, which is the common case, two columns settle it.
    distinct = len(pd.unique(row_hashes(sample, len(sample[0])))) if len(counts) > 1 else 0
    return rules.rows_cannot_coincide(distinct, counts.count(distinct))
