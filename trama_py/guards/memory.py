"""What a model remembers of the rows that it was fitted on, and whether a table has been seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..mark.mark import Mark, Split, decode, encode
from ..parallel import run_all
from ..rows.fingerprints import fingerprints
from ..rows.hashes import cell_hashes, copies_in, row_hashes, run_lengths, with_labels
from ..table.frames import Columns, Table, columns_of, names_of

# Rows count as seen when coincidence would explain them less often than this.
_IMPROBABLE = math.log(1e-9)


@dataclass(frozen=True, eq=False, repr=False)
class Memory:
    """Up to three sorted arrays of 8 bytes a row, and the mark of the fitted table without its fingerprints."""

    rows: int
    numbered: bool  # Whether the labels ran from 0 with no gap, which says nothing of where the rows came from.
    stored_mark: str
    kinds: dict[str, str]  # Of the predictors.
    keys: np.ndarray  # Over the predictors.
    labelled_hashes: np.ndarray  # Over the predictors and the index label.
    print_names: list[str]
    prints: np.ndarray  # R's fingerprints over `print_names`.

    @classmethod
    def of(cls, predictors: Columns, index: pd.Index, mark: Mark | None, printed: Columns) -> "Memory":
        ordered = dict(sorted(predictors.items()))
        labels = index if ordered else index[:0]
        keys = row_hashes(ordered.values(), len(labels))
        jobs = [lambda: np.sort(keys), lambda: np.sort(with_labels(keys, labels))]
        ranked, labelled = run_all(jobs, len(keys) * len(ordered))
        prints = np.sort(fingerprints(printed, len(index) if printed else 0))
        kinds = {name: column.kind for name, column in ordered.items()}
        return cls(
            len(index),
            _is_numbered(index),
            encode(mark and mark.without_rows()),
            kinds,
            ranked,
            labelled,
            sorted(printed),
            prints,
        )

    @classmethod
    def of_batches(cls, batches: Sequence["Memory"]) -> "Memory":
        """One memory of the fits that built on each other."""
        marks = [batch.mark for batch in batches]
        mark = next(filter(None, marks), None)
        if mark and len(set(marks)) > 1:
            others = set().union(*(other.keys for other in marks if other)) - {split.key for split in mark.splits}
            mark = replace(mark, mixed=True, joined=tuple(sorted(others)))
        kinds = next((batch.kinds for batch in batches if batch.kinds), {})
        names = next((batch.print_names for batch in batches if batch.print_names), [])
        keyed = [batch for batch in batches if batch.kinds == kinds]
        keys, labelled, prints = (
            np.sort(np.concatenate(arrays))
            for arrays in (
                [batch.keys for batch in keyed],
                [batch.labelled_hashes for batch in keyed],
                [batch.prints for batch in batches if batch.print_names == names],
            )
        )
        return cls(
            sum(batch.rows for batch in batches),
            any(batch.numbered for batch in batches),
            encode(mark),
            kinds,
            keys,
            labelled,
            names,
            prints,
        )

    @property
    def mark(self) -> Mark | None:
        return decode(self.stored_mark) if self.stored_mark else None

    @cached_property
    def repeats(self) -> tuple[float, bool]:
        """The share of rows with a twin, and whether labels tell twins apart."""
        return _repeated_share(self.keys), _all_distinct(self.labelled_hashes)

    def meet(self, table: Any) -> "Overlap | None":
        """What the table has in common with the fitted rows; None if it lacks the predictors."""
        if not (isinstance(table, Table) and self.kinds and self.kinds.keys() <= set(names_of(table))):
            return None
        return Overlap(self, columns_of(table, self.kinds, self.kinds), table.index)


class Overlap:
    """The rows of one table that a memory holds."""

    def __init__(self, memory: Memory, columns: Columns, index: pd.Index) -> None:
        self._memory, self._columns, self._index = memory, columns, index
        self._keys = row_hashes(columns.values(), len(index))
        self._copies = copies_in(memory.keys, self._keys)
        self.by_value = self._copies > 0

    @cached_property
    def _labelled_hashes(self) -> np.ndarray:
        return with_labels(self._keys, self._index)

    @cached_property
    def by_label(self) -> np.ndarray:
        """Rows that match by index label and value."""
        return copies_in(self._memory.labelled_hashes, self._labelled_hashes) > 0

    def holds_every_fitted_row(self) -> bool:
        return bool(copies_in(np.sort(self._labelled_hashes), self._memory.labelled_hashes).all())

    def seen(self, split: Split | None = None) -> bool:
        """Whether far more rows match than repeats explain. The table's `split` knows of more repeats."""
        if not self.by_value.any():
            return False
        ranked = np.sort(self._keys)
        repeated = _repeated_share(ranked)
        fitted_repeated, labels_identify = self._memory.repeats
        fitted, rows = len(self._memory.keys), len(ranked)
        if labels_identify and self._seen_by_label(ranked, split):
            return True
        twin_share = split.twin_share if split else 0
        chance = 1 / fitted + 2 * max(fitted_repeated, repeated * max(1, fitted / rows), twin_share)
        hits, trials = len(pd.unique(self._keys[self.by_value])), len(run_lengths(ranked))
        return _improbable(hits, trials, chance) and _improbable(hits, trials, chance + 2 * self._crowding())

    def _seen_by_label(self, ranked: np.ndarray, split: Split | None) -> bool:
        hits, rows = int(self.by_label.sum()), len(self._index)
        if not hits or not _all_distinct(np.sort(self._labelled_hashes)):
            return False
        as_split = split is not None and rows == split.test_size and not _is_numbered(self._index)
        if split and as_split and self._memory.rows == split.train_size and not self._memory.numbered:
            return hits > max(2, rows / 4)  # Neither was filtered or renumbered, so honest sides share no label.
        # A label meets the same values by chance as often as those values are common.
        chances = np.maximum(self._copies / len(self._memory.keys), copies_in(ranked, self._keys) / rows)
        unlikely = np.log(chances).sum() < _IMPROBABLE if hits == rows else _improbable(hits, rows, chances.mean())
        if not unlikely:
            return False
        # A side that was renumbered lines up with the other by itself where the data is sorted or periodic.
        spread_out = as_split or self._index.dtype.kind not in "iu" or self._index.max() >= 2 * rows
        if spread_out and not self._memory.numbered:
            return True
        return hits == rows and (rows == len(self._memory.keys) or not _is_numbered(self._index))

    def may_be_twins(self) -> bool:
        """Whether dropping duplicates on each side could explain the rows in common, which have other labels."""
        memory, hits = self._memory, self.by_value.sum()
        if (
            memory.numbered
            or self.by_label.sum() >= hits / 2
            or (memory.mark and memory.rows == memory.mark.split.train_size)
        ):
            return False  # No row was dropped from the fitted table, or these are the very same rows.
        return not _is_numbered(self._index) or hits < min(memory.rows, len(self._index)) / 2

    def _crowding(self) -> float:
        """The share of a few-valued table's possible rows that were fitted; dropping duplicates hides it."""
        levels = [len(pd.unique(cell_hashes(column))) for column in self._columns.values()]
        if max(levels) > len(self._index) / 2:
            return 0
        return len(self._memory.keys) / math.prod(levels)


def _repeated_share(ranked: np.ndarray) -> float:
    copies = run_lengths(ranked)
    return copies[copies > 1].sum() / len(ranked)


def _is_numbered(index: pd.Index) -> bool:
    return index.dtype.kind in "iu" and (index.min(), index.max()) == (0, len(index) - 1)


def _all_distinct(ranked: np.ndarray) -> bool:
    return not (ranked[1:] == ranked[:-1]).any()


def _improbable(hits: int, trials: int, chance: float) -> bool:
    """Whether the binomial tail from `hits` up is negligible. A geometric series bounds it from above."""
    if hits <= trials * chance:
        return False
    ways = math.lgamma(trials + 1) - math.lgamma(hits + 1) - math.lgamma(trials - hits + 1)
    first_term = ways + hits * math.log(chance) + (trials - hits) * math.log1p(-chance)
    ratio = (trials - hits) * chance / ((hits + 1) * (1 - chance))
    return first_term - math.log1p(-ratio) < _IMPROBABLE
