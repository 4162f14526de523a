"""Row hashes and twins, whichever short cut a column takes."""

import numpy as np
import pandas as pd
import pytest
from xxhash import xxh3_64_intdigest

from trama_py.rows.duplicates import repeated_rows
from trama_py.rows.hashes import cell_hashes, copies_in
from trama_py.table.column import Column
from trama_py.table.frames import columns_of


@pytest.mark.parametrize(("rows", "distinct"), [(9, 3), (1000, 1000), (40_000, 7), (40_000, 40_000)])
def test_a_text_has_one_hash_in_any_column(rows, distinct):
    texts = [f"é{row % distinct}" for row in range(rows - 1)]
    expected = [xxh3_64_intdigest(text.encode()) for text in (*texts, "\x1eNA")]
    assert cell_hashes(Column(pd.array([*texts, None], "string[pyarrow]"))).tolist() == expected


@pytest.mark.parametrize("values", [1, 2, 4, 8, 100])
@pytest.mark.parametrize("columns", [1, 3, 7])
def test_twins_are_pandas_duplicates(values, columns):
    table = pd.DataFrame(np.random.default_rng(0).integers(values, size=(200, columns)))
    rows, codes = repeated_rows(columns_of(table).values(), len(table))
    assert rows.tolist() == np.flatnonzero(table.duplicated(keep=False)).tolist()
    assert codes.tolist() == table.iloc[rows].groupby(list(table), sort=False).ngroup().tolist()


def test_copies_are_counted_in_the_order_asked():
    ranked = np.array([2, 2, 5], np.uint64)
    assert copies_in(ranked, np.array([5, 9, 2, 0, 5], np.uint64)).tolist() == [1, 0, 2, 0, 1]
    assert copies_in(ranked, np.array([9, 0], np.uint64)).tolist() == [0, 0]


def test_a_logical_has_one_hash_in_any_dtype():
    expected = [xxh3_64_intdigest(text) for text in (b"TRUE", b"FALSE", b"TRUE")]
    for dtype in (bool, object, "boolean", "category"):
        assert cell_hashes(Column(pd.Series([True, False, True], dtype=dtype).array)).tolist() == expected
