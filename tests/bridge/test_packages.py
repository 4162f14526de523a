"""`pacote` against the real rsample, caret and caTools, on generated tables."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, reject, settings, strategies as st

import trama_py as tr
from trama_py.splitting.designs.packages import caret

from ..generated import DESIGNS, study
from ..recordings import raises

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")
live = pytest.mark.live("rsample", "caret", "caTools")

# Every locale sorts these classes alike.
_RESPONSES = {
    "continuous": lambda codes, rng: rng.normal(size=len(codes)),
    "tied": lambda codes, rng: codes * 2.5,
    "whole": lambda codes, rng: codes * 3,
    "text": lambda codes, rng: [f"c{code * 3}" for code in codes],
    "logical": lambda codes, rng: codes > 0,
    "factor": lambda codes, rng: pd.Categorical(codes, rng.permutation(np.unique(codes))),
    "unused level": lambda codes, rng: pd.Categorical(codes, rng.permutation(20)),
}
_CALLS = [
    {"pacote": "caret"},
    {"pacote": "caTools"},
    {"pacote": "rsample"},
    {"pacote": "rsample", "estratificar": False},
    {"pacote": "rsample", "validacao": 0.15},
    {"pacote": "rsample", "estrategia": "grupo", "grupo": "g"},
]


@st.composite
def responses(draw):
    rows, rng = draw(st.integers(4, 200)), np.random.default_rng(draw(st.integers(0, 2**32)))
    codes = np.r_[0, 1, (rng.random(rows - 2) ** draw(st.integers(1, 3)) * draw(st.integers(2, 14))).astype(int)]
    y = _RESPONSES[draw(st.sampled_from(sorted(_RESPONSES)))](codes, rng)
    return pd.DataFrame({"y": y, "g": np.r_[0, 1, rng.integers(0, 12, rows - 2)]})


@live
@pytest.mark.parametrize("call", _CALLS, ids=str)
@settings(max_examples=40)
@given(responses(), st.sampled_from([0.29, 0.5, 0.7, 0.75, 0.8]), st.integers(0, 2**31 - 1))
def test_generated_tables(call, data, share, seed):
    try:
        report = tr.conferir(data, "y", share, seed=seed, **call)
    except tr.TramaError as cause:
        assert cause.classe == "tr_ml_error_empty_data"
        reject()
    assert report.ok and report.motor.startswith(call["pacote"]), report


@live
@pytest.mark.parametrize("kind", ["Rejection", "Rounding"])
def test_a_stream_is_taken_up_in_r_where_it_stood(kind):
    r, data = tr.set_seed(-7, kind), study()
    r.sample(1000)
    assert [call for call in _CALLS if not tr.conferir(data, "y", seed=r, **call).ok] == []


@pytest.mark.parametrize("args", [{"pacote": "sklearn"}, {"seed": tr.set_seed(1)}])
def test_a_draw_that_trama_ml_lacks_is_said_to_be_so(iris, args):
    with raises("tr_ml_error_not_applicable", "não tem essa divisão"):
        tr.conferir(iris, "Species", **args)


@live
def test_the_comparison_fails_when_python_is_wrong(iris, monkeypatch):
    monkeypatch.setattr(caret, "_strata", lambda column: np.zeros(len(column), int))
    assert not tr.conferir(iris, "Species", pacote="caret").linhas


@pytest.mark.parametrize("name", ["estratos", "corte", "combinacao", "grupo_estratificado"])
def test_a_design_that_r_lacks_is_said_to_be_so(name):
    for args in (DESIGNS[name], {"validacao": 0.1}):
        with raises("tr_ml_error_not_applicable", "não tem essa divisão"):
            tr.conferir(study(), "y", **args)
