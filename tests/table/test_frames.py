"""Our short way to a frame's rows is pandas' own."""

import numpy as np
import pandas as pd
import pytest

from trama_py.table.frames import rows_of

from ..samples import awkward

TABLES = {
    "awkward": awkward,
    "by row": lambda: pd.DataFrame(np.arange(72.0).reshape(24, 3), copy=False),
    "strided": lambda: awkward().iloc[::-2],
    "two levels": lambda: awkward().set_index(["y", "inteiro"]).rename_axis(columns="name"),
    "extensions": lambda: pd.DataFrame(
        {"p": pd.period_range("2020", periods=12, freq="M"), "s": pd.arrays.SparseArray([0, 1] * 6)}
    ).assign(i=pd.interval_range(0, 12), a=pd.array(range(12), "int64[pyarrow]")),
}


@pytest.mark.parametrize("name", TABLES)
def test_rows_of_is_take(name):
    table, positions = TABLES[name](), np.array([0, 3, 4, 11])
    table.attrs["note"] = [1]
    before, rows = table.copy(), rows_of(table, positions)
    pd.testing.assert_frame_equal(rows, table.take(positions), check_exact=True)
    assert rows.attrs == table.attrs
    rows.columns.name = "other"
    rows.iloc[:, 0] = rows.iloc[::-1, 0].array
    pd.testing.assert_frame_equal(table, before)
