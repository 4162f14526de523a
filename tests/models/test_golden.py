"""The model blocks against recordings of trama.ml and trama.models. Cases with a `fault` are in test_models.py."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import trama_py as tr
from trama_py.models import trial
from trama_py.rows.stream import Stream
from trama_py.splitting import folds

from ..recordings import frame, load, raises, table

pytestmark = pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")


def cases(name):
    """The cases that Python can match. Under the tags `locale` and `youden` the recordings have the right answer."""
    return [
        pytest.param(case, id=f"{number}-{case.get('fn', '')}-{case['table']}")
        for number, case in enumerate(load(f"models/{name}")["cases"])
        if case.get("fault", "locale") in ("locale", "youden") and not case.get("ties")
    ]


def data_of(name, case):
    inline = load(f"models/{name}").get("tables", {})
    data = frame(inline[case["table"]]) if case["table"] in inline else table(case["table"])
    return data.dropna() if case.get("complete") else data


def sides_of(name, case):
    data = data_of(name, case)
    if "split" in case:
        return tr.tr_ml_split(data, case.get("fit", case["args"])["resposta"], **case["split"])
    return data, data.head(12)


def assert_same(found, recorded, tolerance=1e-9):
    for name, expected in frame(recorded).items():
        if expected.dtype == float:
            np.testing.assert_allclose(
                found[name].astype(float), expected, rtol=tolerance, atol=tolerance, err_msg=name
            )
        else:
            ours, theirs = (
                [None if pd.isna(value) else value for value in column] for column in (found[name], expected)
            )
            assert ours == theirs, name


def names_in(recorded):
    return [column["name"] for column in recorded["columns"]]


def answer(case, call):
    """The call's result; None once a recorded error has been reproduced."""
    if "error" not in case["expect"]:
        return call()
    with raises(case["expect"]["error"]):
        call()
    return None


def fitted(name, case, tolerance=1e-9, **more):
    train, test = sides_of(name, case)
    model, expect = answer(case, lambda: tr.tr_ml_fit(train, **more, **case["args"])), case["expect"]
    if model:
        assert [model.tarefa, model.preditores, model.niveis, model.n] == [
            expect[f] for f in ("tarefa", "preditores", "niveis", "n")
        ]
        predicted = tr.tr_models_predict(model, test)
        assert list(predicted)[-len(expect["predict"]["columns"]) :] == names_in(expect["predict"])
        assert_same(predicted, expect["predict"], tolerance)
        if "cruzada" in expect:
            assert_same(tr.tr_models_predict(model, validacao="cruzada"), expect["cruzada"])
    return model


@pytest.mark.parametrize("case", cases("linear"))
def test_linear(case):
    if model := fitted("linear", case, modelo="linear"):
        expect = case["expect"]
        np.testing.assert_allclose(
            model.ajuste.coefficients, np.array(expect["coefficients"], float), rtol=1e-7, atol=1e-7
        )
        if "deviance" in expect:
            assert model.ajuste.deviance == pytest.approx(float(expect["deviance"]), abs=1e-9)
            assert (model.ajuste.iterations, model.ajuste.converged) == (
                expect["iterations"],
                expect["converged"],
            )


@pytest.mark.parametrize("case", cases("cart"))
def test_cart(case):
    model, expect = fitted("cart", case), case["expect"]
    assert model.extras["poda"]["divisoes"] == expect["divisoes"]
    assert_same(model.ajuste.cptable, expect["cptable"])
    assert_same(model.ajuste.nodes, expect["nodes"])


@pytest.mark.parametrize("case", cases("engines"))
def test_engines(case):
    is_by_library = case["args"]["modelo"] in ("xgboost", "svm")
    fitted("engines", case, 1e-7 if is_by_library else 1e-9)


@pytest.fixture
def streams(monkeypatch):
    made = []
    monkeypatch.setattr(folds, "stream_of", lambda seed: made.append(Stream(seed)) or made[-1])
    return made


@pytest.mark.parametrize("case", cases("folds"))
def test_folds(case, streams):
    data = data_of("folds", case)
    if built := answer(case, lambda: tr.folds(data, **case["args"])):
        fold_of = np.zeros(len(data), int)
        for number, (_, validation) in enumerate(built, 1):
            fold_of[validation] = number
        assert fold_of.tolist() == case["expect"]["fold"]
        assert [len(training) for training, _ in built] == case["expect"]["n_treino"]
        assert streams[0].runif() == float(case["expect"]["next_runif"])


@pytest.mark.parametrize("case", cases("trials"))
def test_trials(case, monkeypatch):
    monkeypatch.setattr(trial.FoldScoring, "score", lambda *_: 0.0)  # The draws do not depend on the fits.
    monkeypatch.setattr(tr.Model, "of", lambda frame, mark, sample, *_, **__: SimpleNamespace(sample=sample, extras={}))
    tuning = tr.tr_ml_tune(data_of("trials", case), **case["args"])
    assert tuning.modelo.sample.predictors == case["expect"]["preditores"]
    assert_same(tuning.historico, case["expect"]["trials"], 1e-14)


@pytest.mark.parametrize("case", cases("tune"))
def test_tune(case):
    if tuning := answer(case, lambda: tr.tr_ml_tune(data_of("tune", case), **case["args"])):
        expect = case["expect"]
        assert list(tuning.historico) == expect["historico_columns"]
        assert_same(tuning.historico, expect["historico"])
        for field in ("melhor_tentativa", "metrica", "minimizar"):
            assert getattr(tuning, field) == expect[field]
        assert (tuning.nota is not None, tuning.modelo.preditores) == (expect["nota"], expect["preditores"])
        assert tuning.modelo.extras["poda"]["divisoes"] == expect["divisoes"]


@pytest.mark.parametrize("case", cases("nested_cv"))
def test_nested_cv(case):
    result = answer(case, lambda: tr.tr_ml_nested_cv(data_of("nested_cv", case), **case["args"]))
    if result is not None:
        assert list(result) == names_in(case["expect"]["result"])
        assert_same(result, case["expect"]["result"])
        assert ("nota" in result.attrs) == case["expect"]["nota"]


@pytest.mark.parametrize("case", cases("metrics"))
def test_evaluators(case):
    model, data = None, data_of("metrics", case)
    if "fit" in case:
        train, test = sides_of("metrics", case)
        model, data = tr.tr_ml_fit(train, **case["fit"]), None if case.get("model_only") else test
    result = answer(case, lambda: getattr(tr, f"tr_models_{case['fn']}")(model, data, **case["args"]))
    if result is None:
        return
    found = getattr(result, "dados", result)
    if "auc_nota" in found:
        found = found.assign(auc_nota=found["auc_nota"].map(lambda note: note.split(":")[0], "ignore"))
    if case["fn"] == "evaluate" and "classe" in found:  # R leaves blank the class that these two are of.
        is_named_here = found["metrica"].isin(["sensitivity", "specificity"])
        assert found["classe"][is_named_here].notna().all()
        found = found.assign(classe=found["classe"].mask(is_named_here))
    noted = ["nota"] * (case["args"].get("validacao") == "resubstituição")
    assert list(found) == names_in(case["expect"]["result"]) + noted
    assert_same(found, case["expect"]["result"])
    if "hand_till" in case["expect"]:
        assert result.hand_till == pytest.approx(float(case["expect"]["hand_till"]), abs=1e-9)
