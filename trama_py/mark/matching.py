"""What R's fingerprints prove about a set of rows: that they are a split's test rows, or hold them."""

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..rows.duplicates import are_continuous
from ..rows.fingerprints import fingerprints
from ..rows.hashes import copies_in, run_lengths
from ..table.column import Column
from ..table.frames import Columns, Table, columns_of, names_of
from .facts import SplitFacts
from .trail import unit_arrays


def has_columns(table: Table, split: SplitFacts) -> bool:
    """Whether the table can be compared with the split's fingerprints."""
    return bool(split.packed) and split.kinds.keys() <= set(names_of(table))


def prints_under(table: Table, split: SplitFacts, rows: slice = slice(None)) -> np.ndarray:
    columns = {name: column.take(rows) for name, column in columns_of(table, split.kinds, split.kinds).items()}
    return fingerprints(columns, len(table.index[rows]))


def all_test_rows(ranked: np.ndarray, split: SplitFacts, strict: bool = True) -> bool:
    """Whether the sorted fingerprints are all test rows; if `strict`, beyond what coincidence explains."""
    prints, n_test, n_train = split.rows
    copies = copies_in(ranked, prints)
    if copies.sum() < len(ranked) or (copies > n_test).any():
        return False
    if not strict:
        return True
    has_rows_of_the_test_alone = bool(copies[n_train == 0].any())
    if rules.twins_are_rare(split.twin_share) and has_rows_of_the_test_alone:
        return True
    return rules.is_the_whole_test(copies, n_test, n_train)


def leaked_prints(ranked: np.ndarray, split: SplitFacts, by_counts: bool = True) -> tuple[np.ndarray, bool]:
    """The test fingerprints that the sorted `ranked` seems to have taken from the test, and whether that is sure."""
    prints, n_test, n_train = split.rows
    copies = copies_in(ranked, prints)
    is_long_enough = len(ranked) >= split.test_size + (split.train_size or 0)
    holds_both_sides = by_counts and is_long_enough and (copies == n_test + n_train).all()
    if holds_both_sides or all_test_rows(ranked, split):
        return prints[copies > 0], True
    test_only = prints[(copies > 0) & (n_train == 0)]
    # An imputed row that equals a test row replaces a distinct row. A row from the test adds one.
    were_added = split.train_distinct is None or len(run_lengths(ranked)) == split.train_distinct + len(test_only)
    return test_only, were_added and rules.twins_are_rare(split.twin_share)


def is_proven(suspects: np.ndarray, sure: bool, table: Table) -> bool:
    """Whether `leaked_prints` amounts to a leak."""
    return len(suspects) > 0 and (sure or are_continuous(columns_of(table).values()))


def beyond_counts(prints: np.ndarray, split: SplitFacts, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R's counts: which rows are known to the mark, and which come after their `allowed` copies."""
    limits = pd.Series(allowed, split.rows.prints)
    limit = limits[~limits.index.duplicated()].reindex(prints).to_numpy()
    earlier_copies = pd.Series(prints).groupby(prints, sort=False).cumcount().to_numpy()
    return ~np.isnan(limit), earlier_copies >= limit


def unit_columns_as_split(table: Table, split: SplitFacts) -> Columns:
    """The table's own columns of the split's unit, in the split's kinds. Empty if it lacks any."""
    arrays = unit_arrays(table, split.unit.names) if split.unit else {}
    return {name: Column(values, split.kinds.get(name)) for name, values in arrays.items()}


def in_unit(table: Table, split: SplitFacts, rows: np.ndarray | None = None) -> np.ndarray:
    """Which rows fall in what the split holds out: among `rows`, or else among all, if the columns are intact."""
    unit, columns, found = split.unit, unit_columns_as_split(table, split), np.zeros(len(table), bool)
    if not (unit and columns):
        return found
    if rows is None:
        return unit.covers(columns) if unit.is_intact(columns) else found
    found[rows] = unit.covers({name: column.take(rows) for name, column in columns.items()})
    return found
