"""Hypothesis tables of every column type, with missing values, ties and repeated rows."""

import datetime as dt

import pandas as pd
from hypothesis import strategies as st

_INSTANTS = st.datetimes(dt.datetime(1900, 1, 1), dt.datetime(2200, 1, 1))
_TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12)
_COLUMNS = {
    "real": (st.floats(), lambda v: pd.Series(v, dtype="float64")),
    "Inteiro": (st.integers(-(2**31) + 1, 2**31 - 1), lambda v: pd.array(v, "Int64")),
    "grande": (st.integers(-(10**14), 10**14), lambda v: pd.array(v, "Int64")),
    "lógico": (st.booleans(), lambda v: pd.array(v, "boolean")),
    "_texto": (
        _TEXT | st.sampled_from(["NA", "", " a", "=1+1", "007"]),
        lambda v: pd.Series(v, dtype=object),
    ),
    "fator": (
        st.sampled_from(["b", "ação", "NA"]),
        lambda v: pd.Categorical(v, ["sem uso", "b", "NA", "ação"]),
    ),
    "código": (st.sampled_from([1.0, 2.5, 1e5]), pd.Categorical),
    "dia": (st.dates(dt.date(1900, 3, 1), dt.date(2200, 1, 1)), lambda v: pd.Series(v, dtype=object)),
    "hora": (_INSTANTS, lambda v: pd.Series(v, dtype="M8[us]")),
    "fuso": (_INSTANTS, lambda v: pd.to_datetime(v, utc=True).tz_convert("America/Sao_Paulo")),
    "espera": (st.timedeltas(dt.timedelta(-400), dt.timedelta(400)), lambda v: pd.Series(v, dtype="m8[us]")),
}


@st.composite
def tables(draw):
    """Columns `y` (classes), `t` (tied instants) and `g` (groups) can always be split by."""
    rows = draw(st.integers(2, 12))

    def cells(values):
        return draw(st.lists(values, min_size=rows, max_size=rows))

    names = draw(st.lists(st.sampled_from(sorted(_COLUMNS)), unique=True, max_size=5))
    table = pd.DataFrame({name: _COLUMNS[name][1](cells(st.none() | _COLUMNS[name][0])) for name in names}, range(rows))
    table["y"] = cells(st.sampled_from(["sim", "não", "talvez"]))
    table["t"] = [0.5, 1.0, *cells(st.integers(-2, 4))[2:]]
    table["g"] = ["a", "A", *cells(st.sampled_from(["a", "b", "", "á"]))[2:]]
    again = draw(st.lists(st.integers(0, rows - 1), max_size=10))
    table = pd.concat([table, table.iloc[again], table[~table["y"].duplicated(keep=False)]])
    return table.reset_index(drop=True)


split_arguments = st.fixed_dictionaries(
    {
        "resposta": st.sampled_from(["y", "y", "t"]),
        "proporcao": st.floats(0.01, 0.99),
        "estratificar": st.booleans(),
        "estrategia": st.sampled_from(["aleatoria", "temporal", "grupo"]),
        "ordem": st.just("t"),
        "grupo": st.just("g"),
        "seed": st.integers(0, 2**31 - 1),
    }
)
