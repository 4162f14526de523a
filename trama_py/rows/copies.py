"""Twins across a split that cannot be coincidence: a table loaded twice, or oversampled before it was split."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import guard_rules as rules
from ..language import say
from ..table.column import Column
from .duplicates import are_continuous
from .hashes import cell_hashes, mix, row_hashes, run_lengths, sampled_rows

_SAMPLE = 20_000
_GLANCE = 256
_BUCKETS = 251


class Copies(NamedTuple):
    unlikely: int = 0  # Test rows whose twin chance would seldom give.
    proven: int = 0  # Those among them that are too many for coincidence, if they are enough to matter.


def copies_among(columns: Sequence[Column], twins: np.ndarray, test_rows: int, train_rows: int) -> Copies:
    """`twins` are the positions, in `columns`, of the test rows that have an identical row in training."""
    if not len(twins) or _has_few_patterns(columns, train_rows):
        return Copies()
    if rules.copies_matter(len(twins), test_rows) and _is_loaded_again(columns):
        return Copies(len(twins), len(twins))
    sample, _ = _distinct_rows(columns, sampled_rows(len(columns[0]), _SAMPLE))
    cells = [cell_hashes(column) for column in sample]
    # A sample of the twins stands for them all.
    looked_at = twins[sampled_rows(len(twins), _SAMPLE)]
    distinct_twins, copies = _distinct_rows(columns, looked_at)
    test_rows_of_each = copies * len(twins) / len(looked_at)

    # Among distinct rows a lone column never repeats, so only continuous measures can be rarer than one in all.
    rarest = 0 if are_continuous(sample) else 1 / len(sample[0])
    chances = np.full(len(copies), float(train_rows))
    for column, sample_cells in zip(distinct_twins, cells, strict=True):
        chances *= np.maximum(_frequencies(column, sample_cells), rarest)

    unlikely = round(test_rows_of_each[chances < rules.UNLIKELY_TWIN].sum())
    if not rules.copies_matter(unlikely, test_rows):
        return Copies(unlikely)
    trials = round(test_rows * len(looked_at) / len(twins))
    are_copies = rules.twins_are_copies(chances, trials, train_rows, train_rows * _near_twins(cells))
    proven = round(test_rows_of_each[are_copies].sum())
    if not rules.copies_matter(proven, test_rows):
        return Copies(unlikely)
    return Copies(unlikely, proven)


def describe_copies(copies: int, test_rows: int) -> str:
    return say(
        "{copies} das {test_rows} linhas do teste são cópias de linhas do treino, bem mais do que o acaso explica, e "
        "toda medida nelas sai otimista. Se a tabela foi lida duas vezes, use dados.drop_duplicates(); se foi "
        'reamostrada, divida antes e reamostre só o treino; se as cópias são legítimas, use estrategia="grupo" com '
        "grupo=list(dados.columns).",
        copies=copies,
        test_rows=test_rows,
    )


def _distinct_rows(columns: Sequence[Column], rows: np.ndarray) -> tuple[list[Column], np.ndarray]:
    """These rows of the columns, with no row repeated, and how many times each stood among them."""
    hashes = row_hashes((column.take(rows) for column in columns), len(rows))
    _, first, copies = np.unique(hashes, return_index=True, return_counts=True)
    return [column.take(rows[first]) for column in columns], copies


def _has_few_patterns(columns: Sequence[Column], train_rows: int) -> bool:
    """Whether so few rows are possible that any twin is likely. It spares most tables of scales the whole work."""
    rows = sampled_rows(len(columns[0]), _GLANCE)
    counts = [len(pd.unique(cell_hashes(column.take(rows)))) for column in columns]
    saw_every_value = max(counts) ** 2 < len(rows)
    return saw_every_value and math.prod(counts) * rules.UNLIKELY_TWIN < train_rows


def _is_loaded_again(columns: Sequence[Column]) -> bool:
    """Whether every row stands in the table a multiple of some number of times."""
    # If so, that number also divides the count of any bucket of one column's values, which is far quicker to see.
    buckets = (cell_hashes(columns[0]) % np.uint64(_BUCKETS)).view(np.int64)
    if np.gcd.reduce(np.bincount(buckets)) == 1:
        return False
    return rules.is_loaded_again(run_lengths(np.sort(row_hashes(columns, len(columns[0])))))


def _frequencies(column: Column, sample: np.ndarray) -> np.ndarray:
    """The chance that another row has each value of `column`, going by a sample's cells."""
    counts = pd.Series(sample).value_counts().reindex(cell_hashes(column), fill_value=1).to_numpy()
    frequencies = np.where(counts > 1, (counts - 1) / len(sample), _share_of_equal_pairs(sample, unseen=1))
    # A gap or a zero is what many rows hold for want of a value, so sharing one shows nothing.
    frequencies[column.missing()] = 1
    if column.kind == "number":
        frequencies[column.numbers() == 0] = 1
    return frequencies


def _near_twins(cells: Sequence[np.ndarray]) -> float:
    """The chance that two rows are twins, going by the distinct rows that differ in one column alone."""
    salted = [mix(np.full(len(values), number, np.uint64), values) for number, values in enumerate(cells, 1)]
    whole_rows = np.sum(salted, axis=0)
    chances = []
    for column in salted:
        equal_elsewhere = _share_of_equal_pairs(whole_rows - column)
        equal_here = _share_of_equal_pairs(column)
        chances.append(equal_elsewhere * equal_here / max(1 - equal_here, 1e-9))
    return max(chances)


def _share_of_equal_pairs(hashes: np.ndarray, unseen: int = 0) -> float:
    """`unseen` equal pairs are added to those that were found."""
    counts = np.unique(hashes, return_counts=True)[1]
    equal_pairs = (counts * (counts - 1)).sum() + 2 * unseen
    return min(1, equal_pairs / max(len(hashes) * (len(hashes) - 1), 1))
