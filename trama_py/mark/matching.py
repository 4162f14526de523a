"""What R's fingerprints prove about a set of rows: that they are a split's test rows, or hold them."""

import numpy as np
import pandas as pd

from ..rows.fingerprints import fingerprints
from ..rows.hashes import copies_in, row_hashes, run_lengths
from ..table.frames import Table, columns_of, names_of
from .mark import Split

# With more twins than this, an honest row (imputed, synthetic) may well equal a test row.
_FEW_TWINS = 0.1
_MANY = 5
_SAMPLE = 200


def has_columns(table: Table, split: Split) -> bool:
    """Whether the table can be compared with the split's fingerprints."""
    return bool(split.packed) and split.kinds.keys() <= set(names_of(table))


def prints_under(table: Table, split: Split, rows: slice = slice(None)) -> np.ndarray:
    columns = {name: column.take(rows) for name, column in columns_of(table, split.kinds, split.kinds).items()}
    return fingerprints(columns, len(range(len(table))[rows]))


def all_test_rows(ranked: np.ndarray, split: Split, strict: bool = True) -> bool:
    """Whether the sorted fingerprints are all test rows; if `strict`, beyond what coincidence explains."""
    prints, n_test, n_train = split.rows
    copies = copies_in(ranked, prints)
    if copies.sum() < len(ranked) or (copies > n_test).any():
        return False
    # A sample of the training side can hit the test's counts only if there are very few of them.
    whole_test = (
        np.array_equal(copies, n_test) and (copies > n_train if len(prints) < _MANY else copies != n_train).any()
    )
    return not strict or bool(whole_test) or (split.twin_share < _FEW_TWINS and bool(copies[n_train == 0].any()))


def leaked_prints(ranked: np.ndarray, split: Split, by_counts: bool = True) -> tuple[np.ndarray, bool]:
    """The test fingerprints that the sorted `ranked` seems to have taken from the test, and whether that is sure."""
    prints, n_test, n_train = split.rows
    copies = copies_in(ranked, prints)
    both_sides = len(ranked) >= split.test_size + (split.train_size or 0) and (copies == n_test + n_train).all()
    if (by_counts and both_sides) or all_test_rows(ranked, split):
        return prints[copies > 0], True
    # Imputing replaces a distinct row; a row from the test adds one.
    test_only = prints[(copies > 0) & (n_train == 0)]
    added = split.train_distinct is None or len(run_lengths(ranked)) == split.train_distinct + len(test_only)
    return test_only, added and split.twin_share < _FEW_TWINS


def is_proven(suspects: np.ndarray, sure: bool, table: Table) -> bool:
    """Whether `leaked_prints` amounts to a leak. Rows of continuous measures do not coincide, and twice never."""
    if sure or len(suspects) < 2:
        return sure and len(suspects) > 0
    columns = [column.take(slice(_SAMPLE)) for column in columns_of(table).values()]
    distinct = len(pd.unique(row_hashes(columns, min(len(table), _SAMPLE))))
    numbers = (column.numbers() for column in columns if column.kind == "number")
    return distinct > _MANY and sum(len(pd.unique(v)) == distinct and (v != np.floor(v)).any() for v in numbers) >= 2


def beyond_counts(prints: np.ndarray, split: Split, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R's counts: which rows are known to the mark, and which come after their `allowed` copies."""
    known = pd.Series(allowed, split.rows.prints)
    limit = known[~known.index.duplicated()].reindex(prints).to_numpy()
    return ~np.isnan(limit), pd.Series(prints).groupby(prints, sort=False).cumcount().to_numpy() >= limit
