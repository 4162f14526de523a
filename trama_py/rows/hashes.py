"""Cheap 64-bit row keys. They tell equal rows as R's fingerprints do, for a tenth of the work."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..table.column import Column
from ..table.kinds import NUMERIC
from .fingerprints import text_hashes

_BLOCK = 1 << 15  # Rows that stay in the processor's cache between the steps of `mix`.
_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF, _LESS = np.uint64(32), np.uint64(29)


def mix(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Fold `values` into `keys`, in place."""
    for start in range(0, len(keys), _BLOCK):
        block = keys[start : start + _BLOCK]
        block ^= values[start : start + _BLOCK]
        block ^= block >> _HALF
        block *= _ODD
        block ^= block >> _LESS
    return keys


def cell_hashes(column: Column) -> np.ndarray:
    if column.kind not in NUMERIC:
        codes, labels = column.encoded()
        return text_hashes(labels)[codes]
    numbers = column.numbers()
    missing = np.isnan(numbers)
    return (np.where(missing, np.nan, numbers) if missing.any() else numbers).view(np.uint64)


def row_hashes(columns: Iterable[Column], rows: int) -> np.ndarray:
    """The same in every process and release: stored models and side files hold them."""
    keys = np.full(rows, _ODD)
    for column in columns:
        mix(keys, cell_hashes(column))
    return keys


def with_labels(keys: np.ndarray, index: pd.Index) -> np.ndarray:
    """Keys that are equal only where the index labels are too."""
    keys = keys.copy()
    for level in range(index.nlevels):
        mix(keys, cell_hashes(Column(index.get_level_values(level).array)))
    return keys


def copies_in(ranked: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """How many times each key stands in the sorted array `ranked`."""
    order = np.argsort(keys)  # Searching in order is several times faster on large arrays.
    sought = keys[order]
    copies = np.empty(len(keys), np.intp)
    copies[order] = np.searchsorted(ranked, sought, "right") - np.searchsorted(ranked, sought, "left")
    return copies


def run_lengths(ranked: np.ndarray) -> np.ndarray:
    """The copies of each distinct key of a sorted array."""
    return np.diff(np.flatnonzero(np.r_[True, ranked[1:] != ranked[:-1], True][: len(ranked) + 1]))
