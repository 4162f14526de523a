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
        drawn = np.flatnonzero(strata >= 0)  # A gap counts as a value, but its rows go to the test with no draw.
        sizes = np.bincount(strata[drawn])
        counts = np.maximum(1, np.round(sizes * share)).astype(np.intp)
        is_test = np.ones(rows, bool)
        in_order = drawn[rows_by_class(strata[drawn], len(sizes))]
        is_test[in_order] = ~_smallest(stream.uniforms(len(drawn)), sizes, counts)
        return Draw.of(is_test, stratified=len(sizes) > 1)


def _strata(column: Column) -> np.ndarray | None:
    """The values by first appearance, and -1 for a gap; None if there is one value, or more than half the rows."""
    present = ~column.missing()
    if not present.any():
        return None
    known = column if present.all() else column.take(present)
    count = _distinct_values(known)
    if not present.all():
        count += 1
    if not 1 < count <= len(column) / 2:
        return None
    strata = np.full(len(column), -1)
    strata[present] = pd.factorize(known.exact())[0] if known.kind in NUMERIC else known.groups()[0]
    return strata


def _distinct_values(column: Column) -> int:
    if column.kind not in NUMERIC:
        return column.groups()[1]
    ranked = np.sort(column.exact())  # Counting them so is much faster than numbering a million distinct values.
    return int(np.count_nonzero(ranked[1:] != ranked[:-1])) + 1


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
