"""Arrays that were made from a training side. An array holds no mark, so it is known by its rows while it lives.

`RFECV` turns X into an array before it folds, and so does a loop over `X.to_numpy()`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from weakref import ref

import numpy as np
import pandas as pd

from ..rows.hashes import row_hashes
from ..table.column import Column
from .stored import MARK, decode
from .tracing import paired
from .trail import UNKNOWN, Trail

_FIRST_ROWS = 8


@dataclass
class KnownArray:
    array: ref[Any]
    first_rows: Any  # A copy, which shows whether the array was since shuffled or rewritten in place.
    attrs: dict[Any, Any]
    trail: Trail | None

    @cached_property
    def hashes(self) -> np.ndarray:
        array = self.array()
        if array is None or not np.array_equal(hashes_of(array[:_FIRST_ROWS]), hashes_of(self.first_rows)):
            return np.empty(0, np.uint64)
        return hashes_of(array)

    @cached_property
    def is_ambiguous(self) -> np.ndarray:
        """The rows whose values also stand in a row of another unit, so that the values cannot place them."""
        has_twin = pd.Index(self.hashes).duplicated(keep=False)
        if self.trail is None or not has_twin.any():
            return has_twin
        unit, (roster, positions, _) = decode(self.attrs[MARK]).unit, self.trail.found()
        if (positions == UNKNOWN).any() or (unit and not roster.columns):
            return has_twin
        places = unit.places(roster.columns) if unit else roster.ids
        return pd.Series(places[positions]).groupby(self.hashes).transform("nunique").to_numpy() > 1


class ArrayRows(NamedTuple):
    """Rows of a known array."""

    source: KnownArray
    positions: np.ndarray

    def trail(self) -> Trail | None:
        """None if the values place no row."""
        if self.source.trail is None:
            return None
        is_ambiguous = self.source.is_ambiguous[self.positions]
        return None if is_ambiguous.all() else self.source.trail.at(np.where(is_ambiguous, UNKNOWN, self.positions))


_living: dict[int, KnownArray] = {}


def remember_array(array: Any, attrs: dict[Any, Any], trail: Trail | None) -> None:
    """Note that a dense or sparse matrix has the rows of a table with these `attrs` and this trail.

    With no `attrs`, it only notes that the matrix is not cut from another that has the same values.
    """
    if array.ndim == 2 and getattr(array, "format", "csr") in ("csr", "csc"):
        key = id(array)
        weak = ref(array, lambda _: _living.pop(key, None))
        _living[key] = KnownArray(weak, array[:_FIRST_ROWS].copy(), dict(attrs), trail)


def known_rows(array: Any, fitted: ArrayRows | None = None) -> ArrayRows | None:
    """Where the rows stand, if all come from one known array. `fitted` are those that a model was fitted on."""
    if getattr(array, "ndim", 0) != 2 or not (isinstance(array, np.ndarray) or hasattr(array, "tocsr")):
        return None
    candidates = [_living[id(array)]] if id(array) in _living else reversed(list(_living.values()))
    hashes = None
    for known in candidates:
        source = known.array()
        if source is None or not known.attrs:
            continue
        if source.shape[1] != array.shape[1] or not 0 < array.shape[0] <= source.shape[0]:
            continue
        hashes = hashes_of(array) if hashes is None else hashes
        for rows in _where_to_look(known, hashes, fitted):
            if (positions := paired(hashes, known.hashes[rows])) is not None:
                return ArrayRows(known, rows[positions])
    return None


def _where_to_look(known: KnownArray, hashes: np.ndarray, fitted: ArrayRows | None) -> list[np.ndarray]:
    """Among identical rows, these are taken for the fitted ones, unless they are exactly all the others."""
    everywhere = np.arange(len(known.hashes))
    if fitted is None or fitted.source is not known:
        return [everywhere]
    rest = np.delete(everywhere, fitted.positions)
    digest = hashes.sum()  # The same for the same rows, in any order.
    if digest == known.hashes[rest].sum() and digest != known.hashes[fitted.positions].sum():
        return [rest]
    return [fitted.positions, everywhere]


def hashes_of(array: Any) -> np.ndarray:
    """A hash for each row of a dense or sparse matrix."""
    if hasattr(array, "tocsr"):
        weights = np.random.default_rng(0).random(array.shape[1])
        return row_hashes([Column(array.tocsr().sorted_indices() @ weights)], array.shape[0])
    return row_hashes(map(Column, np.asarray(array).T), len(array))
