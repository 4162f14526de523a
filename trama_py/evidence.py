"""What R's fingerprints prove about a set of rows: that they are a split's test rows, or hold them."""

import numpy as np
import pandas as pd

from .fingerprints import fingerprints
from .keys import copies_in, run_lengths
from .mark import Split
from .tables import columns_of, names_of

Table = pd.DataFrame | pd.Series

# With more twins than this, an honest row (imputed, synthetic) may well equal a test row.
_FEW_TWINS = 0.1


def has_columns(table: Table, split: Split) -> bool:
    """Whether the table can be compared with the split's fingerprints."""
    names = names_of(table) if isinstance(table, pd.DataFrame) else [str(table.name)]
    return bool(split.packed) and split.kinds.keys() <= set(names)


def prints_under(table: Table, split: Split, rows: slice = slice(None)) -> np.ndarray:
    columns = {
        name: column.take(rows) for name, column in columns_of(table, split.kinds, split.kinds).items()
    }
    return fingerprints(columns, len(range(len(table))[rows]))


def all_test_rows(ranked: np.ndarray, split: Split, strict: bool = True) -> bool:
    """Whether the sorted fingerprints are all test rows; if `strict`, beyond what coincidence explains."""
    prints, n_test, n_train = split.rows
    copies = copies_in(ranked, prints)
    if copies.sum() < len(ranked) or (copies > n_test).any():
        return False
    whole_test = np.array_equal(copies, n_test) and (copies > n_train).any()
    return not strict or whole_test or (split.twin_share < _FEW_TWINS and bool(copies[n_train == 0].any()))


def leaked_prints(ranked: np.ndarray, split: Split, by_counts: bool = True) -> np.ndarray:
    """The test fingerprints that the sorted `ranked` provably took from the test side."""
    prints, n_test, n_train = split.rows
    copies = copies_in(ranked, prints)
    both_sides = (
        len(ranked) >= split.test_size + (split.train_size or 0) and (copies == n_test + n_train).all()
    )
    if (by_counts and both_sides) or all_test_rows(ranked, split):
        return prints[copies > 0]
    # Imputing replaces a distinct row; a row from the test adds one.
    test_only = prints[(copies > 0) & (n_train == 0)]
    added = split.train_distinct is None or len(run_lengths(ranked)) == split.train_distinct + len(test_only)
    return test_only if added and split.twin_share < _FEW_TWINS else prints[:0]


def beyond_counts(prints: np.ndarray, split: Split, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R's counts: which rows are known to the mark, and which come after their `allowed` copies."""
    known = pd.Series(allowed, split.rows.prints)
    limit = known[~known.index.duplicated()].reindex(prints).to_numpy()
    return ~np.isnan(limit), pd.Series(prints).groupby(prints, sort=False).cumcount().to_numpy() >= limit
