"""The record of a split, for little work: only a test row's first copy needs R's fingerprint."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..mark.mark import Split, TestRows
from ..rows.duplicates import Twins
from ..rows.fingerprints import fingerprints
from ..table.frames import columns_of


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
