"""What a model remembers of the rows that it was fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..mark.access import typed_columns
from ..mark.following import trail_of
from ..mark.mark import Mark
from ..mark.stored import decode, encode
from ..rows.duplicates import are_continuous
from ..rows.fingerprints import fingerprints
from ..rows.hashes import repeated_share, row_hashes, with_labels
from ..table.frames import PANDAS_3, Columns, Table, names_of
from .fitted_part import FittedPart


@dataclass(eq=False, repr=False)
class Memory:
    """Sorted arrays of 8 bytes a row, and the mark of the fitted table without its fingerprints."""

    rows: int
    numbered: bool  # Whether the labels ran from 0 with no gap, which says nothing of where the rows came from.
    mark: Mark | None
    twins: int  # Of that mark's split.
    kinds: dict[str, str]  # Of the predictors.
    continuous: bool
    hashes: np.ndarray  # Over the predictors.
    labelled_hashes: np.ndarray  # Over the predictors and the index label.
    print_names: list[str]
    # For each batch, R's fingerprints or, until someone asks for those, the tables that they are of.
    printed: list[np.ndarray | Sequence[Table]]
    stopped: tuple["Memory", ...] = ()  # The tables that decided when its training stopped.
    unmarked: Table | None = None  # A fitted table with no mark, whose rows a test's unit may yet be found to hold.
    part: FittedPart | None = None  # If it was fitted on part of a side, and so may be asked about another.

    @classmethod
    def of(cls, predictors: Columns, index: pd.Index, mark: Mark | None, *whole: Table) -> "Memory":
        """`whole` has all the columns of the fitted rows, in one table or in several side by side."""
        ordered = dict(sorted(predictors.items()))
        labels = index if ordered else index[:0]
        hashes = row_hashes(ordered.values(), len(labels))
        names = {name for table in whole for name in names_of(table)}
        has_the_splits_columns = mark is not None and names >= set(mark.colunas)
        tables = [table.copy(deep=not PANDAS_3) for table in whole]
        return cls(
            rows=len(index),
            numbered=is_numbered(index),
            mark=mark.without_rows() if mark else None,
            twins=mark.split.twins if mark else 0,
            kinds={name: column.kind for name, column in ordered.items()},
            continuous=are_continuous(ordered.values()),
            hashes=np.sort(hashes),
            labelled_hashes=np.sort(with_labels(hashes, labels)),
            print_names=mark.colunas if mark and has_the_splits_columns else sorted(names),
            printed=[tables],
            unmarked=tables[0] if tables and not mark else None,
            part=_part_of(mark, whole),
        )

    @classmethod
    def of_batches(cls, batches: Sequence["Memory"]) -> "Memory":
        """One memory of the fits that built on each other. The first that had columns says which ones count."""
        kinds = next((batch.kinds for batch in batches if batch.kinds), {})
        names = next((batch.print_names for batch in batches if batch.print_names), [])
        alike = [batch for batch in batches if batch.kinds == kinds]
        return cls(
            rows=sum(batch.rows for batch in batches),
            numbered=any(batch.numbered for batch in batches),
            mark=_joint_mark([batch.mark for batch in batches]),
            twins=max(batch.twins for batch in batches),
            kinds=kinds,
            continuous=all(batch.continuous for batch in alike),
            hashes=np.sort(np.concatenate([batch.hashes for batch in alike])),
            labelled_hashes=np.sort(np.concatenate([batch.labelled_hashes for batch in alike])),
            print_names=names,
            printed=[part for batch in batches if batch.print_names == names for part in batch.printed],
            stopped=tuple(stopped for batch in batches for stopped in batch.stopped),
            part=FittedPart.of_batches([batch.part for batch in batches]),
        )

    def stopped_on(self, *others: "Memory") -> "Memory":
        return replace(self, stopped=(*self.stopped, *others))

    def without_tables(self) -> "Memory":
        part = self.part.condensed(self.mark.unit) if self.part and self.mark else None
        return replace(self, printed=[self.prints], unmarked=None, part=part)

    @property
    def prints(self) -> np.ndarray:
        """R's fingerprints over `print_names`, sorted. They cost ten times the hashes, and few calls need them."""
        if len(self.printed) > 1 or not isinstance(self.printed[0], np.ndarray):
            self.printed = [np.sort(np.concatenate([self._prints_of(part) for part in self.printed]))]
        return np.asarray(self.printed[0])

    @property
    def is_pristine(self) -> bool:
        """Whether it was fitted on a side that had only lost rows."""
        return self.mark is not None and self.mark.pristine

    @property
    def has_grown(self) -> bool:
        return self.mark is not None and self.mark.grown

    @cached_property
    def repeated(self) -> float:
        """The share of rows with a twin."""
        return repeated_share(self.hashes)

    @cached_property
    def labels_tell_twins_apart(self) -> bool:
        return not repeated_share(self.labelled_hashes)

    def _prints_of(self, part: np.ndarray | Sequence[Table]) -> np.ndarray:
        if isinstance(part, np.ndarray):
            return part
        found = {name: column for table in part for name, column in typed_columns(table, as_split=True).items()}
        return fingerprints({name: found[name] for name in self.print_names}, len(part[0]) if found else 0)

    def as_plain(self) -> dict[str, Any]:
        """As arrays, texts and numbers, which skops can store. It holds none of the table's values."""
        kept = self.without_tables()
        plain = {field.name: getattr(kept, field.name) for field in fields(kept)}
        stopped = [memory.as_plain() for memory in self.stopped]
        return plain | {"mark": encode(self.mark), "stopped": stopped, "part": vars(kept.part) if kept.part else None}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Memory":
        values: dict[str, Any] = dict(plain, stopped=tuple(map(cls.from_plain, plain["stopped"])))
        values["mark"] = decode(plain["mark"]) if plain["mark"] else None
        values["part"] = FittedPart(**plain["part"]) if plain["part"] else None
        return cls(**values)

    def __getstate__(self) -> dict[str, object]:
        return vars(self.without_tables())  # A pickled model holds none of the other columns.


def _joint_mark(marks: Sequence[Mark | None]) -> Mark | None:
    first = next(filter(None, marks), None)
    if first is None or len(set(marks)) == 1:
        return first
    return first.met_outsiders().pooled_with(identity for mark in marks if mark for identity in mark.identities)


def _part_of(mark: Mark | None, tables: Sequence[Table]) -> FittedPart | None:
    """Of X and y, the first that knows the rows' units speaks for both."""
    if mark is None:
        return None
    x_has_no_mark = not tables or tables[0].ndim == 1 or trail_of(tables[0]) is None
    first = None
    for trail in filter(None, map(trail_of, tables)):
        part = FittedPart.of(mark, trail, x_has_no_mark)
        if part is None or part.places is not None or mark.unit is None:
            return part
        first = first or part
    return first


def is_numbered(index: pd.Index) -> bool:
    return index.dtype.kind in "iu" and (index.min(), index.max()) == (0, len(index) - 1)
