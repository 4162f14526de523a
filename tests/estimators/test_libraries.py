"""The libraries that people use beside scikit-learn. docs/scikit-learn.md runs SHAP, MLflow and Optuna."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score

import trama_py as tr
from trama_py import proteger

X = ["a", "b", "dia"]


@pytest.fixture
def catboost():
    return pytest.importorskip("catboost")


def booster(catboost):
    options = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    return catboost.CatBoostClassifier(iterations=3, cat_features=["dia"], **options)


def test_catboost_with_categories_is_cloned_and_gives_its_own_numbers(catboost, by_patient):
    train, test = by_patient
    ours, theirs = (
        model.fit(train[X], train["y"]).predict_proba(test[X])
        for model in (clone(proteger(booster(catboost))), booster(catboost))
    )
    assert (ours == theirs).all()
    assert np.isfinite(
        cross_val_score(proteger(booster(catboost)), train[X], train["y"], cv=tr.folds(train, "y", 2))
    ).all()


def test_a_container_that_hides_its_rows_is_refused(catboost, by_patient):
    train, test = by_patient
    pool = catboost.Pool(test[X], test["y"], cat_features=["dia"])
    model = proteger(booster(catboost))
    for run in (
        lambda: model.fit(pool),
        lambda: model.fit(train[X], train["y"], eval_set=pool),
        lambda: model.fit(train[X], train["y"], eval_set=[pool]),
        lambda: model.fit(train[X], train["y"]).score(pool),
        lambda: model.grid_search({"depth": [2]}, pool),
        lambda: tr.exigir_treino(pool),
    ):
        with pytest.raises(tr.LeakError, match="Pool"):
            run()


@pytest.mark.parametrize("cv", ["none", "default", "folds"])
def test_skops_keeps_the_model_and_its_guards(by_patient, cv):
    skops = pytest.importorskip("skops.io")
    train, test = (side.astype({"y": "category"}) for side in by_patient)
    part, rest = train[::2], train[1::2]
    model = LogisticRegression()
    if cv != "none":
        model = GridSearchCV(model, {"C": [1]}, cv=tr.folds(part, "y", 2) if cv == "folds" else 2)
    model = proteger(model).fit(part[X], part["y"])
    stored = skops.dumps(model)
    untrusted = skops.get_untrusted_types(data=stored)
    assert cv != "none" or untrusted == ["trama_py.estimators.wrapper.Protegido"]
    loaded = skops.loads(stored, trusted=untrusted)
    assert tr.tr_models_evaluate(loaded, test).equals(tr.tr_models_evaluate(model, test))
    with pytest.raises(tr.LeakError):
        loaded.predict(rest[X])
    with pytest.raises(tr.TrainEvalError):
        loaded.score(part[X], part["y"])
