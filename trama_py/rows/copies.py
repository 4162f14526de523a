"""Twins across a split that cannot be coincidence: a table loaded twice, or oversampled before it was split."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..table.column import Column
from .duplicates import are_continuous
from .hashes import cell_hashes, mix, row_hashes, run_lengths

_SAMPLE = 20_000
_GLANCE = 256


class Copies(NamedTuple):
    unlikely: int = 0  # Test rows whose twin chance would seldom give.
    proven: int = 0  # Those among them that are too many for coincidence, if they are enough to matter.


def copies_among(columns: Sequence[Column], twins: np.ndarray, test_rows: int, train_rows: int) -> Copies:
    """`twins` are the positions, in `columns`, of the test rows that have an identical row in training."""
    if not len(twins) or _has_few_patterns(columns, train_rows):
        return Copies()
    if rules.copies_matter(len(twins), test_rows) and _is_loaded_again(columns):
        return Copies(len(twins), len(twins))
    sample, (looked_at, patterns, codes) = _distinct(columns, np.arange(len(columns[0])))[1], _distinct(columns, twins)
    cells = [cell_hashes(column.take(sample)) for column in columns]
    chances = np.full(len(patterns), float(train_rows))
    # Among distinct rows a lone column never repeats, so only continuous measures can be rarer than one in all.
    rarest = 0 if are_continuous(column.take(sample) for column in columns) else 1 / len(sample)
    for column, values in zip(columns, cells, strict=True):
        chances *= np.maximum(_frequencies(column.take(patterns), values), rarest)
    weights = np.bincount(codes) * len(twins) / looked_at
    unlikely = round(weights[chances < rules.UNLIKELY_TWIN].sum())
    if not rules.copies_matter(unlikely, test_rows):
        return Copies(unlikely)
    trials = round(test_rows * looked_at / len(twins))
    proven = round(weights[rules.twins_are_copies(chances, trials, train_rows, train_rows * _near_twins(cells))].sum())
    return Copies(unlikely, proven if rules.copies_matter(proven, test_rows) else 0)


def describe_copies(copies: int, test_rows: int) -> str:
    return (
        f"{copies} das {test_rows} linhas do teste são cópias de linhas do treino, bem mais do que o acaso explica, e "
        "toda medida nelas sai otimista. Se a tabela foi lida duas vezes, use dados.drop_duplicates(); se foi "
        'reamostrada, divida antes e reamostre só o treino; se as cópias são legítimas, use estrategia="grupo" com '
        "grupo=list(dados.columns)."
    )


def _has_few_patterns(columns: Sequence[Column], train_rows: int) -> bool:
    """A glance that spares most tables of scales and classes the whole work."""
    rows = _spread(np.arange(len(columns[0])), _GLANCE)
    counts = [len(pd.unique(cell_hashes(column.take(rows)))) for column in columns]
    return max(counts) ** 2 < len(rows) and math.prod(counts) * rules.UNLIKELY_TWIN < train_rows


def _is_loaded_again(columns: Sequence[Column]) -> bool:
    """Its rows may each be likely to have a twin, but not all of them at once. One column settles most tables."""
    if np.gcd.reduce(np.bincount((cell_hashes(columns[0]) % np.uint64(251)).view(np.int64))) == 1:
        return False
    return rules.is_loaded_again(run_lengths(np.sort(row_hashes(columns, len(columns[0])))))


def _spread(rows: np.ndarray, most: int) -> np.ndarray:
    return rows if len(rows) <= most else rows[np.random.default_rng(0).choice(len(rows), most, replace=False)]


def _distinct(columns: Sequence[Column], rows: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
    """Of a sample of `rows`: its size, its distinct rows, and which of those each one is."""
    rows = _spread(rows, _SAMPLE)
    hashes = row_hashes((column.take(rows) for column in columns), len(rows))
    _, first, codes = np.unique(hashes, return_index=True, return_inverse=True)
    return len(rows), rows[first], codes


def _frequencies(column: Column, sample: np.ndarray) -> np.ndarray:
    """The chance that another row has each value. A zero or a gap is what many rows hold for want of a value."""
    counts = pd.Series(sample).value_counts().reindex(cell_hashes(column), fill_value=1).to_numpy()
    frequencies = np.where(counts > 1, (counts - 1) / len(sample), _agreeing(sample, unseen=1))
    return np.where(column.missing() | (column.kind == "number" and column.numbers() == 0), 1, frequencies)


def _near_twins(cells: Sequence[np.ndarray]) -> float:
    """The chance that two rows are twins, going by the distinct rows that differ in one column alone."""
    salted = [mix(np.full(len(values), n + 1, np.uint64), values) for n, values in enumerate(cells)]
    whole = np.sum(salted, axis=0)
    return max(_agreeing(whole - own) * (same := _agreeing(own)) / max(1 - same, 1e-9) for own in salted)


def _agreeing(hashes: np.ndarray, unseen: int = 0) -> float:
    """The share of pairs that are equal, were there `unseen` more."""
    counts = np.unique(hashes, return_counts=True)[1]
    return min(1, ((counts * (counts - 1)).sum() + 2 * unseen) / max(len(hashes) * (len(hashes) - 1), 1))
