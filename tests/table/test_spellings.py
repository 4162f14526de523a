import unicodedata
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings, strategies as st

import trama_py as tr
from trama_py.table.spellings import near_identical, variants


def plainly(text):
    return "".join(c for c in unicodedata.normalize("NFD", text).lower() if not c.isspace() and c != "\u0301")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text("aAáe 01\t\xa0-", max_size=3), unique=True), st.sampled_from(["", "P", "123456789"]))
def test_the_screens_lose_no_variant(texts, stem):
    texts = [stem + text for text in texts]
    copies = Counter(map(plainly, texts))
    positions, _ = variants(pa.array(["cut off", *texts], pa.large_string())[1:])
    assert positions.tolist() == [n for n, text in enumerate(texts) if copies[plainly(text)] > 1]


@pytest.mark.parametrize(
    ("common", "rare", "alike"),
    [
        ("não", "Nao ", True),
        ("positivo", "postivo", True),
        ("positivo", "posiitvo", True),
        ("típico", "atípico", False),
        ("tipo A", "tipo B", False),
        ("de 10 a 20", "de 10 a 30", False),
    ],
)
def test_classes(common, rare, alike):
    assert near_identical(pa.array([common, rare]), np.array([100, 2])) == [[common, rare]] * alike


def test_two_common_classes_may_differ_by_a_letter():
    assert near_identical(pa.array(["imigrante", "imigrente"]), np.array([100, 50])) == []


def visits():
    ids = [spell(f"P{n}") for n in range(30) for spell in (str, str.lower, "{} ".format)]
    return pd.DataFrame({"quem": ids, "onde": "a", "y": np.arange(90.0)})


@pytest.mark.parametrize("dtype", [object, "string", "category"])
@pytest.mark.parametrize("group", ["quem", ["quem", "onde"]])
def test_a_group_split_warns_keeps_its_rows_and_fails_the_audit(dtype, group):
    data, design = visits().astype({"quem": dtype}), {"estrategia": "grupo", "grupo": group}
    with pytest.warns(tr.TramaWarning, match="'quem'.*(maiúsculas, espaços ou acentos)"):
        split = tr.tr_ml_split(data, "y", **design)
    assert (
        split.linhas_teste.tolist() == tr.tr_ml_split(data.assign(quem=range(90)), "y", **design).linhas_teste.tolist()
    )
    assert not tr.auditar(split).ok
    assert tr.auditar(tr.tr_ml_split(data[::3], "y", **design)).ok  # Unused levels give no warning.


def test_a_split_warns_of_a_class_in_two_spellings():
    with pytest.warns(tr.TramaWarning, match="'não' e 'Nao'"):
        tr.tr_ml_split(visits().assign(y=["sim", "não", "Nao"] * 30), "y")
