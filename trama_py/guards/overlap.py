"""The rows of one table that a model has seen, and whether coincidence explains them."""

import math
from functools import cached_property

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..mark.facts import SplitFacts
from ..mark.mark import Mark
from ..rows.hashes import cell_hashes, copies_in, repeated_share, row_hashes, run_lengths, with_labels
from ..table.frames import Columns, Table, columns_of, names_of
from .memory import Memory, is_numbered


def overlap_of(memory: Memory | None, table: object) -> "Overlap | None":
    """What the table has in common with the fitted rows; None if it lacks the predictors."""
    if not (memory and isinstance(table, Table) and memory.kinds and memory.kinds.keys() <= set(names_of(table))):
        return None
    return Overlap(memory, columns_of(table, memory.kinds, memory.kinds), table.index)


class Overlap:
    def __init__(self, memory: Memory, columns: Columns, index: pd.Index) -> None:
        self._memory, self._columns, self._index = memory, columns, index
        self._hashes = row_hashes(columns.values(), len(index))
        self._copies = copies_in(memory.hashes, self._hashes)
        self.by_value = self._copies > 0

    @cached_property
    def _ranked(self) -> np.ndarray:
        return np.sort(self._hashes)

    @cached_property
    def _repeated(self) -> float:
        return repeated_share(self._ranked)

    @cached_property
    def _distinct_hits(self) -> int:
        return len(pd.unique(self._hashes[self.by_value]))

    @cached_property
    def _labelled_hashes(self) -> np.ndarray:
        return with_labels(self._hashes, self._index)

    @cached_property
    def by_label(self) -> np.ndarray:
        """Rows that match by index label and value."""
        return copies_in(self._memory.labelled_hashes, self._labelled_hashes) > 0

    def holds_every_fitted_row(self) -> bool:
        fitted = self._memory.labelled_hashes
        if len(fitted) and fitted[0] not in self._labelled_hashes:  # One row settles nearly every fold.
            return False
        return bool(copies_in(np.sort(self._labelled_hashes), fitted).all())

    def holds_every_fitted_value(self) -> bool:
        return bool(copies_in(self._ranked, self._memory.hashes).all())

    def seen(self, split: SplitFacts | None = None) -> bool:
        """Whether far more rows match than repeats explain. The table's `split` knows of more repeats."""
        if not self.by_value.any():
            return False
        if self._seen_by_label(split):
            return True
        fitted, rows = len(self._memory.hashes), len(self._hashes)
        own_repeats = self._repeated * max(1, fitted / rows)  # A small table shows fewer repeats than a large one.
        repeated = max(self._memory.repeated, own_repeats, split.twin_share if split else 0)
        hits, trials = self._distinct_hits, len(run_lengths(self._ranked))
        if split and hits == trials:
            repeats = max(self._repeated, split.twin_share)
            if rules.fitted_the_test_alone(hits, len(run_lengths(self._memory.hashes)), repeats):
                return True
        return rules.improbable(hits, trials, rules.chance_of_a_twin(fitted, repeated, self._crowding()))

    def _seen_by_label(self, split: SplitFacts | None) -> bool:
        memory, hits, rows = self._memory, int(self.by_label.sum()), len(self._index)
        if not hits or not memory.labels_tell_twins_apart or repeated_share(np.sort(self._labelled_hashes)):
            return False
        is_renumbered = is_numbered(self._index)
        is_whole_test = split is not None and rows == split.test_size and not is_renumbered
        is_whole_training = split is not None and memory.rows == split.train_size and not memory.numbered
        if is_whole_test and is_whole_training and rules.whole_sides_share_labels(hits, rows):
            return True
        all_match = hits == rows
        if not rules.improbable(hits, rows, self._chance_of_a_label(all_match)):
            return False
        kept_its_labels = is_whole_test or self._index.dtype.kind not in "iu"
        if kept_its_labels and not memory.numbered:
            return True
        # A side that was renumbered lines up with the other by itself where the data is sorted or periodic.
        return all_match and (rows == len(memory.hashes) or not is_renumbered)

    def _chance_of_a_label(self, all_match: bool) -> float:
        """A label meets the same values by chance as often as those values are common, in either table."""
        among_fitted = self._copies / len(self._memory.hashes)
        chances = np.maximum(among_fitted, copies_in(self._ranked, self._hashes) / len(self._index))
        return np.exp(np.log(chances).mean()) if all_match else chances.mean()

    def holds_sure_rows(self, mark: Mark | None) -> bool:
        """Whether rows of continuous measures match, however few, that the twins of the split do not explain."""
        memory, hits = self._memory, self._distinct_hits
        twins_of_split = mark.split.twins if mark else memory.twins
        if not memory.continuous or hits <= twins_of_split:
            return False
        if self._shares_labels():
            return True
        if not _could_have_exchanged_rows(memory.mark, mark):
            return False  # They were near copies all along, such as one case under two ids.
        has_own_repeats = self._repeated and not (mark and mark.grown)
        if memory.repeated and has_own_repeats:
            return False
        if _was_multiplied(memory, mark):
            return True
        return not rules.repeats_are_the_tables_own(hits, len(self._hashes), memory.rows, memory.repeated)

    def seen_unmarked(self) -> bool:
        """`seen`, for a table whose split is not known."""
        if not self.by_value.any():
            return False
        return self.holds_sure_rows(None) or (self.seen() and not self._may_be_twins())

    def is_mostly_new(self) -> bool:
        return self.by_label.sum() < rules.MAJORITY * len(self._index) and not self.seen()

    def _shares_labels(self) -> bool:
        """Whether every match has its label too, which renumbering would seldom do and two honest sides never."""
        hits = self.by_value
        renumbered = self._memory.numbered and is_numbered(self._index)
        return not renumbered and bool(self.by_label[hits].all())

    def _may_be_twins(self) -> bool:
        """Whether dropping duplicates on each side could explain the rows in common."""
        memory = self._memory
        if memory.numbered or (memory.mark and memory.rows == memory.mark.side_size):
            return False  # No row was dropped from the fitted table.
        hits, rows = int(self.by_value.sum()), min(memory.rows, len(self._index))
        return rules.may_be_deduplicated_twins(hits, int(self.by_label.sum()), rows, is_numbered(self._index))

    def _crowding(self) -> float:
        """The share of a few-valued table's possible rows that were fitted."""
        counts = [len(pd.unique(cell_hashes(column))) for column in self._columns.values()]
        if not rules.is_few_valued(max(counts), len(self._index)):
            return 0
        return len(self._memory.hashes) / math.prod(counts)


def _was_multiplied(memory: Memory, scored: Mark | None) -> bool:
    """A fitted table with no mark shows it only by having more rows than the training side."""
    if memory.mark:
        return memory.has_grown
    train_size = scored.split.train_size if scored else None
    return memory.rows > train_size if train_size else False


def _could_have_exchanged_rows(fitted: Mark | None, scored: Mark | None) -> bool:
    """With no mark on the scored table, only a fit that took rows from outside is under suspicion."""
    if scored is None:
        return fitted is not None and fitted.mixed
    return fitted is None or not (fitted.pristine and scored.pristine)
