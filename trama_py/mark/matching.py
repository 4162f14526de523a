"""What R's fingerprints prove about a set of rows: that they are a split's test rows, or hold them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..rows.duplicates import are_continuous
from ..rows.fingerprints import fingerprints
from ..rows.hashes import copies_in, run_lengths
from ..table.frames import Table, columns_of, names_of
from .facts import SplitFacts


def has_columns(table: Table, split: SplitFacts) -> bool:
    """Whether the table can be compared with the split's fingerprints."""
    return bool(split.packed) and split.kinds.keys() <= set(names_of(table))


def prints_under(table: Table, split: SplitFacts, rows: slice = slice(None)) -> np.ndarray:
    columns = {name: column.take(rows) for name, column in columns_of(table, split.kinds, split.kinds).items()}
    return fingerprints(columns, len(range(len(table))[rows]))


def all_test_rows(ranked: np.ndarray, split: SplitFacts, strict: bool = True) -> bool:
    """Whether the sorted fingerprints are all test rows; if `strict`, beyond what coincidence explains."""
    prints, n_test, n_train = split.rows
    copies = copies_in(ranked, prints)
    if copies.sum() < len(ranked) or (copies > n_test).any():
        return False
    rare = rules.twins_are_rare(split.twin_share) and bool(copies[n_train == 0].any())
    return not strict or rare or rules.is_the_whole_test(copies, n_test, n_train)


def leaked_prints(ranked: np.ndarray, split: SplitFacts, by_counts: bool = True) -> tuple[np.ndarray, bool]:
    """The test fingerprints that the sorted `ranked` seems to have taken from the test, and whether that is sure."""
    prints, n_test, n_train = split.rows
    copies = copies_in(ranked, prints)
    both_sides = len(ranked) >= split.test_size + (split.train_size or 0) and (copies == n_test + n_train).all()
    if (by_counts and both_sides) or all_test_rows(ranked, split):
        return prints[copies > 0], True
    # Imputing replaces a distinct row; a row from the test adds one.
    test_only = prints[(copies > 0) & (n_train == 0)]
    added = split.train_distinct is None or len(run_lengths(ranked)) == split.train_distinct + len(test_only)
    return test_only, added and rules.twins_are_rare(split.twin_share)


def is_proven(suspects: np.ndarray, sure: bool, table: Table) -> bool:
    """Whether `leaked_prints` amounts to a leak."""
    return len(suspects) > 0 and (sure or are_continuous(columns_of(table).values()))


def beyond_counts(prints: np.ndarray, split: SplitFacts, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R's counts: which rows are known to the mark, and which come after their `allowed` copies."""
    known = pd.Series(allowed, split.rows.prints)
    limit = known[~known.index.duplicated()].reindex(prints).to_numpy()
    return ~np.isnan(limit), pd.Series(prints).groupby(prints, sort=False).cumcount().to_numpy() >= limit


def with_index_as_columns(table: Table, names: Iterable[str]) -> Table:
    """The table, with any of the named columns that `set_index` took from it."""
    moved = [name for name in names if name in table.index.names and name not in names_of(table)]
    return pd.DataFrame(table).reset_index(moved) if moved else table


def in_unit(table: Table, split: SplitFacts, rows: np.ndarray | None = None) -> np.ndarray:
    """Which rows fall in what the split holds out: among `rows`, or else among all, if the columns are intact."""
    unit, found = split.unit, np.zeros(len(table), bool)
    if unit and set(unit.names) <= set(names_of(table := with_index_as_columns(table, unit.names))):
        columns = columns_of(table, unit.names, split.kinds)
        if rows is not None:
            found[rows] = unit.covers({name: column.take(rows) for name, column in columns.items()})
        elif unit.is_intact(columns):
            return unit.covers(columns)
    return found
