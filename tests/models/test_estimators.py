"""scikit-learn estimators as `modelo`, and fitted `proteger` models in the blocks that predict and evaluate."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import trama_py as tr

from ..recordings import raises
from .test_preparing import patients

X = ["sexo", "idade"]
EVALUATORS = tr.tr_models_evaluate, tr.tr_models_confusion, tr.tr_models_roc, tr.tr_models_pr_curve


def pipeline(last=None):
    columns = make_column_transformer((OneHotEncoder(), ["sexo"]), (SimpleImputer(), ["idade"]))
    return make_pipeline(columns, last or LogisticRegression())


def test_an_estimator_gets_the_named_columns_as_they_are():
    train, test = tr.tr_ml_split(patients(), "y")
    found = tr.tr_models_predict(tr.tr_ml_fit(train, "y", X, pipeline()), test)
    np.testing.assert_allclose(found["prob_sim"], pipeline().fit(train[X], train["y"]).predict_proba(test[X])[:, 1])


def test_a_bare_estimator_can_have_them_prepared():
    with pytest.raises(ValueError, match="preparar=True"):
        tr.tr_ml_fit(patients(), "v", X, LinearRegression())
    theirs, ours = (tr.tr_ml_fit(patients(), "v", X, model, preparar=True) for model in (LinearRegression(), "linear"))
    assert list(theirs.ajuste.feature_names_in_) == ["sexoM", "sexo(ausente)", "idade"]
    np.testing.assert_allclose(theirs.ajuste.coef_, ours.ajuste.coefficients[1:])


@pytest.mark.parametrize(
    "coded",
    [
        lambda y: y.str.replace("sim", "Sim"),  # scikit-learn sorts capitals first.
        lambda y: pd.Categorical(y, ["sim", "não"]),
        lambda y: y == "sim",
        lambda y: np.where(y == "sim", 10, 9),
    ],
)
@pytest.mark.parametrize("evaluator", EVALUATORS)
def test_a_protected_model_scores_as_the_same_estimator_in_a_fit(coded, evaluator):
    train, test = tr.tr_ml_split(patients().assign(y=lambda table: coded(table["y"])), "y", estratificar=False)
    protected, model = tr.proteger(pipeline()).fit(train[X], train["y"]), tr.tr_ml_fit(train, "y", X, pipeline())
    for ours, table in ((protected, test), (protected, None), (pickle.loads(pickle.dumps(protected)), test)):
        found, expected = (getattr(r, "dados", r) for r in (evaluator(ours, table), evaluator(model, table)))
        pd.testing.assert_frame_equal(found, expected, atol=1e-6)


def test_a_protected_model_is_cross_validated_by_the_splits_groups():
    train = tr.tr_ml_split(patients().assign(g=np.arange(300) // 5), "v", estrategia="grupo", grupo="g").treino
    protected = tr.proteger(pipeline(LinearRegression())).fit(train[[*X, "g"]], train["v"])
    expected = cross_val_predict(pipeline(LinearRegression()), train[X], train["v"], cv=tr.folds(train, "v"))
    np.testing.assert_allclose(tr.tr_models_predict(protected, validacao="cruzada")["previsto"], expected)
    without_groups = protected.fit(train[X], train["v"])
    np.testing.assert_allclose(tr.tr_models_predict(without_groups, validacao="cruzada")["previsto"], expected)


def test_a_response_with_no_name_is_not_guessed():
    train, test = tr.tr_ml_split(patients(), "y")
    protected = tr.proteger(pipeline(LinearRegression())).fit(train[X], train["v"].to_numpy())
    with raises("tr_models_error_blank_param", "resposta"):
        tr.tr_models_evaluate(protected, test)
    r2 = tr.tr_models_evaluate(protected, test, resposta="v")["valor"][2]
    assert r2 == pytest.approx(protected.score(test[X], test["v"]))
    assert tr.tr_models_evaluate(protected).equals(tr.tr_models_evaluate(protected, resposta="v"))


def test_a_protected_model_keeps_its_guards():
    train, test = tr.tr_ml_split(patients(), "y")
    protected = tr.proteger(pipeline()).fit(train[X], train["y"])
    assert tr.origem(tr.tr_models_predict(protected, test)).papel == "teste"
    with raises("tr_ml_error_train_eval"):
        tr.tr_models_evaluate(protected, train)
    with raises("tr_ml_error_split_mismatch"):
        tr.tr_models_predict(protected, tr.tr_ml_split(patients(), "y", seed=7).teste)


def test_what_a_protected_model_cannot_do_is_said():
    train, test = tr.tr_ml_split(patients(gaps=False), "y")
    x, y = train[["idade"]], train["y"]
    for unusable in (tr.proteger(LogisticRegression()), tr.proteger(LogisticRegression()).fit(x.to_numpy(), y)):
        with raises("tr_models_error_not_a_fit", "nomes de coluna"):
            tr.tr_models_predict(unusable, test)
    with raises("tr_models_error_not_a_fit", "proteger"):
        tr.tr_models_predict(LogisticRegression().fit(x, y), test)
    with raises("tr_models_error_not_applicable", "Codifique"):
        tr.tr_models_evaluate(tr.proteger(LogisticRegression()).fit(x, y == "sim"), test)
    search = tr.proteger(GridSearchCV(LogisticRegression(), {"C": [1]}, cv=tr.folds(train, "y"))).fit(x, y)
    weighted = tr.proteger(LogisticRegression()).fit(x, y, sample_weight=train["idade"].to_numpy())
    for protected, reason in ((search, "cv"), (weighted, "pesos"), (pickle.loads(pickle.dumps(weighted)), "pickle")):
        with raises("tr_models_error_not_applicable", reason):
            tr.tr_models_evaluate(protected)
