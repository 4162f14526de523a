"""Cheap 64-bit row hashes. They tell equal rows as R's fingerprints do, for a tenth of the work."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..table.column import Column, filled
from ..table.kinds import NUMERIC
from .fingerprints import text_hashes

_BLOCK = 1 << 15  # Rows that stay in the processor's cache between the steps of `mix`.
_FEW_TEXTS = 256
_SAMPLE = 2048
_ODD = np.uint64(0x9E3779B97F4A7C15)
_FIRST_SHIFT, _LAST_SHIFT = np.uint64(32), np.uint64(29)


def sampled_rows(rows: int, most: int) -> np.ndarray:
    """The positions of all the rows, or of `most` of them at random. They are the same in every run."""
    if rows <= most:
        return np.arange(rows)
    return np.random.default_rng(0).choice(rows, most, replace=False)


def mix(hashes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Fold `values` into `hashes`, in place."""
    for start in range(0, len(hashes), _BLOCK):
        block = hashes[start : start + _BLOCK]
        block ^= values[start : start + _BLOCK]
        block ^= block >> _FIRST_SHIFT
        block *= _ODD
        block ^= block >> _LAST_SHIFT
    return hashes


def cell_hashes(column: Column) -> np.ndarray:
    """A number's own bits, or the hash of any other cell's text."""
    if column.kind == "logical" and column.values.dtype == bool:
        return text_hashes(Column(np.array([False, True])).text())[column.values.astype(np.intp)]
    if column.kind == "text" and _is_quicker_whole(column):
        return text_hashes(filled(column.text()))
    if column.kind not in NUMERIC:
        codes, texts = column.encoded()
        return text_hashes(texts)[codes]
    numbers = column.numbers()
    missing = np.isnan(numbers)
    if missing.any():
        numbers = np.where(missing, np.nan, numbers)  # NaN has many bit patterns.
    return numbers.view(np.uint64)


def have_same_cells(one: Column, other: Column) -> bool:
    """Whatever their dtypes. Comparing the values first spares hashing the texts of a column that was left alone."""
    if one.kind == other.kind == "text":
        first, second = (pd.Series(column.values, dtype=column.values.dtype, copy=False) for column in (one, other))
        if first.equals(second):
            return True
    return np.array_equal(cell_hashes(one), cell_hashes(other))


def _is_quicker_whole(column: Column) -> bool:
    """Whether texts are so few, or so seldom repeat, that finding the distinct ones takes longer than hashing all."""
    if len(column) < _BLOCK:
        return len(column) < _FEW_TEXTS
    sample = column.take(sampled_rows(len(column), _SAMPLE))
    return len(sample.encoded()[1]) == _SAMPLE


def row_hashes(columns: Iterable[Column], rows: int) -> np.ndarray:
    """The same in every process and release: stored models and side files hold them."""
    hashes = np.full(rows, _ODD)
    for column in columns:
        mix(hashes, cell_hashes(column))
    return hashes


def group_hashes(columns: Iterable[Column], rows: int) -> np.ndarray:
    """Like `row_hashes`, but as groups are told apart: 0 is -0, and whole numbers keep every digit."""
    hashes = np.full(rows, _ODD)
    for column in columns:
        cells = cell_hashes(column)
        if column.kind == "number":
            cells = np.where(column.numbers() == 0, np.uint64(0), cells)
            if column.values.dtype.kind != "f" and (large := np.abs(column.numbers()) >= 2**53).any():
                cells[large] = text_hashes(column.take(large).text())  # A double would lose their last digits.
        mix(hashes, cells)
    return hashes


def with_labels(hashes: np.ndarray, index: pd.Index) -> np.ndarray:
    """Hashes that are equal only where the index labels are too."""
    hashes = hashes.copy()
    for level in range(index.nlevels):
        mix(hashes, cell_hashes(Column(index.get_level_values(level).array)))
    return hashes


def copies_in(ranked: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """How many times each hash stands in the sorted array `ranked`."""
    copies = np.zeros(len(hashes), np.intp)
    if not len(ranked):
        return copies
    sought = np.sort(hashes)  # In order, a search is several times faster.
    first = np.searchsorted(ranked, sought)
    found = np.flatnonzero(ranked.take(first, mode="clip") == sought)
    if len(found):
        copies[np.argsort(hashes)[found]] = np.searchsorted(ranked, sought[found], "right") - first[found]
    return copies


def run_lengths(ranked: np.ndarray) -> np.ndarray:
    """The copies of each distinct hash of a sorted array."""
    if not len(ranked):
        return np.empty(0, np.intp)
    is_boundary = np.concatenate([[True], ranked[1:] != ranked[:-1], [True]])
    return np.diff(np.flatnonzero(is_boundary))


def repeated_share(ranked: np.ndarray) -> float:
    """The share of a sorted array's hashes that stand in it more than once."""
    copies = run_lengths(ranked)
    return float(copies[copies > 1].sum() / max(len(ranked), 1))
