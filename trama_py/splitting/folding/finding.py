"""Which of the folded rows each row of an X is, after X was reordered, filtered, renumbered or transformed.

A guess is made by position, by content and by label, and the one that the columns' outlines bear out best is taken.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...mark.access import typed_columns
from ...mark.following import unit_columns
from ...rows.hashes import cell_hashes, mix, row_hashes
from ...table.column import Column
from ...table.frames import Columns, Table, as_frame, columns_of, is_table
from ..designs.base import Design, Fold
from .outlines import BEYOND_DOUBT, VARIED, Outline, outlines_of, support_for, variety

_MOST_COLUMNS = 16  # Of X. More would only take longer.
_UNNAMED, _UNIT = "\0", "\1"  # They start our names for an array's columns, and for the unit that a side remembers.


class CvInput(NamedTuple):
    """The X and y that scikit-learn gave to `split`."""

    rows: int
    columns: Columns
    y: Column | None
    labels: pd.Index | None

    @classmethod
    def of(cls, X: Any, y: Any) -> "CvInput":
        rows = X.shape[0] if hasattr(X, "shape") else len(X)
        labels = next((table.index for table in (X, y) if isinstance(table, Table)), None)
        response = None if y is None else next(reversed(_columns_in(y).values()), None)
        if response is not None and len(response) != rows:
            response = None
        return cls(rows, _columns_in(X), response, labels)


class _Guess(NamedTuple):
    rows: np.ndarray  # For each row of X, its position in the folded table.
    outlines: list[Outline]  # Of the folded table's columns, with their rows in that order.
    is_presumed: bool  # It holds unless a column says otherwise.


class FoldedRows:
    """The rows of a table, known again in an X. A pickle keeps none of their values, and knows only their order."""

    def __init__(self, table: pd.DataFrame, columns: Columns, response: str, design: Design) -> None:
        self.count = len(table)
        self._unit_names = design.names
        self._has_unit = bool(design.names) or design.clusters() is not None  # Then a wrong guess would leak.
        self._columns, self._response, self._labels = _units_of(table) | columns, response, table.index
        self._outlines: list[Outline] = []

    def __deepcopy__(self, memo: object) -> "FoldedRows":
        return self  # scikit-learn copies `cv` with every estimator.

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_outlines": self._own_outlines(), "_columns": {}, "_labels": pd.Index([])}

    def find(self, given: CvInput, folds: list[Fold]) -> np.ndarray | None:
        """The position that each of X's rows had, or that of a twin in the same folds. None if it cannot be known."""
        if self._has_unit_in_place(given):
            return np.arange(self.count)
        outlines = outlines_of(islice(given.columns.values(), _MOST_COLUMNS), given.y)
        units = [name for name in given.columns if name.startswith(_UNIT) and name in self._columns]
        given_units = row_hashes((given.columns[name] for name in units), given.rows)
        best, most_support = None, 0.0
        for guess in self._guesses(given, folds):
            own_units = row_hashes((self._columns[name].take(guess.rows) for name in units), given.rows)
            if not np.array_equal(own_units, given_units):
                continue
            support = support_for(outlines, guess.outlines, guess.is_presumed or bool(units))
            if support > most_support:
                best, most_support = guess.rows, support
            if most_support == BEYOND_DOUBT:
                break
        return best

    def _has_unit_in_place(self, given: CvInput) -> bool:
        """If so, the folds keep it apart as they stand, whatever became of the other columns and of y."""
        if given.rows != self.count or not self._unit_names or not self._columns:
            return False
        for name in self._unit_names:
            key = _UNIT + name if _UNIT + name in self._columns else name  # A side's own column may be recoded.
            if key not in given.columns:
                return False
            if not np.array_equal(cell_hashes(given.columns[key]), cell_hashes(self._columns[key])):
                return False
        return True

    def _guesses(self, given: CvInput, folds: list[Fold]) -> Iterator[_Guess]:
        """The quickest first: that no row moved, then by content, then by label."""
        if given.rows == self.count:
            is_presumed = not self._has_unit or self._has_own_labels(given.labels) or self._has_own_y(given.y)
            yield _Guess(np.arange(self.count), self._own_outlines(), is_presumed)
        if not self._columns:  # These folds were pickled.
            return
        for rows in (self._by_content(given, folds), self._by_label(given.labels)):
            if rows is not None:
                yield _Guess(rows, self._outlines_at(rows), is_presumed=False)

    def _own_outlines(self) -> list[Outline]:
        if not self._outlines:
            self._outlines = self._outlines_at(slice(None))
        return self._outlines

    def _outlines_at(self, rows: np.ndarray | slice) -> list[Outline]:
        others = (column.take(rows) for name, column in self._columns.items() if name != self._response)
        return outlines_of(others, self._columns[self._response].take(rows))

    def _has_own_labels(self, labels: pd.Index | None) -> bool:
        """Labels that run from 0 say nothing, since renumbering gives them to any order."""
        if labels is None or labels.equals(pd.RangeIndex(self.count)):
            return False
        return labels.equals(self._labels) and labels.is_unique

    def _has_own_y(self, y: Column | None) -> bool:
        return y is not None and outlines_of([], y) == self._own_outlines()[-1:]

    def _by_label(self, labels: pd.Index | None) -> np.ndarray | None:
        if labels is None or not self._labels.is_unique or labels.nlevels != self._labels.nlevels:
            return None
        rows = self._labels.get_indexer(labels)
        return rows if (rows >= 0).all() else None

    def _by_content(self, given: CvInput, folds: list[Fold]) -> np.ndarray | None:
        """Rows are looked up by the columns that kept their values."""
        shared = self._shared_columns(given)
        if not shared:
            return None
        is_unchanged = len(shared) == len(given.columns)
        if given.y is not None:
            shared.append((self._columns[self._response], given.y))
        roles = _roles(folds, self.count)
        # A row's key is a hash of the columns so far. Columns are added until a key settles the row's folds.
        own_keys, keys = row_hashes([], self.count), row_hashes([], given.rows)
        for own, column in shared:
            own_longer, longer = mix(own_keys.copy(), cell_hashes(own)), mix(keys.copy(), cell_hashes(column))
            rows = _first_with(own_longer, longer)
            if (rows < 0).any():  # This column has new values, so it is passed over.
                is_unchanged = False
                continue
            own_keys, keys = own_longer, longer
            first_twin = _first_with(own_keys, own_keys)
            ambiguous = first_twin[roles != roles[first_twin]]
            if not np.isin(rows, ambiguous).any():
                return rows
        if self._has_unit or not is_unchanged:
            return None
        # Rows that look alike are left in different folds. With no unit to keep apart, one may stand for another.
        return _paired_in_order(own_keys, keys)

    def _shared_columns(self, given: CvInput) -> list[tuple[Column, Column]]:
        """Each of X's columns that we have too, as (ours, X's), the most varied first."""
        pairs = [(self._source_of(name, column), column) for name, column in given.columns.items()]
        shared = [(own, column) for own, column in pairs if own is not None]
        return sorted(shared, key=lambda pair: -variety(pair[1]))

    def _source_of(self, name: str, column: Column) -> Column | None:
        """Our column of that name; for an array's, the first of ours that holds its first numbers."""
        if not name.startswith(_UNNAMED):
            return self._columns.get(name)
        if column.kind != "number" or variety(column) < VARIED:
            return None
        first = column.take(slice(5)).numbers()
        numeric = (own for own in islice(self._columns.values(), 4 * _MOST_COLUMNS) if own.kind == "number")
        return next((own for own in numeric if all(value in own.numbers() for value in first)), None)


