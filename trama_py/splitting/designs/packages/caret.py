"""caret's `createDataPartition(y, p = p)`."""

import numpy as np

from ....rows.stream import Stream
from ....table.column import Column
from ....table.frames import check_complete
from ....table.kinds import NUMERIC
from ....table.levels import as_classes
from ...prepared import Draw
from ...r_rules import undrawn_by_class
from ..base import strata_names
from .base import Package, in_text_order, quantile_bins


class Caret(Package):
    always_stratifies = True

    def _draw_by(self, column: Column, share: float, stream: Stream) -> Draw:
        if column.kind in NUMERIC:  # caret cannot cut numbers that have gaps.
            check_complete(strata_names(self.recipe)[0], column)
        strata = _strata(column)
        strata = np.where(strata < 0, strata.max() + 1, strata)  # The gaps are the last stratum.
        sizes = np.bincount(strata)
        is_alone = sizes == 1  # Such a row trains, with no draw.
        counts = np.where(is_alone, 0, np.ceil(sizes * share)).astype(np.intp)
        is_test = undrawn_by_class(strata, sizes, counts, stream)
        if is_alone.any():
            is_test[is_alone[strata]] = False
        return Draw.of(is_test, stratified=int(np.count_nonzero(sizes)) > 1)


def _strata(column: Column) -> np.ndarray:
    if column.kind in NUMERIC:
        return quantile_bins(column, min(5, len(column)) - 1)
    if column.kind == "factor":
        codes, levels = as_classes(column)
        every_level_is_used = np.bincount(codes[codes >= 0], minlength=len(levels)).all()
        if every_level_is_used:
            return codes
    return in_text_order(column)
