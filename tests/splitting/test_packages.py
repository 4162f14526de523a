"""`pacote` against recordings of rsample, caret and caTools."""

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py.splitting.designs.packages.catools import _smallest

from ..recordings import frame, load, raises

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")
PEERS = load("peers")


@pytest.mark.parametrize("case", PEERS["cases"], ids=lambda case: f"{case['args']['pacote']}-{case['table']}")
def test_recorded_rows(case):
    split = tr.tr_ml_split(frame(PEERS["tables"][case["table"]]), "y", **case["args"])
    assert (split.linhas_teste + 1).tolist() == np.ravel(case["expect"]["test_rows"]).tolist()
    assert (split.linhas_validacao + 1).tolist() == np.ravel(case["expect"].get("validation_rows", [])).tolist()


@pytest.mark.parametrize("pacote", ["rsample", "caret", "caTools"])
def test_another_column_stands_in_for_the_response(iris, pacote):
    by_strata = tr.tr_ml_split(iris, "Sepal.Length", estratos="Species", pacote=pacote.upper())
    assert by_strata.linhas_teste.tolist() == tr.tr_ml_split(iris, "Species", pacote=pacote).linhas_teste.tolist()
    assert f"como no {pacote}" in str(by_strata)


def test_of_equal_uniforms_catools_takes_the_first():
    uniforms = np.array([0.5, 0.25, 0.5, 0.5, 0.75, 0.75])
    assert _smallest(uniforms, np.array([4, 2]), np.array([2, 1])).tolist() == [True, True, False, False, True, False]


@pytest.mark.parametrize(
    "args",
    [
        {"pacote": "sklearn"},
        {"pacote": "caret", "validacao": 0.1},
        {"pacote": "caTools", "estratificar": False},
        {"pacote": "caret", "estrategia": "grupo", "grupo": "Species"},
        {"pacote": "rsample", "estrategia": "temporal", "ordem": "Sepal.Length"},
        {"pacote": "rsample", "estrategia": "grupo", "grupo": "Species", "validacao": 0.1},
        {"pacote": "rsample", "estratos": ["Species", "Sepal.Length"]},
    ],
    ids=str,
)
def test_a_call_that_the_package_lacks_is_refused(iris, args):
    with raises("tr_ml_error_bad_option", "pacote"):
        tr.tr_ml_split(iris, "Species", **args)


@pytest.mark.parametrize(("pacote", "proporcao"), [("caret", 0.9), ("caTools", 0.9), ("rsample", 0.1)])
def test_an_empty_side_is_refused(pacote, proporcao):
    with raises("tr_ml_error_empty_data", "vazio"):
        tr.tr_ml_split(pd.DataFrame({"y": list("aabb")}), "y", proporcao, pacote=pacote)


@pytest.mark.parametrize("pacote", ["caret", "rsample"])
def test_dates_as_strata_are_refused_as_by_the_package(pacote):
    with raises("tr_ml_error_bad_target", "é data"):
        tr.tr_ml_split(pd.DataFrame({"y": pd.date_range("2024-01-01", periods=50)}), "y", pacote=pacote)