def _units_of(table: Table) -> Columns:
    return {f"{_UNIT}{name}": column for name, column in (unit_columns(table) or {}).items()}


def _columns_in(table: Any) -> Columns:
    """Empty for what has no plain columns, as a sparse matrix or a stack of images."""
    if isinstance(table, Table):
        return _units_of(table) | typed_columns(table)
    if is_table(table):
        return columns_of(as_frame(table, "X"))
    try:
        array = np.asarray(table, None if hasattr(table, "dtype") else object)
    except ValueError:  # A list of arrays of unlike shapes.
        return {}
    if array.ndim not in (1, 2):
        return {}
    matrix = array.reshape(len(array), -1)[:, :_MOST_COLUMNS]
    return {f"{_UNNAMED}{number}": Column(np.ascontiguousarray(values)) for number, values in enumerate(matrix.T)}


def _roles(folds: list[Fold], rows: int) -> np.ndarray:
    """A hash that rows share if every fold treats them alike."""
    roles = row_hashes([], rows)
    for fold in folds:
        for side in fold:
            mix(roles, np.bincount(side, minlength=rows).astype(np.uint64))
    return roles


def _paired_in_order(keys: np.ndarray, sought: np.ndarray) -> np.ndarray | None:
    """For the n-th copy of each sought key, the position of its n-th copy. None unless both have the same keys."""
    if not np.array_equal(np.sort(keys), np.sort(sought)):
        return None
    ranks = np.argsort(np.argsort(sought, kind="stable"))
    return np.argsort(keys, kind="stable")[ranks]


def _first_with(keys: np.ndarray, sought: np.ndarray) -> np.ndarray:
    """The first position of each sought key; -1 where there is none."""
    first = np.flatnonzero(~pd.Index(keys).duplicated())
    return np.append(first, -1)[pd.Index(keys[first]).get_indexer(pd.Index(sought))]
