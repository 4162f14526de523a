"""Where the rows of a fit stand in the held-out unit, when no mark was there to stop it."""

from functools import lru_cache

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..mark.facts import SplitFacts
from ..mark.following import trail_of, unit_columns
from ..mark.matching import in_unit, unit_columns_as_split
from ..mark.trail import Roster
from ..mark.units import Period
from ..rows.hashes import with_labels
from ..table.frames import Table
from .memory import Memory
from .overlap import overlap_of


def walks_forward(memory: Memory, table: Table, split: SplitFacts) -> bool:
    """Whether the model was refitted on rows of the held-out period, all before these and their margin."""
    if not isinstance(split.unit, Period) or not _rows_by_column(memory, split):
        return False
    period = _period_from(table, split.unit)
    return period is not None and not period.reaches(_last_fitted(memory, split)).any()


def rows_in_unit(memory: Memory, table: Table, split: SplitFacts) -> int:
    """How many fitted rows fall in what is held out for `table`, for a model that does not walk forward."""
    return _rows_by_column(memory, split) or _rows_by_label(memory, table, split)


@lru_cache(maxsize=2)  # Predicting row by row asks the same question each time.
def _rows_by_column(memory: Memory, split: SplitFacts) -> int:
    return 0 if memory.unmarked is None else int(in_unit(memory.unmarked, split).sum())


def _rows_by_label(memory: Memory, table: Table, split: SplitFacts) -> int:
    """With no time column to go by, the fitted rows that are the side's own still have their instants there."""
    if memory.unmarked is None or not isinstance(split.unit, Period) or not (trail := trail_of(table)):
        return 0
    instants = _instants_fitted(memory, trail.found().roster, split.unit)
    period = _period_from(table, split.unit) if len(instants) else None
    return int(period.reaches(instants).sum()) if period else 0


@lru_cache(maxsize=2)
def _instants_fitted(memory: Memory, roster: Roster, period: Period) -> np.ndarray:
    if memory.unmarked is None or roster.table is None or tuple(roster.columns) != period.names:
        return np.empty(0)
    is_shared = pd.Index(_label_hashes(roster.table)).isin(_label_hashes(memory.unmarked))
    overlap = overlap_of(memory, roster.table[is_shared])
    if overlap and rules.labels_name_the_same_rows(overlap.by_label.sum(), is_shared.sum(), memory.repeated):
        return period.places(roster.columns)[is_shared]
    return np.empty(0)


def _label_hashes(table: Table) -> np.ndarray:
    return with_labels(np.zeros(len(table), np.uint64), table.index)


@lru_cache(maxsize=2)
def _last_fitted(memory: Memory, split: SplitFacts) -> np.ndarray:
    assert memory.unmarked is not None and split.unit
    return split.unit.condensed(split.unit.places(unit_columns_as_split(memory.unmarked, split)))


def _period_from(table: Table, period: Period) -> Period | None:
    """The period that starts at the table's first instant; None if that is not known."""
    columns = unit_columns(table)
    if not columns or pd.isna(period.places(columns)).all():
        return None
    return period.starting_with(columns)
