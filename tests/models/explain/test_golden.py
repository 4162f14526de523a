"""FIGS and the reading of models, against recordings of trama.ml and trama.models."""

import pytest

import trama_py as tr

from ..test_golden import answer, assert_same, cases, names_in, sides_of

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")


@pytest.mark.parametrize("case", cases("explain"))
def test_recorded(case):
    train, test = sides_of("explain", case)
    predicts = case["fn"] == "tr_models_predict"
    result = answer(
        case, lambda: getattr(tr, case["fn"])(tr.tr_ml_fit(train, **case["fit"]), *[test] * predicts, **case["args"])
    )
    if result is None:
        return
    found, recorded = getattr(result, "tabela", result), case["expect"]["result"]
    assert list(found) == list(test) * predicts + names_in(recorded)
    compared = [column for column in recorded["columns"] if column["name"] != "motor"]  # It names R's engine.
    assert_same(found, {"columns": compared}, 1e-7 if case["fit"]["modelo"] == "linear" else 1e-9)
    for column in compared:
        if column["type"] == "factor":
            assert found[column["name"]].cat.categories.tolist() == column["levels"]
