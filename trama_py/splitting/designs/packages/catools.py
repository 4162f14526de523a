"""caTools' `sample.split(y, p)`."""

import numpy as np
import pandas as pd

from ....rows.stream import Stream
from ....table.column import Column
from ....table.kinds import NUMERIC
from ...prepared import Draw
from ...r_rules import rows_by_class
from .base import Package

_NUDGE = 2**-23  # With it, 100 rows at 0.29 give 29.


class CaTools(Package):
    always_stratifies = True

    def _draw_by(self, column: Column, share: float, stream: Stream) -> Draw:
        rows = len(column)
        strata = _strata(column)
        if strata is None:
            count = max(1, int(rows * share + _NUDGE))
            return Draw.of(~_smallest(stream.uniforms(rows), np.array([rows]), np.array([count])))
        sizes = np.bincount(strata)
        counts = np.maximum(1, np.round(sizes * share)).astype(np.intp)
        is_test = np.empty(rows, bool)
        is_test[rows_by_class(strata, len(sizes))] = ~_smallest(stream.uniforms(rows), sizes, counts)
        return Draw.of(is_test)


def _strata(column: Column) -> np.ndarray | None:
    """The distinct values by first appearance; None if there is one, or if they are more than half the rows."""
    if column.kind not in NUMERIC:
        codes, count = column.groups()
        return codes if 1 < count <= len(column) / 2 else None
    values = column.exact()
    ranked = np.sort(values)  # Counting them so is much faster than numbering a million distinct values.
    count = int(np.count_nonzero(ranked[1:] != ranked[:-1])) + 1
    return pd.factorize(values)[0] if 1 < count <= len(column) / 2 else None


def _smallest(uniforms: np.ndarray, sizes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A mask of each stratum's `count` smallest numbers, the strata laid end to end. Of equal numbers, the first."""
    # A uniform has 32 bits. With its stratum in the bits above, one sort ranks every stratum.
    keys = np.repeat(np.arange(len(sizes)) << 32, sizes) | (uniforms * 2**32).astype(np.int64)
    ranked = np.sort(keys)
    ends = np.cumsum(sizes) - sizes + counts
    largest_chosen = ranked[ends - 1]
    chosen = keys <= np.repeat(largest_chosen, sizes)
    surplus = np.searchsorted(ranked, largest_chosen, "right") - ends
    for stratum in np.flatnonzero(surplus):
        tied = np.flatnonzero(keys == largest_chosen[stratum])
        chosen[tied[-surplus[stratum] :]] = False
    return chosen
