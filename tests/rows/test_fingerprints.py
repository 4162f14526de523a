import datetime as dt
import enum
import re
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, strategies as st
from xxhash import xxh3_64_hexdigest

import trama_py as tr

from ..generated import tables

Colour = enum.Enum("Colour", {"RED": "a"})
NOON = dt.datetime(1970, 1, 1, 12)


def hashed(*texts):
    return [xxh3_64_hexdigest(text.encode()) for text in texts]


def c_hex(value):
    if not np.isfinite(value):
        return "\x1eNA" if np.isnan(value) else "Inf" if value > 0 else "-Inf"
    return re.sub(r"\.?0*p", "p", value.hex())


@given(st.lists(st.tuples(st.floats(), st.text(), st.floats(width=16)), min_size=1))
def test_the_row_text_is_rs(rows):
    data = pd.DataFrame(rows, columns=["a", "b", "c"])[["c", "a", "b"]]
    assert tr.impressoes(data) == hashed(*(f"{c_hex(a)}\x1ft{b}\x1f{c_hex(c)}" for a, b, c in rows))


def arrow(values, kind=None):
    return pd.arrays.ArrowExtensionArray(pa.array(values, kind))


@pytest.mark.parametrize(
    ("values", "cell"),
    [
        *(
            (pd.array([1, None], d), "0x1p+0")
            for d in ("Int8", "UInt64", "Float32", "float16", "int32[pyarrow]", object)
        ),
        (pd.arrays.SparseArray([1, np.nan]), "0x1p+0"),
        ([Decimal("0.1"), None], "0x1.999999999999ap-4"),
        (arrow([Decimal("0.1"), None]), "0x1.999999999999ap-4"),
        *((pd.array([True, None], d), "tTRUE") for d in ("boolean", "bool[pyarrow]", object, "category")),
        *((pd.array(["a", None], d), "ta") for d in ("string[python]", "string[pyarrow]", object, "category")),
        (pd.Series(["a", pd.NaT], dtype=object), "ta"),
        (arrow(["a", None], pa.dictionary(pa.int8(), pa.string())), "ta"),
        ([Colour.RED, None], "ta"),
        (pd.Categorical([1.0, None]), "t1"),
        (pd.Categorical([2.5, None]), "t2.5"),
        (pd.Categorical([1e5, None]), "t1e+05"),
        (pd.Categorical([100000, None]), "t100000"),
        (pd.Categorical(pd.to_datetime(["2024-01-02", None])), "t2024-01-02"),
        ([dt.date(1970, 1, 3), None], "0x1p+1"),
        (arrow([dt.date(1970, 1, 3), None]), "0x1p+1"),
        (pd.PeriodIndex(["1970-01-03", None], freq="D"), "0x1p+1"),
        (pd.to_datetime(["1970-01-03", None]), "0x1p+1"),
        (pd.Series([dt.datetime(1970, 1, 3), None], dtype=object), "0x1p+1"),
        (pd.to_datetime(["1970-01-03", None], utc=True), c_hex(172800.0)),
        ([NOON, None], c_hex(43200.0)),
        (arrow([NOON, None]), c_hex(43200.0)),
        (
            pd.Series([NOON.replace(tzinfo=dt.timezone(dt.timedelta(hours=-3))), None], dtype=object),
            c_hex(54000.0),
        ),
        (pd.to_datetime(["2023-11-14 22:13:20.123456", None]).as_unit("ns"), c_hex(1700000000 + 0.123456)),
        (pd.to_timedelta(["1.14s", None]), c_hex(1.14)),
        (pd.Series([dt.timedelta(minutes=1), None], dtype=object), c_hex(60.0)),
        (pd.Series([10**400, None], dtype=object), "Inf"),
        (pd.Series([dt.datetime(9999, 12, 31, 1), None], dtype=object), c_hex(253402218000.0)),
        (pd.arrays.ArrowExtensionArray(pa.chunked_array([[True], [None]], pa.bool_())), "tTRUE"),
        ([{"b", "a"}, None], "t{'a', 'b'}"),
        ([[1, "a"], None], "t[1, 'a']"),
        (arrow([[1, 2], None]), "t[1, 2]"),
        ([b"\xff", None], "tb'\\xff'"),
        (pd.Series(["\ud800", None], dtype=object), "t\\ud800"),
        (pd.arrays.IntervalArray.from_tuples([(0.5, 1), None]), "t(0.5, 1.0]"),
    ],
)
def test_each_python_type(values, cell):
    missing = "t\x1eNA" if cell.startswith("t") else "\x1eNA"
    series = values if isinstance(values, pd.Series) else pd.Series(values, dtype=getattr(values, "dtype", None))
    assert tr.impressoes(series.to_frame("x")) == hashed(cell, missing)


def test_a_mix_of_kinds_is_text():
    assert tr.impressoes(pd.DataFrame({"x": [1.0, "a", True]})) == hashed("t1", "ta", "tTRUE")


CASTS = {
    "Inteiro": lambda column: column.astype("float64"),
    "grande": lambda column: column.astype("category"),
    "real": lambda column: column.astype(object),
    "_texto": lambda column: column.astype("category"),
    "fator": lambda column: column.astype(object),
    "código": lambda column: column.astype(float),
    "lógico": lambda column: column.astype(object),
    "dia": pd.to_datetime,
    "hora": lambda column: column.dt.as_unit("ns"),
    "fuso": lambda column: column.dt.tz_convert("Asia/Tokyo"),
    "espera": lambda column: column.dt.as_unit("ns"),
}


@given(tables())
def test_a_harmless_cast_or_filter_changes_no_fingerprint(data):
    side = tr.tr_ml_split(data, "y").treino
    cast = side.assign(**{name: cast(side[name]) for name, cast in CASTS.items() if name in side})
    assert tr.impressoes(cast) == tr.impressoes(side)
    assert tr.impressoes(cast.iloc[:1]) == tr.impressoes(side)[:1]


def test_midnight_rows_of_a_date_time_column_stay_date_times():
    data = pd.DataFrame({"y": [0.5, 1.5], "t": pd.to_datetime(["2024-01-01 00:00", "2024-01-01 12:00"])})
    train = tr.tr_ml_split(data, "y", estrategia="temporal", ordem="t").treino
    assert tr.impressoes(train) == tr.impressoes(data)[:1] != tr.impressoes(tr.desmarcar(train))


def test_one_long_text_does_not_widen_every_row():
    data = pd.DataFrame({"x": ["a"] * 20_000 + ["b" * 2_000_000]})
    tr.impressoes(data.head())
    tracemalloc.start()
    found = tr.impressoes(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found[-2:] == hashed("ta", "t" + "b" * 2_000_000)
    assert peak < 20_000_000


def test_chosen_columns_and_empty_tables(iris):
    assert tr.impressoes(iris, ["Species"])[0] == hashed("tversicolor")[0]
    assert tr.impressoes(iris.head(2), []) == hashed("", "")
    assert tr.impressoes(iris.head(0)) == []
    with pytest.raises(tr.TramaError, match="Species"):
        tr.impressoes(iris, ["Specie"])
