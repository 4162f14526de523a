"""Hypothesis tables of every column type, with missing values, ties and repeated rows."""

import datetime as dt

import numpy as np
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


@st.composite
def studies(draw):
    """Tables large enough for every design: uneven groups, tied days, points on a grid, a gap, and repeated rows."""
    rows, rng = draw(st.integers(40, 120)), np.random.default_rng(draw(st.integers(0, 2**32)))
    table = pd.DataFrame(
        {
            "y": rng.choice(["sim", "não", "talvez"], rows, p=[0.55, 0.37, 0.08]),
            "v": rng.normal(size=rows).round(draw(st.integers(0, 3))),
            "dia": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 60, rows), "D"),
            "g": (rng.random(rows) ** 2 * 30).astype(int),
            "h": rng.choice(np.array(["a", "b", None]), rows),
            "leste": rng.integers(-20, 20, rows) / 2,
            "norte": rng.integers(-20, 20, rows) / 2,
        }
    )
    again = table.iloc[draw(st.lists(st.integers(0, rows - 1), max_size=5))]
    return pd.concat([table, again, *[table.drop_duplicates("y")] * 2], ignore_index=True)


DESIGNS = {
    "aleatoria": {},
    "estratos": {"estratos": ["h", "v"]},
    "temporal": {"estrategia": "temporal", "ordem": "dia"},
    "corte": {"estrategia": "temporal", "ordem": "dia", "corte": "2024-02-15", "margem": "2D"},
    "grupo": {"estrategia": "grupo", "grupo": "g"},
    "combinacao": {"estrategia": "grupo", "grupo": ["g", "h"]},
    "grupo_estratificado": {"estrategia": "grupo_estratificado", "grupo": "g"},
    "espacial": {"estrategia": "espacial", "coordenadas": ("leste", "norte"), "bloco": 4, "margem": 1},
    "rsample": {"pacote": "rsample"},
}


def study(rows=600):
    """The columns of `studies`, with continuous measures that a model can be fitted on."""
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, rows))
    return pd.DataFrame(
        {
            "y": np.where(a + rng.normal(size=rows) > 0.5, "sim", "não"),
            "v": a - b + rng.normal(size=rows),
            "a": a,
            "b": b,
            "dia": pd.Timestamp("2023-10-01") + pd.to_timedelta(rng.permutation(rows) % 170, "D"),
            "g": rng.permutation(rows) % 60,
            "h": rng.choice(np.array(["a", "b", None]), rows),
            "leste": rng.uniform(-15, 15, rows),
            "norte": rng.uniform(-15, 15, rows),
        }
    )
