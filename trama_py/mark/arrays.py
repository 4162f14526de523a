"""Arrays that were made from a training side. An array holds no mark, so it is known by its rows while it lives.

`RFECV` turns X into an array before it folds, and so does a loop over `X.to_numpy()`.
"""

from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakSet, ref

import numpy as np
import pandas as pd

from ..rows.hashes import row_hashes
from ..table.column import Column
from .mark import Mark
from .stored import MARK, decode
from .tracing import paired
from .trail import UNKNOWN, Trail
from .units import Period

_FIRST_ROWS = 8
_MOST_SENT = 3  # Each is sent with every task, and the array that is being folded is among the latest.


class KnownArray:
    """A dense or sparse matrix that has the rows of a table with these `attrs` and this trail."""

    def __init__(self, array: Any, attrs: dict[Any, Any], trail: Trail | None) -> None:
        self.shape, self.dtype, self.attrs, self.trail = array.shape, array.dtype, dict(attrs), trail
        key = id(array)
        self._array = ref(array, lambda _: _living.pop(key, None))
        self._first_rows = array[:_FIRST_ROWS].copy()  # They show whether it was since shuffled or rewritten in place.

    @property
    def mark(self) -> Mark | None:
        return decode(self.attrs[MARK]) if MARK in self.attrs else None

    @cached_property
    def hashes(self) -> np.ndarray:
        array = self._array()
        if array is None or not np.array_equal(hashes_of(array[:_FIRST_ROWS]), hashes_of(self._first_rows)):
            return np.empty(0, np.uint64)
        return hashes_of(array)

    @cached_property
    def is_ambiguous(self) -> np.ndarray:
        """The rows whose values also stand in a row of another unit, so that the values cannot place them."""
        has_twin = pd.Index(self.hashes).duplicated(keep=False)
        if self.trail is None or self.mark is None or not has_twin.any():
            return has_twin
        unit, (roster, positions, _) = self.mark.unit, self.trail.found()
        if (positions == UNKNOWN).any() or (unit and not roster.columns):
            return has_twin
        places = unit.places(roster.columns) if unit else roster.ids
        return self._twins_differ_in(places[positions])

    @cached_property
    def has_lookalikes(self) -> bool:
        """Whether two rows are alike without being copies of one."""
        return self.trail is not None and bool(self._twins_differ_in(self.trail.found().positions).any())

    @cached_property
    def hashes_in_time(self) -> np.ndarray | None:
        """From the earliest row to the latest, for the training side of a split in time."""
        mark = self.mark
        if not (self.trail and mark and mark.is_training and isinstance(mark.unit, Period)):
            return None
        columns = self.trail.columns()
        if columns is None or tuple(columns) != mark.unit.names:
            return None
        instants = mark.unit.places(columns)
        return None if pd.isna(instants).any() else self.hashes[np.argsort(instants)]

    def _twins_differ_in(self, values: np.ndarray) -> np.ndarray:
        return pd.Series(values).groupby(self.hashes).transform("nunique").to_numpy() > 1

    def __getstate__(self) -> dict[str, Any]:
        return {"shape": self.shape, "attrs": self.attrs, "trail": self.trail, "hashes": self.hashes}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        _received.add(self)


class ArrayRows(NamedTuple):
    """Rows of a known array."""

    source: KnownArray
    positions: np.ndarray

    def trail(self) -> Trail | None:
        """None if the values place no row, or cannot tell these from a fold that was asked for by name."""
        trail = self.source.trail
        if trail is None or (trail.allows_a_fold_of(len(self.positions)) and self.source.has_lookalikes):
            return None
        is_ambiguous = self.source.is_ambiguous[self.positions]
        return None if is_ambiguous.all() else trail.at(np.where(is_ambiguous, UNKNOWN, self.positions))

    def digest(self) -> int:
        """The same for the same values, in any order."""
        return int(self.source.hashes[self.positions].sum())

    def rest(self) -> "ArrayRows":
        return ArrayRows(self.source, np.delete(np.arange(len(self.source.hashes)), self.positions))


_living: dict[int, KnownArray] = {}
_received: WeakSet[KnownArray] = WeakSet()  # From another process. Each lives as long as the model that brought it.


def remember_array(array: Any, attrs: dict[Any, Any], trail: Trail | None) -> None:
    """With no `attrs`, it only notes that the matrix is not cut from another that has the same values."""
    if array.ndim == 2 and getattr(array, "format", "csr") in ("csr", "csc"):
        _living[id(array)] = KnownArray(array, attrs, trail)


def arrays_to_send() -> list[KnownArray]:
    """Those that another process may be given folds of. An array of objects takes too long to hash."""
    return [known for known in list(_living.values()) if known.attrs and known.dtype != object][-_MOST_SENT:]


def known_rows(array: Any, fitted: ArrayRows | None = None) -> ArrayRows | None:
    """Where the rows stand, if all come from one known array. `fitted` are those that a model was fitted on."""
    is_matrix = isinstance(array, np.ndarray) or hasattr(array, "tocsr")
    candidates = _may_hold(array) if is_matrix and array.ndim == 2 else []
    if not candidates:
        return None
    hashes = hashes_of(array)
    for known in candidates:
        for rows in _where_to_look(known, hashes, fitted):
            if (positions := paired(hashes, known.hashes[rows])) is not None:
                return ArrayRows(known, rows[positions])
    return None


def _may_hold(array: Any) -> list[KnownArray]:
    """The known arrays that are wide and long enough, the latest first."""
    itself = _living.get(id(array))
    candidates = [itself] if itself else [*_received, *_living.values()][::-1]
    rows, columns = array.shape
    return [known for known in candidates if known.attrs and known.shape[1] == columns and 0 < rows <= known.shape[0]]


def _where_to_look(known: KnownArray, hashes: np.ndarray, fitted: ArrayRows | None) -> list[np.ndarray]:
    """Among identical rows, these are taken for the fitted ones, unless they are exactly all the others."""
    everywhere = np.arange(len(known.hashes))
    if fitted is None or fitted.source is not known:
        return [everywhere]
    rest = fitted.rest()
    digest = int(hashes.sum())
    if digest == rest.digest() and digest != fitted.digest():
        return [rest.positions]
    return [fitted.positions, everywhere]


def hashes_of(array: Any) -> np.ndarray:
    """A hash for each row of a dense or sparse matrix."""
    if hasattr(array, "tocsr"):
        weights = np.random.default_rng(0).random(array.shape[1])
        return row_hashes([Column(array.tocsr().sorted_indices() @ weights)], array.shape[0])
    return row_hashes(map(Column, np.asarray(array).T), len(array))
