"""The record of a split, for little work: only a test row's first copy needs R's fingerprint."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .columns import Column
from .fingerprints import fingerprints
from .keys import cell_keys, mix
from .kinds import NUMERIC
from .mark import Split, TestRows
from .tables import columns_of


class Twins(NamedTuple):
    """The rows that have an identical one, ascending, and a code that identical rows share."""

    rows: np.ndarray
    codes: np.ndarray


def repeated_rows(columns: Iterable[Column], rows: int) -> Twins:
    """A row that is alone on a few columns is alone on all, so most tables never have their text read."""
    ordered = sorted(columns, key=lambda c: (c.kind not in NUMERIC and c.kind != "factor", c.values.dtype.kind != "f"))
    positions: Any = slice(None)
    keys, done = np.ones(rows, np.uint64), 0
    while done < len(ordered):
        for column in ordered[done : 4 * done + 1]:
            mix(keys, cell_keys(column.take(positions)))
        done = 4 * done + 1
        ranked = np.sort(keys)
        repeated = ranked[1:][ranked[1:] == ranked[:-1]]
        if not len(repeated):
            return Twins(np.empty(0, np.intp), np.empty(0, np.intp))
        if len(repeated) < len(keys) // 2 or done >= len(ordered):
            kept = pd.Index(keys).isin(pd.unique(repeated))
            positions, keys = np.arange(rows)[positions][kept], keys[kept]
    return Twins(positions, pd.factorize(keys)[0])


def record(test: pd.DataFrame, kinds: Mapping[str, str], is_test: np.ndarray, twins: Twins, **facts: Any) -> Split:
    columns = columns_of(test, kinds=kinds)
    n_test, n_train = np.ones(len(test), np.uint32), np.zeros(len(test), np.uint32)
    size = distinct = len(is_test) - len(test)
    if len(twins.rows):
        in_test = is_test[twins.rows]
        copies = np.bincount(2 * twins.codes + in_test, minlength=2 * twins.codes.max() + 2)
        train_copies, test_copies = copies.reshape(-1, 2).T
        distinct -= int(train_copies.sum() - np.count_nonzero(train_copies))
        codes, places = twins.codes[in_test], np.cumsum(is_test)[twins.rows[in_test]] - 1
        n_test[places] = np.where(pd.Index(codes).duplicated(), 0, test_copies[codes])
        n_train[places] = train_copies[codes]
        first = np.flatnonzero(n_test)
        n_test, n_train = n_test[first], n_train[first]
        if len(first) < len(test):
            columns = {name: column.take(first) for name, column in columns.items()}
    rows = TestRows(fingerprints(columns, len(n_test)), n_test, n_train)
    return Split.of(rows, kinds, train_size=size, train_distinct=distinct, **facts)
