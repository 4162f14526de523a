"""The forest and the SVM against recordings of the real ranger and e1071."""

import numpy as np
import pytest

import trama_py as tr

from ...recordings import frame, load

RECORDED = load("models/libraries")


@pytest.mark.parametrize("case", RECORDED["cases"], ids=lambda case: f"{case['table']}-{case['args']}")
def test_predictions_and_importance_are_rs(case):
    data = frame(RECORDED["tables"][case["table"]])
    is_fifth = np.arange(1, len(data) + 1) % 5 == 0
    model = tr.tr_ml_fit(data[~is_fifth], "y", **case["args"])
    predicted = tr.tr_models_predict(model, data[is_fifth])
    for name, expected in frame(case["expect"]["predict"]).items():
        if expected.dtype == float:
            np.testing.assert_allclose(predicted[name], expected, rtol=1e-11, atol=1e-11)
        else:
            assert predicted[name].tolist() == expected.tolist()
    if case["args"]["modelo"] == "forest":
        importance = tr.tr_models_importance_table(model).set_index("termo")["importancia"]
        expected = np.array(case["expect"]["importance"], float)
        np.testing.assert_allclose(importance[model.preditores], expected, rtol=1e-11, atol=1e-11)
