"""`corte`, in every model of two classes."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC

import trama_py as tr

from ..recordings import raises

DESIGNS = [{}, {"estrategia": "grupo", "grupo": "casa"}, {"estrategia": "temporal", "ordem": "dia"}]


def visits(rows=400):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=rows), "casa": np.arange(rows) // 8, "dia": np.arange(rows)})
    return table.assign(y=np.where(table["x"] + rng.normal(size=rows) > 1.5, "sim", "não"))


@pytest.mark.parametrize("cut", [0.1, "youden"])
@pytest.mark.parametrize("kind", ["linear", "cart", "figs", "forest", "svm", "xgboost", LogisticRegression()], ids=str)
def test_every_model_obeys_the_cut(kind, cut):
    train, test = tr.tr_ml_split(visits(), "y")
    options = {"forest": {"trees": 10}, "cart": {"poda": "nenhuma"}, "xgboost": {"nrounds": 10}}.get(kind, {})
    if isinstance(kind, str):
        model = getattr(tr, f"tr_ml_{kind}")(train, "y", "x", corte=cut, **options)
    else:
        model = tr.tr_ml_fit(train, "y", "x", kind, corte=cut)
    predicted = tr.tr_models_predict(model, test)
    assert model.corte == cut or cut == "youden"
    assert (predicted["previsto"] == "sim").equals(predicted["prob_sim"] >= model.corte)
    assert predicted["prob_sim"].between(model.corte, 0.49).any()
    assert tr.tr_models_fit_stats(model)["corte"].item() == model.corte
    assert ("Youden" in str(model)) == (cut == "youden")


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_youden_is_learnt_out_of_fold_under_the_design(design):
    train = tr.tr_ml_split(visits(), "y", **design).treino
    folds = tr.folds(train, "y")
    pooled = pd.concat(
        tr.tr_models_predict(tr.tr_ml_linear(train.iloc[fitted], "y", "x"), tr.desmarcar(train.iloc[held_out]))
        for fitted, held_out in folds
    )
    false, true, thresholds = roc_curve(pooled["y"] == "sim", pooled["prob_sim"], drop_intermediate=False)
    best = (true - false).argmax()
    model = tr.tr_ml_linear(train, "y", "x", corte="youden")
    assert model.corte == pytest.approx(thresholds[best : best + 2].mean())


@pytest.mark.parametrize("design", DESIGNS[1:], ids=str)
def test_cross_validation_learns_the_cut_again_in_each_fold(design):
    train = tr.tr_ml_split(visits(800), "y", **design).treino
    found = tr.tr_models_predict(tr.tr_ml_linear(train, "y", "x", corte="youden"), validacao="cruzada")
    for fitted, held_out in tr.folds(train, "y"):
        cut = tr.tr_ml_linear(train.iloc[fitted], "y", "x", corte="youden").corte
        fold = found.iloc[held_out]
        assert (fold["previsto"] == "sim").equals(fold["prob_sim"] >= cut)


def test_a_model_that_tells_nothing_is_cut_at_the_prevalence():
    table = pd.DataFrame({"x": 1.0, "y": ["sim", "não", "não", "não"] * 10})
    assert tr.tr_ml_linear(table, "y", corte="youden").corte == 0.25


def test_a_cut_that_cannot_be_obeyed_is_refused():
    table = visits()
    search = GridSearchCV(LogisticRegression(), {"C": [1]}, cv=list(tr.folds(table, "y")))
    for call, words in (
        (lambda: tr.tr_ml_cart(table, "x", corte=0.1), "duas classes"),
        (lambda: tr.tr_ml_cart(tr.tr_ml_example("iris"), "Species", corte="youden"), "duas classes"),
        (lambda: tr.tr_ml_fit(table, "y", modelo=LinearSVC(), corte=0.1), "não dá probabilidades"),
        (lambda: tr.tr_ml_fit(table, "y", "x", search, corte="youden"), "sem `cv` fixo"),
        (lambda: tr.tr_ml_linear(table, "y", corte="melhor"), "youden"),
    ):
        with raises("tr_ml_error_bad_param", words):
            call()
    with raises("tr_ml_error_bad_folds", "Passe um número"):
        tr.tr_ml_cart(table.assign(y=table.index == 0), "y", "x", corte="youden")
