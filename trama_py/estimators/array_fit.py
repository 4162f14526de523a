"""A fit on an array whose rows are known, and the tables that stand for such arrays before the guards."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..guards.memory import Memory
from ..guards.parts import refuse_part
from ..mark.access import marked
from ..mark.arrays import ArrayRows, known_rows
from ..mark.carrier import origem
from ..mark.following import set_trail
from ..table.frames import Table, columns_of
from .tables import row_count


class ArrayFit(NamedTuple):
    rows: ArrayRows
    memory: Memory

    @classmethod
    def of(cls, X: object) -> Self | None:
        rows = known_rows(X)
        if rows is None:
            return None
        table = _table_of(rows)
        return cls(rows, Memory.of(columns_of(table), table.index, origem(table), table))

    def check_rest(self, X: object, allow_training: bool) -> None:
        """In time, even rows that look alike can prove a leak: a fit before all the rest has the earliest values."""
        source, fitted = self.rows.source, len(self.rows.positions)
        left_out, mark = source.shape[0] - fitted, source.mark
        if not (mark and source.trail) or row_count(X) != left_out or source.trail.allows_a_fold_of(left_out):
            return
        if not rules.size_tells_a_fold(left_out, fitted, {fitted, *(split.test_size for split in mark.splits)}):
            return
        in_time = source.hashes_in_time
        if in_time is None or int(in_time[:fitted].sum()) == self.rows.digest():
            return
        scored = known_rows(X, self.rows)
        if scored and scored.digest() == self.rows.rest().digest():
            refuse_part(mark, left_out, allow_training)


def stand_in(X: object, fit: ArrayFit | None = None) -> Table | None:
    """X if it is a table. For an array whose rows are known, a table with their mark and their trail."""
    if isinstance(X, Table):
        return X
    rows = known_rows(X, fit.rows if fit else None)
    return None if rows is None else _table_of(rows)


def _table_of(rows: ArrayRows) -> pd.DataFrame:
    """Its one column tells the rows' values apart, by as many bits of their hash as a double holds."""
    table = pd.DataFrame({"row": rows.source.hashes[rows.positions] >> np.uint64(11)}, rows.positions)
    table.attrs = rows.source.attrs
    trail = rows.trail()
    carrier = marked(table, origem(table) if trail else None)
    set_trail(carrier, trail)
    return carrier
